"""What the adapters share."""

import hashlib
import json
import uuid
from collections.abc import Sequence

from askbridge_client.clients import BaseClient
from askbridge_client.values import Approval, ApprovalTerms, Call


def call_id(*parts: object) -> str:
    """Name a call by its run too. A model's own ids, such as `call_0`, recur, and an old Allow must not."""
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()


def in_conversation(terms: ApprovalTerms, known: object = None) -> ApprovalTerms:
    """Name the model's conversation, so that a comment ends its wait and its repeat of the call finds the same card.

    `known` is the framework's own name for it. Where nothing names it, the repeat gets a card of its own: another
    conversation may make the very same call, and must not have the Allow of this one.
    """
    if "conversation" in terms:
        return terms
    named = known or terms.get("session") or uuid.uuid4()
    return terms | {"conversation": call_id(named)}


def decide(client: BaseClient, calls: Sequence[Call]) -> list[Approval]:
    return client._run(client._session().approve(calls))


async def adecide(client: BaseClient, calls: Sequence[Call]) -> list[Approval]:
    return await client._arun(client._session().approve(calls))


def report_not_made(client: BaseClient, approval: Approval, why: str | None) -> None:
    client._run(client._session().report_not_made(approval, why or ""))


async def areport_not_made(client: BaseClient, approval: Approval, why: str | None) -> None:
    await client._arun(client._session().report_not_made(approval, why or ""))
