"""Approvals over REST."""

import asyncio
import json

import pytest

from bridge.core import agents
from storage.engine.database import StorageError
from tests.approvals.hooks import hook
from tests.channels.email.webhook import SECRET, post
from tests.fakes import slack_rules as rules
from tests.fakes.mail_clients import reply_to
from tests.fakes.slack import ANA
from tests.world import KEY, eventually

REFUND = {"tool": "refund", "input": {"amount": 120, "to": ["sam"], "memo": "Late"}}
NPM_TEST = {"tool": "Bash", "input": {"command": "npm test"}, "session": "s1", "folder": "/srv"}


async def approve(world, call=REFUND, key=KEY, **more):
    body = json.dumps({"holdSeconds": 0} | call | more)
    return (await world.rest("POST", "/api/v1/approvals", key, content=body)).json()


async def grant(world, call=NPM_TEST):
    await approve(world, call)
    await world.settle()
    await world.people.click(world.slack.cards()[-1], "Allow for this session")
    assert "grantId" not in await approve(world, call)
    return world.slack.cards()[-1]


@pytest.mark.usefixtures("each_database")
async def test_one_allow_goes_to_one_of_two_calls_that_wait_together(world):
    await world.with_slack().start()
    calls = [await world.held(approve(world, holdSeconds=60)) for _ in range(2)]
    await world.people.click(await world.card(), "Allow")
    await world.people.click(await world.card(1), "Deny")
    results = sorted([(result["decision"], result.get("input")) for result in await asyncio.gather(*calls)])
    assert results == [("allow", REFUND["input"]), ("deny", None)]


async def allowed_while_nobody_waits(world, **more):
    await world.with_slack().start()
    assert (await approve(world, **more))["decision"] == "pending"
    await world.people.click(await world.card(), "Allow")


async def test_an_allow_goes_only_to_the_first_waiter_that_repeats_the_call(world):
    await allowed_while_nobody_waits(world, waiterId="w")
    assert (await world.read({"questionId": "Q-1"}))["status"] == "answered"  # reading takes nothing
    repeats = [await approve(world, waiterId=waiter) for waiter in ("w", "w", "other")]
    assert [(each["ref"], each["decision"]) for each in repeats] == [("Q-1", "allow")] * 2 + [("Q-2", "pending")]


async def test_an_allow_that_no_call_takes_lapses_after_ten_minutes(world):
    await allowed_while_nobody_waits(world, reason="Late")
    await world.restart(away=601)
    assert (await approve(world, reason="Late"))["decision"] == "pending"


async def test_a_call_id_finds_its_allow_after_ten_minutes_too(world):
    await allowed_while_nobody_waits(world, callId="c1")
    await world.restart(away=601)
    assert [(await approve(world, callId="c1"))["decision"] for _ in range(2)] == ["allow", "allow"]


async def test_a_call_id_refuses_another_input(world):
    await allowed_while_nobody_waits(world, callId="c1")
    assert (await approve(world, callId="c1", input={"amount": 1}))["code"] == "key_conflict"


def assert_is_denied(result, start):
    assert result["decision"] == "deny"
    assert "input" not in result
    assert result["message"].startswith(start)


@pytest.fixture
async def waiting(world):
    """A call that waits for its approval, whose card is out."""
    await world.with_slack().start()
    call = await world.held(approve(world, holdSeconds=60, expiresInSeconds=100))
    await world.card()
    yield call
    call.cancel()


@pytest.mark.usefixtures("waiting")
async def test_an_approval_cannot_be_relayed(world):
    assert (await world.call("submit_answer", questionId="Q-1", answer="1"))["code"] == "relay_not_allowed"


@pytest.mark.parametrize(("button", "start"), [("Deny", "UANA denied"), ("Dismiss", "The request was dismissed")])
async def test_a_denial_says_which_button_was_pressed(world, waiting, button, start):
    await world.people.click(await world.card(), button)
    assert_is_denied(await waiting, start)


@pytest.mark.parametrize(
    ("entries", "start"), [({"Your choice": "Allow"}, "This call did not run: UANA"), ({}, "This call did not run")]
)
async def test_words_are_a_denial_even_beside_allow(world, waiting, entries, start):
    await world.people.click(await world.card(), "Other…")
    await world.people.submit("only 80", entries=entries)
    assert_is_denied(await waiting, start)


async def test_expiry_is_a_denial(world, waiting):
    await world.pass_time(101)
    assert_is_denied(await waiting, "Nobody answered")


async def test_a_withdrawal_is_a_denial(world, waiting):
    await world.call("cancel_question", questionId="Q-1")
    assert_is_denied(await waiting, "The request was withdrawn")


async def test_reaching_nobody_is_a_denial(world):
    await world.with_slack().start()
    world.slack.fail("chat.postMessage", "not_in_channel")
    assert_is_denied(await approve(world, holdSeconds=60), "Nobody could be reached")


async def test_a_database_that_cannot_be_written_allows_nothing(world, monkeypatch):
    await world.with_slack().start()

    async def full(*_, **__):
        raise StorageError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(world.core.db, "write", full)
        assert (await approve(world))["code"] == "unavailable"
        assert "could not ask anyone" in (await hook(world))["permissionDecisionReason"]


@pytest.mark.usefixtures("each_database")
async def test_thirty_steps_on_three_subjects_send_three_cards(world):
    await world.with_slack().start()
    for step in range(30):
        edit = {"file_path": "src/a.py", "old_string": str(step), "new_string": "x"}
        command = {"command": ("npm test", "git diff")[step % 2], "description": f"Step {step}"}
        tool, given = ("Bash", command) if step % 3 else ("Edit", edit)
        call = asyncio.create_task(hook(world, tool=tool, given=given, tool_use_id=f"t{step}"))
        if step < 3:
            await world.people.click(await world.card(step), "Allow for this session")
        assert (await call)["updatedInput"] == given
    assert (len(world.slack.cards()), len(await world.events("grant_used"))) == (3, 27)
    assert "edits of src/a.py" in await world.settled(world.slack.cards()[0])


@pytest.mark.parametrize(
    ("words", "decision"),
    [("2", "deny"), ("Allow\ncommand: looks fine", "pending"), ("allow for this session", "allow")],
    ids=["two is Deny", "no typed line is an edit", "a grant"],
)
async def test_a_typed_reply_decides_only_by_naming_a_choice(world, words, decision):
    await world.with_email(inbound_secret=SECRET).start()
    call = NPM_TEST | {"editable": True}
    await approve(world, call)
    await post(world, reply_to(await world.mail(), words))
    assert (await approve(world, call))["decision"] == decision


async def test_a_long_action_is_reachable_whole_with_nothing_invisible(world):
    await world.with_slack().start()
    await approve(world, input={"query": "SELECT 1;\n" * 9_000 + "DROP\u200b TABLE a;"})
    card = await world.card()
    ((name, whole),) = world.slack.files_in(card)
    assert f"All of it is in the file {name}" in rules.shown(card)
    assert whole.decode()[-21:] == "DROP⟨U+200B⟩ TABLE a;"


async def test_an_input_over_a_megabyte_is_refused(world):
    await world.start()
    assert "limit of 1 MB" in (await approve(world, input={"a": "x" * 1_100_000}))["message"]


async def test_an_input_that_is_not_a_number_is_refused(world):
    await world.start()
    assert (await approve(world, input={"a": float("nan")}))["code"] == "invalid_argument"


each_way_of_asking = pytest.mark.parametrize("more", [{}, {"callId": "c1"}])


async def allowed_but_not_taken(world, more):
    await allowed_while_nobody_waits(world, **more)
    await world.pass_time(4)
    return await world.card()


@each_way_of_asking
async def test_the_inbox_says_that_no_call_has_taken_an_allow(world, more):
    await allowed_but_not_taken(world, more)
    await world.sign_in(ANA)
    assert "Nothing has run" in (await world.http.get(f"{world.url}/inbox?also=1")).text
    assert "Nothing ran: the agent had stopped waiting" in (await world.http.get(f"{world.url}/inbox/q/Q-1")).text


@each_way_of_asking
async def test_an_allow_that_no_call_has_taken_can_be_taken_back(world, more):
    card = await allowed_but_not_taken(world, more)
    await world.people.click(card, "Take back")
    assert "then taken back" in (await approve(world, **more))["message"]
    await eventually(lambda: "never made" in rules.shown(card))


@pytest.mark.usefixtures("each_database")
async def test_a_call_that_is_held_with_a_revoked_key_gets_no_answer_once_its_name_has_a_new_key(world):
    await world.with_slack().start()
    old = await world.add_key("ci")
    approving = await world.held(approve(world, key=old, holdSeconds=60, callId="c"))
    asking = await world.held(world.call("request_input", old, question="Deploy?", options=["Go"], channel="form"))
    await world.core.write(agents.revoke, "ci")
    new = await world.add_key("ci")
    await world.people.click(await world.card(0), "Allow")
    await world.people.click(await world.card(1), "Go")
    assert [(await call).get("code") for call in (approving, asking)] == ["unauthorized"] * 2
    assert (await approve(world, key=new, callId="c"))["next"] == "Run exactly `input`, once."


async def test_a_call_that_is_held_while_its_agent_is_revoked_gets_no_answer(world):
    await world.with_slack().start()
    key = await world.core.write(agents.add, "ci")
    approving = await world.held(approve(world, key=key, holdSeconds=60))
    asking = await world.held(world.call("request_input", key, question="Deploy?", options=["Go"], channel="form"))
    await world.core.write(agents.revoke, "ci")
    await world.people.click(await world.card(0), "Allow")
    await world.people.click(await world.card(1), "Go")
    assert [(await call)["code"] for call in (approving, asking)] == ["unauthorized"] * 2
    key = await world.core.write(agents.add, "ci")
    assert (await world.call("wait_for_answer", key, questionId="Q-2"))["answer"]["value"] == "Go"


async def test_words_are_never_drawn_as_an_allow(world):
    await world.with_slack().start()
    await approve(world)
    await world.people.click(await world.card(), "Other…")
    await world.people.submit("yes")
    shown = await world.settled(await world.card())
    assert "🚫 yes" in shown
    assert "Denied by" in shown
    assert "✅" not in shown
