"""The inbox's history, decisions and grants."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import RedirectResponse

from bridge.core import agents, connections, events
from bridge.core.errors import Refusal
from bridge.core.transaction import Tx
from bridge.inbox import decisions, history, open_questions
from bridge.questions import grants
from bridge.web.auth import SignedIn
from bridge.web.calls import LARGEST_ID
from bridge.web.inbox_page import Search, render
from bridge.web.services import Services
from storage.queries.questions import Position

Number = Annotated[int | None, Query(ge=0, le=LARGEST_ID)]


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/inbox", include_in_schema=False)
    core = services.core

    @router.get("/history")
    async def closed(session: SignedIn, q: Search = "", before: float | None = None, number: Number = None) -> Response:
        start = None if before is None else Position(before, number or 0)
        prompts, end = await core.read(history.page, session.sender, q, start)
        counts, median = await core.read(history.time_to_answer, session.sender)
        following = end and {"before": end.closed_at, "number": end.number}
        return await render(
            services, session, "history", prompts=prompts, following=following, query=q, counts=counts, median=median
        )

    @router.get("/decisions")
    async def recorded(session: SignedIn, q: Search = "", before: Number = None) -> Response:
        found, end = await core.read(decisions.page, session.sender, q, before)
        return await render(services, session, "decisions", found=found, following=end and {"before": end}, query=q)

    @router.get("/decisions/{decision_id}")
    async def one(session: SignedIn, decision_id: str) -> Response:
        shown = await core.read(decisions.one, session.sender, decision_id)
        return await render(services, session, "decision", shown=shown)

    @router.get("/grants")
    async def in_force(session: SignedIn, revoked: Annotated[str, Query(pattern=r"^(Q-\d+)?$")] = "") -> Response:
        routes = core.team.routes_of(session.sender)
        theirs = [grant for grant in await core.read(grants.listed) if grant.route in routes]
        revoked = "" if any(grant.ref == revoked for grant in theirs) else revoked
        connected = await core.read(connections.in_use, session.person)
        return await render(services, session, "grants", grants=theirs, revoked=revoked, connected=connected)

    @router.post("/agents/{name}/revoke")
    async def disconnect(session: SignedIn, name: str) -> Response:
        def end(tx: Tx) -> None:
            if name not in [key.name for key in connections.owned_by(tx, session.person)]:
                raise Refusal("not_found", "You have connected no such agent.")
            agents.revoke(tx, name)

        await core.write(end)
        return RedirectResponse("/inbox/grants", 303)

    @router.post("/grants/{name}/revoke")
    async def revoke(session: SignedIn, name: str) -> Response:
        def end(tx: Tx) -> str:
            question = open_questions.visible(tx, session.sender, name)
            grants.revoke(tx, question, session.person.name)
            return events.ref(question)

        return RedirectResponse(f"/inbox/grants?revoked={await core.write(end)}", 303)

    return router
