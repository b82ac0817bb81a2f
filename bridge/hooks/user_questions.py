"""Claude Code's AskUserQuestion. It comes by the same hooks as an approval, and each of its questions is a card."""

from dataclasses import dataclass
from typing import Any

from bridge.approvals import identity, preview
from bridge.core.agents import Agent
from bridge.core.errors import invalid
from bridge.core.transaction import Tx
from bridge.questions import asking, repeats
from bridge.questions.arguments import AskArguments
from storage.models import Question
from storage.queries import hooks, interruptions, marks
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


@dataclass(frozen=True, slots=True)
class Call:
    """One run of a hook for an AskUserQuestion call."""

    agent: Agent
    cards: list[AskArguments]
    id: str | None
    waiter_id: str | None
    conversation: str

    def repeat_key(self, index: int) -> str:
        """Name one of its questions in a way that the model's repeat of the call shares."""
        fingerprints = [repeats.fingerprint_of(self.agent, card, TOOL) for card in self.cards]
        return identity.hash_of([fingerprints, self.conversation, index])


def find_or_create(tx: Tx, call: Call, delay: float) -> list[Question]:
    """Find or create the questions of an AskUserQuestion call.

    Both hooks may fire for one call, and only PreToolUse carries its id. Any other call in the same words is a new one,
    unless it repeats a call that a comment interrupted.
    """
    wait_key = f"{call.agent.name}:{call.waiter_id}"
    if call.waiter_id and (earlier := hooks.find_wait(tx.conn, wait_key)):  # the same hook again, after a restart
        return [stored.get(tx.conn, question_id) for question_id in earlier.asked]
    found = []
    interrupted = [_interrupted(tx, call, index) for index in range(len(call.cards))]
    if call.id is None and not any(interrupted) and (answered := _from_first_hook(tx, call.agent, call.cards)):
        return answered
    for index, card in enumerate(call.cards):
        key = f"{call.id}:{index}" if call.id else None
        found.append(interrupted[index] or _question_for(tx, call.agent, card, key, delay))
    for question in filter(None, interrupted):
        if question.closed_at is not None:  # this wait for it ends at once
            stored.update(tx.conn, question.id, wait_ended_at=tx.now)
    if call.waiter_id:
        hooks.add_wait(tx.conn, key=wait_key, question_id=found[0].id, asked=[question.id for question in found])
    return found


def _interrupted(tx: Tx, call: Call, index: int) -> Question | None:
    for question in interruptions.questions_with_key(tx.conn, call.repeat_key(index)):
        is_fresh_answer = question.status == Status.ANSWERED and not identity.is_stale(tx, question.closed_at or 0)
        if question.closed_at is None or is_fresh_answer:
            repeats.require_route_access(call.agent, question)
            return question
    return None


def _question_for(tx: Tx, agent: Agent, card: AskArguments, key: str | None, delay: float) -> Question:
    fingerprint = repeats.fingerprint_of(agent, card, TOOL)
    if key and (repeated := repeats.find(tx, agent, fingerprint, key)):
        return repeated
    alike = stored.latest_with_fingerprint(tx.conn, fingerprint)
    if alike and alike.closed_at is None:
        is_another_call = key and alike.idempotency_key
        if not is_another_call:
            return alike
    stored_key = repeats.stored_key(key, agent.session_id) if key else None
    return asking.create(tx, agent, card.model_copy(update={"idempotency_key": stored_key}), fingerprint, delay=delay)


def _from_first_hook(tx: Tx, agent: Agent, cards: list[AskArguments]) -> list[Question]:
    """Give the questions whose answers PreToolUse has just returned for this call, if it has."""
    fingerprints = [repeats.fingerprint_of(agent, card, TOOL) for card in cards]
    latest = list(filter(None, (stored.latest_with_fingerprint(tx.conn, each) for each in fingerprints)))
    if len(latest) == len(cards) and _is_second_hook(tx, latest):
        return latest
    return []


def _is_second_hook(tx: Tx, latest: list[Question]) -> bool:
    """Whether PreToolUse has just returned these answers. It is true once."""
    if not all(question.status == Status.ANSWERED and question.idempotency_key for question in latest):
        return False
    just_now = tx.now - max(_last_given_at(question) for question in latest) < BOTH_HOOKS_SECONDS
    return just_now and marks.first_time(tx.conn, f"second-hook:{latest[0].id}", tx.now, latest[0].id)


def _last_given_at(question: Question) -> float:
    """An answer that came while the model read a comment is given later than it closed."""
    return max(question.closed_at or 0, question.wait_ended_at or 0)
