"""When the events that wait are sealed: just after their commits, and before anything reads the log."""

import asyncio
from collections.abc import Collection
from contextlib import suppress

from bridge.core import events
from bridge.core.transaction import Core, Tx
from storage.queries import chain, locks

GATHER_SECONDS = 0.05  # between two goes, so that a busy server seals many events in one commit
LOOK_SECONDS = 1  # for those that a replica left when it died


async def follow(core: Core) -> None:
    """Seal events as they come, until cancelled."""
    have_come = asyncio.Event()

    def hear(topics: Collection[str]) -> None:
        if events.NEW_TOPIC in topics:
            have_come.set()

    core.on_commit.append(hear)
    try:
        while True:
            have_come.clear()
            await catch_up(core)
            await asyncio.sleep(GATHER_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(LOOK_SECONDS):
                    await have_come.wait()
    finally:
        core.on_commit.remove(hear)


async def catch_up(core: Core) -> None:
    """Bring all that has been committed so far into the log."""
    if not await core.read_at_once(_any_wait):
        return
    while await core.write_about(locks.named(chain.END), _seal_some):
        pass


def _seal_some(tx: Tx) -> bool:
    events.own_the_end(tx)
    return events.put_in_order(tx)


def catch_up_now(core: Core) -> None:
    """Do the same for a command, if it has the server's secret. It blocks."""
    with core.reading() as tx:
        are_waiting = _any_wait(tx)
    if are_waiting:
        with core.writing() as tx:
            events.put_all_in_order(tx)


def _any_wait(tx: Tx) -> bool:
    return chain.any_new(tx.conn)
