"""REST: the question tools, with their arguments and results, and the agent's events."""

import json
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from fastapi.security import HTTPBearer

from bridge.core import events
from bridge.core.arguments import parse
from bridge.core.errors import Refusal
from bridge.core.transaction import Core, Tx
from bridge.questions import asking, results, timeline
from bridge.questions import tools as question_tools
from bridge.questions.arguments import AskArguments, CancelArguments, RelayArguments, WaitArguments
from bridge.questions.results import Result
from bridge.web.calls import KEEP_ALIVE_SECONDS, LARGEST_ID, caller_of, event_stream, json_body, while_connected
from bridge.web.openapi import QuestionList, QuestionResult, Status, Timeline, described
from bridge.web.services import Services
from storage.engine.database import StorageError
from storage.queries import events as stored_events
from storage.queries import questions as stored_questions

EVENT_BATCH = 100


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/api/v1", tags=["questions"], dependencies=[Depends(HTTPBearer(auto_error=False))])
    core = services.core

    @router.post("/questions", summary="request_input", **described(QuestionResult, AskArguments))
    async def ask(request: Request) -> Response:
        caller = await caller_of(core, request, "request_input")
        call = question_tools.request_input(core, caller, parse(AskArguments, await json_body(request)))
        return JSONResponse(await while_connected(request, call))

    @router.get("/questions", summary="Your questions, newest first", **described(QuestionList))
    async def list_questions(
        request: Request,
        status: Status | None = None,
        limit: Annotated[int, Query(ge=1, le=200)] = 50,
        cursor: Annotated[int | None, Query(ge=0, le=LARGEST_ID, description="The last page's nextCursor.")] = None,
    ) -> Response:
        agent = (await caller_of(core, request, "list")).agent

        def page(tx: Tx) -> Result:
            found = stored_questions.page(tx.conn, limit + 1, agent=agent.name, before=cursor, status=status)
            following = str(found[limit - 1].number) if len(found) > limit else None
            return {"items": results.listed(tx, found[:limit], agent), "nextCursor": following}

        return JSONResponse(await core.read(page))

    @router.get("/questions/{id}", summary="wait_for_answer", **described(QuestionResult))
    async def read(request: Request, id: str, wait: Annotated[float, Query(ge=0)] = 0) -> Response:
        caller = await caller_of(core, request, "wait_for_answer")
        call = question_tools.wait_for_answer(
            core, caller, parse(WaitArguments, {"questionId": id, "holdSeconds": wait})
        )
        return JSONResponse(await while_connected(request, call))

    @router.get("/questions/{id}/timeline", summary="A question and all that happened to it", **described(Timeline))
    async def read_timeline(request: Request, id: str) -> Response:
        agent = (await caller_of(core, request, "timeline")).agent
        return JSONResponse(await core.read(lambda tx: timeline.whole(tx, asking.own(tx, agent, id))))

    @router.post("/questions/{id}/answer", summary="submit_answer", **described(QuestionResult, RelayArguments))
    async def answer(request: Request, id: str) -> Response:
        caller = await caller_of(core, request, "submit_answer")
        arguments = parse(RelayArguments, await json_body(request) | {"questionId": id})
        return JSONResponse(await question_tools.relay_answer(core, caller, arguments))

    @router.post("/questions/{id}/cancel", summary="cancel_question", **described(QuestionResult, CancelArguments))
    async def cancel(request: Request, id: str) -> Response:
        caller = await caller_of(core, request, "cancel_question")
        arguments = parse(CancelArguments, await json_body(request) | {"questionId": id})
        return JSONResponse(await question_tools.cancel_question(core, caller, arguments))

    @router.get("/events", summary="Your events, as server-sent events", response_class=StreamingResponse)
    async def stream(
        request: Request, last_event_id: Annotated[int | None, Header(ge=0, le=LARGEST_ID)] = None
    ) -> Response:
        agent = (await caller_of(core, request, "events")).agent
        after = await core.read(lambda tx: stored_events.last_id(tx.conn)) if last_event_id is None else last_event_id
        return event_stream(_events(core, request, agent.name, after))

    return router


async def _events(core: Core, request: Request, agent: str, after: int) -> AsyncIterator[str]:
    """Read from the log at the listener's own pace, so that one who never reads costs nothing more."""
    with core.signals.watch(events.agent_topic(agent)) as watch:
        yield "retry: 1000\n\n"
        while not core.signals.closing:
            try:
                await caller_of(core, request, "events")  # a revoked key ends the stream
                batch = await core.read(
                    lambda tx, after: stored_events.after(tx.conn, after, EVENT_BATCH, agent), after
                )
            except (Refusal, StorageError):
                return
            if batch:
                after = batch[-1].id
                yield "".join(f"id: {e.id}\nevent: {e.type}\ndata: {json.dumps(events.as_json(e))}\n\n" for e in batch)
            if len(batch) < EVENT_BATCH and not await watch.wait(KEEP_ALIVE_SECONDS):
                yield ": keep-alive\n\n"
