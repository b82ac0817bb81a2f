"""Filling a SQLite database with a long history, by copying real rows."""

import random
import sqlite3
from contextlib import closing
from itertools import accumulate
from pathlib import Path

WORDS = [f"w{number}" for number in range(5_000)]
# Scattered over the index, as real UUIDs are.
_ID = "printf('%08x-0000-4000-8000-%012d', i * 2654435761 % 4294967296, i)"
_NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < ?) "


def _copy(db: sqlite3.Connection, table: str, where: str, count: int, **changed: str) -> None:
    columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
    values = ", ".join(changed.get(name, f't."{name}"') for name in columns)
    db.execute(
        f"{_NUMBERS} INSERT INTO {table} SELECT {values} FROM n, (SELECT * FROM {table} WHERE {where}) t", (count,)
    )


def fill(path: Path, questions: int, decisions: int) -> None:
    """The database must hold one answered question and one decision. Words are drawn by Zipf's law."""
    chance = random.Random(1)
    weights = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA journal_mode = OFF")
        db.execute("PRAGMA cache_size = -2000000")
        db.create_function("words", 1, lambda count: " ".join(chance.choices(WORDS, cum_weights=weights, k=count)))
        own = {"number": "i", "fingerprint": "hex(randomblob(32))"}
        _copy(
            db,
            "questions",
            "number = 1",
            questions,
            **own,
            id=_ID,
            created_at="t.created_at - i",
            closed_at="t.closed_at - i",
        )
        about = {"question_id": _ID}
        _copy(
            db,
            "deliveries",
            "number = 1",
            questions,
            **about,
            number="i",
            id=_ID,
            card_id=_ID,
            message_id="'C1:' || i",
        )
        _copy(db, "events", "type IN ('asked', 'delivered', 'answered')", questions, **about, id="NULL")
        _copy(db, "decisions", "number = 1", decisions, **own, id=_ID, words="words(40)")
