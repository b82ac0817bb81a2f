"""What a person's `role` adds in the inbox. It never puts them on a route, so `access` still guards each answer."""

from bridge.core import access
from bridge.core.actors import Actor
from bridge.core.errors import Refusal
from bridge.core.team import Role, Team
from channels.values import Sender
from storage.models import Question


def role_of(team: Team, sender: Sender) -> Role | None:
    """Give the role of someone who is signed in. In Slack or by mail, nobody has one."""
    person = team.behind(sender) if sender.via == "web" else None
    return person.role if person else None


def visible_routes(team: Team, sender: Sender) -> list[str]:
    """List the routes that someone may look at. Use it for reading only."""
    if role_of(team, sender):
        return [*team.routes, *team.former_routes]
    return access.readable_routes(team, sender)


def may_see_question(team: Team, sender: Sender, question: Question) -> bool:
    """Say whether someone may look at a question. No role opens one that is only for a session's owner."""
    if role_of(team, sender) and question.only_for is None:
        return True
    return access.may_read_question(team, sender, question)


def is_admin(team: Team, sender: Sender) -> bool:
    return role_of(team, sender) == "admin"


def require_admin(team: Team, sender: Sender) -> Actor:
    person = team.behind(sender)
    if person is None or not is_admin(team, sender):
        raise Refusal("forbidden", 'Only someone with role = "admin" in the team file can manage keys.')
    return Actor(person.name, "web")
