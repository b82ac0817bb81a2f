"""The `fields` of a question, as an agent gives them."""

import re
from dataclasses import asdict, replace
from typing import Annotated, Any, ClassVar, Self, cast

from pydantic import BeforeValidator, WithJsonSchema, model_validator
from pydantic import Field as Argument

from bridge.core.arguments import Arguments, from_json_text
from channels.text import fields
from channels.text.plain import fold, one_line
from channels.values import Field, FieldType, Option, Value
from storage.types import StoredField

MAX_FIELDS = 20
MAX_FIELD_NAME = 64
MAX_FIELD_OPTIONS = 100
MAX_FIELDS_CHARS = 100_000  # all of them together, so that every surface can hold the form

NAME = re.compile(r"\w(?:[\w .-]*\w)?")
_HAVE_OPTIONS = ("choice", "choices")
# A date's bounds are dates, but a schema with two types is one that some models reject.
Bound = Annotated[int | float | str | None, WithJsonSchema({"type": "number"})]


class ChoiceArgument(Arguments):
    label: str = Argument(max_length=300)
    value: str | None = Argument(None, max_length=300)


def labelled(given: Any) -> Any:
    """Take a list of options that came as a string of JSON, and a bare label as an option."""
    given = from_json_text(given)
    if not isinstance(given, list):
        return given
    return [_as_option(item) for item in given]


def _as_option(item: Any) -> Any:
    if isinstance(item, str | int | float):
        return {"label": item}
    return item


class FieldArgument(Arguments):
    as_given: ClassVar[tuple[str, ...]] = ("default",)

    name: str = Argument(max_length=MAX_FIELD_NAME)
    label: str | None = Argument(None, max_length=100)
    description: str | None = Argument(None, max_length=1_000)
    type: FieldType = "text"
    required: bool = True
    default: Any = Argument(None, description="Your proposal. A date is YYYY-MM-DD.")
    options: Annotated[
        list[ChoiceArgument] | None,
        BeforeValidator(labelled),
        WithJsonSchema({"type": "array", "items": {"type": "string"}, "maxItems": MAX_FIELD_OPTIONS}),
    ] = Argument(None, min_length=1, max_length=MAX_FIELD_OPTIONS, description="For choice and choices.")
    min: Bound = Argument(None, description="Of a number, a length or a count.")
    max: Bound = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        try:
            self.checked()
        except ValueError as error:
            raise ValueError(f"The field `{one_line(self.name)}`: {error}.") from None
        return self

    def checked(self) -> Field:
        """Give the field with its bounds and default as values of its type, or raise `ValueError`."""
        if not NAME.fullmatch(self.name):
            raise ValueError("a name has only letters, digits, spaces, `_`, `.` and `-`")
        options = self._checked_options()
        low, high = self._checked_bounds()
        label = one_line(self.label or self.name)
        field = Field(self.name, label, self.type, self.required, self.description, options=options, min=low, max=high)
        return replace(field, default=self._checked_default(field))

    def _checked_options(self) -> tuple[Option, ...]:
        if bool(self.options) != (self.type in _HAVE_OPTIONS):
            raise ValueError("`options` go with the types choice and choices, which need them")
        options = tuple(Option(one_line(each.label), each.value or each.label) for each in self.options or ())
        names = [name for option in options for name in {fold(option.label), fold(option.value)}]
        if len(set(names)) < len(names):
            raise ValueError("two of its `options` have the same label or value")
        return options

    def _checked_bounds(self) -> tuple[Any, Any]:
        low = self._bound("min", self.min)
        high = self._bound("max", self.max)
        if low is None:
            return low, high
        if high is not None and low > high:
            raise ValueError("its `min` is above its `max`")
        if self.type == "choices" and low > len(self.options or ()):
            raise ValueError("its `min` is above the number of its `options`")
        return low, high

    def _bound(self, name: str, given: object) -> Any:
        if given is not None and self.type in ("boolean", "choice"):
            raise ValueError(f"the type {self.type} has no `{name}`")
        bound_type: FieldType = self.type if self.type in ("date", "number") else "integer"
        try:
            return fields.value_of(Field(name, name, bound_type), given)
        except ValueError as error:
            raise ValueError(f"its `{name}` is not valid: {error}") from None

    def _checked_default(self, field: Field) -> Value | None:
        given = self.default
        if self.type == "choices":
            given = from_json_text(given)
        try:
            default = fields.value_of(field, given)
        except ValueError as error:
            raise ValueError(f"its `default` is not valid: {error}") from None
        if default == () and self.required:
            return None
        return default


def check_together(given: list[FieldArgument]) -> None:
    first_with_name: dict[str, int] = {}
    for index, field in enumerate(given):
        for name in (field.name, field.label or field.name):
            first = first_with_name.setdefault(fold(name), index)
            if first != index:
                raise ValueError(f"`fields[{first}]` and `fields[{index}]` have a duplicate name or label: `{name}`.")
    size = sum(len(field.model_dump_json(exclude_defaults=True)) for field in given)
    if size > MAX_FIELDS_CHARS:
        raise ValueError(f"`fields` has {size:,} characters as JSON; the limit is {MAX_FIELDS_CHARS:,}.")


def as_stored(field: Field) -> StoredField:
    options = [{"label": option.label, "value": option.value} for option in field.options]
    stored = asdict(field) | {"options": options, "default": as_json(field.default)}
    del stored["verbatim"]  # it follows from the kind of question
    return cast("StoredField", stored)


def as_json(value: Value | None) -> Any:
    return list(value) if isinstance(value, tuple) else value
