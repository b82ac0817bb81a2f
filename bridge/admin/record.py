"""The record's key, its export, and its check."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field
from typing_extensions import TypedDict

from bridge.admin import tables
from bridge.admin.operation import NoArguments, Reading
from bridge.audit import actions, signatures, stored, witness
from bridge.audit.checking import Broken
from bridge.audit.stored import Period
from bridge.audit.upkeep import Sighting
from bridge.core.arguments import Arguments
from bridge.core.errors import Refusal, invalid
from bridge.core.transaction import Tx

PIECE_CHARS = 65_536


class Key(TypedDict):
    key: str


class Wanted(Arguments):
    since: AwareDatetime | None = None
    until: AwareDatetime | None = None
    format: Literal["jsonl", "csv"] = "jsonl"


class Trusted(Arguments):
    key: list[Annotated[str, Field(pattern=f"^{signatures.PUBLIC_KEY.pattern}$")]] = []  # noqa: RUF012 - pydantic copies it


def key(tx: Tx, _: NoArguments) -> Key:
    return {"key": stored.public_key(tx)}


def verify(reading: Reading, trusted: Trusted) -> Iterator[str]:
    with _one_view(reading) as (tx, seen):
        report = stored.verify(tx, seen, trusted.key)
    yield "".join(f"{line}\n" for line in report)


def export(reading: Reading, wanted: Wanted) -> Iterator[str]:
    """Write it all to a temporary file first. So a fault is known before the first piece, and one view serves."""
    period = Period(_seconds(wanted.since), _seconds(wanted.until))
    if wanted.since and wanted.until and wanted.since >= wanted.until:
        raise invalid("`since` must be earlier than `until`.")
    with TemporaryFile("w+", encoding="utf-8", errors="backslashreplace", newline="") as file:
        with _one_view(reading) as (tx, seen):
            if wanted.format == "jsonl":
                file.writelines(stored.export(tx, period, seen))
            else:
                stored.check_period(tx, period, seen)
                csv.writer(file).writerows(tables.table_of(actions.rows(tx, period), actions.COLUMNS))
        file.seek(0)
        yield from iter(partial(file.read, PIECE_CHARS), "")


def _seconds(moment: datetime | None) -> float | None:
    if moment and not 1969 <= moment.year <= 9000:
        raise invalid("`since` and `until` take a year from 1970 to 9000.")
    return moment.timestamp() if moment else None


@contextmanager
def _one_view(reading: Reading) -> Iterator[tuple[Tx, list[Sighting]]]:
    with reading() as tx:
        seen = witness.latest_at(Path(tx.policy.data_folder or ""), tx.policy.database_place)
    try:
        with reading() as tx:
            yield tx, witness.sightings(tx, seen)
    except Broken as fault:
        raise Refusal("record_broken", f"The record is not intact. {fault}") from None
