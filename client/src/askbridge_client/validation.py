"""A framework checks a model's arguments and may change them, so the card shows them as the tool will get them."""

from collections.abc import Callable
from dataclasses import replace

from askbridge_client.values import Approval, Json

Validate = Callable[[Json], Json | None]  # gives what the tool would get, or None if it would not be called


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
