"""Replies that the database could not take. Their writers are told to try again, but they were not silent."""

from bridge.core import access
from bridge.core.team import Person
from bridge.core.transaction import Core, Tx
from bridge.questions.replies import default_withdrawal, proofs, votes
from bridge.questions.views import prompt_of, vote_of
from channels.text.replies import read_chat
from channels.values import Choose, Comment, Letter, Receipt, Reply, Typed, Words
from storage.models import Question
from storage.queries import questions

MOST_QUESTIONS = 10_000
MOST_REPLIES = 50


def remember(core: Core, reply: Reply) -> None:
    unsaved = core.unsaved_replies
    replies = [*unsaved.get(reply.question_id, ()), reply]
    unsaved[reply.question_id] = replies[-MOST_REPLIES:]
    if len(unsaved) > MOST_QUESTIONS:
        oldest = next(iter(unsaved))
        del unsaved[oldest]


async def sweep(core: Core) -> None:
    """Record, now that the database may be back, the replies that it could not take."""
    for question_id in list(core.unsaved_replies):
        await core.write_about(questions.about(question_id), apply_unsaved_replies, core, question_id)


def apply_unsaved_replies(tx: Tx, core: Core, question_id: str) -> None:
    """Withdraw what a reply that could not be stored was meant to replace: the default, or its writer's vote."""
    replies = list(core.unsaved_replies.get(question_id, ()))
    if not replies:
        return
    for reply in replies:
        question = questions.find(tx.conn, question_id)
        if question is None or question.closed_at is not None:
            break
        person = access.person_for(tx.team, question, reply.sender)
        if person and _would_change_vote(tx, question, person, reply):
            question = votes.withdraw(tx, question, person)
        default_withdrawal.after_reply(tx, question, reply, Receipt("refused"))

    def forget() -> None:
        if core.unsaved_replies.get(question_id) == replies:
            del core.unsaved_replies[question_id]

    tx.after_commit.append(forget)


def _would_change_vote(tx: Tx, question: Question, person: Person, reply: Reply) -> bool:
    vote = vote_of(question, person)
    if vote is None or vote["at"] > (reply.at or 0):
        return False
    prompt = prompt_of(tx, question)
    action = reply.action
    if proofs.is_needed_for_all(prompt, reply.sender) and not isinstance(action, Letter):
        return False
    if isinstance(action, Choose):
        if action.note.strip() and not prompt.takes_notes:
            return True
        choices = action.choices
    elif isinstance(action, Typed):
        reading = read_chat(action.text, prompt)
        is_its_message = reply.message is not None and reply.message.key == vote.get("message")
        if is_its_message and not reading.is_pick:
            return True
        if reading.kind == "comment" and not action.in_chat:
            return True
        choices = reading.choices
    else:
        return isinstance(action, Letter | Comment | Words)
    return any(option.value != vote["value"] for index, option in enumerate(prompt.options) if index in choices)
