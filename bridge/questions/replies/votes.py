"""Counting towards a quorum."""

from bridge.core import access, events
from bridge.core.event_types.questions import Voted, VoteWithdrawn
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.questions import cards
from storage.models import Question
from storage.types import StoredVote


def of(question: Question, person: Person) -> StoredVote | None:
    return next((vote for vote in question.votes if vote["by"] in person.handles), None)


def cast(tx: Tx, question: Question, person: Person, vote: StoredVote, note: str | None) -> tuple[Question, bool]:
    """Store a person's vote in place of their earlier one, and say whether it makes the quorum."""
    question, earlier = drop_leavers(tx, question), of(question, person)
    # A vote for the same option adds to its note.
    kept = earlier.get("note") if earlier and earlier["value"] == vote["value"] else None
    if note := "\n\n".join(dict.fromkeys(filter(None, [kept, note]))):
        vote = {**vote, "note": note}
    votes = [*(each for each in question.votes if each["by"] not in person.handles), vote]
    question, _ = cards.change(tx, question, votes=votes)
    events.record(tx, question, Voted(by=vote["by"], via=vote["via"], value=vote["value"], note=vote.get("note")))
    # By who they are now, in case two names have since turned out to be one person.
    alike = [each["by"] for each in votes if each["value"] == vote["value"] and each["by"] not in in_doubt(question)]
    return question, len({(tx.team.find(name) or Person(name)).name for name in alike}) >= question.quorum


def in_doubt(question: Question) -> list[str]:
    """Name those in whose name a reply waits for proof that would undo their vote."""
    return [reply["by"] for reply in question.waiting or () if reply.get("contests_vote")]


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
    return keep(tx, question, [vote for vote in question.votes if access.counts(tx.team, question, vote["by"])])


def keep(tx: Tx, question: Question, votes: list[StoredVote]) -> Question:
    for vote in question.votes:
        if vote not in votes:
            events.record(tx, question, VoteWithdrawn(by=vote["by"]))
    return question if len(votes) == len(question.votes) else cards.change(tx, question, votes=votes)[0]
