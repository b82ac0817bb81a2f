"""Which route a question takes."""

from collections.abc import Sequence
from dataclasses import dataclass

from bridge.core import access
from bridge.core.agents import Agent
from bridge.core.errors import invalid
from bridge.core.team import DEFAULT_ROUTE, Route, Team
from bridge.core.transaction import Tx
from bridge.questions.kinds import rules_of
from channels import CHANNELS, traits
from channels.text.plain import one_line
from storage.models import Delivery, Question
from storage.types import Rules


@dataclass(frozen=True, slots=True)
class Routed:
    """A question's route, narrowed to the people whom the call names."""

    route: Route
    people: tuple[str, ...]
    workspace: str | None  # the channel on which any full member may answer

    def frozen_rules(self, *, allow_relay: bool) -> Rules:
        """Give the rules to keep on the question, so that a later edit of the route does not change its terms."""
        route = self.route
        return {
            "allow_relay": route.allow_relay and allow_relay,
            "workspace": self.workspace is not None,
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


def choose(
    team: Team, agent: Agent, *, project: str | None, to: str | None = None, usual: Sequence[str] = ()
) -> Routed:
    """Choose the project's route, else the one that `to` names, else one that is `usual`, else the key's first."""
    allowed, names = routes_for(team, agent), names_for(team, agent)
    if not allowed:
        raise invalid(
            f"This key is tied to routes that no longer exist ({', '.join(agent.routes)}). Tell the operator."
        )
    named = next((name for name in names if to and name.casefold() == to.casefold()), None)
    if to and named is None:
        raise invalid(f"`to` takes a configured person or route, not {one_line(to)!r}. Use one of: {', '.join(names)}.")
    person = named if named not in team.routes else None

    route = team.route_of_project(project)
    if route:
        access.require(agent, [route.name], f"The project {project!r}")
    if route is None and named:
        route = next(r for r in allowed if (person in r.ask if person else r.name == named))
    if route is None and len(among_usual := [each for each in allowed if each.name in usual]) == 1:
        route = among_usual[0]
    if route is None:
        if not agent.routes and allowed[0].name != DEFAULT_ROUTE and len(allowed) > 1:
            raise invalid(f"There is no default route. Give a route's `project`, or `to`: one of {', '.join(names)}.")
        route = allowed[0]
    if person and person not in route.ask:
        raise invalid(f"{person} is not on the route `{route.name}`, which asks: {', '.join(route.ask)}.")
    return Routed(route, (person,) if person else route.ask, None if person else route.workspace)


def check_quorum(team: Team, routed: Routed, quorum: int, *, has_options: bool, multiple: bool) -> None:
    if quorum == 1:
        return
    needs = f"A quorum of {quorum} on the route `{routed.route.name}`"
    if not has_options or multiple:
        raise invalid(f"{needs} counts votes for one option, so it needs `options` and cannot have `multiple`.")
    if quorum > len(routed.people) and not routed.workspace:
        raise invalid(f"{needs} cannot be met: only {len(routed.people)} would be asked.")
    # Someone known by one address alone could also be anyone who has no address on that channel.
    known_on = {(frozenset(team.people[name].addresses), team.people[name].in_file) for name in routed.people}
    known_on |= {(frozenset([routed.workspace]), False)} if routed.workspace else set()
    for on_one in (on for on, in_file in known_on if not in_file):
        if elsewhere := next((on for on, _ in known_on if on.isdisjoint(on_one)), None):
            first, second, *_ = (traits(channel).place for channel in CHANNELS if channel in on_one | elsewhere)
            raise invalid(
                f"{needs} cannot be counted: one person could vote {first} and again {second}. "
                "The operator must name the people in the team file."
            )


def relay_allowed(question: Question) -> bool:
    deliberate = question.irreversible or question.quorum > 1 or not rules_of(question).can_relay
    return bool(question.rules["allow_relay"]) and not deliberate


def can_be_answered_at(tx: Tx, question: Question, delivery: Delivery) -> bool:
    """Say whether a card is somewhere that one of those who may answer could answer it."""
    people = access.still_on(tx.team, question, question.people)
    if traits(delivery.channel).is_personal(delivery.address):
        return tx.team.at(delivery.channel, delivery.address) in people
    is_open = access.open_workspace(tx.team, question) == delivery.channel
    return is_open or any(person.addresses_on(delivery.channel) for person in people)
