"""The SDK's authorization routes, with what it leaves out: metadata documents, `iss` and the resource."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from mcp.server.auth import routes as sdk
from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.middleware.client_auth import ClientAuthenticator
from mcp.server.auth.provider import construct_redirect_uri
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from pydantic import AnyHttpUrl
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from bridge.web import pages
from bridge.web.oauth import clients
from bridge.web.oauth.documents import BadDocument, Documents
from bridge.web.oauth.provider import Provider, names_resource
from bridge.web.services import Services

_REFUSED = "This client cannot be connected"


def routes(services: Services) -> list[Route]:
    core, issuer, resource = services.core, services.settings.base_url, services.settings.mcp_url
    documents = Documents()
    registration, revocation = ClientRegistrationOptions(enabled=True), RevocationOptions(enabled=True)
    about_server = sdk.build_metadata(AnyHttpUrl(issuer), None, registration, revocation).model_dump(
        mode="json", exclude_none=True
    )
    about_server |= {"issuer": issuer}  # as it is compared with `iss`, with no slash added
    about_server |= {
        "client_id_metadata_document_supported": True,
        "authorization_response_iss_parameter_supported": True,
    }
    about_resource = {"resource": resource, "authorization_servers": [issuer], "resource_name": "askbridge"}

    async def authorize(request: Request) -> Response:
        """A person's browser is here, so what cannot be sent back to the client is a page."""
        client_id = str(
            (request.query_params if request.method != "POST" else await request.form()).get("client_id", "")
        )
        try:
            fetched = await documents.client(client_id) if clients.is_document(client_id) else None
        except BadDocument as error:
            return pages.message(_REFUSED, f"The client's metadata document {error}.", 400)
        response = await AuthorizationHandler(Provider(core, resource, fetched)).handle(request)
        location = response.headers.get("location")
        if location is None:
            return pages.message(_REFUSED, json.loads(bytes(response.body))["error_description"][:300], 400)
        if not location.startswith(f"{issuer}/inbox/connect?"):
            response.headers["location"] = construct_redirect_uri(location, iss=issuer)
        return response

    def provider_for(request: Request) -> Provider:
        return Provider(core, resource, secret_in_header=request.headers.get("authorization", "").startswith("Basic "))

    async def token(request: Request) -> Response:
        if not names_resource(str((await request.form()).get("resource", "")), resource):
            refusal = {"error": "invalid_target", "error_description": f"The only resource here is {resource}."}
            return JSONResponse(refusal, 400, {"Cache-Control": "no-store"})
        provider = provider_for(request)
        response: Response = await TokenHandler(provider, ClientAuthenticator(provider)).handle(request)
        return response

    async def revoke(request: Request) -> Response:
        provider = provider_for(request)
        return await RevocationHandler(provider, ClientAuthenticator(provider)).handle(request)

    own = [
        _for_any_origin("/.well-known/oauth-authorization-server", _constant(about_server), "GET"),
        _for_any_origin("/.well-known/oauth-protected-resource/mcp", _constant(about_resource), "GET"),
        _for_any_origin("/.well-known/oauth-protected-resource", _constant(about_resource), "GET"),  # ChatGPT's
        _for_any_origin(sdk.TOKEN_PATH, token, "POST"),
        _for_any_origin(sdk.REVOCATION_PATH, revoke, "POST"),
        Route(sdk.AUTHORIZATION_PATH, authorize, methods=["GET", "POST"]),
    ]
    theirs = sdk.create_auth_routes(Provider(core, resource), AnyHttpUrl(issuer), None, registration, revocation)
    return [*own, *(route for route in theirs if route.path not in [each.path for each in own])]


def _constant(content: dict[str, Any]) -> Callable[[Request], Awaitable[Response]]:
    async def serve(_: Request) -> Response:
        return JSONResponse(content)

    return serve


def _for_any_origin(path: str, handler: Callable[[Request], Awaitable[Response]], method: str) -> Route:
    return Route(path, sdk.cors_middleware(handler, [method, "OPTIONS"]), methods=[method, "OPTIONS"])
