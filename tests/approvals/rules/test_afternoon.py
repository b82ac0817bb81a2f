"""The cards of an afternoon, by the judge alone. `python -m benchmarks.afternoon` counts them on a server."""

from benchmarks import afternoon
from bridge.approvals.rules import presets
from tests.approvals.rules.judging import EVERYDAY, decision

A_FLAG_THAT_WRITES = "ruff check --fix shop/money.py"


def allowing(names):
    return "".join(f'[[rules]]\nname = "{name}"\npreset = "{name}"\nthen = "allow"\n' for name in names)


def is_asked(rules, call, folder):
    return decision(rules, call.input, call.tool, folder, looks=True) != "allow"


def test_with_the_four_presets_little_is_asked_but_what_matters(tmp_path):
    asked = [str(call) for call in afternoon.make_project(tmp_path) if is_asked(EVERYDAY, call, tmp_path)]
    assert sorted(asked) == sorted([*afternoon.WRITTEN["matter"], A_FLAG_THAT_WRITES])


def test_taking_a_preset_at_each_card_keeps_it_quiet(tmp_path):
    granted = ["read-only"]  # by the first card
    cards = 1
    for call in afternoon.make_project(tmp_path):
        if is_asked(allowing(granted), call, tmp_path):
            cards += 1
            others = [name for name in presets.NAMES if name not in granted]
            granted += [name for name in others if not is_asked(allowing([*granted, name]), call, tmp_path)][:1]
    assert cards <= afternoon.MOST_WITH_NO_FILE
