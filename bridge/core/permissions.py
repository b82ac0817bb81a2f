"""Claude Code's permission prompts and its AskUserQuestion. There is no "pending" there: hold, then deny."""

import asyncio
import uuid
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field

from bridge.core import questions, results, tool_calls, waiting
from bridge.core.arguments import Arguments, from_json_text, parse
from bridge.core.context import Core, Tx
from bridge.core.errors import Refusal, invalid, unavailable
from bridge.core.question_arguments import MAX_NAME, AskArguments
from bridge.core.results import Result
from bridge.core.waiting import Caller
from storage import questions as stored
from storage.database import StorageError
from storage.models import Question

_OPTIONS = [{"label": "Allow", "value": "allow"}, {"label": "Deny", "value": "deny", "veto": True}]
_UNANSWERED = (
    "Nobody answered in time, so this is denied. That is not a person's no: say so, and do not work around it."
)


class PermissionArguments(Arguments):
    model_config = ConfigDict(alias_generator=str)  # Claude Code's own names

    tool_name: str = Field(max_length=MAX_NAME)
    input: Annotated[dict[str, Any], BeforeValidator(from_json_text)]
    tool_use_id: str | None = Field(None, max_length=MAX_NAME - 10)


@dataclass(slots=True)
class _Asked:
    ids: list[str] = field(default_factory=list)


async def request_permission(
    core: Core, caller: Caller, call: PermissionArguments, session: str | None = None, folder: str | None = None
) -> Result:
    """`{behavior: "allow", updatedInput}` or `{behavior: "deny", message}`. Whatever goes wrong is a denial."""
    asked = _Asked()
    try:
        is_question = call.tool_name == "AskUserQuestion"
        cards = _user_questions(call.input) if is_question else [await asyncio.to_thread(_permission, call, folder)]
        common = {"session": session, "expiresInSeconds": core.policy.permission_seconds}
        await core.write(_ask, caller, [parse(AskArguments, card | common) for card in cards], call, asked)
        until = asyncio.get_running_loop().time() + caller.hold_for(core.policy.permission_seconds)
        answers = []
        for question_id in asked.ids:
            result = await _wait(core, caller, question_id, until, words_end_it=not is_question)
            if result["answer"] is None or not (is_question or result["answer"]["value"] == "allow"):
                await core.write(_retire, _unwatched(core, asked))
                return {"behavior": "deny", "message": _why(result, closing=core.signals.closing)}
            answers.append(result["answer"]["text"])
    except (Refusal, StorageError) as error:
        reason = error if isinstance(error, Refusal) else unavailable()
        return {"behavior": "deny", "message": f"askbridge could not ask anyone: {reason.message}"}
    except asyncio.CancelledError:
        core.in_background(_retire_later(core, asked))
        raise
    if is_question:
        texts = [item["question"] for item in call.input["questions"]]
        return {"behavior": "allow", "updatedInput": {**call.input, "answers": dict(zip(texts, answers, strict=True))}}
    return {"behavior": "allow", "updatedInput": call.input}


def _permission(call: PermissionArguments, folder: str | None) -> dict[str, Any]:
    question, context = tool_calls.describe(call.tool_name, call.input, folder)
    return {"question": question, "context": context, "options": _OPTIONS}


def _user_questions(given: dict[str, Any]) -> list[dict[str, Any]]:
    try:
        cards = [
            {
                "question": item["question"],
                "options": [{"label": o["label"], "description": o.get("description")} for o in item.get("options", [])]
                or None,
                "multiple": item.get("multiSelect", False),
            }
            for item in given["questions"]
        ]
    except (KeyError, TypeError, AttributeError):
        cards = []
    if not 1 <= len(cards) <= 4:
        raise invalid("AskUserQuestion needs 1 to 4 `questions`, each with `question` and `options`.")
    return cards


def _ask(tx: Tx, caller: Caller, cards: list[AskArguments], call: PermissionArguments, asked: _Asked) -> None:
    found = []
    for index, card in enumerate(cards):
        if call.tool_name == "AskUserQuestion":
            found.append(_user_question(tx, caller, card, call.tool_use_id and f"{call.tool_use_id}:{index}"))
        else:
            # One Allow is for one call, so only a retry of the very same call shares a card.
            content = questions.fingerprint(caller.agent, card, "permission", call.tool_use_id or uuid.uuid4().hex)
            repeat = questions.find_repeat(tx, caller.agent, content, None)
            found.append(repeat or questions.create(tx, caller.agent, card, content, kind="permission"))
    asked.ids = [question.id for question in found]


def _user_question(tx: Tx, caller: Caller, card: AskArguments, key: str | None) -> Question:
    """It can fire both hooks, only one of which has the call's id. Either finds what the other asked."""
    content = questions.fingerprint(caller.agent, card, "AskUserQuestion")
    if key and (same_call := questions.find_repeat(tx, caller.agent, content, key)):
        return same_call
    latest = questions.find_repeat(tx, caller.agent, content, None)
    if latest and latest.status in ("pending", "answered") and not (key and latest.idempotency_key):
        return latest
    return questions.create(tx, caller.agent, card.model_copy(update={"idempotency_key": key}), content)


async def _wait(core: Core, caller: Caller, question_id: str, until: float, *, words_end_it: bool) -> Result:
    loop = asyncio.get_running_loop()
    while True:
        seconds = max(0, until - loop.time())
        hold = await core.write(
            lambda tx, seconds: waiting.begin(tx, caller, stored.get(tx.conn, question_id), seconds), seconds
        )
        result = await waiting.finish(core, caller, hold)
        over = not hold.seconds or caller.gone or core.signals.closing or (words_end_it and result["comments"])
        if result["status"] != "pending" or over:
            return result


def _why(result: Result, *, closing: bool) -> str:
    answer = result["answer"]
    if answer:
        return f"{answer['by']} denied this." if answer["values"] else str(answer["text"])
    if result["comments"]:
        return str(result["comments"][-1]["text"])
    if result["status"] == "declined":
        return "The request was dismissed, so this is denied."
    if result["status"] == "pending" and results.nobody_reached(result):
        errors = " ".join(delivery["error"] for delivery in result["deliveries"])
        return f"Nobody could be reached, so this is denied. {errors}"
    return "askbridge is restarting, so this is denied. Try it again shortly." if closing else _UNANSWERED


def _unwatched(core: Core, asked: _Asked) -> list[str]:
    return [question_id for question_id in asked.ids if question_id not in core.signals.watches]


async def _retire_later(core: Core, asked: _Asked) -> None:
    await core.write(lambda tx: None)  # the question may still be on its way to the database
    await core.write(_retire, _unwatched(core, asked))


def _retire(tx: Tx, ids: list[str]) -> None:
    for question in filter(None, (stored.find(tx.conn, question_id) for question_id in ids)):
        results.hand_over(
            tx, questions.cancel(tx, question, "The agent is no longer waiting for this, so it was denied.")
        )
