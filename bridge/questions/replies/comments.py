"""Comments: words that reach the agent at once, and close nothing."""

import secrets
from dataclasses import replace

from bridge.core import events
from bridge.core.event_types.questions import Commented
from bridge.questions import cards, pickups
from bridge.questions.replies import drafts, read_backs, votes
from bridge.questions.replies.attempts import MOST_NOTES, Attempt, NotTaken
from bridge.questions.views import prompt_of, vote_of
from channels.text import session_words, wording
from channels.text.plain import fold
from channels.values import Comment, Letter, Receipt
from storage.models import Question
from storage.queries import questions
from storage.queries.replies import comments as stored

MAX_COMMENTS = 50


def take(attempt: Attempt, comment: Comment) -> Receipt:
    """Pass words on to the agent, and withdraw what their writer chose before them."""
    text = attempt.checked(comment.text).strip()
    if not text:
        raise attempt.refuse("empty", "The comment was empty.")
    if _is_a_responder_again(attempt, comment, text):
        raise NotTaken("automatic", Receipt("ignored"))
    text = "\n\n".join([*_replaced_by(attempt, text), text])
    effect = _undo_earlier(attempt, comment)
    if (attempt.question.comment_count or 0) >= MAX_COMMENTS:
        raise attempt.refuse("too_many_comments", f"It has {MAX_COMMENTS} comments, which is the limit. {effect}")
    question = _add(attempt, comment, text)

    prompt = prompt_of(attempt.tx, question)
    most_notes = 1 if comment.sounds_automatic or prompt.is_notice else MOST_NOTES
    told = _told(attempt, comment)
    if prompt.is_for_owner and comment.sounds_automatic:
        told = (
            "That sounded like an automatic reply, so the agent is not woken. If you wrote it, send the request alone."
        )
    elif prompt.is_for_owner and prompt.pickup:
        told = session_words.pickup_line(prompt)
    receipt = Receipt("noted", f"{told} {effect}".rstrip(), prompt, most_notes=most_notes)
    if attempt.was_typed:
        offer = drafts.keep(attempt, text, comment.suggested, is_comment=True)
        if not attempt.is_late:
            return replace(receipt, offer=offer)
    return receipt


def _add(attempt: Attempt, comment: Comment, text: str) -> Question:
    """Store a comment, show it on the cards, and wake any call that waits."""
    tx = attempt.tx
    question = questions.get(tx.conn, attempt.question.id)
    comment_id = f"c_{secrets.token_hex(5)}"
    by = attempt.person.name
    stored.add(
        tx.conn,
        id=comment_id,
        question_id=question.id,
        text=text,
        by=by,
        via=attempt.sender.via,
        at=attempt.at,
        mailed=isinstance(attempt.reply.action, Letter),
        sounds_automatic=comment.sounds_automatic,
        unproven=question.irreversible and attempt.sender.unproven,
    )
    question, _ = cards.change(tx, question, comment_count=(question.comment_count or 0) + 1)
    events.record(tx, question, Commented(comment_id=comment_id, text=text, by=by, via=attempt.sender.via))
    if not comment.sounds_automatic:
        pickups.announce(tx, question, is_held=(question.held_until or 0) > tx.now)
    return questions.get(tx.conn, question.id)


def _undo_earlier(attempt: Attempt, comment: Comment) -> str:
    """Take back what the words may be against, and say so."""
    if attempt.prompt.outcome:
        return attempt.kind.on_late_comment(attempt.tx, attempt.question, attempt.person)
    question = attempt.question
    if not _may_be_a_responder(attempt):  # which may have answered a read-back, whose pick must stay
        question = read_backs.drop_unconfirmed(attempt)
    vote = vote_of(question, attempt.person)
    may_be_newer = attempt.objects_whenever_dated and not comment.sounds_automatic
    if vote is None or (vote["at"] > attempt.at_latest and not may_be_newer):
        return ""
    votes.withdraw(attempt.tx, question, attempt.person)
    return "Your earlier vote no longer counts."


def _may_be_a_responder(attempt: Attempt) -> bool:
    action = attempt.reply.action
    return isinstance(action, Letter) and action.origin != "person"


def _replaced_by(attempt: Attempt, text: str) -> list[str]:
    """Give the reply that waits to be confirmed. The comment takes its place, and may say that it held a condition."""
    if _may_be_a_responder(attempt):
        return []
    return [reply["said"] for reply in read_backs.unclear_replies(attempt) if reply["said"] not in text]


def _told(attempt: Attempt, comment: Comment) -> str:
    prompt = attempt.prompt
    went = "Your words went to the agent as a comment."
    if prompt.is_notice:
        return "Your words went to the agent."
    if prompt.outcome:
        return f"{went} {prompt.ref} was already closed. {wording.outcome_line(prompt.outcome).removesuffix('.')}."
    if attempt.is_late:
        return f"{went} They are no answer, since the deadline of {prompt.ref} has passed."
    told = f"{went} {prompt.ref} is still open."
    if comment.suggested is not None:
        return f"{wording.suggestion(prompt, comment.suggested)} {told}"
    return told


def _is_a_responder_again(attempt: Attempt, comment: Comment, text: str) -> bool:
    """Say whether a mail that shows no sign of a person repeats one that has come before."""
    if not _may_be_a_responder(attempt):
        return False
    question = attempt.question
    earlier = [each for each in stored.of_question(attempt.tx.conn, question) if each.by in attempt.person.handles]
    same = [each for each in earlier if each.mailed and fold(each.text) == fold(text)]
    if not same or comment.sounds_automatic:
        return bool(same)
    # A person may say "hold on" twice, if they have chosen in between.
    closed_since = (question.closed_at or 0) >= same[-1].at
    return not (closed_since or vote_of(question, attempt.person))
