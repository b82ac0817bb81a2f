"""Flat JSON schemas. Some model back ends reject `anyOf` and `$ref`, which pydantic uses for optional and nested."""

from functools import cache
from typing import Any

from pydantic import BaseModel


@cache
def _schema(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema()


def flat_schema(model: type[BaseModel]) -> dict[str, Any]:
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
