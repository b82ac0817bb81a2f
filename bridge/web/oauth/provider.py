"""What the SDK's handlers ask of an authorization server. They check PKCE, the code's client and its redirect."""

import math
from dataclasses import asdict, dataclass
from urllib.parse import urlsplit

from mcp.server.auth import provider as sdk
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken

from bridge.core import connections
from bridge.core.signing import hash_secret
from bridge.core.transaction import Core
from bridge.web.auth import LONGEST_QUERY
from bridge.web.oauth import clients
from bridge.web.oauth.clients import Client
from storage import models

CONSENT_SECONDS = 1_800
LONGEST_STATE = 4_096


@dataclass(frozen=True, slots=True)
class Asked:
    """An authorization request. It travels to the consent page signed, so nothing is stored until someone agrees."""

    client_hash: str
    identity: str
    client_name: str
    publisher: str | None  # the host of its metadata document
    redirect: str
    redirect_was_given: bool
    challenge: str
    state: str | None
    scopes: list[str]


def names_resource(given: str | None, resource: str) -> bool:
    """Say whether a `resource` parameter is ours. Some clients leave it out, or give only the origin."""
    return not given or given.rstrip("/").lower() in (resource.lower(), resource.lower().removesuffix("/mcp"))


class Provider(sdk.OAuthAuthorizationServerProvider[sdk.AuthorizationCode, sdk.RefreshToken, sdk.AccessToken]):
    """Expiry is checked in `connections`, by askbridge's own clock, so the SDK is told of none."""

    def __init__(
        self, core: Core, resource: str, fetched: Client | None = None, *, secret_in_header: bool = False
    ) -> None:
        """The last two are of one request: its client's metadata document, and whether it has HTTP Basic."""
        self._core, self._resource, self._fetched, self._secret_in_header = core, resource, fetched, secret_in_header

    async def get_client(self, client_id: str) -> Client | None:
        if self._fetched and self._fetched.client_id == client_id:
            return self._fetched
        return clients.find(self._core.tokens, client_id, secret_in_header=self._secret_in_header)

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        clients.register(self._core.tokens, client_info)

    async def authorize(self, client: OAuthClientInformationFull, params: sdk.AuthorizationParams) -> str:
        assert isinstance(client, Client)
        if not names_resource(params.resource, self._resource):
            raise sdk.AuthorizeError("invalid_target", f"The only resource here is {self._resource}.")
        if len(params.code_challenge) != 43:
            raise sdk.AuthorizeError("invalid_request", "code_challenge is no S256 hash.")
        if len(params.state or "") > LONGEST_STATE:
            raise sdk.AuthorizeError("invalid_request", f"state is over the limit of {LONGEST_STATE} characters.")
        asked = Asked(
            hash_secret(client.client_id),
            hash_secret(client.identity),
            client.shown_name,
            urlsplit(client.client_id).hostname if clients.is_document(client.client_id) else None,
            str(params.redirect_uri),
            params.redirect_uri_provided_explicitly,
            params.code_challenge,
            params.state,
            params.scopes or [],
        )
        sealed = self._core.tokens.seal("consent", asdict(asked), self._core.clock() + CONSENT_SECONDS)
        if len(query := f"request={sealed}") > LONGEST_QUERY:
            raise sdk.AuthorizeError("invalid_request", "state, redirect_uri and scope are too long together.")
        return f"{self._core.policy.base_url}/inbox/connect?{query}"

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> sdk.AuthorizationCode | None:
        code = await self._of_client(client, "code", authorization_code)
        if code is None:
            return None
        return sdk.AuthorizationCode(
            code=authorization_code,
            scopes=code.details["scopes"],
            expires_at=math.inf,
            client_id=client.client_id,
            code_challenge=code.details["challenge"],
            redirect_uri=code.details["redirect"],
            redirect_uri_provided_explicitly=code.details["redirect_was_given"],
        )

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: sdk.AuthorizationCode
    ) -> OAuthToken:
        return await self._exchange("code", authorization_code.code)

    async def load_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: str
    ) -> sdk.RefreshToken | None:
        """Find a refresh token. For /revoke, which has no other way to tie one to its client, an access token too."""
        kind: connections.TokenKind = "access" if refresh_token.startswith(connections.ACCESS_PREFIX) else "refresh"
        token = await self._of_client(client, kind, refresh_token)
        if token is None:
            return None
        return sdk.RefreshToken(token=refresh_token, client_id=client.client_id, scopes=token.details["scopes"])

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: sdk.RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        return await self._exchange("refresh", refresh_token.token)

    async def load_access_token(self, token: str) -> None:
        """Find nothing. /mcp checks its own tokens, and /revoke finds them as above."""

    async def revoke_token(self, token: sdk.AccessToken | sdk.RefreshToken) -> None:
        await self._core.write(connections.revoke, token.token)

    async def _of_client(
        self, client: OAuthClientInformationFull, kind: connections.TokenKind, secret: str
    ) -> models.OAuthToken | None:
        token = await self._core.read_by_key(connections.find, kind, secret)
        is_theirs = token and (token.client_hash, token.resource) == (hash_secret(client.client_id), self._resource)
        return token if is_theirs else None

    async def _exchange(self, kind: connections.TokenKind, secret: str) -> OAuthToken:
        issued = await self._core.write(connections.exchange, kind, secret)
        if issued is None:
            raise sdk.TokenError("invalid_grant", "It has been used, or is no longer valid. Connect again.")
        return OAuthToken(
            access_token=issued.access, refresh_token=issued.refresh, expires_in=connections.ACCESS_SECONDS
        )
