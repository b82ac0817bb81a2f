"""Every route, as one ASGI application."""

from fastapi import Depends, FastAPI, Response
from starlette.types import ASGIApp

from bridge import __version__
from bridge.core.errors import Code, Refusal
from bridge.web import auth, errors, files, pages, root_app
from bridge.web.answer import links
from bridge.web.api import agent_hooks, approvals, health, metrics, rest, session_hooks
from bridge.web.inbox import grants, open_questions, records, rules, sessions, sign_in
from bridge.web.oauth import consent
from bridge.web.oauth import routes as oauth_routes
from bridge.web.services import Services

# A route is behind its module's guard, whether or not it asks who is calling. The last three need no key or session.
_GUARDS = {
    rest: [Depends(auth.calling_agent)],
    approvals: [Depends(auth.calling_agent)],
    files: [Depends(auth.calling_agent)],
    agent_hooks: [Depends(auth.calling_agent)],
    session_hooks: [Depends(auth.calling_agent)],
    metrics: [Depends(auth.calling_agent)],
    open_questions: [Depends(auth.signed_in)],
    grants: [Depends(auth.signed_in)],
    rules: [Depends(auth.signed_in)],
    records: [Depends(auth.signed_in)],
    sessions: [Depends(auth.signed_in)],
    links: [],
    sign_in: [],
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
    return root_app.RootApp(routed(services), mcp)


def routed(services: Services) -> ASGIApp:
    """Give the application that has every route but MCP's."""
    # The interactive documentation would load scripts from elsewhere; /openapi.json is served.
    app = FastAPI(title="askbridge", version=__version__, docs_url=None, redoc_url=None)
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
