"""The inbox's Sessions tab: the agent programs' sessions on a person's routes."""

import math
import secrets

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from bridge.core.signing import hash_secret
from bridge.sessions import people
from bridge.web.answer.forms import Filled
from bridge.web.auth import Session, SignedIn
from bridge.web.inbox.page import Page, render
from bridge.web.services import Services
from channels.session_values import Instruct
from channels.values import Receipt

PAGE = 30
_STATUS = {"unclear": 422, "refused": 403}


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/inbox", include_in_schema=False)

    async def draw(session: Session, page: int, receipt: Receipt | None = None, unsent: str = "") -> Response:
        listed = await services.core.read(people.listed, session.sender, PAGE, (page - 1) * PAGE)
        status = _STATUS.get(receipt.kind, 200) if receipt else 200
        return await render(
            services,
            session,
            "sessions",
            status,
            listed=listed,
            page=page,
            pages=math.ceil(listed.count / PAGE),
            form=secrets.token_hex(12),
            receipt=receipt,
            unsent=unsent,
        )

    @router.get("/sessions")
    async def listing(session: SignedIn, page: Page = 1) -> Response:
        return await draw(session, page)

    @router.post("/sessions/{ref}")
    async def act(request: Request, session: SignedIn, ref: str, page: Page = 1) -> Response:
        """What was done shows in the session's own row, so only what was not done gets a receipt."""
        filled = Filled.read(await request.form(max_files=0))
        action = filled.session_action or _instruction(filled)
        receipt = await services.host.act_on_session(ref, session.sender, action)
        if receipt.kind in ("noted", "ignored"):
            return RedirectResponse(f"/inbox/sessions?page={page}#{ref}", 303)
        return await draw(session, page, receipt, filled.comment)

    return router


def _instruction(filled: Filled) -> Instruct:
    """Name an instruction by its form and its words. Back brings a form back, and other words in it are no copy."""
    if filled.form is None:
        return Instruct(filled.comment)
    return Instruct(filled.comment, hash_secret(ascii([filled.form, filled.comment])))
