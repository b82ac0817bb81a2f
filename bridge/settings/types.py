"""The kinds of value in the server's settings and the team file."""

import base64
import re
from contextlib import suppress
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from storage.engine.urls import parse_url

_UNITS = {"": 1, "s": 1, "m": 60, "h": 3_600, "d": 86_400}
_LONGEST = 3_650 * 86_400


def _duration(value: Any) -> float:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhd]?)", str(value).strip().lower())
    if not match:
        raise ValueError(f"{value!r} is not a duration. Write a number with s, m, h or d, like 30m")
    seconds = float(match[1]) * _UNITS[match[2]]
    if not 1 <= seconds <= _LONGEST:
        raise ValueError("must be at least one second, and at most ten years")
    return seconds


def _duration_or_off(value: Any) -> float:
    return 0 if re.fullmatch(r"0+(\.0+)? ?[smhd]?", str(value).strip().lower()) else _duration(value)


def _database_url(value: str) -> str:
    if not re.match(r"sqlite(\+\w+)?:///(?!:memory:).|postgres(ql)?(\+\w+)?://", value):
        raise ValueError("must be sqlite:///PATH or postgresql://USER:PASSWORD@HOST/DATABASE")
    with suppress(ValueError):  # its own message could quote a piece of the password
        if "@" not in (parse_url(value).host or ""):
            return value
    raise ValueError("has a malformed host or port. In a password, write @ as %40")


def _webhook_secret(value: str) -> str:
    with suppress(ValueError):
        if value.startswith("whsec_") and base64.b64decode(value.removeprefix("whsec_") + "=="):
            return value
    raise ValueError('must be whsec_ and base64. Make one: echo "whsec_$(openssl rand -base64 24)"')


Duration = Annotated[float, BeforeValidator(_duration)]
DurationOrOff = Annotated[float, BeforeValidator(_duration_or_off)]
DatabaseUrl = Annotated[str, AfterValidator(_database_url)]
WebhookSecret = Annotated[str, AfterValidator(_webhook_secret)]
