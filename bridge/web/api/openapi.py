"""Describing a route in /openapi.json, from the shapes that the core itself returns."""

from typing import Any

from bridge.core.arguments import Arguments, flat_schema
from bridge.core.errors import Refused
from bridge.web.errors import STATUS


def described(
    result: object,
    arguments: type[Arguments] | None = None,
    *,
    in_session: bool = False,
    query: type[Arguments] | None = None,
) -> dict[str, Any]:
    """Give a route's keyword arguments."""
    responses: dict[int, Any] = {status: {"model": Refused} for status in sorted(set(STATUS.values()))}
    extra: dict[str, Any] = {}
    if arguments:
        schema = flat_schema(arguments)
        schema["properties"].pop("questionId", None)  # it is in the path
        schema["required"] = [name for name in schema.get("required", []) if name != "questionId"]
        if in_session:
            schema["properties"]["sessionId"] = {"type": "string", "description": "The conversation that asks."}
        extra = {"requestBody": {"content": {"application/json": {"schema": schema}}}}
    if query:
        named = flat_schema(query)["properties"].items()
        extra["parameters"] = [{"name": name, "in": "query", "schema": schema} for name, schema in named]
    return {"responses": responses | {200: {"model": result}}, "openapi_extra": extra, "response_model": None}
