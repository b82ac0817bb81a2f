"""Keeping a reply on its question, while a mail shows it to its writer. A person has at most one that is unclear."""

from dataclasses import replace

from bridge.core import events
from bridge.core.event_types.questions import ReadBack
from bridge.core.signing import hash_secret
from bridge.questions import cards
from bridge.questions.replies import votes
from bridge.questions.replies.attempts import OPTIONS_ONLY, Attempt
from bridge.questions.views import in_doubt
from channels.values import Receipt, Reply
from storage.models import Question
from storage.queries import deliveries, marks, questions
from storage.types import UnconfirmedReply

MOST_FOR_A_CARD = 5
REPLY_THERE = "Your reply was read back to you in another mail. To make it count, answer that mail."


def unclear_replies(attempt: Attempt) -> list[UnconfirmedReply]:
    """Give this person's replies that wait for their meaning to be confirmed, and not for proof of who wrote them."""
    return [reply for reply in attempt.unconfirmed_replies if "proves" not in reply]


def id_of(attempt: Attempt, said: str) -> str:
    """Name a reply by its text, so that a button confirms only what its own mail showed."""
    return attempt.tx.tokens.derive("read-back", f"{attempt.question.id}:{attempt.person.name}:{said}")[:8]


def ask_what_it_means(attempt: Attempt, unconfirmed: UnconfirmedReply, reply: Reply) -> Receipt:
    """Keep a reply in place of its writer's last, and queue the mail that shows it to them."""
    earlier = unclear_replies(attempt)
    if any(each["id"] == unconfirmed["id"] for each in earlier):
        return Receipt("ignored")
    if unconfirmed["dismiss"] and not attempt.prompt.can_dismiss:
        raise attempt.ask_again("options_only", OPTIONS_ONLY)

    attempt.require_latest()
    question = votes.withdraw(attempt.tx, attempt.question, attempt.person)
    turn = take_turn(attempt, reply, "pick", MOST_FOR_A_CARD)
    if turn is None:
        raise attempt.ask_again("too_many_read_backs", "Use a button, or reply with no signature.")
    return send(replace(attempt, question=question), unconfirmed, reply, turn, replaced=earlier)


def take_turn(attempt: Attempt, reply: Reply, purpose: str, most: int) -> str | None:
    """Use up one of a card's read-backs. A responder that answers every mail then runs out of mail to answer."""
    for nth in range(most):
        turn = _turn_key(reply, purpose, nth)
        if marks.first_time(attempt.tx.conn, turn, attempt.tx.now, attempt.question.id):
            return turn
    return None


def give_turn_back(attempt: Attempt, purpose: str, most: int) -> None:
    """Free the latest of a card's read-backs, since its person has answered one. A conversation can then go on."""
    for nth in reversed(range(most)):
        if marks.take(attempt.tx.conn, _turn_key(attempt.reply, purpose, nth)):
            return


def has_had_a_pick(attempt: Attempt, reply: Reply) -> bool:
    """Say whether a pick was ever read back on this card."""
    return marks.is_set(attempt.tx.conn, _turn_key(reply, "pick", 0))


def _turn_key(reply: Reply, purpose: str, nth: int) -> str:
    return f"read-back:{reply.delivery_id}:{purpose}:{nth}"


def send(
    attempt: Attempt, unconfirmed: UnconfirmedReply, reply: Reply, turn: str, *, replaced: list[UnconfirmedReply]
) -> Receipt:
    """Store a reply in place of others, and queue its mail."""
    tx = attempt.tx
    question = attempt.question
    assert reply.delivery_id
    _store(attempt, [*_other_than(question, replaced), unconfirmed])
    events.record(tx, question, ReadBack(by=attempt.person.name, via=attempt.sender.via))
    # The mail has this token where proof is needed, which a route may begin to want before the mail goes.
    token = tx.tokens.read_back(reply.delivery_id, unconfirmed["id"])
    deliveries.add_token(tx.conn, reply.delivery_id, hash_secret(token), unconfirmed["id"])
    in_reply_to = reply.message.id if reply.message else None
    text = f"{attempt.prompt.ref} is still open."
    cards.write_back(tx, reply.delivery_id, f"{turn}:{unconfirmed['id']}", text, in_reply_to, unconfirmed["id"])
    return Receipt("read_back", prompt=attempt.prompt)


def drop_unconfirmed(attempt: Attempt) -> Question:
    """Drop the person's replies that wait to be confirmed, since this one replaces them."""
    return drop(attempt, attempt.unconfirmed_replies)


def drop(attempt: Attempt, replies: list[UnconfirmedReply]) -> Question:
    if not replies:
        return attempt.question
    return _store(attempt, _other_than(attempt.question, replies))


def _store(attempt: Attempt, replies: list[UnconfirmedReply]) -> Question:
    """Replace the replies that wait. The cards show whose vote one of them has put on hold."""
    question = questions.change(attempt.tx.conn, attempt.question.id, unconfirmed_replies=replies or None)
    if in_doubt(question) != in_doubt(attempt.question):
        question, _ = cards.change(attempt.tx, question)
    return question


def _other_than(question: Question, replies: list[UnconfirmedReply]) -> list[UnconfirmedReply]:
    return [each for each in question.unconfirmed_replies or () if each not in replies]
