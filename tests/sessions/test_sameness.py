"""Questions of two sessions are never the same question."""

import pytest

from tests.sessions.hooks import Session, idle


async def two_sessions(world):
    await world.with_slack().start()
    return await idle(world), await idle(world, "s2", "/srv/blog")


async def test_the_same_words_in_two_sessions_are_two_questions(world):
    shop, blog = await two_sessions(world)
    first, second = await shop.ask(), await blog.ask()
    await world.people.click(await world.card(), "Staging")
    assert ((await shop.read(first["ref"]))["status"], (await blog.read(second["ref"]))["status"]) == (
        "answered",
        "pending",
    )


async def test_the_same_key_in_two_sessions_is_two_questions(world):
    shop, blog = await two_sessions(world)
    refs = [(await each.ask(idempotencyKey="push", holdSeconds=0))["ref"] for each in (shop, blog, shop)]
    assert refs == ["Q-1", "Q-2", "Q-1"]


async def test_a_key_finds_its_question_from_a_later_session_in_its_folder(world):
    shop, _ = await two_sessions(world)
    await shop.ask(idempotencyKey="push")
    await shop.report("end")
    later = await idle(world, "s3")
    assert (await later.ask(idempotencyKey="push", holdSeconds=0))["ref"] == "Q-1"


async def test_a_key_of_an_ended_session_finds_nothing_from_another_folder(world):
    shop, blog = await two_sessions(world)
    await shop.ask(idempotencyKey="push")
    await shop.report("end")
    assert (await blog.ask(idempotencyKey="push"))["ref"] == "Q-2"


async def test_a_key_finds_what_was_asked_in_no_session(world):
    shop, _ = await two_sessions(world)
    await world.ask(idempotencyKey="push")
    assert (await shop.ask(idempotencyKey="push", holdSeconds=0))["ref"] == "Q-1"


async def test_a_session_cannot_take_anothers_answer(world):
    shop, blog = await two_sessions(world)
    await shop.ask()
    assert "belongs to another session" in (await blog.read())["message"]


@pytest.mark.usefixtures("each_database")
async def test_get_my_work_lists_only_a_sessions_own(world):
    shop, blog = await two_sessions(world)
    await shop.ask()
    listed = [len((await each.call("get_my_work"))["questions"]) for each in (shop, blog)]
    assert listed == [1, 0]


@pytest.mark.usefixtures("each_database")
async def test_get_my_work_lists_what_an_ended_session_left_in_its_folder(world):
    shop, blog = await two_sessions(world)
    await shop.ask()
    await shop.report("end")
    later = await idle(world, "s3")
    listed = [len((await each.call("get_my_work"))["questions"]) for each in (later, blog)]
    assert listed == [1, 0]


async def test_two_agents_never_share_a_session(world):
    shop, _ = await two_sessions(world)
    other = Session(world, key=await world.add_key("other"))
    await other.ask()
    await world.people.click(await world.card(), "Staging")
    assert await shop.collect() is None


async def test_meta_names_the_session(world):
    shop, _ = await two_sessions(world)
    async with world.client() as client:
        await client.call_tool("request_input", {"question": "Push?", "sessionId": "s2"}, meta={"sessionId": "s1"})
    assert (await shop.read())["status"] == "pending"


async def test_rest_takes_a_session(world):
    await two_sessions(world)
    asked = [await world.rest("POST", "/api/v1/questions", json={"question": "Push?", "sessionId": s}) for s in "ab"]
    assert [each.json()["ref"] for each in asked] == ["Q-1", "Q-2"]


async def test_a_session_id_that_is_no_text_is_refused(world):
    await two_sessions(world)
    assert "`sessionId` is text" in (await world.ask(sessionId=["s1"]))["message"]


async def test_hold_seconds_waits_without_a_form(world):
    await world.with_slack().start()
    call = await world.held(world.ask(holdSeconds=60))
    await world.people.click(await world.card(), "Staging")
    assert (await call)["status"] == "answered"
