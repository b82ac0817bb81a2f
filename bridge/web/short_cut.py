"""Serving an agent's most frequent calls without FastAPI's layers, which would take a fifth of their time."""

from fastapi import APIRouter, Request
from fastapi.routing import APIRoute
from starlette.routing import Match
from starlette.types import ASGIApp, Receive, Scope, Send

from bridge.core.transaction import Core
from bridge.web import auth


class ShortCut:
    """Checks the agent's key and calls a router's functions itself. Any other request goes on to the site."""

    def __init__(self, core: Core, router: APIRouter, site: ASGIApp) -> None:
        self._core = core
        self._routes = [route for route in router.routes if isinstance(route, APIRoute)]
        self._site = site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for route in self._routes:
            match, found = route.matches(scope)
            if match is Match.FULL:
                request = Request(scope, receive)
                await auth.admit_agent(self._core, request)
                response = await route.endpoint(request, **found["path_params"])
                await response(scope, receive, send)
                return
        await self._site(scope, receive, send)
