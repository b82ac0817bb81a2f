"""The four question tools, through a real MCP client."""

import asyncio
import json
import time
from itertools import pairwise

import pytest

from bridge.questions import waiting
from tests.fakes import slack_rules as rules
from tests.world import DEPLOY, KEY, eventually

both_databases = pytest.mark.usefixtures("each_database")


@both_databases
async def test_ask_returns_at_once_and_says_what_to_do(world):
    await world.with_slack().with_email().start()
    asked = await world.ask()
    assert (asked["status"], asked["code"], asked["isError"]) == ("pending", "needs_user", False)
    assert (asked["ref"], asked["repeat"], asked["answer"], asked["queueSize"]) == ("Q-1", False, None, 1)
    assert "submit_answer" in asked["next"]
    await world.settle()
    deliveries = (await world.read(asked))["deliveries"]
    assert deliveries == [
        {"channel": "slack", "to": "C1", "state": "sent", "error": None},
        {"channel": "email", "to": "ana@example.test", "state": "sent", "error": None},
    ]


@both_databases
async def test_the_same_call_twenty_times_at_once_is_one_question(world):
    await world.with_slack().with_email().start()
    asked = await asyncio.gather(*(world.ask(holdSeconds=0) for _ in range(20)))
    await world.settle()
    assert len({result["questionId"] for result in asked}) == 1
    assert sorted(result["repeat"] for result in asked) == [False] + [True] * 19
    assert (len(world.slack.cards()), len(world.smtp.mails)) == (1, 1)


@pytest.mark.parametrize(("irreversible", "within", "after"), [(False, 540, 120), (True, 50, 20)])
async def test_an_answer_stops_matching_some_time_after_it_was_read(world, irreversible, within, after):
    await world.with_slack().start()
    asked = await world.ask(irreversible=irreversible)
    await world.people.click(await world.card(), "Production")
    await world.pass_time(3 * 3600)  # unread, so it waits
    first = await world.ask(irreversible=irreversible)
    assert (first["answer"]["value"], first["firstReturnedAt"]) == ("production", None)
    await world.pass_time(within)
    again = await world.ask(irreversible=irreversible)
    assert again["answer"] == first["answer"]
    assert again["firstReturnedAt"] in again["next"]
    assert "no second action" in again["next"]
    await world.pass_time(after)
    anew = await world.ask(irreversible=irreversible)
    assert (anew["status"], anew["repeat"]) == ("pending", False)
    assert anew["questionId"] != asked["questionId"]


async def test_an_unread_answer_stops_matching_after_a_day(world):
    await world.with_slack().start()
    asked = await world.ask()
    await world.people.click(await world.card(), "Production")
    await world.pass_time(86_401)
    assert (await world.ask())["status"] == "pending"
    assert (await world.read(asked))["status"] == "answered"


@both_databases
async def test_an_idempotency_key_always_matches_and_refuses_other_content(world):
    await world.start()
    asked = await world.ask(idempotencyKey="deploy-1")
    await world.call("submit_answer", questionId=asked["questionId"], answer="Staging")
    await world.pass_time(10 * 86_400)
    assert (await world.ask(idempotencyKey="deploy-1"))["answer"]["value"] == "staging"
    assert (await world.ask(idempotencyKey="deploy-1", question="Other?"))["code"] == "key_conflict"
    assert (await world.ask(idempotencyKey="deploy-2"))["status"] == "pending"


async def test_other_content_or_another_agent_is_another_question(world):
    await world.start()
    other = await world.add_key("other")
    asked = [
        await world.ask(),
        await world.ask(context="More"),
        await world.ask(session="b"),
        await world.ask(key=other),
    ]
    assert len({result["questionId"] for result in asked}) == 4


@pytest.mark.parametrize(
    "untidy",
    [
        {"options": json.dumps(["Staging", "Production"])},
        {"options": [{"label": "Staging"}, {"label": "Production", "value": "Production", "veto": False}]},
        {"options": ["Staging", "Production"], "multiple": "false", "context": "", "urgency": "blocking"},
    ],
)
async def test_untidy_arguments_are_the_same_question(world, untidy):
    await world.start()
    clean = await world.ask(options=["Staging", "Production"])
    assert (await world.ask(**untidy, holdSeconds="0"))["questionId"] == clean["questionId"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"optoins": ["a"]}, "`optoins`. Did you mean `options`?"),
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
        ({"defaultOption": "staging", "expiresInSeconds": 5, "irreversible": True}, "only a person"),
        ({"holdSeconds": -1}, "holdSeconds"),
        ({"urgency": "high"}, "'blocking', 'normal' or 'low'"),
        ({"to": "eve@example.test"}, "Use one of: default"),
    ],
)
async def test_bad_arguments_are_refused_with_the_cause(world, arguments, said):
    await world.start()
    refused = await world.ask(**arguments)
    assert (refused["isError"], refused["code"]) == (True, "invalid_argument")
    assert said in refused["message"]
    assert await world.events() == []


@both_databases
async def test_a_nul_is_stored_as_a_visible_mark(world):
    await world.with_slack().start()
    await world.ask(question="a\x00b", options=["c\x00"])
    assert "a␀b" in rules.shown(await world.card())


async def test_a_body_over_a_megabyte_is_refused_with_the_limit(world):
    await world.start()
    headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}

    async def undeclared():
        for _ in range(17):
            yield b" " * 65_536

    for content in (b" " * 1_100_000, undeclared()):
        response = await world.http.post(f"{world.url}/mcp", content=content, headers=headers)
        assert (response.status_code, response.json()["code"]) == (413, "too_large")
        assert "1 MB" in response.json()["message"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_held_call_reports_progress_and_returns_the_click(world, mode, monkeypatch):
    monkeypatch.setattr(waiting, "PROGRESS_SECONDS", 0.05)
    await world.with_slack().start()
    world.bridge.sweeps.end("wake-ups")  # the commit alone must wake it
    beats = []

    async def on_progress(progress, total, message):
        beats.append((progress, message))

    async with world.client(mode=mode) as client:
        call = asyncio.create_task(client.call_tool("request_input", DEPLOY | {"channel": "form"}, None, on_progress))
        await eventually(lambda: len(beats) >= 3)
        await world.people.click(await world.card(), "Staging")
        answer = (await call).structured_content["answer"]
    assert answer | {"at": 0} == {
        "text": "Staging",
        "value": "staging",
        "values": ["staging"],
        "by": "UANA",
        "via": "slack",
        "at": 0,
    }
    assert {message for _, message in beats} == {DEPLOY["question"]}
    assert beats == sorted(set(beats))
    (park,) = await world.events("park")
    assert (park["tool"], park["prompt"]) == ("request_input", DEPLOY["question"])


async def test_progress_still_rises_after_a_stall(world, monkeypatch):
    monkeypatch.setattr(waiting, "PROGRESS_SECONDS", 0.05)
    await world.with_slack().start()
    beats = []

    async def on_progress(progress, total, message):
        beats.append(progress)
        if len(beats) == 1:
            time.sleep(0.5)  # the server shares this loop, so it stalls through ten beats

    async with world.client() as client:
        call = asyncio.create_task(client.call_tool("request_input", DEPLOY | {"channel": "form"}, None, on_progress))
        await eventually(lambda: len(beats) >= 6)
        await world.people.click(await world.card(), "Staging")
        await call
    assert all(later - earlier > 0.04 for earlier, later in pairwise(beats)), beats


async def test_the_shared_query_catches_a_missed_wake_up(world):
    await world.with_slack().start()
    call = await world.held(world.ask(channel="form", holdSeconds=3600))
    world.core.on_commit.remove(world.core.signals.publish)
    await world.people.click(await world.card(), "Staging")
    assert (await asyncio.wait_for(call, 30))["status"] == "answered"


@both_databases
async def test_an_answer_between_asking_and_waiting_is_not_missed(world, monkeypatch):
    await world.with_slack().start()
    world.bridge.sweeps.end("wake-ups")
    finish = waiting.finish

    async def answered_first(*arguments):
        await world.people.click(await world.card(), "Staging")
        return await finish(*arguments)

    monkeypatch.setattr(waiting, "finish", answered_first)
    assert (await asyncio.wait_for(world.ask(channel="form", holdSeconds=3600), 30))["status"] == "answered"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_answer_to_a_call_that_gave_up_is_not_counted_as_read(world, mode):
    await world.with_slack().start()
    async with world.client(mode=mode) as client:
        with pytest.raises(Exception, match="imed out"):
            await client.call_tool("request_input", DEPLOY | {"channel": "form"}, read_timeout_seconds=0.5)
        await eventually(lambda: not world.core.signals.watches)
        await world.people.click(await world.card(), "Production")
    await world.pass_time(3600)
    first, second = await world.ask(), await world.ask()
    assert first["answer"]["value"] == second["answer"]["value"] == "production"
    assert len(world.slack.cards()) == 1


async def test_holds_are_clamped_to_their_mode_and_to_the_key(world):
    await world.start()
    await world.ask(question="Repeated")
    for arguments, most in (({"question": "Repeated"}, 30), ({"question": "Form", "channel": "form"}, 3600)):
        call = await world.held(world.ask(**arguments, holdSeconds=99_999))
        park = (await world.events("park"))[-1]
        assert park["holdSeconds"] == most
        await world.call("cancel_question", questionId=park["questionId"])
        await call
    impatient = await world.add_key("impatient", max_hold=0)
    assert (await world.ask(key=impatient, channel="form", holdSeconds=3600))["status"] == "pending"
    assert len(await world.events("park")) == 2
    assert (await world.ask(channel="form", holdSeconds=0.1))["status"] == "pending"


@both_databases
async def test_a_relay_is_marked_as_one_and_a_second_gets_the_first_outcome(world):
    await world.with_slack().start()
    asked, card = await world.ask(), await world.card()
    relayed = await world.call(
        "submit_answer", questionId=asked["questionId"], answer="prod, after 5", value="production"
    )
    assert (relayed["answer"]["via"], relayed["answer"]["by"]) == ("relayed", "default")
    assert (relayed["answer"]["text"], relayed["answer"]["value"]) == ("prod, after 5", "production")
    assert "Relayed by the agent default" in await world.settled(card)
    late = await world.call("submit_answer", questionId=asked["questionId"], answer="Staging")
    assert (late["isError"], late["answer"]) == (False, relayed["answer"])


@pytest.mark.parametrize(
    ("question", "relay", "code"),
    [
        ({"irreversible": True}, {"answer": "Staging"}, "relay_not_allowed"),
        ({}, {"answer": "x", "value": "moon"}, "invalid_argument"),
        ({"allowText": False}, {"answer": "whatever you like"}, "invalid_argument"),
    ],
)
async def test_a_relay_that_does_not_fit_leaves_the_question_open(world, question, relay, code):
    await world.start()
    asked = await world.ask(**question)
    assert (await world.call("submit_answer", questionId=asked["questionId"], **relay))["code"] == code
    assert (await world.read(asked))["status"] == "pending"


async def test_cancelling_wakes_the_call_and_settles_the_card(world):
    await world.with_slack().start()
    asked, card = await world.ask(), await world.card()
    call = await world.held(world.read(asked, hold=60))
    await world.call("cancel_question", questionId=asked["questionId"], reason="Found it in the docs")
    assert ((await call)["status"], (await call)["isError"]) == ("cancelled", False)
    assert "Found it in the docs" in await world.settled(card)
    assert [event["type"] for event in await world.events()] == ["asked", "delivered", "park", "cancelled"]


async def test_a_dismissal_is_an_error_and_not_a_no(world):
    await world.with_slack().start()
    asked, card = await world.ask(), await world.card()
    await world.people.click(card, "Dismiss")
    result = await world.read(asked)
    assert (result["status"], result["isError"], result["code"], result["answer"]) == (
        "declined",
        True,
        "needs_user",
        None,
    )
    assert "neither a yes nor a no" in result["message"]
    assert "Dismissed by <@UANA> in Slack" in await world.settled(card)


@both_databases
async def test_at_expiry_the_default_becomes_the_answer(world):
    await world.with_slack().start()
    asked, card = await world.ask(expiresInSeconds=600, defaultOption="staging"), await world.card()
    await world.pass_time(590)
    assert (await world.read(asked))["status"] == "pending"
    await world.pass_time(11)
    answer = (await world.read(asked))["answer"]
    assert (answer["value"], answer["via"], answer["by"]) == ("staging", "default", None)
    assert "the default was applied" in await world.settled(card)


@pytest.mark.parametrize("obstacle", ["no default", "down", "asleep", "undelivered"])
async def test_no_default_applies_unless_someone_could_have_answered(world, obstacle):
    await world.with_email().start()
    if obstacle == "undelivered":
        world.smtp.rcpt_replies.append("550 no such user")
    asked = await world.ask(expiresInSeconds=600, defaultOption=None if obstacle == "no default" else "staging")
    await world.settle()
    if obstacle == "down":
        await world.restart(away=601)
    await world.pass_time(0 if obstacle == "down" else 601, asleep=obstacle == "asleep")
    result = await world.read(asked)
    assert (result["status"], result["isError"], result["code"], result["answer"]) == (
        "expired",
        True,
        "needs_user",
        None,
    )
    assert ("was not applied" in result["message"]) == (obstacle != "no default")


async def test_a_click_after_the_deadline_is_late_even_before_the_sweep(world):
    await world.with_slack().start()
    world.bridge.sweeps.end("timers")
    asked, card = await world.ask(expiresInSeconds=60), await world.card()
    world.ahead += 61
    await world.people.click(card, "Production")
    assert "deadline" in rules.shown(await world.private_note())
    assert (await world.read(asked))["answer"] is None


async def test_too_many_open_questions_are_refused_but_a_repeat_is_not(world):
    await world.start(max_open=2)
    await world.ask(question="one")
    await world.ask(question="two")
    assert (await world.ask(question="three"))["code"] == "rate_limited"
    assert (await world.ask(question="two", holdSeconds=0))["repeat"]


async def test_another_agents_question_is_not_found(world):
    await world.start()
    asked, other = await world.ask(), await world.add_key("other")
    for tool, more in (("wait_for_answer", {}), ("submit_answer", {"answer": "1"}), ("cancel_question", {})):
        for name in (asked["questionId"], asked["ref"], "nonsense"):
            assert (await world.call(tool, other, questionId=name, **more))["code"] == "not_found"
    assert (await world.read(asked))["status"] == "pending"


async def test_schemas_are_flat_and_descriptions_short(world):
    await world.start()
    async with world.client() as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    for tool in tools.values():
        assert not {"anyOf", "$ref", "$defs"} & {key for node in rules.walk(tool.input_schema) for key in node}
        assert len(tool.description) <= 1024
    options = tools["request_input"].input_schema["properties"]["options"]
    assert set(options["items"]["properties"]) == {"label", "value", "description", "veto"}
    assert tools["request_input"].annotations.idempotent_hint
    assert tools["wait_for_answer"].annotations.read_only_hint


async def test_mcp_needs_a_key_and_a_known_host(world):
    await world.start(public_url="https://ask.example.test")
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    good = {"Authorization": f"Bearer {KEY}", "Accept": "application/json, text/event-stream"}
    cases = [
        ({}, 200),
        ({"Host": "ask.example.test"}, 200),
        ({"Authorization": "Bearer no"}, 401),
        ({"Host": "evil.test"}, 421),
    ]
    for headers, status in cases:
        assert (await world.http.post(f"{world.url}/mcp/", json=ping, headers=good | headers)).status_code == status
