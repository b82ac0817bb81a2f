"""Which route a question takes."""

from collections.abc import Sequence
from dataclasses import dataclass

from bridge.core import access
from bridge.core.agents import Agent
from bridge.core.errors import invalid
from bridge.core.team import DEFAULT_ROUTE, Route, Team
from bridge.core.transaction import Tx
from bridge.questions.kinds import traits_of
from channels import CHANNELS, traits
from channels.text.plain import one_line
from storage.models import Delivery, Question
from storage.types import Rules, Starter


@dataclass(frozen=True, slots=True)
class Routed:
    """A question's route, narrowed to the people whom the call names."""

    route: Route
    people: tuple[str, ...]
    workspace: str | None  # the channel on which any full member may answer
    by_rule: str | None = None  # the name of the rule that chose it
    is_narrowed: bool = False

    @property
    def asks_user_group(self) -> bool:
        return self.route.user_group is not None and not self.is_narrowed

    def frozen_rules(
        self, *, allow_relay: bool, starters: Sequence[Starter] = (), requested_by: str | None = None
    ) -> Rules:
        """Give the rules to keep on the question, so that a later edit of the route does not change its terms."""
        route = self.route
        rules: Rules = {
            "allow_relay": route.allow_relay and route.self_approval and allow_relay,
            "workspace": self.workspace is not None,
            "remind_every": route.remind_every,
            "max_reminders": route.max_reminders,
            "escalate": [{"after": step.after, "ask": list(step.ask)} for step in route.escalate],
            "hand_to": [] if route.only_at is not None else list(route.everyone),
        }
        if route.verified:
            rules["verified"] = True
        if route.email_after:
            rules["email_after"] = route.email_after
        if self.asks_user_group:
            rules["asks_user_group"] = True
        if self.by_rule:
            rules["by_rule"] = self.by_rule
        if starters:
            rules["starters"] = list(starters)
        if requested_by:
            rules["requested_by"] = requested_by
        return rules


def routes_for(team: Team, agent: Agent) -> list[Route]:
    """Give the routes that a key may use. The first is where its questions go unless they say otherwise."""
    names = agent.routes or sorted(team.routes, key=lambda name: name != DEFAULT_ROUTE)
    return [team.routes[name] for name in names if name in team.routes]


def names_for(team: Team, agent: Agent) -> list[str]:
    """Give the names that `to` takes."""
    routes = routes_for(team, agent)
    people = [name for route in routes for name in route.ask if team.people[name].in_file]
    return list(dict.fromkeys([*(route.name for route in routes), *people]))


def choose(
    team: Team, agent: Agent, *, project: str | None, to: str | None = None, usual: Sequence[str] = ()
) -> Routed:
    """Choose the project's route, else the one that `to` names, else one that is `usual`, else the key's first."""
    allowed = routes_for(team, agent)
    if not allowed:
        raise invalid(
            f"This key is tied to routes that no longer exist ({', '.join(agent.routes)}). Tell the operator."
        )
    named = _as_configured(team, agent, to) if to else None
    route = team.route_of_project(project)
    if route:
        access.require(agent, [route.name], f"The project {project!r}")
    elif named is None:
        route = _usual_route(team, agent, allowed, usual)
    elif named in team.routes:
        route = next(each for each in allowed if each.name == named)
    else:
        route = next(each for each in allowed if named in each.ask)

    if named is None or named in team.routes:
        return Routed(route, route.ask, route.workspace)
    if named not in route.ask:
        raise invalid(f"{named} is not on the route `{route.name}`, which asks: {', '.join(route.ask)}.")
    return Routed(route, (named,), None, is_narrowed=True)


def _as_configured(team: Team, agent: Agent, to: str) -> str:
    """Give the person or the route that `to` names, as the team spells it."""
    names = names_for(team, agent)
    for name in names:
        if name.casefold() == to.casefold():
            return name
    raise invalid(f"`to` takes a configured person or route, not {one_line(to)!r}. Use one of: {', '.join(names)}.")


def _usual_route(team: Team, agent: Agent, allowed: list[Route], usual: Sequence[str]) -> Route:
    among_usual = [route for route in allowed if route.name in usual]
    if len(among_usual) == 1:
        return among_usual[0]
    has_a_first = agent.routes or allowed[0].name == DEFAULT_ROUTE or len(allowed) == 1
    if not has_a_first:
        names = ", ".join(names_for(team, agent))
        raise invalid(f"There is no default route. Give a route's `project`, or `to`: one of {names}.")
    return allowed[0]


def check_quorum(team: Team, routed: Routed, quorum: int, *, has_options: bool, multiple: bool) -> None:
    if quorum == 1:
        return
    needs = f"A quorum of {quorum} on the route `{routed.route.name}`"
    if not has_options or multiple:
        raise invalid(f"{needs} counts votes for one option, so it needs `options` and cannot have `multiple`.")
    if quorum > len(routed.people) and not routed.workspace:
        raise invalid(f"{needs} cannot be met: only {len(routed.people)} would be asked.")
    if channels := _where_one_could_vote_twice(team, routed):
        first, second, *_ = (traits(channel).place for channel in CHANNELS if channel in channels)
        raise invalid(
            f"{needs} cannot be counted: one person could vote {first} and again {second}. "
            "The operator must name the people in the team file."
        )


def _where_one_could_vote_twice(team: Team, routed: Routed) -> frozenset[str]:
    """Give two voters' channels. Someone known by one address alone may be anyone who has none on that channel."""
    people = [team.people[name] for name in routed.people]
    channels_of_unnamed = {frozenset(person.addresses) for person in people if not person.in_file}
    if routed.workspace:
        channels_of_unnamed.add(frozenset([routed.workspace]))
    channels_of_all = channels_of_unnamed | {frozenset(person.addresses) for person in people}
    for one in channels_of_unnamed:
        for other in channels_of_all:
            if other and other.isdisjoint(one):
                return one | other
    return frozenset()


def relay_allowed(tx: Tx, question: Question) -> bool:
    if question.irreversible or question.quorum > 1:
        return False
    return question.rules["allow_relay"] and traits_of(tx, question).can_relay


def can_be_answered_at(tx: Tx, question: Question, delivery: Delivery) -> bool:
    """Say whether a card is somewhere that one of those who may answer could answer it."""
    people = access.still_on(tx.team, question, question.people)
    if traits(delivery.channel).is_personal(delivery.address):
        return tx.team.at(delivery.channel, delivery.address) in people
    is_open = access.open_workspace(tx.team, question) == delivery.channel
    return is_open or any(person.addresses_on(delivery.channel) for person in people)
