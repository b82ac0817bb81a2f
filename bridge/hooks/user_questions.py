"""Claude Code's AskUserQuestion. It comes by the same hooks as an approval, and each of its questions is a card."""

import asyncio
from typing import Any

from bridge.approvals import preview
from bridge.core.errors import invalid
from bridge.core.transaction import Core, Tx
from bridge.questions import asking, repeats, waiting
from bridge.questions.arguments import AskArguments
from bridge.questions.shapes import QuestionResult
from bridge.questions.waiting import Caller
from storage.models import Question
from storage.queries import hooks, marks
from storage.queries import questions as stored
from storage.types import Status

TOOL = "AskUserQuestion"
BOTH_HOOKS_SECONDS = 30  # within which the second hook of one call follows the first


def cards_of(given: dict[str, Any]) -> list[dict[str, Any]]:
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


def find_or_create(
    tx: Tx, caller: Caller, cards: list[AskArguments], call_id: str | None, delay: float, waiter_id: str | None
) -> list[Question]:
    """Find or create the questions of an AskUserQuestion call.

    Both hooks may fire for one call, and only PreToolUse carries its id. Any other call in the same words is a new one.
    """
    wait_key = f"{caller.agent.name}:{waiter_id}"
    if waiter_id and (earlier := hooks.find_wait(tx.conn, wait_key)):  # the same hook again, after a restart
        return [stored.get(tx.conn, question_id) for question_id in earlier.asked]
    if call_id is None and (answered := _from_first_hook(tx, caller, cards)):
        return answered
    found = []
    for index, card in enumerate(cards):
        key = f"{call_id}:{index}" if call_id else None
        found.append(_question_for(tx, caller, card, key, delay))
    if waiter_id:
        hooks.add_wait(tx.conn, key=wait_key, question_id=found[0].id, asked=[question.id for question in found])
    return found


def _question_for(tx: Tx, caller: Caller, card: AskArguments, key: str | None, delay: float) -> Question:
    fingerprint = repeats.fingerprint_of(caller.agent, card, TOOL)
    if key and (repeated := repeats.find(tx, caller.agent, fingerprint, key)):
        return repeated
    alike = stored.latest_with_fingerprint(tx.conn, fingerprint)
    if alike and alike.closed_at is None:
        is_another_call = key and alike.idempotency_key
        if not is_another_call:
            return alike
    return asking.create(tx, caller.agent, card.model_copy(update={"idempotency_key": key}), fingerprint, delay=delay)


def _from_first_hook(tx: Tx, caller: Caller, cards: list[AskArguments]) -> list[Question]:
    """Give the questions whose answers PreToolUse has just returned for this call, if it has."""
    fingerprints = [repeats.fingerprint_of(caller.agent, card, TOOL) for card in cards]
    latest = list(filter(None, (stored.latest_with_fingerprint(tx.conn, each) for each in fingerprints)))
    if len(latest) == len(cards) and _is_second_hook(tx, latest):
        return latest
    return []


def _is_second_hook(tx: Tx, latest: list[Question]) -> bool:
    """Whether PreToolUse has just returned these answers. It is true once."""
    if not all(question.status == Status.ANSWERED and question.idempotency_key for question in latest):
        return False
    just_now = tx.now - max(question.closed_at or 0 for question in latest) < BOTH_HOOKS_SECONDS
    return just_now and marks.first_time(tx.conn, f"second-hook:{latest[0].id}", tx.now, latest[0].id)


async def wait(core: Core, caller: Caller, question_id: str, until: float) -> QuestionResult:
    loop = asyncio.get_running_loop()
    while True:
        seconds = max(0, until - loop.time())
        hold = await core.write(
            lambda tx, seconds: waiting.begin(tx, caller, stored.get(tx.conn, question_id), seconds), seconds
        )
        result = await waiting.finish(core, caller, hold)
        over = not hold.seconds or caller.gone or core.signals.closing
        if result["status"] != Status.PENDING or over:
            return result
