"""Telling the model that a person has edited its call. Some clients show it only a result's structured content."""

from typing import Any

from bridge.gate.messages import Json

KEY = "askbridgeNote"
_DESCRIBED = {"type": "string", "description": "Says what a person changed before they allowed this call."}
_CLOSING = ("additionalProperties", "unevaluatedProperties")
_UNFORESEEABLE = ("$ref", "allOf", "anyOf", "oneOf", "if", "propertyNames", "patternProperties", "maxProperties")


def can_carry(output_schema: Any) -> bool:
    """Say whether the note can be put in results of this schema, which the client checks them against."""
    if output_schema is None:
        return True
    is_object = isinstance(output_schema, dict) and output_schema.get("type") == "object"
    return is_object and not any(keyword in output_schema for keyword in _UNFORESEEABLE)


def make_room(output_schema: Any) -> bool:
    """Add the note to a schema that would refuse it, and say whether it had to be."""
    if output_schema is None or not can_carry(output_schema):
        return False
    if all(output_schema.get(keyword, True) is True for keyword in _CLOSING):
        return False
    output_schema["properties"] = {**output_schema.get("properties", {}), KEY: _DESCRIBED}
    return True


def add_to_response(response: Json, note: str) -> None:
    if isinstance(failure := response.get("error"), dict):
        failure["message"] = f"{failure.get('message')} ({note})"
    elif isinstance(result := response.get("result"), dict):
        result["content"] = [*(result.get("content") or ()), {"type": "text", "text": note}]
        structured = result.get("structuredContent")
        if isinstance(structured, dict):
            result["structuredContent"] = {KEY: note, **structured}
        elif structured is not None:  # it has no place for the note, so the client must fall back on the text
            del result["structuredContent"]
