"""`askbridge doctor`."""

import asyncio
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlsplit

import typer

from bridge.cli.support import plain_errors
from bridge.settings import environment

if TYPE_CHECKING:
    from bridge.core.team import Team
    from bridge.settings.model import Settings
    from channels.values import CheckResult


def doctor(
    round_trip: Annotated[bool, typer.Option("--round-trip", help="Send a mail and see it arrive by IMAP.")] = False,
    client: Annotated[str | None, typer.Option(help="Check this client's set-up instead, from its side.")] = None,
) -> None:
    """Check the set-up, and say how to mend it. Covers the settings, the database, the server and each channel."""
    from bridge.service.open_core import open_core
    from bridge.settings.model import load_settings
    from channels.values import CheckResult

    if client:
        from bridge.cli.setups import checks, clients

        with plain_errors():
            raise typer.Exit(0 if report(checks.examine(clients.named(client))) else 1)
    with plain_errors():
        values = environment.load()
        settings = load_settings(values)
        url = environment.server_url(values)
        core = open_core(settings)
        core.db.close()
    env_file = Path(".env").absolute()
    source = (
        f"read from {env_file} and" if env_file.is_file() else f"there is no .env in {env_file.parent}, so read from"
    )
    results = [CheckResult("Settings", f"valid; {source} the environment"), CheckResult("Database", core.db.label)]
    results += examine_server(url, core.policy.channels)
    results += asyncio.run(examine_slack(settings, core.team))
    results += asyncio.run(examine_email(settings, round_trip=round_trip))
    raise typer.Exit(0 if report(results) else 1)


def examine_server(url: str, channels: Collection[str]) -> list["CheckResult"]:
    """Whether a server is running, and whether these are its settings. If they are not, the other checks say little."""
    import httpx

    from channels.values import CheckResult

    try:
        ready = httpx.get(f"{url}/readyz", trust_env=urlsplit(url).hostname not in environment.LOOPBACK).json()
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


async def examine_slack(settings: "Settings", team: "Team") -> list["CheckResult"]:
    if not (slack := settings.slack()):
        return []
    from channels.slack.doctor import examine

    channels = dict.fromkeys(route.slack_channel for route in team.routes.values() if route.slack_channel)
    return await examine(slack, channels, [person.slack for person in team.people.values() if person.slack])


async def examine_email(settings: "Settings", *, round_trip: bool = False) -> list["CheckResult"]:
    from channels.email.doctor import examine

    email = settings.email()
    return await examine(email, round_trip=round_trip) if email else []


def report(results: list["CheckResult"]) -> bool:
    """Print them, and say whether all is well."""
    for result in results:
        mark = typer.style("FAIL", fg="red") if result.fix else typer.style("ok  ", fg="green")
        typer.echo(f"{mark} {result.check}: {result.detail}" + (f"\n     Fix: {result.fix}" if result.fix else ""))
    return not any(result.fix for result in results)
