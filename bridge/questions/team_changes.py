"""Bringing open questions and their cards in line with a new version of the team."""

from bridge.core import access, events
from bridge.core.event_types.questions import Escalated
from bridge.core.roster import Change
from bridge.core.transaction import Tx
from bridge.questions import cards, closing
from bridge.questions.deadlines import reminders
from bridge.questions.replies import votes
from storage.models import Question
from storage.queries import deliveries, questions
from storage.types import DeliveryState, UnsentCause


def follow_team(tx: Tx, question: Question, change: Change) -> None:
    if question.route not in tx.team.routes:
        closing.withdraw(tx, question, f"Its route, {question.route}, was removed, so nobody could answer it.")
        return
    question = rename_people(tx, question, change)
    question = votes.drop_leavers(tx, question)
    _replace_leavers(tx, question)


def rename_people(tx: Tx, question: Question, change: Change) -> Question:
    """Give a question its people's new names, and take from it what those who have left did."""
    if not (change.renamed or change.gone or change.split):
        return question
    lost = change.split | change.gone.keys()
    question = votes.keep(tx, question, [vote for vote in question.votes if vote["by"] not in lost])
    unconfirmed = [reply for reply in question.unconfirmed_replies or () if reply["by"] not in lost]
    steps = [{"after": step["after"], "ask": change.names_now(step["ask"])} for step in question.rules["escalate"]]
    values = {
        "people": change.handles_now(question.people),
        "rules": {**question.rules, "hand_to": change.names_now(question.rules["hand_to"]), "escalate": steps},
        "votes": [{**vote, "by": change.name_now(vote["by"])} for vote in question.votes],
        "unconfirmed_replies": [{**reply, "by": change.name_now(reply["by"])} for reply in unconfirmed] or None,
        "paused": {name: until for old, until in question.paused.items() if (name := change.name_now(old))},
    }
    if all(getattr(question, name) == value for name, value in values.items()):
        return question
    reminders.rename_snoozes(tx, question, change)
    for delivery in deliveries.of_question(tx.conn, question.id):
        giver = change.name_now(delivery.handed_by) if delivery.handed_by else None
        deliveries.update(tx.conn, delivery.id, people=change.handles_now(delivery.people), handed_by=giver)
    question, _ = cards.change(tx, question, **values)
    return question


def _replace_leavers(tx: Tx, question: Question) -> None:
    """Ask the route's present people, if too few are left of those who were asked."""
    left = {person.name for person in access.still_on(tx.team, question, question.people)}
    if len(left) >= question.quorum or access.open_workspace(tx.team, question):
        return
    names = [name for name in tx.team.routes[question.route].ask if name not in left]
    if names:
        cards.add_people(tx, question, [tx.team.people[name] for name in names])
        events.record(tx, question, Escalated(people=names, reason="replaced"))


def follow_cards(tx: Tx) -> None:
    """Take the buttons off the cards of those who have lost a route, and give them back to those who have returned."""
    still_open = {question.id: question for question in questions.every_open(tx.conn)}
    for delivery in deliveries.of_open_questions(tx.conn):
        is_reached = access.reaches(tx.team, still_open[delivery.question_id], delivery)
        was_held_back = delivery.state == DeliveryState.FAILED and delivery.cause == UnsentCause.OFF_THE_ROUTE
        is_drawn_wrongly = delivery.state == DeliveryState.SENT and is_reached == bool(delivery.out_of_reach)
        if was_held_back and is_reached:
            cards.send_again(tx, delivery)
        elif is_drawn_wrongly:
            cards.redraw(tx, deliveries.change(tx.conn, delivery.id, out_of_reach=not is_reached or None))
