"""The tools, and what an agent is told about them."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from bridge.core import question_calls
from bridge.core.arguments import Arguments
from bridge.core.context import Core
from bridge.core.question_arguments import AskArguments, CancelArguments, RelayArguments, WaitArguments
from bridge.core.results import Result
from bridge.core.waiting import Caller

INSTRUCTIONS = """\
askbridge reaches a person in Slack or by email when a decision is theirs to make.
1. At a real fork, or before something irreversible, call request_input with options. Never invent an answer.
2. If it returns pending, stop. The answer will wait: repeat the same call, or call wait_for_answer, to read it."""


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    title: str
    arguments: type[Arguments]
    call: Callable[[Core, Caller, Any], Awaitable[Result]]
    description: str
    read_only: bool = False
    idempotent: bool = True
    destructive: bool = False
    reaches_people: bool = False


_TOOLS = (
    Tool(
        "request_input",
        "Ask a person",
        AskArguments,
        question_calls.request_input,
        "Ask a person, in Slack and by email. Ask only about what is irreversible, or a real fork with no sensible "
        "default; never for leave to carry on. Each question spends a person's attention. Offer options, and put what "
        "they need to decide in `context`. Never invent an answer. `channel: ask` returns at once and `form` waits "
        "inside the call; both send the same cards. Repeating a call with the same content sends nothing new and "
        "waits for the same question, so it is safe after a time-out, but don't poll unprompted: on `pending`, do "
        "what `next` says. A dismissal or an expiry is neither a yes nor a no. An answer approves one action: for "
        "another, ask anew with a new `idempotencyKey`.",
        reaches_people=True,
    ),
    Tool(
        "submit_answer",
        "Relay the user's answer",
        RelayArguments,
        question_calls.relay_answer,
        "Relay what the user told you about an open question, in their words. Never use it for an answer of your own. "
        "It is stored and shown as relayed by you. If the question has closed, you get that outcome instead. Not "
        "allowed where the result said `relayAllowed: false`.",
        reaches_people=True,
    ),
    Tool(
        "wait_for_answer",
        "Wait for an answer",
        WaitArguments,
        question_calls.wait_for_answer,
        "Wait for the outcome of one of your questions, or read it with `holdSeconds: 0`. Reading consumes nothing, "
        "and a time-out leaves the question open. Don't call it in a loop unless the user asked you to wait.",
        read_only=True,
    ),
    Tool(
        "cancel_question",
        "Withdraw a question",
        CancelArguments,
        question_calls.cancel_question,
        "Withdraw a question that no longer needs an answer; its cards will say so. If it has closed already, you get "
        "that outcome instead.",
        destructive=True,
        reaches_people=True,
    ),
)
TOOLS = {tool.name: tool for tool in _TOOLS}
