"""REST: an agent's lists of its questions and its events."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from fastapi.responses import JSONResponse
from fastapi.sse import EventSourceResponse

from bridge.core import event_order
from bridge.core.signing import hash_secret
from bridge.core.transaction import Tx
from bridge.questions import asking, results, timeline
from bridge.questions.shapes import QuestionList, Timeline
from bridge.web.api.event_stream import EventFeed
from bridge.web.api.openapi import described
from bridge.web.auth import agent_of
from bridge.web.calls import LARGEST_ID
from bridge.web.services import Services
from storage.queries import events as stored_events
from storage.queries import questions as stored_questions
from storage.types import Status

_AS_EVENTS: dict[int | str, dict[str, Any]] = {200: {"content": {"text/event-stream": {}}}}
Cursor = Annotated[int | None, Query(ge=0, le=LARGEST_ID, description="The last page's nextCursor.")]


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/api/v1", tags=["questions"])
    core, feed = services.core, EventFeed(services.core)

    @router.get("/questions", summary="Your questions, newest first", **described(QuestionList))
    async def list_questions(
        request: Request,
        status: Status | None = None,
        limit: Annotated[int, Query(ge=1, le=200)] = 50,
        cursor: Cursor = None,
    ) -> Response:
        agent = agent_of(request)

        def page(tx: Tx) -> QuestionList:
            found = stored_questions.page(tx.conn, limit + 1, agent=agent, before=cursor, status=status)
            following = str(found[limit - 1].number) if len(found) > limit else None
            return {"items": results.listed(tx, found[:limit], agent), "nextCursor": following}

        return JSONResponse(await core.read(page))

    @router.get("/questions/{id}/timeline", summary="A question and all that happened to it", **described(Timeline))
    async def read_timeline(
        request: Request,
        id: str,
        limit: Annotated[int, Query(ge=1, le=timeline.PAGE)] = timeline.PAGE,
        cursor: Cursor = None,
    ) -> Response:
        agent = agent_of(request)
        await event_order.catch_up(core)
        page = await core.read(lambda tx: timeline.page(tx, asking.own(tx, agent, id), cursor or 0, limit))
        return JSONResponse(page)

    async def position(last_event_id: Annotated[int | None, Header(ge=0, le=LARGEST_ID)] = None) -> int:
        """Find where a stream starts. As a dependency, it is fixed before the listener is told that it is connected."""
        await event_order.catch_up(core)
        newest = await core.read(lambda tx: stored_events.last_id(tx.conn))
        return newest if last_event_id is None else min(last_event_id, newest)  # a backup may have been restored

    @router.get("/events", summary="Your events, as server-sent events", response_class=Response, responses=_AS_EVENTS)
    async def stream(request: Request, after: Annotated[int, Depends(position)]) -> Response:
        agent = agent_of(request)
        key_hash = hash_secret(request.headers["authorization"].partition(" ")[2].strip())
        headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        return EventSourceResponse(feed.stream(agent, key_hash, after), headers=headers)

    return router
