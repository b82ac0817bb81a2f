"""The hook formats of Claude Code, Codex, Gemini and Cursor: what comes in, and what a decision looks like.

`askbridge hook` uses this before every gated tool call, so it imports nothing heavy.
"""

import json
import re
from contextlib import suppress
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

Json = dict[str, Any]
Client = Literal["claude-code", "codex", "gemini", "cursor"]

SERVER_NAME = "askbridge"
OWN_TOOLS = (
    *("request_input", "submit_answer", "wait_for_answer", "cancel_question", "start_task", "report_progress"),
    *("complete_task", "get_my_work", "record_decision", "get_context", "request_permission"),
)
PROMPT_EVENT = "PermissionRequest"
EVENTS: dict[str, Client] = {
    "PreToolUse": "claude-code",
    PROMPT_EVENT: "claude-code",
    "BeforeTool": "gemini",
    "beforeShellExecution": "cursor",
    "beforeMCPExecution": "cursor",
}
RAN_EVENTS = ("PostToolUse", "PostToolUseFailure")
CHECK_EVENT = "AskbridgeCheck"  # `doctor --client` sends it, to see that a hook starts and reaches the server
RESTARTING = "askbridge is restarting."  # the server says so with a 503, and the hook asks again
CURSOR_SHELL = "Shell"

_DECISION_FIELD = {"gemini": "decision", "cursor": "permission"}
_NOT_BEFORE_A_TOOL = (
    r"(?i)(post|after).*|.*Stop|PermissionDenied|Pre(Compact|Compress|ModelSwitch)"
    r"|Before(Agent|Model|ToolSelection|SubmitPrompt)"
)
_TOOL_FIELDS = {"tool_name", "tool_input", "toolName", "toolArgs", "command"}


class Decision(TypedDict):
    """A decision, as Claude Code's prompt tool takes it."""

    behavior: Literal["allow", "deny"]
    updatedInput: NotRequired[object]
    message: NotRequired[str]


class ToolCall(NamedTuple):
    """A hook's input, in the same words for every client. `tool` and `input` are not yet checked."""

    client: Client
    event: str
    tool: Any
    input: Any
    call_id: Any
    session: str
    folder: str


def read(body: Json) -> ToolCall:
    """Read the input of one of `EVENTS` or `RAN_EVENTS`."""
    event = body["hook_event_name"]
    client = EVENTS.get(event, "claude-code")
    if client == "claude-code" and "turn_id" in body:
        client = "codex"  # it has Claude Code's events and fields, and this one more
    tool, given = body.get("tool_name"), body.get("tool_input")
    if event == "beforeShellExecution":
        tool, given = CURSOR_SHELL, {"command": body.get("command")}
    elif client == "cursor" and isinstance(given, str):
        with suppress(ValueError, RecursionError):
            given = json.loads(given)
    session = str(body.get("session_id") or body.get("conversation_id") or "")
    folder = str(body.get("cwd") or "")
    return ToolCall(client, event, tool, given, body.get("tool_use_id"), session, folder)


def own_tool_names(client: Client) -> list[str]:
    """askbridge's tools, as this client names them."""
    prefix = {"gemini": f"mcp_{SERVER_NAME}_", "cursor": ""}.get(client, f"mcp__{SERVER_NAME}__")
    return [prefix + tool for tool in OWN_TOOLS]


def is_own(call: ToolCall, body: Json, server_url: str) -> bool:
    """Whether it is one of askbridge's tools. Those never need an approval, which would make two cards of a question.

    Gemini's and Cursor's tool names do not say for certain which server is meant, but their other fields do.
    """
    context = body.get("mcp_context")
    servers = [context.get("server_name")] if isinstance(context, dict) else []
    if call.client == "cursor":
        servers = [body.get("mcp_server_name") or body.get("url") or body.get("command") or SERVER_NAME]
    ours = (SERVER_NAME, f"{server_url}/mcp")
    return call.tool in own_tool_names(call.client) and all(server in ours for server in servers)


def may_precede_a_tool(body: Json) -> bool:
    """Whether silence on an event that is not one of `EVENTS` could let a tool run."""
    event = body["hook_event_name"]
    if re.fullmatch(_NOT_BEFORE_A_TOOL, event):
        return False
    return bool(re.search(r"(?i)^(pre|before)|tool|permission", event) or body.keys() & _TOOL_FIELDS)


def takes_edits(call: ToolCall) -> bool:
    """Whether the client runs changed input. Codex voids a prompt's decision that has any."""
    return call.client != "cursor" and (call.client, call.event) != ("codex", PROMPT_EVENT)


def allow(given: object, edits: str | None = None) -> Decision:
    """`edits` tells the model what the person has changed."""
    decision: Decision = {"behavior": "allow", "updatedInput": given}
    return decision | {"message": edits} if edits else decision


def told(event: str, text: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def deny(message: str) -> Decision:
    return {"behavior": "deny", "message": message}


def output(call: ToolCall, decision: Decision) -> Json:
    """Put a decision from `allow` or `deny` in the client's format."""
    behavior, reason = decision["behavior"], decision.get("message", "Answered through askbridge.")
    is_edited = behavior == "allow" and "message" in decision
    if call.client == "gemini":
        edit = {"hookSpecificOutput": {"hookEventName": call.event, "tool_input": decision.get("updatedInput")}}
        return {"decision": behavior, "reason": reason} | (edit if is_edited else {})
    if call.client == "cursor":
        return {"permission": behavior, "user_message": reason, "agent_message": reason}
    if call.event == PROMPT_EVENT:
        if call.client == "codex" and behavior == "allow":  # it voids a decision that has `updatedInput`
            decision = {"behavior": behavior}
        elif is_edited:
            decision = allow(decision["updatedInput"])
        return {"hookSpecificOutput": {"hookEventName": call.event, "decision": decision}}
    verdict = {"hookEventName": call.event, "permissionDecision": behavior, "permissionDecisionReason": reason}
    verdict |= {"additionalContext": reason} if is_edited else {}
    return {"hookSpecificOutput": verdict | ({"updatedInput": decision["updatedInput"]} if behavior == "allow" else {})}


def is_decision(call: ToolCall, answer: Json) -> bool:
    return _DECISION_FIELD.get(call.client, "hookSpecificOutput") in answer
