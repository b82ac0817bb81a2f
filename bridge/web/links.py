"""The answer page, which a card's reply token opens. Scanners fetch every link, so only a POST changes anything."""

import asyncio

from fastapi import APIRouter, Request, Response

from bridge.questions import letters
from bridge.web import forms, pages
from bridge.web.services import Services
from channels.values import Receipt, Sender, SentCard
from storage.engine.database import StorageError


def routes(services: Services) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    host = services.host

    @router.api_route("/a/{token}", methods=["GET", "HEAD"])
    async def show(request: Request, token: str) -> Response:
        sent = await host.by_token(token)
        if sent is None:
            return pages.unknown_link()
        admitted = await host.admit(sent.prompt.id, Sender(sent.channel, sent.address))
        if admitted.kind == "refused":
            return pages.message("Not for you any more", admitted.message, 403)
        query = request.query_params
        if "r" in query and not sent.prompt.outcome:
            return await _read_back(sent, query["r"], query.get("do", ""))
        return await _render(sent, None, forms.choices_of(query.getlist("o")), query.get("do", ""))

    @router.post("/a/{token}")
    async def answer(request: Request, token: str) -> Response:
        posted = forms.Posted.read(await request.form(max_files=0))
        try:
            sent = await host.by_token(token)
            if sent is None:
                return pages.unknown_link()
            reply = posted.reply(sent.prompt, Sender(sent.channel, sent.address), sent.delivery_id)
            receipt = await host.submit(reply) if reply else forms.NO_ACTION
        except StorageError:
            return pages.message("Not recorded", "askbridge could not store that. Go back and try again shortly.", 503)
        if receipt.kind == "refused":
            return pages.message("Not for you any more", receipt.message, 403)
        if reply and receipt.kind in ("unclear", "closed"):  # what they typed is shown again, not lost
            return await _render(sent, receipt, posted.choices, posted.action, posted.text)
        return await _render(sent, receipt)

    return router


async def _read_back(sent: SentCard, read_back_id: str, focus: str) -> Response:
    read_back = next((each for each in sent.read_backs if each.id == read_back_id), None)
    if read_back is None:
        return await _render(sent, Receipt("closed", f"{sent.prompt.ref} is still open. {letters.NONE_WAITS}"))
    return await asyncio.to_thread(pages.page, "read_back.html", prompt=sent.prompt, read_back=read_back, focus=focus)


async def _render(
    sent: SentCard, receipt: Receipt | None, choices: tuple[int, ...] = (), focus: str = "", typed: str = ""
) -> Response:
    prompt = receipt.prompt if receipt and receipt.prompt else sent.prompt
    chosen = [index for index in choices if 0 <= index < len(prompt.options)]
    return await asyncio.to_thread(
        pages.page,
        "answer.html",
        forms.STATUS[receipt.kind] if receipt else 200,
        prompt=prompt,
        receipt=receipt,
        timezone=sent.timezone,
        chosen=chosen,
        focus=focus,
        typed=typed,
    )
