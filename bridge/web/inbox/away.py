"""The inbox's page for going away and coming back."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from bridge.web.auth import Session, SignedIn
from bridge.web.inbox.page import render
from bridge.web.services import Services
from channels.values import Receipt


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/inbox", include_in_schema=False)

    async def draw(session: Session, receipt: Receipt | None = None, duration: str = "") -> Response:
        status = 422 if receipt and receipt.kind == "unclear" else 200
        return await render(services, session, "away", status, receipt=receipt, duration=duration)

    @router.get("/away")
    async def show(session: SignedIn) -> Response:
        return await draw(session)

    @router.post("/away")
    async def go_away(request: Request, session: SignedIn) -> Response:
        duration = str((await request.form(max_files=0)).get("duration", ""))
        receipt = await services.host.go_away(session.sender, duration)
        if receipt.kind == "noted":  # so that a reload does not start the time again
            return RedirectResponse("/inbox/away", 303)
        return await draw(session, receipt, duration)

    @router.post("/back")
    async def come_back(session: SignedIn) -> Response:
        await services.host.come_back(session.sender)
        return RedirectResponse("/inbox", 303)

    return router
