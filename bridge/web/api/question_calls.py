"""REST: the question tools, with their arguments and results.

`ShortCut` serves these routes, so each takes only the request and the parts of its path.
"""

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from pydantic import Field

from bridge.core.arguments import Arguments, parse
from bridge.messages import tools as message_tools
from bridge.messages.arguments import MessageArguments, MessageResult
from bridge.questions import tools
from bridge.questions.arguments import AskArguments, CancelArguments, RelayArguments, WaitArguments
from bridge.questions.shapes import QuestionResult
from bridge.questions.waiting import Caller
from bridge.web.api.openapi import described
from bridge.web.auth import agent_of
from bridge.web.calls import in_session, json_body, while_connected
from bridge.web.services import Services


class _Wait(Arguments):
    wait: float = Field(0, ge=0, description="How many seconds to wait for an answer.")


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/api/v1", tags=["questions"])
    core = services.core

    @router.post("/questions", summary="request_input", **described(QuestionResult, AskArguments, in_session=True))
    async def ask(request: Request) -> Response:
        agent = agent_of(request)
        body = await json_body(request)
        caller = Caller(in_session(agent, body), "request_input")
        call = tools.request_input(core, caller, parse(AskArguments, body))
        return JSONResponse(await while_connected(request, call))

    @router.get("/questions/{id}", summary="wait_for_answer", **described(QuestionResult, query=_Wait))
    async def read(request: Request, id: str) -> Response:
        agent = agent_of(request)
        wait = parse(_Wait, {"wait": request.query_params.get("wait", 0)}).wait
        arguments = parse(WaitArguments, {"questionId": id, "holdSeconds": wait})
        call = tools.wait_for_answer(core, Caller(agent, "wait_for_answer"), arguments)
        return JSONResponse(await while_connected(request, call))

    @router.post("/questions/{id}/answer", summary="submit_answer", **described(QuestionResult, RelayArguments))
    async def answer(request: Request, id: str) -> Response:
        agent = agent_of(request)
        body = await json_body(request)
        arguments = parse(RelayArguments, body | {"questionId": id})
        return JSONResponse(await tools.relay_answer(core, Caller(agent, "submit_answer"), arguments))

    @router.post("/questions/{id}/cancel", summary="cancel_question", **described(QuestionResult, CancelArguments))
    async def cancel(request: Request, id: str) -> Response:
        agent = agent_of(request)
        body = await json_body(request)
        arguments = parse(CancelArguments, body | {"questionId": id})
        return JSONResponse(await tools.cancel_question(core, Caller(agent, "cancel_question"), arguments))

    @router.post("/messages", summary="send_message", **described(MessageResult, MessageArguments, in_session=True))
    async def message(request: Request) -> Response:
        agent = agent_of(request)
        body = await json_body(request)
        caller = Caller(in_session(agent, body), "send_message")
        return JSONResponse(await message_tools.send_message(core, caller, parse(MessageArguments, body)))

    return router
