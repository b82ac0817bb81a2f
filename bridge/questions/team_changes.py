"""Bringing open questions and their cards in line with a new version of the team."""

from bridge.core import access, presence
from bridge.core.errors import Refusal
from bridge.core.roster import Change
from bridge.core.transaction import Tx
from bridge.questions import cards, closing, group_members, invitations, starters
from bridge.questions.deadlines import escalation, reminders
from bridge.questions.replies import new_starters, votes
from storage.models import Delivery, Question
from storage.queries import deliveries, questions
from storage.types import DeliveryState, UnsentCause


def follow_team(tx: Tx, question: Question, change: Change) -> None:
    if question.route not in tx.team.routes:
        closing.withdraw(tx, question, f"Its route, {question.route}, was removed, so nobody could answer it.")
        return
    question = rename_people(tx, question, change)
    try:
        question = _bar_starters(tx, question)
    except Refusal as refusal:
        closing.withdraw(tx, question, f"Its route has changed. {refusal.message}")
        return
    question = new_starters.follow_key(tx, question)
    if question.closed_at is not None:
        return
    question = votes.drop_leavers(tx, question)
    question = group_members.follow(tx, question)
    escalation.make_up_for_leavers(tx, question)


def _bar_starters(tx: Tx, question: Question) -> Question:
    """Hold a question to a ban on self-approval that has come since it was asked. Refuses as a new ask would."""
    route = tx.team.routes[question.route]
    if route.self_approval or "starters" in question.rules:
        return question
    started_by = starters.of_call(tx, question.agent, route, question.rules.get("requested_by"))
    return new_starters.bar(tx, question, started_by)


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


def follow_cards(tx: Tx) -> None:
    """Take the buttons off the cards of those who have lost a route, and give them back to those who have returned."""
    still_open = {question.id: question for question in questions.every_open(tx.conn)}
    for delivery in deliveries.of_open_questions(tx.conn):
        is_reached = access.reaches(tx.team, still_open[delivery.question_id], delivery)
        was_held_back = delivery.state == DeliveryState.FAILED and delivery.cause == UnsentCause.OFF_THE_ROUTE
        is_drawn_wrongly = delivery.state == DeliveryState.SENT and is_reached == bool(delivery.out_of_reach)
        if was_held_back and is_reached:
            _send_again(tx, still_open[delivery.question_id], delivery)
        elif delivery.cause == UnsentCause.AWAY and is_reached:
            _send_if_back(tx, still_open[delivery.question_id], delivery)
        elif is_drawn_wrongly:
            cards.redraw(tx, deliveries.change(tx.conn, delivery.id, out_of_reach=not is_reached or None))


def _send_if_back(tx: Tx, question: Question, delivery: Delivery) -> None:
    """Send what was kept from someone whose absence ended while they were off the route."""
    person = tx.team.at(delivery.channel, delivery.address)
    if person and not presence.is_away(tx, person):
        invitations.send_held_back(tx, question, person)


def _send_again(tx: Tx, question: Question, delivery: Delivery) -> None:
    person = tx.team.at(delivery.channel, delivery.address)
    if person and presence.is_away(tx, person):
        deliveries.update(tx.conn, delivery.id, cause=UnsentCause.AWAY)
        invitations.hold_back(tx, question, person)
    else:
        cards.send_again(tx, delivery)
