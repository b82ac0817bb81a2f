"""Agent programs' permission prompts, and AskUserQuestion. There is no "pending" there: hold, then deny."""

import asyncio
import uuid
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field

from bridge.approvals import preview, terminal
from bridge.approvals.hook_format import Decision, allow, deny
from bridge.core.arguments import MAX_NAME, Arguments, from_json_text, parse
from bridge.core.errors import Refusal, invalid, unavailable
from bridge.core.transaction import Core, Tx
from bridge.questions import asking, results, waiting
from bridge.questions.arguments import AskArguments
from bridge.questions.shapes import QuestionResult
from bridge.questions.waiting import Caller
from storage.engine.database import StorageError
from storage.models import Question
from storage.queries import marks
from storage.queries import questions as stored
from storage.types import Kind, Status

_OPTIONS = [{"label": "Allow", "value": "allow"}, {"label": "Deny", "value": "deny", "veto": True}]
_NO_LONGER_NEEDED = "No longer needed: the agent has stopped waiting for it."
BOTH_HOOKS_SECONDS = 30  # within which the second hook of one call follows the first
_UNANSWERED = (
    "Nobody answered in time, so this is denied. That is not a person's no: say so, and do not work around it."
)


class PermissionArguments(Arguments):
    model_config = ConfigDict(alias_generator=str)  # Claude Code's own names

    tool_name: str = Field(max_length=MAX_NAME)
    input: Annotated[dict[str, Any], BeforeValidator(from_json_text)]
    tool_use_id: str | None = Field(None, max_length=MAX_NAME - 10)


@dataclass(frozen=True, slots=True)
class Origin:
    """What a hook knows of a call, besides the tool and its input."""

    session: str | None = None
    folder: str | None = None
    delay: float = 0  # before the cards go out, so that someone at the terminal can answer first
    prompt_key: str | None = None  # if the terminal shows the prompt too


@dataclass(slots=True)
class _Asked:
    ids: list[str] = field(default_factory=list)


async def request_permission(
    core: Core, caller: Caller, call: PermissionArguments, origin: Origin | None = None
) -> Decision:
    """Ask about a tool call, and wait for the decision. Whatever goes wrong is a denial."""
    asked, origin = _Asked(), origin or Origin()
    try:
        is_question = call.tool_name == "AskUserQuestion"
        cards = _user_questions(call.input) if is_question else [await asyncio.to_thread(_permission, call, origin)]
        common = {"session": origin.session, "expiresInSeconds": core.policy.permission_seconds}
        await core.write(_ask, caller, [parse(AskArguments, card | common) for card in cards], call, origin, asked)
        until = asyncio.get_running_loop().time() + caller.hold_for(core.policy.permission_seconds)
        answers = []
        for question_id in asked.ids:
            result = await _wait(core, caller, question_id, until, words_end_it=not is_question)
            if result["answer"] is None or not (is_question or result["answer"]["value"] == "allow"):
                await core.write(_retire, _unwatched(core, asked))
                return deny(_why(result, closing=core.signals.closing))
            answers.append(result["answer"]["text"])
    except (Refusal, StorageError) as error:
        reason = error if isinstance(error, Refusal) else unavailable()
        return deny(f"askbridge could not ask anyone: {reason.message}")
    except asyncio.CancelledError:
        core.in_background(_retire_later(core, asked))
        raise
    if is_question:
        texts = [item["question"] for item in call.input["questions"]]
        return allow({**call.input, "answers": dict(zip(texts, answers, strict=True))})
    return allow(call.input)


def _permission(call: PermissionArguments, origin: Origin) -> dict[str, Any]:
    question, context = preview.describe(call.tool_name, call.input, origin.folder)
    return {"question": question, "context": context, "options": _OPTIONS}


def _user_questions(given: dict[str, Any]) -> list[dict[str, Any]]:
    try:
        cards = [
            {
                "question": item["question"],
                "options": [{"label": o["label"], "description": o.get("description")} for o in item.get("options", [])]
                or None,
                "multiple": item.get("multiSelect", False),
                "context": preview.previews(item.get("options", [])),
                "allowRelay": False,  # the answer goes back as the user's own
            }
            for item in given["questions"]
        ]
    except (KeyError, TypeError, AttributeError):
        cards = []
    if not 1 <= len(cards) <= 4:
        raise invalid("AskUserQuestion needs 1 to 4 `questions`, each with `question` and `options`.")
    return cards


def _ask(
    tx: Tx, caller: Caller, cards: list[AskArguments], call: PermissionArguments, origin: Origin, asked: _Asked
) -> None:
    delay = min(origin.delay, tx.policy.permission_seconds / 2)
    if call.tool_name == "AskUserQuestion":
        found = _ask_user_questions(tx, caller, cards, call.tool_use_id, delay)
    else:
        (card,) = cards
        # One Allow is for one call, so only a retry of the very same call shares a card.
        fingerprint = asking.fingerprint_of(caller.agent, card, "permission", call.tool_use_id or uuid.uuid4().hex)
        repeat = asking.find_repeat(tx, caller.agent, fingerprint, None)
        found = [repeat or asking.create(tx, caller.agent, card, fingerprint, kind=Kind.PERMISSION, delay=delay)]
    asked.ids = [question.id for question in found]
    if origin.prompt_key:
        terminal.remember(tx, origin.prompt_key, asked.ids, needs_allow=call.tool_name != "AskUserQuestion")


def _ask_user_questions(
    tx: Tx, caller: Caller, cards: list[AskArguments], call_id: str | None, delay: float
) -> list[Question]:
    """Find or create the questions of an AskUserQuestion call.

    Both hooks may fire for one call, and only PreToolUse carries its id. Any other call in the same words is a new one.
    """
    fingerprints = [asking.fingerprint_of(caller.agent, card, "AskUserQuestion") for card in cards]
    latest = [stored.latest_with_fingerprint(tx.conn, fingerprint) for fingerprint in fingerprints]
    if call_id is None and all(latest) and _is_second_hook(tx, list(filter(None, latest))):
        return list(filter(None, latest))
    found = []
    for index, (card, fingerprint) in enumerate(zip(cards, fingerprints, strict=True)):
        key = call_id and f"{call_id}:{index}"
        question = asking.find_repeat(tx, caller.agent, fingerprint, key) if key else None
        twin = stored.latest_with_fingerprint(tx.conn, fingerprint)
        if question is None and twin and twin.closed_at is None and not (key and twin.idempotency_key):
            question = twin
        keyed = card.model_copy(update={"idempotency_key": key})
        found.append(question or asking.create(tx, caller.agent, keyed, fingerprint, delay=delay))
    return found


def _is_second_hook(tx: Tx, latest: list[Question]) -> bool:
    """Whether PreToolUse has just returned these answers. It is true once."""
    if not all(question.status == Status.ANSWERED and question.idempotency_key for question in latest):
        return False
    just_now = tx.now - max(question.closed_at or 0 for question in latest) < BOTH_HOOKS_SECONDS
    return just_now and marks.first_time(tx.conn, f"second-hook:{latest[0].id}", tx.now, latest[0].id)


async def _wait(core: Core, caller: Caller, question_id: str, until: float, *, words_end_it: bool) -> QuestionResult:
    loop = asyncio.get_running_loop()
    while True:
        seconds = max(0, until - loop.time())
        hold = await core.write(
            lambda tx, seconds: waiting.begin(tx, caller, stored.get(tx.conn, question_id), seconds), seconds
        )
        result = await waiting.finish(core, caller, hold)
        over = not hold.seconds or caller.gone or core.signals.closing or (words_end_it and result["comments"])
        if result["status"] != Status.PENDING or over:
            return result


def _why(result: QuestionResult, *, closing: bool) -> str:
    answer = result["answer"]
    if answer:
        return f"{answer['by']} denied this." if answer["values"] else answer["text"]
    if result["comments"]:
        return result["comments"][-1]["text"]
    if result["status"] == Status.DECLINED:
        return "The request was dismissed, so this is denied."
    if result["status"] == Status.CANCELLED:
        return "The request was withdrawn, so this is denied."
    if result["status"] == Status.PENDING and results.nobody_reached(result):
        errors = " ".join(delivery["error"] or "" for delivery in result["deliveries"])
        return f"Nobody could be reached, so this is denied. {errors}"
    return "askbridge is restarting, so this is denied. Try it again shortly." if closing else _UNANSWERED


def _unwatched(core: Core, asked: _Asked) -> list[str]:
    return [question_id for question_id in asked.ids if question_id not in core.signals.watches]


async def _retire_later(core: Core, asked: _Asked) -> None:
    await core.write(lambda tx: None)  # the question may still be on its way to the database
    await core.write(_retire, _unwatched(core, asked))


def _retire(tx: Tx, ids: list[str]) -> None:
    for question in filter(None, (stored.find(tx.conn, question_id) for question_id in ids)):
        # Never "denied": the prompt may have been allowed at the terminal.
        results.return_to_agent(tx, asking.cancel(tx, question, _NO_LONGER_NEEDED))
