"""`askbridge upload`."""

from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.support import client_settings, fail, plain_errors
from bridge.cli.support.api import Api
from channels.values import MAX_ATTACHED_BYTES, MEGABYTE


def upload(file: Annotated[Path, typer.Argument(help="A picture, a log or any other file.")]) -> None:
    """Upload a file, and print the id that `attachments` takes. If no question uses it, it expires after a day."""
    with plain_errors():
        typer.echo(send(Api(client_settings()), file))


def send(api: Api, file: Path) -> str:
    try:
        with file.open("rb") as opened:
            content = opened.read(MAX_ATTACHED_BYTES + 1)
    except OSError as error:
        fail(f"{file} cannot be read: {error.strerror}.")
    if not 0 < len(content) <= MAX_ATTACHED_BYTES:
        fail(f"{file} is over the limit of {MAX_ATTACHED_BYTES // MEGABYTE} MB." if content else f"{file} is empty.")
    return str(api.call("POST", "/files", params={"name": file.name}, content=content)["id"])
