"""OAuth clients, and where they may be sent back to.

A registration is not stored. Its id is its own description, signed, so any number of them cost nothing and none pushes
another out.
"""

import json
from urllib.parse import urlsplit

from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import InvalidRedirectUriError, OAuthClientInformationFull
from pydantic import AnyUrl

from bridge.core.signing import Tokens, hash_secret
from bridge.settings.environment import LOOPBACK
from channels.text.plain import escape_invisible, shorten

LONGEST_ID = 2_000
LONGEST_REDIRECT = 500
_NEVER = 2**40
_APP_SCHEMES = ("cursor", "vscode", "vscode-insiders")  # and any that is a reversed domain, as RFC 8252 has it
_AUTH_METHODS = ("none", "client_secret_post", "client_secret_basic")
WHAT_IS_SAFE = "A redirect must be https, http on loopback, or an app's own scheme, with no user name or fragment."


class Client(OAuthClientInformationFull):
    """A client, with our rules for its redirects and scopes in place of the SDK's."""

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        """Match exactly, but for the port on loopback, which a native client picks anew each time."""
        known = {_without_port(each) for each in self.redirect_uris or ()}
        if redirect_uri is None:
            return super().validate_redirect_uri(None)
        if not is_safe(redirect_uri) or _without_port(redirect_uri) not in known:
            raise InvalidRedirectUriError("The client has not registered the address that it wants to be sent back to.")
        return redirect_uri

    def validate_scope(self, requested_scope: str | None) -> list[str] | None:
        """Take any. askbridge has no scopes, and the consent page says what an agent may do."""
        return (requested_scope or "")[:200].split()

    @property
    def shown_name(self) -> str:
        return shorten(escape_invisible(" ".join((self.client_name or "")[:200].split())), 60)

    @property
    def identity(self) -> str:
        """Name what stays the same when it connects again. Some clients register anew each time."""
        if is_document(self.client_id):
            return self.client_id
        return hash_secret(json.dumps([self.client_name, sorted(map(_without_port, self.redirect_uris or ()))]))


def is_document(client_id: str) -> bool:
    return client_id.startswith("https://")


def is_loopback(redirect: AnyUrl) -> bool:
    return (redirect.host or "").strip("[]") in LOOPBACK


def is_safe(redirect: AnyUrl) -> bool:
    if redirect.fragment is not None or redirect.username or redirect.password or len(str(redirect)) > LONGEST_REDIRECT:
        return False
    scheme = redirect.scheme
    return scheme == "https" or (scheme == "http" and is_loopback(redirect)) or scheme in _APP_SCHEMES or "." in scheme


def register(tokens: Tokens, asked: OAuthClientInformationFull) -> None:
    """Give a registration its id and its secret, in place of those that the SDK made up."""
    if not all(map(is_safe, asked.redirect_uris or ())):
        raise RegistrationError("invalid_redirect_uri", WHAT_IS_SAFE)
    if asked.token_endpoint_auth_method not in _AUTH_METHODS:
        raise RegistrationError("invalid_client_metadata", f"The ways to authenticate are: {', '.join(_AUTH_METHODS)}.")
    claims = {"name": (asked.client_name or "")[:100], "to": [*map(str, asked.redirect_uris or ())]}
    asked.client_id = tokens.seal(
        "client", claims | {"auth": asked.token_endpoint_auth_method, "n": asked.client_id[:18]}, _NEVER
    )
    if len(asked.client_id) > LONGEST_ID:
        raise RegistrationError("invalid_client_metadata", "The client's name and redirects are too long together.")
    asked.client_secret = asked.client_secret and _secret_of(tokens, asked.client_id)


def find(tokens: Tokens, client_id: str, *, secret_in_header: bool) -> Client | None:
    """Find a client with no fetch. One with a metadata document then has no redirects, which only /authorize needs.

    A secret is taken wherever the request has it: the SDK's default is the form, and RFC 7591's is the header.
    """
    if is_document(client_id):
        return Client(client_id=client_id, token_endpoint_auth_method="none")
    claims = tokens.unseal("client", client_id, 0)
    if claims is None:
        return None
    client = Client(
        client_id=client_id, client_name=claims["name"], redirect_uris=claims["to"], token_endpoint_auth_method="none"
    )
    if claims["auth"] != "none":
        client.token_endpoint_auth_method = "client_secret_basic" if secret_in_header else "client_secret_post"
        client.client_secret = _secret_of(tokens, client_id)
    return client


def _secret_of(tokens: Tokens, client_id: str) -> str:
    return tokens.derive("client secret", client_id)


def _without_port(redirect: AnyUrl) -> str:
    parts = urlsplit(str(redirect))
    parts = parts._replace(path=parts.path or "/")
    return (parts._replace(netloc=redirect.host or "") if is_loopback(redirect) else parts).geturl()
