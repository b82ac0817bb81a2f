"""Each kind of question plugs in from above, and nothing else tells them apart."""

import re
from dataclasses import MISSING, fields
from pathlib import Path

from bridge.core.agents import Agent
from bridge.core.arguments import parse
from bridge.questions import tools
from bridge.questions.arguments import AskArguments
from bridge.questions.kinds import KindTraits
from bridge.questions.waiting import Caller
from bridge.service.kinds import KINDS
from storage.types import Kind
from tests.world import DEPLOY

ROOT = Path(__file__).parents[2]


def files_matching(pattern, *folders):
    sources = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    assert len(sources) > 20
    return [path.name for path in sources if re.search(pattern, path.read_text())]


def test_every_kind_has_a_class():
    assert set(KINDS) == set(Kind)


def test_no_trait_has_a_default():
    assert {field.default for field in fields(KindTraits)} == {MISSING}


def test_no_module_tests_for_a_kind():
    test = r"""kind (==|!=|is|in|not in) (not )?\(?(Kind\.|"(question|review|permission)")"""
    assert files_matching(test, "bridge", "channels") == []


def test_questions_know_nothing_of_approvals():
    assert files_matching(r"(?i)(?<!self.)approval|grant|permission", "bridge/questions") == []


async def ask_as(world, kind):
    caller = Caller(Agent("default"), "a tool of the kind's own")
    return await tools.request_input(world.core, caller, parse(AskArguments, DEPLOY | {"holdSeconds": 0}), kind)


async def test_a_repeat_finds_a_question_of_any_kind(world):
    await world.start()
    assert [(await ask_as(world, Kind.REVIEW))["ref"] for _ in range(2)] == ["Q-1", "Q-1"]


async def test_the_same_words_in_another_kind_are_another_question(world):
    await world.start()
    await ask_as(world, Kind.REVIEW)
    assert (await world.ask())["ref"] == "Q-2"
