"""Every route, as one ASGI application."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp

from bridge import __version__
from bridge.core.errors import Refusal, invalid
from bridge.web import agent_hooks, health, hooks, inbox, links, rest, root_app, sessions
from bridge.web.services import Services
from storage.engine.database import StorageError


def build(services: Services, mcp: ASGIApp) -> ASGIApp:
    # The interactive documentation would load scripts from elsewhere; /openapi.json is served.
    app = FastAPI(title="askbridge", version=__version__, docs_url=None, redoc_url=None)
    for module in (hooks, links, rest, agent_hooks, sessions, inbox, health):
        app.include_router(module.routes(services))

    @app.exception_handler(Refusal)
    async def refused(_: Request, refusal: Refusal) -> Response:
        return root_app.refused(refusal)

    @app.exception_handler(StorageError)
    async def storage_failed(_: Request, error: StorageError) -> Response:
        return root_app.storage_failed(error)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        return root_app.refused(invalid(" ".join(f"`{each['loc'][-1]}`: {each['msg']}." for each in error.errors())))

    @app.exception_handler(sessions.TurnedAway)
    async def turned_away(_: Request, error: sessions.TurnedAway) -> Response:
        return error.response

    @app.exception_handler(HTTPException)
    async def not_routed(_: Request, error: HTTPException) -> Response:
        code = "not_found" if error.status_code == 404 else "invalid_argument"
        return JSONResponse({"code": code, "message": error.detail}, error.status_code, error.headers)

    return root_app.RootApp(app, mcp, hooks.LIMITS)
