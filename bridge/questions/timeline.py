"""A question's events as sentences: who was asked, when, how, and who said what."""

from typing import Any

from bridge.core import events
from bridge.core.transaction import Tx
from bridge.questions import results
from bridge.questions.kinds import permission
from bridge.questions.shapes import Timeline
from bridge.questions.views import outcome_of
from channels.text import wording
from storage.models import Question
from storage.queries import events as stored

PAGE = 500
_ESCALATED = {
    "replaced": "Those who were asked have left its route, so it went to {names}",
    "handed": "{by} handed it to {names}",
    "no_answer": "Escalated to {names}",
    "unreached": "Nobody was reached, so escalated to {names}",
}


def page(tx: Tx, question: Question, after: int = 0, limit: int = PAGE) -> Timeline:
    """Give a question with its events after this id. Reading it does not count as returning the outcome."""
    labels, found = [option["label"] for option in question.options], of_question(tx, question, after, limit + 1)
    following = str(found[limit - 1]["id"]) if len(found) > limit else None
    return {**results.as_listed(tx, question), "options": labels, "events": found[:limit], "nextCursor": following}


def of_question(tx: Tx, question: Question, after: int = 0, limit: int = PAGE) -> list[dict[str, Any]]:
    return [
        events.as_json(event) | {"summary": _summary(event.type, event.details, question)}
        for event in stored.of_question(tx.conn, question.id, after, limit)
    ]


def _summary(type_: str, details: dict[str, Any], question: Question) -> str:
    names, who = ", ".join(details.get("people", [])), f"{details.get('by')} ({details.get('via')})"
    place = f"{details.get('channel')} {details.get('to')}" + (
        f", for {names}" if names and names != details.get("to") else ""
    )
    match type_:
        case "asked":
            return f"{question.agent} asked {names or 'the workspace'}, on the route {details['route']}"
        case "delivered":
            return f"Sent by {place}"
        case "delivery_failed":
            return f"Not delivered by {place}: {details['error']}"
        case "delivery_delayed":
            return f"Not yet delivered by {place}, and tried again by itself: {details['error']}"
        case "reminder_failed":
            return f"A reminder was not {'' if details['final'] else 'yet '}delivered by {place}: {details['error']}"
        case "hand_over_failed":
            return f"It did not reach {names}, so it went back to {details['by']}"
        case "upload_failed":
            return f"{details['name']} was not uploaded to {place}: {details['error']}"
        case "grant_used":
            return f"Its grant allowed {details['tool']}: {details['call']}"
        case "grant_ended":
            by = f" by {details['by']}" if "by" in details else ""
            return f"Its grant ended: {details['reason'].replace('_', ' ')}{by}"
        case "call_unclaimed":
            return "Nothing ran: the agent had stopped waiting"
        case "call_ended":
            return f"{permission.REPORTS[details['outcome']]} {details['detail'] or ''}".rstrip()
        case "vote_withdrawn":
            return f"The vote of {details['by']} no longer counts"
        case "redraw_failed":
            return f"At {place}: {details['error']}"
        case "default_withdrawn":
            return f"{who} tried to answer, so the default no longer applies"
        case "park":
            return f"The agent waited in {details['tool']}"
        case "voted":
            label = next(option["label"] for option in question.options if option["value"] == details["value"])
            return f"{who} voted for {label}" + (f": {details['note']}" if "note" in details else "")
        case "commented":
            return f"{who} commented: {details['text']}"
        case "read_back":
            return f"A reply from {who} was read back to them, to confirm"
        case "refused":
            return f"Not taken from {who}: {details['reason'].replace('_', ' ')}"
        case "ran_anyway":
            return "The call ran all the same: it was allowed at the terminal"
        case "reminded":
            return f"A reminder was due for {names}"
        case "escalated":
            return _ESCALATED[details["reason"]].format(names=names, by=details.get("by"))
    said = " — ".join(details[part] for part in ("text", "note") if part in details)
    outcome = outcome_of(question)
    how = wording.how_closed(outcome) if outcome else type_
    return f"{how}: {said}" if said else how
