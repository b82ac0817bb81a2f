"""Every route, as one ASGI application."""

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp

from bridge import __version__
from bridge.core.errors import Refusal
from bridge.web import edge, health, hooks, links
from bridge.web.parts import Parts
from storage.database import StorageError

__all__ = ["Parts", "build"]


def build(parts: Parts, mcp: ASGIApp) -> ASGIApp:
    # The interactive documentation would load scripts from elsewhere; /openapi.json is served.
    app = FastAPI(title="askbridge", version=__version__, docs_url=None, redoc_url=None)
    for module in (hooks, links, health):
        app.include_router(module.routes(parts))

    @app.exception_handler(Refusal)
    async def refused(_: Request, refusal: Refusal) -> Response:
        return edge.refused(refusal)

    @app.exception_handler(StorageError)
    async def storage_failed(_: Request, error: StorageError) -> Response:
        return edge.storage_failed(error)

    @app.exception_handler(HTTPException)
    async def not_routed(_: Request, error: HTTPException) -> Response:
        code = "not_found" if error.status_code == 404 else "invalid_argument"
        return JSONResponse({"code": code, "message": error.detail}, error.status_code, error.headers)

    return edge.Edge(app, mcp, hooks.LIMITS)
