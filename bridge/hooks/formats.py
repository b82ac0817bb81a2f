"""The hook formats of the agent programs: what comes in, and what an answer looks like.

`askbridge hook` uses this before every gated tool call, so it imports nothing heavy.
"""

from __future__ import annotations

import re
from collections import namedtuple

from bridge.hooks.tool_names import CURSOR_SHELL, MCP_PREFIXES, QUESTION_TOOLS, SERVER_NAME, Client, own_tool_names

TYPE_CHECKING = False  # as `typing` has it, which is slow to load
if TYPE_CHECKING:
    from typing import Any, Literal, NotRequired, TypedDict

    Json = dict[str, Any]

    class HookAnswer(TypedDict):
        """Allow or deny, as Claude Code's prompt tool takes it."""

        behavior: Literal["allow", "deny"]
        updatedInput: NotRequired[object]
        message: NotRequired[str]
        rule: NotRequired[str]  # that allowed the call. It is ours, and only `output` may be given it

else:
    Json = HookAnswer = dict

PROMPT_EVENT = "PermissionRequest"
CURSOR_TOOL_EVENT = "preToolUse"
EVENTS: dict[str, Client] = {
    "PreToolUse": "claude-code",
    PROMPT_EVENT: "claude-code",
    "BeforeTool": "gemini",
    "beforeShellExecution": "cursor",
    "beforeMCPExecution": "cursor",
    CURSOR_TOOL_EVENT: "cursor",
}
RAN_EVENTS = ("PostToolUse", "PostToolUseFailure")
CHECK_EVENT = "AskbridgeCheck"  # `doctor --client` sends it, to see that a hook starts and reaches the server
RESTARTING_HEADER = "Askbridge-Restarting"  # on the 503 of a server that is stopping, so that the hook asks again
APPROVAL_HEADER = "Askbridge-Approval"  # names the approval of an Allow, for a hook that must still block its call
# The hook adds these fields, since the server cannot see the files.
REAL_PATHS = "askbridge_real_paths"
SEEN_PATHS = "askbridge_seen_paths"
OWN_PATHS = "askbridge_own_paths"
SESSION_FOLDER = "askbridge_session_folder"

_ANSWER_FIELD = {"gemini": "decision", "cursor": "permission"}
_NOT_BEFORE_A_TOOL = (
    r"(?i)(post|after).*|.*Stop|PermissionDenied|Pre(Compact|Compress|ModelSwitch)"
    r"|Before(Agent|Model|ToolSelection|SubmitPrompt)"
)
_TOOL_FIELDS = {"tool_name", "tool_input", "toolName", "toolArgs", "command"}


class ToolCall(namedtuple("ToolCall", "client event tool input call_id session folder is_mcp server")):
    """A hook's input, in the same words for every client. `tool` and `input` are not yet checked."""

    client: Client
    event: str
    tool: Any
    input: Any
    call_id: Any
    session: str
    folder: str
    is_mcp: bool
    server: str | None  # its name, URL or command, where the tool's name does not say it


def event_of(body: Json) -> object:
    return body.get("hook_event_name", body.get("hookEventName"))


def read(body: Json) -> ToolCall:
    """Read the input of one of `EVENTS` or `RAN_EVENTS`."""
    event = str(event_of(body))
    client = _client_of(event, body)
    tool, given = body.get("tool_name"), body.get("tool_input")
    if event == "beforeShellExecution":
        tool = CURSOR_SHELL
        given = {name: body[name] for name in ("command", "sandbox") if name in body}
    session = str(body.get("session_id") or body.get("sessionId") or body.get("conversation_id") or "")
    folder = str(body.get("cwd") or "")
    is_mcp = event == "beforeMCPExecution" or "mcp_context" in body or str(tool).startswith(MCP_PREFIXES[client])
    server = _server_of(body) if is_mcp else None
    return ToolCall(client, event, tool, given, body.get("tool_use_id"), session, folder, is_mcp, server)


def _client_of(event: str, body: Json) -> Client:
    """Tell apart the programs that have Claude Code's events, by the fields that they add."""
    client = EVENTS.get(event, "claude-code")
    if client != "claude-code":
        return client
    if "turn_id" in body:
        return "codex"
    if "cursor_version" in body:
        return "cursor"
    is_vs_code = "hookEventName" in body or ("timestamp" in body and "permission_mode" not in body)
    return "vscode" if is_vs_code else client


def _server_of(body: Json) -> str | None:
    context = body.get("mcp_context")
    if isinstance(context, dict):
        return str(context.get("server_name"))
    server = body.get("mcp_server_name") or body.get("url") or body.get("command")
    return str(server) if server else None


def is_own(call: ToolCall, server_url: str) -> bool:
    """Whether it is one of askbridge's tools. Those never need an approval, which would make two cards of a question.

    Gemini's and Cursor's tool names do not say for certain which server is meant, but their other fields may.
    """
    if not call.is_mcp:
        return False
    tool = str(call.tool).removeprefix(MCP_PREFIXES["cursor"])
    if is_of_unknown_server(call):  # another server may well have a `complete_task` or a `send_message`
        return tool in QUESTION_TOOLS
    return tool in own_tool_names(call.client) and call.server in (None, SERVER_NAME, f"{server_url}/mcp")


def is_of_unknown_server(call: ToolCall) -> bool:
    return call.client == "cursor" and call.is_mcp and call.server is None


def is_only_a_review(call: ToolCall, body: Json) -> bool:
    """Whether Codex is looking at a call that it will not make."""
    return call.client == "codex" and body.get("review_only") is True


def knows_folder(call: ToolCall, body: Json) -> bool:
    """Whether `folder` is where the call runs. VS Code, and some versions of Codex, name only the session's."""
    if call.is_mcp:
        return True
    if call.client == "codex":
        is_named = call.tool != "Bash" or bool(body.get(SESSION_FOLDER))
        return is_named and not body.get("parent_tool_use_id")
    return call.client != "vscode" and bool(call.folder)


def may_precede_a_tool(body: Json) -> bool:
    """Whether silence on an event that is not one of `EVENTS` could let a tool run."""
    event = str(event_of(body))
    if re.fullmatch(_NOT_BEFORE_A_TOOL, event):
        return False
    return bool(re.search(r"(?i)^(pre|before)|tool|permission", event) or body.keys() & _TOOL_FIELDS)


def takes_edits(call: ToolCall) -> bool:
    """Whether the client is sure to run changed input.

    Codex voids a prompt's decision that has any. VS Code runs the original if it does not like the change.
    """
    if call.client == "cursor":
        return call.event == CURSOR_TOOL_EVENT and not call.is_mcp
    return call.client != "vscode" and (call.client, call.event) != ("codex", PROMPT_EVENT)


def allow(given: object, edits: str | None = None) -> HookAnswer:
    """`edits` tells the model what the person has changed."""
    answer: HookAnswer = {"behavior": "allow", "updatedInput": given}
    if edits:
        answer["message"] = edits
    return answer


def allow_own(call: ToolCall) -> Json:
    """Allow one of askbridge's tools. Claude Code gets no input back, which would undo a session hook's `sessionId`."""
    allowed = output(call, allow(call.input))
    if (call.client, call.event) == ("claude-code", "PreToolUse"):
        del allowed["hookSpecificOutput"]["updatedInput"]
    return allowed


def told(event: str, text: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def deny(message: str) -> HookAnswer:
    return {"behavior": "deny", "message": message}


def output(call: ToolCall, answer: HookAnswer) -> Json:
    """Put an answer from `allow` or `deny` in the client's format."""
    if call.client == "gemini":
        return _for_gemini(call, answer)
    if call.client == "cursor":
        return _for_cursor(answer)
    if call.event == PROMPT_EVENT:
        return {"hookSpecificOutput": {"hookEventName": call.event, "decision": _for_a_prompt(call, answer)}}
    return {"hookSpecificOutput": _before_a_tool(call, answer)}


def stop(call: ToolCall, reason: str) -> Json:
    """Deny a call and end the turn. Codex can only be denied: it would void the whole answer, and run the tool."""
    denial = output(call, deny(reason))
    if call.client == "gemini" or (call.client == "claude-code" and call.event != PROMPT_EVENT):
        return {**denial, "continue": False, "stopReason": reason}
    return denial


def _for_gemini(call: ToolCall, answer: HookAnswer) -> Json:
    fields: Json = {"decision": answer["behavior"], "reason": _reason(answer)}
    if _is_edited(answer):
        fields["hookSpecificOutput"] = {"hookEventName": call.event, "tool_input": answer["updatedInput"]}
    return fields


def _for_cursor(answer: HookAnswer) -> Json:
    fields: Json = {"permission": answer["behavior"], "user_message": _reason(answer), "agent_message": _reason(answer)}
    if _is_edited(answer):
        fields["updated_input"] = answer["updatedInput"]
    return fields


def _for_a_prompt(call: ToolCall, answer: HookAnswer) -> HookAnswer:
    if answer["behavior"] == "deny":
        return answer
    if call.client == "codex":  # it voids an answer that has `updatedInput`
        return {"behavior": "allow"}
    return allow(answer["updatedInput"])


def _before_a_tool(call: ToolCall, answer: HookAnswer) -> Json:
    fields: Json = {
        "hookEventName": call.event,
        "permissionDecision": answer["behavior"],
        "permissionDecisionReason": _reason(answer),
    }
    if _is_edited(answer):
        fields["additionalContext"] = _reason(answer)
    if answer["behavior"] == "allow":
        fields["updatedInput"] = answer["updatedInput"]
    return fields


def _reason(answer: HookAnswer) -> str:
    if "rule" in answer:
        return f"Allowed by askbridge's rule “{answer['rule']}”."
    return answer.get("message", "Answered through askbridge.")


def _is_edited(answer: HookAnswer) -> bool:
    return answer["behavior"] == "allow" and "message" in answer


def is_answer(call: ToolCall, answer: Json) -> bool:
    return _ANSWER_FIELD.get(call.client, "hookSpecificOutput") in answer
