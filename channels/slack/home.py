"""The Home tab. Slack says when one is opened but not when it is closed, so each is kept up to date for a day."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace

from channels.protocol import ChannelHost
from channels.retry import PROVIDER_CALL, Retry
from channels.slack import session_blocks, views
from channels.slack.api import Json, SlackApi, SlackError
from channels.slack.people import People
from channels.values import Prompt, Queue, Sender

FOLLOW_SECONDS = 86_400
BANNER_SECONDS = 60
GATHER_SECONDS = 1  # changes within this time make one redraw
BETWEEN_REDRAWS = 0.75  # Slack allows 100 a minute, and people who open a tab need some of them
_STATE = "slack_homes"


@dataclass(slots=True)
class _Tab:
    start: int = 0
    banner: str = ""
    banner_until: float = 0
    shown: tuple[Prompt, ...] = ()
    view: Json | None = None


class HomeTabs:
    """Publishes people's Home tabs, and publishes them again when what they show has changed."""

    def __init__(self, api: SlackApi, host: ChannelHost, people: People) -> None:
        self._api = api
        self._host = host
        self._people = people
        self._tabs: dict[str, _Tab] = {}
        self._any_open = asyncio.Event()
        self._publishing = asyncio.Lock()  # so that an older view cannot land on a newer one

    async def show(self, user: str, banner: str = "", start: int | None = None) -> None:
        """Draw a tab because its person has acted on it, or afresh from `start` because they have opened it."""
        now = self._host.now()
        self._any_open.set()
        async with self._publishing:
            kept = self._tabs.get(user, _Tab()) if start is None else _Tab(start)
            self._tabs[user] = _Tab(kept.start, banner, now + BANNER_SECONDS, kept.shown)
            await self._publish(user)
            # Stored, so that a restart or another replica goes on with it.
            opened = {each: at for each, at in (await self._host.load_state(_STATE)).items() if self._is_recent(at)}
            if now - opened.get(user, 0) > FOLLOW_SECONDS / 24:
                await self._host.save_state(_STATE, opened | {user: now})

    async def follow(self) -> None:
        """Redraw the tabs after each change, from when there is one to redraw."""
        with suppress(Exception):  # the database is away, and the tabs of before are followed once another is opened
            if await self._host.load_state(_STATE):
                self._any_open.set()
        await self._any_open.wait()
        async for _ in self._host.changes():
            await asyncio.sleep(GATHER_SECONDS)
            await Retry(PROVIDER_CALL, log_as="slack.home_failed").run(self._redraw_all)

    async def _redraw_all(self) -> None:
        for user, opened_at in (await self._host.load_state(_STATE)).items():
            try:
                async with self._publishing:
                    published = self._is_recent(opened_at) and await self._publish(user)
            except SlackError as error:
                if not error.permanent:
                    raise
            else:
                await asyncio.sleep(BETWEEN_REDRAWS if published else 0)

    def _is_recent(self, opened_at: float) -> bool:
        return self._host.now() - opened_at < FOLLOW_SECONDS

    async def _publish(self, user: str) -> bool:
        tab = self._tabs.setdefault(user, _Tab())
        sender = await self._people.sender(user)
        latest = await self._host.queue(sender, views.HOME_PAGE, tab.start)
        queue = await self._in_place(latest, tab.shown, sender)
        banner = tab.banner if self._host.now() < tab.banner_until else ""
        sessions = await self._host.sessions(sender, session_blocks.LISTED)
        has_inbox = bool(self._host.inbox_link(sender))
        view = await asyncio.to_thread(views.home, queue, banner, has_inbox=has_inbox, sessions=sessions)
        if view == tab.view:
            return False
        await self._api.call("views.publish", user_id=user, view=view)
        tab.shown = queue.open
        tab.view = view
        return True

    async def _in_place(self, queue: Queue, shown: tuple[Prompt, ...], sender: Sender) -> Queue:
        """Keep the cards that have buttons where they were. One that slid into another's place could take its click."""
        fresh = {prompt.id: prompt for prompt in queue.open}
        cards = [
            fresh.pop(old.id) if old.id in fresh else await self._as_it_stands(old, sender)
            for old in shown[: views.HOME_CARDS]
        ]
        if all(card.outcome and self._host.now() - card.outcome.at > BANNER_SECONDS for card in cards):
            return queue
        return replace(queue, open=(*cards, *fresh.values()))

    async def _as_it_stands(self, old: Prompt, sender: Sender) -> Prompt:
        if prompt := (await self._host.admit(old.id, sender)).prompt:
            return prompt
        return old if old.outcome else old.out_of_reach(self._host.now())
