"""The record as a table, with one row for each action: whether a person, a grant or a rule decided it."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from bridge.approvals import options
from bridge.audit.stored import Period
from bridge.core import exact_json
from bridge.core.event_types.approvals import CallEnded, GrantedCallEnded, GrantUsed, RanAnyway, RuleApplied
from bridge.core.event_types.questions import Answered, Asked, Cancelled, Declined, Expired, Voted, VoteWithdrawn
from bridge.core.record_form import iso
from bridge.core.transaction import Tx
from storage.models import Event
from storage.queries import approvals, chain, events, questions
from storage.types import Kind

Row = dict[str, Any]

COLUMNS = (
    *("event", "at", "agent", "ref", "route", "tool", "input", "edits", "requestedBy", "decision", "decidedBy"),
    *("by", "addresses", "rule", "grant", "decidedAt", "said", "outcome", "outcomeDetail"),
)
_ENDINGS = (Answered.type, Declined.type, Expired.type, Cancelled.type)
_FOR_A_ROW = (*_ENDINGS, Asked.type, Voted.type, VoteWithdrawn.type, CallEnded.type, RanAnyway.type)
_AN_APPROVAL = Kind.APPROVAL.value


def rows(tx: Tx, period: Period) -> Iterator[Row]:
    wanted = period.ids(tx)
    for event in chain.links(tx.conn, wanted.start):
        if event.id not in wanted:
            return
        if isinstance(event, Event) and period.has(event.at) and (row := _row_of(tx, event)):
            yield {"event": event.id, "at": iso(event.at), "agent": event.agent, **row, **_readable_input(row)}


def _readable_input(row: Row) -> Row:
    """Write letters as themselves. An older event may have only the start of its input."""
    try:
        return {"input": exact_json.dumps(exact_json.loads(row["input"]), ensure_ascii=False)}
    except (KeyError, ValueError):
        return {}


def _row_of(tx: Tx, event: Event) -> Row | None:
    if (event.type, event.details.get("kind")) == (Asked.type, _AN_APPROVAL):
        return _asked(tx, event)
    if event.type == GrantUsed.type and _has_the_row(event):
        return _granted(tx, event)
    return _ruled(event) if event.type == RuleApplied.type else None


def _has_the_row(used: Event) -> bool:
    """A call's row is its own approval's, or else that of the first of its grants."""
    return "forRef" not in used.details and _grants_of(used)[0] == used.details["ref"]


def _grants_of(used: Event) -> list[str]:
    refs: list[str] = used.details.get("grants", [used.details["ref"]])
    return refs


def _asked(tx: Tx, asked: Event) -> Row:
    story = [each for each in events.each_of_question(tx.conn, asked.question_id or "") if each.type in _FOR_A_ROW]
    call = dict(asked.details.get("call") or _stored_call(tx, asked))
    row = {"ref": asked.details["ref"], "route": asked.details["route"], **call, **_decision(story)}
    if grant := row.get("grant"):
        row["addresses"] = _givers_of(tx, [grant])["addresses"]
    for event in story:
        if event.type == CallEnded.type:
            row |= {"outcome": event.details["outcome"], "outcomeDetail": event.details.get("detail")}
        elif event.type == RanAnyway.type:
            row |= {"outcome": "ran", "outcomeDetail": "It was allowed at the terminal."}
    return row


def _stored_call(tx: Tx, asked: Event) -> Row:
    """Give the call of an approval from before events held it."""
    approval = approvals.find(tx.conn, asked.question_id)
    return {"tool": approval.tool, "input": approval.input} if approval else {}


def _decision(story: list[Event]) -> Row:
    ending = next((event for event in story if event.type in _ENDINGS), None)
    if ending is None:
        return {"decision": "pending"}
    said = ending.details
    if ending.type in (Expired.type, Cancelled.type):
        return {"decision": ending.type, "decidedAt": iso(ending.at), "said": said.get("text")}
    values = said.get("values") or [None]
    deciders = said.get("voters") or _voters(story, values[0]) or [said]
    return {
        "decision": "allow" if values[0] in (options.ALLOW, *options.GRANTS) else "deny",
        "decidedBy": "grant" if "grant" in said else "person",
        "by": ", ".join(each.get("by") or "" for each in deciders),
        "addresses": ", ".join(f"{each.get('via')}:{each['address']}" for each in deciders if "address" in each),
        "grant": said.get("grant"),
        "said": said.get("note") if said.get("values") else said.get("text"),
        "edits": {name: said["fields"].get(name) for name in said.get("edited", ())} or None,
        "decidedAt": iso(ending.at),
    }


def _voters(story: list[Event], value: str | None) -> list[Row]:
    """Count the votes again, for an answer from before events named its voters."""
    votes = {}
    for event in story:
        if event.type == Voted.type:
            votes[event.details["by"]] = event.details
        elif event.type == VoteWithdrawn.type:
            votes.pop(event.details["by"], None)
    return [vote for vote in votes.values() if vote["value"] == value]


def _giving_of(tx: Tx, question_id: str) -> list[Event]:
    """Give a grant's events up to its answer. Those of its uses follow, and may be many."""
    story = []
    for event in events.each_of_question(tx.conn, question_id):
        story.append(event)
        if event.type in _ENDINGS:
            break
    return story


def _givers_of(tx: Tx, refs: list[str]) -> Row:
    grants = filter(None, (questions.by_number(tx.conn, int(ref.removeprefix("Q-"))) for ref in refs))
    givings = [_decision(_giving_of(tx, grant.id)) for grant in grants]
    return {name: _each_once(giving.get(name) for giving in givings) for name in ("by", "addresses")}


def _each_once(texts: Iterable[str | None]) -> str:
    return ", ".join(dict.fromkeys(filter(None, texts)))


def _granted(tx: Tx, used: Event) -> Row:
    said = used.details
    asked = events.of_question(tx.conn, used.question_id or "", after=0, limit=1)
    row = {
        "route": asked[0].details.get("route") if asked else None,
        "tool": said["tool"],
        "input": said.get("input", said["call"]),
        "requestedBy": said.get("requestedBy"),
        "decision": "allow",
        "decidedBy": "grant",
        **_givers_of(tx, _grants_of(used)),
        "grant": ", ".join(_grants_of(used)),
        "decidedAt": iso(used.at),
    }
    if "callId" in said and (ended := events.next_with(tx.conn, used, GrantedCallEnded.type, "callId")):
        row |= {"outcome": ended.details["outcome"], "outcomeDetail": ended.details.get("detail")}
    return row


def _ruled(event: Event) -> Row:
    said = event.details
    return {
        "route": said["route"],
        "tool": said["tool"],
        "input": said.get("exactInput") or json.dumps(said["input"]),
        "requestedBy": said.get("requestedBy"),
        "decision": said["decision"],
        "decidedBy": "rule",
        "rule": ", ".join([said["rule"], *said.get("otherRules", ())]),
        "decidedAt": iso(event.at),
    }
