"""A comment interrupts a model's wait for an approval, and the model's repeat of its call goes on with it."""

import asyncio

import pytest

from tests.approvals.comments import AWAY, WHY, absence_notice, comment
from tests.approvals.test_approvals import NPM_TEST, REFUND, approve
from tests.channels.email.webhook import SECRET
from tests.fakes import slack_rules as rules
from tests.world import eventually


async def by_model(world, call_id, call=REFUND, **more):
    return await approve(world, call, **{"callId": call_id, "conversation": "c1", "withdrawIfAbandoned": True} | more)


async def interrupted(world, call=REFUND, **more):
    """Have the call `first` interrupted, and give its card and its result."""
    await world.with_slack().start()
    waiting = await world.held(by_model(world, "first", call, holdSeconds=60, **more))
    return await comment(world), await waiting


async def test_the_model_is_told_first_that_nothing_ran(world):
    _, result = await interrupted(world)
    assert (result["decision"], result["interrupted"], result["status"]) == ("pending", True, "pending")
    parts = ["This call did not run", f'UANA wrote: "{WHY}"', "send_message", result["questionId"], "same call again"]
    places = [result["message"].index(part) for part in parts]
    assert (places[0], places) == (0, sorted(places))


async def test_next_leads_with_the_comment_where_no_model_waits(world):
    await world.with_slack().start()
    waiting = await world.held(approve(world, holdSeconds=60))
    await comment(world)
    result = await waiting
    assert result["next"].startswith(f'New comment from UANA: "{WHY}"')
    assert "interrupted" not in result


@pytest.mark.usefixtures("each_database")
async def test_the_repeat_waits_on_the_same_card(world):
    card, _ = await interrupted(world)
    repeat = await world.held(by_model(world, "second", holdSeconds=60))
    await world.people.click(card, "Allow")
    assert ((await repeat)["decision"], len(await world.events("asked"))) == ("allow", 1)


@pytest.mark.usefixtures("each_database")
async def test_an_allow_between_the_two_serves_one_repeat(world):
    card, _ = await interrupted(world)
    await world.people.click(card, "Allow")
    repeats = await asyncio.gather(by_model(world, "second"), by_model(world, "third"))
    assert sorted((each["decision"], each["ref"]) for each in repeats) == [("allow", "Q-1"), ("pending", "Q-2")]


async def test_a_replay_of_the_first_call_cannot_have_the_repeats_allow(world):
    card, _ = await interrupted(world)
    await world.people.click(card, "Allow")
    await by_model(world, "second")
    assert (await by_model(world, "first"))["decision"] == "pending"


async def test_a_repeat_cannot_have_the_allow_that_the_first_call_came_back_for(world):
    card, _ = await interrupted(world)
    await world.people.click(card, "Allow")
    assert [(await by_model(world, call_id))["decision"] for call_id in ("first", "second")] == ["allow", "pending"]


async def test_a_deny_between_the_two_is_given_to_the_repeat(world):
    card, _ = await interrupted(world)
    await world.people.click(card, "Deny")
    assert (await by_model(world, "second"))["message"] == "UANA denied this."


@pytest.mark.parametrize("other", [{"conversation": "c2"}, {"input": {"amount": 121}}, {"folder": "/"}], ids=str)
async def test_another_call_does_not_get_the_allow(world, other):
    card, _ = await interrupted(world)
    await world.people.click(card, "Allow")
    result = await by_model(world, "second", **other)
    assert (result["decision"], result["ref"]) == ("pending", "Q-2")


async def test_another_agent_does_not_get_the_allow(world):
    card, _ = await interrupted(world)
    await world.people.click(card, "Allow")
    assert (await by_model(world, "second", key=await world.add_key("other")))["decision"] == "pending"


async def test_a_grant_between_the_two_is_not_used_by_the_repeat(world):
    card, _ = await interrupted(world, NPM_TEST)
    await world.people.click(card, "Allow for this session")
    repeat, later = [await by_model(world, call_id, NPM_TEST) for call_id in ("second", "third")]
    assert (repeat["decision"], "grantId" in repeat, "grantId" in later) == ("allow", False, True)


async def test_a_second_comment_interrupts_the_repeat_with_only_its_words(world):
    await interrupted(world)
    repeat = await world.held(by_model(world, "second", holdSeconds=60))
    await comment(world, "Who asked for it?")
    told = (await repeat)["message"]
    assert ("Who asked for it?" in told, WHY in told) == (True, False)


async def test_a_comment_that_send_message_returned_does_not_interrupt_the_repeat(world):
    await interrupted(world)
    await comment(world, "Who asked for it?")
    await world.call("send_message", questionId="Q-1", text="It was late.")
    assert "interrupted" not in await by_model(world, "second")


async def test_a_retry_is_told_of_a_comment_whose_response_was_lost(world):
    _, lost = await interrupted(world, waiterId="w1")
    assert (await by_model(world, "first", waiterId="w1"))["message"] == lost["message"]


async def test_an_unread_comment_is_told_before_the_allow_is_given(world):
    card, _ = await interrupted(world)
    await comment(world, "Tell Sam afterwards?")
    await world.people.click(card, "Allow")
    told, last = [await by_model(world, call_id) for call_id in ("second", "third")]
    assert (told["decision"], "Tell Sam afterwards?" in told["message"], last["decision"]) == ("pending", True, "allow")


@pytest.mark.parametrize("label", ["Allow", "Deny"])
async def test_a_late_comment_comes_with_the_denial(world, label):
    card, _ = await interrupted(world)
    await world.people.click(card, label)
    await comment(world, "Wait, use the other account")
    result = await by_model(world, "second")
    assert (result["decision"], "use the other account" in result["message"]) == ("deny", True)
    assert result["next"].startswith("New comment from UANA")


async def test_an_automatic_comment_interrupts_nothing(world):
    await world.with_slack().with_email(inbound_secret=SECRET).start()
    waiting = await world.held(by_model(world, "first", holdSeconds=600))
    await absence_notice(world)
    for _ in range(3):
        await world.pass_time(11)
    await world.people.click(await world.card(), "Deny")
    told = (await waiting)["message"]
    assert ("denied this" in told, f'may be an automatic reply: "{AWAY}"' in told) == (True, True)


async def test_the_card_outlasts_the_time_in_which_a_caller_is_missed(world):
    await interrupted(world)
    for _ in range(3):
        await world.pass_time(11)
    assert await world.events("cancelled") == []


async def test_a_card_that_the_model_does_not_come_back_to_is_withdrawn(world):
    card, _ = await interrupted(world, withdrawIfAbandoned=False)
    await world.pass_time(601)
    assert "did not come back" in await world.settled(card)


async def test_a_card_that_the_model_came_back_to_stays(world):
    await interrupted(world, withdrawIfAbandoned=False)
    await by_model(world, "second", withdrawIfAbandoned=False)
    await world.pass_time(601)
    assert await world.events("cancelled") == []


async def test_an_allow_that_no_repeat_takes_ends(world):
    card, _ = await interrupted(world, withdrawIfAbandoned=False)
    await world.people.click(card, "Allow")
    for seconds in (4, 600):
        await world.pass_time(seconds)
    await eventually(lambda: "never made" in rules.shown(card))
    assert (await by_model(world, "second"))["decision"] == "pending"


async def test_interrupt_needs_a_conversation(world):
    await world.start()
    assert (await approve(world, interrupt=True))["code"] == "invalid_argument"


async def test_with_no_call_id_the_allow_is_kept_for_its_own_conversation(world):
    card, _ = await interrupted(world, callId=None)
    await world.people.click(card, "Allow")
    other = await by_model(world, None, conversation="c2")
    own = await by_model(world, None)
    assert (other["decision"], own["decision"]) == ("pending", "allow")


@pytest.mark.parametrize("since", ["nothing", "a comment", "an Allow"])
@pytest.mark.parametrize(
    ("tool", "arguments"), [("send_message", {"text": "It was late."}), ("wait_for_answer", {"holdSeconds": 0})]
)
async def test_next_sends_the_model_back_to_its_call(world, tool, arguments, since):
    card, _ = await interrupted(world)
    if since == "a comment":
        await comment(world, "Who asked for it?")
    if since == "an Allow":
        await world.people.click(card, "Allow")
    step = (await world.call(tool, questionId="Q-1", **arguments))["next"]
    assert ("same call again" in step, "wait_for_answer" in step) == (True, False)


async def test_next_puts_no_condition_on_an_allow_that_was_taken_back(world):
    card, _ = await interrupted(world)
    await world.people.click(card, "Allow")
    await comment(world, "Wait, use the other account")
    step = (await world.call("wait_for_answer", questionId="Q-1"))["next"]
    assert ("Do not run the call" in step, "still stands" in step) == (True, False)


async def test_the_model_is_not_sent_to_a_command(world):
    _, result = await interrupted(world)
    assert "askbridge notify" not in result["message"]
