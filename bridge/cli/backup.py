"""`askbridge backup`."""

from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.support import fail, plain_errors
from bridge.cli.support.beside_server import server_settings
from storage.backup import back_up, dated_name
from storage.engine.urls import parse_url


def backup(target: Annotated[Path, typer.Argument(help="A new file, or a folder to put one in.")] = Path()) -> None:
    """Copy the database while the server runs. `askbridge restore` puts the copy back."""

    here = Path.cwd()
    with plain_errors(), server_settings() as settings:
        url = parse_url(settings.database)
        if (here / target).is_dir():
            target /= dated_name("askbridge", url)
        if (here / target).exists():
            fail(f"{target} exists already. Name a new file.")
        try:
            back_up(url, here / target)
        except OSError as error:
            fail(f"Cannot write {target}: {error.strerror}.")
    typer.echo(target)
