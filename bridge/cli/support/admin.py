"""Running an admin's operations: on the server with an admin key, and otherwise on the database beside it."""

import re
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Protocol
from urllib.parse import quote

from bridge.cli.support import client_settings, plain_errors
from bridge.cli.support.api import Api
from bridge.core.key_kinds import is_admin_key
from bridge.settings import known_servers


class Admin(Protocol):
    """`route` names one of `bridge.admin.operations`, as in `POST /keys/{name}/revoke`. A failure ends the command."""

    def call(self, route: str, /, **arguments: Any) -> Mapping[str, Any]: ...

    def stream(self, route: str, /, **arguments: Any) -> Generator[str, None, None]:
        """Yield a stream's text, in pieces that may end anywhere."""


def has_admin_key() -> bool:
    with plain_errors():
        return is_admin_key(known_servers.client_settings().get("ASKBRIDGE_API_KEY", ""))


@contextmanager
def opened_admin(*, is_set_up: bool = False, as_it_is: bool = False) -> Iterator[Admin]:
    """Reach the server if ASKBRIDGE_API_KEY is an admin key. Otherwise open the database, as `opened_core` does."""
    if has_admin_key():
        with plain_errors():
            yield _OnServer(Api(client_settings()))
        return

    from bridge.cli.support.beside_server import opened_core
    from bridge.cli.support.local_admin import OnDatabase

    with opened_core(is_set_up=is_set_up, as_it_is=as_it_is, takes_admin_key=True) as core:
        yield OnDatabase(core)


def lines_of(pieces: Iterator[str]) -> Iterator[str]:
    """Yield a stream's whole lines. Only a line feed ends one."""
    rest = ""
    for piece in pieces:
        *lines, rest = (rest + piece).split("\n")
        yield from lines


class _OnServer:
    def __init__(self, api: Api) -> None:
        self._api = api

    def call(self, route: str, /, **arguments: Any) -> Mapping[str, Any]:
        method, path, rest = as_request(route, arguments)
        if method == "GET":
            return self._api.call(method, f"/admin{path}", params=rest)
        return self._api.call(method, f"/admin{path}", json=rest)

    def stream(self, route: str, /, **arguments: Any) -> Generator[str, None, None]:
        _, path, rest = as_request(route, arguments)
        return self._api.stream(f"/admin{path}", params=rest)


def as_request(route: str, arguments: Mapping[str, Any]) -> tuple[str, str, dict[str, Any]]:
    """Give the method, the path, and the arguments that are not in the path."""
    method, path = route.split()
    rest = {name: value for name, value in arguments.items() if value is not None}
    filled = re.sub(r"\{(\w+)\}", lambda name: quote(rest.pop(name[1]), safe=""), path)
    return method, filled, rest
