"""A sample of each kind of typed reply, through a running server. The cases are model-written and model-labelled."""

import json
from pathlib import Path

import pytest

from tests.fakes import reply_cases

FILES = [Path(__file__).with_name(name) for name in ("replies.json", "everyday.json")]
CASES = [case for file in FILES for case in json.loads(file.read_text(encoding="utf-8"))]


@pytest.mark.parametrize("surface", ["mail", "dm", "channel"])
@pytest.mark.slow
async def test_each_case_has_its_right_result(world, surface):
    await reply_cases.start(world, surface)
    cases = [case for case in CASES if reply_cases.surface_of(case) == surface]
    assert cases
    for case in cases:
        played = await reply_cases.play(world, case)
        assert played.is_right(case["expected"], may_offer=case["kind"] == "everyday"), (case["id"], played)
        assert played.again is None or case["kind"] not in ("pick-client", "pick-wording"), (
            f"{case['id']} was read back"
        )
