"""Reading a tool's arguments: forgiving about form, strict about names and limits."""

import difflib
import json
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails

from bridge.core.errors import invalid
from channels.text.plain import one_line, shorten, storable

A = TypeVar("A", bound="Arguments")


class Arguments(BaseModel):
    model_config = ConfigDict(
        extra="forbid", alias_generator=to_camel, coerce_numbers_to_str=True, allow_inf_nan=False, frozen=True
    )

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, given: Any) -> Any:
        """Models send null or "" for what they mean to leave out."""
        if not isinstance(given, dict):
            return given
        tidy = {}
        for name, value in given.items():
            if isinstance(value, str):
                # Leading spaces mean something in Markdown.
                value = storable(value.rstrip() if name == "context" else value.strip())
            if value not in (None, "") or name not in _names(cls):
                tidy[name] = value
        return tidy


def _names(model: type[Arguments]) -> list[str]:
    return [field.alias or name for name, field in model.model_fields.items()]


def from_json_text(value: Any) -> Any:
    """Some clients send a list or an object as a string of JSON."""
    if isinstance(value, str) and value.lstrip()[:1] in ("[", "{"):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def parse(model: type[A], given: Any) -> A:
    try:
        return model.model_validate({} if given is None else given)
    except ValidationError as error:
        # A misspelt name explains a missing one, so it comes first.
        problems = sorted(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        raise invalid(" ".join(_explain(model, problem) for problem in problems[:5])) from None


def _explain(model: type[Arguments], problem: ErrorDetails) -> str:
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]).lstrip(".")
    name = f"`{shorten(one_line(path), 80)}`"
    limits = problem.get("ctx", {})
    match problem["type"]:
        case "extra_forbidden" if len(problem["loc"]) == 1:
            known = _names(model)
            close = difflib.get_close_matches(path[:80], known, 1)
            hint = f"Did you mean `{close[0]}`?" if close else f"The arguments are: {', '.join(known)}."
            return f"Unknown argument {name}. {hint}"
        case "extra_forbidden":
            return f"Unknown field {name}."
        case "missing":
            return f"{name} is required and cannot be empty."
        case "string_too_long":
            return f"{name} has {len(problem['input']):,} characters; the limit is {limits['max_length']:,}."
        case "too_long":
            return f"{name} has too many items; the limit is {limits['max_length']}."
        case "too_short":
            return f"{name} is empty. Give at least one item, or leave it out."
        case "value_error":
            return f"{name}: {limits['error']}" if path else str(limits["error"])
        case "model_type" if not path:
            return "The arguments must be a JSON object."
    return f"{name}: {problem['msg']}."
