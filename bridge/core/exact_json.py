"""JSON whose numbers keep every digit, for a tool's input. A float would turn 1.000000000000000001 into 1.0."""

from decimal import Decimal
from typing import Any, Self

import simplejson

_LONGEST_INT = 4_000  # Python refuses to read a longer one
_DEEPEST = 50  # levels. The reader of stored JSON refuses more than 200, and other readers fewer


class Number(Decimal):
    """A number that a float would not give back as it was written."""

    _written: str

    def __new__(cls, written: str) -> Self:
        try:
            number = super().__new__(cls, written)
        except ArithmeticError:
            raise ValueError("a number's exponent is out of range") from None
        number._written = written
        return number

    def __str__(self) -> str:
        return self._written


def loads(text: str | bytes, **options: Any) -> Any:
    """Read JSON. NaN and Infinity are refused."""
    return simplejson.loads(text, parse_float=_fraction, parse_int=_whole, **options)


def dumps(value: object, **options: Any) -> str:
    return simplejson.dumps(value, use_decimal=True, namedtuple_as_object=False, **options)


def for_plain_json(value: Any) -> Any:
    """Give a value that any writer and reader of JSON can take.

    A number whose value a float would change becomes text, and so does what is nested too deeply. Half a surrogate pair
    becomes a question mark.
    """
    written = dumps(_within(value, _DEEPEST), ensure_ascii=False).encode(errors="replace")
    return simplejson.loads(written, parse_float=_float_or_text, parse_int=_int_or_text)


def _within(value: Any, levels: int) -> Any:
    if not isinstance(value, dict | list):
        return value
    if not levels:
        return dumps(value)
    if isinstance(value, list):
        return [_within(each, levels - 1) for each in value]
    return {name: _within(each, levels - 1) for name, each in value.items()}


def _float_or_text(written: str) -> float | str:
    return float(written) if Decimal(repr(float(written))) == Decimal(written) else written


def _int_or_text(written: str) -> int | str:
    return int(written) if len(written) <= _LONGEST_INT else written


def survives_a_float(written: str) -> bool:
    """Say whether an ordinary reader and writer of JSON in Python would give this number back as it is."""
    if written.lstrip("-").isdigit():
        return written != "-0" and len(written) <= _LONGEST_INT
    return repr(float(written)) == written


def _fraction(written: str) -> float | Number:
    return float(written) if survives_a_float(written) else Number(written)


def _whole(written: str) -> int | Number:
    return int(written) if survives_a_float(written) else Number(written)
