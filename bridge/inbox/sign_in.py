"""The links that sign a person in to the inbox, and the sessions that they start."""

import secrets
from typing import Literal

from bridge.core import outbox
from bridge.core.team import Person
from bridge.core.transaction import Core, Tx
from channels import traits
from storage.queries import marks

SIGN_IN_SECONDS = 900
SESSION_SECONDS = 7 * 86_400


def sign_in_link(core: Core, person: Person) -> str:
    return f"{core.policy.base_url}/inbox/sign-in/{_seal(core, 'sign-in', person, SIGN_IN_SECONDS)}"


def new_session(core: Core, person: Person) -> str:
    return _seal(core, "session", person, SESSION_SECONDS)


def _seal(core: Core, purpose: str, person: Person, seconds: float) -> str:
    return core.tokens.seal(
        purpose, {"person": person.name, "nonce": secrets.token_urlsafe(12)}, core.clock() + seconds
    )


async def holder_of(core: Core, purpose: Literal["sign-in", "session"], sealed: str) -> tuple[Person, str] | None:
    """Find who a link or a session is for, and its nonce, unless it has run out, is spent, or they have left."""
    claims = core.tokens.unseal(purpose, sealed, core.clock())
    person = core.team.find(claims["person"]) if claims else None
    if claims is None or person is None or await core.read(_is_spent, claims["nonce"]):
        return None
    return person, claims["nonce"]


def _is_spent(tx: Tx, nonce: str) -> bool:
    return marks.find(tx.conn, f"spent:{nonce}") is not None


def spend(tx: Tx, nonce: str) -> bool:
    """Use up a link or a session, and say whether it was still good."""
    return marks.first_time(tx.conn, f"spent:{nonce}", tx.now)


def send_link(tx: Tx, address: str) -> None:
    """Queue a link for whoever has this address.

    Anyone can ask for this, so it is at most one a minute, and goes to the address that the team has for them.
    """
    for channel in (name for name in tx.policy.channels if traits(name).sends_sign_in_links):
        person = tx.team.at(channel, address)
        to = person and person.addresses.get(channel)
        if person and to and marks.first_time(tx.conn, f"sign-in:{person.name}:{tx.now // 60}", tx.now):
            outbox.queue(
                tx,
                outbox.SIGN_IN,
                person.name,
                outbox.lane(channel, to, paced=False),
                outbox.SignInJob(person=person.name),
            )
