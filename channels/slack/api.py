"""Slack's Web API, with each of its failures mapped to a `DeliveryError`."""

import io
import logging
import time
from collections.abc import AsyncIterator
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from channels.slack.settings import SlackSettings
from channels.values import DeliveryError

Json = dict[str, Any]

TIMEOUT, UPLOAD_TIMEOUT = 15, 90
DEFAULT_RETRY_AFTER = 5
# The SDK and Bolt log whole payloads, which hold question text.
sdk_log = logging.getLogger("askbridge.slack_sdk")
sdk_log.setLevel(logging.CRITICAL)

TOO_RICH = frozenset({"invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long"})
_NOT_TAKEN = frozenset(
    {
        *("ratelimited", "rate_limited", "service_unavailable", "request_timeout", "update_failed"),
        "file_update_failed",
        *("external_channel_migrating", "team_added_to_org", "org_login_required"),
    }
)
_SIGNED_OUT = frozenset({"invalid_auth", "not_authed", "token_revoked", "account_inactive"})
_MAYBE_TAKEN = frozenset({"internal_error", "fatal_error"})
_NEW_TOKEN = "Copy a working token from the app's settings into SLACK_BOT_TOKEN (or SLACK_APP_TOKEN), and restart."
FIXES = {
    "not_in_channel": "Invite the bot to the channel: type /invite @askbridge there.",
    "channel_not_found": "Check the channel's id. If it is private, invite the bot: type /invite @askbridge there.",
    "is_archived": "Unarchive the channel, or set another one.",
    "restricted_action": "A workspace rule stops the bot from posting there. Ask an admin, or set another channel.",
    "messages_tab_disabled": "Turn on the Messages tab under App Home in the app's settings.",
    "file_type_not_allowed": "The workspace does not allow this type of file.",
    "posting_to_channel_denied": "A workspace rule stops the bot from putting files there. Ask an admin.",
    "user_not_found": "Check the member id: it is under ⋮, Copy member ID, in the person's profile.",
    "missing_scope": "Update the app from `askbridge slack-manifest`, and reinstall it.",
    "invalid_auth": _NEW_TOKEN,
    "not_authed": _NEW_TOKEN,
    "token_revoked": _NEW_TOKEN,
    "account_inactive": _NEW_TOKEN,
    "not_allowed_token_type": "SLACK_BOT_TOKEN starts with xoxb-, and SLACK_APP_TOKEN with xapp-.",
}
_WITH_JSON = frozenset(
    {
        *("chat.postMessage", "chat.update", "chat.postEphemeral"),
        *("views.open", "views.push", "views.update", "views.publish"),
    }
)


class SlackError(DeliveryError):
    """A failure of Slack's API, with Slack's own code for it."""

    def __init__(self, code: str, *, permanent: bool = False, unsure: bool = False, retry_after: float | None = None):
        message = f"Slack: {code}. {FIXES.get(code, '')}".rstrip()
        super().__init__(message, permanent=permanent, unsure=unsure, retry_after=retry_after)
        self.code = code


class SlackApi:
    """Calls Slack's Web API, with no retries of its own: the outbox makes those."""

    def __init__(self, settings: SlackSettings) -> None:
        self._settings = settings
        self._session = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=TIMEOUT))
        self._bot = self.client(settings.bot_token)
        self._not_before: dict[str, float] = {}
        self._identity: Json | None = None
        self.token_problem: str | None = None  # until a call works again

    def client(self, token: str | None) -> AsyncWebClient:
        # The SDK's own retry would post twice after a dropped connection. The outbox retries, and looks first.
        return AsyncWebClient(
            token, self._settings.api_url, TIMEOUT, session=self._session, retry_handlers=[], logger=sdk_log
        )

    async def close(self) -> None:
        await self._session.close()

    async def call(self, method: str, *, as_app: bool = False, **arguments: Any) -> Json:
        # Only posting is limited per channel; every other method has one allowance for the workspace.
        limit = f"{method}:{arguments['channel']}" if method == "chat.postMessage" else method
        if (wait := self._not_before.get(limit, 0) - time.monotonic()) > 0:
            raise SlackError("ratelimited", retry_after=wait)
        client = self.client(self._settings.app_token) if as_app else self._bot
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            as_json = method in _WITH_JSON
            response = await client.api_call(method, json=given if as_json else None, data=None if as_json else given)
        except SlackApiError as raised:
            error = _classify(raised)
            if error.retry_after:
                self._not_before[limit] = time.monotonic() + error.retry_after
            if error.code in _SIGNED_OUT and not as_app:
                self.token_problem = str(error)
            raise error from None
        except aiohttp.ClientConnectorError as raised:
            raise SlackError(f"cannot connect ({raised.os_error.strerror or type(raised).__name__})") from None
        except (aiohttp.ClientError, OSError) as raised:
            raise SlackError(f"no reply ({type(raised).__name__})", unsure=True) from None
        if not as_app:
            self.token_problem = None
        data = response.data if isinstance(response.data, dict) else {}
        return {**data, "scopes": response.headers.get("x-oauth-scopes")}

    async def messages(self, method: str, **arguments: Any) -> AsyncIterator[Json]:
        """Every message of a paged history."""
        cursor = None
        while True:
            page = await self.call(method, limit=200, cursor=cursor, **arguments)
            for message in page.get("messages", []):
                yield message
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                return

    async def identity(self) -> Json:
        """The bot's `user_id`, `bot_id` and `team_id`."""
        if self._identity is None:
            self._identity = await self.call("auth.test")
        return self._identity

    async def put_file(self, upload_url: str, content: bytes) -> None:
        timeout = aiohttp.ClientTimeout(total=UPLOAD_TIMEOUT)
        try:
            async with self._session.post(
                upload_url, data=io.BytesIO(content), proxy=self._bot.proxy, timeout=timeout
            ) as response:
                if not response.ok:
                    raise SlackError(
                        f"upload refused (HTTP {response.status})", permanent=response.status in (400, 413, 415)
                    )
        except (aiohttp.ClientError, OSError) as raised:
            raise SlackError(f"upload failed ({type(raised).__name__})") from None

    async def respond(self, response_url: str, message: Json) -> None:
        try:
            async with self._session.post(response_url, json=message, proxy=self._bot.proxy) as response:
                response.raise_for_status()
        except (aiohttp.ClientError, OSError) as raised:
            raise SlackError(f"response_url failed ({type(raised).__name__})") from None


def _classify(raised: SlackApiError) -> SlackError:
    response: Any = raised.response
    # An HTML error page has no `error`, and a body that is not JSON leaves aiohttp's own response here.
    data = getattr(response, "data", None)
    status = getattr(response, "status_code", None) or getattr(response, "status", 0)
    code = data.get("error") if isinstance(data, dict) else None
    if status == 429 or code in ("ratelimited", "rate_limited"):
        after = str(response.headers.get("Retry-After", ""))
        return SlackError("ratelimited", retry_after=max(1, int(after)) if after.isdigit() else DEFAULT_RETRY_AFTER)
    if code in _NOT_TAKEN:
        return SlackError(str(code))
    if code is None or code in _MAYBE_TAKEN or status >= 500:
        return SlackError(code or f"HTTP {status}", unsure=True)
    return SlackError(code, permanent=True)
