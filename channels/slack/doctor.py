"""Checks of the Slack set-up, each with its fix."""

import asyncio
from collections.abc import Awaitable, Collection

import aiohttp

from channels.slack.api import FIXES, TIMEOUT, SlackApi, SlackError
from channels.slack.manifest import FILES_SCOPE, SCOPES
from channels.slack.settings import SlackSettings
from channels.values import CheckResult

_UNREACHABLE = "Check that this machine can reach Slack, and SLACK_API_URL if it is set."


async def examine(settings: SlackSettings, channels: Collection[str], users: Collection[str]) -> list[CheckResult]:
    api = SlackApi(settings)
    try:
        results = [await _checked("Slack bot token", _bot_token(api))]
        if results[0].fix is None:
            results.append(await _checked("Slack scopes", _scopes(api)))
            results += [await _checked(f"Slack channel {id_}", _channel(api, id_)) for id_ in channels]
            results += [await _checked(f"Slack approver {id_}", _approver(api, id_)) for id_ in users]
        if settings.app_token:
            results.append(await _checked("Slack socket", _socket(api)))
        return results
    finally:
        await api.close()


async def _checked(name: str, check: Awaitable[tuple[str, str | None]]) -> CheckResult:
    try:
        return CheckResult(name, *await check)
    except SlackError as error:
        return CheckResult(name, error.code, FIXES.get(error.code, _UNREACHABLE))


async def _bot_token(api: SlackApi) -> tuple[str, str | None]:
    me = await api.identity()
    return f"signed in as {me.get('user')} in {me.get('team')}", None


async def _scopes(api: SlackApi) -> tuple[str, str | None]:
    granted = {scope.strip() for scope in ((await api.identity())["scopes"] or "").split(",")}
    if missing := [scope for scope in SCOPES if scope not in granted]:
        return f"missing {', '.join(missing)}", FIXES["missing_scope"]
    if FILES_SCOPE not in granted:
        return f"without {FILES_SCOPE}, files are not put in Slack. {FIXES['missing_scope']}", None
    return "all granted", None


async def _channel(api: SlackApi, id_: str) -> tuple[str, str | None]:
    if id_.startswith("D"):
        return await _direct_messages(api, id_)
    channel = (await api.call("conversations.info", channel=id_))["channel"]
    if channel.get("is_archived"):
        return "archived", FIXES["is_archived"]
    if not channel.get("is_member"):
        return "the bot is not a member", FIXES["not_in_channel"]
    return f"the bot is in #{channel.get('name')}", None


async def _direct_messages(api: SlackApi, id_: str) -> tuple[str, str | None]:
    """Check a conversation by its history, since `conversations.info` would need a scope that the app lacks."""
    try:
        await api.call("conversations.history", channel=id_, limit=1)
    except SlackError as error:
        if error.code not in ("channel_not_found", "not_in_channel"):
            raise
        return "not a conversation with the bot", "For direct messages, set the person's member id (U…) instead."
    return "a direct conversation with the bot", None


async def _approver(api: SlackApi, id_: str) -> tuple[str, str | None]:
    user = (await api.call("users.info", user=id_))["user"]
    if user.get("deleted") or user.get("is_bot"):
        return "deactivated" if user.get("deleted") else "a bot", "List the member id of an active person instead."
    return str(user.get("real_name") or user.get("name")), None


async def _socket(api: SlackApi) -> tuple[str, str | None]:
    try:
        url = (await api.call("apps.connections.open", as_app=True))["url"]
    except SlackError as error:
        if not error.permanent:
            raise
        return (
            error.code,
            "Under Basic Information, make an app-level token with connections:write for SLACK_APP_TOKEN.",
        )
    try:
        async with (
            asyncio.timeout(TIMEOUT),
            aiohttp.ClientSession(trust_env=True) as session,
            session.ws_connect(url) as socket,
        ):
            hello = await socket.receive_json()
    except (aiohttp.ClientError, OSError, TypeError, ValueError) as error:
        return f"no connection ({type(error).__name__})", "Allow outgoing WebSocket connections from this machine."
    return f"connected ({hello.get('num_connections', 1)} open for this app)", None
