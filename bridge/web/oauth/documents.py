"""Fetching a client's metadata document. Anyone can name the address, so the fetch is bounded and stays outside."""

import asyncio
import ipaddress
import json
import socket
from contextlib import suppress

import httpx
from pydantic import AnyUrl

from bridge.web.oauth import clients
from bridge.web.oauth.clients import Client

SECONDS = 5
MOST_BYTES = 20_000
AT_ONCE = 10
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class BadDocument(Exception):
    """Why a client cannot be known by its document. It ends the sentence "The client's metadata document …"."""


class Documents:
    """Fetches clients' metadata documents, a few at a time."""

    def __init__(self) -> None:
        self._fetching = asyncio.Semaphore(AT_ONCE)
        self._tls = httpx.create_ssl_context()

    async def client(self, client_id: str) -> Client:
        try:
            async with asyncio.timeout(SECONDS), self._fetching:
                return _read(client_id, await self._fetch(_checked(client_id)))
        except TimeoutError:
            raise BadDocument(f"did not arrive within {SECONDS} seconds") from None
        except (httpx.HTTPError, OSError, UnicodeError) as error:
            raise BadDocument(f"could not be fetched ({type(error).__name__})") from None

    async def _fetch(self, url: httpx.URL) -> bytes:
        host = url.raw_host.decode()
        addresses = await resolve(host)
        if not addresses or not all(map(_is_public, addresses)):
            raise BadDocument("is at a private or local address")
        # The address that was checked is the one that is connected to, so a second DNS answer cannot differ.
        headers = {"Host": url.netloc.decode(), "Accept": "application/json", "Accept-Encoding": "identity"}
        pinned, body = url.copy_with(host=min(addresses, key=lambda address: ":" in address)), b""
        async with (
            httpx.AsyncClient(verify=self._tls, trust_env=False) as http,
            http.stream("GET", pinned, headers=headers, extensions={"sni_hostname": host}) as response,
        ):
            if response.status_code != 200:
                raise BadDocument("redirects" if response.is_redirect else f"gave HTTP {response.status_code}")
            async for chunk in response.aiter_raw():
                if len(body := body + chunk) > MOST_BYTES:
                    raise BadDocument(f"is over the limit of {MOST_BYTES:,} bytes")
        return body


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(address[4][0]) for address in found]


def _checked(client_id: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(client_id)
        if url.host and url.path != "/" and not (url.userinfo or url.fragment) and len(client_id) <= 500:
            return url
    raise BadDocument("needs an https address with a path, and with no user name or fragment")


def _is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):  # it may stand for an IPv4 address
        translated = ipaddress.IPv4Address(int(address) % 2**32) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not (address.is_multicast or address.is_reserved)


def _read(client_id: str, body: bytes) -> Client:
    try:
        document = json.loads(body)
        if document["client_id"] != client_id:
            raise BadDocument("names another client_id")
        redirects = [uri for uri in map(AnyUrl, document["redirect_uris"]) if clients.is_safe(uri)]
        # ChatGPT's names private_key_jwt, and lists none too.
        methods = [document.get("token_endpoint_auth_method", "none")]
        methods += document.get("token_endpoint_auth_methods_supported", [])
        client = Client(client_id=client_id, client_name=document["client_name"], redirect_uris=redirects)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise BadDocument("is not JSON with a client_id, a client_name and redirect_uris") from None
    if "none" not in methods:
        raise BadDocument("does not allow the token_endpoint_auth_method `none`, the only one taken from a document")
    if not redirects:
        raise BadDocument(f"has no redirect that can be used. {clients.WHAT_IS_SAFE.removesuffix('.')}")
    return client
