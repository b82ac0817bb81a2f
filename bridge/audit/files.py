"""Checking an exported file. It ends in a checkpoint that signs both of its ends."""

import json
from collections.abc import Collection, Iterable
from typing import Any

from bridge.audit import signatures
from bridge.audit.checking import Broken, Checker
from bridge.core.record_form import LARGEST_EXACT, START, Json

CLOSES = "closesExport"


class IsATable(Exception):
    """The file is an export as CSV. It has no chain, so it is neither intact nor broken."""


def verify(lines: Iterable[str], trusted_keys: Collection[str]) -> list[str]:
    """Check a file's lines, and say what they hold. With no `trusted_keys`, any key is taken."""
    checker, closing = Checker(), None
    for number, text in enumerate(lines, 1):
        if not text.strip():
            continue
        if closing is not None:
            raise Broken(f"Line {number} was added: it stands after the checkpoint that closes the file.")
        if number == 1 and text.startswith("event,at,"):
            raise IsATable
        line = _parsed(text, f"Line {number}, after {checker.place},")
        if line.get(CLOSES) is True and "id" not in line:
            closing = line
        else:
            checker.check(line)
    if closing is None:
        raise Broken(f"The end is cut off after {checker.place}: no checkpoint closes the file.")
    _check_closing(checker, closing, trusted_keys)
    return [*checker.report(), *_range_of(closing), _signed_by(closing["key"], is_trusted=bool(trusted_keys))]


def _check_closing(checker: Checker, closing: Json, trusted_keys: Collection[str]) -> None:
    key = closing.get("key")
    statement = {name: value for name, value in closing.items() if name != "signature"}
    if not signatures.is_valid(key, statement, closing.get("signature")):
        raise Broken(f"{checker.remade(checker.last_id)}, or the closing checkpoint was changed.")
    if trusted_keys and key not in trusted_keys:
        raise Broken(
            f"The file is signed with {key}, which is not the key that you trust. So the chain was remade without "
            "the key, from its start, or it is another server's. If that is this record's key, give it with --key."
        )
    first_id, last_id = closing.get("firstId"), closing.get("lastId")
    if checker.first_id != first_id:
        raise Broken(f"The start was changed: the file begins at event {checker.first_id}, and not at {first_id}.")
    if first_id is not None and checker.last_id != last_id:
        raise Broken(f"The end was changed: the last event is {checker.last_id}, and not {last_id}.")
    if first_id is not None and checker.last_hash != closing.get("lastHash"):
        raise Broken(f"{checker.remade(checker.last_id)}: the closing checkpoint does not fit.")
    keys = closing.get("keys")
    checker.check_removers(keys if isinstance(keys, list) else [])
    if first_id is not None and closing.get("since") is None and checker.first_prev != START:
        raise Broken(f"The events before {first_id} were removed.")


def _parsed(text: str, where: str) -> Json:
    try:
        line = json.loads(text, object_pairs_hook=_without_repeats, parse_int=_number)
    except (ValueError, RecursionError):
        raise Broken(f"{where} was changed or cut off: it is not valid JSON, or has a name twice.") from None
    if not isinstance(line, dict):
        raise Broken(f"{where} was added or changed: it is not an event.")
    return line


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    """Refuse a name that stands twice. Another reader might take the other value."""
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError
    return found


def _number(written: str) -> int | float:
    """A tool such as jq writes a large double with no exponent."""
    return int(written) if abs(int(written)) <= LARGEST_EXACT else float(written)


def _range_of(closing: Json) -> list[str]:
    limits = [f"{word} {closing[word]}" for word in ("since", "until") if closing.get(word)]
    return [
        f"It was exported at {closing.get('at')}" + (f", with the events {' and '.join(limits)}." if limits else ".")
    ]


def _signed_by(key: str, *, is_trusted: bool) -> str:
    if is_trusted:
        return f"It is signed with {key}."
    return (
        f"It is signed with {key}, but no key was known to compare that with, and anyone could have made such a file. "
        "Give the key that `askbridge audit key` prints for your server, with --key."
    )
