"""The `next` of a result: what the agent should do now, in words for a model."""

import json

from bridge.core.events import iso
from bridge.core.transaction import Tx
from bridge.questions import invitations, routing
from bridge.questions.kinds import kind_of
from bridge.questions.shapes import Comment
from bridge.questions.views import awaiting_confirmation, takes_a_comment_as_answer
from channels import traits
from channels.text.plain import escape_controls, shorten
from channels.values import BY_SERVER
from storage.models import Delivery, Question
from storage.queries import sessions
from storage.queries.replies import agent_messages
from storage.types import DeliveryState, Status, StoredOutcome, UnsentCause

MOST_PLACES = 6
LONGEST_QUOTE = 300
_NEITHER = "That is neither a yes nor a no"


def of(tx: Tx, question: Question, placed: list[Delivery], comments: list[Comment]) -> str:
    news = about_new_comments(question, comments)
    if own_step := kind_of(tx, question).overriding_step(tx, question):
        return f"{news} {own_step}".lstrip()
    if question.outcome is None and news:
        return f"{news} To go on waiting, call wait_for_answer."
    if question.outcome is None:
        return _while_open(tx, question, placed)
    step = _once_closed(tx, question)
    if question.status != Status.ANSWERED:
        return f"{news} {step}".lstrip()
    if news:
        return f"{news} Only if the answer still stands: {step}"
    if any(comment["at"] > iso(question.closed_at or 0) for comment in comments):
        return f"Heed the comments that came after the answer. Only if it still stands: {step}"
    return step


def about_new_comments(question: Question, comments: list[Comment]) -> str:
    """Give the latest comment that the agent has not had, and what to do about it. Empty if there is none."""
    news = latest_comment(comments)
    if not news:
        return ""
    if question.outcome is None:
        return f"{news} {_after_comment(question)}"
    if question.status == Status.ANSWERED:
        return f"{news} It may change or withdraw the answer, so heed it first. You can reply with send_message."
    return f"{news} Reply with send_message, if it needs a reply."


def latest_comment(comments: list[Comment]) -> str:
    """Quote the latest new comment, with any doubt of who wrote it. Empty if there is none."""
    new = [comment for comment in comments if comment["new"]]
    if not new:
        return ""
    latest = new[-1]
    parts = [f"New comment from {latest['by']}: {quoted(shorten(latest['text'], LONGEST_QUOTE))}."]
    if len(new) > 1 or len(latest["text"]) > LONGEST_QUOTE:
        parts.append("Read all that is `new` in `comments`.")
    if latest.get("soundsAutomatic"):
        parts.append("It may be an automatic reply. If so, do not reply to it.")
    if any(comment.get("unproven") for comment in new):
        parts.append("It came by mail with no proof of its sender, so it may stop you, but it permits nothing.")
    return " ".join(parts)


def quoted(text: str) -> str:
    """Mark where the words end. An agent program may show them at its terminal, so they hold no control codes."""
    return json.dumps(escape_controls(text), ensure_ascii=False)


def _after_comment(question: Question) -> str:
    parts = [
        "That is no answer, and the question is still open.",
        "Reply with send_message and this questionId, if it needs a reply.",
    ]
    if question.default_withdrawn_by:
        parts.append("Your default no longer applies.")
    if takes_a_comment_as_answer(question):
        parts.append("Only if it plainly settles the question, pass its id to submit_answer as commentId.")
    return " ".join(parts)


def _once_closed(tx: Tx, question: Question) -> str:
    assert question.outcome
    if own_step := kind_of(tx, question).next_step(question):
        return own_step
    if question.status == Status.ANSWERED:
        step = _after_answer(question, question.outcome)
    else:
        step = _with_no_answer(question, question.outcome)
    if question.first_returned_at is None:
        return step
    anew = "a new idempotencyKey" if question.idempotency_key else "an idempotencyKey or other wording"
    return (
        f"This outcome was already returned, first at {iso(question.first_returned_at)}, and approves no second action."
        f" To ask anew, call request_input with {anew}. If you have not acted on it yet: {step}"
    )


def _while_open(tx: Tx, question: Question, placed: list[Delivery]) -> str:
    parts = [_where_it_went(tx, placed)]
    has_a_card = any(delivery.state != DeliveryState.FAILED for delivery in placed)
    if has_a_card and (missing := shortage(tx, question)):
        parts.append(missing)
    if error := agent_messages.error_of_latest(tx.conn, question):
        parts.append(f"Your last message was not delivered by {error}")
    if names := ", ".join(awaiting_confirmation(question)):
        parts.append(f"A reply from {names} waits for them to confirm what it means. It is not an answer yet.")
    if question.default_withdrawn_by:
        parts.append(f"{question.default_withdrawn_by} has tried to answer, so your default no longer applies.")
    if question.comment_count:
        parts.append("Read `comments`: they are not an answer.")
    if routing.relay_allowed(tx, question):
        parts.append("If the user is present, ask them directly and relay what they say with submit_answer. Otherwise")
    else:
        parts.append("Only a person's own answer counts here, so")
    session = sessions.find(tx.conn, question.session_id) if question.session_id else None
    if session and session.can_wake:
        parts.append("stop, and end your turn if nothing else can be done: you are woken when there is an answer.")
    else:
        parts.append("stop: the answer will wait, and repeating this call or wait_for_answer returns it.")
    return " ".join(parts)


def shortage(tx: Tx, question: Question) -> str | None:
    """Say who is away, if the question cannot close without them."""
    away = invitations.who_is_away(tx, question)
    if not away or not invitations.has_too_few(tx, question):
        return None
    if invitations.has_nobody(tx, question):
        return f"Nobody can be reached now: {away} Tell the user, if one is present."
    return f"Too few people are left for its quorum: {away}"


def _where_it_went(tx: Tx, placed: list[Delivery]) -> str:
    live = [delivery for delivery in placed if delivery.state != DeliveryState.FAILED]
    if not live:
        causes = [delivery.error or "" for delivery in placed[:1]]
        causes += [delivery.error or "" for delivery in placed if delivery.cause == UnsentCause.AWAY]
        cause = " ".join(dict.fromkeys(causes)) or "nobody on its route has a working channel."
        return f"Nobody was reached: {cause} Tell the user, if one is present. The question stays open."
    places = ", ".join(f"{traits(delivery.channel).title} ({delivery.address})" for delivery in live[:MOST_PLACES])
    if all(delivery.state == DeliveryState.QUEUED and delivery.error for delivery in live):
        return f"No answer yet. The question has not yet got through to {places}."
    first_due_at = min(delivery.due_at for delivery in live)
    if first_due_at > tx.now:
        return f"No answer yet. The question goes out at {iso(first_due_at)} to {places}."
    return f"No answer yet. The question went to {places}."


def _with_no_answer(question: Question, outcome: StoredOutcome) -> str:
    if question.status == Status.DECLINED:
        return f"{outcome['by']} dismissed the question. {_NEITHER}: stop this step and say so."
    if question.status == Status.EXPIRED:
        expired = f"The question expired unanswered. {outcome['text'] or ''}".rstrip()
        return f"{expired} {_NEITHER}: stop this step and say so."
    if outcome["via"] == BY_SERVER:
        return f"askbridge withdrew the question. {outcome['text']} {_NEITHER}. Ask again if you must."
    return "The question was withdrawn. It has no answer."


def _after_answer(question: Question, outcome: StoredOutcome) -> str:
    if outcome["via"] == "default":
        return "Nobody answered in time, so your default applies. No person approved it."
    if "comment_id" in outcome:
        return f"The answer is the comment by {outcome['by']}, word for word. Go on as it says, and no further."
    if outcome["via"] == "relayed":
        return "This answer is stored as relayed by you. Go on as the user said."
    if outcome.get("edited") and outcome.get("fields"):
        return f"Go on as the answer says. They changed {', '.join(outcome['edited'])}: use `answer.fields`, not yours."
    is_own_words = not outcome["values"]
    if is_own_words and question.fields and "fields" not in outcome:
        return "They answered in their own words and did not send the form. Read `answer.text` whole before you act."
    if is_own_words and question.options:
        return "They answered in their own words, with no plain choice. Read `answer.text` whole before you act."
    return "Go on as the answer says."
