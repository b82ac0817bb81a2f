"""What happens to every request first: the size limit, and refusals."""

from contextlib import suppress

from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY, RequestBodyLimitMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bridge.core.errors import Refusal
from bridge.web.errors import STATUS, refused, storage_failed
from channels.values import MEGABYTE
from storage.engine.database import StorageError

BODY_LIMIT = MEGABYTE
MCP_PATHS = ("/mcp", "/mcp/")


def too_large(limit: int) -> Refusal:
    return Refusal("too_large", f"The body is over the limit of {limit // MEGABYTE} MB ({limit:,} bytes).")


class RootApp:
    """The application that the server runs. It limits the body, and sends each request to MCP or to the site."""

    def __init__(self, site: ASGIApp, mcp: ASGIApp) -> None:
        self._site, self._mcp = site, mcp
        self._limited = RequestBodyLimitMiddleware(self._route, BODY_LIMIT)  # a route may have a larger limit
        # /mcp takes no cookie, so a page that has no key gains nothing by being let in.
        self._for_browsers = CORSMiddleware(
            self._serve,
            allow_origins=["*"],
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["*"],
            expose_headers=["WWW-Authenticate", "Mcp-Session-Id", "Mcp-Protocol-Version"],
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_from_a_page = scope["path"] in MCP_PATHS and any(name == b"origin" for name, _ in scope["headers"])
        await (self._for_browsers if is_from_a_page else self._serve)(scope, receive, send)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_too_large = False

        async def with_our_refusal(message: Message) -> None:
            """Replace Starlette's plain-text 413 with our own."""
            nonlocal is_too_large
            if message.get("status") == STATUS["too_large"]:
                is_too_large = True
                await refused(Request(scope), too_large(scope[MAX_BODY_SIZE_SCOPE_KEY]))(scope, receive, send)
            elif not is_too_large:
                await send(message)

        await self._limited(scope, receive, with_our_refusal)

    async def _route(self, scope: Scope, receive: Receive, send: Send) -> None:
        # MCP's calls skip the web framework: it would add to the time and the memory of every held call.
        app = self._mcp if scope["path"] in MCP_PATHS else self._site
        try:
            with suppress(ClientDisconnect):
                await app(scope, receive, send)
        except Refusal as refusal:
            await refused(Request(scope), refusal)(scope, receive, send)
        except StorageError as error:
            await storage_failed(Request(scope), error)(scope, receive, send)
