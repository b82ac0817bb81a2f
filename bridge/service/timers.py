"""Acting on the timers that have fallen due."""

import asyncio
import logging
from collections.abc import Callable, Mapping

from bridge.approvals import abandonment, reports
from bridge.approvals.granting import grants
from bridge.core.transaction import Core, Tx
from bridge.delivery.jobs import fallbacks
from bridge.questions import away
from bridge.questions.deadlines import escalation, expiry, reminders
from bridge.sessions import following, life, unread
from bridge.tasks import leases, reviews
from channels.protocol import Channel
from storage.engine.database import StorageError
from storage.engine.scope import Scope
from storage.models import AgentSession, Run, Task, Timer
from storage.queries import locks, questions, timers
from storage.types import TimerKind

log = logging.getLogger(__name__)

SWEEP_SECONDS = 0.5
# A longer gap between sweeps means that the machine slept or the database was away.
ASLEEP_AFTER = 10
EXPIRY_SECONDS = 2  # a sweep waits so long for its expiries, which may be waiting for a channel
BATCH = 2_000
TOGETHER = 4  # so that they go side by side, and leave room for calls
RETRY_SECONDS = 60

_RULES: dict[TimerKind, Callable[[Tx, Timer], None]] = {
    TimerKind.REMIND: reminders.remind,
    TimerKind.ESCALATE: escalation.escalate,
    TimerKind.SNOOZE: reminders.end_snooze,
    TimerKind.LATE_MAIL: fallbacks.mail_when_due,
    TimerKind.LEASE: leases.release_if_silent,
    TimerKind.REVIEW: reviews.bring_back,
    TimerKind.UNCLAIMED: reports.not_picked_up,
    TimerKind.GRANT: grants.expire,
    TimerKind.GRANT_USES: grants.show_uses,
    TimerKind.ABANDONED: abandonment.look,
    TimerKind.PICKUP: unread.look,
    TimerKind.LAST_MESSAGE: following.send_last_message,
    TimerKind.SILENCE: life.end_if_silent,
    TimerKind.BACK: away.run_out,
}
# What the subject of a timer is, where it is not a question.
_SUBJECTS: dict[TimerKind, type[AgentSession | Run | Task]] = {
    TimerKind.LEASE: Run,
    TimerKind.REVIEW: Task,
    TimerKind.LAST_MESSAGE: AgentSession,
    TimerKind.SILENCE: AgentSession,
}


class Timers:
    """Fires due timers, and knows since when the service has been awake, which a default depends on."""

    def __init__(self, core: Core, channels: Mapping[str, Channel]) -> None:
        self._core, self._channels = core, channels
        self._expiring: dict[str, asyncio.Task[None]] = {}
        self.awake_since = self.last_seen = core.clock()

    async def sweep(self) -> None:
        due = await self._core.read(lambda tx: timers.due(tx.conn, tx.now, BATCH))
        self._tick()
        # Expiries first: after downtime, nobody is reminded of a question that is about to close.
        for timer in due:
            if timer.kind == TimerKind.EXPIRE and timer.subject not in self._expiring:
                self._expiring[timer.subject] = asyncio.create_task(self._expire(timer))
        if self._expiring:
            await asyncio.wait(self._expiring.values(), timeout=EXPIRY_SECONDS)
        others = [timer for timer in due if timer.kind != TimerKind.EXPIRE]
        for start in range(0, len(others), TOGETHER):
            await asyncio.gather(*map(self._fire, others[start : start + TOGETHER]))
            self._tick()

    async def _fire(self, timer: Timer) -> None:
        try:
            await self._write(_fire, timer)
        except StorageError:
            raise
        except Exception:
            log.exception("timer.failed", extra={"timer": timer.kind})  # it must not hold up the others
            await self._write(_postpone, timer)

    async def _write(self, rule: Callable[[Tx, Timer], None], timer: Timer) -> None:
        if timer.kind == TimerKind.BACK:  # it touches the questions of any agent
            await self._core.write(rule, timer)
        else:
            await self._core.write_about(_scope_of(timer), rule, timer)

    def stop(self) -> None:
        for task in self._expiring.values():
            task.cancel()

    async def _expire(self, timer: Timer) -> None:
        try:
            await expiry.expire(self._core, self._channels, timer, self.awake_since)
        except StorageError:
            self.awake_since = self._core.clock()  # nor could an answer have been stored
        except Exception:
            log.exception("timer.failed", extra={"timer": timer.kind})
        finally:
            del self._expiring[timer.subject]

    def _tick(self) -> None:
        now = self._core.clock()
        if now - self.last_seen > ASLEEP_AFTER:
            self.awake_since = now
        self.last_seen = now


def _scope_of(timer: Timer) -> Scope:
    model = _SUBJECTS.get(timer.kind)
    return locks.owner(model, timer.subject) if model else questions.about(timer.subject)


def _fire(tx: Tx, timer: Timer) -> None:
    if taken := timers.take(tx.conn, timer.subject, timer.kind, person=timer.person, due_by=tx.now):
        _RULES[taken.kind](tx, taken)


def _postpone(tx: Tx, timer: Timer) -> None:
    if timers.take(tx.conn, timer.subject, timer.kind, person=timer.person):
        timers.put(tx.conn, timer.subject, timer.kind, tx.now + RETRY_SECONDS, person=timer.person, step=timer.step)
