"""A framework checks a model's arguments and may change them, so the card shows them as the tool will get them."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from typing import Any

from pydantic import BaseModel, RootModel, Secret, SecretStr
from pydantic_core import to_jsonable_python

from askbridge_client.values import Approval, Json

Validate = Callable[[Json], Json | None]  # gives what the tool would get, or None if it would not be called


def as_json(value: Any) -> Any:
    """Give all that a validated value holds. Its own way of being dumped may leave a field out, or change it."""
    if isinstance(value, RootModel):
        return as_json(value.root)
    if isinstance(value, BaseModel):
        aliases = {name: field.alias or name for name, field in type(value).model_fields.items()}
        return {aliases.get(name, name): as_json(item) for name, item in value}
    if is_dataclass(value):
        return {field.name: as_json(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Secret | SecretStr):  # the model wrote it, so it is what the person must judge
        return as_json(value.get_secret_value())
    if isinstance(value, dict):
        value = {key: as_json(item) for key, item in value.items()}
    elif isinstance(value, list | tuple):
        value = list(map(as_json, value))
    return to_jsonable_python(value, serialize_unknown=True, bytes_mode="base64")


def shown(raw: Json, validated: Json | None) -> Json:
    return raw if validated is None or validated == raw else validated


def with_edits(raw: Json, approval: Approval) -> Json:
    """Give the arguments to hand to the framework. Those that were not edited must not be changed twice."""
    assert approval.input is not None
    return raw | {name: approval.input[name] for name in approval.edited}


def checked_edit(approval: Approval, validated: Json | None) -> Approval:
    """Turn an edit into a denial, unless the tool would get just what the person typed."""
    if validated == approval.input:
        return approval
    problem = "the tool does not take that" if validated is None else "the tool would have got something else"
    message = f"This call did not run: the edit could not be used, since {problem}. {approval.message}"
    return replace(approval, allowed=False, input=None, edited=[], message=message)
