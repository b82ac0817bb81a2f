"""What one person has waiting, and the links that sign them in to see it."""

import secrets

from bridge.core import routing
from bridge.core.context import Core, Tx
from bridge.core.team import Person
from channels.base import Sender
from storage import questions
from storage.models import Question

MOST_OPEN = 500
SIGN_IN_SECONDS = 900


def routes_of(tx: Tx, sender: Sender) -> list[str]:
    return tx.team.routes_of(tx.team.find(sender.address), full_member=sender.full_member)


def open_for(tx: Tx, sender: Sender) -> list[Question]:
    """What they may answer: blocking questions first, then the oldest."""
    found = questions.open_on(tx.conn, routes_of(tx, sender), MOST_OPEN)
    theirs = [question for question in found if routing.person_for(tx, question, sender)]
    return sorted(theirs, key=lambda question: question.urgency != "blocking")


def sign_in_link(core: Core, person: Person) -> str:
    claims = {"person": person.name, "nonce": secrets.token_urlsafe(12)}
    return f"{core.policy.base_url}/inbox/sign-in/{core.tokens.seal('sign-in', claims, core.clock() + SIGN_IN_SECONDS)}"
