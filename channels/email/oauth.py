"""Access tokens for XOAUTH2, refreshed before they run out."""

import asyncio
import hashlib
import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import httpx

from channels.email.settings import OAuthSettings
from channels.text.plain import one_line, shorten
from channels.values import DeliveryError

EARLY_SECONDS = 120


def _refusal(answer: Mapping[str, object], status: int) -> str:
    """Pass on why no token was given. Microsoft says it only in `error_description`."""
    why = ": ".join(str(answer[name]) for name in ("error", "error_description") if answer.get(name)) or str(status)
    fix = "Check the ASKBRIDGE_OAUTH_ settings."
    if answer.get("error") == "invalid_grant":
        fix += " A Google app's refresh token lasts 7 days while the app is in Testing: publish it, and get a new one."
    return f"The OAuth server gave no token ({shorten(one_line(why), 300)}). {fix}"


class AccessTokens:
    """Gives SMTP and IMAP one access token, and refreshes it."""

    def __init__(self, settings: OAuthSettings, data_dir: Path) -> None:
        self._settings = settings
        # Microsoft replaces the refresh token as it is used. The newest is kept, under the name of the configured one.
        name = hashlib.sha256((settings.refresh_token or "").encode()).hexdigest()[:12]
        self._store = data_dir / f"oauth-{name}.json"
        self._lock = asyncio.Lock()
        self._token, self._good_until = "", 0.0

    async def get(self) -> str:
        async with self._lock:
            if time.monotonic() >= self._good_until:
                await self._refresh()
            return self._token

    def forget(self) -> None:
        """The server refused the token."""
        self._good_until = 0

    async def _refresh(self) -> None:

        settings = self._settings
        refresh_token = await asyncio.to_thread(self._latest_refresh_token)
        form = {
            "grant_type": "refresh_token" if refresh_token else "client_credentials",
            "refresh_token": refresh_token,
            "client_id": settings.client_id,
            "client_secret": settings.client_secret,
            "scope": settings.scope,
        }
        try:
            async with httpx.AsyncClient(timeout=20) as client:
                response = await client.post(settings.token_url, data={k: v for k, v in form.items() if v})
            granted = dict(response.json()) if response.status_code < 500 else {}
        except (httpx.HTTPError, ValueError, TypeError) as error:
            raise DeliveryError(f"The OAuth server gave no token ({type(error).__name__}).") from None
        if "access_token" not in granted:
            raise DeliveryError(
                _refusal(granted, response.status_code), permanent=response.status_code in (400, 401, 403)
            )
        self._token = granted["access_token"]
        self._good_until = time.monotonic() + float(granted.get("expires_in", 3_600)) - EARLY_SECONDS
        if granted.get("refresh_token", refresh_token) != refresh_token:
            await asyncio.to_thread(self._keep, granted["refresh_token"])

    def _latest_refresh_token(self) -> str | None:
        with suppress(OSError, ValueError, KeyError):
            return str(json.loads(self._store.read_text())["refresh_token"])
        return self._settings.refresh_token

    def _keep(self, refresh_token: str) -> None:
        draft = self._store.with_suffix(f".{os.getpid()}")
        draft.touch(mode=0o600)
        draft.write_text(json.dumps({"refresh_token": refresh_token}))
        draft.replace(self._store)
