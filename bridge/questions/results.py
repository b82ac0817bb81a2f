"""The result that the four question tools share."""

from collections.abc import Iterable, Mapping

from bridge.approvals import kind as permission
from bridge.core import events
from bridge.core.agents import Agent
from bridge.core.events import iso
from bridge.core.transaction import Tx
from bridge.questions import routing
from bridge.questions.deadlines import defaults
from bridge.questions.kinds import rules_of
from bridge.questions.shapes import Answer, Credentials, ListedQuestion, QuestionResult
from bridge.questions.views import awaiting
from bridge.tasks import leases
from channels import traits
from channels.values import BY_SERVER
from storage.models import Delivery, Question
from storage.queries import deliveries, questions
from storage.types import DeliveryState, Status


def return_to_agent(tx: Tx, question: Question, *, repeat: bool = False) -> QuestionResult:
    """Give the result of a call about one question. Returning an outcome starts the time in which repeats find it."""
    result: QuestionResult = {**describe(tx, question, repeat=repeat), **leases.credentials_with(tx, question)}
    if question.closed_at is not None and None in (question.first_returned_at, question.collected_at):
        leases.collected(tx, question)
        returned_at, collected_at = question.first_returned_at or tx.now, question.collected_at or tx.now
        questions.update(tx.conn, question.id, first_returned_at=returned_at, collected_at=collected_at)
    return result


def note_as_seen(tx: Tx, shown: Iterable[Question]) -> None:
    """Start the time in which repeats find these outcomes, which a list has shown to their agent."""
    for question in shown:
        if question.closed_at is not None and question.first_returned_at is None:
            questions.update(tx.conn, question.id, first_returned_at=tx.now)


def describe(tx: Tx, question: Question, *, repeat: bool = False, queue_size: int | None = None) -> QuestionResult:
    placed = deliveries.of_question(tx.conn, question.id)
    result: QuestionResult = {
        "questionId": question.id,
        "ref": events.ref(question),
        "status": question.status,
        "repeat": repeat,
        "answer": answer_of(question),
        "deliveries": [{"channel": d.channel, "to": d.address, "state": d.state, "error": d.error} for d in placed],
        "comments": [{**comment, "at": iso(comment["at"])} for comment in question.comments],
        "votes": [{**vote, "at": iso(vote["at"])} for vote in question.votes],
        "awaitingConfirmation": awaiting(question),
        "quorum": question.quorum,
        "relayAllowed": routing.relay_allowed(question),
        "expiresAt": iso(question.expires_at),
        "firstReturnedAt": iso(question.first_returned_at),
        "queueSize": questions.count_open_on(tx.conn, question.route) if queue_size is None else queue_size,
        "code": None if question.status in (Status.ANSWERED, Status.CANCELLED) else "needs_user",
        "next": _while_open(tx, question, placed) if question.closed_at is None else _when_closed(question),
    }
    if is_error(result):
        result["message"] = result["next"]
    return result


def listed(tx: Tx, found: list[Question], agent: Agent | None) -> list[ListedQuestion]:
    """Give results for a list, which does not count as returning an outcome. Only the asker is given credentials."""
    sizes = {route: questions.count_open_on(tx.conn, route) for route in {question.route for question in found}}
    return [
        {
            **as_listed(tx, question, sizes[question.route]),
            **(leases.credentials_with(tx, question) if agent and agent.name == question.agent else Credentials()),
        }
        for question in found
    ]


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
    if question.fields:
        answer["fields"], answer["edited"] = outcome.get("fields"), outcome.get("edited", [])
    return answer


def _while_open(tx: Tx, question: Question, placed: list[Delivery]) -> str:
    live = [delivery for delivery in placed if delivery.state != DeliveryState.FAILED]
    if live:
        places = ", ".join(f"{traits(d.channel).title} ({d.address})" for d in live[:6])
        first = min(delivery.due_at for delivery in live)
        is_delayed = all(delivery.state == DeliveryState.QUEUED and delivery.error for delivery in live)
        how = "has not yet got through" if is_delayed else f"goes out at {iso(first)}" if first > tx.now else "went"
        parts = [f"No answer yet. The question {how} to {places}."]
    else:
        cause = placed[0].error if placed else "nobody on its route has a working channel."
        parts = [f"Nobody was reached: {cause} Tell the user, if one is present. The question stays open."]
    if names := ", ".join(awaiting(question)):
        parts.append(f"A reply from {names} waits for them to confirm what it means. It is not an answer yet.")
    if by := defaults.withdrawn_by(tx, question):
        parts.append(f"{by} has tried to answer, so your default no longer applies.")
    if question.comments:
        parts.append("Read `comments`: they are not an answer.")
    if routing.relay_allowed(question):
        parts.append("If the user is present, ask them directly and relay what they say with submit_answer. Otherwise")
    else:
        parts.append("Only a person's own answer counts here, so")
    parts.append("stop: the answer will wait, and repeating this call or wait_for_answer returns it.")
    return " ".join(parts)


def _when_closed(question: Question) -> str:
    if permission.allows(question) and rules_of(question).is_approval:
        return permission.next_if_allowed(question)
    if question.first_returned_at is None:
        return _what_to_do(question)
    anew = "a new idempotencyKey" if question.idempotency_key else "an idempotencyKey or other wording"
    return (
        f"This outcome was already returned, first at {iso(question.first_returned_at)}, and approves no second action."
        f" To ask anew, call request_input with {anew}. If you have not acted on it yet: {_what_to_do(question)}"
    )


def _what_to_do(question: Question) -> str:
    outcome = question.outcome
    assert outcome
    if question.status == Status.DECLINED:
        text = f"{outcome['by']} dismissed the question. That is neither a yes nor a no: stop this step and say so."
    elif question.status == Status.EXPIRED:
        why = f" {outcome['text']}" if outcome["text"] else ""
        text = f"The question expired unanswered.{why} That is neither a yes nor a no: stop this step and say so."
    elif outcome["via"] == BY_SERVER:
        text = (
            f"askbridge withdrew the question. {outcome['text']} That is neither a yes nor a no. Ask again if you must."
        )
    elif question.status == Status.CANCELLED:
        text = "The question was withdrawn. It has no answer."
    elif outcome["via"] == "default":
        text = "Nobody answered in time, so your default applies. No person approved it."
    elif outcome["via"] == "relayed":
        text = "This answer is stored as relayed by you. Go on as the user said."
    elif outcome.get("edited") and outcome.get("fields"):
        text = f"Go on as the answer says. They changed {', '.join(outcome['edited'])}: use `answer.fields`, not yours."
    elif question.fields and not outcome["values"] and "fields" not in outcome:
        text = "They answered in their own words and did not send the form. Read `answer.text` whole before you act."
    elif outcome["values"] or not question.options:
        text = "Go on as the answer says."
    else:
        text = "They answered in their own words, with no plain choice. Read `answer.text` whole before you act."
    return text
