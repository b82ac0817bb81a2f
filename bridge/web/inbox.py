"""The inbox's pages."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from datetime import datetime
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.sse import EventSourceResponse, ServerSentEvent

from bridge.core import events
from bridge.core.errors import Refusal
from bridge.core.transaction import Tx
from bridge.inbox import lists
from bridge.questions import timeline
from bridge.questions.views import prompt_of
from bridge.web import forms, pages
from bridge.web.auth import Session, SignedIn, TurnedAway
from bridge.web.calls import LARGEST_ID
from bridge.web.services import Services
from channels.text import wording
from channels.values import Receipt

REFRESH_SECONDS = 15  # so that what changes with time alone is shown too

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
        session: Session, name: str, receipt: Receipt | None = None, posted: forms.Posted | None = None
    ) -> Response:
        def load(tx: Tx) -> dict[str, Any]:
            question = lists.visible(tx, session.sender, name)
            return {"item": lists.as_waiting(tx, question), "events": timeline.of_question(tx, question)}

        unsent = posted if receipt and receipt.kind not in ("accepted", "noted") else None
        status = forms.STATUS[receipt.kind] if receipt else 200
        return await _render(
            "question", session, status, receipt=receipt, unsent=unsent, **await _found(core.read(load))
        )

    @router.get("")
    async def open_questions(session: SignedIn) -> Response:
        items, count = await core.read(lists.waiting, session.sender)
        return await _render("open", session, items=items, count=count)

    @router.get("/q/{name}")
    async def show(session: SignedIn, name: str) -> Response:
        return await question_page(session, name)

    @router.post("/q/{name}")
    async def answer(request: Request, session: SignedIn, name: str) -> Response:
        posted = forms.Posted.read(await request.form(max_files=0))
        question = await _found(core.read(lists.visible, session.sender, name))
        reply = posted.reply(prompt_of(question), session.sender)
        return await question_page(
            session, name, await services.host.submit(reply) if reply else forms.NO_ACTION, posted
        )

    @router.post("/q/{name}/retry")
    async def retry(session: SignedIn, name: str) -> Response:
        await _found(core.write(lists.retry, session.sender, name))
        return RedirectResponse("/inbox", 303)

    @router.get("/history")
    async def history(session: SignedIn, q: Search = "", before: float | None = None) -> Response:
        prompts, following = await core.read(lists.history, session.sender, q, before)
        counts, median = await core.read(lists.time_to_answer, session.sender)
        return await _render(
            "history", session, prompts=prompts, following=following, query=q, counts=counts, median=median
        )

    @router.get("/decisions")
    async def decisions(
        session: SignedIn, q: Search = "", before: Annotated[int | None, Query(ge=0, le=LARGEST_ID)] = None
    ) -> Response:
        records, following = await core.read(lists.decisions, session.sender, q, before)
        return await _render("decisions", session, records=records, following=following, query=q)

    @router.get("/live", response_class=EventSourceResponse)
    async def live() -> AsyncIterator[ServerSentEvent]:
        """Say only that something changed, at most twice a second. The page then fetches itself."""
        with core.signals.watch(events.ANY_QUESTION_TOPIC) as watch:
            while not core.signals.closing:
                yield ServerSentEvent(raw_data="changed")
                await asyncio.sleep(0.5)
                await watch.wait(REFRESH_SECONDS)

    return router


async def _found(lookup: Awaitable[T]) -> T:
    try:
        return await lookup
    except Refusal as refusal:
        raise TurnedAway(pages.message("Not found", refusal.message, 404)) from None
