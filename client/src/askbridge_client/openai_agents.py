"""For tools of the OpenAI Agents SDK that have `needs_approval`.

    result = await run(agent, "Refund order 1182")

The SDK cannot take changed arguments, so no edit is offered.
"""

import json
from contextlib import suppress
from decimal import Decimal
from typing import Any, Unpack

from agents import Agent, FunctionTool, Runner, RunResult, RunState, ToolApprovalItem
from agents.function_schema import function_schema

from askbridge_client import adapting, validation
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
    terms = adapting.in_conversation(terms, _conversation_of(options) or key)
    result = await Runner.run(agent, input, **options)
    while result.interruptions:
        state = await resolve(result.to_state(), client=client, key=key, **terms)
        result = await Runner.run(agent, state, **options)
    return result


async def resolve(
    state: RunState[Any], *, client: BaseClient | None = None, key: str | None = None, **terms: Unpack[ApprovalTerms]
) -> RunState[Any]:
    """Wait for the decisions on a stopped run's calls, and put them in its state.

    `key` names the run, so that a state which is saved and loaded again finds the same approvals. It also lets a
    call that is repeated after a comment find its card.
    """
    items, turn = state.get_interruptions(), state.to_json().get("current_turn") if key else None
    terms = adapting.in_conversation(terms, key)
    calls = [_call(item, key and (key, turn), terms) for item in items]
    for item, approval in zip(items, await adapting.adecide(client or BaseClient(), calls), strict=True):
        if approval:
            state.approve(item)
        else:
            state.reject(item, rejection_message=approval.message)
    return state


def _conversation_of(options: Json) -> object:
    return options.get("conversation_id") or getattr(options.get("session"), "session_id", None)


def _call(item: ToolApprovalItem, turn: object, terms: ApprovalTerms) -> Call:
    """Describe a call. `turn` names the run and its turn, if a saved state must find the approval again."""
    raw = _input(item)
    shown = validation.shown(raw, _validated(item, raw))
    terms = terms | {"editable": False}
    # A tool's name does not say whose it is: two servers, or two agents of one run, may each have a `refund`.
    if server := _raw_call(item).get("server_label") or (item.tool_origin and item.tool_origin.mcp_server_name):
        terms["server"] = server
    else:
        terms.setdefault("receiver", f"the agent {item.agent.name}")
    call_id = adapting.call_id(turn, item.call_id, shown) if turn else None
    return Call(item.qualified_name or "tool", shown, call_id, terms)


def _input(item: ToolApprovalItem) -> Json:
    """Give a call's arguments. Those of a shell or a patch are not JSON text, so then the whole call is shown."""
    with suppress(ValueError, TypeError):
        if isinstance(given := json.loads(item.arguments or "", parse_float=_fraction), dict):
            return given
    return _raw_call(item)


def _fraction(written: str) -> float:
    """Refuse a number that a float would change. The arguments are then shown as the text that they are."""
    if Decimal(repr(float(written))) != Decimal(written):
        raise ValueError(written)
    return float(written)


def _raw_call(item: ToolApprovalItem) -> Json:
    raw: Any = item.raw_item
    return dict(raw if isinstance(raw, dict) else raw.model_dump(mode="json", exclude_none=True))


def _validated(item: ToolApprovalItem, raw: Json) -> Json | None:
    """Give what a function of `function_tool` will get, after its validators and defaults."""
    if _raw_call(item).get("type") != "function_call":
        return None
    for tool in item.agent.tools:
        if isinstance(tool, FunctionTool) and tool.qualified_name == item.qualified_name:
            with suppress(Exception):  # it wraps no function, or a validator refuses, and then it does not run
                model = function_schema(tool.__wrapped__, strict_json_schema=False).params_pydantic_model
                return dict(validation.as_json(model(**raw)))
    return None
