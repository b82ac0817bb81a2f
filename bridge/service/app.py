"""The running service: the core, the channels, the sweeps, the calendar and the surfaces, wired together."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import UTC
from functools import partial

from apscheduler.triggers.interval import IntervalTrigger
from starlette.types import ASGIApp

from bridge.audit import upkeep
from bridge.audit.signatures import Signer
from bridge.core import agents, backup_record, event_order, outbox, replicas
from bridge.core.daily_trigger import DailyTrigger
from bridge.core.transaction import Clock
from bridge.delivery import dispatcher
from bridge.delivery.channel_host import CoreChannelHost
from bridge.delivery.jobs.cards import CardHandlers
from bridge.delivery.jobs.webhooks import Webhooks
from bridge.mcp.server import McpEndpoint
from bridge.questions import cards
from bridge.questions.replies import unsaved
from bridge.service import calendar, recovery, retention, signing_secret, team_changes, timers
from bridge.service.clock import SteadyClock
from bridge.service.daily_backups import DailyBackups
from bridge.service.open_core import LISTENING, open_core
from bridge.service.restores import RestoreWatch
from bridge.service.safety_net import SafetyNet
from bridge.service.sweeps import Sweeps
from bridge.service.user_group_watch import UserGroupWatch
from bridge.settings.environment import ConfigError
from bridge.settings.model import Settings
from bridge.settings.team_loader import TeamLoader
from bridge.web import site
from bridge.web.services import Services
from channels import traits
from channels.protocol import Channel
from storage.engine.database import StorageError
from storage.models import Job
from storage.queries import state

log = logging.getLogger(__name__)

POLL_SECONDS = 1
LOOK_UP_SECONDS = 5
SHUTDOWN_GRACE = 1

Announce = Callable[[str, str, str], None]  # the recipient, the subject and a link


class Bridge:
    """The whole service, short of its socket. `running` starts it."""

    def __init__(
        self, settings: Settings, announce: Announce, clock: Clock | None = None, *, adopt_secret: bool = False
    ):
        """Open and migrate the database. `announce` is told of each mail that is delivered locally."""
        self.settings, self._announce = settings, announce
        self.team_loader = TeamLoader(settings, for_server=True)
        self.core = open_core(settings, clock or SteadyClock(time.time), self.team_loader, to_serve=True)
        self._team_edition, self._following = self.team_loader.edition, asyncio.Lock()
        self.sweeps = Sweeps()
        self.calendar = calendar.Calendar()
        self.channels: dict[str, Channel] = {}
        self.user_groups = UserGroupWatch(self.core, self.team_loader, self.channels)
        self.core.refresh_user_groups = self.refresh_user_groups
        self._restores = RestoreWatch(self.core, settings.data_dir)
        try:
            self._restores.check()
            self._prepare(adopt_secret)
        except BaseException:
            self.core.db.close()
            raise

    def _prepare(self, adopt_secret: bool) -> None:
        with self.core.writing() as tx:
            if self.core.db.has_replicas and not adopt_secret and not signing_secret.matches(tx):
                raise ConfigError(
                    "ASKBRIDGE_SECRET_KEY differs from the secret that this database is used with. Give every replica "
                    "the same one. To change it, stop them all and start one with `askbridge serve --new-secret`."
                )
            if not self.settings.team_file and (lost := team_changes.file_routes_in_use(tx)):
                raise ConfigError(
                    f"ASKBRIDGE_TEAM_FILE is not set, and questions are open on its routes ({', '.join(lost)}). "
                    "Starting without it would withdraw them. Set it again. To do without it, first delete those "
                    "routes from the file."
                )
            is_known_key = self._restores.has_signed_last(Signer(tx.tokens).key)
            upkeep.take_up(tx, may_have_new_key=adopt_secret or not is_known_key or bool(recovery.report(tx)))
            signing_secret.adopt(tx)
            state.put(tx.conn, LISTENING, {"url": self.settings.local_url})
            self.default_key_works = agents.adopt_default(tx, self.settings.default_key())
            if self.team_loader.user_groups:  # only a channel can say who is in them, so `_start_channels` does it
                self._team_edition = -1
            else:
                self.core.team = team_changes.apply(tx, self.team_loader.team())
            # The operator may have mended what made them fail.
            cards.send_failed_again(tx)
            outbox.retry_now(tx)
            self.after_restore = recovery.report(tx)
            if self.after_restore:
                backup_record.reset_after_restore(tx)
            recovery.note_as_reported(tx)
        self._restores.record()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[ASGIApp]:
        """Start everything, give the ASGI application, and stop it all in reverse order."""
        core, host = self.core, CoreChannelHost(self.core, self._announce)
        async with AsyncExitStack() as stack:
            stack.push_async_callback(core.db.finish)
            stack.push_async_callback(self._witness_the_end)
            stack.push_async_callback(self._finish_background)
            await self._start_channels(stack, host)
            await self._start_outbox(stack)
            stack.callback(asyncio.create_task(core.db.listen()).cancel)
            self._start_calendar(stack)
            await self._start_sweeps(stack)
            mcp = McpEndpoint(core, self.settings)
            await stack.enter_async_context(mcp.running())
            services = Services(core, self.settings, host, self.channels, self.team_loader, self.dispatcher)
            yield site.build(services, mcp)

    async def _start_channels(self, stack: AsyncExitStack, host: CoreChannelHost) -> None:
        """Follow a team that has user groups once they can be read, and before any channel brings a reply."""
        for name, setup in self.settings.setups_on().items():
            channel = self.channels[name] = setup.open(host)
            stack.push_async_callback(channel.stop)
        await self._follow_team()
        for channel in self.channels.values():
            await channel.start()

    async def _start_outbox(self, stack: AsyncExitStack) -> None:
        handlers = CardHandlers(self.core, self.channels).handlers()
        # A webhook may have been queued before its settings were removed.
        handlers[outbox.WEBHOOK.name] = dispatcher.Handler(_discard)
        if self.settings.webhook_url and self.settings.webhook_secret:
            webhooks = Webhooks(self.settings.webhook_url, self.settings.webhook_secret)
            stack.push_async_callback(webhooks.close)
            handlers[outbox.WEBHOOK.name] = dispatcher.Handler(webhooks.send)
        paces = {name: channel.pace for name, channel in self.channels.items()}
        self.dispatcher = dispatcher.Dispatcher(self.core, handlers, paces)
        stack.push_async_callback(self.dispatcher.stop, SHUTDOWN_GRACE)
        await self.dispatcher.start()

    def _start_calendar(self, stack: AsyncExitStack) -> None:
        hourly = IntervalTrigger(hours=1, timezone=UTC)
        self.calendar.add("retention", hourly, partial(retention.tidy, self.core, self.channels))
        if backup_at := self.settings.backup_at:
            backups = DailyBackups(self.core, self.settings, backup_at)
            self.calendar.add("backup", DailyTrigger(backup_at.wall_time, backup_at.timezone), backups.run)
        self.calendar.start()
        stack.push_async_callback(self.calendar.stop)

    async def _start_sweeps(self, stack: AsyncExitStack) -> None:
        core, sweeps = self.core, self.sweeps
        self.timers = timers.Timers(core, self.channels)
        if core.db.has_replicas:
            await self._beat()
            stack.push_async_callback(self._leave)
            sweeps.every(replicas.BEAT_SECONDS, "replicas", self._beat)
        stack.callback(self.timers.stop)
        stack.push_async_callback(sweeps.stop)
        sweeps.every(timers.SWEEP_SECONDS, "timers", self.timers.sweep)
        sweeps.every(timers.SWEEP_SECONDS, "outbox", self.dispatcher.sweep)
        sweeps.every(dispatcher.RENEW_SECONDS, "leases", self.dispatcher.renew)
        sweeps.every(event_order.LOOK_SECONDS, "new events", partial(event_order.follow, core))
        sweeps.every(upkeep.CHECKPOINT_SECONDS, "checkpoints", partial(upkeep.sign_if_grown, core))
        sweeps.every(POLL_SECONDS, "wake-ups", SafetyNet(core).sweep)
        sweeps.every(POLL_SECONDS, "attempts", partial(unsaved.sweep, core))
        sweeps.every(POLL_SECONDS, "restores", self._watch_for_restores)
        sweeps.every(calendar.WATCH_SECONDS, "clock", self.calendar.watch_clock)
        if self.settings.team_file:
            sweeps.every(timers.SWEEP_SECONDS, "team file", self.reload_team)
            for name, channel in self.channels.items():
                if traits(name).finds_people_by:
                    look_up = partial(self._look_up, name, channel)
                    with suppress(TimeoutError):  # so that the first question reaches everyone there
                        await asyncio.wait_for(look_up(), LOOK_UP_SECONDS)
                    sweeps.every(POLL_SECONDS, f"{name} addresses", look_up)
            await self._sweep_user_groups()
            sweeps.every(POLL_SECONDS, "user groups", self._sweep_user_groups)

    async def reload_team(self) -> None:
        await self.team_loader.reload()
        await self._follow_team()

    async def _look_up(self, name: str, channel: Channel) -> None:
        await self.team_loader.look_up(self.core, name, channel)
        await self._follow_team()

    async def refresh_user_groups(self, acting: Collection[str] = ()) -> None:
        await self.user_groups.refresh(acting)
        await self._follow_team()

    async def _sweep_user_groups(self) -> None:
        await self.user_groups.sweep()
        await self._follow_team()

    async def _follow_team(self) -> None:
        async with self._following:
            await self.user_groups.learn_new_groups()
            if (edition := self.team_loader.edition) != self._team_edition:
                await self.core.change_team(partial(team_changes.apply, team=self.team_loader.team()))
                self._team_edition = edition

    async def _watch_for_restores(self) -> None:
        if await self._restores.sweep():
            log.warning("database.restored", extra={"effect": " ".join(await self.core.read(recovery.report))})
            self._team_edition = -1
            await self._follow_team()
            await self.core.write(backup_record.reset_after_restore)
            self.calendar.run_all()

    async def _witness_the_end(self) -> None:
        with suppress(StorageError, TimeoutError):
            async with asyncio.timeout(SHUTDOWN_GRACE):
                await upkeep.sign_if_grown(self.core)
                await self._restores.sweep()

    async def _beat(self) -> None:
        await self.core.write_about(replicas.SCOPE, replicas.beat, self.core.db.origin)

    async def _leave(self) -> None:
        with suppress(StorageError, TimeoutError):
            leaving = self.core.write_about(replicas.SCOPE, replicas.leave, self.core.db.origin)
            await asyncio.wait_for(leaving, SHUTDOWN_GRACE)

    async def _finish_background(self) -> None:
        if self.core.background:
            await asyncio.wait(self.core.background, timeout=SHUTDOWN_GRACE)


async def _discard(job: Job) -> None:
    pass
