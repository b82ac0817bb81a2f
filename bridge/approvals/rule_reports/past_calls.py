"""Reading back the calls that had a card, or that a rule decided."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bridge.approvals import options
from bridge.approvals.rules.calls import Call
from bridge.core import events, exact_json
from bridge.core.transaction import Tx
from storage.models import Approval, Event, Question
from storage.queries import approvals, rules, sessions
from storage.types import Circumstances, Status

PAGE = 200
_UNKNOWN_FOLDER = "/project"
_UNKNOWN_TOOL = "(unknown tool)"


@dataclass(frozen=True, slots=True)
class PastCall:
    at: float
    call: Call
    ref: str | None = None  # of its card. A call that a rule decided had none
    denied_by: str | None = None  # a person
    is_guessed: bool = False  # an older release stored too little of it


def since(tx: Tx, start: float) -> Iterator[PastCall]:
    """Yield them in the order of their times. They are read a page at a time, so any history fits in memory."""
    return heapq.merge(_with_cards(tx, start), _by_rules(tx, start), key=lambda past: past.at)


def _with_cards(tx: Tx, start: float) -> Iterator[PastCall]:
    number = 0
    while page := approvals.asked_after(tx.conn, number, start, PAGE):
        for question in page:
            yield _of_card(tx, question, approvals.get(tx.conn, question.id))
        number = page[-1].number


def _by_rules(tx: Tx, start: float) -> Iterator[PastCall]:
    event_id = 0
    while page := rules.applied_after(tx.conn, event_id, start, PAGE):
        for event in page:
            yield PastCall(event.at, call_of(tx, event))
        event_id = page[-1].id


def call_of(tx: Tx, event: Event) -> Call:
    """Give the call of a `rule_applied` event."""
    details = event.details
    given = exact_json.loads(details["exactInput"]) if details.get("exactInput") else details["input"]
    return _call(tx, event.agent or "", details.get("project"), details["tool"], given, details["circumstances"])


def _of_card(tx: Tx, question: Question, approval: Approval) -> PastCall:
    given = exact_json.loads(approval.input)
    tool = approval.tool or _guessed_tool(given)
    circumstances = approval.circumstances or _guessed_circumstances(tx, question)
    return PastCall(
        question.created_at,
        _call(tx, question.agent, question.project, tool, given, circumstances),
        events.ref(question),
        _denied_by(question),
        is_guessed=approval.circumstances is None,
    )


def _call(tx: Tx, agent: str, project: str | None, tool: str, given: dict[str, Any], known: Circumstances) -> Call:
    return Call(
        agent=agent,
        tool=tool,
        input=given,
        project=project,
        server=known["server"],
        is_own_tool=known["isOwnTool"],
        folder=known["folder"],
        root=known["sessionFolder"],
        data_folder=tx.policy.data_folder,
        own_paths=tx.policy.own_paths,
        needs_named_tool=known["needsNamedTool"],
    )


def _guessed_tool(given: dict[str, Any]) -> str:
    if "command" in given:
        return "Bash"
    return _UNKNOWN_TOOL


def _guessed_circumstances(tx: Tx, question: Question) -> Circumstances:
    """Take it for the agent program's own tool, in its session's folder."""
    folder = _UNKNOWN_FOLDER
    if question.session_id and (session := sessions.find(tx.conn, question.session_id)):
        folder = session.folder or folder
    return {
        "server": None,
        "isOwnTool": True,
        "folder": folder,
        "sessionFolder": folder,
        "needsNamedTool": question.irreversible or question.quorum > 1,
    }


def _denied_by(question: Question) -> str | None:
    """Name who pressed Deny, or answered in their own words. An Allow that was taken back counts too."""
    if question.taken_back:
        return "a person"
    if question.status != Status.ANSWERED or question.outcome is None or options.allows(question):
        return None
    return question.outcome["by"] or "a person"
