"""Following a session from afar: its last message goes to its owner, and their reply is an instruction."""

from dataclasses import replace

from bridge.core import agents, outbox
from bridge.core.errors import Refusal
from bridge.core.quiet_hours import after_quiet
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.messages import notices, threads
from bridge.messages.arguments import MessageArguments
from bridge.questions import cards, files, pickups
from bridge.questions.routing import Routed
from bridge.sessions import owners
from bridge.sessions.arguments import ReportArguments
from channels import traits
from channels.text.plain import one_line, shorten
from storage.models import AgentSession, Question, Timer
from storage.queries import questions, sessions, timers
from storage.types import DeliveryState, Pickup, TimerKind

LONGEST_SHOWN = 20_000  # characters. A longer message is also attached whole
WHOLE_MESSAGE = "last-message.txt"


def plan_notice(tx: Tx, session: AgentSession, arguments: ReportArguments) -> AgentSession:
    """Keep the last message of a turn, to send it unless someone types first."""
    if not session.is_followed:
        return session
    text = arguments.last_message or "The turn has ended, with no message."
    if arguments.event == "turn_failed":
        text = f"The turn has failed.\n\n{arguments.last_message or ''}".rstrip()
    delay = 0 if _is_led_from_afar(tx, session) else arguments.delay
    timers.put(tx.conn, session.id, TimerKind.LAST_MESSAGE, tx.now + delay)
    return sessions.change(tx.conn, session.id, last_message=text)


def _is_led_from_afar(tx: Tx, session: AgentSession) -> bool:
    """Say whether its owner has written to it, and nobody has typed since. They are waiting for its reply."""
    notice = questions.find(tx.conn, session.notice_id)
    return notice is not None and notice.pickup == Pickup.READ


def forget_message(tx: Tx, session: AgentSession) -> AgentSession:
    if session.last_message is None:
        return session
    timers.remove(tx.conn, session.id, TimerKind.LAST_MESSAGE)
    return sessions.change(tx.conn, session.id, last_message=None)


def settle(tx: Tx, session: AgentSession) -> AgentSession:
    """Send nothing more, now that the user is at the terminal, and say so on what was sent."""
    session = forget_message(tx, session)
    notice = questions.find(tx.conn, session.notice_id)
    if notice is None:
        return session
    _retire(tx, notice)
    if notice.pickup not in pickups.UNREAD:
        pickups.show(tx, notice, Pickup.USER_IS_BACK)
    return sessions.change(tx.conn, session.id, notice_id=None)


def send_last_message(tx: Tx, timer: Timer) -> None:
    session = sessions.get(tx.conn, timer.subject)
    if session.last_message:
        sessions.update(tx.conn, session.id, last_message=None)
        send_to_owner(tx, session, session.last_message, is_awake=_has_just_written(tx, session))


def _has_just_written(tx: Tx, session: AgentSession) -> bool:
    notice = questions.find(tx.conn, session.notice_id)
    if notice is None:
        return False
    return any(threads.has_just_written(tx, notice, owner) for owner in owners.owners_of(tx, session.agent))


def send_to_owner(tx: Tx, session: AgentSession, text: str, *, is_awake: bool) -> Question | None:
    """Send a notice that only the owner can see. It takes the place of the session's earlier one."""
    people = owners.owners_of(tx, session.agent)
    route = owners.route_with(tx, session.agent, people[0]) if people else None
    if route is None or agents.is_revoked(tx, session.agent):
        return None
    agent = replace(agents.agent_named(tx, session.agent), session_id=session.id)
    routed = Routed(route, tuple(person.name for person in people), workspace=None)
    only_for = [id_ for person in people for id_ in person.ids]
    notice = notices.store(tx, agent, _as_message(tx, agent, text), routed, only_for)
    if place := _best_place(tx, people):
        person, channel = place
        delivery = cards.send_to(tx, notice, person, channel, tx.now if is_awake else after_quiet(person, tx.now))
        notices.hold_back_from_responder(tx, notice, delivery)
    if earlier := questions.find(tx.conn, session.notice_id):
        _retire(tx, earlier)
    sessions.update(tx.conn, session.id, notice_id=notice.id)
    return notice


def _as_message(tx: Tx, agent: agents.Agent, text: str) -> MessageArguments:
    if len(text) <= LONGEST_SHOWN:
        return MessageArguments.model_validate({"text": text})
    try:
        attachments = [files.store(tx, agent, files.Upload.of(WHOLE_MESSAGE, text.encode()))["id"]]
        rest = f"{WHOLE_MESSAGE} has all of it."
    except Refusal:
        attachments = []
        rest = "The rest could not be attached, since the agent's quota for files is used up."
    start = text[:LONGEST_SHOWN]
    headline = shorten(one_line(start), notices.LONGEST_EXCERPT)
    shown = f"{headline}\nThis is the start of {len(text):,} characters. {rest}\n\n{start}"
    return MessageArguments.model_validate({"text": shown, "attachments": attachments})


def _best_place(tx: Tx, people: list[Person]) -> tuple[Person, str] | None:
    """Choose one channel, and if there is one, a channel whose cards can be kept up to date."""
    places = [(person, channel) for person in people for channel in tx.policy.channels if channel in person.addresses]
    return min(places, key=lambda place: not traits(place[1]).can_redraw, default=None)


def _retire(tx: Tx, notice: Question) -> None:
    """Take Stop off a notice that is no longer the present one. If it waits for the morning, it is not sent."""
    _, placed = cards.change(tx, notice)
    for delivery in placed:
        is_waiting = delivery.state == DeliveryState.QUEUED and delivery.due_at > tx.now
        if is_waiting and outbox.withdraw(tx, outbox.SEND, delivery.card_id):
            cards.give_up_as_closed(tx, delivery)
