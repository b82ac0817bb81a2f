"""Replies typed in a card's thread: as they happen, and those from while the bridge was away."""

import asyncio
import logging
import re
from collections import deque
from collections.abc import Collection
from typing import Any

from channels.protocol import ChannelHost
from channels.retry import PRIVATE_NOTE, PROVIDER_CALL, Retry
from channels.slack import look_back, views
from channels.slack.api import Json, SlackApi, SlackError
from channels.slack.background import BackgroundTasks
from channels.slack.look_back import READ_AGAIN_SECONDS, Found
from channels.slack.messages import is_human, message_of, workspace_of, written_at
from channels.slack.mrkdwn import as_typed
from channels.slack.people import People
from channels.slack.stray_messages import StrayMessages
from channels.text.plain import attachment_line
from channels.text.replies import read_chat
from channels.values import Prompt, Reply, SentCard, Typed

log = logging.getLogger(__name__)

MOST_REMEMBERED = 500
PRIVATE_NOTE_SECONDS = 300  # by then its reader has gone
LOOK_AGAIN_SECONDS = (1, 2, 4, 8, 15, 30, 60, 120, 240)  # the pauses between looks for a card that is not stored yet


def may_complete_quorum(prompt: Prompt, choices: Collection[int]) -> bool:
    """Say whether these choices could close a question together with other people's votes."""
    is_a_vote = any(index in choices and not option.veto for index, option in enumerate(prompt.options))
    return is_a_vote and bool(prompt.votes) and prompt.outcome is None


def _retry() -> Retry:
    """Go on trying while Slack or the database is away. The replies stay in their threads meanwhile."""
    return Retry(PROVIDER_CALL, log_as="slack.threads_failed")


class Threads:
    """Passes on replies from cards' threads, and knows which threads are still unread."""

    def __init__(self, api: SlackApi, host: ChannelHost, people: People, background: BackgroundTasks) -> None:
        self._api = api
        self._host = host
        self._people = people
        self._background = background
        self._strays = StrayMessages(host, people)
        self._catching_up: asyncio.Task[Any] | None = None
        self._unread: set[str] | None = None  # None until the open cards are known
        # Replies in threads that were not ours, as far as was known then: a post can go through and seem to fail.
        self._unplaced: deque[tuple[str, Json]] = deque(maxlen=MOST_REMEMBERED)
        self._read_at_deadline: deque[str] = deque(maxlen=MOST_REMEMBERED)

    async def hear(self, channel: str, message: Json) -> None:
        if message.get("subtype") in ("message_changed", "message_deleted"):
            await self._hear_edit(channel, message)
            return
        if not is_human(message):
            return
        thread = message.get("thread_ts")
        sent = await self._host.by_message(f"{channel}:{thread}") if thread else None
        if thread and sent is None:
            self._keep_unplaced(f"{channel}:{thread}", message)
        if sent and not sent.digest:
            if self.is_catching_up:
                await self._read_before_typed_vote(channel, message, sent.prompt)
            found = await self._look_back(channel, message, sent.prompt)
            await self._submit(channel, found.messages, sent, after_an_app=found.after_an_app)
            return
        await self._hear_stray(channel, message, sent)
        if channel.startswith("D") or sent:
            await self._strays.withdraw_defaults(channel, message, sent)

    async def _look_back(self, channel: str, message: Json, prompt: Prompt) -> Found:
        text, is_to_us = await self._words_of(channel, message)
        if not is_to_us and look_back.is_wanted(text, prompt):
            sender = await self._people.answering(prompt.id, message["user"], workspace_of(message))
            theirs = await self._host.admit(prompt.id, sender)
            if theirs.kind == "open" and theirs.prompt and look_back.is_wanted(text, theirs.prompt):
                return await look_back.around(self._api, channel, message)
        return Found([message])

    async def _hear_stray(self, channel: str, message: Json, digest: SentCard | None) -> None:
        text, is_to_us = await self._words_of(channel, message)
        if (is_to_us or digest) and (note := await self._strays.take_objection(channel, message, text)):
            self._tell(channel, message, views.private(note))

    def _keep_unplaced(self, message_id: str, message: Json) -> None:
        self._unplaced.append((message_id, message))
        if float(message["ts"]) - float(message["thread_ts"]) < sum(LOOK_AGAIN_SECONDS):
            self._background.run(self._look_again(message_id))

    async def _look_again(self, message_id: str) -> None:
        """Wait for a new thread to turn out to be a card's. Another replica may have posted it, and not stored that."""
        for seconds in LOOK_AGAIN_SECONDS:
            await asyncio.sleep(seconds)
            if await _retry().run(self._host.by_message, message_id):
                self.hear_earlier(message_id)
                return

    async def _hear_edit(self, channel: str, event: Json) -> None:
        before = event.get("previous_message") or {}
        message = event.get("message") or {**before, "text": "", "files": [], "edited": {"ts": event.get("ts", "0")}}
        # A link's preview changes a message too, and so does a reply to it.
        is_rewritten = "edited" in message and message.get("text") != before.get("text")
        if not (is_rewritten and is_human(message)):
            return
        sent = await self._host.by_message(f"{channel}:{message.get('thread_ts')}")
        if sent and not sent.digest:
            await self._submit(channel, [message], sent, is_edit=True)
        else:
            await self._hear_stray(channel, message, sent)

    async def read_again(self, key: str, question_id: str) -> None:
        """Pass on a message as it is now, before its draft is sent. The event of an edit may come minutes late."""
        _, channel, ts = key.split(":")
        try:
            async with asyncio.timeout(READ_AGAIN_SECONDS):
                page = await self._api.call("conversations.replies", channel=channel, ts=ts, limit=1)
        except (SlackError, TimeoutError):
            return
        for message in page.get("messages", ()):
            if message["ts"] == ts and "edited" in message:
                await self._host.submit(await self._as_reply(channel, message, question_id, is_edit=True))

    async def _submit(
        self, channel: str, messages: list[Json], sent: SentCard, *, is_edit: bool = False, after_an_app: bool = False
    ) -> None:
        if any(message.get("files") for message in messages):  # Slack may not mark our own upload as an app's
            bot = (await self._api.identity())["user_id"]
            messages = [message for message in messages if message["user"] != bot]
        if not messages:
            return
        replies = [
            await self._as_reply(channel, message, sent.prompt.id, is_edit=is_edit, after_an_app=after_an_app)
            for message in messages
        ]
        for message, receipt in zip(messages, await self._host.submit_together(replies), strict=True):
            if receipt.message and receipt.kind != "accepted":
                self._tell(channel, message, views.told(receipt))

    async def _words_of(self, channel: str, message: Json) -> tuple[str, bool]:
        """Give a message's text as it was typed, and whether it is addressed to us."""
        text = message.get("text") or ""
        is_to_us = channel.startswith("D")
        if "<@" in text:
            bot = rf"<@{(await self._api.identity())['user_id']}(?:\|[^<>]*)?>"
            is_to_us = is_to_us or bool(re.search(bot, text))
            text = re.sub(rf"\A\s*{bot}[:,]?|{bot}\s*\Z", "", text)
        files = [
            attachment_line(file.get("name") or "", file.get("title") or "") for file in message.get("files") or ()
        ]
        return "\n".join([as_typed(text), *files]).strip(), is_to_us

    async def _as_reply(
        self, channel: str, message: Json, question_id: str, *, is_edit: bool, after_an_app: bool = False
    ) -> Reply:
        text, is_to_us = await self._words_of(channel, message)
        return Reply(
            question_id,
            await self._people.answering(question_id, message["user"], workspace_of(message)),
            Typed(text, in_chat=not is_to_us, is_edit=is_edit, after_an_app=after_an_app),
            message=message_of(channel, message),
            at=written_at(message),
        )

    def _tell(self, channel: str, message: Json, content: Json) -> None:
        where = {"channel": channel, "user": message["user"], "thread_ts": message.get("thread_ts")}
        retry = Retry(PRIVATE_NOTE, on=SlackError, patience=PRIVATE_NOTE_SECONDS)
        self._background.run(retry.run(self._post_privately, {**where, **content}))

    async def _post_privately(self, message: Json) -> None:
        try:
            await self._api.call("chat.postEphemeral", **message)
        except SlackError as error:
            if not error.permanent:
                raise
            log.warning("slack.errand_failed", extra={"error": str(error)})

    def hear_earlier(self, message_id: str) -> None:
        """Pass on the replies that came before a card was known."""
        earlier = [message for thread, message in self._unplaced if thread == message_id]
        for message in earlier:
            self._unplaced.remove((message_id, message))
        if earlier:
            self._background.run(_retry().run(self._hear_earlier, message_id, earlier))

    async def _hear_earlier(self, message_id: str, earlier: list[Json]) -> None:
        sent = await self._host.by_message(message_id)
        if sent is None or sent.digest:
            return
        await self._submit(message_id.partition(":")[0], earlier, sent)
        await self._read_thread(sent, set())

    async def read_replies(self, message_id: str) -> None:
        sent = await self._host.by_message(message_id)
        if sent and not sent.digest:
            await self._read_thread(sent, set())

    async def read_after_deadline(self, sent: SentCard) -> None:
        """Read a thread once, though an expiry that waits for something else asks again and again."""
        if not sent.digest and sent.delivery_id not in self._read_at_deadline:
            await self._read(sent)
            self._read_at_deadline.append(sent.delivery_id)

    async def _read(self, sent: SentCard) -> None:
        """Pass on every reply in the threads of a card and of its copies, or raise `SlackError`."""
        for message_id in (*sent.twins, sent.message_id or ""):
            channel, _, ts = message_id.partition(":")
            written = []
            try:
                async for message in self._api.messages("conversations.replies", channel=channel, ts=ts):
                    if message["ts"] != ts and is_human(message):
                        written.append({**message, "thread_ts": ts})
            except SlackError as error:
                if error.code != "thread_not_found" or message_id not in sent.twins:  # someone may delete a copy
                    raise
            await self._submit(channel, written, sent)

    def is_read(self, delivery_id: str) -> bool:
        return self._unread is not None and delivery_id not in self._unread

    @property
    def is_catching_up(self) -> bool:
        return self._unread is None or bool(self._unread)

    async def read_before_vote(self, prompt: Prompt) -> None:
        """Read a question's unread threads, since an earlier vote may have been taken back in them."""
        unread = self._unread or set()
        for sent in await self._host.open_cards("slack"):
            if sent.prompt.id == prompt.id and not sent.digest and not self.is_read(sent.delivery_id):
                await _retry().run(self._read_thread, sent, set())
                unread.discard(sent.delivery_id)

    async def _read_before_typed_vote(self, channel: str, message: Json, prompt: Prompt) -> None:
        typed = (await self._as_reply(channel, message, prompt.id, is_edit=False)).action
        assert isinstance(typed, Typed)
        if may_complete_quorum(prompt, read_chat(typed.text, prompt).choices):
            await self.read_before_vote(prompt)

    async def read_allows(self) -> None:
        """Read the threads in which an Allow may have been taken back, or a grant ended, while we were away."""
        closed_to_us: set[str] = set()
        for sent in await self._host.just_closed_cards("slack"):
            if not sent.digest and (sent.prompt.can_take_back or sent.prompt.granted_until):
                await self._read_thread(sent, closed_to_us)

    def catch_up(self) -> None:
        """Read the thread of every open card, and of the latest others. A reply that is heard twice counts once."""
        if self._catching_up:
            self._catching_up.cancel()
        self._unread = None
        self._catching_up = self._background.run(self._read_threads())

    async def _read_threads(self) -> None:
        open_cards = await _retry().run(self._host.open_cards, "slack")
        cards = [sent for sent in open_cards if not sent.digest]
        unread = {sent.delivery_id for sent in cards}
        self._unread = unread
        closed_to_us: set[str] = set()
        for sent in cards:
            await _retry().run(self._read_thread, sent, closed_to_us)
            unread.discard(sent.delivery_id)
        for sent in await _retry().run(self._host.just_closed_cards, "slack"):
            if not sent.digest:
                await _retry().run(self._read_thread, sent, closed_to_us)

    async def _read_thread(self, sent: SentCard, closed_to_us: set[str]) -> None:
        channel = (sent.message_id or "").partition(":")[0]
        if channel in closed_to_us:
            return
        try:
            await self._read(sent)
        except SlackError as error:
            if not error.permanent:
                raise
            if error.code != "thread_not_found":  # Slack may refuse a bot token this method in channels
                closed_to_us.add(channel)
                log.warning("slack.cannot_read_threads", extra={"channel": channel, "error": error.code})
