"""Which tools a key is listed, and what the list costs a conversation."""

import json

import pytest

CHARACTERS_A_TOKEN = 4


async def listed(world, *flags):
    await world.with_slack().start()
    key = (await world.command("keys", "add", "coder", *flags))[1].strip()
    async with world.client(key) as client:
        return (await client.list_tools()).tools


@pytest.mark.parametrize(("tools", "most"), [("all", 3_100), ("questions", 1_500)])
async def test_the_list_stays_within_its_tokens(world, tools, most):
    shown = [
        {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
        for tool in await listed(world, "--tools", tools)
    ]
    assert len(json.dumps(shown, separators=(",", ":"))) / CHARACTERS_A_TOKEN < most


async def test_questions_lists_only_asking_and_messages(world):
    names = {tool.name for tool in await listed(world, "--tools", "questions")}
    assert names == {"request_input", "submit_answer", "wait_for_answer", "cancel_question", "send_message"}


async def test_keys_list_shows_the_owner_and_the_tools(world):
    await listed(world, "--tools", "questions", "--owner", "UANA")
    assert "owner UANA  tools questions" in (await world.command("keys", "list"))[1]


async def test_an_unknown_owner_leaves_no_key(world):
    await world.with_slack().start()
    code, _, said = await world.command("keys", "add", "coder", "--owner", "carl")
    assert (code, "UANA" in said, "coder" in (await world.command("keys", "list"))[1]) == (2, True, False)
