"""The kinds of value that the settings and the team file share."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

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


def _matching(pattern: str, what: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value.strip()):
            raise ValueError(f"{value!r} is not {what}")
        return value.strip()

    return AfterValidator(check)


Duration = Annotated[float, BeforeValidator(_duration)]
Address = Annotated[str, _matching(r"[^\s@<>(),;:\"]+@[^\s@<>(),;:\"]+", "an email address")]
SlackUser = Annotated[
    str, _matching(r"[UW][A-Z0-9_]+", "a member id, like U0123ABCD (in a profile: ⋮, Copy member ID)")
]
SlackConversation = Annotated[
    str,
    _matching(r"[CGDUW][A-Z0-9_]+", "an id, like C0123ABCD (at the foot of the channel's details). Names do not work"),
]
