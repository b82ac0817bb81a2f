"""The Slack channel."""

import asyncio
import logging
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from slack_bolt.async_app import AsyncBoltRequest
from slack_bolt.response import BoltResponse
from slack_sdk.signature import SignatureVerifier

from channels.protocol import Channel, ChannelHost, Members
from channels.retry import PROVIDER_CALL, Retry
from channels.slack import blocks, files, user_groups
from channels.slack.api import TOO_RICH, Json, SlackApi, SlackError
from channels.slack.background import BackgroundTasks
from channels.slack.listeners import Listeners
from channels.slack.messages import is_ours
from channels.slack.mrkdwn import fallback, formatted, plain, section
from channels.slack.people import People
from channels.slack.settings import SlackSettings, is_member_id
from channels.slack.socket import Socket
from channels.slack.threads import Threads
from channels.values import Attachment, Card, CardDeleted, DeliveryError, Note, Pace, SentCard

log = logging.getLogger(__name__)

CLOCK_SKEW = 300
START_SECONDS = 2
BURST = 3
ACK_SECONDS = 3
# Someone whose click met a dead connection needs about so long to see that and click again.
CLICK_AGAIN_SECONDS = 5
QUICKEST_REPLY_SECONDS = 2
_NEVER_REDRAWN = frozenset({"cant_update_message", "edit_window_closed", "is_archived"})
_NO_PREVIEWS: Json = {"unfurl_links": False, "unfurl_media": False}


class SlackChannel(Channel):
    """Posts and redraws cards, and hears clicks and replies by Socket Mode or HTTP."""

    def __init__(self, settings: SlackSettings, host: ChannelHost) -> None:
        self.pace = Pace(settings.slack_posts_per_second, BURST)
        self._api = SlackApi(settings)
        self._background = BackgroundTasks()
        self._people = People(self._api, host)
        self._threads = Threads(self._api, host, self._people, self._background)
        self._listeners = Listeners(self._api, host, self._people, self._threads, self._background)
        self._app = self._listeners.app()
        self._verifier = SignatureVerifier(settings.signing_secret) if settings.signing_secret else None
        self._socket: Socket | None = None
        if settings.app_token:
            self._socket = Socket(self._api, self._app, settings.app_token, self._on_connected)
        self._host = host
        self._listening_since = host.now()
        self._dms: dict[str, str] = {}
        self._state = "connecting"

    async def start(self) -> None:
        retry = Retry(PROVIDER_CALL, on=SlackError, log_as="slack.sign_in_failed")
        ready = [self._background.run(retry.run(self._sign_in))]
        ready.append(self._background.run(self._threads.read_allows()))  # before a call can come for one
        self._background.run(self._listeners.homes.follow())
        if self._socket:
            self._background.run(self._socket.run())
            ready.append(self._background.run(self._socket.greeted.wait()))
        else:
            self._threads.catch_up()
        await asyncio.wait(ready, timeout=START_SECONDS)

    async def _sign_in(self) -> None:
        try:
            await self._api.identity()
        except SlackError as error:
            self._state = str(error)
            raise
        self._state = "ok"

    async def stop(self) -> None:
        await self._background.stop()
        await self._api.close()

    async def health(self) -> dict[str, str]:
        states = {"slack": self._api.token_problem or self._state}
        if self._socket:
            states["slack_socket"] = self._socket.state
        return states

    def _on_connected(self) -> None:
        self._listening_since = self._host.now()
        self._threads.catch_up()

    async def heard_until(self, sent: SentCard, deadline: float) -> bool:
        """Prove that Slack has nothing more for this card: by a ping through the socket, and by reading its thread."""
        if self._socket and not await self._socket.is_alive():
            return False
        if self._socket is None and sent.prompt.default and self._host.now() < deadline + ACK_SECONDS:
            return False  # Slack may still be posting a click
        await self._listeners.finished()
        if sent.prompt.default is None:
            return self._threads.is_read(sent.delivery_id)
        unbroken = self._listening_since <= sent.prompt.asked_at
        try:
            await self._threads.read_after_deadline(sent)  # an event may come minutes late
        except SlackError as error:
            if not error.permanent:
                return False
            # Where Slack refuses a bot this method, listening without a break has brought every reply.
            if not unbroken or self._api.token_problem:
                raise DeliveryError(f"the card's thread in Slack could not be read ({error.code})") from None
        if not unbroken and self._socket and self._listening_since > deadline - CLICK_AGAIN_SECONDS:
            raise DeliveryError("the connection to Slack was down at the deadline, so a click may have been lost")
        return True

    async def look_up(self, other_address: str) -> str | None:
        return await self._people.by_email(other_address)

    async def user_groups(self, names: Collection[str], trusted: Collection[str]) -> dict[str, Members]:
        return await user_groups.members_of(self._api, names, trusted)

    async def send(self, card: Card) -> str:
        channel = await self._conversation(card.address)
        posted = await self._simplest_needed("chat.postMessage", card, channel=channel, **_NO_PREVIEWS)
        return f"{posted['channel']}:{posted['ts']}"

    async def update(self, card: Card) -> None:
        channel, _, ts = (card.message_id or "").partition(":")
        try:
            await self._simplest_needed("chat.update", card, channel=channel, ts=ts)
        except SlackError as error:
            if error.code == "message_not_found":
                raise CardDeleted from None
            error.permanent = error.code in _NEVER_REDRAWN  # a new token or a new invitation mends the others
            raise

    async def upload(self, file: Attachment, content: bytes) -> str:
        return await files.upload(self._api, file, content)

    async def share(self, message_id: str, file: Attachment, ticket: str, *, unsure: bool) -> None:
        await files.share(self._api, message_id, file, ticket, unsure=unsure)

    def now_known(self, card: Card, message_id: str) -> None:
        self._threads.hear_earlier(message_id)

    def may_have_replies(self, card: Card, message_id: str) -> bool:
        stood_for = self._host.now() - float(message_id.partition(":")[2])
        return card.maybe_sent_since is not None or stood_for > QUICKEST_REPLY_SECONDS

    async def read_replies(self, message_id: str) -> None:
        await self._threads.read_replies(message_id)

    async def note(self, card: Card, note: Note) -> None:
        channel, _, ts = (card.message_id or "").partition(":")
        if note.from_agent:
            await self._post_message(card, note)
            return
        body = [section(plain(note.text))]
        mentions = ""
        if note.reminder and card.mentions:
            mentions = " ".join(f"<@{user}>" for user in card.mentions)
            body.insert(0, section(formatted(mentions)))
        text = f"{mentions} {fallback(note.text)}".strip()
        await self._api.call("chat.postMessage", channel=channel, thread_ts=ts, text=text, blocks=body, **_NO_PREVIEWS)

    async def _post_message(self, card: Card, note: Note) -> None:
        channel, _, ts = (card.message_id or "").partition(":")
        if card.maybe_sent_since and await self._is_in_thread(channel, ts, blocks.message_marker(note)):
            return
        message = await asyncio.to_thread(
            blocks.agent_message, card.prompt, note, in_channel=not channel.startswith("D")
        )
        where = {"channel": channel, "thread_ts": ts, **_NO_PREVIEWS}
        try:
            await self._api.call("chat.postMessage", **message, **where)
        except SlackError as error:
            if error.code not in TOO_RICH:
                raise
            await self._api.call("chat.postMessage", text=fallback(f"{card.prompt.agent}: {note.text}", 3_000), **where)

    async def _is_in_thread(self, channel: str, ts: str, marker: str) -> bool:
        try:
            async for message in self._api.messages("conversations.replies", channel=channel, ts=ts):
                if any(block.get("block_id") == marker for block in message.get("blocks") or ()):
                    return True
        except SlackError as error:
            if not error.permanent:  # otherwise a second copy is better than none
                raise
        return False

    async def _simplest_needed(self, method: str, card: Card, **arguments: Any) -> Json:
        # Drawing a large card takes some milliseconds, which the event loop cannot spare.
        large = sum(len(prompt.context or "") + 1_000 * len(prompt.fields) for prompt in card.prompts) > 5_000
        versions = blocks.versions(card)
        while True:
            version = await asyncio.to_thread(versions.__next__) if large else next(versions)
            try:
                return await self._api.call(method, **(version | arguments))
            except SlackError as error:
                if error.code not in TOO_RICH or not version["blocks"]:
                    raise
                log.warning("slack.card_simplified", extra={"ref": card.prompt.ref, "error": error.code})

    async def _conversation(self, address: str) -> str:
        if not is_member_id(address):
            return address
        if address not in self._dms:
            self._dms[address] = (await self._api.call("conversations.open", users=address))["channel"]["id"]
        return self._dms[address]

    async def find(self, card: Card) -> list[str]:
        """Look for a card among our own messages, since posting has no idempotency key."""
        channel = await self._conversation(card.address)
        me = await self._api.identity()
        wanted = blocks.marker(card)
        oldest = f"{(card.maybe_sent_since or 0) - CLOCK_SKEW:.6f}"
        found = []
        try:
            async for message in self._api.messages("conversations.history", channel=channel, oldest=oldest):
                ids = [block.get("block_id") for block in message.get("blocks") or []]
                if is_ours(message, me) and (wanted in ids or message.get("text", "").endswith(f"({wanted})")):
                    found.append(f"{channel}:{message['ts']}")
        except SlackError as error:
            if not error.permanent:  # otherwise a second card is better than none
                raise
        return found

    async def handle_http(self, body: bytes, headers: Mapping[str, str]) -> BoltResponse:
        if self._verifier is None:
            return BoltResponse(status=404, body="Slack is connected by Socket Mode.")
        signed = False
        with suppress(ValueError, TypeError):  # a body or a header that is not even text
            signed = self._verifier.is_valid_request(body, dict(headers))
        if not signed:
            return BoltResponse(status=401, body="The signature does not match SLACK_SIGNING_SECRET.")
        try:
            request = AsyncBoltRequest(body=body.decode(), headers=dict(headers))
        except (ValueError, TypeError, AttributeError):
            return BoltResponse(status=400, body="The payload is malformed.")
        return await self._app.async_dispatch(request)
