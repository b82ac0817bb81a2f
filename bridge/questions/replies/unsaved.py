"""Replies that the database could not take. Their writers are told to try again, but they were not silent."""

from bridge.core import access
from bridge.core.team import Person
from bridge.core.transaction import Core, Tx
from bridge.questions.deadlines import defaults
from bridge.questions.replies import votes
from bridge.questions.views import prompt_of
from channels.text.replies import read_chat
from channels.values import Choose, Letter, Receipt, Reply, Typed
from storage.models import Question
from storage.queries import questions

MOST_QUESTIONS, MOST_REPLIES = 10_000, 50


def remember(core: Core, reply: Reply) -> None:
    core.unstored[reply.question_id] = [*core.unstored.get(reply.question_id, ()), reply][-MOST_REPLIES:]
    if len(core.unstored) > MOST_QUESTIONS:
        del core.unstored[next(iter(core.unstored))]


async def sweep(core: Core) -> None:
    """Record, now that the database may be back, the replies that it could not take."""
    for question_id in list(core.unstored):
        await core.write(allow_for, core, question_id)


def allow_for(tx: Tx, core: Core, question_id: str) -> None:
    """Withdraw what a reply that could not be stored was meant to replace: the default, or its writer's vote."""
    replies = list(core.unstored.get(question_id, ()))
    if not replies:
        return
    for reply in replies:
        question = questions.find(tx.conn, question_id)
        if question is None or question.closed_at is not None:
            break
        person = access.person_for(tx.team, question, reply.sender)
        if person and _would_change_vote(question, person, reply):
            question = votes.withdraw(tx, question, person)
        defaults.after_attempt(tx, question, reply, Receipt("refused"))

    def forget() -> None:
        if core.unstored.get(question_id) == replies:
            del core.unstored[question_id]

    tx.after_commit.append(forget)


def _would_change_vote(question: Question, person: Person, reply: Reply) -> bool:
    action, prompt = reply.action, prompt_of(question)
    vote = votes.of(question, person)
    if vote is None or vote["at"] > (reply.at or 0):
        return False
    if isinstance(action, Choose) and action.note.strip() and not prompt.takes_notes:
        return True
    if isinstance(action, Choose | Typed):
        choices = action.choices if isinstance(action, Choose) else read_chat(action.text, prompt).choices
        return any(option.value != vote["value"] for index, option in enumerate(prompt.options) if index in choices)
    return isinstance(action, Letter)
