"""Python objects on a card. Two that look alike may be a test and a live account, so each is given a tag."""

import datetime
import secrets
import weakref
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from pathlib import PurePath
from uuid import UUID

LONGEST = 200
# The attributes that name an object which has no `repr` of its own. Any other could be a secret.
_NAMING = ("name", "label", "title", "id", "env", "environment", "mode", "live", "livemode", "host", "region")
_VALUES = (
    *(type(None), bool, int, float, complex, str, bytes, range, Decimal, Fraction, Enum, UUID, PurePath),
    *(datetime.date, datetime.time, datetime.timedelta),
)
_tags: dict[int, str] = {}


def named(target: object, label: str | None = None) -> str:
    """Name the object that a call is made on."""
    return f"{(label or _described(target))[:LONGEST]} #{tag(target)}"


def tag(target: object) -> str:
    """Give a mark that no other object has, in this process or any other."""
    if id(target) in _tags:
        return _tags[id(target)]
    new = secrets.token_hex(4)
    # Python gives a dead object's id to the next. One whose end cannot be seen therefore gets a new tag each time.
    with suppress(TypeError):
        weakref.finalize(target, _tags.pop, id(target), None)
        return _tags.setdefault(id(target), new)
    return new


def is_shown_whole(value: object) -> bool:
    """Say whether two such values with the same `repr` are the same."""
    if isinstance(value, list | tuple | set | frozenset):
        return all(map(is_shown_whole, value))
    if isinstance(value, dict):
        return all(map(is_shown_whole, value.items()))
    return isinstance(value, _VALUES)


def _described(target: object) -> str:
    if isinstance(target, type):
        return f"the class {target.__qualname__}"
    if type(target).__repr__ is not object.__repr__:
        return repr(target)
    known = getattr(target, "__dict__", {})
    shown = [f"{name}={known[name]!r}" for name in _NAMING if isinstance(known.get(name), str | int)]
    return f"{type(target).__name__}({', '.join(shown)})"
