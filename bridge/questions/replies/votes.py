"""Counting towards a quorum."""

from bridge.core import access, events
from bridge.core.event_types.questions import Voted, VoteWithdrawn
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.questions import cards
from bridge.questions.views import in_doubt, vote_of
from storage.models import Question
from storage.types import StoredVote


def cast(tx: Tx, question: Question, person: Person, vote: StoredVote, note: str | None, address: str) -> Question:
    """Store a person's vote in place of their earlier one. A vote for the same option adds to its note."""
    earlier = vote_of(question, person)
    question = drop_leavers(tx, question)
    written = [note]
    if earlier and earlier["value"] == vote["value"]:
        written = [earlier.get("note"), note]
    if joined := "\n\n".join(dict.fromkeys(filter(None, written))):
        vote = {**vote, "note": joined}
    others = [each for each in question.votes if each["by"] not in person.handles]
    question, _ = cards.change(tx, question, votes=[*others, {**vote, "address": address}])
    events.record(
        tx, question, Voted(by=vote["by"], via=vote["via"], value=vote["value"], note=vote.get("note"), address=address)
    )
    return question


def have_quorum(tx: Tx, question: Question, value: str) -> bool:
    on_hold = in_doubt(question)
    voters = [vote["by"] for vote in question.votes if vote["value"] == value and vote["by"] not in on_hold]
    # By who they are now, in case two names have since turned out to be one person.
    people = {(tx.team.find(name) or Person(name)).name for name in voters}
    return len(people) >= question.quorum


def notes(question: Question) -> str | None:
    """Join the notes of all votes, the last vote's first. Those of the others say whose they are."""
    *others, last = question.votes
    labels = {option["value"]: option["label"] for option in question.options}
    named = [f"{vote['by']} ({labels[vote['value']]}): {vote['note']}" for vote in others if "note" in vote]
    return "\n\n".join(filter(None, [last.get("note"), *named])) or None


def withdraw(tx: Tx, question: Question, person: Person) -> Question:
    """Take back a person's vote, since a newer reply of theirs may change it or put a condition on it."""
    return keep(tx, question, [vote for vote in question.votes if vote["by"] not in person.handles])


def drop_leavers(tx: Tx, question: Question) -> Question:
    """Take the votes of people who have left the route out of the tally."""
    return keep(tx, question, [vote for vote in question.votes if access.may_count(tx.team, question, vote["by"])])


def keep(tx: Tx, question: Question, votes: list[StoredVote]) -> Question:
    """Withdraw every vote but these."""
    withdrawn = [vote for vote in question.votes if vote not in votes]
    if not withdrawn:
        return question
    for vote in withdrawn:
        events.record(tx, question, VoteWithdrawn(by=vote["by"]))
    question, _ = cards.change(tx, question, votes=votes)
    return question
