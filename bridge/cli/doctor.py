"""`askbridge doctor`."""

import asyncio
import socket
import time
from collections.abc import Collection
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import httpx
import typer

from bridge.cli.support import plain_errors, route_checks
from bridge.connect import checks, clients
from bridge.core import backup_record
from bridge.core.backup_record import BackupRecord
from bridge.core.daily import DailyTime
from bridge.core.team import Team
from bridge.questions import away
from bridge.service import backup_folder
from bridge.service.open_core import open_core
from bridge.settings import environment
from bridge.settings.model import Settings, load_settings
from bridge.settings.team_loader import TeamLoader
from channels.values import CheckResult
from storage import schema

BACKUP_GRACE_SECONDS = 3_600  # a backup has this long to finish before it is overdue


def doctor(
    round_trip: Annotated[bool, typer.Option("--round-trip", help="Send a mail and see it arrive by IMAP.")] = False,
    client: Annotated[str | None, typer.Option(help="Check this client's set-up instead, from its side.")] = None,
) -> None:
    """Check the set-up, and say how to mend it. Covers the settings, database, backups, routes, server and channels."""

    if client:
        with plain_errors():
            raise typer.Exit(0 if report(checks.examine(clients.named(client))) else 1)
    with plain_errors():
        values = environment.load()
        settings = load_settings(values)
        url = environment.server_url(values)
        loader = TeamLoader(settings, for_server=True)
        database, agent_keys = _examine_database(settings, loader)
    team = loader.team()
    env_file = Path(".env").absolute()
    source = (
        f"read from {env_file} and" if env_file.is_file() else f"there is no .env in {env_file.parent}, so read from"
    )
    results = [CheckResult("Settings", f"valid; {source} the environment"), *database, _examine_rules(team)]
    results += asyncio.run(route_checks.examine(settings, team, agent_keys))
    results += examine_server(url, tuple(settings.setups_on()))
    results += asyncio.run(examine_channels(settings, team, round_trip=round_trip))
    raise typer.Exit(0 if report(results) else 1)


def _examine_database(
    settings: Settings, loader: TeamLoader
) -> tuple[list[CheckResult], list[route_checks.WorkingKey]]:
    """Also give the agents' keys."""
    if not schema.exists(settings.database):
        return [CheckResult("Database", "there is none yet. `askbridge serve` makes it")], []
    core = open_core(settings, team_loader=loader)
    with closing(core.db), core.reading() as tx:
        record = backup_record.get(tx)
        agent_keys = route_checks.working_keys(tx)
        absences = away.examine(tx)
    results = [CheckResult("Database", core.db.label), absences]
    if settings.backup_at:
        results.append(examine_backups(record, settings.backup_at, time.time()))
        results += _examine_backup_folder(settings.backup_dir, record)
    return results, agent_keys


def _examine_rules(team: Team) -> CheckResult:
    if team.rules is None:
        return CheckResult("Rules", "none, so a person is asked about every approval")
    return CheckResult("Rules", f"{len(team.rules.rules)} in force. `askbridge rules check` tries them")


def examine_backups(record: BackupRecord, schedule: DailyTime, now: float) -> CheckResult:
    """Show the last daily backup. It fails if the latest attempt did, or if a backup is overdue."""
    if record.covered_until is None:
        return CheckResult("Backup", "no server has run with ASKBRIDGE_BACKUP_AT yet", "Start or restart the server.")
    last = "none has been taken yet"
    if success := record.success:
        last = f"the last was taken at {_shown(success.at, schedule)}, to {success.path} on {success.host}"
    if failure := record.failure:
        detail = f"it failed at {_shown(failure.at, schedule)} on {failure.host} ({failure.error}); {last}"
        return CheckResult("Backup", detail, "Mend that. The server tries again within an hour, and when it starts.")
    if now > record.due_at(schedule, now) + BACKUP_GRACE_SECONDS:
        fix = "Start the server, which takes it at once. If it is running, see its log."
        return CheckResult("Backup", f"it is overdue; {last}", fix)
    return CheckResult("Backup", f"daily at {schedule}; {last}")


def _examine_backup_folder(folder: Path, record: BackupRecord) -> list[CheckResult]:
    """Find now what would otherwise show only when the next backup fails, or when the last one is needed."""
    if problem := backup_folder.problem(folder):
        return [CheckResult("Backup folder", problem, "Make it a folder that the server's user can write to.")]
    last = record.success
    if last and last.host == socket.gethostname() and not Path(last.path).exists():
        fix = "If it was not moved elsewhere, take another with `askbridge backup`."
        return [CheckResult("Backup folder", f"the last backup, {last.path}, is no longer there", fix)]
    return []


def _shown(moment: float, schedule: DailyTime) -> str:
    return f"{datetime.fromtimestamp(moment, ZoneInfo(schedule.timezone)):%Y-%m-%d %H:%M %Z}"


def examine_server(url: str, channels: Collection[str]) -> list[CheckResult]:
    """Whether a server is running, and whether these are its settings. If they are not, the other checks say little."""

    try:
        ready = httpx.get(f"{url}/readyz", trust_env=environment.may_use_proxy(url)).json()
        states, running = dict(ready["checks"]), list(ready.get("channels", channels))
    except httpx.HTTPError:
        return [CheckResult("Server", f"none is running at {url}. `askbridge serve` starts one")]
    except (ValueError, KeyError, TypeError):
        return [CheckResult("Server", f"what answers at {url} is not askbridge", "Stop it, or set ASKBRIDGE_PORT.")]
    results = [CheckResult("Server", f"running at {url}")]
    if set(running) != set(channels):
        theirs, ours = (" and ".join(sorted(name.title() for name in names)) for names in (running, channels))
        detail = f"the running server has {theirs}, but these settings have {ours}"
        results.append(CheckResult("Settings", detail, "Run `doctor` in the server's folder, or restart the server."))
    problems = {part: state for part, state in states.items() if state != "ok"}
    return results + [
        CheckResult(f"Server's {part}", state, "See the server's log.") for part, state in problems.items()
    ]


async def examine_channels(settings: Settings, team: Team, *, round_trip: bool = False) -> list[CheckResult]:
    results = []
    for name, setup in settings.setups_on().items():
        groups = dict.fromkeys(route.groups[name] for route in team.routes.values() if name in route.groups)
        people = [person.addresses[name] for person in team.people.values() if name in person.addresses]
        results += await setup.check(groups, people, round_trip=round_trip)
    return results


def report(results: list[CheckResult]) -> bool:
    """Print them, and say whether all is well."""
    for result in results:
        typer.echo(
            f"{_mark(result)} {result.check}: {result.detail}" + (f"\n     Fix: {result.fix}" if result.fix else "")
        )
    return not any(result.fix and not result.is_warning for result in results)


def _mark(result: CheckResult) -> str:
    if result.is_warning:
        return typer.style("warn", fg="yellow")
    if result.fix:
        return typer.style("FAIL", fg="red")
    return typer.style("ok  ", fg="green")
