"""The fault run of approvals: calls go through a gate while it and the server are killed at random moments.

Each call has a number of its own, and is repeated until it is answered, as a model would. The upstream's ledger must
then have no number more often than a person has allowed it.
"""

import asyncio
import copy
import itertools
import random
import re
from collections import Counter
from contextlib import suppress

from tests.fakes import slack_rules as rules
from tests.fakes.gate_client import LineClient, ledger, text_of
from tests.world import World

CALLERS = 4


class ApprovalChaos:
    def __init__(self, world: World, database: str, blows: int) -> None:
        self.world, self.database, self.blows, self.random = world, database, blows, random.Random(1)
        self.numbers = itertools.count()
        self.allowed: dict[str, int] = {}  # the call's number, by the card on which Allow was pressed
        self.told_done: set[int] = set()

    async def run(self) -> bool:
        server = await self.world.with_slack(max_open=100_000).spawn()
        self.gate = await LineClient.gate(self.world, "--hold", "2")
        workers = [asyncio.create_task(work()) for work in [self._answer, *[self._call] * CALLERS]]
        for _ in range(self.blows):
            await asyncio.sleep(self.random.uniform(0.3, 1.5))
            if self.random.random() < 0.5:
                await server.end()
                server = await self.world.spawn()
            else:
                self.gate.process.kill()
                await self.gate.close()
                self.gate = await LineClient.gate(self.world, "--hold", "2")
        await asyncio.sleep(3)
        crashed = [worker.exception() for worker in workers if worker.done()]
        for worker in workers:
            worker.cancel()
        await self.gate.close()
        runs, allows = Counter(given["n"] for _, given in ledger(self.world.folder)), Counter(self.allowed.values())
        faults = {
            "run more often than allowed": [*(runs - allows)],
            "said to have run, and did not": [*(self.told_done - {*runs})],
        }
        counts = f"{self.blows} kills, {allows.total()} allowed, {runs.total()} run"
        print(f"Approvals on {self.database}: {counts}. {faults} {crashed or ''}")
        return bool(runs) and not crashed and not any(faults.values())

    async def _call(self) -> None:
        for number in self.numbers:
            told = ""
            while not told.startswith("refund") and "denied this" not in told:
                await asyncio.sleep(0.05)
                if self.gate.process.stdin.is_closing():  # killed, and not yet replaced
                    continue
                reply = self.gate.call("refund", n=number)
                if (await asyncio.wait([reply], timeout=5))[0] and not reply.cancelled():
                    told = text_of(reply.result())
            self.told_done |= {number} if told.startswith("refund") else set()

    async def _answer(self) -> None:
        """Press Deny for every fourth number and Allow for the others, on each card until it has settled."""
        while True:
            await asyncio.sleep(0.05)
            for card in [copy.deepcopy(card) for card in self.world.slack.cards() if "Allow" in rules.labels(card)]:
                number = int(re.findall(r"\nn: (\d+)", rules.shown(card))[0])
                if number % 4:
                    self.allowed[card["text"].partition(":")[0]] = number
                with suppress(TimeoutError, IndexError, ConnectionError):  # the server is away
                    await self.world.people.click(card, "Allow" if number % 4 else "Deny")
