"""The fault run: agents ask and people answer, while servers, the database, Slack and SMTP keep failing and stalling.

    python -m benchmarks.chaos [--short] [--only sqlite|postgresql|approvals] [--blows N] [--questions N]

Everything is checked from outside: by what agents and people were told, and by what Slack and the mail server hold.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.chaos.approvals import ApprovalChaos
from benchmarks.chaos.run import Chaos
from benchmarks.disk import Disk, small_disk
from bridge.service import http_server
from tests.fakes import slack_people
from tests.fakes.postgres import Postgres
from tests.world import World


async def run(database: str, questions: int, blows: int, disk: Disk | None = None) -> bool:
    postgres = Postgres(durable=True, inside=disk and disk.folder) if database == "postgresql" else None
    try:
        with tempfile.TemporaryDirectory(prefix="askbridge-chaos-", dir=disk and disk.folder) as folder:
            async with World(Path(folder)) as world:
                return await Chaos(world, postgres, disk, questions, blows).run()
    finally:
        if postgres:
            postgres.remove()


async def run_approvals(database: str, blows: int) -> bool:
    postgres = Postgres(durable=True) if database == "postgresql" else None
    try:
        with tempfile.TemporaryDirectory(prefix="askbridge-chaos-") as folder:
            async with World(Path(folder)) as world:
                world.set(database_url=postgres and postgres.new_database())
                return await ApprovalChaos(world, database, blows).run()
    finally:
        if postgres:
            postgres.remove()


async def main(parts: list[str], blows: int, questions: int | None, *, short: bool) -> bool:
    slack_people.ACK_SECONDS = 3
    passed = []
    if "approvals" in parts:
        passed += [await run_approvals(database, 6 if short else blows // 5) for database in ("sqlite", "postgresql")]
    databases = [part for part in parts if part != "approvals"]
    if short:
        return all(passed + [await run(database, questions or 240, 10) for database in databases])
    passed += [await run(database, questions or 6 * blows, blows) for database in databases]
    with small_disk() as disk:
        if disk is None:
            print("The full disk is skipped: it needs root, to mount a tmpfs.")
        passed += [await run(database, 1_000, 4, disk) for database in databases if disk]
    return all(passed)


arguments = argparse.ArgumentParser(description=__doc__)
arguments.add_argument("--short", action="store_true", help="240 questions and 10 kills and stalls on each database")
arguments.add_argument("--only", choices=["sqlite", "postgresql", "approvals"])
arguments.add_argument("--blows", type=int, default=500, help="kills and stalls on each database")
arguments.add_argument("--questions", type=int, help="on each database. The default is six for each blow")
given = arguments.parse_args()
chosen = [given.only] if given.only else ["sqlite", "postgresql", "approvals"]
sys.exit(not http_server.run(main(chosen, given.blows, given.questions, short=given.short)))
