"""For LangChain's `HumanInTheLoopMiddleware`, in both of its interrupt modes.

    result = invoke(agent, {"messages": [...]}, config)

An approval is named by its interrupt, so a rerun of the node, or of the program from a checkpoint, finds the same one.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from langgraph.types import Command, Interrupt

from askbridge_client import adapting
from askbridge_client.clients import BaseClient
from askbridge_client.errors import Denied, Refused
from askbridge_client.values import Approval, ApprovalTerms, Call, Json

_USUAL_DESCRIPTION = "Tool execution requires approval"


@dataclass(frozen=True)
class _Action:
    interrupt: Interrupt[Any]
    call: Call
    allowed: Sequence[str]  # the decisions that the middleware takes for it


def invoke(
    agent: Any,
    input: Any,
    config: Any,
    *,
    client: BaseClient | None = None,
    context: Any = None,
    **terms: Unpack[ApprovalTerms],
) -> Any:
    """Run an agent to its end, with a card for each tool call that it stops at.

    An `input` of None goes on from its checkpoint. Any other kind of interrupt is left to the caller, in the result.
    """
    client, newest = client or BaseClient(), _at_the_newest(agent, config)
    if _checkpoint(config) and _checkpoint(config) == _checkpoint(agent.get_state(newest).config):
        config = newest
    result = agent.invoke(input, config, context=context)
    while command := resume(_interrupts(result), client=client, **terms):
        result = agent.invoke(command, newest, context=context)
    return result


async def ainvoke(
    agent: Any,
    input: Any,
    config: Any,
    *,
    client: BaseClient | None = None,
    context: Any = None,
    **terms: Unpack[ApprovalTerms],
) -> Any:
    client, newest = client or BaseClient(), _at_the_newest(agent, config)
    if _checkpoint(config) and _checkpoint(config) == _checkpoint((await agent.aget_state(newest)).config):
        config = newest
    result = await agent.ainvoke(input, config, context=context)
    while command := await aresume(_interrupts(result), client=client, **terms):
        result = await agent.ainvoke(command, newest, context=context)
    return result


def resume(
    interrupts: Iterable[Interrupt[Any]], *, client: BaseClient | None = None, **terms: Unpack[ApprovalTerms]
) -> Command[Any] | None:
    """Wait for the decisions, and give the command that goes on with them, for a loop of your own."""
    actions = _actions(interrupts, terms)
    return _command(actions, adapting.decide(client or BaseClient(), [each.call for each in actions]))


async def aresume(
    interrupts: Iterable[Interrupt[Any]], *, client: BaseClient | None = None, **terms: Unpack[ApprovalTerms]
) -> Command[Any] | None:
    actions = _actions(interrupts, terms)
    return _command(actions, await adapting.adecide(client or BaseClient(), [each.call for each in actions]))


def _at_the_newest(agent: Any, config: Any) -> Any:
    """Give the config that goes on from where the thread is.

    LangGraph forks at a checkpoint that is named, and a resume there would take its old decisions for the new ones.
    """
    if not getattr(agent, "checkpointer", True):
        raise Refused("invalid_argument", "The agent needs a checkpointer, or it cannot go on after an approval.")
    given = (config or {}).get("configurable", {})
    kept = {name: value for name, value in given.items() if name not in ("checkpoint_id", "checkpoint_map")}
    return {**(config or {}), "configurable": kept}


def _checkpoint(config: Any) -> object:
    return (config or {}).get("configurable", {}).get("checkpoint_id")


def _interrupts(result: Any) -> Iterable[Interrupt[Any]]:
    return result.get("__interrupt__", ()) if isinstance(result, dict) else getattr(result, "interrupts", ())


def _actions(interrupts: Iterable[Interrupt[Any]], terms: ApprovalTerms) -> list[_Action]:
    actions = []
    for interrupt in interrupts:
        value = interrupt.value if isinstance(interrupt.value, dict) else {}
        if value.get("type") == "tool_approval":
            requests, allowed = [value], [_decisions_in(interrupt.response_schema)]
        else:
            requests = value.get("action_requests", [])
            allowed = [config["allowed_decisions"] for config in value.get("review_configs", [])]
        for nth, (request, decisions) in enumerate(zip(requests, allowed, strict=True)):
            own = terms | {"editable": "edit" in decisions and terms.get("editable", True)}
            # The usual description only repeats the arguments.
            described = request.get("description", "").partition(f"\n\nTool: {request['name']}\n")[0]
            if described not in ("", _USUAL_DESCRIPTION):
                own.setdefault("reason", described[:2_000])
            name = adapting.call_id("langchain", interrupt.id, nth, request["name"], request["args"])
            actions.append(_Action(interrupt, Call(request["name"], request["args"], name, own), decisions))
    return actions


def _decisions_in(schema: Any) -> list[str]:
    """Read the decisions that an interrupt of the per-call mode takes, from its JSON schema."""
    if not isinstance(schema, dict):
        return ["approve", "reject"]
    return (
        list(schema["discriminator"]["mapping"])
        if "discriminator" in schema
        else [schema["properties"]["type"]["const"]]
    )


def _command(actions: Sequence[_Action], approvals: Sequence[Approval]) -> Command[Any] | None:
    answers: Json = {}
    for action, approval in zip(actions, approvals, strict=True):
        decision, interrupt = _decision(action, approval), action.interrupt
        if "action_requests" in interrupt.value:
            answers.setdefault(interrupt.id, {"decisions": []})["decisions"].append(decision)
        else:
            answers[interrupt.id] = decision
    return Command(resume=answers) if answers else None


def _decision(action: _Action, approval: Approval) -> Json:
    if approval and not approval.edited and "approve" in action.allowed:
        return {"type": "approve"}
    if approval:
        return {"type": "edit", "edited_action": {"name": action.call.tool, "args": approval.input}}
    if "reject" not in action.allowed:  # `respond` would reach the model as the tool's success
        raise Denied("denied", f"{action.call.tool} was not approved, and does not allow `reject`. {approval.message}")
    return {"type": "reject", "message": approval.message}
