"""The inbox's Rules page: how often each rule is used on a person's routes, and the latest calls that they decided."""

from typing import Any

from fastapi import APIRouter, Response

from bridge.approvals.rule_reports import rule_uses
from bridge.core import event_order, roles
from bridge.core.transaction import Tx
from bridge.web.auth import SignedIn
from bridge.web.inbox.page import render
from bridge.web.services import Services


def routes(services: Services) -> APIRouter:
    router = APIRouter(prefix="/inbox", include_in_schema=False)

    @router.get("/rules")
    async def uses(session: SignedIn) -> Response:
        def load(tx: Tx) -> dict[str, Any]:
            routes = roles.visible_routes(tx.team, session.sender)
            return {"rules": rule_uses.on_routes(tx, routes), "latest": rule_uses.latest(tx, routes)}

        await event_order.catch_up(services.core)
        return await render(services, session, "rules", **await services.core.read(load))

    return router
