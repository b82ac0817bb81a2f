"""The links that sign a person in to the inbox, and the sessions that they start."""

import secrets
from dataclasses import dataclass
from typing import Literal

from bridge.core import outbox
from bridge.core.team import Person
from bridge.core.transaction import Core, Tx
from channels import traits
from channels.text.plain import storable
from storage.queries import locks, marks, sign_ins, state

SIGN_IN_SECONDS = 900
START_UP_SECONDS = 86_400
SESSION_SECONDS = 7 * 86_400
QUICK_LINKS, SLOW_LINK_SECONDS = 5, 3 * 3_600
LONGEST_PAGE_IN_A_LINK = 1_000
SCOPE = locks.named("sign-ins")  # of the writes that send and spend links
_ALL_ENDED, _KEPT_PAGE = "sessions_ended", "page:"


@dataclass(frozen=True, slots=True)
class Holder:
    """Who a link or a session is for."""

    person: Person
    nonce: str
    then: str | None  # the page that a link leads on to
    at_once: bool  # the link signs in with no button. It is printed at a terminal, where no scanner fetches it


def sign_in_link(
    core: Core,
    person: Person,
    *,
    sent_to: tuple[str, str] | None = None,
    then: str | None = None,
    at_once: bool = False,
    seconds: float = SIGN_IN_SECONDS,
) -> str:
    """Make a link for whoever has the channel and address `sent_to`, or else this person's first.

    It does not hold their id, since a command may make it for someone whom the server has not yet given one.
    """
    more = {name: value for name, value in (("then", then), ("at_once", at_once)) if value}
    sealed = _seal(core, "sign-in", seconds, place=sent_to or next(iter(person.addresses.items())), **more)
    return f"{core.policy.base_url}/inbox/sign-in/{sealed}"


def new_session(core: Core, person: Person) -> str:
    return _seal(core, "session", SESSION_SECONDS, id=person.ids[0])


def _seal(core: Core, purpose: str, seconds: float, **claims: object) -> str:
    return core.tokens.seal(
        purpose, {"nonce": secrets.token_urlsafe(12), "at": core.clock(), **claims}, core.clock() + seconds
    )


async def holder_of(core: Core, purpose: Literal["sign-in", "session"], sealed: str) -> Holder | None:
    """Find who a link or a session is for, unless it has run out, is spent, or they have left."""
    claims = core.tokens.unseal(purpose, sealed, core.clock()) or {}
    person = core.team.at(*claims["place"]) if "place" in claims else core.team.with_id(claims.get("id", ""))
    if person is None or await core.read_at_once(_has_ended, claims["nonce"], claims["at"]):
        return None
    return Holder(person, claims["nonce"], claims.get("then"), claims.get("at_once", False))


def _has_ended(tx: Tx, nonce: str, made_at: float) -> bool:
    is_spent = marks.is_set(tx.conn, f"spent:{nonce}")
    return is_spent or made_at < state.get(tx.conn, _ALL_ENDED).get("at", 0)


def end_all(tx: Tx) -> None:
    """End every session and link that has been made so far."""
    state.put(tx.conn, _ALL_ENDED, {"at": tx.now})


def spend(tx: Tx, nonce: str) -> bool:
    """Use up a link or a session, and say whether it was still good."""
    return marks.first_time(tx.conn, f"spent:{nonce}", tx.now)


def send_link(tx: Tx, address: str, then: str, delivery: str | None = None) -> bool:
    """Queue a link for whoever has this address. Anyone can ask, so it goes to the address that the team has for them.

    With a `delivery`, it was asked for on that card's page, and `then` is that page's query. Says
    whether one was queued.
    """
    for channel in (name for name in tx.policy.channels if traits(name).sends_sign_in_links):
        person = tx.team.at(channel, address)
        to = person and person.addresses.get(channel)
        if person and to and (seconds := _allow_link(tx, person, from_card=bool(delivery))):
            job = outbox.SignInJob(person=person.name, next=_shortened(tx, then), seconds=seconds)
            if delivery:
                job["delivery"] = delivery
            outbox.queue(tx, outbox.SIGN_IN, person.name, outbox.lane(channel, to, paced=False), job)
            return True
    return False


def _allow_link(tx: Tx, person: Person, *, from_card: bool) -> int | None:
    """Say for how long a link that is sent now works, if one may be sent.

    Past a few in a day, links come seldom, and each works until the next. So someone who keeps asking in a person's
    name cannot fill their mailbox, and cannot lock them out either.
    """
    sent = sign_ins.sent_since(tx.conn, person.ids[0], tx.now - 86_400, from_card=from_card)
    pause = 60 if len(sent) < QUICK_LINKS else SLOW_LINK_SECONDS
    if sent and tx.now - sent[-1] < pause:
        return None
    sign_ins.add_request(tx.conn, person_id=person.ids[0], from_card=from_card, at=tx.now)
    if len(sent) + 1 < QUICK_LINKS:
        return SIGN_IN_SECONDS
    return SLOW_LINK_SECONDS + SIGN_IN_SECONDS


def use_link(tx: Tx, holder: Holder) -> str | None:
    """Use up a link, and give the page that it leads to, or None if it was spent. Its person may ask for more again."""
    if not spend(tx, holder.nonce):
        return None
    sign_ins.forget_requests(tx.conn, holder.person.ids[0])
    then = holder.then or ""
    if then.startswith(_KEPT_PAGE) and (kept := sign_ins.find_page(tx.conn, then)):
        return kept.address
    return then


def _shortened(tx: Tx, page: str) -> str:
    """Store an address that would make a link too long for a mail client or a proxy, and give its name."""
    if len(page) <= LONGEST_PAGE_IN_A_LINK:
        return page
    name = _KEPT_PAGE + secrets.token_hex(8)
    sign_ins.add_page(tx.conn, name=name, address=storable(page), at=tx.now)
    return name
