"""The inbox's Keys page, for a person with the role `admin`."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from bridge.admin import keys
from bridge.admin.operation import NoArguments
from bridge.core import roles
from bridge.core.arguments import parse
from bridge.core.errors import Refusal
from bridge.core.transaction import Tx
from bridge.web.answer.forms import text_of
from bridge.web.auth import Session, SignedIn
from bridge.web.errors import STATUS
from bridge.web.inbox.page import render
from bridge.web.services import Services

# `admin` is not among them: such a key would go on working after its maker had lost the role.
_BLANK_FORM = {"name": "", "owner": "", "tools": "all", "maxHold": ""}


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/inbox", include_in_schema=False)
    core = services.core

    async def draw(session: Session, status: int = 200, **shown: Any) -> Response:
        def load(tx: Tx) -> dict[str, Any]:
            roles.require_admin(tx.team, session.sender)
            listed = keys.listed(tx, NoArguments())["items"]
            return {
                "working": [key for key in listed if key["state"] == "working"],
                "ended": [key for key in listed if key["state"] != "working"],
                "routes": list(tx.team.routes),
                "people": list(tx.team.people),
            }

        usual: dict[str, Any] = {"added": None, "revoked": "", "problem": "", "wanted": _BLANK_FORM | {"routes": []}}
        return await render(services, session, "keys", status, **await core.read(load), **usual | shown)

    @router.get("/keys")
    async def listing(session: SignedIn, revoked: str = "") -> Response:
        """`revoked` names what has just been ended. It is confirmed only if it is so."""
        return await draw(session, revoked=revoked)

    @router.post("/keys")
    async def add(request: Request, session: SignedIn) -> Response:
        """Show the new key in this response alone, so that it is in no address and is stored nowhere."""
        form = await request.form(max_files=0)
        wanted = {name: text_of(form, name) for name in _BLANK_FORM} | {"routes": form.getlist("route")}

        def store(tx: Tx) -> keys.AddedKey:
            return keys.add(tx, roles.require_admin(tx.team, session.sender), parse(keys.NewKey, wanted))

        try:
            added = await core.write(store)
        except Refusal as refusal:
            return await draw(session, STATUS[refusal.code], problem=refusal.message, wanted=wanted)
        return await draw(session, added=added)

    @router.post("/keys/{name}/revoke")
    async def revoke(session: SignedIn, name: str) -> Response:
        def end(tx: Tx) -> keys.Key:
            return keys.revoke(tx, roles.require_admin(tx.team, session.sender), parse(keys.Named, {"name": name}))

        ended = await core.write(end)
        return RedirectResponse(f"/inbox/keys?revoked={ended['name']}", 303)

    return router
