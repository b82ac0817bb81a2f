"""Keeping open questions answerable when people or routes are renamed or replaced.

Questions name people and routes. So the team is stored too, and each name is traced by its addresses.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from bridge.core import connections, events
from bridge.core.team import Route
from bridge.core.transaction import Tx
from bridge.questions import cards, followups, grants, routing, votes
from storage.models import Question
from storage.queries import deliveries, questions, signatures, state

_KEY = "team"


@dataclass(frozen=True, slots=True)
class _Change:
    names: Mapping[str, str]  # of people: the new name, by the old
    reused: set[str]  # names that have none of their addresses left, and so may be someone else's now
    new_routes: list[Route]
    gone_routes: list[str]

    def renamed(self, names: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(self.names.get(name, name) for name in names))


def apply(tx: Tx) -> None:
    """Bring every open question in line with the team as it is now."""
    before, team = state.get(tx.conn, _KEY), tx.team
    now = {
        "people": {name: sorted(map(list, person.places)) for name, person in team.people.items()},
        "routes": {name: list(route.ask) for name, route in team.routes.items()},
    }
    if now == before:
        return
    state.put(tx.conn, _KEY, now)
    holders = {
        old: {person.name for channel, address in places if (person := team.at(channel, address))}
        for old, places in before.get("people", {}).items()
        if places
    }
    change = _Change(
        {old: min(names) for old, names in holders.items() if len(names) == 1 and old not in names},
        {old for old, names in holders.items() if old in team.people and old not in names and len(names) != 1},
        [route for name, route in team.routes.items() if name not in before.get("routes", ())],
        [name for name in before.get("routes", ()) if name not in team.routes],
    )
    moved = {new: signatures.lines_of(tx.conn, [old]) for old, new in change.names.items()}
    signatures.forget(tx.conn, [*change.names, *change.reused])
    for name, lines in moved.items():
        if lines:
            signatures.remember(tx.conn, name, lines, tx.now)
    connections.follow_team(tx, change.names, change.reused)
    grants.end_those_of_leavers(tx)
    for question in questions.every_open(tx.conn):
        _find_people(tx, votes.drop_leavers(tx, _find_route(tx, _rename_people(tx, question, change), change)))


def _rename_people(tx: Tx, question: Question, change: _Change) -> Question:
    rules, names = question.rules.copy(), change.names
    rules["hand_to"] = change.renamed(rules["hand_to"])
    rules["escalate"] = [{"after": step["after"], "ask": change.renamed(step["ask"])} for step in rules["escalate"]]
    people = change.renamed(question.people)
    kept = [vote for vote in question.votes if vote["by"] not in change.reused]
    waiting = [reply for reply in question.waiting or () if reply["by"] not in change.reused]
    if (people, rules, kept, waiting) == (question.people, question.rules, question.votes, question.waiting or []):
        return question
    for delivery in deliveries.of_question(tx.conn, question.id):
        deliveries.update(tx.conn, delivery.id, people=change.renamed(delivery.people))
    return cards.change(
        tx,
        question,
        people=people,
        rules=rules,
        votes=[{**vote, "by": names.get(vote["by"], vote["by"])} for vote in kept],
        waiting=[{**reply, "by": names.get(reply["by"], reply["by"])} for reply in waiting] or None,
        paused={names.get(name, name): until for name, until in question.paused.items()},
    )[0]


def _find_route(tx: Tx, question: Question, change: _Change) -> Question:
    """Move a question whose route has gone to the one that took its place. Its own rules stay as they were."""
    if question.route in tx.team.routes:
        return question
    same_people = [
        route for route in change.new_routes if question.people and set(question.people) <= set(route.everyone)
    ]
    only_new = change.new_routes if change.gone_routes == [question.route] else []
    successors = next((routes for routes in (same_people, only_new) if len(routes) == 1), [None])
    route = tx.team.route_of_project(question.project) or successors[0]
    return questions.move(tx.conn, question, route.name) if route else question


def _find_people(tx: Tx, question: Question) -> None:
    """Ask the route's present people, if too few are left of those who were asked."""
    route = tx.team.routes.get(question.route)
    left = {person.name for name in question.people if (person := tx.team.find(name))}
    if route is None or len(left) >= question.quorum or routing.open_workspace(tx, question):
        return
    if people := [tx.team.people[name] for name in route.ask if name not in left]:
        followups.add_people(tx, question, people)
        events.record(tx, "escalated", question, people=[person.name for person in people], reason="replaced")
