"""Python objects on a card. Two that look alike may be a test and a live account, so each is given a tag.

An object often holds a key or a password, and a card is mailed. So only attributes that name it are shown.
"""

import datetime
import hmac
import re
import secrets
import weakref
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from pathlib import PurePath
from uuid import UUID

LONGEST = 200
_NAMING = (
    *("name", "label", "title", "id", "account", "account_id", "env", "environment", "mode", "region"),
    *("host", "url", "base_url"),
)
_VALUES = (
    *(type(None), bool, int, float, complex, str, bytes, range, Decimal, Fraction, Enum, UUID, PurePath),
    *(datetime.date, datetime.time, datetime.timedelta),
)
_CREDENTIALS = re.compile(r"[^/\s]*(?=@)|(?<=\?).+")  # of an address: its user and password, and its query
_SECRET_FIELD = re.compile(
    r"""(?i)((?:(?:api|access|private|secret|signing)_?key|secret|token|passw(?:or)?d|credentials?)=)"""
    r"""b?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
)
_seeds: dict[int, bytes] = {}


def named(target: object, label: str | None = None) -> str:
    """Name the object that a call is made on."""
    return f"{(label or described(target))[:LONGEST]} #{tag(target)}"


def tag(target: object) -> str:
    """Give a mark that no other object has, in this process or any other. It changes with its texts and flags."""
    settings = sorted((name, value) for name, value in _attributes(target).items() if isinstance(value, str | bool))
    return hmac.digest(_seed(target), ascii(settings).encode(), "sha256").hex()[:8]


def described(target: object) -> str:
    """Give an object's class, with its flags and the attributes that name it."""
    if isinstance(target, type):
        return f"the class {target.__qualname__}"
    if isinstance(target, _VALUES):
        return repr(target)
    known = _attributes(target)
    naming = {name.lstrip("_"): value for name, value in known.items() if name.lstrip("_") in _NAMING}
    flags = {name: value for name, value in known.items() if isinstance(value, bool) and not name.startswith("_")}
    shown = (f"{n}={_naming_value(n, v)!r}" for n, v in (naming | flags).items() if isinstance(v, str | int | Enum))
    return f"{type(target).__name__}({', '.join(shown)})"


def as_argument(value: object) -> str:
    """Give the `repr` of an argument, less the fields that are named like a secret."""
    return repr(value) if is_shown_whole(value) else _SECRET_FIELD.sub(r"\1…", repr(value))


def is_shown_whole(value: object) -> bool:
    """Say whether two such values with the same `repr` are the same."""
    if isinstance(value, list | tuple | set | frozenset):
        return all(map(is_shown_whole, value))
    if isinstance(value, dict):
        return all(map(is_shown_whole, value.items()))
    return isinstance(value, _VALUES)


def _naming_value(name: str, value: object) -> object:
    is_address = name in ("host", "url", "base_url") and isinstance(value, str)
    return _CREDENTIALS.sub(lambda found: found[0] and "…", str(value)) if is_address else value


def _attributes(target: object) -> dict[str, object]:
    slots = (name for kind in type(target).__mro__ for name in vars(kind).get("__slots__", ()))
    in_slots = {name: getattr(target, name, None) for name in slots if not name.startswith("__")}
    return {} if isinstance(target, type) else in_slots | getattr(target, "__dict__", {})


def _seed(target: object) -> bytes:
    if id(target) in _seeds:
        return _seeds[id(target)]
    new = secrets.token_bytes(16)
    # Python gives a dead object's id to the next. One whose end cannot be seen therefore gets a new seed each time.
    with suppress(TypeError):
        weakref.finalize(target, _seeds.pop, id(target), None)
        return _seeds.setdefault(id(target), new)
    return new
