"""Approvals over REST."""

from fastapi import APIRouter, Request, Response

from bridge.approvals import rechecks, reports, requests
from bridge.approvals.arguments import ApprovalArguments, ApprovalResult, RecheckArguments, ReportArguments, RuleResult
from bridge.core import agents
from bridge.core.arguments import parse
from bridge.questions import asking
from bridge.questions.shapes import QuestionResult
from bridge.questions.waiting import Caller
from bridge.web.api.openapi import described
from bridge.web.auth import agent_of
from bridge.web.calls import ascii_json, exact_json_body, in_session, json_body, while_connected
from bridge.web.services import Services


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/api/v1/approvals", tags=["approvals"])
    core = services.core

    @router.post(
        "",
        summary="Request approval for one action",
        **described(ApprovalResult | RuleResult, ApprovalArguments, in_session=True),
    )
    async def approve(request: Request) -> Response:
        agent = agent_of(request)
        body = await exact_json_body(request)
        agent = in_session(agent, body)
        caller = Caller(agent, "approval")
        arguments = parse(ApprovalArguments, body)
        call = requests.request_approval(
            core, caller, requests.Request(agent, arguments), caller.hold_for(arguments.hold_seconds)
        )
        return ascii_json(await while_connected(request, call))

    @router.post("/{id}/report", summary="Say what became of it", **described(QuestionResult, ReportArguments))
    async def report(request: Request, id: str) -> Response:
        agent = agent_of(request)
        body = await json_body(request)
        arguments = parse(ReportArguments, body)
        return ascii_json(
            await agents.write_call(
                core, agent, None, lambda tx: reports.report(tx, asking.own(tx, agent, id), arguments)
            )
        )

    @router.post("/{id}/recheck", summary="Check a held Allow", **described(ApprovalResult, RecheckArguments))
    async def recheck(request: Request, id: str) -> Response:
        agent = agent_of(request)
        body = await json_body(request)
        arguments = parse(RecheckArguments, body)
        return ascii_json(
            await agents.write_call(
                core, agent, None, lambda tx: rechecks.recheck(tx, asking.own(tx, agent, id), arguments)
            )
        )

    return router
