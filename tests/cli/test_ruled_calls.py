"""`gate`, `run` and the prompt tool, when a rule decides and there is no question."""

import json

import pytest

from tests.approvals.hooks import prompt_tool
from tests.approvals.rules.test_on_the_server import with_rules
from tests.fakes.gate_client import LineClient, ledger, text_of
from tests.world import KEY

pytestmark = pytest.mark.slow


BY_AMOUNT = """
rules = [
    { name = "small", when.amount = { max = 50 }, then = "allow" },
    { name = "large", when.amount = { above = 50 }, then = "deny" },
]
"""


def for_command(words, then):
    return f'[[rules]]\nname = "builds"\ncommand = {words}\nthen = "{then}"'


async def test_a_gate_makes_only_the_call_that_a_rule_allows(world):
    await with_rules(world, BY_AMOUNT)
    gate = await LineClient.gate(world)
    await gate.call("refund", amount=12)
    denial = text_of(await gate.call("refund", amount=900))
    assert await gate.close() == (0, "")
    assert (ledger(world.folder), "“large” denies" in denial) == ([("refund", {"amount": 12})], True)


async def test_run_names_the_rule_that_denies_it(world):
    await with_rules(world, for_command('"echo"', "deny"))
    code, out, err = await world.set(url=world.url).command("run", "--", "echo", "hello")
    assert (code, out, "“builds” denies" in err) == (125, "", True)


async def test_the_prompt_tool_gives_a_rules_allow(world):
    await with_rules(world, for_command('["rm -rf build", "make"]', "allow"))
    assert (await prompt_tool(world))["behavior"] == "allow"


async def test_the_prompt_tool_gives_a_rules_denial(world):
    await with_rules(world, for_command('"make"', "deny"))
    assert "“builds” denies" in (await prompt_tool(world))["message"]


async def test_no_rule_allows_a_call_that_names_a_gates_connection_file(world):
    await with_rules(world, BY_AMOUNT)
    connection = world.folder / "connection.json"
    connection.write_text(json.dumps({"url": world.url, "key": KEY}))
    gate = await LineClient.gate(world, "--connection", str(connection), "--hold", "0")
    await gate.call("refund", amount=12, path=str(connection))
    await gate.close()
    assert (await world.events("rule_applied"), len(await world.events("asked"))) == ([], 1)
