"""A short reply in a channel's thread may be to a colleague, and not to the card."""

import asyncio

import pytest

from tests.approvals.test_approvals import approve
from tests.channels.slack.test_second_thoughts import ALONE, PAIR, decision, told, voters, with_a_card, with_anas_vote
from tests.fakes.slack import ANA, BEN, GUEST


async def write_unheard(world, card, text, user=BEN):
    """Give a message whose event Slack has yet to deliver."""
    message = world.people.write(card, text, user)
    await asyncio.sleep(0.01)
    return message


@pytest.mark.parametrize(
    ("asked", "said"), [("should we hold this?", "yes"), ("I'd wait", "ok"), ("how many tests failed?", "1")]
)
async def test_it_is_no_pick_though_the_colleagues_message_comes_late(world, asked, said):
    card = await with_a_card(world, ALONE)
    late = await write_unheard(world, card, asked)
    await world.people.reply(card, said)
    await world.people.event(late, retry=1)
    assert await decision(world) == "pending"
    await told(world, "Did you mean Allow?")


@pytest.mark.parametrize(("has_voted", "said"), [(False, "no"), (False, "2"), (True, "no"), (True, "yes")])
async def test_what_may_refuse_does_not_wait_for_the_thread_to_be_read(world, has_voted, said):
    card = await with_a_card(world, PAIR)
    if has_voted:
        await world.people.click(card, "Allow")
    await world.settle()
    world.slack.calls.clear()
    await world.people.reply(card, said)
    assert await decision(world) == ("pending" if said == "yes" else "deny")
    assert "conversations.replies" not in world.slack.calls


@pytest.mark.parametrize("how", ["wait no", "edited"])
async def test_a_retraction_that_is_read_with_the_pick_counts(world, how):
    card = await with_a_card(world, ALONE)
    pick = dict(await write_unheard(world, card, "1", ANA))
    if how == "edited":
        world.people.edit(world.slack.by_ts[pick["ts"]], "2")
    else:
        await write_unheard(world, card, how, ANA)
    await world.people.event(pick)
    assert await decision(world) == "deny"


async def test_a_yes_after_another_apps_message_is_only_offered(world):
    card = await with_a_card(world, ALONE)
    world.slack.add_message("C1", thread_ts=card["ts"], user="UCI", bot_id="B9", text="Tests failed. Roll back?")
    await asyncio.sleep(0.01)
    await world.people.reply(card, "yes")
    assert await decision(world) == "pending"
    await world.people.reply(card, "1")
    assert await decision(world) == "allow"


async def test_a_yes_to_a_question_that_was_deleted_since_is_only_offered(world):
    card = await with_a_card(world, PAIR)
    asked = world.people.write(card, "should we hold?", BEN)
    await world.people.event(asked)
    await world.people.event(world.people.delete(asked))
    await world.people.reply(card, "yes")
    assert await voters(world) == []


async def test_a_yes_is_taken_where_slack_does_not_let_the_thread_be_read(world):
    card = await with_a_card(world, ALONE)
    await world.settle()
    world.slack.fail("conversations.replies", "not_allowed_token_type")
    await world.people.reply(card, "yes")
    assert await decision(world) == "allow"


@pytest.mark.parametrize("user", [BEN, GUEST])
async def test_a_figure_that_a_colleague_has_asked_for_is_a_pick_only_the_second_time(world, user):
    card = await with_a_card(world, ALONE)
    await world.people.reply(card, "looks good")
    await asyncio.sleep(0.01)
    await world.people.reply(card, f"<@{ANA}> How many tests failed?", user)
    await world.people.reply(card, "1")
    assert await decision(world) == "pending"
    await world.people.reply(card, "1")
    assert await decision(world) == "allow"


@pytest.mark.parametrize(("asked", "said"), [("can you approve?", "1"), ("how many tests failed?", "Allow")])
async def test_any_other_number_or_label_still_picks(world, asked, said):
    card = await with_a_card(world, ALONE)
    await world.people.reply(card, asked, BEN)
    await world.people.reply(card, said)
    assert await decision(world) == "allow"


@pytest.mark.parametrize("user", [BEN, GUEST])
async def test_agreeing_with_a_colleagues_doubt_withdraws_a_vote(world, user):
    card = await with_anas_vote(world)
    agreeing = ["+1", "agreed", "yes please", "ok", "sounds good", "no problem", ":+1:", ":thumbsup:", "👍"]
    withdrawing = []
    for said in (*agreeing, "thanks", ":eyes:", "needs one more", "approved"):
        await world.people.reply(card, "tests are red, let's do this on Monday", user)
        await world.people.reply(card, said)
        if not await voters(world):
            withdrawing.append(said)
            await world.people.click(card, "Allow")
    assert withdrawing == agreeing


async def test_agreeing_with_the_agents_question_withdraws_a_vote(world):
    card = await with_anas_vote(world)
    asked = await approve(world, callId="one")
    await world.rest("POST", "/api/v1/messages", json={"questionId": asked["ref"], "text": "Shall I wait a day?"})
    await world.people.reply(card, "yes")
    assert await voters(world) == []


async def test_a_vote_stays_beside_a_doubt_that_is_older_and_beside_small_talk(world):
    card = await with_anas_vote(world)
    await world.people.reply(card, "is the migration in?", BEN)
    await world.people.click(card, "Allow")
    for said in ("looks good, thanks", ":+1:", "thanks Ana"):
        await world.people.reply(card, said, BEN)
    await world.people.reply(card, "+1")
    assert await voters(world) == ["ana"]
