"""The inbox's Grants tab: the grants on a person's routes, and the agents that they have connected."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import RedirectResponse

from bridge.approvals.granting import grants
from bridge.core import access, connections, events, roles
from bridge.core.errors import Refusal
from bridge.core.transaction import Tx
from bridge.inbox import open_questions
from bridge.web.auth import Session, SignedIn
from bridge.web.inbox.page import Page, render
from bridge.web.services import Services
from storage.queries.replies import form_receipts

PAGE = 30


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/inbox", include_in_schema=False)
    core = services.core

    @router.get("/grants")
    async def in_force(
        session: SignedIn,
        revoked: Annotated[str, Query(pattern=r"^(Q-\d+)?$")] = "",
        disconnected: str = "",
        page: Page = 1,
    ) -> Response:
        """`revoked` and `disconnected` name what has just been ended. Each is confirmed only if it is so."""

        def load(tx: Tx) -> dict[str, Any]:
            routes = roles.visible_routes(tx.team, session.sender)
            is_admin = roles.is_admin(tx.team, session.sender)
            theirs = grants.listed(tx, routes, (page - 1) * PAGE, PAGE + 1)
            told = form_receipts.find(tx.conn, _told_key(session, revoked))
            ended = [key.name for key in connections.owned_by(tx, session.person) if key.revoked_at is not None]
            return {
                "grants": theirs[:PAGE],
                "may_revoke_on": routes if is_admin else access.readable_routes(tx.team, session.sender),
                "page": page,
                "has_more": len(theirs) > PAGE,
                "connected": connections.in_use(tx, session.person),
                "oauth_is_on": services.settings.mcp_oauth,
                "revoked": told.message if told else "",
                "disconnected": disconnected if disconnected in ended else "",
            }

        return await render(services, session, "grants", **await core.read(load))

    @router.post("/agents/{name}/revoke")
    async def disconnect(session: SignedIn, name: str) -> Response:
        def end(tx: Tx) -> None:
            key = next((key for key in connections.owned_by(tx, session.person) if key.name == name), None)
            if key is None:
                raise Refusal("not_found", "You have connected no such agent.")
            connections.disconnect(tx, session.person, key)

        await core.write(end)
        return RedirectResponse(f"/inbox/grants?disconnected={name}", 303)

    @router.post("/grants/{name}/revoke")
    async def revoke(session: SignedIn, name: str, page: Page = 1) -> Response:
        def end(tx: Tx) -> str:
            find = open_questions.visible if roles.is_admin(tx.team, session.sender) else open_questions.to_act_on
            question = find(tx, session.sender, name)
            receipt = grants.revoke(tx, question, session.person.name)
            key = _told_key(session, events.ref(question))
            if form_receipts.find(tx.conn, key) is None:  # a second tap shows what the first one did
                form_receipts.add(
                    tx.conn, key=key, question_id=question.id, kind=receipt.kind, message=receipt.message, words=""
                )
            return events.ref(question)

        return RedirectResponse(f"/inbox/grants?revoked={await core.write(end)}&page={page}", 303)

    return router


def _told_key(session: Session, ref: str) -> str:
    return f"revoked:{session.id}:{ref}"
