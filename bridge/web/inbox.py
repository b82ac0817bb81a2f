"""The inbox's pages."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from datetime import datetime
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse, RedirectResponse

from bridge.core import events
from bridge.core.errors import Refusal
from bridge.core.transaction import Core, Tx
from bridge.inbox import lists
from bridge.questions import timeline
from bridge.questions.views import prompt_of
from bridge.web import forms, pages, sessions
from bridge.web.calls import KEEP_ALIVE_SECONDS, LARGEST_ID, event_stream
from bridge.web.services import Services
from bridge.web.sessions import Session, TurnedAway
from channels.text import wording
from channels.values import Receipt, Reply

T = TypeVar("T")
Search = Annotated[str, Query(max_length=200)]


async def _render(name: str, session: Session, status: int = 200, /, **values: Any) -> Response:
    def when(at: str) -> str:
        return wording.when(datetime.fromisoformat(at).timestamp(), session.person.timezone)

    common = {"session": session, "timezone": session.person.timezone, "when": when, "tab": name}
    return await asyncio.to_thread(lambda: pages.inbox_page(f"inbox_{name}.html", status, **common, **values))


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/inbox", include_in_schema=False)
    core = services.core

    async def question_page(
        session: Session, name: str, receipt: Receipt | None = None, reply: Reply | None = None
    ) -> Response:
        def load(tx: Tx) -> dict[str, Any]:
            question = lists.visible(tx, session.sender, name)
            return {"item": lists.as_waiting(tx, question), "events": timeline.of_question(tx, question)}

        unsent = reply if receipt and receipt.kind not in ("accepted", "noted") else None
        status = forms.STATUS[receipt.kind] if receipt else 200
        return await _render(
            "question", session, status, receipt=receipt, unsent=unsent, **await _found(core.read(load))
        )

    @router.get("")
    async def open_questions(request: Request) -> Response:
        session = await sessions.session_of(core, request)
        items, count = await core.read(lists.waiting, session.sender)
        return await _render("open", session, items=items, count=count)

    @router.get("/q/{name}")
    async def show(request: Request, name: str) -> Response:
        return await question_page(await sessions.session_of(core, request), name)

    @router.post("/q/{name}")
    async def answer(request: Request, name: str) -> Response:
        session, form = await sessions.posted(core, request)
        question = await _found(core.read(lists.visible, session.sender, name))
        reply = forms.reply_from(form, prompt_of(question), session.sender)
        return await question_page(
            session, name, await services.host.submit(reply) if reply else forms.NO_ACTION, reply
        )

    @router.post("/q/{name}/retry")
    async def retry(request: Request, name: str) -> Response:
        session, _ = await sessions.posted(core, request)
        await _found(core.write(lists.retry, session.sender, name))
        return RedirectResponse("/inbox", 303)

    @router.get("/history")
    async def history(request: Request, q: Search = "", before: float | None = None) -> Response:
        session = await sessions.session_of(core, request)
        prompts, following = await core.read(lists.history, session.sender, q, before)
        counts, median = await core.read(lists.time_to_answer, session.sender)
        return await _render(
            "history", session, prompts=prompts, following=following, query=q, counts=counts, median=median
        )

    @router.get("/decisions")
    async def decisions(
        request: Request, q: Search = "", before: Annotated[int | None, Query(ge=0, le=LARGEST_ID)] = None
    ) -> Response:
        session = await sessions.session_of(core, request)
        records, following = await core.read(lists.records, session.sender, q, before)
        return await _render("decisions", session, records=records, following=following, query=q)

    @router.get("/live")
    async def live(request: Request) -> Response:
        await sessions.session_of(core, request)
        return event_stream(_changes(core))

    @router.get("/live.js")
    async def script() -> Response:
        return FileResponse(
            pages.FOLDER / "live.js", media_type="text/javascript", headers={"Cache-Control": "no-cache"}
        )

    return router


async def _found(lookup: Awaitable[T]) -> T:
    try:
        return await lookup
    except Refusal as refusal:
        raise TurnedAway(pages.message("Not found", refusal.message, 404)) from None


async def _changes(core: Core) -> AsyncIterator[str]:
    """Says only that something changed, at most twice a second; the page then fetches itself."""
    with core.signals.watch(events.ANY_QUESTION_TOPIC) as watch:
        while not core.signals.closing:
            yield "data: changed\n\n"
            await asyncio.sleep(0.5)
            await watch.wait(KEEP_ALIVE_SECONDS)
