"""`askbridge audit`."""

from contextlib import closing
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import typer

from bridge.audit import files, signatures, witness
from bridge.audit.checking import Broken
from bridge.cli.support import NOT_INTACT, fail, plain_errors
from bridge.cli.support.admin import opened_admin
from bridge.cli.support.beside_server import data_folder
from bridge.cli.support.moments import moment_of
from bridge.core.record_form import iso

app = typer.Typer(help="Export and verify the signed record of all that has happened.", no_args_is_help=True)

_WHEN = "Such as 90d, 2026-12-01 or 2026-12-01T09:00Z."


@app.command()
def key() -> None:
    """Print the public key with which the record is signed."""
    with opened_admin(as_it_is=True) as admin:
        typer.echo(admin.call("GET /audit/key")["key"])


@app.command()
def export(
    file: Annotated[Path, typer.Argument(help="Where to write.", dir_okay=False)],
    since: Annotated[str | None, typer.Option(metavar="WHEN", help=_WHEN)] = None,
    until: Annotated[str | None, typer.Option(metavar="WHEN", help=_WHEN)] = None,
    format_: Annotated[
        Literal["jsonl", "csv"] | None, typer.Option("--format", help="The signed chain, or a row for each action.")
    ] = None,
) -> None:
    """Check the record, and write it to a file."""
    if str(file) == "-":
        fail("Name a file. An export is written whole or not at all, so it cannot go to standard output.")
    target = file.absolute()
    format_ = format_ or ("csv" if file.suffix.lower() == ".csv" else "jsonl")
    period = {
        name: iso(moment_of(when, f"--{name}")) for name, when in {"since": since, "until": until}.items() if when
    }
    with (
        opened_admin(as_it_is=True) as admin,
        closing(admin.stream("GET /audit/export", format=format_, **period)) as pieces,
    ):
        first = next(pieces, "")  # a refusal comes now
        try:
            with TemporaryDirectory(prefix=".unfinished-", dir=target.parent) as folder:
                draft = Path(folder, target.name)
                # Excel reads a CSV file as UTF-8 only if it has a BOM.
                with draft.open("w", encoding="utf-8-sig" if format_ == "csv" else "utf-8", newline="") as output:
                    output.writelines(chain([first], pieces))
                draft.replace(target)
        except OSError as error:
            fail(f"Cannot write {file}: {error.strerror}.")
    typer.echo(f"Wrote {file}.")


@app.command()
def verify(
    file: Annotated[Path | None, typer.Argument(help="An export. Without it, the database is checked.")] = None,
    keys: Annotated[list[str] | None, typer.Option("--key", help="The public key, from `askbridge audit key`.")] = None,
) -> None:
    """Check that no event was changed, added, removed or moved. If one was, name the first and exit with 1."""
    trusted = [each.strip().lower() for each in keys or ()]
    if not all(map(signatures.PUBLIC_KEY.fullmatch, trusted)):
        fail("--key takes the 64 characters that `askbridge audit key` prints.")
    if file:
        typer.echo("\n".join(_verify_file(file, trusted or _keys_used_here())))
        return
    with opened_admin(as_it_is=True) as admin:
        typer.echo("".join(admin.stream("GET /audit/verify", key=trusted)), nl=False)


def _keys_used_here() -> list[str]:
    with plain_errors():
        return [key for seen in witness.read_all(data_folder()) for key in seen.record_keys]


def _verify_file(file: Path, trusted: list[str]) -> list[str]:
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as lines:
            return files.verify(lines, trusted)
    except OSError as error:
        fail(f"Cannot read {file}: {error.strerror}.")
    except files.IsATable:
        fail(f"{file} is a table, which has no signature. Export with `--format jsonl`, and verify that.")
    except Broken as fault:
        fail(f"{file} is not intact. {fault}", NOT_INTACT)
