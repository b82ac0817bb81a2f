"""A file in the data folder, which outlasts a restore. It says how far a database had come, with its keys and team."""

import logging
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from bridge.core.signing import hash_secret
from bridge.core.transaction import Tx
from storage.models import AgentKey
from storage.queries import keys, lineage, rosters
from storage.types import Roster

log = logging.getLogger(__name__)


class Seen(BaseModel):
    """A database as it was last seen in one place. A copy that is used elsewhere has a file of its own."""

    database: str
    place: str
    at: float
    ref: int
    event: int
    keys: list[dict[str, Any]]
    roster: Roster


def look(tx: Tx, place: str) -> Seen:
    rows = [{name: getattr(key, name) for name in AgentKey.model_fields} for key in keys.every(tx.conn)]
    progress = lineage.stored(tx.conn)._asdict()
    return Seen(
        database=lineage.id_of(tx.conn) or "",
        place=place,
        at=tx.now,
        keys=rows,
        roster=rosters.get(tx.conn),
        **progress,
    )


def read_all(folder: Path) -> list[Seen]:
    """Give what was seen, the latest last. A file that a power cut has damaged is as good as none."""
    found = []
    for path in folder.glob("witness-*.json"):
        with suppress(OSError, ValidationError):
            found.append(Seen.model_validate_json(path.read_bytes()))
    return sorted(found, key=lambda seen: seen.at)


def write(folder: Path, seen: Seen) -> None:
    path = folder / f"witness-{hash_secret(f'{seen.database} {seen.place}')[:16]}.json"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = tempfile.NamedTemporaryFile("w", dir=folder, prefix=".witness-", delete=False)  # noqa: SIM115
    try:
        with draft:
            draft.write(seen.model_dump_json())
        os.replace(draft.name, path)
    finally:
        Path(draft.name).unlink(missing_ok=True)
