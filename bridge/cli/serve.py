"""`askbridge serve`."""

import gc
import sys
from contextlib import suppress
from typing import Annotated

import typer

from bridge import __version__
from bridge.cli.support import plain_errors
from bridge.core.team import Route
from bridge.inbox import sign_in
from bridge.service import http_server, logs
from bridge.service.app import Bridge
from bridge.settings import environment, known_servers
from bridge.settings.model import load_settings
from channels.protocol import Summary

EXIT_SECONDS = 4


def serve(
    host: Annotated[str | None, typer.Option(help="Overrides ASKBRIDGE_HOST.")] = None,
    port: Annotated[int | None, typer.Option(help="Overrides ASKBRIDGE_PORT.")] = None,
    new_secret: Annotated[bool, typer.Option("--new-secret", help="Accept a changed ASKBRIDGE_SECRET_KEY.")] = False,
) -> None:
    """Run the server. With no settings: SQLite, and mail delivered locally."""

    with plain_errors():
        flags = {"ASKBRIDGE_HOST": host, "ASKBRIDGE_PORT": port}
        settings = load_settings(environment.load() | {k: str(v) for k, v in flags.items() if v is not None})

        logs.configure(settings.log_format, settings.log_level)
        listener, settings = http_server.listen(settings)
        bridge = Bridge(settings, _announce, adopt_secret=new_secret)
        with suppress(environment.ConfigError):  # a service's user may have no home, and its clients name the URL
            known_servers.remember(as_usual=False)

        async def main() -> None:
            stop = http_server.stop_signal()
            async with http_server.serving(bridge, listener):
                # What is loaded by now lives for ever; collecting over it again and again causes the slow calls.
                gc.collect()
                gc.freeze()
                gc.set_threshold(20_000, 20, 100)
                typer.echo("\n".join([*summary(bridge), "", *_inbox_lines(bridge), "", *_connect_lines(bridge), ""]))
                await stop.wait()
                http_server.exit_within(EXIT_SECONDS)

        http_server.run(main())


def _announce(to: str, title: str, link: str) -> None:
    # The terminal is a log too, so a question's words go there only while a person is watching it.
    shown = title if sys.stdout.isatty() else "".join(title.partition("]")[:2])
    typer.echo(f"New mail: {shown}\n  To: {to}\n  Open it: {link}")


def summary(bridge: Bridge) -> list[str]:
    """What is on."""
    settings, team = bridge.settings, bridge.core.team
    rows, warnings = {"Database": bridge.core.db.label}, list[str]()
    for name, setup in settings.setups().items():
        own = setup.summary() if setup.is_on else Summary({name.title(): "off"})
        rows |= own.rows
        warnings += own.warnings
    rows["Routes"] = ", ".join(f"{route.name} ({_who_is_asked(route)})" for route in team.routes.values())
    if settings.mcp_oauth:
        rows["OAuth"] = f"on, for {settings.mcp_url}"
    if settings.webhook_url:
        rows["Webhook"] = "on"
    head = f"askbridge {__version__} is listening on {settings.local_url}"
    lines = [head, *(f"  {name:<9} {value}" for name, value in rows.items())]
    return [*lines, *(f"Warning: {warning}" for warning in warnings), *bridge.after_restore]


def _who_is_asked(route: Route) -> str:
    names = [name for name in route.ask if name not in route.only_by_group]
    if route.user_group:
        names.append(route.user_group.title)
    return ", ".join(names) or "workspace"


def _inbox_lines(bridge: Bridge) -> list[str]:
    """Say where the inbox is. With no settings, every mail's link is printed here anyway, so a sign-in link is too."""
    core = bridge.core
    where = f"The inbox is at {core.policy.base_url}/inbox"
    if not core.policy.is_local or len(core.team.people) != 1:
        return [where, "  `askbridge inbox` prints a link that signs a person in."]
    (person,) = core.team.people.values()
    return [where, f"  Sign in: {sign_in.sign_in_link(core, person, at_once=True, seconds=sign_in.START_UP_SECONDS)}"]


def _connect_lines(bridge: Bridge) -> list[str]:
    """Say how to connect an agent.

    No key is shown. An agent that had the shell scripts' key could relay answers to their questions.
    """
    lines = [
        "Connect an agent, in another terminal:",
        "  askbridge connect claude-code --write   # or codex, gemini, opencode, cursor, vscode, claude-desktop",
    ]
    if not bridge.default_key_works:
        lines.append("The key `default`, which `askbridge ask` uses, is revoked. `askbridge keys add` makes another.")
    return lines
