"""The tools, and what an agent is told about them."""

import json
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import mcp_types as types

from bridge.core.agents import Agent
from bridge.core.arguments import Arguments, flat_schema
from bridge.core.transaction import Core
from bridge.decisions.arguments import DecisionArguments
from bridge.hooks import prompts
from bridge.hooks.tool_names import QUESTION_TOOLS, SESSION_TOOLS
from bridge.messages import tools as message_tools
from bridge.messages.arguments import MessageArguments
from bridge.questions import tools as question_tools
from bridge.questions.arguments import AskArguments, CancelArguments, RelayArguments, WaitArguments
from bridge.questions.waiting import Caller
from bridge.tasks import tools as task_tools
from bridge.tasks.arguments import (
    CompleteArguments,
    ContextArguments,
    ProgressArguments,
    StartArguments,
    WorkArguments,
)

INSTRUCTIONS = """\
askbridge reaches a person in Slack or by email when a decision is theirs to make.
1. At a real fork, or before something irreversible, request_input with options. Never invent an answer.
2. If it returns pending, stop. The answer will wait: you are told of it, or repeat the call later to get it.
3. A comment is no answer. Reply to it with send_message, and wait again.
If you have the task tools:
4. When you begin, get_my_work shows answers that came meanwhile, and get_context what was decided before.
5. For work that may outlast this conversation, start_task, and report_progress to keep the claim.
6. complete_task sends your work for review. record_decision keeps what should not be asked again."""


@dataclass(frozen=True, slots=True)
class Tool:
    """An MCP tool: its arguments, the function that runs it, and what the agent is told about it."""

    name: str
    title: str
    arguments: type[Arguments]
    call: Callable[[Core, Caller, Any], Awaitable[Mapping[str, object]]]
    description: str
    read_only: bool = False
    idempotent: bool = True
    destructive: bool = False
    reaches_people: bool = False
    structured: bool = True


_TOOLS = (
    Tool(
        "request_input",
        "Ask a person",
        AskArguments,
        question_tools.request_input,
        "Ask a person, in Slack and by email: only before what is irreversible, or at a real fork with no sensible "
        "default. Offer options. Never invent an answer. Repeating a call sends nothing new and waits for the same "
        "question, but don't poll unprompted: do what `next` says. A dismissal or an expiry is neither a yes nor a "
        "no. An answer approves one action: for another, give a new `idempotencyKey`.",
        reaches_people=True,
    ),
    Tool(
        "submit_answer",
        "Relay the user's answer",
        RelayArguments,
        question_tools.relay_answer,
        "Relay what the user told you about an open question, never an answer of your own. It is shown as relayed. "
        "Or, with `commentId` alone, close it with a comment that plainly settles it.",
        reaches_people=True,
    ),
    Tool(
        "wait_for_answer",
        "Wait for an answer",
        WaitArguments,
        question_tools.wait_for_answer,
        "Read or wait for a question's outcome, or a new comment. Don't loop unless the user asked you to wait.",
        read_only=True,
    ),
    Tool(
        "send_message",
        "Write to a person",
        MessageArguments,
        message_tools.send_message,
        "Reply to a comment (`questionId`), or send a notice, such as that long work is done. Not for questions "
        "or progress.",
        reaches_people=True,
    ),
    Tool(
        "cancel_question",
        "Withdraw a question",
        CancelArguments,
        question_tools.cancel_question,
        "Withdraw a question that no longer needs an answer.",
        destructive=True,
        reaches_people=True,
    ),
    Tool(
        "start_task",
        "Start or resume a task",
        StartArguments,
        task_tools.start_task,
        "Create and claim a task (`title`), or claim or resume one (`id`). Returns `id`, `runId` and `leaseToken` for "
        "the other tools, the `answers` that came meanwhile, and a `rework` note if the work was sent back. On "
        "`task_claimed` or `attention_limit`, do as the message says.",
        idempotent=False,
    ),
    Tool(
        "report_progress",
        "Keep a claim",
        ProgressArguments,
        task_tools.report_progress,
        "Renew your claim, at least every `renewEverySeconds`. Nobody is notified. Not needed while a question of this "
        "run is open. Use the newest `leaseToken` that you were given. On `lease_lost`, stop work on the task.",
    ),
    Tool(
        "complete_task",
        "Hand in a task",
        CompleteArguments,
        task_tools.complete_task,
        "End your run and send a review card: Accept, Send back, Drop or Later. Be honest in `notDone`. Don't wait for "
        "the verdict; get_my_work shows it.",
        reaches_people=True,
    ),
    Tool(
        "get_my_work",
        "See your work",
        WorkArguments,
        task_tools.get_my_work,
        "Unread comments, your tasks and free ones, your open questions, and outcomes (uncollected ones first). Call "
        "it when you begin, not in a loop.",
        read_only=True,
    ),
    Tool(
        "record_decision",
        "Record a verdict or a decision",
        DecisionArguments,
        task_tools.record_decision,
        "Two forms. Verdict (`id`, `decision`, `note`): relay what the user said about a task in review, never your "
        "own view; it is shown as relayed. Record (`title`, `outcome`, …): keep a decision or a lesson for later "
        "agents. A record is never edited; replace one with `supersedesId`.",
        idempotent=False,
        reaches_people=True,
    ),
    Tool(
        "get_context",
        "Recall decisions",
        ContextArguments,
        task_tools.get_context,
        "The decisions in force, best match first, and answers that people gave you earlier. Look here before you "
        "ask. Earlier answers are history, not permission.",
        read_only=True,
    ),
    Tool(
        "request_permission",
        "Ask permission for a tool call",
        prompts.PermissionArguments,
        prompts.request_permission,
        "For Claude Code's --permission-prompt-tool, which calls it by itself. Don't call it; use request_input.",
        idempotent=False,
        reaches_people=True,
        structured=False,  # Claude Code reportedly rejects a result that has it
    ),
)
TOOLS = {tool.name: tool for tool in _TOOLS}
_FOR_QUESTIONS = (*QUESTION_TOOLS, "send_message")
_OF_TASKS = ("id", "runId", "leaseToken")
_LIMITS = ("maxLength", "minimum", "maximum", "minItems")


def listed_for(agent: Agent, names: str = "") -> list[types.Tool]:
    """Describe the tools of an agent's key. `names` are what `to` takes."""
    if agent.tools == "all":
        return [listing(tool, names, agent.max_hold) for tool in TOOLS.values()]
    return [listing(TOOLS[name], names, agent.max_hold, without=_OF_TASKS) for name in _FOR_QUESTIONS]


def listing(tool: Tool, names: str = "", max_hold: int | None = None, without: Collection[str] = ()) -> types.Tool:
    """Describe a tool for `tools/list`. `max_hold` caps this agent's waits."""
    schema = _for_a_model(flat_schema(tool.arguments))
    for name in without:
        schema["properties"].pop(name, None)
    if names and (to := schema["properties"].get("to")):
        to["description"] = f"{to['description']} One of: {names}."[:1_024]
    if max_hold is not None and (hold := schema["properties"].get("holdSeconds")):
        hold["description"] += f" Your own calls wait at most {max_hold}."
    if tool.name in SESSION_TOOLS:  # Gemini passes on only what the schema has
        schema["properties"]["sessionId"] = {"type": "string", "description": "Set by hooks."}
    hints = types.ToolAnnotations(
        read_only_hint=tool.read_only,
        destructive_hint=tool.destructive,
        idempotent_hint=tool.idempotent,
        open_world_hint=tool.reaches_people,
    )
    return types.Tool(
        name=tool.name, title=tool.title, description=tool.description, input_schema=schema, annotations=hints
    )


def _for_a_model(schema: dict[str, Any]) -> dict[str, Any]:
    """Leave out limits and empty defaults, since every conversation pays for the list. A refusal names a limit."""
    lean = {name: value for name, value in schema.items() if name not in _LIMITS}
    if lean.get("default") in (False, [], ""):
        del lean["default"]
    if "items" in lean:
        lean["items"] = _for_a_model(lean["items"])
    if "properties" in lean:
        lean["properties"] = {name: _for_a_model(each) for name, each in lean["properties"].items()}
    return lean


def as_result(content: Mapping[str, object], *, is_error: bool, structured: bool = True) -> types.CallToolResult:
    text = types.TextContent(type="text", text=json.dumps(content, ensure_ascii=False))
    if structured:
        return types.CallToolResult(content=[text], structured_content=content, is_error=is_error)
    return types.CallToolResult(content=[text], is_error=is_error)
