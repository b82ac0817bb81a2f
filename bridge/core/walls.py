"""Keeping a key that is tied to routes from changing what belongs to others."""

from bridge.core.agents import Agent, agent_named
from bridge.core.errors import invalid
from bridge.core.team import DEFAULT_ROUTE
from bridge.core.transaction import Tx


def check(tx: Tx, agent: Agent, project: str | None, author: str, what: str) -> None:
    """Refuse unless a task or a decision is on one of the key's routes: its project's, or failing that its author's."""
    if not agent.routes:
        return
    route = tx.team.route_of_project(project)
    routes = [route.name] if route else agent_named(tx, author).routes or [DEFAULT_ROUTE]
    if set(routes).isdisjoint(agent.routes):
        raise invalid(f"{what} belongs to the route `{routes[0]}`, which this key may not use.")
