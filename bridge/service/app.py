"""The running service: the core, the channels, the sweeps and the surfaces, wired together."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import UTC
from functools import partial

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from starlette.types import ASGIApp

from bridge.core import agents, outbox
from bridge.core.transaction import Clock
from bridge.delivery import dispatcher
from bridge.delivery.channel_host import CoreChannelHost
from bridge.delivery.handlers import CardHandlers
from bridge.delivery.webhooks import Webhooks
from bridge.mcp.server import McpEndpoint
from bridge.questions import cards
from bridge.questions.waiting import SafetyNet
from bridge.service import retention, signing_secret, timers
from bridge.service.open_core import open_core
from bridge.settings.environment import ConfigError
from bridge.settings.model import Settings
from bridge.settings.team_loader import TeamLoader
from bridge.web import site
from bridge.web.services import Services
from channels import traits
from channels.protocol import Channel
from storage.engine.database import StorageError
from storage.models import Job

log = logging.getLogger(__name__)

POLL_SECONDS = 1
TIDY_SECONDS = 3_600
LOOK_UP_SECONDS = 5
SHUTDOWN_GRACE = 1

Announce = Callable[[str, str], None]


class Bridge:
    """The whole service, short of its socket. `running` starts it."""

    def __init__(self, settings: Settings, announce: Announce, clock: Clock = time.time, *, adopt_secret: bool = False):
        """Open and migrate the database. `announce` is told of each mail that is delivered locally."""
        self.settings, self._announce = settings, announce
        self.team_loader = TeamLoader(settings)
        self.core = open_core(settings, clock, self.team_loader)
        self.channels: dict[str, Channel] = {}
        try:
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
            signing_secret.adopt(tx)
            self.default_key_works = agents.adopt_default(tx, self.settings.default_key())
            cards.send_failed_again(tx)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[ASGIApp]:
        """Start everything, give the ASGI application, and stop it all in reverse order."""
        core, host = self.core, CoreChannelHost(self.core, self._announce)
        async with AsyncExitStack() as stack:
            stack.push_async_callback(core.db.finish)
            stack.push_async_callback(self._finish_background)
            await self._start_channels(stack, host)
            await self._start_outbox(stack)
            stack.callback(asyncio.create_task(core.db.listen()).cancel)
            await self._start_sweeps(stack)
            mcp = McpEndpoint(core, self.settings)
            await stack.enter_async_context(mcp.running())
            services = Services(core, self.settings, host, self.channels, self.team_loader, self.dispatcher)
            yield site.build(services, mcp)

    async def _start_channels(self, stack: AsyncExitStack, host: CoreChannelHost) -> None:
        for name, setup in self.settings.setups_on().items():
            channel = self.channels[name] = setup.open(host)
            stack.push_async_callback(channel.stop)
            await channel.start()

    async def _start_outbox(self, stack: AsyncExitStack) -> None:
        handlers = CardHandlers(self.core, self.channels).handlers()
        # A webhook may have been queued before its settings were removed.
        handlers[outbox.WEBHOOK.name] = dispatcher.Handler(_discard)
        if self.settings.webhook_url and self.settings.webhook_secret:
            webhooks = Webhooks(self.settings.webhook_url, self.settings.webhook_secret)
            stack.push_async_callback(webhooks.close)
            handlers[outbox.WEBHOOK.name] = dispatcher.Handler(webhooks.send)
        rates = {name: channel.posts_per_second for name, channel in self.channels.items()}
        self.dispatcher = dispatcher.Dispatcher(self.core, handlers, rates)
        stack.push_async_callback(self.dispatcher.stop, SHUTDOWN_GRACE)
        await self.dispatcher.start()

    async def _start_sweeps(self, stack: AsyncExitStack) -> None:
        core = self.core
        self.timers = timers.Timers(core, self.channels)
        self.scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None})
        self._every(timers.SWEEP_SECONDS, "timers", self.timers.sweep)
        self._every(timers.SWEEP_SECONDS, "outbox", self.dispatcher.sweep)
        self._every(dispatcher.RENEW_SECONDS, "leases", self.dispatcher.renew)
        self._every(POLL_SECONDS, "wake-ups", SafetyNet(core).sweep)
        self._every(TIDY_SECONDS, "retention", partial(retention.tidy, core))
        if self.settings.team_file:
            self._every(timers.SWEEP_SECONDS, "team file", partial(self.team_loader.reload, core))
            for name, channel in self.channels.items():
                if traits(name).finds_people_by:
                    look_up = partial(self.team_loader.look_up, core, name, channel)
                    self._every(POLL_SECONDS, f"{name} addresses", look_up)
                    with suppress(TimeoutError):  # so that the first question reaches everyone there
                        await asyncio.wait_for(look_up(), LOOK_UP_SECONDS)
        self.scheduler.start()
        stack.push_async_callback(self._stop_sweeps)

    def _every(self, seconds: float, name: str, sweep: Callable[[], Awaitable[None]]) -> None:
        async def run() -> None:
            try:
                await sweep()
            except StorageError as error:
                log.warning("sweep.storage_failed", extra={"sweep": name, "error": str(error)})
            except asyncio.CancelledError:
                pass  # a shutdown, which the scheduler would log as a crash

        self.scheduler.add_job(run, "interval", seconds=seconds, id=name)

    async def _stop_sweeps(self) -> None:
        self.scheduler.shutdown(wait=False)
        await asyncio.sleep(0)  # it shuts down on the loop's next turn

    async def _finish_background(self) -> None:
        if self.core.background:
            await asyncio.wait(self.core.background, timeout=SHUTDOWN_GRACE)


async def _discard(job: Job) -> None:
    pass
