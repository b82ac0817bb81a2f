"""Going away and coming back, and what that does to open questions. Each is a write that runs alone."""

import re

from bridge.core import events, presence
from bridge.core.event_types.people import PersonAway, PersonBack
from bridge.core.team import Person, Route
from bridge.core.transaction import Tx
from bridge.questions import invitations
from bridge.questions.deadlines import escalation, hand_overs
from channels.text import wording
from channels.text.plain import one_line, shorten
from channels.values import CheckResult, Receipt, Sender
from storage.models import Question, Timer
from storage.queries import absences, questions, timers
from storage.types import TimerKind

SHORTEST = 60
LONGEST = 366 * 86_400
_DURATION = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?(m|mins?|minutes?|h|hours?|d|days?|w|weeks?)")
_UNITS = {"m": 60, "h": 3_600, "d": 86_400, "w": 7 * 86_400}
_UNKNOWN = Receipt("refused", "Only someone who is named in the settings or in the team file can be away.")


def status(tx: Tx, sender: Sender) -> str | None:
    """Tell someone until when they are away, if they are."""
    person = tx.team.behind(sender)
    until = presence.away_until(tx, person) if person else None
    if person is None or until is None:
        return None
    return f"You are away until {wording.format_time(until, person.timezone)}."


def begin(tx: Tx, sender: Sender, duration: str) -> Receipt:
    """Leave someone out for a time that they have typed. It replaces any earlier one."""
    person = tx.team.behind(sender)
    if person is None:
        return _UNKNOWN
    try:
        until = tx.now + _seconds(duration)
    except ValueError as error:
        return Receipt("unclear", f"Nothing was changed. {error}")
    _forget(tx, person.ids)
    absences.put(tx.conn, {**absences.get(tx.conn), person.ids[0]: until})
    timers.put(tx.conn, person.ids[0], TimerKind.BACK, until)
    _record(tx, PersonAway(by=person.name, via=sender.via, until=events.iso(until)))
    for question in _asked_of(tx, person):
        _go_on_without(tx, question, person)
    parts = [status(tx, sender), "Until then you get no cards, mentions or reminders."]
    if short := [
        route.name for route in tx.team.routes.values() if person.name in route.members and _is_short(tx, route)
    ]:
        parts.append(f"Too few people are left to answer on: {', '.join(short)}.")
    return Receipt("noted", " ".join(filter(None, parts)))


def end(tx: Tx, sender: Sender) -> Receipt:
    """Bring someone back before their time."""
    person = tx.team.behind(sender)
    if person is None:
        return _UNKNOWN
    if not presence.is_away(tx, person):
        return Receipt("closed", "You are not away, so nothing was changed.")
    _come_back(tx, person, sender.via)
    return Receipt("noted", "You are back. Any open question that was kept from you is on its way.")


def run_out(tx: Tx, timer: Timer) -> None:
    person = tx.team.with_id(timer.subject)
    if person is None or presence.is_away(tx, person):  # two addresses may have turned out to be one person's
        _forget(tx, (timer.subject,))
    else:
        _come_back(tx, person, via=None)


def examine(tx: Tx) -> CheckResult:
    """Give the line of `askbridge doctor`. Being away is no fault, so at most it warns."""
    parts = []
    for person in tx.team.people.values():
        if until := presence.away_until(tx, person):
            parts.append(f"{person.name}, until {wording.format_time(until, person.timezone)}")
    if not parts:
        return CheckResult("Away", "nobody")
    if short := [route.name for route in tx.team.routes.values() if _is_short(tx, route)]:
        parts.append(f"too few are left to answer on: {', '.join(short)}")
        fix = (
            "Add people or an `escalate` step to those routes. Until someone is back, their questions wait, and a "
            "call is denied if nobody is left to allow it."
        )
        return CheckResult("Away", "; ".join(parts), fix, is_warning=True)
    return CheckResult("Away", "; ".join(parts))


def _seconds(duration: str) -> float:
    match = _DURATION.fullmatch(duration.strip().lower())
    if match is None:
        problem = f"“{shorten(one_line(duration), 40)}” is not a length of time."
        if not duration.strip():
            problem = "Say for how long."
        raise ValueError(f"{problem} Write a number with m, h, d or w, like 4h or 3d.")
    seconds = float(match[1]) * _UNITS[match[2][0]]
    if not SHORTEST <= seconds <= LONGEST:
        raise ValueError("You can be away for at least a minute, and at most a year.")
    return seconds


def _is_short(tx: Tx, route: Route) -> bool:
    """Say whether so many are away that a route cannot reach its quorum, even with its escalation."""
    away = presence.away_among(tx, [tx.team.people[name] for name in route.everyone])
    return bool(away) and not route.workspace and len(route.everyone) - len(away) < route.quorum


def _asked_of(tx: Tx, person: Person) -> list[Question]:
    return [question for question in questions.every_open(tx.conn) if person.among(question.people)]


def _go_on_without(tx: Tx, question: Question, person: Person) -> None:
    invitations.hold_back(tx, question, person)
    for delivery in invitations.own_cards(tx, question, person):
        if delivery.handed_by and person in invitations.missing(tx, question):
            hand_overs.did_not_arrive(tx, delivery, f"{person.name} is away.")
    escalation.escalate_if_too_few(tx, question.id)
    escalation.escalate_if_unreached(tx, question.id)
    escalation.give_up_if_all_away(tx, question.id)
    tx.topics.add(question.id)  # a held call ends, if no card is left


def _come_back(tx: Tx, person: Person, via: str | None) -> None:
    _forget(tx, person.ids)
    _record(tx, PersonBack(by=person.name, via=via))
    for question in _asked_of(tx, person):
        invitations.send_held_back(tx, question, person)


def _forget(tx: Tx, ids: tuple[str, ...]) -> None:
    absences.put(tx.conn, {id_: until for id_, until in absences.get(tx.conn).items() if id_ not in ids})
    for id_ in ids:
        timers.remove(tx.conn, id_, TimerKind.BACK)


def _record(tx: Tx, happened: PersonAway | PersonBack) -> None:
    events.record_for(tx, None, happened)
    tx.topics.add(events.ANY_QUESTION_TOPIC)  # the Home tab shows it
