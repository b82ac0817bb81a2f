"""Bringing all that is stored in line with a new version of the team."""

from dataclasses import replace

from bridge.approvals import grants
from bridge.core import access, connections, events, roster
from bridge.core.event_types.questions import Escalated
from bridge.core.roster import Change
from bridge.core.team import DEFAULT_ROUTE, Team
from bridge.core.transaction import Tx
from bridge.questions import cards, closing
from bridge.questions.deadlines import reminders
from bridge.questions.replies import votes
from storage.models import Question
from storage.queries import deliveries, keys, placements, questions, rosters
from storage.queries.replies import signatures
from storage.types import DeliveryState, Roster


def traced(tx: Tx, team: Team) -> Change:
    return roster.trace(rosters.get(tx.conn), team, events.iso(tx.now)[:10])


def file_routes_in_use(tx: Tx) -> list[str]:
    """List the routes that only a team file can have, and on which questions are open."""
    names = (name for name in rosters.get(tx.conn)["routes"] if name != DEFAULT_ROUTE)
    return [name for name in names if questions.count_open_on(tx.conn, name)]


def apply(tx: Tx, team: Team) -> Team:
    """Follow a version of the team, and give it back with its people's ids and its former routes."""
    before, change = rosters.get(tx.conn), traced(tx, team)
    tx = replace(tx, team=change.team)
    if change.roster != before:
        _follow_names(tx, change, before)
    # Also with no change: a replica that had not yet read the file may have acted by the old team.
    grants.follow_team(tx, change)
    for question in questions.every_open(tx.conn):
        if question.route in tx.team.routes:
            question = votes.drop_leavers(tx, _follow_people(tx, question, change))
            _find_people(tx, question)
        else:
            closing.withdraw(tx, question, f"Its route, {question.route}, was removed, so nobody could answer it.")
    if change.roster != before:
        _follow_cards(tx)
    return change.team


def catch_up(tx: Tx, later: Roster) -> None:
    """Give a restored database the edits of the team that it has lost. They could not be traced in one step."""
    before = rosters.get(tx.conn)
    change = roster.between(before, later, tx.team)
    _follow_names(tx, change, before)
    for question in questions.every_open(tx.conn):
        _follow_people(tx, question, change)


def _follow_names(tx: Tx, change: Change, before: Roster) -> None:
    rosters.put(tx.conn, change.roster)
    _follow_routes(tx, change)
    _follow_projects(tx, change, before)
    _follow_signatures(tx, change)
    connections.follow_team(tx, change)


def _follow_routes(tx: Tx, change: Change) -> None:
    for old in change.renamed_routes:
        grants.end_on(tx, old, "route_changed", "The grant lapsed when its route was renamed")
    # By way of a name that no route has, since two routes may have swapped theirs.
    aside = {old: f"\n{old}" for old in change.renamed_routes}
    for old, new in [*aside.items(), *((aside[old], new) for old, new in change.renamed_routes.items())]:
        questions.rename_route(tx.conn, old, new)
        placements.move_route(tx.conn, old, [new])
    for key in keys.every(tx.conn):
        if not change.renamed_routes.keys().isdisjoint(key.routes):
            keys.change(tx.conn, key.name, routes=[change.renamed_routes.get(name, name) for name in key.routes])


def _follow_projects(tx: Tx, change: Change, before: Roster) -> None:
    """Put tasks and decisions on their project's new route. If it has none any more, they stay where they were."""
    for project in placements.projects(tx.conn) if change.moved_projects else ():
        if route := change.moved_projects.get(project.casefold()):
            placements.move_project(tx.conn, project, route)
    # The migration to format 0010 cannot see the team, and puts what has no route on `default`.
    if DEFAULT_ROUTE not in change.roster["routes"] and DEFAULT_ROUTE not in before["routes"] and tx.team.routes:
        placements.move_route(tx.conn, DEFAULT_ROUTE, tx.team.routes)


def _follow_signatures(tx: Tx, change: Change) -> None:
    moved = [(new, signatures.lines_of(tx.conn, [old])) for old, new in change.renamed.items()]
    signatures.forget(tx.conn, [*change.renamed, *change.gone])
    for name, lines in moved:
        if lines:
            signatures.remember(tx.conn, name, lines, tx.now)


def _follow_people(tx: Tx, question: Question, change: Change) -> Question:
    """Give a question its people's new names, and take from it what those who have left did."""
    if not (change.renamed or change.gone or change.split):
        return question
    lost = change.split | change.gone.keys()
    question = votes.keep(tx, question, [vote for vote in question.votes if vote["by"] not in lost])
    waiting = [reply for reply in question.waiting or () if reply["by"] not in lost]
    steps = [{"after": step["after"], "ask": change.names_now(step["ask"])} for step in question.rules["escalate"]]
    values = {
        "people": change.handles_now(question.people),
        "rules": {**question.rules, "hand_to": change.names_now(question.rules["hand_to"]), "escalate": steps},
        "votes": [{**vote, "by": change.name_now(vote["by"])} for vote in question.votes],
        "waiting": [{**reply, "by": change.name_now(reply["by"])} for reply in waiting] or None,
        "paused": {name: until for old, until in question.paused.items() if (name := change.name_now(old))},
    }
    if all(getattr(question, name) == value for name, value in values.items()):
        return question
    reminders.rename_snoozes(tx, question, change)
    for delivery in deliveries.of_question(tx.conn, question.id):
        giver = change.name_now(delivery.handed_by) if delivery.handed_by else None
        deliveries.update(tx.conn, delivery.id, people=change.handles_now(delivery.people), handed_by=giver)
    return cards.change(tx, question, **values)[0]


def _find_people(tx: Tx, question: Question) -> None:
    """Ask the route's present people, if too few are left of those who were asked."""
    left = {person.name for person in access.still_on(tx.team, question, question.people)}
    if len(left) >= question.quorum or access.open_workspace(tx.team, question):
        return
    if people := [tx.team.people[name] for name in tx.team.routes[question.route].ask if name not in left]:
        reminders.add_people(tx, question, people)
        events.record(tx, question, Escalated(people=[person.name for person in people], reason="replaced"))


def _follow_cards(tx: Tx) -> None:
    """Take the buttons off the cards of those who have lost a route, and give them back to those who have returned."""
    still_open = {question.id: question for question in questions.every_open(tx.conn)}
    for delivery in deliveries.of_open_questions(tx.conn):
        is_reached = access.reaches(tx.team, still_open[delivery.question_id], delivery)
        if is_reached and delivery.error == cards.OFF_THE_ROUTE and delivery.state == DeliveryState.FAILED:
            cards.send_again(tx, delivery)
        elif delivery.state == DeliveryState.SENT and is_reached == bool(delivery.out_of_reach):
            cards.redraw(tx, deliveries.change(tx.conn, delivery.id, out_of_reach=not is_reached or None))
