"""The events' dataclasses, their stored form and their reference."""

import inspect
import re
from pathlib import Path

from bridge.core import event_types
from bridge.core.event_types import approvals, deliveries, people, questions, record, records, sessions
from bridge.core.event_types import keys as key_events
from bridge.core.event_types.base import fields_of

REFERENCE = Path(__file__).parents[2] / "docs/reference/api.md"
REGISTERED = (*event_types.ABOUT_A_QUESTION, *event_types.OTHERS)


def quoted(text):
    return set(re.findall(r"`(\w+)`", text))


def in_the_reference():
    """Each type's fields: those that it always has, and those that it may have."""
    table = REFERENCE.read_text().partition("| Type | Also has |")[2].partition("\n\n")[0]
    listed = {}
    for types, fields in re.findall(r"^\| (`.*?) \| (.*?) \|", table, re.MULTILINE):
        always, _, perhaps = fields.replace("Perhaps", "perhaps").partition("perhaps")
        listed |= dict.fromkeys(quoted(types), (quoted(always), quoted(perhaps)))
    return listed


def keys(event_type, *, optional):
    return {field.key for field in fields_of(event_type) if field.is_optional == optional}


def test_the_reference_lists_each_event_with_its_fields():
    in_the_code = {each.type: (keys(each, optional=False), keys(each, optional=True)) for each in REGISTERED}
    assert in_the_reference() == in_the_code


def test_every_event_is_registered():
    modules = (approvals, deliveries, key_events, people, questions, record, records, sessions)
    classes = [each for module in modules for _, each in inspect.getmembers(module, inspect.isclass)]
    assert {each for each in classes if "type" in vars(each)} == set(REGISTERED)


def test_an_optional_field_with_no_value_is_left_out():
    assert approvals.GrantEnded(grant_id="g", reason="expired").details() == {"grantId": "g", "reason": "expired"}


def test_a_required_field_with_no_value_is_null():
    assert approvals.CallEnded(outcome="ran", detail=None).details() == {"outcome": "ran", "detail": None}


def test_a_stored_event_is_read_back_as_its_dataclass():
    parked = questions.Parked(tool="request_input", prompt="Ship?", hold_seconds=20)
    assert questions.Parked.from_details({"ref": "Q-1", **parked.details()}) == parked
