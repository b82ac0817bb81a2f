"""The form in which an event is hashed. docs/reference/record.md gives it to those who write their own verifier."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, overload

import rfc8785
from pydantic_core import to_json

START = "0" * 64  # what the first event follows
LARGEST_EXACT = 2**53 - 1
_TAKEN = frozenset({"id", "type", "at", "agent", "questionId", "sealed", "prev", "hash", "removed"})

Json = dict[str, Any]


@overload
def iso(at: float) -> str: ...
@overload
def iso(at: None) -> None: ...
def iso(at: float | None) -> str | None:
    if at is None:
        return None
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def content_of(event: Mapping[str, Any]) -> Json:
    """Give what is hashed of an event's columns."""
    content = {"type": event["type"], "at": iso(event["at"]), "agent": event["agent"]}
    if event["question_id"] is not None:
        content["questionId"] = event["question_id"]
    if event.get("sealed") is not None:
        content["sealed"] = str(event["sealed"])
    details = json.loads(to_json(event["details"]), parse_int=_exact_or_text, parse_constant=str)
    if not isinstance(details, dict) or not _TAKEN.isdisjoint(details):  # no event of ours is so
        details = {"details": details}
    return content | details


def _exact_or_text(written: str) -> int | str:
    """The canonical form has only the numbers of a double."""
    return int(written) if len(written) < 20 and abs(int(written)) <= LARGEST_EXACT else written


def canonical(value: Json) -> bytes:
    return rfc8785.dumps(value)


def digest_of(content: Json) -> str:
    return sha256(canonical(content)).hexdigest()


def hash_of(prev: str, event_id: int, digest: str) -> str:
    return sha256(f"{prev} {event_id} {digest}".encode(errors="replace")).hexdigest()
