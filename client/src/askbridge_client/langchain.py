"""For LangChain's `HumanInTheLoopMiddleware`, in both of its interrupt modes.

    result = invoke(agent, {"messages": [...]}, config)

An approval is named by its interrupt, so a rerun of the node, or of the program from a checkpoint, finds the same one.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

from langgraph.types import Command, Interrupt
from pydantic import create_model

from askbridge_client import adapting, validation
from askbridge_client.clients import BaseClient
from askbridge_client.errors import Denied, Refused
from askbridge_client.values import Approval, ApprovalTerms, Call, Json

_USUAL_DESCRIPTION = "Tool execution requires approval"
_JSON_TYPES: dict[str, tuple[type, ...]] = {
    "integer": (int,),
    "number": (int, float),
    "string": (str,),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
    "null": (type(None),),
}


@dataclass(frozen=True)
class _Action:
    interrupt: Interrupt[Any]
    call: Call
    allowed: Sequence[str]  # the decisions that the middleware takes for it
    raw: Json  # the arguments as the model gave them
    validate: validation.Validate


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
    terms = adapting.in_conversation(terms, newest["configurable"].get("thread_id"))
    if _checkpoint(config) and _checkpoint(config) == _checkpoint(agent.get_state(newest).config):
        config = newest
    result = agent.invoke(input, config, context=context)
    while command := resume(_interrupts(result), agent=agent, client=client, **terms):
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
    terms = adapting.in_conversation(terms, newest["configurable"].get("thread_id"))
    if _checkpoint(config) and _checkpoint(config) == _checkpoint((await agent.aget_state(newest)).config):
        config = newest
    result = await agent.ainvoke(input, config, context=context)
    while command := await aresume(_interrupts(result), agent=agent, client=client, **terms):
        result = await agent.ainvoke(command, newest, context=context)
    return result


def resume(
    interrupts: Iterable[Interrupt[Any]],
    *,
    agent: Any = None,
    client: BaseClient | None = None,
    **terms: Unpack[ApprovalTerms],
) -> Command[Any] | None:
    """Wait for the decisions, and give the command that goes on with them, for a loop of your own.

    With the `agent`, the cards show what its tools will get, after their validators and defaults.
    Give the thread's id as `conversation`, so that a call which is repeated after a comment finds its card.
    """
    client, actions, decided = client or BaseClient(), _actions(interrupts, agent, terms), []
    for action, approval in zip(actions, adapting.decide(client, [each.call for each in actions]), strict=True):
        decided.append(checked := _checked(action, approval))
        if approval and not checked:
            adapting.report_not_made(client, approval, checked.message)
    return _command(actions, decided)


async def aresume(
    interrupts: Iterable[Interrupt[Any]],
    *,
    agent: Any = None,
    client: BaseClient | None = None,
    **terms: Unpack[ApprovalTerms],
) -> Command[Any] | None:
    client, actions, decided = client or BaseClient(), _actions(interrupts, agent, terms), []
    for action, approval in zip(actions, await adapting.adecide(client, [each.call for each in actions]), strict=True):
        decided.append(checked := _checked(action, approval))
        if approval and not checked:
            await adapting.areport_not_made(client, approval, checked.message)
    return _command(actions, decided)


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


def _actions(interrupts: Iterable[Interrupt[Any]], agent: Any, terms: ApprovalTerms) -> list[_Action]:
    terms = adapting.in_conversation(terms)
    actions = []
    for interrupt in interrupts:
        value = interrupt.value if isinstance(interrupt.value, dict) else {}
        if value.get("type") == "tool_approval":
            requests, allowed = [value], [_decisions_in(interrupt.response_schema)]
        else:
            requests = value.get("action_requests", [])
            allowed = [config["allowed_decisions"] for config in value.get("review_configs", [])]
        for nth, (request, decisions) in enumerate(zip(requests, allowed, strict=True)):
            actions.append(_action(interrupt, nth, request, decisions, agent, terms))
    return actions


def _action(
    interrupt: Interrupt[Any], nth: int, request: Json, decisions: Sequence[str], agent: Any, terms: ApprovalTerms
) -> _Action:
    tool, raw = request["name"], request["args"]
    validate = _validator(agent, tool) or partial(_if_it_fits, interrupt.response_schema)
    shown = validation.shown(raw, validate(raw))
    # A validator that would change its own result would change what the person types, too.
    is_stable = shown is raw or validate(raw | shown) == shown
    terms = terms | {"editable": "edit" in decisions and is_stable and terms.get("editable", True)}
    if "reject" not in decisions:  # a comment could not be told to the model, so the wait goes on
        terms.pop("conversation", None)
    # The usual description only repeats the arguments.
    described = request.get("description", "").partition(f"\n\nTool: {tool}\n")[0]
    if described not in ("", _USUAL_DESCRIPTION):
        terms.setdefault("reason", described[:2_000])
    call_id = adapting.call_id("langchain", interrupt.id, nth, tool, shown)
    return _Action(interrupt, Call(tool, shown, call_id, terms), decisions, raw, validate)


def _validator(agent: Any, name: str) -> validation.Validate | None:
    """Find the Pydantic model that one of the agent's tools checks its arguments with."""
    try:
        tool = agent.nodes["tools"].bound.tools_by_name[name]
        injected = tool.args_schema.model_fields.keys() - tool.tool_call_schema.model_fields.keys()
    except (AttributeError, KeyError):
        return None
    # The whole schema has the validators, and also arguments that LangChain injects only when it makes the call.
    left_out: Any = dict.fromkeys(injected, (Any, None))
    model = create_model(name, __base__=tool.args_schema, **left_out)

    def validate(given: Json) -> Json | None:
        try:
            validated = validation.as_json(model.model_validate(given))
        except Exception:  # a validator may raise anything
            return None
        return {each: value for each, value in validated.items() if each not in injected}

    return validate


def _if_it_fits(response_schema: Any, given: Json) -> Json | None:
    """Check arguments against the types in an interrupt's own schema, where the tool is not at hand."""
    if not isinstance(response_schema, dict):
        return given
    definitions = response_schema.get("$defs", {})
    schema = definitions.get("EditedAction", {}).get("properties", {}).get("args", {})
    return given if _fits(given, schema, definitions) else None


def _fits(value: Any, schema: Json, definitions: Json) -> bool:
    schema = definitions.get(schema.get("$ref", "").rpartition("/")[2], schema)
    if "anyOf" in schema:
        return any(_fits(value, each, definitions) for each in schema["anyOf"])
    if type(value) not in _JSON_TYPES.get(str(schema.get("type")), (type(value),)):
        return False
    if isinstance(value, list):
        return all(_fits(item, schema.get("items", {}), definitions) for item in value)
    if isinstance(value, dict):
        properties = schema.get("properties", {})
        has_all = all(name in value for name in schema.get("required", ()))
        return has_all and all(_fits(item, properties.get(name, {}), definitions) for name, item in value.items())
    return value in schema.get("enum", [value])


def _decisions_in(schema: Any) -> list[str]:
    """Read the decisions that an interrupt of the per-call mode takes, from its JSON schema."""
    if not isinstance(schema, dict):
        return ["approve", "reject"]
    return (
        list(schema["discriminator"]["mapping"])
        if "discriminator" in schema
        else [schema["properties"]["type"]["const"]]
    )


def _checked(action: _Action, approval: Approval) -> Approval:
    """Deny an edit that the tool would not take. LangChain would raise, and leave the run stuck at its interrupt."""
    if not approval.edited:
        return approval
    return validation.checked_edit(approval, action.validate(validation.with_edits(action.raw, approval)))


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
        edited = validation.with_edits(action.raw, approval)
        return {"type": "edit", "edited_action": {"name": action.call.tool, "args": edited}}
    if "reject" not in action.allowed:  # `respond` would reach the model as the tool's success
        raise Denied("denied", f"{action.call.tool} was not approved, and does not allow `reject`. {approval.message}")
    return {"type": "reject", "message": approval.message}
