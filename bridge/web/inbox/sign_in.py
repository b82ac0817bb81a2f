"""Signing in to the inbox, and out of it."""

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from bridge.inbox import sign_in
from bridge.web import auth, pages
from bridge.web.answer import forms
from bridge.web.auth import COOKIE, SignedIn
from bridge.web.services import Services

_SPENT = "That link has been used or has run out."


def routes(services: Services) -> APIRouter:
    router = APIRouter(include_in_schema=False, dependencies=[Depends(auth.same_origin)])
    core = services.core

    @router.api_route("/", methods=["GET", "HEAD"])
    async def root() -> Response:
        return RedirectResponse("/inbox", 303)

    @router.api_route("/inbox/sign-in/{link}", methods=["GET", "HEAD", "POST"])
    async def follow_link(request: Request, link: str) -> Response:
        """Show only a button at first, since a scanner fetches a link that was mailed."""
        holder = await sign_in.holder_of(core, "sign-in", link)
        if holder and request.method != "POST" and not (holder.at_once and request.method == "GET"):
            return pages.sign_in(holder.person.name)
        then = await core.write_about(sign_in.SCOPE, sign_in.use_link, holder) if holder else None
        if holder is None or then is None:
            if request.method == "GET" and await auth.session_of(request):
                return RedirectResponse("/inbox", 303)
            return auth.sign_in_page(request, 401, _SPENT)
        wanted = then if then not in ("", "/inbox") else auth.wanted_page(request)
        response = RedirectResponse(auth.own_page(wanted), 303)
        auth.set_cookie(response, core, COOKIE, sign_in.new_session(core, holder.person), sign_in.SESSION_SECONDS)
        auth.keep_wanted_page(response, core, "")
        return response

    @router.get("/inbox/sign-in")
    async def ask_for_an_address(request: Request) -> Response:
        return auth.sign_in_page(request, 200)

    @router.post("/inbox/sign-in")
    async def mail_a_link(request: Request) -> Response:
        form = await request.form(max_files=0)
        wanted = auth.own_page(forms.text_of(form, "next"))
        await core.write_about(sign_in.SCOPE, sign_in.send_link, forms.text_of(form, "email").strip(), wanted)
        where = "is printed in the server's terminal" if core.policy.is_local else "is on its way"
        notice = f"If that address is on the team, a link {where}. {pages.HOW_OFTEN}"
        return auth.sign_in_page(request, 200, notice, wanted)

    @router.post("/inbox/sign-out")
    async def sign_out(request: Request, session: SignedIn) -> Response:
        await core.write_about(sign_in.SCOPE, sign_in.spend, session.id)
        wanted = auth.own_page(forms.text_of(await request.form(max_files=0), "next"))
        is_card = wanted.startswith("/a/")
        response = RedirectResponse(wanted, 303) if is_card else auth.sign_in_page(request, 200, "You are signed out.")
        response.delete_cookie(COOKIE)
        return response

    @router.get("/inbox/live.js")
    async def script() -> Response:
        headers = {"Cache-Control": "no-cache"}
        return Response(pages.SCRIPT, media_type="text/javascript", headers=headers)

    return router
