"""When someone last wrote what may be against a choice of theirs.

Messages and clicks are not heard in the order in which they were made. So the time is kept, and an older choice that
comes later is refused, wherever the words would have undone it.
"""

from sqlalchemy import Connection

from bridge.core.team import Team
from bridge.core.transaction import Tx
from bridge.questions.replies.attempts import MOST_NOTES, Attempt, NotTaken
from channels.values import Offer, Receipt, Reply, Sender
from storage.queries import marks

_ANY_QUESTION = "any"


def keep(attempt: Attempt) -> None:
    if _can_be_undone(attempt) and not attempt.is_late:
        key = _key(attempt.tx.team, attempt.sender, attempt.question.id)
        marks.move_on(attempt.tx.conn, key, attempt.at, attempt.question.id)


def keep_for_all(tx: Tx, sender: Sender, at: float) -> None:
    """Keep the time of words that are in no question's thread."""
    marks.move_on(tx.conn, _key(tx.team, sender, _ANY_QUESTION), at)


def read_ahead(team: Team, reply: Reply, conn: Connection) -> None:
    marks.read_latest_ahead(conn, *_keys(team, reply.sender, reply.question_id))


def require_none_since(attempt: Attempt) -> None:
    if not _can_be_undone(attempt):
        return
    prompt = attempt.prompt
    doubted_at = marks.latest(attempt.tx.conn, *_keys(attempt.tx.team, attempt.sender, prompt.id))
    if doubted_at is not None and doubted_at > attempt.at_latest:
        message = (
            f"Your choice on {prompt.ref} was not taken, since it arrived after a newer message of yours that may be "
            "against it. If it stands, choose again with a button."
        )
        # A mail from a slow clock may be refused more than once.
        raise NotTaken("replaced", Receipt("closed", message, prompt, offer=Offer(), most_notes=MOST_NOTES))


def _can_be_undone(attempt: Attempt) -> bool:
    return attempt.kind.traits.words_refuse or attempt.prompt.quorum > 1


def _keys(team: Team, sender: Sender, question_id: str) -> tuple[str, str]:
    return _key(team, sender, question_id), _key(team, sender, _ANY_QUESTION)


def _key(team: Team, sender: Sender, about: str) -> str:
    return f"doubted:{about}:{team.id_behind(sender)}"
