"""The running server's REST API, as the client commands use it."""

import time
from typing import Any

import httpx

from bridge.cli.support import fail
from bridge.settings import environment

RETRY_SECONDS = 0.5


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

    def call(self, method: str, path: str, *, patience: float = 0, **request: Any) -> dict[str, Any]:
        """Make a request. `patience` is how long to go on trying while the server is away."""
        until = None
        while True:
            try:
                response = self._client.request(method, path, **request)
                if response.status_code < 500:
                    body = dict(response.json())
                    return body if response.is_success else fail(body.get("message", f"HTTP {response.status_code}"))
                problem = f"HTTP {response.status_code}"
            except httpx.HTTPError as error:
                problem = str(error) or type(error).__name__
            except (ValueError, TypeError):
                fail(f"What answers at {self.url} is not askbridge. Check ASKBRIDGE_URL.")
            until = until or time.monotonic() + patience
            if time.monotonic() >= until:
                fail(f"No server answers at {self.url} ({problem}). Start `askbridge serve`, or set ASKBRIDGE_URL.")
            time.sleep(RETRY_SECONDS)
