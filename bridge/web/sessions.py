"""Signing in to the inbox, and out of it."""

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import FileResponse, RedirectResponse

from bridge.inbox import sign_in
from bridge.web import forms, pages
from bridge.web.auth import COOKIE, SignedIn, same_origin
from bridge.web.services import Services

_SPENT = "That link has been used or has run out."


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/inbox", include_in_schema=False, dependencies=[Depends(same_origin)])
    core = services.core

    @router.api_route("/sign-in/{link}", methods=["GET", "HEAD"])
    async def show_link(link: str) -> Response:
        """Show only a button, since a scanner fetches this too."""
        found = await sign_in.holder_of(core, "sign-in", link)
        return pages.sign_in(name=found[0].name) if found else pages.sign_in(401, _SPENT)

    @router.post("/sign-in/{link}")
    async def use_link(link: str) -> Response:
        found = await sign_in.holder_of(core, "sign-in", link)
        if found is None or not await core.write(sign_in.spend, found[1]):
            return pages.sign_in(401, _SPENT)
        response, secure = RedirectResponse("/inbox", 303), core.policy.base_url.startswith("https")
        cookie, seconds = sign_in.new_session(core, found[0]), sign_in.SESSION_SECONDS
        response.set_cookie(COOKIE, cookie, seconds, path="/inbox", secure=secure, httponly=True, samesite="lax")
        return response

    @router.post("/sign-in")
    async def mail_a_link(request: Request) -> Response:
        await core.write(sign_in.send_link, forms.text_of(await request.form(max_files=0), "email").strip())
        return pages.sign_in(200, "If that address is on the team, a link is on its way.")

    @router.post("/sign-out")
    async def sign_out(session: SignedIn) -> Response:
        await core.write(sign_in.spend, session.id)
        response = pages.sign_in(200, "You are signed out.")
        response.delete_cookie(COOKIE, path="/inbox")
        return response

    @router.get("/live.js")
    async def script() -> Response:
        headers = {"Cache-Control": "no-cache"}
        return FileResponse(pages.FOLDER / "live.js", media_type="text/javascript", headers=headers)

    return router
