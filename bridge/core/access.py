"""Who may see and do what. Every read and write asks here, and is judged by the team as it is at that moment.

Everything belongs to a route. A question has its own, and its grant and its files go with it. A task or a decision is
placed on routes when it is made. A person has the routes that name them, and a key those to which it is tied.
"""

from collections.abc import Collection, Iterable, Sequence

from bridge.core import user_groups
from bridge.core.agents import Agent
from bridge.core.errors import invalid
from bridge.core.team import DEFAULT_ROUTE, Person, Team, unnamed
from channels import traits
from channels.values import Sender
from storage.models import Delivery, Question
from storage.queries.questions import Brief
from storage.types import Starter


def routes_of(team: Team, person: Person) -> list[str]:
    """List the routes that ask a person, at once or in their escalation."""
    return [name for name, route in team.routes.items() if person.name in route.members]


def is_on(team: Team, person: Person, route: str) -> bool:
    """Say whether a person is on a route, or was when it was deleted."""
    present = team.routes.get(route)
    return person.name in (present.members if present else team.former_routes.get(route, ()))


def readable_routes(team: Team, sender: Sender) -> list[str]:
    person = team.behind(sender)
    open_to_them = {name for name, route in team.routes.items() if sender.full_member and route.workspace == sender.via}
    return [
        name
        for name in (*team.routes, *team.former_routes)
        if name in open_to_them or (person and is_on(team, person, name))
    ]


def may_read(team: Team, sender: Sender, routes: Iterable[str]) -> bool:
    return not set(readable_routes(team, sender)).isdisjoint(routes)


def may_read_question(team: Team, sender: Sender, question: Question) -> bool:
    return may_read(team, sender, [question.route]) and _is_for(question, team.behind(sender))


def _is_for(question: Question | Brief, person: Person | None) -> bool:
    """Say whether a person is among the few whom a question is only for. Most are for their whole route."""
    if isinstance(question, Brief) or question.only_for is None:
        return True
    return person is not None and not set(person.ids).isdisjoint(question.only_for)


def is_among(starters: Iterable[Starter], person: Person) -> bool:
    for starter in starters:
        has_an_address = any((channel, address) in person.places for channel, address in starter["places"])
        if has_an_address or not set(person.ids).isdisjoint(starter["ids"]):
            return True
    return False


def has_started(question: Question | Brief, person: Person | None) -> bool:
    """Say whether a person has started a question on a route that forbids self-approval, and so cannot answer it."""
    return person is not None and is_among(question.rules.get("starters", ()), person)


def person_for(team: Team, question: Question | Brief, sender: Sender) -> Person | None:
    """Give the person behind a sender, if they were asked this question and are still on its route.

    All that is left to do about a closed question is to take an Allow back, which anyone on its route may.
    """
    person, is_closed = team.behind(sender), question.closed_at is not None
    if not _is_for(question, person):
        return None
    if has_started(question, person) and not is_closed:
        return None
    if person and is_on(team, person, question.route) and (is_closed or person.among(question.people)):
        return person
    if sender.full_member and open_workspace(team, question) == sender.via:
        return person or unnamed(sender.via, sender.address)
    return None


def are_two(one: Person, other: Person) -> bool:
    """Say whether these are surely two people. A Slack id and an address that no team file names may be one."""
    may_be_one = not (one.in_file or other.in_file) and one.addresses.keys().isdisjoint(other.addresses)
    return one.name != other.name and not may_be_one


def open_workspace(team: Team, question: Question | Brief) -> str | None:
    """Give the channel on which any full member may answer this question, if there is one."""
    route = team.routes.get(question.route)
    return route.workspace if route and question.rules["workspace"] else None


def still_on(team: Team, question: Question, names: Iterable[str]) -> list[Person]:
    """Give those of these people who are on a question's route, and have not started it."""
    people = {person.name: person for name in names if (person := team.find(name))}
    on_route = [person for person in people.values() if is_on(team, person, question.route)]
    return [person for person in on_route if not has_started(question, person)]


def counts(team: Team, question: Question, name: str) -> bool:
    """Say whether someone's vote or grant still counts. A member of a workspace is known only while they act."""
    is_theirs = bool(still_on(team, question, [name])) or open_workspace(team, question) is not None
    return is_theirs and question.route in team.routes


def may_count(team: Team, question: Question, name: str) -> bool:
    """Say whether someone's vote or grant is kept. One that is in doubt is of no use until its group has been read."""
    may_be_a_member = user_groups.may_have_others(team, question.route) and not has_started(question, team.find(name))
    return may_be_a_member or counts(team, question, name)


def reaches(team: Team, question: Question, delivery: Delivery) -> bool:
    """Say whether more may be told of a question at the place of one of its cards."""
    if not traits(delivery.channel).is_personal(delivery.address):
        return True
    person = team.at(delivery.channel, delivery.address)
    return person is not None and is_on(team, person, question.route) and _is_for(question, person)


def may_see_card(team: Team, question: Question, placed: Iterable[Delivery], viewer: Sender) -> bool:
    """Say whether someone who has a question's card before them may read it whole. In a group, anyone there may."""
    in_group = any(d.channel == viewer.via and not traits(d.channel).is_personal(d.address) for d in placed)
    return in_group or may_read_question(team, viewer, question)


def key_may_use(agent: Agent, routes: Collection[str]) -> bool:
    return not agent.routes or not set(agent.routes).isdisjoint(routes)


def require(agent: Agent, routes: Sequence[str], what: str) -> None:
    if not key_may_use(agent, routes):
        raise invalid(f"{what} belongs to the route `{routes[0]}`, which this key may not use.")


def routes_for_record(team: Team, agent: Agent, project: str | None, inherited: Sequence[str] = ()) -> list[str]:
    """Give the routes of a new task or decision. `inherited` are those of what it is about, or of what it replaces."""
    if route := team.route_of_project(project):
        return [route.name]
    shared = [DEFAULT_ROUTE] if DEFAULT_ROUTE in team.routes else team.routes
    return list(inherited or agent.routes or shared)
