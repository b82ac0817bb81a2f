"""Whose a session is, and who else may stop it. Both are judged by the team as it is now."""

from itertools import combinations

from bridge.core import access, agents
from bridge.core.team import DEFAULT_ROUTE, Person, Route
from bridge.core.transaction import Tx
from bridge.questions import routing
from channels.values import Sender
from storage.queries import keys


def owners_of(tx: Tx, agent_name: str) -> list[Person]:
    """Give the key's owner, or else the one person on its route.

    With no team file, that person's Slack id and mail address are two entries, and both are given.
    """
    key = keys.find(tx.conn, agent_name)
    if key and key.session_owner:
        owner = tx.team.with_id(key.session_owner)
        return [owner] if owner and route_with(tx, agent_name, owner) else []
    people = [tx.team.people[name] for route in _usual_routes(tx, agent_name) for name in route.ask]
    if any(access.are_two(*pair) for pair in combinations(people, 2)):
        return []
    return list({person.name: person for person in people}.values())


def route_with(tx: Tx, agent_name: str, person: Person) -> Route | None:
    """Give the first route that this agent may use and this person is on."""
    allowed = routing.routes_for(tx.team, agents.agent_named(tx, agent_name))
    return next((route for route in allowed if person.name in route.members), None)


def owns(tx: Tx, agent_name: str, sender: Sender) -> bool:
    return tx.team.behind(sender) in owners_of(tx, agent_name)


def is_on_its_route(tx: Tx, agent_name: str, sender: Sender) -> bool:
    routes = [route.name for route in _usual_routes(tx, agent_name)]
    return access.may_read(tx.team, sender, routes) or owns(tx, agent_name, sender)


def _usual_routes(tx: Tx, agent_name: str) -> list[Route]:
    """Give the routes to which a key is tied, or else the one that its questions take unless they name another."""
    agent = agents.agent_named(tx, agent_name)
    allowed = routing.routes_for(tx.team, agent)
    if not agent.routes and DEFAULT_ROUTE in tx.team.routes:
        return allowed[:1]
    return allowed
