"""A call as the record holds it."""

from typing import Any

from bridge.approvals.arguments import ApprovalArguments
from bridge.core import exact_json
from channels.text.plain import escape_invisible

_CIRCUMSTANCES = {"server", "receiver", "folder", "call_id", "project", "requested_by", "origin"}


def call_of(given: ApprovalArguments) -> dict[str, Any]:
    """Its input is text, so that every digit and every character of it is kept."""
    about = given.model_dump(mode="json", by_alias=True, include=_CIRCUMSTANCES, exclude_none=True)
    return {"tool": escape_invisible(given.tool), "input": exact_json.dumps(given.input), **about}
