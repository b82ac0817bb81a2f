"""Counting towards a quorum."""

from bridge.core import events
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.questions import cards, routing
from channels.values import Option
from storage.models import Question
from storage.types import StoredVote


def cast(tx: Tx, question: Question, option: Option, person: Person, via: str, at: float) -> tuple[Question, bool]:
    """Store a person's vote in place of their earlier one, and say whether it decides the question."""
    votes = [vote for vote in question.votes if vote["by"] not in person.handles and _counts(tx, question, vote["by"])]
    votes.append(StoredVote(by=person.name, value=option.value, via=via, at=at))
    question, _ = cards.change(tx, question, votes=votes)
    events.record(tx, "voted", question, by=person.name, value=option.value, via=via)
    # By who they are now, in case two names have since turned out to be one person.
    voters = {(tx.team.find(vote["by"]) or Person(vote["by"])).name for vote in votes if vote["value"] == option.value}
    return question, option.veto or len(voters) >= question.quorum


def withdraw(tx: Tx, question: Question, person: Person) -> Question:
    """Take back a person's vote, since a newer reply of theirs may change it or put a condition on it."""
    votes = [vote for vote in question.votes if vote["by"] not in person.handles]
    return question if len(votes) == len(question.votes) else cards.change(tx, question, votes=votes)[0]


def _counts(tx: Tx, question: Question, voter: str) -> bool:
    """Say whether a vote still counts. That of someone who has left the team approves nothing."""
    return tx.team.find(voter) is not None or routing.open_workspace(tx, question) is not None
