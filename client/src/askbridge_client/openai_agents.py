"""For tools of the OpenAI Agents SDK that have `needs_approval`.

    result = await run(agent, "Refund order 1182")

The SDK cannot take changed arguments, so no edit is offered.
"""

import json
from contextlib import suppress
from typing import Any, Unpack

from agents import Agent, Runner, RunResult, RunState, ToolApprovalItem

from askbridge_client import adapting
from askbridge_client.clients import BaseClient
from askbridge_client.values import ApprovalTerms, Call, Json


async def run(
    agent: Agent[Any],
    input: Any,
    *,
    client: BaseClient | None = None,
    key: str | None = None,
    runner: Json | None = None,
    **terms: Unpack[ApprovalTerms],
) -> RunResult:
    """Run an agent to its end, with a card for each call that needs approval. `runner` goes to `Runner.run`."""
    client, options = client or BaseClient(), runner or {}
    result = await Runner.run(agent, input, **options)
    while result.interruptions:
        state = await resolve(result.to_state(), client=client, key=key, **terms)
        result = await Runner.run(agent, state, **options)
    return result


async def resolve(
    state: RunState[Any], *, client: BaseClient | None = None, key: str | None = None, **terms: Unpack[ApprovalTerms]
) -> RunState[Any]:
    """Wait for the decisions on a stopped run's calls, and put them in its state.

    `key` names the run, so that a state which is saved and loaded again finds the same approvals.
    """
    items, turn = state.get_interruptions(), state.to_json().get("current_turn") if key else None
    calls = [
        Call(
            item.qualified_name or "tool",
            _input(item),
            key and adapting.call_id(key, turn, item.call_id),
            terms | {"editable": False},
        )
        for item in items
    ]
    for item, approval in zip(items, await adapting.adecide(client or BaseClient(), calls), strict=True):
        if approval:
            state.approve(item)
        else:
            state.reject(item, rejection_message=approval.message)
    return state


def _input(item: ToolApprovalItem) -> Json:
    """Give a call's arguments. Those of a shell or a patch are not JSON text, so then the whole call is shown."""
    with suppress(ValueError, TypeError):
        if isinstance(given := json.loads(item.arguments or ""), dict):
            return given
    raw: Any = item.raw_item
    return dict(raw if isinstance(raw, dict) else raw.model_dump(mode="json", exclude_none=True))
