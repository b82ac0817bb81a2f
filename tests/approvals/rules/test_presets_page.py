"""The reference page of the presets says what their files do."""

import re
from pathlib import Path

import pytest

from bridge.approvals.rules import presets
from tests.approvals.rules.judging import EVERYDAY, decision

PAGE = Path(__file__).parents[3] / "docs/reference/presets.md"
HEADINGS = {presets.SHARED: "What they share"} | {name: name for name in presets.NAMES}


def column(name, header):
    """Give what is written as code in one column of a preset's section."""
    section = PAGE.read_text().split(f"\n## {HEADINGS[name]}\n")[1].split("\n## ")[0]
    (table,) = [block for block in section.split("\n\n") if f"| {header} |" in block]
    headers, _, *rows = [row.split("|") for row in table.strip().splitlines()]
    position = headers.index(f" {header} ")
    return {code for row in rows for code in re.findall(r"`([^`]+)`", row[position])}


@pytest.mark.parametrize("name", HEADINGS)
def test_the_page_lists_just_what_a_preset_has(name):
    commands = {words for entry in presets.as_written(name)["programs"] for words in entry["run"]}
    assert column(name, "Covered") == commands | presets.named(name).tools.keys()


@pytest.mark.parametrize("name", HEADINGS)
def test_what_the_page_leaves_out_is_asked_about(name):
    assert [line for line in column(name, "Left out") if decision(EVERYDAY, line) != "ask"] == []
