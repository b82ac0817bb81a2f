"""The command line."""

from typing import Annotated

import typer

from bridge import __version__
from bridge.cli import demo, doctor, export, keys, manifest, serve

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


app.command()(serve.serve)
app.command()(demo.demo)
app.command()(doctor.doctor)
app.add_typer(keys.app, name="keys")
app.command("slack-manifest")(manifest.slack_manifest)
app.command()(export.export)
