"""For Pydantic AI's tools that require approval.

    agent = Agent(model, capabilities=[approvals()])

An approval is named by its run and its call, so a durable replay finds the same one.
"""

from dataclasses import replace
from typing import Any, Unpack

from pydantic_ai import DeferredToolRequests, DeferredToolResults, RunContext, ToolApproved, ToolCallPart, ToolDenied
from pydantic_ai.capabilities import HandleDeferredToolCalls

from askbridge_client import adapting, validation
from askbridge_client.clients import BaseClient
from askbridge_client.values import Approval, ApprovalTerms, Call, Json


def approvals(client: BaseClient | None = None, **terms: Unpack[ApprovalTerms]) -> HandleDeferredToolCalls[Any]:
    """Make the capability that sends a card for each call that requires approval. Other deferred calls pass by."""
    asker = client or BaseClient()

    async def handle(context: RunContext[Any], requests: DeferredToolRequests) -> DeferredToolResults | None:
        named = adapting.in_conversation(terms, context.conversation_id or context.run_id)
        calls = [await _call(context, requests, part, named) for part in requests.approvals]
        results: dict[str, ToolApproved | ToolDenied] = {}
        for part, approval in zip(requests.approvals, await adapting.adecide(asker, calls), strict=True):
            results[part.tool_call_id] = await _result(asker, context, part, approval)
        return requests.build_results(approvals=results) if results else None

    return HandleDeferredToolCalls(handler=handle)


async def _call(
    context: RunContext[Any], requests: DeferredToolRequests, part: ToolCallPart, terms: ApprovalTerms
) -> Call:
    raw = part.args_as_dict()
    # The run's own are dumped, which may hide a field. A streamed run has none.
    validated = await _validated(context, part, raw) or requests.validated_args.get(part.tool_call_id)
    shown = validation.shown(raw, validated)
    # A validator that would change its own result would change what the person types, too.
    editable = terms.get("editable", True) and await _validated(context, part, raw | shown) == shown
    call_id = None
    if context.run_id:
        changed = [] if shown is raw else [shown]
        call_id = adapting.call_id((context.run_id, context.run_step), part.tool_call_id, *changed)
    return Call(part.tool_name, shown, call_id, terms | {"editable": editable})


async def _result(
    client: BaseClient, context: RunContext[Any], part: ToolCallPart, approval: Approval
) -> ToolApproved | ToolDenied:
    if not approval:
        return ToolDenied(approval.message or "")
    if not approval.edited:
        return ToolApproved()
    edited = validation.with_edits(part.args_as_dict(), approval)
    checked = validation.checked_edit(approval, await _validated(context, part, edited))
    if not checked:
        await adapting.areport_not_made(client, approval, checked.message)
        return ToolDenied(checked.message or "")
    context.enqueue(f"About the call of {part.tool_name}: {approval.message}")
    return ToolApproved(override_args=edited)


async def _validated(context: RunContext[Any], part: ToolCallPart, given: Json) -> Json | None:
    if context.tool_manager is None:
        return None
    try:
        call = await context.tool_manager.validate_tool_call(
            replace(part, args=given), approved=True, wrap_validation_errors=False
        )
    except Exception:  # a validator may raise anything
        return None
    if not call.args_valid:
        return None
    return dict(validation.as_json(call.validated_args))
