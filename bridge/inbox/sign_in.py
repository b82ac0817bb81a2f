"""The links that sign a person in to the inbox, and the sessions that they start."""

import secrets
from dataclasses import dataclass
from typing import Literal

from bridge.core import outbox
from bridge.core.team import Person
from bridge.core.transaction import Core, Tx
from channels import traits
from storage.queries import marks

SIGN_IN_SECONDS = 900
START_UP_SECONDS = 86_400
SESSION_SECONDS = 7 * 86_400


@dataclass(frozen=True, slots=True)
class Holder:
    """Who a link or a session is for."""

    person: Person
    nonce: str
    then: str | None  # the page that a link leads on to
    at_once: bool  # the link signs in with no button. It is printed at a terminal, where no scanner fetches it


def sign_in_link(
    core: Core, person: Person, *, then: str | None = None, at_once: bool = False, seconds: float = SIGN_IN_SECONDS
) -> str:
    more = {name: value for name, value in (("then", then), ("at_once", at_once)) if value}
    return f"{core.policy.base_url}/inbox/sign-in/{_seal(core, 'sign-in', person, seconds, **more)}"


def new_session(core: Core, person: Person) -> str:
    return _seal(core, "session", person, SESSION_SECONDS)


def _seal(core: Core, purpose: str, person: Person, seconds: float, **more: object) -> str:
    claims = {"person": person.name, "nonce": secrets.token_urlsafe(12), **more}
    return core.tokens.seal(purpose, claims, core.clock() + seconds)


async def holder_of(core: Core, purpose: Literal["sign-in", "session"], sealed: str) -> Holder | None:
    """Find who a link or a session is for, unless it has run out, is spent, or they have left."""
    claims = core.tokens.unseal(purpose, sealed, core.clock())
    person = core.team.find(claims["person"]) if claims else None
    if claims is None or person is None or await core.read(_is_spent, claims["nonce"]):
        return None
    return Holder(person, claims["nonce"], claims.get("then"), claims.get("at_once", False))


def _is_spent(tx: Tx, nonce: str) -> bool:
    return marks.find(tx.conn, f"spent:{nonce}") is not None


def spend(tx: Tx, nonce: str) -> bool:
    """Use up a link or a session, and say whether it was still good."""
    return marks.first_time(tx.conn, f"spent:{nonce}", tx.now)


def send_link(tx: Tx, address: str, then: str) -> None:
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
                outbox.SignInJob(person=person.name, next=then),
            )
