"""Signing in to the inbox. An agent's key has no part in it."""

import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import FormData

from bridge.core.signing import same
from bridge.core.team import Person
from bridge.core.transaction import Core
from bridge.inbox import sign_in
from bridge.web import forms, pages
from bridge.web.services import Services
from channels.values import Sender
from storage.queries import marks

COOKIE = "askbridge_session"
SESSION_SECONDS = 7 * 86_400


class TurnedAway(Exception):
    def __init__(self, response: Response) -> None:
        self.response = response


@dataclass(frozen=True, slots=True)
class Session:
    person: Person
    id: str
    csrf: str

    @property
    def sender(self) -> Sender:
        return Sender("web", self.person.name)


def _sign_in_page(status: int, notice: str = "") -> Response:
    return pages.inbox_page("sign_in.html", status, notice=notice, name=None)


async def _claims(core: Core, purpose: str, sealed: str) -> tuple[Person, str] | None:
    """Who a link or cookie is for, unless it has run out, was used up, or they have left the team."""
    claims = core.tokens.unseal(purpose, sealed, core.clock())
    person = core.team.find(claims["person"]) if claims else None
    if (
        claims is None
        or person is None
        or await core.read(lambda tx: bool(marks.find(tx.conn, f"spent:{claims['nonce']}")))
    ):
        return None
    return person, claims["nonce"]


async def session_of(core: Core, request: Request) -> Session:
    found = await _claims(core, "session", request.cookies.get(COOKIE, ""))
    if found is None:
        raise TurnedAway(_sign_in_page(401))
    return Session(*found, csrf=core.tokens.derive("csrf", found[1]))


def _refuse_other_origins(core: Core, request: Request) -> None:
    origin = request.headers.get("origin")
    ours = origin is None or origin == core.policy.base_url or urlsplit(origin).netloc == request.headers.get("host")
    if not ours or request.headers.get("sec-fetch-site", "same-origin") not in ("same-origin", "none"):
        raise TurnedAway(pages.message("Refused", "This form was sent from another site.", 403))


async def posted(core: Core, request: Request) -> tuple[Session, FormData]:
    _refuse_other_origins(core, request)
    session, form = await session_of(core, request), await request.form(max_files=0)
    if not same(forms.text_of(form, "csrf"), session.csrf):
        raise TurnedAway(pages.message("Refused", "This form is out of date. Go back, reload, and try again.", 403))
    return session, form


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/inbox", include_in_schema=False)
    core = services.core
    spent = "That link has been used or has run out."

    @router.api_route("/sign-in/{link}", methods=["GET", "HEAD"])
    async def show_link(link: str) -> Response:
        """A scanner fetches this too, so it only shows a button."""
        found = await _claims(core, "sign-in", link)
        return pages.inbox_page("sign_in.html", notice="", name=found[0].name) if found else _sign_in_page(401, spent)

    @router.post("/sign-in/{link}")
    async def use_link(request: Request, link: str) -> Response:
        _refuse_other_origins(core, request)
        found = await _claims(core, "sign-in", link)
        if found is None or not await core.write(lambda tx: marks.first_time(tx.conn, f"spent:{found[1]}", tx.now)):
            return _sign_in_page(401, spent)
        claims = {"person": found[0].name, "nonce": secrets.token_urlsafe(12)}
        response = RedirectResponse("/inbox", 303)
        cookie, secure = (
            core.tokens.seal("session", claims, core.clock() + SESSION_SECONDS),
            core.policy.base_url.startswith("https"),
        )
        response.set_cookie(
            COOKIE, cookie, SESSION_SECONDS, path="/inbox", secure=secure, httponly=True, samesite="lax"
        )
        return response

    @router.post("/sign-in")
    async def mail_a_link(request: Request) -> Response:
        _refuse_other_origins(core, request)
        await core.write(sign_in.mail_sign_in_link, forms.text_of(await request.form(max_files=0), "email").strip())
        return _sign_in_page(200, "If that address is on the team, a link is on its way.")

    @router.post("/sign-out")
    async def sign_out(request: Request) -> Response:
        session, _ = await posted(core, request)
        await core.write(lambda tx: marks.first_time(tx.conn, f"spent:{session.id}", tx.now))
        response = _sign_in_page(200, "You are signed out.")
        response.delete_cookie(COOKIE, path="/inbox")
        return response

    return router
