"""Judging a user group's members when they act, by asking its channel then."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from bridge.core import events, user_groups
from bridge.core.team import Person
from bridge.core.transaction import Core, Tx
from bridge.questions.replies.attempts import Attempt, NotTaken
from channels.values import Receipt, Sender
from storage.models import Question
from storage.queries import questions


@asynccontextmanager
async def checked(core: Core, question_id: str, senders: Sequence[Sender]) -> AsyncIterator[None]:
    """Bring a question's groups up to date before a reply is written. Replies keep the order in which they came."""
    if not core.team.user_groups:
        yield
        return
    earlier = core.replies_under_way.get(question_id)
    done = core.replies_under_way[question_id] = asyncio.Event()
    try:
        await refresh(core, question_id, senders)
        if earlier:
            await earlier.wait()
        yield
    finally:
        done.set()
        if core.replies_under_way.get(question_id) is done:
            del core.replies_under_way[question_id]


async def refresh(core: Core, question_id: str, senders: Sequence[Sender]) -> None:
    """Ask who is in the groups of a question's route, if it has any."""
    if not (core.refresh_user_groups and core.team.user_groups):
        return
    acting = await core.read_by_key(_acting, question_id, senders)
    if acting is not None:
        await core.refresh_user_groups(acting)


def _acting(tx: Tx, question_id: str, senders: Sequence[Sender]) -> set[str] | None:
    """Give the addresses of those whose word may close a question, or None if no group has a say in it."""
    question = questions.find(tx.conn, question_id)
    route = tx.team.routes.get(question.route) if question else None
    if not (question and route and route.user_groups):
        return None
    voters = [tx.team.find(vote["by"]) for vote in question.votes]
    people = filter(None, [*map(tx.team.behind, senders), *voters])
    return {address for person in people for _, address in person.places}


def refusal(tx: Tx, question: Question, person: Person | None) -> Receipt | None:
    """Refuse someone whom only a group could let in, if it could not be read, or if they could be someone else."""
    route = tx.team.routes.get(question.route)
    if route and person and not person.in_file:
        starters = question.rules.get("starters", ())
        if mistakable := user_groups.why_not_told_apart(tx.team, route, question.quorum, starters):
            return Receipt("refused", f"{events.ref(question)} was not changed, since {mistakable}")
    if person:
        why = user_groups.doubt_about(tx.team, question.route, person.name)
    else:
        why = user_groups.problem_on(tx.team, question.route)
    if why is None:
        return None
    return Receipt("refused", f"{events.ref(question)} was not changed. {why} Try again later.")


def require_known_voters(attempt: Attempt, value: str) -> None:
    """Refuse a vote that would be counted with one whose giver may have left. That one stays, for when it is known."""
    question = attempt.question
    for vote in question.votes:
        why = user_groups.doubt_about(attempt.tx.team, question.route, vote["by"])
        if why and vote["value"] == value:
            message = f"Your vote on {attempt.prompt.ref} was not taken, since that of {vote['by']} is in doubt."
            raise NotTaken("group_unread", Receipt("refused", f"{message} {why} Try again later."))
