"""Writing an export's questions and events, as JSON Lines or as CSV."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Record = dict[str, Any]

QUESTION_COLUMNS = (
    *("ref", "questionId", "askedAt", "agent", "kind", "route", "project", "session", "taskId", "question", "context"),
    *("options", "irreversible", "status", "closedAt", "text", "values", "note", "by", "via", "votes", "comments"),
)
EVENT_COLUMNS = ("id", "type", "at", "agent", "questionId")


@contextmanager
def writer(path: Path, columns: tuple[str, ...]) -> Iterator[Callable[[Record], object]]:
    """Give a function that adds a record to this file, in the format that the file's name says."""
    if path.suffix != ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            yield lambda record: file.write(json.dumps(record, ensure_ascii=False) + "\n")
        return
    # Excel reads a CSV file as UTF-8 only if it has a BOM.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file)
        table.writerow([*columns, "details"])
        yield lambda record: table.writerow(_row(record, columns))


def table_of(records: Iterable[Record], columns: tuple[str, ...]) -> Iterator[list[str]]:
    yield [*columns, "details"]
    yield from (_row(record, columns) for record in records)


def _row(record: Record, columns: tuple[str, ...]) -> list[str]:
    """Fields that have no column go in the last one, as JSON."""
    rest = {name: value for name, value in record.items() if name not in columns}
    return [cell(value) for value in (*map(record.get, columns), rest or None)]


def cell(value: Any) -> str:
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
    # A spreadsheet would run this as a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text
