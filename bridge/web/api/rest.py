"""REST: the question tools, with their arguments and results, and the agent's events."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from fastapi.responses import JSONResponse
from fastapi.sse import EventSourceResponse

from bridge.core.arguments import parse
from bridge.core.signing import hash_secret
from bridge.core.transaction import Tx
from bridge.messages import tools as message_tools
from bridge.messages.arguments import MessageArguments, MessageResult
from bridge.questions import asking, results, timeline, tools
from bridge.questions.arguments import AskArguments, CancelArguments, RelayArguments, WaitArguments
from bridge.questions.shapes import QuestionList, QuestionResult, Timeline
from bridge.questions.waiting import Caller
from bridge.web.api.event_stream import EventFeed
from bridge.web.api.openapi import described
from bridge.web.auth import CallingAgent
from bridge.web.calls import LARGEST_ID, JsonBody, in_session, while_connected
from bridge.web.services import Services
from storage.queries import events as stored_events
from storage.queries import questions as stored_questions
from storage.types import Status

_AS_EVENTS: dict[int | str, dict[str, Any]] = {200: {"content": {"text/event-stream": {}}}}
Cursor = Annotated[int | None, Query(ge=0, le=LARGEST_ID, description="The last page's nextCursor.")]


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/api/v1", tags=["questions"])
    core, feed = services.core, EventFeed(services.core)

    @router.post("/questions", summary="request_input", **described(QuestionResult, AskArguments, in_session=True))
    async def ask(request: Request, agent: CallingAgent, body: JsonBody) -> Response:
        caller = Caller(in_session(agent, body), "request_input")
        call = tools.request_input(core, caller, parse(AskArguments, body))
        return JSONResponse(await while_connected(request, call))

    @router.get("/questions", summary="Your questions, newest first", **described(QuestionList))
    async def list_questions(
        agent: CallingAgent,
        status: Status | None = None,
        limit: Annotated[int, Query(ge=1, le=200)] = 50,
        cursor: Cursor = None,
    ) -> Response:
        def page(tx: Tx) -> QuestionList:
            found = stored_questions.page(tx.conn, limit + 1, agent=agent, before=cursor, status=status)
            following = str(found[limit - 1].number) if len(found) > limit else None
            return {"items": results.listed(tx, found[:limit], agent), "nextCursor": following}

        return JSONResponse(await core.read(page))

    @router.get("/questions/{id}", summary="wait_for_answer", **described(QuestionResult))
    async def read(request: Request, agent: CallingAgent, id: str, wait: Annotated[float, Query(ge=0)] = 0) -> Response:
        arguments = parse(WaitArguments, {"questionId": id, "holdSeconds": wait})
        call = tools.wait_for_answer(core, Caller(agent, "wait_for_answer"), arguments)
        return JSONResponse(await while_connected(request, call))

    @router.get("/questions/{id}/timeline", summary="A question and all that happened to it", **described(Timeline))
    async def read_timeline(
        agent: CallingAgent,
        id: str,
        limit: Annotated[int, Query(ge=1, le=timeline.PAGE)] = timeline.PAGE,
        cursor: Cursor = None,
    ) -> Response:
        page = await core.read(lambda tx: timeline.page(tx, asking.own(tx, agent, id), cursor or 0, limit))
        return JSONResponse(page)

    @router.post("/questions/{id}/answer", summary="submit_answer", **described(QuestionResult, RelayArguments))
    async def answer(agent: CallingAgent, id: str, body: JsonBody) -> Response:
        arguments = parse(RelayArguments, body | {"questionId": id})
        return JSONResponse(await tools.relay_answer(core, Caller(agent, "submit_answer"), arguments))

    @router.post("/questions/{id}/cancel", summary="cancel_question", **described(QuestionResult, CancelArguments))
    async def cancel(agent: CallingAgent, id: str, body: JsonBody) -> Response:
        arguments = parse(CancelArguments, body | {"questionId": id})
        return JSONResponse(await tools.cancel_question(core, Caller(agent, "cancel_question"), arguments))

    @router.post("/messages", summary="send_message", **described(MessageResult, MessageArguments, in_session=True))
    async def message(agent: CallingAgent, body: JsonBody) -> Response:
        caller = Caller(in_session(agent, body), "send_message")
        return JSONResponse(await message_tools.send_message(core, caller, parse(MessageArguments, body)))

    async def position(last_event_id: Annotated[int | None, Header(ge=0, le=LARGEST_ID)] = None) -> int:
        """Find where a stream starts. As a dependency, it is fixed before the listener is told that it is connected."""
        newest = await core.read(lambda tx: stored_events.last_id(tx.conn))
        return newest if last_event_id is None else min(last_event_id, newest)  # a backup may have been restored

    @router.get("/events", summary="Your events, as server-sent events", response_class=Response, responses=_AS_EVENTS)
    async def stream(request: Request, agent: CallingAgent, after: Annotated[int, Depends(position)]) -> Response:
        key_hash = hash_secret(request.headers["authorization"].partition(" ")[2].strip())
        headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        return EventSourceResponse(feed.stream(agent, key_hash, after), headers=headers)

    return router
