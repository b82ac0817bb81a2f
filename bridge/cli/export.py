"""`askbridge export`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.support import fail
from bridge.cli.support.beside_server import opened_core
from bridge.service import exports


class Format(StrEnum):
    jsonl = "jsonl"
    csv = "csv"


def export(
    folder: Annotated[Path, typer.Argument(help="Where to write.")] = Path("askbridge-export"),
    format_: Annotated[Format, typer.Option("--format", help="For questions and events.")] = Format.jsonl,
    route: Annotated[list[str] | None, typer.Option(help="Only what is on this route. Repeat it for several.")] = None,
) -> None:
    """Write out decisions, questions and events. Decisions are MADR Markdown; the rest JSON Lines or CSV."""

    named, folder = folder, folder.absolute()
    routes = route or []
    if routes and any(folder.glob("decisions/*.md")):
        fail(f"{named} has an export already, whose decisions may be another route's. Name a new folder.")
    with opened_core(as_it_is=True) as core, core.reading() as tx:
        known = [*tx.team.routes, *tx.team.former_routes]
        if unknown := [name for name in routes if name not in known]:
            fail(f"There is no route `{unknown[0]}`. The routes are: {', '.join(known)}.")
        tables = {
            "questions": (exports.all_questions(tx, routes), exports.QUESTION_COLUMNS),
            "events": (exports.all_events(tx, routes), exports.EVENT_COLUMNS),
        }
        try:
            (folder / "decisions").mkdir(parents=True, exist_ok=True)
            for decision, own in exports.all_decisions(tx, routes):
                (folder / "decisions" / exports.madr_name(decision)).write_text(
                    exports.madr(decision, own), encoding="utf-8"
                )
            for name, (records, columns) in tables.items():
                # Excel reads a CSV file as UTF-8 only if it has a BOM.
                encoding = "utf-8-sig" if format_ is Format.csv else "utf-8"
                with (folder / f"{name}.{format_}").open("w", encoding=encoding, newline="") as file:
                    if format_ is Format.csv:
                        exports.write_csv(records, columns, file)
                    else:
                        exports.write_lines(records, file)
        except OSError as error:
            fail(f"Cannot write to {folder}: {error.strerror}.")
    typer.echo(f"Wrote decisions/, questions.{format_} and events.{format_} in {named}.")
