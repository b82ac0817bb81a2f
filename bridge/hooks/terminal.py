"""A permission prompt that is also shown at the terminal, where it may be answered first.

The client does not say that it was. It only reports, by another hook, that the tool has run.
"""

import json
from collections.abc import Sequence
from typing import Any

from bridge.approvals import comment_words, interruptions, options
from bridge.core import events
from bridge.core.agents import Agent
from bridge.core.event_types.approvals import RanAnyway
from bridge.core.signing import hash_secret
from bridge.core.transaction import Core, Tx
from bridge.questions import asking, cards, results
from channels.text.plain import storable
from storage.models import Question
from storage.queries import deliveries, hooks, questions
from storage.queries import questions as stored
from storage.types import DeliveryState, Status

ANSWERED_THERE = "No longer needed: it was answered at the terminal."


def prompt_key(agent: Agent, session: str, subagent: object, tool: str, given: dict[str, Any]) -> str:
    """Name a call in a way that its prompt and the report of its run share. The prompt has no call id."""
    # Answering these two changes their input.
    lasting = {"AskUserQuestion": given.get("questions"), "ExitPlanMode": None}.get(tool, given)
    # The hook writes the report anew, so its numbers have been through a float.
    named = json.dumps([agent.name, session, subagent, tool, lasting], sort_keys=True, default=float)
    return hash_secret(named)


def remember(tx: Tx, key: str, question_ids: Sequence[str], *, needs_allow: bool) -> None:
    """Note which questions stand for the latest prompt with this key."""
    hooks.remove_prompt(tx.conn, key)
    hooks.add_prompt(tx.conn, key=key, question_id=question_ids[0], asked=list(question_ids), needs_allow=needs_allow)


def remember_edit(tx: Tx, key: str, question_id: str, note: str) -> None:
    """Keep what the model must be told of an edit. A prompt's answer has no place for it, so it is told later."""
    hooks.remove_prompt(tx.conn, key)
    hooks.add_prompt(tx.conn, key=key, question_id=question_id, asked=[], needs_allow=False, edit_note=storable(note))


async def tool_ran(core: Core, key: str) -> str | None:
    """Settle the cards of a call that has run, and give what the model is still to be told: an edit, or comments.

    Most calls had no prompt, and cost no write.
    """
    prompt = await core.read_at_once(lambda tx: hooks.find_prompt(tx.conn, key))
    if prompt is None:
        return None
    comments = await core.write_about(questions.about(prompt.question_id), _settle, key)
    return " ".join(filter(None, [prompt.edit_note, *comments]))


def _settle(tx: Tx, key: str) -> list[str]:
    prompt = hooks.find_prompt(tx.conn, key)
    if prompt is None:
        return []
    hooks.remove_prompt(tx.conn, key)
    comments = []
    for question in filter(None, (stored.find(tx.conn, question_id) for question_id in prompt.asked)):
        # A hook may wait on after the dialog was answered. The model has not had the comment that ended its wait.
        known = interruptions.forget(tx, question)
        if question.closed_at is None:
            question = asking.cancel(tx, question, ANSWERED_THERE)
        elif prompt.needs_allow and _was_refused(question):
            _note_that_it_ran(tx, question)
        comments.append(comment_words.after_running(results.return_to_agent(tx, question, known=known)))
    return comments


def _note_that_it_ran(tx: Tx, question: Question) -> None:
    """Put the record right by what follows the outcome, which is final."""
    events.record(tx, question, RanAnyway())
    text = f"The call in {events.ref(question)} has run all the same: it was allowed at the terminal."
    for delivery in deliveries.of_question(tx.conn, question.id):
        if delivery.state == DeliveryState.SENT:
            cards.note(tx, delivery, "ran", text)


def _was_refused(question: Question) -> bool:
    by_a_person = question.status in (Status.ANSWERED, Status.DECLINED)
    return by_a_person and not options.allows(question)
