"""The command line."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Annotated

import typer

from bridge import __version__

# In the order that the help lists them. A channel declares its own commands in its `ChannelSetup`.
COMMANDS = {
    "serve": "serve:serve",
    "demo": "demo:demo",
    "init": "init:init",
    "doctor": "doctor:doctor",
    "ask": "ask:ask",
    "notify": "notify:notify",
    "run": "run:run",
    "gate": "gate:gate",
    "grants": "grants:grants",
    "rules": "rules:app",
    "sessions": "sessions:sessions",
    "upload": "upload:upload",
    "list": "questions:list_",
    "show": "questions:show",
    "connect": "connect:connect",
    "stdio": "clients:stdio",
    "hook": "clients:hook",
    "inbox": "inbox:inbox",
    "export": "export:export",
    "audit": "audit:app",
    "backup": "backup:backup",
    "restore": "restore:restore",
    "signatures": "signatures:signatures",
    "keys": "keys:app",
}


def run(arguments: Sequence[str]) -> None:
    """Run a command. Only the one that is named is imported, so that `ask` starts without loading the server."""
    app = typer.Typer(
        help="An agent asks; a person answers in Slack or by email; the waiting call returns.",
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # they would print local variables, secrets among them
        rich_markup_mode=None,
    )
    if arguments and arguments[0] in COMMANDS:
        _add(app, arguments[0], f"bridge.cli.{COMMANDS[arguments[0]]}")
        app(arguments, prog_name="askbridge")
        return

    from bridge.cli.support import channel_commands

    paths = {name: f"bridge.cli.{path}" for name, path in COMMANDS.items()} | channel_commands.declared()
    named = paths.keys() & arguments[:1]
    for name in named or paths:
        _add(app, name, paths[name])
    app(arguments, prog_name="askbridge", obj=channel_commands.Host())


def _add(app: typer.Typer, name: str, path: str) -> None:
    command = resolve_name(path)
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=name)
    else:
        # All after the command that these two are given is that command's own.
        app.command(name, context_settings={"allow_interspersed_args": name not in ("run", "gate")})(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"askbridge {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_print_version)] = False,
) -> None:
    pass
