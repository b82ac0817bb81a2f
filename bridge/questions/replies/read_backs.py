"""Keeping a reply on its question, while a mail shows it to its writer."""

from bridge.core import events
from bridge.core.event_types.questions import ReadBack
from bridge.core.signing import hash_secret
from bridge.questions import cards
from bridge.questions.replies.attempts import Attempt
from channels.values import Receipt, Reply
from storage.queries import deliveries, marks, questions
from storage.types import StoredWaiting

REPLY_THERE = "Your reply was read back to you in another mail. To make it count, answer that mail."


def waiting_of(attempt: Attempt) -> list[StoredWaiting]:
    return [each for each in attempt.question.waiting or () if each["by"] in attempt.person.handles]


def id_of(attempt: Attempt, said: str) -> str:
    """Name a reply by its text, so that a button confirms only what its own mail showed."""
    return attempt.tx.tokens.derive("read-back", f"{attempt.question.id}:{attempt.person.name}:{said}")[:8]


def turn_key(reply: Reply, kind: str, nth: int) -> str:
    return f"read-back:{reply.delivery_id}:{kind}:{nth}"


def take_turn(attempt: Attempt, reply: Reply, kind: str, most: int) -> str | None:
    """Use up one of a card's read-backs. A responder that answers every mail then runs out of mail to answer."""
    tx, keys = attempt.tx, (turn_key(reply, kind, nth) for nth in range(most))
    return next((key for key in keys if marks.first_time(tx.conn, key, tx.now, attempt.question.id)), None)


def send(attempt: Attempt, kept: list[StoredWaiting], waiting: StoredWaiting, reply: Reply, key: str) -> Receipt:
    """Store a reply beside those that are kept, and queue its mail."""
    tx, prompt, delivery_id = attempt.tx, attempt.prompt, reply.delivery_id
    assert delivery_id
    questions.update(tx.conn, prompt.id, waiting=[*kept, waiting])
    events.record(tx, attempt.question, ReadBack(by=attempt.person.name, via=attempt.sender.via))
    if prompt.irreversible:
        token = tx.tokens.read_back(delivery_id, waiting["id"])
        deliveries.add_token(tx.conn, delivery_id, hash_secret(token), waiting["id"])
    answered = reply.message.id if reply.message else None
    cards.write_back(tx, delivery_id, key, f"{prompt.ref} is still open.", answered, waiting["id"])
    return Receipt("read_back", prompt=prompt)
