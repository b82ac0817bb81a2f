"""The result that the four question tools share."""

from collections.abc import Iterable, Mapping

from bridge.core import events
from bridge.core.agents import Agent
from bridge.core.events import iso
from bridge.core.transaction import Tx
from bridge.questions import next_steps, pickups, routing
from bridge.questions.kinds import kind_of
from bridge.questions.shapes import Answer, Comment, ListedQuestion, QuestionResult, UnreadComment, Vote
from bridge.questions.views import awaiting_confirmation, is_notice
from channels.text.plain import shorten
from storage.models import Comment as StoredComment
from storage.models import Question
from storage.queries import absences, deliveries, news, questions, timers
from storage.queries.replies import comments
from storage.types import DeliveryState, Status, StoredVote, TimerKind

LONGEST_LISTED_QUESTION = 200


def return_to_agent(tx: Tx, question: Question, *, repeat: bool = False, known: int | None = None) -> QuestionResult:
    """Give the result of a call about one question. Returning an outcome starts the time in which repeats find it.

    A call that has waited gives how many comments were `known` to it. Later ones are new, though another has them too.
    """
    kind = kind_of(tx, question)
    read_ahead(tx, question)
    result: QuestionResult = {**describe(tx, question, repeat=repeat, known=known), **kind.credentials(tx, question)}
    if has_new_comment(result):
        comments.mark_returned(tx.conn, question.id, tx.now)
    pickups.mark_read(tx, question)
    if question.closed_at is None:
        return result
    if question.collected_at is None:
        kind.on_return(tx, question)
        timers.remove(tx.conn, question.id, TimerKind.PICKUP)  # it would find nothing unread
    if question.collected_at is None or question.first_returned_at is None:
        questions.update(
            tx.conn,
            question.id,
            first_returned_at=question.first_returned_at or tx.now,
            collected_at=question.collected_at or tx.now,
        )
    return result


def read_ahead(tx: Tx, question: Question) -> None:
    """Have all that `return_to_agent` reads come in one round trip."""
    deliveries.read_ahead(tx.conn, question.id)
    absences.read_ahead(tx.conn)
    questions.read_count_ahead(tx.conn, question.route)
    if question.session_id:
        news.read_ahead(tx.conn, question.id)
    kind_of(tx, question).read_ahead(tx, question)


def note_as_seen(tx: Tx, shown: Iterable[Question]) -> None:
    """Start the time in which repeats find these outcomes, which a list has shown to their agent."""
    for question in shown:
        if question.closed_at is not None and question.first_returned_at is None:
            questions.update(tx.conn, question.id, first_returned_at=tx.now)


def describe(
    tx: Tx, question: Question, *, repeat: bool = False, queue_size: int | None = None, known: int | None = None
) -> QuestionResult:
    """Give a question's result, changing nothing."""
    placed = deliveries.of_question(tx.conn, question.id)
    said = comments_of(tx, question, known)
    if queue_size is None:
        queue_size = questions.count_open_on(tx.conn, question.route)
    result: QuestionResult = {
        "questionId": question.id,
        "ref": events.ref(question),
        "status": "sent" if is_notice(tx, question) else question.status,
        "repeat": repeat,
        "answer": answer_of(question),
        "deliveries": [{"channel": d.channel, "to": d.address, "state": d.state, "error": d.error} for d in placed],
        "comments": said,
        "votes": [_as_told(vote) for vote in question.votes],
        "awaitingConfirmation": awaiting_confirmation(question),
        "quorum": question.quorum,
        "relayAllowed": routing.relay_allowed(tx, question),
        "expiresAt": iso(question.expires_at),
        "firstReturnedAt": iso(question.first_returned_at),
        "queueSize": queue_size,
        "code": None if question.status in (Status.ANSWERED, Status.CANCELLED) else "needs_user",
        "next": next_steps.of(tx, question, placed, said),
    }
    if is_error(result):
        result["message"] = result["next"]
    return result


def comments_of(tx: Tx, question: Question, known: int | None = None) -> list[Comment]:
    said = [_as_json(comment) for comment in comments.of_question(tx.conn, question) if not comment.has_expired]
    if known is not None:
        for comment in said[known:]:
            comment["new"] = True
    return said


def unread_comments(tx: Tx, agent: Agent, limit: int) -> list[UnreadComment]:
    """List the latest comments that no call has returned, oldest first. Listing them does not count as that."""
    latest = comments.unread_by(tx.conn, agent, limit)
    return [_as_unread(comment, questions.get(tx.conn, comment.question_id)) for comment in reversed(latest)]


def unread_on(tx: Tx, question: Question) -> list[UnreadComment]:
    written = comments.of_question(tx.conn, question)
    return [_as_unread(comment, question) for comment in written if comment.returned_at is None]


def _as_unread(comment: StoredComment, question: Question) -> UnreadComment:
    asked = shorten(question.question, LONGEST_LISTED_QUESTION)
    return {**_as_json(comment), "questionId": question.id, "ref": events.ref(question), "question": asked}


def _as_json(stored: StoredComment) -> Comment:
    comment: Comment = {
        "id": stored.id or "",
        "text": stored.text,
        "by": stored.by,
        "via": stored.via,
        "at": iso(stored.at),
        "new": stored.returned_at is None,
    }
    if stored.sounds_automatic:
        comment["soundsAutomatic"] = True
    if stored.unproven:
        comment["unproven"] = True
    return comment


def has_new_comment(result: QuestionResult) -> bool:
    return any(comment["new"] for comment in result["comments"])


def listed(tx: Tx, found: list[Question], agent: Agent | None) -> list[ListedQuestion]:
    """Give results for a list, which does not count as returning an outcome. Only the asker is given credentials."""
    routes = {question.route for question in found}
    sizes = {route: questions.count_open_on(tx.conn, route) for route in routes}
    items: list[ListedQuestion] = []
    for question in found:
        item = as_listed(tx, question, sizes[question.route])
        if agent and agent.name == question.agent:
            item = {**item, **kind_of(tx, question).credentials(tx, question)}
        items.append(item)
    return items


def as_listed(tx: Tx, question: Question, queue_size: int | None = None) -> ListedQuestion:
    return {
        **describe(tx, question, queue_size=queue_size),
        "question": question.question,
        "kind": question.kind,
        "agent": question.agent,
        "askedAt": iso(question.created_at),
        "project": question.project,
        "session": question.session,
        "taskId": question.task_id,
        "collected": question.collected_at is not None,
    }


def is_error(result: Mapping[str, object]) -> bool:
    return result.get("status") in (Status.DECLINED, Status.EXPIRED)


def _as_told(vote: StoredVote) -> Vote:
    told: Vote = {"by": vote["by"], "value": vote["value"], "via": vote["via"], "at": iso(vote["at"])}
    if "note" in vote:
        told["note"] = vote["note"]
    return told


def nobody_reached(result: QuestionResult) -> bool:
    return all(delivery["state"] == DeliveryState.FAILED for delivery in result["deliveries"])


def answer_of(question: Question) -> Answer | None:
    outcome = question.outcome
    if question.status != Status.ANSWERED or outcome is None or question.closed_at is None:
        return None
    values = outcome["values"]
    answer: Answer = {
        "text": outcome["text"] or "",
        "value": values[0] if len(values) == 1 else None,
        "values": values,
        "by": outcome["by"],
        "via": outcome["via"] or "",
        "at": iso(question.closed_at),
    }
    if "said" in outcome:
        answer["said"] = outcome["said"]
    if "comment_id" in outcome:
        answer["commentId"] = outcome["comment_id"]
    if question.fields:
        answer["fields"] = outcome.get("fields")
        answer["edited"] = outcome.get("edited", [])
    return answer
