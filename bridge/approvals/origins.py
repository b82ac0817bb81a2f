"""Where a call says that it comes from. Nothing checks that, so it is shown as a claim and decides nothing."""

import re
from typing import Annotated

from pydantic import Field, StrictBool

from bridge.core import exact_json
from bridge.core.arguments import Arguments
from channels.text.plain import escape_invisible

LONGEST_NAME, LONGEST_URL = 200, 500
CAPTION = "Claimed by the caller and not checked:"
# It has no user name, which could pose as a host, and no character that could be markup or look like another.
_PLAIN_URL = re.compile(r"https?://[a-z0-9-]+(\.[a-z0-9-]+)*(:[0-9]+)?(/[\w./~%+=?#-]*)?", re.ASCII | re.IGNORECASE)
_PLAIN_WORD = re.compile(r"[\w.@+\[\]-]+( [\w.@+\[\]-]+)*", re.ASCII)

_Name = Annotated[str | None, Field(max_length=LONGEST_NAME)]


class Origin(Arguments):
    user: _Name = None
    host: _Name = None
    commit: _Name = None
    dirty: StrictBool | None = Field(None, description="Whether the working tree differs from the commit.")
    ci: _Name = Field(None, description="The CI system, such as GitHub Actions.")
    actor: _Name = Field(None, description="Who started the CI run.")
    run_url: str | None = Field(None, max_length=LONGEST_URL)

    def as_stored(self) -> dict[str, str | bool]:
        return self.model_dump(by_alias=True, exclude_none=True)


def lines(origin: Origin) -> list[str]:
    """Give all that is claimed, but for an address that is drawn as a link."""
    values = {"user": origin.user, "host": origin.host, "commit": origin.commit, "ci": origin.ci, "actor": origin.actor}
    shown = [f"{name}: {_as_text(value)}" for name, value in values.items() if value]
    if origin.run_url and link(origin) is None:
        shown.append(f"run: {exact_json.dumps(origin.run_url)}")  # in ASCII, so that no host can look like another
    if origin.dirty:
        shown.append("The working tree has uncommitted changes.")
    elif origin.commit and origin.dirty is None:
        shown.append("It may have uncommitted changes.")
    return shown


def link(origin: Origin) -> str | None:
    is_plain = origin.run_url is not None and _PLAIN_URL.fullmatch(origin.run_url)
    return origin.run_url if is_plain else None


def _as_text(value: str) -> str:
    """Quote a value that could pass for more than one line's."""
    if _PLAIN_WORD.fullmatch(value):
        return value
    return escape_invisible(exact_json.dumps(value, ensure_ascii=False))
