"""Claude Code's AskUserQuestion. It comes by the same hooks as an approval, and each of its questions is a card."""

import asyncio
from typing import Any

from bridge.approvals import preview
from bridge.core.errors import invalid
from bridge.core.transaction import Core, Tx
from bridge.questions import asking, waiting
from bridge.questions.arguments import AskArguments
from bridge.questions.shapes import QuestionResult
from bridge.questions.waiting import Caller
from storage.models import Question
from storage.queries import marks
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
    tx: Tx, caller: Caller, cards: list[AskArguments], call_id: str | None, delay: float, waiter: str | None
) -> list[Question]:
    """Find or create the questions of an AskUserQuestion call.

    Both hooks may fire for one call, and only PreToolUse carries its id. Any other call in the same words is a new one.
    """
    mark = marks.find(tx.conn, f"waiter:{caller.agent.name}:{waiter}") if waiter else None
    if mark and mark.details:  # the same hook again, after a restart
        return [stored.get(tx.conn, question_id) for question_id in mark.details["questions"]]
    fingerprints = [asking.fingerprint_of(caller.agent, card, TOOL) for card in cards]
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
    if waiter:
        ids = [question.id for question in found]
        marks.first_time(tx.conn, f"waiter:{caller.agent.name}:{waiter}", tx.now, ids[0], {"questions": ids})
    return found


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
