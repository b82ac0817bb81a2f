"""The running server's REST API, as the client commands use it."""

from collections.abc import Generator
from typing import Any, NoReturn

import httpx

from bridge.cli.support import fail, fail_as_refused
from bridge.settings import environment
from channels.retry import SERVER_RESTART, Retry

_FOR_A_STREAM = httpx.Timeout(5, read=3_600)  # a long record is checked before its first piece comes


class _Away(Exception):
    """The server gave no answer, or says that it has failed."""


class Api:
    """Calls the running server, and ends the command with one sentence if that fails."""

    def __init__(self, values: dict[str, str]) -> None:
        self.url = environment.server_url(values)
        self._client = httpx.Client(
            base_url=f"{self.url}/api/v1",
            headers={"Authorization": f"Bearer {environment.client_key(values)}"},
            timeout=httpx.Timeout(5, read=60),
            trust_env=environment.may_use_proxy(self.url),
        )

    def call(
        self, method: str, path: str, *, patience: float = 0, if_not_found: str | None = None, **request: Any
    ) -> dict[str, Any]:
        """Make a request. `patience` is how long to go on trying while the server is away.

        `if_not_found` replaces the server's words for that refusal, which are meant for a model.
        """
        retry = Retry(SERVER_RESTART, on=_Away, patience=patience)
        try:
            response = retry.run_blocking(lambda: self._send(method, path, request))
        except _Away as error:
            self._fail_as_away(error)
        return self._body_of(response, if_not_found)

    def stream(self, path: str, **request: Any) -> Generator[str, None, None]:
        """Yield a response's text as it arrives."""
        try:
            response = self._send("GET", path, request | {"timeout": _FOR_A_STREAM}, stream=True)
        except _Away as error:
            self._fail_as_away(error)
        try:
            if not response.is_success:
                response.read()
                self._body_of(response)
            if "html" in response.headers.get("content-type", ""):
                self._fail_as_another()
            yield from response.iter_text()
        except httpx.HTTPError:
            fail(f"The response of {self.url} was cut short. The server's log may have the cause. Try again.")
        finally:
            response.close()

    def _fail_as_away(self, error: _Away) -> NoReturn:
        fail(f"No server answers at {self.url} ({error}). Start `askbridge serve`, or set ASKBRIDGE_URL.")

    def _fail_as_another(self) -> NoReturn:
        fail(f"What answers at {self.url} is not askbridge. Check ASKBRIDGE_URL.")

    def _body_of(self, response: httpx.Response, if_not_found: str | None = None) -> dict[str, Any]:
        try:
            body = dict(response.json())
        except (ValueError, TypeError):
            self._fail_as_another()
        if if_not_found and body.get("code") == "not_found":
            fail(if_not_found)
        if not response.is_success:
            fail_as_refused(body.get("code"), body.get("message", f"HTTP {response.status_code}"))
        return body

    def _send(self, method: str, path: str, request: dict[str, Any], *, stream: bool = False) -> httpx.Response:
        try:
            response = self._client.send(self._client.build_request(method, path, **request), stream=stream)
        except httpx.HTTPError as error:
            raise _Away(str(error) or type(error).__name__) from None
        if response.status_code >= 500:
            response.close()
            raise _Away(f"HTTP {response.status_code}")
        return response
