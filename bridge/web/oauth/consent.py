"""The page on which a person who is signed in connects a client as an agent."""

import itertools
import re
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse
from mcp.server.auth.provider import construct_redirect_uri
from pydantic import AnyUrl

from bridge.core import access, connections
from bridge.core.errors import Refusal, invalid
from bridge.core.team import DEFAULT_ROUTE
from bridge.core.transaction import Tx
from bridge.web import pages
from bridge.web.answer import forms
from bridge.web.auth import Session, SignedIn, TurnedAway
from bridge.web.inbox.page import render
from bridge.web.oauth import clients
from bridge.web.oauth.provider import Asked
from bridge.web.services import Services
from channels.text.plain import storable
from storage.queries import keys


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/inbox/connect", include_in_schema=False, dependencies=[Depends(_not_framed)])
    core = services.core

    def unsealed(request: Request) -> Asked:
        claims = core.tokens.unseal("consent", request.query_params.get("request", ""), core.clock())
        if claims is None:
            raise invalid("This request to connect has run out. Start again from the program that you are connecting.")
        return Asked(**claims)

    def back_to_client(asked: Asked, **outcome: str) -> Response:
        address = construct_redirect_uri(asked.redirect, **outcome, state=asked.state, iss=core.policy.base_url)
        return RedirectResponse(address, 303, {"Cache-Control": "no-store"})

    async def page(session: Session, asked: Asked, status: int = 200, **entered: Any) -> Response:
        redirect = AnyUrl(asked.redirect)
        is_web = redirect.scheme in ("http", "https")
        values = await core.read(_proposed, session, asked) | {"problem": "", "asked": asked} | entered
        values["leads_to"] = redirect.host if is_web else f"the app that opens {redirect.scheme}: links"
        values["is_local"] = clients.is_loopback(redirect) or not is_web
        response = await render(services, session, "connect", status, **values)
        # A browser applies form-action to every redirect that follows the form, and those are the client's.
        policy = response.headers["Content-Security-Policy"]
        response.headers["Content-Security-Policy"] = policy.replace("form-action 'self'; ", "")
        return response

    @router.get("")
    async def show(request: Request, session: SignedIn) -> Response:
        return await page(session, unsealed(request))

    @router.post("")
    async def decide(request: Request, session: SignedIn) -> Response:
        asked, form = unsealed(request), await request.form(max_files=0)
        if forms.text_of(form, "do") != "allow":
            return back_to_client(asked, error="access_denied", error_description="The person did not agree.")
        name, chosen = forms.text_of(form, "name").strip(), list(dict.fromkeys(map(str, form.getlist("route"))))

        def agree(tx: Tx) -> str:
            key = connections.connect(tx, session.person, asked.identity, asked.client_name, storable(name), chosen)
            return connections.new_code(tx, key, asked.client_hash, services.settings.mcp_url, asdict(asked))

        try:
            return back_to_client(asked, code=await core.write(agree))
        except Refusal as refusal:
            return await page(session, asked, 422, problem=refusal.message, name=name, chosen=chosen)

    return router


async def _not_framed(request: Request) -> None:
    if request.headers.get("sec-fetch-dest") in ("iframe", "frame", "embed", "object"):
        raise TurnedAway(pages.message("Refused", "This page cannot be used inside another.", 403))


def _proposed(tx: Tx, session: Session, asked: Asked) -> dict[str, Any]:
    """Give the form as it first stands: a free name, and the routes that this client had or else the usual one."""
    earlier = next((key for key in connections.owned_by(tx, session.person) if key.client == asked.identity), None)
    routes = access.routes_of(tx.team, session.person)
    stem = "-".join(re.findall("[a-z0-9]+", asked.client_name.lower()))[:40] or "agent"
    names = (f"{stem}-{n}" if n > 1 else stem for n in itertools.count(1))
    chosen = earlier.routes if earlier else [DEFAULT_ROUTE] if DEFAULT_ROUTE in routes else routes[:1]
    name = next(name for name in names if keys.find(tx.conn, name) is None)
    is_barred = earlier is not None and connections.is_barred(earlier)
    return {"earlier": earlier, "is_barred": is_barred, "routes": routes, "chosen": chosen, "name": name}
