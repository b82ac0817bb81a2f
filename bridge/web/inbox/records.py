"""The inbox's history and decisions."""

from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Response

from bridge.inbox import decisions, history
from bridge.web.auth import SignedIn
from bridge.web.calls import LARGEST_ID
from bridge.web.inbox.page import Search, render
from bridge.web.services import Services
from storage.queries.questions import Position
from storage.types import Kind

Number = Annotated[int | None, Query(ge=0, le=LARGEST_ID)]


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/inbox", include_in_schema=False)
    core = services.core

    @router.get("/history")
    async def closed(
        session: SignedIn,
        q: Search = "",
        only: Literal["notices", ""] = "",
        before: float | None = None,
        number: Number = None,
    ) -> Response:
        start = None if before is None else Position(before, number or 0)
        kinds = [Kind.NOTICE] if only else []
        prompts, end = await core.read(history.page, session.sender, q, start, kinds)
        counts, median = await core.read(history.time_to_answer, session.sender)
        narrowed: dict[str, object] = {"only": only} if only else {}
        following = end and narrowed | {"before": end.closed_at, "number": end.number}
        here = {"tab": "history", "q": q, **narrowed}
        if start is not None:
            here |= {"before": start.closed_at, "number": start.number}
        values = {"prompts": prompts, "following": following, "query": q, "counts": counts, "median": median}
        return await render(services, session, "history", back=urlencode(here), only=only, **values)

    @router.get("/decisions")
    async def recorded(session: SignedIn, q: Search = "", before: Number = None) -> Response:
        found, end = await core.read(decisions.page, session.sender, q, before)
        return await render(services, session, "decisions", found=found, following=end and {"before": end}, query=q)

    @router.get("/decisions/{decision_id}")
    async def one(session: SignedIn, decision_id: str) -> Response:
        shown = await core.read(decisions.one, session.sender, decision_id)
        return await render(services, session, "decision", shown=shown)

    return router
