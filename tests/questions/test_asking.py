"""What `request_input` takes, and what it returns at once."""

import pytest

from bridge.core.arguments import parse
from bridge.core.errors import Refusal
from bridge.questions.arguments import AskArguments
from tests.fakes import slack_rules as rules
from tests.world import DEPLOY

both_databases = pytest.mark.usefixtures("each_database")


@both_databases
async def test_an_ask_returns_at_once_with_what_to_do_next(world):
    await world.with_slack().with_email().start()
    asked = await world.ask()
    assert asked["status"] == "pending"
    assert asked["code"] == "needs_user"
    assert asked["isError"] is False
    assert asked["ref"] == "Q-1"
    assert asked["repeat"] is False
    assert asked["answer"] is None
    assert asked["queueSize"] == 1
    assert "submit_answer" in asked["next"]


@both_databases
async def test_a_result_lists_its_deliveries(world):
    await world.with_slack().with_email().start()
    asked = await world.ask()
    await world.settle()
    deliveries = (await world.read(asked))["deliveries"]
    assert deliveries == [
        {"channel": "slack", "to": "C1", "state": "sent", "error": None},
        {"channel": "email", "to": "ana@example.test", "state": "sent", "error": None},
    ]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"question": "  "}, "`question` is required"),
        ({"question": "x" * 2001}, "limit is 2,000"),
        ({"context": "x" * 50_001}, "limit is 50,000"),
        ({"options": ["x" * 301]}, "limit is 300"),
        ({"options": list(range(26))}, "limit is 25"),
        ({"options": []}, "leave it out"),
        ({"options": ["Yes", "yes "]}, "duplicate label"),
        ({"options": [{"label": "a", "value": "v"}, {"label": "b", "value": "v"}]}, "duplicate value"),
        ({"options": [{"label": "a", "descripton": "b"}]}, "descripton"),
        ({"options": None, "allowText": False}, "needs `options`"),
        ({"recommended": "moon"}, "'staging', 'production'"),
        ({"defaultOption": "staging"}, "needs `expiresInSeconds`"),
        ({"holdSeconds": -1}, "holdSeconds"),
        ({"urgency": "high"}, "'blocking', 'normal' or 'low'"),
    ],
)
def test_an_invalid_argument_is_explained(arguments, said):
    with pytest.raises(Refusal) as refused:
        parse(AskArguments, DEPLOY | arguments)
    assert refused.value.code == "invalid_argument"
    assert said in refused.value.message


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"optoins": ["a"]}, "`optoins`. Did you mean `options`?"),
        ({"defaultOption": "staging", "expiresInSeconds": 5, "irreversible": True}, "only a person"),
        ({"to": "eve@example.test"}, "Use one of: default"),
    ],
)
async def test_bad_arguments_are_refused_with_the_cause(world, arguments, said):
    await world.start()
    refused = await world.ask(**arguments)
    assert refused["isError"] is True
    assert refused["code"] == "invalid_argument"
    assert said in refused["message"]
    assert await world.events() == []


@both_databases
async def test_a_nul_is_stored_as_a_visible_mark(world):
    await world.with_slack().start()
    await world.ask(question="a\x00b", options=["c\x00"])
    assert "a␀b" in rules.shown(await world.card())


async def test_only_a_new_question_is_refused_at_the_limit_of_open_ones(world):
    await world.start(max_open=2)
    await world.ask(question="one")
    await world.ask(question="two")
    assert (await world.ask(question="three"))["code"] == "rate_limited"
    assert (await world.ask(question="two", holdSeconds=0))["repeat"]


async def test_another_agents_question_is_not_found(world):
    await world.start()
    asked = await world.ask()
    other = await world.add_key("other")
    for tool, more in (("wait_for_answer", {}), ("submit_answer", {"answer": "1"}), ("cancel_question", {})):
        for name in (asked["questionId"], asked["ref"], "nonsense"):
            assert (await world.call(tool, other, questionId=name, **more))["code"] == "not_found"
    assert (await world.read(asked))["status"] == "pending"
