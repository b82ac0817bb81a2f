"""Going back on a choice without a reply: changing the message that made it, or objecting outside its thread.

Both can only undo their writer's own choice, so nobody is refused.
"""

import re
from dataclasses import replace

from bridge.core import access
from bridge.core.transaction import Tx
from bridge.questions.replies import attempts, doubts, second_thoughts, votes
from bridge.questions.replies.attempts import Attempt
from bridge.questions.views import prompt_of
from channels.text import wording
from channels.text.replies import read_chat
from channels.values import Message, Receipt, Reply, Sender, Started, Typed
from storage.models import Question
from storage.queries import marks, questions

JUST_CHOSEN_MINUTES = 5  # words outside a thread may be about any question, but hardly about an older choice
MOST_LISTED = 15  # in a note, which has room for 3,000 characters
_REF = re.compile(r"\bQ-([0-9]{1,9})\b", re.IGNORECASE)


def after_edit(tx: Tx, reply: Reply, receipt: Receipt) -> Receipt:
    """Undo a choice that still stands, though the message that made it no longer says so."""
    if not (isinstance(reply.action, Typed) and reply.action.is_edit):
        return receipt
    attempt = _attempt(tx, questions.get(tx.conn, reply.question_id), reply)
    if attempt is None or not _has_lost_its_message(attempt):
        return receipt
    doubts.keep(attempt)
    undone = _undo(attempt)
    if not (undone or receipt.message):
        undone = wording.too_late(attempt.prompt)
    if undone in receipt.message:
        return receipt
    told = f"The message with which you chose was changed or deleted. {undone} {receipt.message}".rstrip()
    prompt = prompt_of(tx, questions.get(tx.conn, reply.question_id))
    return replace(receipt, kind="noted", message=told, prompt=prompt)


def _has_lost_its_message(attempt: Attempt) -> bool:
    """Say whether this is the message that made its writer's choice, and it no longer picks that."""
    choice = second_thoughts.earlier_choice(attempt)
    if choice is None or choice.message is None or choice.message != attempt.chat_message:
        return False
    return not second_thoughts.picks_the_same(attempt.prompt, read_chat(attempt.said or "", attempt.prompt), choice)


def object_to_recent(
    tx: Tx, sender: Sender, said: str, message: Message | None = None, at: float | None = None
) -> Receipt:
    """Undo all that someone chose just before they wrote, and their choice on each question that they name.

    It runs alone, so a choice is seen here or is refused.
    """
    if message and not marks.first_time(tx.conn, f"stray:{message.key}:{message.version}", tx.now):
        return Receipt("ignored")
    at = min(at or tx.now, tx.now)
    doubts.keep_for_all(tx, sender, at)
    undone = []
    for question_id in _chosen_by(tx, sender, said, at - JUST_CHOSEN_MINUTES * 60):
        # It is read again, since undoing one outcome can change other questions.
        attempt = _attempt(tx, questions.get(tx.conn, question_id), Reply(question_id, sender, Started(), at=at))
        if attempt and second_thoughts.earlier_choice(attempt) and (sentence := _undo(attempt)):
            undone.append(sentence)
    return Receipt("noted", _report(undone)) if undone else Receipt("open")


def _chosen_by(tx: Tx, sender: Sender, said: str, since: float) -> list[str]:
    """Find those questions by their rows alone, since every other write is waiting."""
    numbers = [int(number) for number in _REF.findall(said)[:MOST_LISTED]]
    named = questions.numbered(tx.conn, numbers)
    closed = questions.closed_since(tx.conn, list(tx.team.routes), since)
    found = []
    for question in (*named, *closed, *questions.open_with_votes(tx.conn)):
        person = access.person_for(tx.team, question, sender)
        choice = second_thoughts.choice_of(question, person) if person else None
        if choice and (choice.at >= since or question.number in numbers):
            found.append(question.id)
    return list(dict.fromkeys(found))


def _report(undone: list[str]) -> str:
    lines = ["Your message may be an objection.", *undone[:MOST_LISTED]]
    if more := len(undone[MOST_LISTED:]):
        lines.append(f"Your choices on {more} more {'question' if more == 1 else 'questions'} were undone too.")
    lines.append(f"Any other choice from over {JUST_CHOSEN_MINUTES} minutes before it stands.")
    return "\n".join(lines)


def _attempt(tx: Tx, question: Question, reply: Reply) -> Attempt | None:
    person = access.person_for(tx.team, question, reply.sender)
    return attempts.begin(tx, question, prompt_of(tx, question), person, reply) if person else None


def _undo(attempt: Attempt) -> str:
    if attempt.prompt.outcome:
        return attempt.kind.on_late_talk(attempt.tx, attempt.question, attempt.person, may_object=True)
    votes.withdraw(attempt.tx, attempt.question, attempt.person)
    return f"Your vote on {attempt.prompt.ref} no longer counts. If it stands, vote again."
