"""What one person has waiting, and the links that sign them in to see it."""

import secrets

from bridge.core import outbox
from bridge.core.team import Person
from bridge.core.transaction import Core, Tx
from bridge.questions import routing
from channels.values import Sender
from storage.models import Question
from storage.queries import marks, questions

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


def mail_sign_in_link(tx: Tx, address: str) -> None:
    """Anyone can ask for this, so it is at most one mail a minute, to the address that the team has for them."""
    person = tx.team.find(address) if "@" in address and "email" in tx.policy.channels else None
    if person and person.email and marks.first_time(tx.conn, f"sign-in:{person.name}:{tx.now // 60}", tx.now):
        outbox.queue(tx, "sign_in", person.name, outbox.lane("email", person.email), {"person": person.name})
