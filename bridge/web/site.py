"""Every route, as one ASGI application."""

from fastapi import Depends, FastAPI, Response
from fastapi.telemetry import TelemetryConfig
from starlette.types import ASGIApp

from bridge import __version__
from bridge.core.errors import Code, Refusal
from bridge.web import auth, errors, files, pages, root_app
from bridge.web.answer import links
from bridge.web.api import admin, agent_hooks, approvals, health, metrics, question_calls, rest, session_hooks
from bridge.web.inbox import away, grants, keys, open_questions, records, rules, sessions, sign_in
from bridge.web.oauth import consent
from bridge.web.oauth import routes as oauth_routes
from bridge.web.services import Services
from bridge.web.short_cut import ShortCut

# A route is behind its module's guard, whether or not it asks who is calling. The last three need no key or session.
_GUARDS = {
    question_calls: [Depends(auth.agents_key)],
    rest: [Depends(auth.agents_key)],
    approvals: [Depends(auth.agents_key)],
    files: [Depends(auth.agents_key)],
    agent_hooks: [Depends(auth.agents_key)],
    session_hooks: [Depends(auth.agents_key)],
    metrics: [Depends(auth.agents_key)],
    admin: [Depends(auth.admins_key)],
    open_questions: [Depends(auth.signed_in)],
    grants: [Depends(auth.signed_in)],
    keys: [Depends(auth.signed_in)],
    rules: [Depends(auth.signed_in)],
    records: [Depends(auth.signed_in)],
    away: [Depends(auth.signed_in)],
    sessions: [Depends(auth.signed_in)],
    links: [],
    sign_in: [],
    health: [],
}
_NO_TELEMETRY: TelemetryConfig = {"tracing": False, "metrics": False, "logs": False}


class _ChannelSite:
    """`channels.protocol.Site`."""

    def refusal(self, code: Code, message: str) -> Exception:
        return Refusal(code, message)

    def page(self, html: str) -> Response:
        return pages.guarded(html, style="'unsafe-inline'")

    def unknown_link(self) -> Response:
        return pages.unknown_link()


def build(services: Services, mcp: ASGIApp) -> ASGIApp:
    site = ShortCut(services.core, question_calls.routes(services), routed(services))
    return root_app.RootApp(site, mcp)


def routed(services: Services) -> ASGIApp:
    """Give the application that has every route but MCP's."""
    # The interactive documentation would load scripts from elsewhere; /openapi.json is served.
    app = FastAPI(title="askbridge", version=__version__, docs_url=None, redoc_url=None, telemetry=_NO_TELEMETRY)
    app.state.core = services.core
    for name, setup in services.settings.setups().items():
        app.router.routes.extend(setup.routes(services.channels.get(name), _ChannelSite()))
    for module, guards in _GUARDS.items():
        app.include_router(module.routes(services), dependencies=guards)

    if services.settings.mcp_oauth:
        app.router.routes.extend(oauth_routes.routes(services))
        app.include_router(consent.routes(services), dependencies=[Depends(auth.signed_in)])
    errors.handle_in(app)
    return app
