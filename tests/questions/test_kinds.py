"""The table of kinds is the one place that tells them apart."""

import re
from dataclasses import MISSING, fields
from pathlib import Path

from bridge.questions.kinds import KINDS, KindRules
from storage.types import Kind

ROOT = Path(__file__).parents[2]


def test_every_kind_answers_every_point():
    assert (set(KINDS), {field.default for field in fields(KindRules)}) == (set(Kind), {MISSING})


def test_no_other_module_tests_for_a_kind():
    test = re.compile(r"""kind (==|!=|is|in|not in) (not )?\(?(Kind\.|"(question|review|permission)")""")
    sources = [path for folder in ("bridge", "channels") for path in (ROOT / folder).rglob("*.py")]
    assert len(sources) > 50
    assert [path.name for path in sources if test.search(path.read_text())] == []
