"""Agent programs' permission prompts.

A gate needs allow or deny, so a time-out denies the call. A comment denies it too, so that the model can read it.
Both leave the card open for the model's repeat. Beside the program's own dialog, a time-out decides nothing.
"""

import asyncio
import math
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from pydantic import ConfigDict, Field

from bridge.approvals import comment_words, denials, interruptions, outliving, preview, requests, scopes
from bridge.approvals.arguments import ApprovalArguments, ApprovalResult, RuleResult, ToolInput
from bridge.approvals.kind import TIME_RAN_OUT
from bridge.core import agents
from bridge.core.arguments import MAX_NAME, Arguments, parse
from bridge.core.errors import Refusal, unavailable
from bridge.core.signing import hash_secret
from bridge.core.transaction import Core, Tx
from bridge.hooks import terminal, user_answers, user_questions
from bridge.hooks.formats import HookAnswer, allow, deny
from bridge.questions import asking, results
from bridge.questions.arguments import AskArguments
from bridge.questions.waiting import Caller
from storage.engine.database import StorageError
from storage.models import Question
from storage.queries import locks
from storage.queries import questions as stored
from storage.types import Status

_NO_LONGER_NEEDED = "No longer needed: the agent has stopped waiting for it."
_LEFT_TO_THE_TERMINAL = "Time ran out here. It can still be answered at the terminal."


class PermissionArguments(Arguments):
    model_config = ConfigDict(alias_generator=str)  # Claude Code's own names

    tool_name: str = Field(max_length=MAX_NAME)
    input: ToolInput
    tool_use_id: str | None = Field(None, max_length=MAX_NAME - 10)


@dataclass(frozen=True, slots=True)
class Origin:
    """What a hook knows of a call, besides the tool and its input."""

    session: str = ""
    session_label: str | None = None
    conversation: str = "prompt-tool"  # which calls may repeat each other. The prompt tool is told of no session
    folder: str | None = None
    server: str | None = None
    real_paths: Mapping[str, str] = field(default_factory=dict)
    seen_paths: object = None  # these two are checked as `ApprovalArguments`
    own_paths: object = None
    hooked: scopes.Hooked | None = None
    editable: bool = False
    wait: float = math.inf  # for how long the hook waits
    delay: float = 0  # before the cards go out, so that someone at the terminal can answer first
    prompt_key: Callable[[dict[str, Any]], str] | None = None  # by the input, if the terminal shows the prompt too
    waiter_id: str | None = None  # names a hook that asks again after a restart, with the same name
    on_allow: Callable[[str], None] | None = None  # is given the question, if it is this call's own

    @property
    def has_dialog(self) -> bool:
        return self.prompt_key is not None

    @property
    def approval_outlives_it(self) -> bool:
        return bool(self.session) and not self.has_dialog


@dataclass(frozen=True, slots=True)
class _Interrupted:
    """A wait has ended so that the model can read a comment."""

    message: str


@dataclass(frozen=True, slots=True)
class _Unanswered:
    """A wait has ended with its questions open."""

    comments: str  # those that did not interrupt it, in words for the model
    outliving: tuple[ApprovalResult, str] | None = None  # an approval that may stay open, and the key of its repeat


class Undecided(Exception):
    """No person has decided. It is raised where the program has a dialog of its own, which should then stay."""


class Restarting(Exception):
    """The server is stopping. The cards stay, for a hook that will ask again."""


async def request_permission(
    core: Core, caller: Caller, call: PermissionArguments, origin: Origin | None = None
) -> HookAnswer:
    """Ask about a tool call, and wait for the answer. Whatever goes wrong is a denial, or else `Undecided`."""
    origin = origin or Origin()
    asked: list[str] = []
    ask = _ask_the_user if call.tool_name == user_questions.TOOL else _ask_for_approval
    try:
        answer = await ask(core, caller, call, origin, asked)
        if isinstance(answer, _Unanswered):
            return await _without_an_answer(core, caller, origin, asked, answer)
        if isinstance(answer, _Interrupted):
            return deny(answer.message)
        if answer["behavior"] == "deny":
            await _withdraw_unwatched(core, caller, asked, _NO_LONGER_NEEDED)
        return answer
    except Refusal as refusal:
        return _by_nobody(origin, f"askbridge could not ask anyone: {refusal.message}")
    except StorageError:
        return _by_nobody(origin, f"askbridge could not ask anyone: {unavailable().message}")
    except asyncio.CancelledError:
        if not _will_ask_again(core, origin):
            core.in_background(_withdraw_later(core, caller, asked))
        raise


async def _without_an_answer(
    core: Core, caller: Caller, origin: Origin, asked: list[str], ending: _Unanswered
) -> HookAnswer:
    if _will_ask_again(core, origin):
        raise Restarting
    was_cut_short = core.signals.closing or caller.gone
    if ending.outliving and not was_cut_short:
        result, repeat_key = ending.outliving
        await core.write_about(
            locks.agent(caller.agent.name), outliving.keep_open, result["questionId"], repeat_key, origin.waiter_id
        )
        return deny(f"{outliving.DENIAL.format(ref=result['ref'])} {ending.comments}".rstrip())
    ran_out = _LEFT_TO_THE_TERMINAL if origin.has_dialog else TIME_RAN_OUT
    await _withdraw_unwatched(core, caller, asked, _NO_LONGER_NEEDED if was_cut_short else ran_out)
    if core.signals.closing:
        return _by_nobody(origin, "askbridge is restarting, so this is denied. Try it again shortly.")
    return _by_nobody(origin, f"{denials.UNANSWERED} {ending.comments}".rstrip())


def _by_nobody(origin: Origin, message: str) -> HookAnswer:
    """Deny a call that no person has decided, unless the program's own dialog can still ask one."""
    if origin.has_dialog:
        raise Undecided
    return deny(message)


def _by_a_rule(origin: Origin, result: RuleResult) -> HookAnswer:
    if result["decision"] != "allow":
        return deny(result["message"])
    answer = allow(result["input"])
    if origin.hooked:  # the prompt tool's answer has no place for a reason
        answer["rule"] = result["rule"]
    return answer


def _will_ask_again(core: Core, origin: Origin) -> bool:
    return core.signals.closing and origin.waiter_id is not None


async def _ask_for_approval(
    core: Core, caller: Caller, call: PermissionArguments, origin: Origin, asked: list[str]
) -> HookAnswer | _Interrupted | _Unanswered:
    def on_asked(tx: Tx, question: Question) -> None:
        if question.id not in asked and origin.prompt_key:
            terminal.remember(tx, origin.prompt_key(call.input), [question.id], needs_allow=True)
        tx.after_commit.append(partial(asked.append, question.id))  # not before: the write may be run again

    seconds = core.policy.permission_seconds
    request = requests.Request(
        caller.agent,
        _as_approval(call, origin, _open_for(origin, seconds)),
        # One Allow is for one call, so only a retry of the very same call shares a card.
        dedupe_key=call.tool_use_id or origin.waiter_id or uuid.uuid4().hex,
        session_label=origin.session_label,
        hooked=origin.hooked,
        is_own_shell=_is_own_shell(call, origin),
        delay=min(origin.delay, seconds / 2),
        on_asked=on_asked,
    )
    result = await requests.request_approval(core, caller, request, caller.hold_for(seconds, origin.wait))
    if "rule" in result:
        return _by_a_rule(origin, result)
    if result.get("interrupted"):
        return _Interrupted(result["message"])
    if result["decision"] == "pending":
        repeat_key = request.identity.repeat_key if origin.approval_outlives_it else None
        return _Unanswered(comment_words.written(result["comments"]), (result, repeat_key) if repeat_key else None)
    if result["status"] in (Status.EXPIRED, Status.CANCELLED):
        return _by_nobody(origin, result["message"])
    if result["decision"] == "deny":
        return deny(result["message"])
    if origin.on_allow and "grantId" not in result:
        origin.on_allow(result["questionId"])
    edits = result.get("message")
    if edits and origin.prompt_key:
        await core.write_about(
            locks.agent(caller.agent.name),
            terminal.remember_edit,
            origin.prompt_key(result["input"]),
            result["questionId"],
            edits,
        )
    return allow(result["input"], edits)


def _open_for(origin: Origin, waited: float) -> float:
    if origin.approval_outlives_it:
        return max(waited, outliving.OPEN_SECONDS)
    return waited


def _is_own_shell(call: PermissionArguments, origin: Origin) -> bool:
    is_own_tool = origin.hooked is None or origin.hooked.is_own_tool  # the prompt tool gets MCP tools with a prefix
    return is_own_tool and call.tool_name in scopes.SHELLS and isinstance(call.input.get("command"), str)


def _as_approval(call: PermissionArguments, origin: Origin, seconds: float) -> ApprovalArguments:
    given: dict[str, Any] = {
        "tool": call.tool_name,
        "input": call.input,
        "folder": origin.folder,
        "server": origin.server,
        "realPaths": origin.real_paths,
        "seenPaths": origin.seen_paths,
        "ownPaths": origin.own_paths,
        "waiterId": origin.waiter_id,
        "conversation": origin.conversation,
        "expiresInSeconds": seconds,
    }
    if call.tool_name != preview.PLAN_TOOL:  # a plan is neither edited nor granted
        given["editable"] = origin.editable
        if origin.session:
            given["session"] = hash_secret(origin.session)
    return parse(ApprovalArguments, given)


async def _ask_the_user(
    core: Core, caller: Caller, call: PermissionArguments, origin: Origin, asked: list[str]
) -> HookAnswer | _Interrupted | _Unanswered:
    seconds = core.policy.permission_seconds
    common = {"session": origin.session_label, "expiresInSeconds": seconds}
    cards = [parse(AskArguments, card | common) for card in user_questions.cards_of(call.input)]

    asking_call = user_questions.Call(caller.agent, cards, call.tool_use_id, origin.waiter_id, origin.conversation)

    def ask(tx: Tx) -> dict[str, int]:
        found = user_questions.find_or_create(tx, asking_call, min(origin.delay, seconds / 2))
        ids = [question.id for question in found]
        if origin.prompt_key:
            terminal.remember(tx, origin.prompt_key(call.input), ids, needs_allow=False)
        tx.after_commit.append(partial(asked.extend, ids))  # not before: the write may be run again
        return {question.id: interruptions.begin_wait(tx, question, origin.waiter_id) for question in found}

    known = await agents.write_call(core, caller.agent, None, ask)
    ending = await user_answers.wait(core, caller, asking_call, known, caller.hold_for(seconds, origin.wait))
    if ending.is_interrupted:
        return _Interrupted(comment_words.for_questions(ending.results))
    comments = comment_words.written(comment for result in ending.results for comment in result["comments"])
    if ending.denial and any(result["status"] == Status.DECLINED for result in ending.results):
        return deny(f"{ending.denial} {comments}".rstrip())
    if ending.denial:
        await _withdraw_unwatched(core, caller, asked, _NO_LONGER_NEEDED)
        return _by_nobody(origin, f"{ending.denial} {comments}".rstrip())
    by_id = {result["questionId"]: result["answer"] for result in ending.results}
    answers = {}
    for item, question_id in zip(call.input["questions"], asked, strict=True):
        answer = by_id[question_id]
        if answer is None:
            return _Unanswered(comments)
        answers[item["question"]] = answer["text"]
    return allow({**call.input, "answers": answers})


async def _withdraw_unwatched(core: Core, caller: Caller, asked: list[str], reason: str) -> None:
    unwatched = [question_id for question_id in dict.fromkeys(asked) if question_id not in core.signals.watches]
    await core.write_about(locks.agent(caller.agent.name), _withdraw, unwatched, reason)


async def _withdraw_later(core: Core, caller: Caller, asked: list[str]) -> None:
    # The question may still be on its way to the database.
    await core.write_about(locks.agent(caller.agent.name), lambda tx: None)
    await _withdraw_unwatched(core, caller, asked, _NO_LONGER_NEEDED)


def _withdraw(tx: Tx, ids: list[str], reason: str) -> None:
    for question in filter(None, (stored.find(tx.conn, question_id) for question_id in ids)):
        # Never "denied": the prompt may have been allowed at the terminal.
        results.return_to_agent(tx, asking.cancel(tx, question, reason))
