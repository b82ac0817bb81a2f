"""Every route, as one ASGI application."""

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp

from bridge import __version__
from bridge.core.errors import Code, Refusal, invalid
from bridge.web import agent_hooks, auth, health, inbox, links, metrics, pages, rest, root_app, sessions
from bridge.web.services import Services
from storage.engine.database import StorageError

# A route is behind its module's guard, whether or not it asks who is calling. The last three need no key or session.
_GUARDS = {
    rest: [Depends(auth.calling_agent)],
    agent_hooks: [Depends(auth.calling_agent)],
    metrics: [Depends(auth.calling_agent)],
    inbox: [Depends(auth.signed_in)],
    links: [],
    sessions: [],
    health: [],
}


class _ChannelSite:
    """`channels.protocol.Site`."""

    def refusal(self, code: Code, message: str) -> Exception:
        return Refusal(code, message)

    def page(self, html: str) -> Response:
        return pages.guarded(html, style="'unsafe-inline'")

    def unknown_link(self) -> Response:
        return pages.unknown_link()


def build(services: Services, mcp: ASGIApp) -> ASGIApp:
    # The interactive documentation would load scripts from elsewhere; /openapi.json is served.
    app = FastAPI(title="askbridge", version=__version__, docs_url=None, redoc_url=None)
    app.state.core = services.core
    for name, setup in services.settings.setups().items():
        app.router.routes.extend(setup.routes(services.channels.get(name), _ChannelSite()))
    for module, guards in _GUARDS.items():
        app.include_router(module.routes(services), dependencies=guards)

    @app.exception_handler(Refusal)
    async def refused(_: Request, refusal: Refusal) -> Response:
        return root_app.refused(refusal)

    @app.exception_handler(StorageError)
    async def storage_failed(_: Request, error: StorageError) -> Response:
        return root_app.storage_failed(error)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        return root_app.refused(invalid(" ".join(f"`{each['loc'][-1]}`: {each['msg']}." for each in error.errors())))

    @app.exception_handler(auth.TurnedAway)
    async def turned_away(_: Request, error: auth.TurnedAway) -> Response:
        return error.response

    @app.exception_handler(HTTPException)
    async def not_routed(_: Request, error: HTTPException) -> Response:
        code = "not_found" if error.status_code == 404 else "invalid_argument"
        return JSONResponse({"code": code, "message": error.detail}, error.status_code, error.headers)

    return root_app.RootApp(app, mcp)
