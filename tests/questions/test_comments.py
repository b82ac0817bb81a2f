"""What a comment does to a question, to a wait, and after the close."""

import asyncio

import pytest

from tests.fakes.slack import ANA, BEN, BOT_USER
from tests.world import credentials, eventually


async def asked_in_slack(world, **question):
    await world.with_slack().start()
    return await world.ask(**question), await world.card()


async def comment(world, card, text, user=ANA):
    await world.people.reply(card, f"<@{BOT_USER}> {text}", user)


async def comments(world, asked):
    return [each["text"] for each in (await world.read(asked))["comments"]]


async def commented(world, text="Use the canary", **question):
    asked, card = await asked_in_slack(world, **question)
    await comment(world, card, text)
    return asked, card, (await world.read(asked))["comments"][0]["id"]


async def submit(world, asked, comment_id, **more):
    return await world.call("submit_answer", questionId=asked["questionId"], commentId=comment_id, **more)


@pytest.mark.usefixtures("each_database")
async def test_a_comment_between_two_waits_ends_the_next_at_once(world):
    asked, card = await asked_in_slack(world)
    await comment(world, card, "What would that cost?")
    result = await world.read(asked, hold=3_000)
    assert result["status"] == "pending"
    assert result["next"].startswith('New comment from UANA: "What would that cost?"')


async def test_a_comment_that_was_returned_ends_no_further_wait(world):
    asked, card, _ = await commented(world)
    call = await world.held(world.read(asked, hold=3_000))
    assert not call.done()
    await world.people.click(card, "Staging")
    assert [each["new"] for each in (await call)["comments"]] == [False]


async def test_a_comment_ends_every_wait_that_is_held(world):
    asked, card = await asked_in_slack(world)
    calls = [await world.held(world.read(asked, hold=3_000)) for _ in range(2)]
    await comment(world, card, "Why?")
    assert [result["comments"][0]["new"] for result in await asyncio.gather(*calls)] == [True, True]


@pytest.mark.usefixtures("each_database")
async def test_get_my_work_lists_a_comment_until_it_is_read(world):
    asked, card = await asked_in_slack(world)
    await comment(world, card, "Why?")
    (listed,) = (await world.call("get_my_work"))["messages"]
    assert (listed["text"], listed["questionId"]) == ("Why?", asked["questionId"])
    await world.read(asked)
    assert (await world.call("get_my_work"))["messages"] == []


async def test_another_agent_is_not_shown_a_comment(world):
    _, card = await asked_in_slack(world)
    await comment(world, card, "Why?")
    assert (await world.call("get_my_work", await world.add_key("other")))["messages"] == []


async def test_a_comment_withdraws_its_writers_vote(world):
    asked, card = await asked_in_slack(world, quorum=2)
    await world.people.click(card, "Production")
    await comment(world, card, "actually, hold on")
    await world.people.click(card, "Production", BEN)
    result = await world.read(asked)
    assert (result["status"], [vote["by"] for vote in result["votes"]]) == ("pending", [BEN])


async def test_a_comment_withdraws_the_default(world):
    asked, _, _ = await commented(world, expiresInSeconds=60, defaultOption="staging")
    await world.pass_time(70)
    assert (await world.read(asked))["status"] == "expired"


async def test_words_after_the_answer_lead_the_agents_next_step(world):
    asked, card = await asked_in_slack(world)
    await world.people.click(card, "Production")
    await comment(world, card, "Wait, no! Do NOT send it")
    assert (await world.read(asked))["next"].startswith('New comment from UANA: "Wait, no! Do NOT send it"')


async def test_words_after_the_answer_are_pointed_to_when_it_is_read_again(world):
    asked, card = await asked_in_slack(world)
    await world.people.click(card, "Production")
    await world.pass_time(1)
    await world.people.event(world.people.write(card, f"<@{BOT_USER}> Wait, no!") | {"ts": f"{world.clock():.6f}"})
    await world.read(asked)
    assert (await world.read(asked))["next"].startswith("Heed the comments that came after the answer.")


@pytest.mark.parametrize(("was_read", "told"), [(True, "had the answer already"), (False, "has not collected")])
async def test_a_late_writer_is_told_whether_the_agent_had_the_answer(world, was_read, told):
    asked, card = await asked_in_slack(world)
    await world.people.click(card, "Production")
    if was_read:
        await world.read(asked)
    await comment(world, card, "Wait, no!")
    assert told in (await world.private_note())["text"]


@pytest.mark.parametrize(("text", "user"), [("Thanks!", ANA), ("ok, great", ANA), ("2", ANA), ("1", BEN)])
async def test_a_courtesy_or_a_pick_that_is_only_late_is_no_comment(world, text, user):
    asked, card = await asked_in_slack(world)
    await world.people.click(card, "Production")
    await comment(world, card, text, user)
    assert await comments(world, asked) == []


async def test_a_change_of_mind_is_a_comment(world):
    asked, card = await asked_in_slack(world)
    await world.people.click(card, "Production")
    await comment(world, card, "1")
    assert await comments(world, asked) == ["Staging: 1"]


async def test_ok_to_the_agents_question_is_a_comment(world):
    asked, card = await asked_in_slack(world)
    await world.people.click(card, "Production")
    await world.call("send_message", questionId=asked["questionId"], text="Done. Shall I tag it too?")
    await comment(world, card, "ok")
    assert await comments(world, asked) == ["ok"]


async def approval_in_slack(world):
    await world.with_slack().start()

    async def request():
        body = {"tool": "refund", "input": {"amount": 12}, "callId": "c1", "holdSeconds": 0}
        return (await world.rest("POST", "/api/v1/approvals", json=body)).json()

    await request()
    return request, await world.card()


async def test_a_late_comment_takes_back_an_allow_that_no_call_has_taken(world):
    request, card = await approval_in_slack(world)
    await world.people.click(card, "Allow")
    await comment(world, card, "Wait, wrong account")
    assert (await request())["decision"] == "deny"


@pytest.mark.parametrize("text", ["yes", "Approved"])
async def test_plain_agreement_allows(world, text):
    request, card = await approval_in_slack(world)
    await comment(world, card, text)
    assert (await request())["decision"] == "allow"


async def test_on_an_approval_words_that_seem_to_pick_are_only_offered(world):
    request, card = await approval_in_slack(world)
    await comment(world, card, "fine by me")
    assert (await world.private_note())["text"].startswith("Did you mean Allow?")
    result = await request()
    assert (result["decision"], result["comments"]) == ("pending", [])


@pytest.mark.usefixtures("each_database")
async def test_a_comment_can_be_taken_as_its_writers_own_words(world):
    asked, _, comment_id = await commented(world, "Production, I think", allowRelay=False)
    answer = (await submit(world, asked, comment_id))["answer"]
    assert (answer["text"], answer["value"], answer["by"], answer["via"]) == ("Production, I think", None, ANA, "slack")


async def test_a_card_says_that_the_agent_took_a_comment(world):
    asked, card, comment_id = await commented(world)
    await submit(world, asked, comment_id)
    assert "which the agent took as the answer" in await world.settled(card)


@pytest.mark.parametrize("question", [{"allowText": False}, {"irreversible": True}, {"quorum": 2}])
async def test_a_comment_is_no_answer_where_own_words_are_none(world, question):
    asked, _, comment_id = await commented(world, **question)
    assert (await submit(world, asked, comment_id))["code"] == "invalid_argument"


async def test_a_comment_is_not_taken_while_a_newer_one_is_unread(world):
    asked, card, comment_id = await commented(world)
    await comment(world, card, "No, wait")
    assert "a newer one has come" in (await submit(world, asked, comment_id))["message"]


async def test_another_questions_comment_is_not_taken(world):
    _, _, comment_id = await commented(world)
    assert (await submit(world, await world.ask(session="other"), comment_id))["code"] == "invalid_argument"


async def test_a_comment_is_not_taken_with_the_agents_own_words(world):
    asked, _, comment_id = await commented(world)
    assert (await submit(world, asked, comment_id, value="production"))["code"] == "invalid_argument"


async def test_retention_keeps_a_question_whose_comment_is_unread(world):
    await world.with_slack().start(retention_days=2)
    asked, other = await world.ask(), await world.ask(session="other")
    for nth, each in enumerate((asked, other)):
        await world.people.click(await world.card(nth), "Production")
        await world.read(each)
    await comment(world, await world.card(), "Wait, no!")
    await world.restart(away=3 * 86_400)
    await eventually(lambda: is_gone(world, other))
    assert await comments(world, asked) == ["Wait, no!"]


async def is_gone(world, asked):
    return (await world.read(asked)).get("code") == "not_found"


@pytest.mark.parametrize("text", ["Thanks!", "great"])
async def test_a_voters_thanks_withdraws_nothing(world, text):
    asked, card = await asked_in_slack(world, quorum=2)
    await world.people.click(card, "Production")
    await comment(world, card, text)
    assert len((await world.read(asked))["votes"]) == 1


async def commented_on_a_task(world):
    await world.with_slack().start()
    run = await world.call("start_task", title="Backfill")
    asked = await world.ask(**credentials(run))
    await comment(world, await world.card(), "Do not backfill at all")
    return run, asked


async def test_a_tasks_progress_leads_with_a_comment(world):
    run, _ = await commented_on_a_task(world)
    result = await world.call("report_progress", runId=run["runId"], leaseToken=run["leaseToken"])
    assert [each["text"] for each in result["messages"]] == ["Do not backfill at all"]
    assert result["next"].startswith("A person has written")


async def test_an_agent_that_takes_a_task_over_can_reply(world):
    run, _ = await commented_on_a_task(world)
    key = await world.add_key("other")
    (message,) = (await world.call("start_task", key, id=run["id"], runId=run["runId"]))["messages"]
    await world.call("send_message", key, questionId=message["questionId"], text="I have stopped.")
    (reply,) = await eventually(lambda: world.slack.thread(world.slack.cards()[0]))
    assert reply["text"] == "other: I have stopped."
