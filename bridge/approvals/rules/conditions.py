"""A rule's `when`. An argument that is missing, or of another type, cannot be judged."""

import posixpath
import re
from dataclasses import replace
from decimal import Decimal
from fnmatch import fnmatchcase

from bridge.approvals.paths import HARD_LINK
from bridge.approvals.rules.calls import Call
from bridge.approvals.rules.model import Condition, Match, Scalar


def is_like(text: str, pattern: str) -> bool:
    """Match a pattern in which only `*` is special."""
    return fnmatchcase(text, re.sub(r"[?[]", r"[\g<0>]", pattern))


def match(condition: Condition, call: Call, *, is_against: bool) -> Match:
    """Judge one argument. Its tool may ignore case, so a rule against a call might match text in any."""
    value = as_scalar(_argument(call, condition.argument))
    if value is None:
        return Match.MAYBE
    found = [match_value(condition, value)]
    if is_against and found == [Match.NO] and _matches_in_any_case(condition, value):
        found = [Match.MAYBE]
    if condition.under is not None:
        found.append(_is_under(value, condition.under, call))
    return min(found)


def match_value(condition: Condition, value: Scalar) -> Match:
    """Judge all of a condition that needs nothing but the value."""
    found = [_is_within_bounds(value, condition)]
    if condition.one_of is not None:
        found.append(_is_one_of(value, condition.one_of))
    if condition.like is not None:
        found.append(_is_like_any(value, condition.like))
    return min(found)


def _matches_in_any_case(condition: Condition, value: Scalar) -> bool:
    if not isinstance(value, str):
        return False
    folded = replace(
        condition,
        one_of=condition.one_of and tuple(_folded(each) for each in condition.one_of),
        like=condition.like and tuple(pattern.casefold() for pattern in condition.like),
    )
    return match_value(folded, _folded(value)) == Match.YES


def _folded(value: Scalar) -> Scalar:
    return value.strip().casefold() if isinstance(value, str) else value


def as_scalar(value: object) -> Scalar | None:
    """Give a number as it was written, so that 0.1 is exactly 0.1."""
    if isinstance(value, str | bool | Decimal):
        return value
    if isinstance(value, int | float):
        return Decimal(str(value))
    return None


def _argument(call: Call, keys: tuple[str, ...]) -> object:
    value: object = dict(call.input)
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _is_one_of(value: Scalar, wanted: tuple[Scalar, ...]) -> Match:
    of_its_type = [each for each in wanted if isinstance(value, type(each))]
    if not of_its_type:
        return Match.MAYBE
    return Match.of(value in of_its_type)


def _is_like_any(value: Scalar, patterns: tuple[str, ...]) -> Match:
    if not isinstance(value, str):
        return Match.MAYBE
    return Match.of(any(is_like(value, pattern) for pattern in patterns))


def _is_within_bounds(value: Scalar, condition: Condition) -> Match:
    if all(bound is None for bound in (condition.min, condition.max, condition.above, condition.below)):
        return Match.YES
    if not isinstance(value, Decimal):
        return Match.MAYBE
    breaks = [
        condition.min is not None and value < condition.min,
        condition.max is not None and value > condition.max,
        condition.above is not None and value <= condition.above,
        condition.below is not None and value >= condition.below,
    ]
    return Match.of(not any(breaks))


def _is_under(value: Scalar, folders: tuple[str, ...], call: Call) -> Match:
    """Judge a path as it is written and, if it is a link, by where it leads. The two must agree."""
    if not isinstance(value, str) or not value or _may_lead_anywhere(value):
        return Match.MAYBE
    found = set()
    for path in {value, call.real_paths.get(value, value)}:
        found.add(max(_is_in(path, folder, call) for folder in folders))
    if len(found) > 1 or HARD_LINK in call.real_paths.get(value, ""):
        return Match.MAYBE
    return found.pop()


def _may_lead_anywhere(path: str) -> bool:
    return ".." in path.split("/") or path.startswith(("~", "$")) or any(mark in path for mark in "\\\0")


def _is_in(path: str, folder: str, call: Call) -> Match:
    path = posixpath.normpath(posixpath.join(call.folder or "", path))
    folder = posixpath.normpath(posixpath.join(call.root or "", folder))
    if posixpath.isabs(path) != posixpath.isabs(folder):
        return Match.MAYBE
    if folder == ".":
        return Match.YES
    return Match.of(posixpath.commonpath([path, folder]) == folder)
