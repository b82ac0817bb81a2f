"""`askbridge export`."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, closing
from enum import StrEnum
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from bridge.admin import tables
from bridge.cli.support import fail
from bridge.cli.support.admin import lines_of, opened_admin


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
    if route and any(folder.glob("decisions/*.md")):
        fail(f"{named} has an export already, whose decisions may be another route's. Name a new folder.")
    with opened_admin(as_it_is=True) as admin, closing(admin.stream("GET /export", route=route)) as pieces:
        first = next(pieces, "")  # a refusal comes now, before any folder is made
        try:
            _write(lines_of(chain([first], pieces)), folder, format_)
        except OSError as error:
            fail(f"Cannot write to {folder}: {error.strerror}.")
    typer.echo(f"Wrote decisions/, questions.{format_} and events.{format_} in {named}.")


def _write(lines: Iterator[str], folder: Path, format_: Format) -> None:
    """Write drafts first, so that an export which is cut short leaves an earlier one as it was."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".unfinished-", dir=folder) as name:
        drafts = Path(name)
        _write_drafts(lines, drafts, format_)
        (folder / "decisions").mkdir(exist_ok=True)
        for draft in [*drafts.glob("decisions/*"), *drafts.glob(f"*.{format_}")]:
            draft.replace(folder / draft.relative_to(drafts))


def _write_drafts(lines: Iterator[str], folder: Path, format_: Format) -> None:
    (folder / "decisions").mkdir()
    with ExitStack() as stack:
        add_question = stack.enter_context(tables.writer(folder / f"questions.{format_}", tables.QUESTION_COLUMNS))
        add_event = stack.enter_context(tables.writer(folder / f"events.{format_}", tables.EVENT_COLUMNS))
        for line in filter(None, lines):
            match json.loads(line):
                case {"decision": {"file": file, "markdown": markdown}}:
                    (folder / "decisions" / Path(file).name).write_text(markdown, encoding="utf-8")
                case {"question": question}:
                    add_question(question)
                case {"event": event}:
                    add_event(event)
                case {"end": True}:
                    return
    fail("The export was cut short, so nothing was written. Run it again.")
