"""Who a reply is from, and whether they may answer."""

from bridge.core import access, events, outbox
from bridge.core.team import Person, place
from bridge.core.transaction import Tx
from bridge.questions import routing
from bridge.questions.kinds import traits_of
from bridge.questions.replies import group_checks
from bridge.questions.replies.attempts import NotTaken
from channels.text import wording
from channels.text.plain import one_line, shorten
from channels.values import Action, Choose, Prompt, Receipt, Reply, Revoke, Sender
from storage.models import Delivery, Question
from storage.queries import deliveries, marks


def authorise(tx: Tx, question: Question, prompt: Prompt, reply: Reply) -> Person:
    """Give the person behind a reply, or refuse it."""
    sender = reply.sender
    if is_through_agent(sender):
        if not prompt.outcome and not routing.relay_allowed(tx, question):
            raise NotTaken("relay_not_allowed", Receipt("refused", prompt=prompt))
        return Person(sender.address, in_file=False)
    writer = tx.team.behind(sender)
    takes_back = question.closed_at is not None and isinstance(reply.action, Revoke)
    if writer and access.has_started(question, writer) and not takes_back:
        raise NotTaken("self_approval", _refuse_starter(tx, question, prompt, writer, reply))
    person = access.person_for(tx.team, question, sender)
    if reply.delivery_id:
        delivery = deliveries.get(tx.conn, reply.delivery_id)
        recipient = _recipient_of(tx, question, delivery, reply)
        if person != recipient and place(delivery.channel, sender.address) not in recipient.places:
            message = (
                f"A reply to {prompt.ref} came from {shorten(one_line(sender.address), 100)}, which is not your "
                "address, so it was not taken. Reply from the address that this mail was sent to."
            )
            raise NotTaken("wrong_sender", Receipt("refused", message, prompt))
    if person and _only_refuses(tx, question, prompt, reply.action):  # safe, even if they have just left a group
        return person
    if unread := group_checks.refusal(tx, question, person):
        raise NotTaken("group_unread", unread)
    if person is None:
        raise NotTaken("not_allowed", not_allowed(question))
    return person


def _only_refuses(tx: Tx, question: Question, prompt: Prompt, action: Action) -> bool:
    """Say whether an action only says no, or takes a yes back, on a kind of question where no is always safe."""
    vetoes = [(index,) for index, option in enumerate(prompt.options) if option.veto]
    is_veto = isinstance(action, Choose) and action.choices in vetoes
    return traits_of(tx, question).words_refuse and (is_veto or isinstance(action, Revoke))


def is_through_agent(sender: Sender) -> bool:
    """Say whether a reply came over the agent's own connection, and so is only as good as the agent's word."""
    return sender.via in ("relayed", "client")


def not_allowed(question: Question) -> Receipt:
    ref = events.ref(question)
    return Receipt("refused", f"You are not one of the people who may answer {ref}, so nothing was changed.")


def why_not(tx: Tx, question: Question, sender: Sender) -> Receipt:
    """Tell someone who may not answer a question why that is."""
    if access.has_started(question, tx.team.behind(sender)) and question.closed_at is None:
        return Receipt("refused", wording.own_request(events.ref(question)))
    return not_allowed(question)


def _refuse_starter(tx: Tx, question: Question, prompt: Prompt, starter: Person, reply: Reply) -> Receipt:
    """Give the receipt. That of a reply to a colleague's mail goes to the colleague, so the starter is told apart."""
    why = wording.own_closed_request(prompt) if prompt.outcome else wording.own_request(prompt.ref)
    refusal = Receipt("refused", why)
    if not (reply.delivery_id and reply.message and reply.message.needs_note):
        return refusal
    delivery = deliveries.get(tx.conn, reply.delivery_id)
    if place(delivery.channel, delivery.address) in starter.places:
        return refusal
    ref = events.ref(question)
    address = starter.addresses.get(delivery.channel, reply.sender.address)
    _tell_once(tx, question, starter, delivery.channel, address, refusal)
    return Receipt("refused", f"A reply to your mail came from {starter.name}, who started {ref}, so it was not taken.")


def _tell_once(tx: Tx, question: Question, person: Person, channel: str, address: str, refusal: Receipt) -> None:
    """Send a refusal to someone who has no thread in which to get it."""
    name = f"{question.id}:{person.ids[0]}"
    if marks.first_time(tx.conn, f"told:{name}", tx.now, question.id):
        subject = f"Your reply to {events.ref(question)} was not taken"
        job = outbox.TellJob(address=address, subject=subject, text=refusal.message)
        outbox.queue(tx, outbox.TELL, name, outbox.lane(channel, address, paced=False), job)


def _recipient_of(tx: Tx, question: Question, delivery: Delivery, reply: Reply) -> Person:
    """Give the person whose card a reply answers, or refuse it if they have lost the route."""
    recipient = tx.team.at(delivery.channel, delivery.address)
    if recipient and access.reaches(tx.team, question, delivery):
        return recipient
    if reply.message and reply.message.needs_note:  # their thread is sent nothing more
        if recipient and (unread := group_checks.refusal(tx, question, None)):  # they may not have left at all
            _tell_once(tx, question, recipient, delivery.channel, delivery.address, unread)
            raise NotTaken("group_unread", Receipt("refused"))
        raise NotTaken("not_allowed", Receipt("refused"))
    raise NotTaken("not_allowed", not_allowed(question))
