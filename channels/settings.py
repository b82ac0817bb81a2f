"""What the server's settings and each channel's share: a base model, some kinds of value, and the guided set-up."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field


class SettingsModel(BaseModel):
    """A group of settings. The field `smtp_host` is read from ASKBRIDGE_SMTP_HOST, unless it has an alias."""

    model_config = ConfigDict(
        alias_generator=lambda name: f"ASKBRIDGE_{name.upper()}",
        frozen=True,
        allow_inf_nan=False,
        hide_input_in_errors=True,
    )

    def __repr__(self) -> str:
        return f"{type(self).__name__}(…)"  # it is full of secrets

    __str__ = __repr__

    @classmethod
    def variable(cls, field: str) -> str:
        return cls.model_fields[field].alias or field

    def needs(self, if_any: str, one_of: str, ending: str = "too") -> Iterator[str]:
        """Say what is missing, if one of the first fields is set and none of the second is. Spaces part the names."""
        present = [name for name in if_any.split() if name in self.model_fields_set]
        if present and not any(getattr(self, name) for name in one_of.split()):
            wanted = " or ".join(map(self.variable, one_of.split()))
            yield f"{self.variable(present[0])} is set, so set {wanted} {ending}."


@dataclass(frozen=True, slots=True)
class GuidedSetting:
    """A setting that `askbridge init` asks for."""

    variable: str
    prompt: str
    _: KW_ONLY
    default: str | None = None  # with None it must be entered; with "" it can be left out
    is_secret: bool = False  # it is not shown as it is typed
    has_flag: bool = True  # `init` takes ASKBRIDGE_SMTP_HOST as --smtp-host


@dataclass(frozen=True, slots=True, kw_only=True)
class Guide:
    """A channel's part of `askbridge init`."""

    settings: Sequence[GuidedSetting]
    introduction: str = ""  # shown before the first prompt
    derive: Callable[[Mapping[str, str]], Mapping[str, str]] = lambda answers: {}  # settings that the answers imply


def matching(pattern: str, what: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value.strip()):
            raise ValueError(f"{value!r} is not {what}")
        return value.strip()

    return AfterValidator(check)


def _url(value: str) -> str:
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or re.search(r"\s", value):
        raise ValueError("must be an address that starts with http:// or https://")
    return value


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


Url = Annotated[str, AfterValidator(_url)]
Port = Annotated[int, Field(ge=1, le=65_535)]
Host = Annotated[str, Field(pattern=r"^[^\s/@]+$")]
Lower = BeforeValidator(_lower)
