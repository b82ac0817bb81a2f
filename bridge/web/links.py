"""The answer page, which a card's reply token opens. Scanners fetch every link, so only a POST changes anything."""

import asyncio

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from bridge.questions import letters, sent_forms
from bridge.web import files, forms, pages
from bridge.web.forms import Drawn, Filled
from bridge.web.services import Services
from channels.values import Receipt, Sender, SentCard


def routes(services: Services) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    host = services.host

    async def render(sent: SentCard, token: str, filled: Filled, receipt: Receipt | None) -> Response:
        admitted = await host.admit(sent.prompt.id, _sender(sent))
        if admitted.kind == "refused" or admitted.prompt is None:
            return pages.message("Not for you any more", admitted.message, 403, unsent=filled.text)
        read_back = next((each for each in sent.read_backs if each.id == filled.read_back), None)
        if filled.read_back and not (read_back or receipt or admitted.prompt.outcome):
            receipt = Receipt("closed", f"{sent.prompt.ref} is still open. {letters.NONE_WAITS}")
        drawn = Drawn(prompt=admitted.prompt, timezone=sent.timezone, url=f"/a/{token}", filled=filled, receipt=receipt)
        name = "read_back.html" if read_back and not receipt else "answer.html"
        return await asyncio.to_thread(pages.page, name, drawn.status, drawn=drawn, read_back=read_back)

    @router.api_route("/a/{token}", methods=["GET", "HEAD"])
    async def show(request: Request, token: str) -> Response:
        sent, query = await host.by_token(token), request.query_params
        if sent is None:
            return pages.unknown_link()
        receipt = None
        if form := query.get("sent"):
            receipt = await services.core.read_by_key(sent_forms.receipt_of, sent.prompt.id, _sender(sent), form)
        preset = Filled(query.get("do", ""), forms.choices_of(query.getlist("o")), read_back=query.get("r", ""))
        return await render(sent, token, preset, receipt)

    @router.post("/a/{token}")
    async def answer(request: Request, token: str) -> Response:
        filled = request.state.filled = Filled.read(await request.form(max_files=0))
        sent = await host.by_token(token)
        if sent is None:
            return pages.unknown_link()
        reply = filled.reply(sent.prompt, _sender(sent), sent.delivery_id)
        receipt = await host.submit(reply) if reply else forms.NO_ACTION
        if filled.leads_on(receipt):
            return RedirectResponse(f"/a/{token}?sent={filled.form}#answer", 303)
        return await render(sent, token, forms.still_filled(filled, receipt), receipt)

    @router.api_route("/a/{token}/files/{file_id}", methods=["GET", "HEAD"])
    async def file(token: str, file_id: str) -> Response:
        sent = await host.by_token(token)
        if sent is None:
            return pages.unknown_link()
        admitted = await host.admit(sent.prompt.id, _sender(sent))
        if admitted.kind == "refused":
            return pages.message("Not for you any more", admitted.message, 403)
        return await files.served(services, sent.prompt, file_id)

    return router


def _sender(sent: SentCard) -> Sender:
    return Sender(sent.channel, sent.address)
