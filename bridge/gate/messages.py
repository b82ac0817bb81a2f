"""JSON-RPC lines. What the upstream could read otherwise than the gate does is refused, and never passed on."""

from typing import Any

from bridge.core import exact_json

Json = dict[str, Any]

PARSE_ERROR, INVALID_REQUEST, INVALID_PARAMS, UPSTREAM_ERROR = -32700, -32600, -32602, -32000
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
_NOT_DELIVERED = "askbridge/notDelivered"
_MEANINGFUL = ("id", "method", "params", "name", "arguments")


class Unreadable(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


def from_client(line: bytes) -> list[Json]:
    """Read a line: one message, or a batch of them."""
    try:
        read = exact_json.loads(line.decode(), object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise Unreadable(PARSE_ERROR, f"The message is not valid JSON: {error}") from None
    messages = read if isinstance(read, list) else [read]
    for message in messages:
        if not isinstance(message, dict) or not isinstance(message.get("method", ""), str):
            raise Unreadable(INVALID_REQUEST, "The message is not a JSON-RPC object.")
        # Go's parser, for one, finds a key whatever its case.
        if any(key.casefold() in _MEANINGFUL and key not in _MEANINGFUL for key in (*message, *params_of(message))):
            raise Unreadable(INVALID_REQUEST, "A key of the message has the wrong case.")
    return messages


def from_upstream(line: bytes) -> list[Json]:
    """Read what can be read of an upstream's line. Some servers print their logs there too."""
    try:
        read = exact_json.loads(line, allow_nan=True)
    except (ValueError, RecursionError):
        return []
    return [message for message in (read if isinstance(read, list) else [read]) if isinstance(message, dict)]


def encoded(message: Json) -> bytes:
    return exact_json.dumps(message, allow_nan=True).encode()


def key_of(request_id: object) -> str:
    return exact_json.dumps(request_id)


def params_of(message: Json) -> Json:
    return params if isinstance(params := message.get("params"), dict) else {}


def result_of(message: Json) -> Json:
    return result if isinstance(result := message.get("result"), dict) else {}


def version_of(message: Json) -> str | None:
    """Give the protocol revision that a request of the stateless era carries."""
    meta = params_of(message).get("_meta")
    return version if isinstance(meta, dict) and isinstance(version := meta.get(VERSION_KEY), str) else None


def is_tool_call(message: Json) -> bool:
    return str(message.get("method", "")).strip().casefold() == "tools/call"


def error(request_id: object, code: int, text: str) -> Json:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": f"askbridge gate: {text}"}}


def tool_error(request: Json, text: str) -> Json:
    """Refuse a call in its result, which a client shows to its model."""
    if "task" in params_of(request) and not version_of(request):  # such a client takes a task or an error, only
        return error(request["id"], UPSTREAM_ERROR, text)
    result = {"content": [{"type": "text", "text": text}], "isError": True}
    era = {"resultType": "complete"} if version_of(request) else {}
    return {"jsonrpc": "2.0", "id": request["id"], "result": result | era}


def not_delivered(cause: str) -> Json:
    """Make the error for a request that the upstream has not acted on."""
    response = error(None, UPSTREAM_ERROR, cause)
    response["error"]["data"] = {_NOT_DELIVERED: cause}
    return response


def why_not_delivered(response: Json) -> str | None:
    match response:
        case {"error": {"data": dict(data)}} if isinstance(data.get(_NOT_DELIVERED), str):
            return str(data[_NOT_DELIVERED])
    return None


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    if len(read := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return read
