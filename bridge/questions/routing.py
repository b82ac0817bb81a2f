"""Which route a question takes, and who may answer it."""

from dataclasses import dataclass
from typing import Any

from bridge.core.agents import Agent
from bridge.core.errors import invalid
from bridge.core.team import DEFAULT_ROUTE, Person, Route, Team
from bridge.core.transaction import Tx
from channels.text.plain import one_line
from channels.values import Sender
from storage.models import Question


@dataclass(frozen=True, slots=True)
class Routed:
    route: Route
    people: tuple[str, ...]
    workspace: bool

    def frozen_rules(self, *, allow_relay: bool) -> dict[str, Any]:
        """What is kept on the question, so that a later edit of the route does not change its terms."""
        route = self.route
        return {
            "allow_relay": route.allow_relay and allow_relay,
            "workspace": self.workspace,
            "remind_every": route.remind_every,
            "max_reminders": route.max_reminders,
            "escalate": [{"after": step.after, "ask": list(step.ask)} for step in route.escalate],
            "hand_to": [] if route.only_at is not None else list(route.everyone),
        }


def routes_for(team: Team, agent: Agent) -> list[Route]:
    """The routes that a key may use. The first is where its questions go unless they say otherwise."""
    names = agent.routes or sorted(team.routes, key=lambda name: name != DEFAULT_ROUTE)
    return [team.routes[name] for name in names if name in team.routes]


def names_for(team: Team, agent: Agent) -> list[str]:
    """What `to` takes."""
    routes = routes_for(team, agent)
    people = [name for route in routes for name in route.ask if team.people[name].in_file]
    return list(dict.fromkeys([*(route.name for route in routes), *people]))


def route_of_project(team: Team, project: str | None) -> Route | None:
    wanted = project.casefold() if project else None
    return next((route for route in team.routes.values() if wanted in route.projects), None)


def choose(team: Team, agent: Agent, *, project: str | None, to: str | None = None) -> Routed:
    allowed, names = routes_for(team, agent), names_for(team, agent)
    if not allowed:
        raise invalid(
            f"This key is tied to routes that no longer exist ({', '.join(agent.routes)}). Tell the operator."
        )
    named = next((name for name in names if to and name.casefold() == to.casefold()), None)
    if to and named is None:
        raise invalid(f"`to` takes a configured person or route, not {one_line(to)!r}. Use one of: {', '.join(names)}.")
    person = named if named not in team.routes else None

    route = route_of_project(team, project)
    if route and route not in allowed:
        raise invalid(f"The project {project!r} belongs to the route `{route.name}`, which this key may not use.")
    if route is None and named:
        route = next(r for r in allowed if (person in r.ask if person else r.name == named))
    if route is None:
        if not agent.routes and allowed[0].name != DEFAULT_ROUTE and len(allowed) > 1:
            raise invalid(f"There is no default route. Give a route's `project`, or `to`: one of {', '.join(names)}.")
        route = allowed[0]
    if person and person not in route.ask:
        raise invalid(f"{person} is not on the route `{route.name}`, which asks: {', '.join(route.ask)}.")
    return Routed(route, (person,) if person else route.ask, route.workspace and not person)


def check_quorum(team: Team, routed: Routed, quorum: int, *, has_options: bool, multiple: bool) -> None:
    if quorum == 1:
        return
    needs = f"A quorum of {quorum} on the route `{routed.route.name}`"
    if not has_options or multiple:
        raise invalid(f"{needs} counts votes for one option, so it needs `options` and cannot have `multiple`.")
    if quorum > len(routed.people) and not routed.workspace:
        raise invalid(f"{needs} cannot be met: only {len(routed.people)} would be asked.")
    people = [team.people[name] for name in routed.people]
    unnamed_mail = any(p.email and not p.in_file for p in people)
    unnamed_slack = routed.workspace or any(p.slack and not p.in_file for p in people)
    if (unnamed_mail and (unnamed_slack or any(p.slack and not p.email for p in people))) or (
        unnamed_slack and any(p.email and not p.slack for p in people)
    ):
        raise invalid(
            f"{needs} cannot be counted: one person could vote in Slack and again by email. "
            "The operator must name the people in the team file."
        )


def relay_allowed(question: Question) -> bool:
    deliberate = question.irreversible or question.quorum > 1 or question.kind == "permission"
    return bool(question.rules["allow_relay"]) and not deliberate


def person_for(tx: Tx, question: Question, sender: Sender) -> Person | None:
    """The person behind a sender, if they are still on the team and may answer this question."""
    person = tx.team.find(sender.address)
    if person and person.among(question.people):
        return person
    if sender.full_member and open_to_workspace(tx, question):
        return person or Person(sender.address, slack=sender.address, in_file=False)
    return None


def open_to_workspace(tx: Tx, question: Question) -> bool:
    route = tx.team.routes.get(question.route)
    return bool(question.rules["workspace"] and route and route.workspace)
