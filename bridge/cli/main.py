"""The command line."""

from typing import Annotated

import typer

from bridge import __version__
from bridge.cli import (
    ask,
    backup,
    clients,
    connect,
    demo,
    doctor,
    export,
    inbox,
    init,
    keys,
    manifest,
    questions,
    serve,
)

app = typer.Typer(
    help="An agent asks; a person answers in Slack or by email; the waiting call returns.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, secrets among them
    rich_markup_mode=None,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"askbridge {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_print_version)] = False,
) -> None:
    pass


for _command in (serve.serve, demo.demo, init.init, doctor.doctor, ask.ask):
    app.command()(_command)
app.command("list")(questions.list_)
for _other in (questions.show, connect.connect, clients.stdio, clients.hook, inbox.inbox, export.export, backup.backup):
    app.command()(_other)
app.command("slack-manifest")(manifest.slack_manifest)
app.add_typer(keys.app, name="keys")
