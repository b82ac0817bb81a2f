"""`askbridge doctor`."""

import asyncio
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import httpx
import typer

from bridge.cli.support import plain_errors
from bridge.connect import checks, clients
from bridge.core.team import Team
from bridge.service.open_core import open_core
from bridge.settings import environment
from bridge.settings.model import Settings, load_settings
from bridge.settings.team_loader import TeamLoader
from channels.values import CheckResult
from storage import schema


def doctor(
    round_trip: Annotated[bool, typer.Option("--round-trip", help="Send a mail and see it arrive by IMAP.")] = False,
    client: Annotated[str | None, typer.Option(help="Check this client's set-up instead, from its side.")] = None,
) -> None:
    """Check the set-up, and say how to mend it. Covers the settings, the database, the server and each channel."""

    if client:
        with plain_errors():
            raise typer.Exit(0 if report(checks.examine(clients.named(client))) else 1)
    with plain_errors():
        values = environment.load()
        settings = load_settings(values)
        url = environment.server_url(values)
        database, team = _examine_database(settings)
    env_file = Path(".env").absolute()
    source = (
        f"read from {env_file} and" if env_file.is_file() else f"there is no .env in {env_file.parent}, so read from"
    )
    results = [CheckResult("Settings", f"valid; {source} the environment"), database]
    results += examine_server(url, tuple(settings.setups_on()))
    results += asyncio.run(examine_channels(settings, team, round_trip=round_trip))
    raise typer.Exit(0 if report(results) else 1)


def _examine_database(settings: Settings) -> tuple[CheckResult, Team]:
    if not schema.exists(settings.database):
        return CheckResult("Database", "there is none yet. `askbridge serve` makes it"), TeamLoader(settings).team()
    core = open_core(settings)
    core.db.close()
    return CheckResult("Database", core.db.label), core.team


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
        mark = typer.style("FAIL", fg="red") if result.fix else typer.style("ok  ", fg="green")
        typer.echo(f"{mark} {result.check}: {result.detail}" + (f"\n     Fix: {result.fix}" if result.fix else ""))
    return not any(result.fix for result in results)
