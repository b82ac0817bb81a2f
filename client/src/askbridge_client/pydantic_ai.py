"""For Pydantic AI's tools that require approval.

    agent = Agent(model, capabilities=[approvals()])

An approval is named by its run and its call, so a durable replay finds the same one.
"""

from typing import Any, Unpack

from pydantic_ai import DeferredToolRequests, DeferredToolResults, RunContext, ToolApproved, ToolDenied
from pydantic_ai.capabilities import HandleDeferredToolCalls

from askbridge_client import adapting
from askbridge_client.clients import BaseClient
from askbridge_client.values import ApprovalTerms, Call


def approvals(client: BaseClient | None = None, **terms: Unpack[ApprovalTerms]) -> HandleDeferredToolCalls[Any]:
    """Make the capability that sends a card for each call that requires approval. Other deferred calls pass by."""
    terms.setdefault("editable", True)
    asker = client or BaseClient()

    async def handle(context: RunContext[Any], requests: DeferredToolRequests) -> DeferredToolResults | None:
        run = (context.run_id, context.run_step)
        calls = [
            Call(
                part.tool_name, part.args_as_dict(), context.run_id and adapting.call_id(run, part.tool_call_id), terms
            )
            for part in requests.approvals
        ]
        results: dict[str, ToolApproved | ToolDenied] = {}
        for part, approval in zip(requests.approvals, await adapting.adecide(asker, calls), strict=True):
            allowed = ToolApproved(override_args=approval.input if approval.edited else None)
            results[part.tool_call_id] = allowed if approval else ToolDenied(approval.message or "")
            if approval.edited:
                context.enqueue(f"About the call of {part.tool_name}: {approval.message}")
        return requests.build_results(approvals=results) if results else None

    return HandleDeferredToolCalls(handler=handle)
