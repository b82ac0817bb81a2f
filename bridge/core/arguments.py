"""Reading a tool's arguments: forgiving about form, strict about names and limits."""

import difflib
import json
from functools import cache
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails

from bridge.core.errors import invalid
from channels.text.blank_changes import without_blank_end
from channels.text.plain import one_line, shorten, storable

MAX_NAME = 200
MAX_TITLE = 300
MAX_TEXT = 10_000

_KEPT_BLANK = ("requestedBy",)  # an unset variable leaves it so, and must not lift a ban on self-approval

A = TypeVar("A", bound="Arguments")


class Arguments(BaseModel):
    """The base of every tool's arguments. Names are camelCase outside, and an unknown one is refused."""

    model_config = ConfigDict(
        extra="forbid", alias_generator=to_camel, coerce_numbers_to_str=True, allow_inf_nan=False, frozen=True
    )

    as_given: ClassVar[tuple[str, ...]] = ()  # the arguments whose outer spaces are kept

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, given: Any) -> Any:
        """Drop null and "", which models send for what they mean to leave out."""
        if not isinstance(given, dict):
            return given
        tidy = {}
        for name, value in given.items():
            if isinstance(value, str) and name not in cls.as_given:
                # Leading spaces mean something in Markdown.
                value = storable(without_blank_end(value) if name == "context" else value.strip())
            if value not in (None, "") or name not in _names(cls) or (value == "" and name in _KEPT_BLANK):
                tidy[name] = value
        return tidy


def _names(model: type[Arguments]) -> list[str]:
    return [field.alias or name for name, field in model.model_fields.items()]


def from_json_text(value: Any) -> Any:
    """Decode a list or an object that came as a string of JSON, as some clients send them."""
    if isinstance(value, str) and value.lstrip()[:1] in ("[", "{"):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def _list_of_text(given: Any) -> Any:
    """Make a list of strings. One string is a list of one. An object, such as `{label, url}`, is written out."""
    given = from_json_text(given)
    items = given if isinstance(given, list) else [given]
    items = [" ".join(map(str, item.values())) if isinstance(item, dict) else item for item in items]
    return [storable(item) if isinstance(item, str) else item for item in items]


def _as_text(given: Any) -> Any:
    return storable("\n".join(f"- {item}" for item in given)) or None if isinstance(given, list) else given


Id = Annotated[str, Field(max_length=MAX_NAME)]
Text = Annotated[Annotated[str, Field(max_length=MAX_TEXT)] | None, BeforeValidator(_as_text)]
Items = Annotated[list[Annotated[str, Field(max_length=1_000)]], BeforeValidator(_list_of_text), Field(max_length=25)]
Attachments = Annotated[
    list[Id],
    BeforeValidator(_list_of_text),
    Field(max_length=5, description="Ids from `askbridge upload FILE`."),
]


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


@cache
def _schema(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema()


def flat_schema(model: type[BaseModel]) -> dict[str, Any]:
    """Give a JSON schema with no `anyOf` or `$ref`, which some model back ends reject."""
    schema = _schema(model)
    flat = _flatten(schema, schema.get("$defs", {}))
    flat.pop("description", None)
    return flat


def _flatten(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    node = dict(node)
    if choices := node.pop("anyOf", None):
        (chosen,) = (choice for choice in choices if choice.get("type") != "null")
        node = chosen | node
    if reference := node.pop("$ref", None):
        node = definitions[reference.rpartition("/")[2]] | node
    flat = {name: value for name, value in node.items() if name not in ("title", "$defs") and value is not None}
    if "items" in flat:
        flat["items"] = _flatten(flat["items"], definitions)
    if "properties" in flat:
        flat["properties"] = {name: _flatten(value, definitions) for name, value in flat["properties"].items()}
    return flat
