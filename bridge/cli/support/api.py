"""The running server's REST API, as the client commands use it."""

from typing import Any

import httpx

from bridge.cli.support import fail
from bridge.settings import environment
from channels.retry import SERVER_RESTART, Retry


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
            body = dict(response.json())
        except _Away as error:
            fail(f"No server answers at {self.url} ({error}). Start `askbridge serve`, or set ASKBRIDGE_URL.")
        except (ValueError, TypeError):
            fail(f"What answers at {self.url} is not askbridge. Check ASKBRIDGE_URL.")
        if if_not_found and body.get("code") == "not_found":
            fail(if_not_found)
        if not response.is_success:
            fail(body.get("message", f"HTTP {response.status_code}"))
        return body

    def _send(self, method: str, path: str, request: dict[str, Any]) -> httpx.Response:
        try:
            response = self._client.request(method, path, **request)
        except httpx.HTTPError as error:
            raise _Away(str(error) or type(error).__name__) from None
        if response.status_code >= 500:
            raise _Away(f"HTTP {response.status_code}")
        return response
