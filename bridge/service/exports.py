"""Everything that is stored, in formats that outlive askbridge."""

import csv
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, TextIO

from bridge.core import events
from bridge.core.transaction import Tx
from bridge.decisions import records
from bridge.decisions.records import DecisionView
from bridge.questions import results
from channels.text.plain import one_line
from storage.queries import decisions as stored_decisions
from storage.queries import events as stored_events
from storage.queries import placements, questions

Record = dict[str, Any]

BATCH = 500
QUESTION_COLUMNS = (
    *("ref", "questionId", "askedAt", "agent", "kind", "route", "project", "session", "taskId", "question", "context"),
    *("options", "irreversible", "status", "closedAt", "text", "values", "note", "by", "via", "votes", "comments"),
)
_STORED = ("agent", "route", "context", "options", "irreversible", "attachments")
_WHERE_THEY_APPLY = ("said", "form", "fields", "edited", "attachments")
EVENT_COLUMNS = ("id", "type", "at", "agent", "questionId")


def all_questions(tx: Tx, routes: Collection[str]) -> Iterator[Record]:
    number = 0
    while batch := questions.after(tx.conn, number, BATCH):
        number = batch[-1].number
        for question in (each for each in batch if not routes or each.route in routes):
            outcome: Mapping[str, object] = question.outcome or {}
            stored = {name: getattr(question, name) for name in _STORED}
            record: Record = {**results.as_listed(tx, question, queue_size=0), **outcome, **stored}
            record |= {"closedAt": events.iso(question.closed_at), "form": question.fields}
            more = {name: record[name] for name in _WHERE_THEY_APPLY if record.get(name) is not None}
            yield {name: record.get(name) for name in QUESTION_COLUMNS} | more


def all_events(tx: Tx, routes: Collection[str]) -> Iterator[Record]:
    last = 0
    while batch := stored_events.after(tx.conn, last, BATCH):
        last = batch[-1].id
        yield from (events.as_json(each) for each in batch if not routes or set(routes) & events.routes_of(tx, each))


def all_decisions(tx: Tx, routes: Collection[str]) -> Iterator[tuple[DecisionView, list[str]]]:
    """Give each decision with its own routes. With no `routes`, give those of all."""
    number = 0
    while batch := stored_decisions.after(tx.conn, number, BATCH):
        number = batch[-1].number
        for decision in records.describe(tx, batch):
            own = placements.routes_of(tx.conn, decision["id"])
            if not routes or not set(routes).isdisjoint(own):
                yield decision, own


def write_lines(rows: Iterable[Record], file: TextIO) -> None:
    file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in rows)


def write_csv(rows: Iterable[Record], columns: tuple[str, ...], file: TextIO) -> None:
    """Write a table. Fields that have no column go in the last one, as JSON."""
    writer = csv.writer(file)
    writer.writerow([*columns, "details"])
    for record in rows:
        rest = {name: value for name, value in record.items() if name not in columns}
        writer.writerow([_cell(value) for value in (*map(record.get, columns), rest or None)])


def _cell(value: Any) -> str:
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
    # A spreadsheet would run this as a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text


def madr_name(decision: DecisionView) -> str:
    """Name a file with only letters, digits and dashes, so that no title can lead out of the folder."""
    slug = "-".join(re.findall(r"[a-z0-9]+", " ".join(stored_decisions.terms(decision["title"]))))[:60].strip("-")
    return f"{decision['number']:04}-{slug or 'decision'}.md"


def madr(decision: DecisionView, routes: list[str]) -> str:
    front = {
        "id": decision["id"],
        "kind": decision["kind"],
        "status": f"superseded by {decision['supersededBy']}" if decision["supersededBy"] else decision["status"],
        "date": decision["at"][:10],
        "decision-makers": decision["by"],
        "via": decision["via"],
        "project": decision["project"],
        "routes": routes,
        "task": decision["taskId"],
        "supersedes": decision["supersedesId"],
    }
    options = decision["options"] or []
    arguments = [
        f"### {one_line(option['title'])}\n\n"
        + "\n".join(
            [
                *(f"* Good, because {pro}" for pro in option["pros"]),
                *(f"* Bad, because {con}" for con in option["cons"]),
            ]
        )
        for option in options
        if option["pros"] or option["cons"]
    ]
    sections = {
        "## Context and Problem Statement": decision["context"],
        "## Considered Options": "\n".join(f"* {one_line(option['title'])}" for option in options),
        "## Decision Outcome": decision["outcome"],
        "### Consequences": decision["consequences"],
        "### Confirmation": decision["confirmation"],
        "## Pros and Cons of the Options": "\n\n".join(arguments),
    }
    header = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in front.items() if value)
    body = "".join(f"\n{heading}\n\n{text}\n" for heading, text in sections.items() if text)
    return f"---\n{header}---\n\n# {one_line(decision['title'])}\n{body}"
