"""Decision records. They are never edited: a later one supersedes an earlier one."""

import hashlib
import json
import uuid
from collections.abc import Iterator, Sequence
from typing import Any, TypedDict

from bridge.core import access, events
from bridge.core.agents import Agent
from bridge.core.errors import Refusal, invalid
from bridge.core.event_types.records import DecisionRecorded
from bridge.core.events import iso
from bridge.core.transaction import Tx
from bridge.decisions.arguments import DecisionArguments
from storage.models import Decision
from storage.queries import decisions, locks, placements, tasks
from storage.types import ConsideredOption

REPEAT_SECONDS = 600
_DETAILS = ("context", "options", "consequences", "confirmation")


class DecisionView(TypedDict):
    id: str
    number: int
    kind: str
    status: str
    title: str
    outcome: str
    context: str | None
    options: list[ConsideredOption] | None
    consequences: str | None
    confirmation: str | None
    project: str | None
    taskId: str | None
    supersedesId: str | None
    supersededBy: str | None
    by: str
    via: str
    at: str


class Recorded(TypedDict):
    decision: DecisionView
    repeat: bool


def record(tx: Tx, agent: Agent, arguments: DecisionArguments) -> Recorded:
    fingerprint = hashlib.sha256(json.dumps([agent.name, arguments.model_dump()]).encode()).hexdigest()
    same = decisions.latest_with_fingerprint(tx.conn, fingerprint)
    if same and tx.now - same.created_at < REPEAT_SECONDS:  # a retry; a record could never be taken back
        return {"decision": describe(tx, [same])[0], "repeat": True}
    task = tasks.find(tx.conn, arguments.task_id) if arguments.task_id else None
    if arguments.task_id and task is None:
        raise Refusal("not_found", "There is no task with this `taskId`.")
    if task:
        access.require(agent, placements.routes_of(tx.conn, task.id), "That task")
    earlier = _to_supersede(tx, agent, arguments.supersedes_id) if arguments.supersedes_id else None
    project = arguments.project or (task.project if task else None) or (earlier.project if earlier else None)
    parent = task or earlier
    routes = access.routes_for_record(
        tx.team, agent, project, placements.routes_of(tx.conn, parent.id) if parent else ()
    )
    access.require(agent, routes, f"The project {project!r}")
    decision = store(
        tx,
        agent.name,
        routes,
        **arguments.model_dump(include={"kind", "status", "title", "outcome", "supersedes_id", "task_id"}),
        details=arguments.model_dump(include=set(_DETAILS)),
        project=project,
        by=agent.name,
        via="agent",
        fingerprint=fingerprint,
    )
    return {"decision": describe(tx, [decision])[0], "repeat": False}


def _to_supersede(tx: Tx, agent: Agent, decision_id: str) -> Decision:
    locks.take(tx.conn, f"decision:{decision_id}")  # another agent may be superseding it too
    earlier = decisions.find(tx.conn, decision_id)
    if earlier is None:
        raise Refusal("not_found", "There is no decision with this `supersedesId`. get_context lists them.")
    access.require(agent, placements.routes_of(tx.conn, earlier.id), "That decision")
    if earlier.kind == "verdict":
        raise invalid("A verdict cannot be superseded by a record.")
    if first := decisions.successors(tx.conn, [earlier.id]).get(earlier.id):
        access.require(agent, placements.routes_of(tx.conn, first.id), "That decision is superseded by one that")
        raise invalid(
            f"That decision is superseded already, by {first.id} (“{first.title}”). Supersede that one instead."
        )
    return earlier


def store(tx: Tx, agent: str, routes: Sequence[str], /, **fields: Any) -> Decision:
    # The title counts twice in the ranking.
    text = " ".join(_strings([fields["title"], fields["title"], fields["outcome"], fields["details"]]))
    decision = decisions.add(
        tx.conn, id=str(uuid.uuid4()), words=" ".join(decisions.terms(text)), created_at=tx.now, **fields
    )
    placements.add(tx.conn, decision.id, routes)
    recorded = DecisionRecorded(
        decision_id=decision.id,
        by=decision.by,
        via=decision.via,
        task_id=decision.task_id,
        kind=decision.kind,
        status=decision.status,
        title=decision.title,
    )
    events.record_for(tx, agent, recorded)
    return decision


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _strings(item)


def describe(tx: Tx, found: Sequence[Decision]) -> list[DecisionView]:
    later = decisions.successors(tx.conn, [decision.id for decision in found])
    return [
        {
            "id": decision.id,
            "number": decision.number,
            "kind": decision.kind,
            "status": decision.status,
            "title": decision.title,
            "outcome": decision.outcome,
            "context": decision.details.get("context"),
            "options": decision.details.get("options"),
            "consequences": decision.details.get("consequences"),
            "confirmation": decision.details.get("confirmation"),
            "project": decision.project,
            "taskId": decision.task_id,
            "supersedesId": decision.supersedes_id,
            "supersededBy": later[decision.id].id if decision.id in later else None,
            "by": decision.by,
            "via": decision.via,
            "at": iso(decision.created_at),
        }
        for decision in found
    ]
