"""Listing and revoking the grants of every route."""

from collections.abc import Iterator
from itertools import islice

from typing_extensions import TypedDict

from bridge.admin.operation import NoArguments
from bridge.approvals.granting import grants
from bridge.core.actors import Actor
from bridge.core.arguments import Arguments, Id
from bridge.core.errors import Refusal
from bridge.core.events import iso
from bridge.core.transaction import Tx
from bridge.questions import asking
from channels.text.plain import one_line
from storage.models import Question
from storage.queries import approvals

BATCH = 25  # so that the server can store answers between two batches


class Named(Arguments):
    ref: Id


class Grant(TypedDict):
    id: str
    ref: str
    agent: str
    session: str | None
    route: str
    covers: str
    question: str
    by: str
    until: str
    uses: int


class GrantList(TypedDict):
    items: list[Grant]


class Revoked(TypedDict):
    messages: list[str]
    more: bool


def listed(tx: Tx, _: NoArguments) -> GrantList:
    return {"items": [_describe(grant) for grant in grants.listed(tx)]}


def _describe(grant: grants.Listed) -> Grant:
    return {
        "id": grant.id,
        "ref": grant.ref,
        "agent": grant.agent,
        "session": grant.session,
        "route": grant.route,
        "covers": grant.covers,
        "question": grant.question,
        "by": grant.by,
        "until": iso(grant.until),
        "uses": grant.uses,
    }


def revoke(tx: Tx, actor: Actor, named: Named) -> Revoked:
    question = asking.lookup(tx, named.ref)
    if question is None or not grants.holds(tx, question):
        raise Refusal(
            "not_found", f"{one_line(named.ref)} is no grant that is in force. `askbridge grants` lists them."
        )
    return {"messages": [grants.revoke(tx, question, actor.label).message], "more": False}


def revoke_batch(tx: Tx, actor: Actor, _: NoArguments) -> Revoked:
    found = list(islice(_in_force(tx), BATCH + 1))
    messages = [grants.revoke(tx, question, actor.label).message for question in found[:BATCH]]
    return {"messages": messages, "more": len(found) > BATCH}


def _in_force(tx: Tx) -> Iterator[Question]:
    skipped = 0
    while batch := approvals.in_force(tx.conn, tx.now, None, skipped, BATCH + 1):
        skipped += len(batch)
        yield from (question for question in batch if grants.holds(tx, question))
