"""Reading a rule's `when`."""

import difflib
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from bridge.approvals.rules import conditions
from bridge.approvals.rules.model import Condition, Match, Scalar

_BOUNDS = ("min", "max", "above", "below")
TESTS = ("is", "one_of", "like", "under", *_BOUNDS)


class Mistake(Exception):
    """What is wrong with one rule, and how to mend it."""


def texts(value: object, what: str) -> tuple[str, ...]:
    """Take one text, or a list of them."""
    found = value if isinstance(value, list) else [value]
    if not found:
        raise Mistake(f"{what} is an empty list, which can never match. Fill it in, or remove it.")
    if not all(isinstance(each, str) for each in found):
        raise Mistake(f"{what} takes text in quotes, or a list of such.")
    return tuple(map(str, found))


def parse(when: object, above: tuple[str, ...] = ()) -> Iterator[Condition]:
    """Yield a condition for each argument. A key whose value is a table goes into an object. Any other is a test."""
    place = ".".join(("when", *above))
    if not isinstance(when, dict) or not when:
        raise Mistake(f"`{place}` needs an argument with a test, like when.amount = {{ max = 50 }}.")
    tests = {key: value for key, value in when.items() if not isinstance(value, dict)}
    if tests and not above:
        raise Mistake(f"`when.{next(iter(tests))}` needs a test, like {{ is = … }}. The tests are: {', '.join(TESTS)}.")
    if tests:
        yield _condition(above, tests, place)
    for key, inner in when.items():
        if key not in tests:
            yield from parse(inner, (*above, *key.split(".")))


def _condition(argument: tuple[str, ...], tests: dict[str, Any], place: str) -> Condition:
    for test in tests.keys() - set(TESTS):
        close = difflib.get_close_matches(test, TESTS, 1)
        hint = f"Did you mean `{close[0]}`?" if close else f"The tests are: {', '.join(TESTS)}."
        raise Mistake(f"`{place}` has the unknown test `{test}`. {hint}")
    if "is" in tests and "one_of" in tests:
        raise Mistake(f"`{place}` has both `is` and `one_of`. Keep one.")
    condition = Condition(
        argument=argument,
        one_of=_wanted_values(tests, place),
        like=texts(tests["like"], f"`{place}.like`") if "like" in tests else None,
        under=_folders(tests["under"], place) if "under" in tests else None,
        **{name: _number(tests[name], f"{place}.{name}") for name in _BOUNDS if name in tests},
    )
    if not _can_hold(condition, tests):
        raise Mistake(f"`{place}` can never match: no value passes all of {', '.join(tests)}. Change or remove one.")
    return condition


def _wanted_values(tests: dict[str, Any], place: str) -> tuple[Scalar, ...] | None:
    if "is" not in tests and "one_of" not in tests:
        return None
    given = tests.get("one_of", [tests.get("is")])
    found = [conditions.as_scalar(each) for each in (given if isinstance(given, list) else [given])]
    if any(each is None or (isinstance(each, Decimal) and not each.is_finite()) for each in found):
        raise Mistake(f"`{place}` compares with text, a number, true or false. For several, use one_of = […].")
    return tuple(each for each in found if each is not None)


def _folders(given: object, place: str) -> tuple[str, ...]:
    folders = texts(given, f"`{place}.under`")
    if any(not each or each.startswith("~") or "*" in each or ".." in each.split("/") for each in folders):
        raise Mistake(f"`{place}.under` takes a folder's path, with no `~`, `*` or `..` in it.")
    return folders


def _number(given: object, place: str) -> Decimal:
    number = conditions.as_scalar(given)
    if not isinstance(number, Decimal) or not number.is_finite():
        raise Mistake(f"`{place}` takes a number, with no quotes around it.")
    return number


def _can_hold(condition: Condition, tests: dict[str, Any]) -> bool:
    has_bounds = not tests.keys().isdisjoint(_BOUNDS)
    if has_bounds and (condition.like or condition.under):  # a number and text at once
        return False
    if condition.one_of is not None:
        return any(conditions.match_value(condition, value) == Match.YES for value in condition.one_of)
    lows = [bound for bound in (condition.min, condition.above) if bound is not None]
    highs = [bound for bound in (condition.max, condition.below) if bound is not None]
    if not lows or not highs or max(lows) < min(highs):
        return True
    return conditions.match_value(condition, max(lows)) == Match.YES
