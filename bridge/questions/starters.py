"""Who has started a question. On a route that forbids self-approval, they are not asked and cannot answer.

One is the owner of the agent's key. The other is whoever `requestedBy` names. That is only the caller's claim, so it
adds to the owner, and never stands in for them.
"""

from collections.abc import Sequence

from bridge.core import access
from bridge.core.errors import invalid
from bridge.core.team import Person, Route, Team
from bridge.core.transaction import Tx
from channels.text.plain import one_line
from storage.models import AgentKey, Question
from storage.queries import keys
from storage.types import Starter, Status


def of_call(tx: Tx, agent_name: str, route: Route, requested_by: str | None) -> list[Starter]:
    """Give those who may not answer a call, or refuse it if they are not known. Most routes bar nobody."""
    if route.self_approval:
        return []
    forbids = f"The route `{route.name}` forbids self-approval"
    owners = owners_of(tx.team, keys.find(tx.conn, agent_name))
    if not owners:
        raise invalid(
            f"{forbids}, and the key `{agent_name}` has no owner in the team file. The operator must make a key "
            "with `askbridge keys add NAME --owner PERSON`. `requestedBy` cannot take the owner's place."
        )
    found = [_as_starter(owner, is_owner=True) for owner in owners]
    if requested_by is None:
        return found
    if not requested_by:
        raise invalid(f"{forbids}, and `requestedBy` is empty. Name who started this, or leave it out.")
    person = _named(tx.team, requested_by)
    if person is None:
        raise invalid(
            f"{forbids}, and `requestedBy` names {one_line(requested_by)!r}, who is not in the team file. Give a "
            "person's name there or one of their addresses, or have the operator add them."
        )
    if person not in owners:
        found.append(_as_starter(person, is_owner=False))
    return found


def owners_of(team: Team, key: AgentKey | None) -> list[Person]:
    """Give whoever `--owner` has named, and whoever has connected the agent by OAuth.

    Someone whom only the settings list does not count, since they may be in the team file under another address.
    """
    if key is None:
        return []
    found = [team.with_id(key.session_owner or ""), team.people.get(key.owner or "")]
    return list({person.name: person for person in found if person and person.in_file}.values())


def new_owners(tx: Tx, question: Question) -> list[Starter]:
    """Give those who own a question's key now, and are not yet among its starters."""
    owners = owners_of(tx.team, keys.find(tx.conn, question.agent))
    return [_as_starter(owner, is_owner=True) for owner in owners if not access.has_started(question, owner)]


def own_answerer(tx: Tx, question: Question, requested_by: str | None) -> str | None:
    """Name a starter of the present call who gave a closed question its answer, where self-approval is forbidden."""
    route = tx.team.routes.get(question.route)
    is_forbidden = "starters" in question.rules or (route is not None and not route.self_approval)
    outcome = question.outcome
    if not (is_forbidden and outcome and question.status == Status.ANSWERED):
        return None
    answerers = [outcome["by"] or "", *(vote["by"] for vote in question.votes if vote["value"] in outcome["values"])]
    owners = owners_of(tx.team, keys.find(tx.conn, question.agent))
    requester = _named(tx.team, requested_by) if requested_by else None
    return next((person.name for person in (*owners, requester) if person and person.among(answerers)), None)


def _named(team: Team, given: str) -> Person | None:
    for person in team.people.values():
        if person.in_file and given.casefold() in map(str.casefold, person.handles):
            return person
    return None


def _as_starter(person: Person, *, is_owner: bool) -> Starter:
    return Starter(name=person.name, ids=list(person.ids), places=sorted(map(list, person.places)), is_owner=is_owner)


def others(team: Team, starters: Sequence[Starter], names: Sequence[str]) -> list[str]:
    """Give those of these people who have not started it."""
    return [name for name in names if not access.is_among(starters, team.people[name])]


def check_quorum(team: Team, route: Route, people: Sequence[str], starters: Sequence[Starter], quorum: int) -> None:
    """Refuse a question for which too few are left of the `people` whom it could ask."""
    if not starters:
        return
    left = others(team, starters, people)
    if len(left) >= quorum:
        return
    names = " and ".join(starter["name"] for starter in starters)
    problem = "nobody is left to ask"
    if left:
        problem = f"its quorum of {quorum} cannot be met by {', '.join(left)}"
    fix = "The operator must add someone to the route's `ask`, `escalate` or Slack group."
    if len(others(team, starters, route.everyone)) >= quorum:
        fix = "Leave out `to`, or name someone else."
    raise invalid(f"The route `{route.name}` forbids self-approval. {names} started this, so {problem}. {fix}")


def key_owner(team: Team, question: Question) -> str | None:
    """Name the owner of the key that asked, where the route forbids self-approval."""
    owners = [starter for starter in question.rules.get("starters", ()) if starter["is_owner"]]
    return " and ".join(_name_now(team, owner) for owner in owners) or None


def requester(team: Team, question: Question) -> str | None:
    """Name whoever the caller says has started a question, unless that is the key's owner who is named already."""
    if "starters" not in question.rules:
        return question.rules.get("requested_by")
    return next((_name_now(team, each) for each in question.rules["starters"] if not each["is_owner"]), None)


def _name_now(team: Team, starter: Starter) -> str:
    person = team.with_id(starter["ids"][0])
    return person.name if person else starter["name"]
