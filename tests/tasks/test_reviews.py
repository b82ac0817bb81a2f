"""Reviews and their verdicts."""

import asyncio

import pytest

from tests.fakes import slack_rules as rules
from tests.fakes.slack import ANA
from tests.world import credentials

both_databases = pytest.mark.usefixtures("each_database")


async def in_review(world, **work):
    run = await world.call("start_task", title="Migrate orders")
    return run, await world.call("complete_task", **credentials(run), summary="Moved the table.", **work)


async def task_of(world):
    return (await world.call("get_my_work"))["tasks"][0]


WORK = {"notDone": ["The index"], "artifacts": "https://git.example.test/pr/7"}


@both_databases
async def test_a_review_shows_the_work_with_its_verdicts(world):
    await world.with_slack().with_email().start()
    await in_review(world, **WORK)
    card = await world.card()
    mail = await world.mail()
    assert rules.labels(card) == ["Accept", "Send back", "Drop", "Later", "With a note…"]
    assert all(part in rules.shown(card) and part in mail.text for part in ("Moved the table.", "The index", "pr/7"))


@both_databases
async def test_completing_twice_is_one_card(world):
    await world.with_slack().with_email().start()
    run, done = await in_review(world, **WORK)
    again = await world.call("complete_task", **credentials(run), summary="Moved the table.")
    await world.card()
    assert done["task"]["status"] == "review"
    assert again["queueSize"] == 1
    assert len(world.slack.cards()) == 1


@both_databases
async def test_a_verdict_that_is_sent_twice_is_one_record(world):
    await world.start()
    run, _ = await in_review(world)
    for _ in range(2):
        task = (await world.call("record_decision", id=run["id"], decision="accepted"))["task"]
        assert task["status"] == "done"
        assert task["verdict"] == {"decision": "accepted", "note": None, "by": "default", "via": "relayed"}
    assert [record["via"] for record in (await world.call("get_context", taskId=run["id"]))["decisions"]] == ["relayed"]


@both_databases
async def test_a_relayed_verdict_is_marked_on_every_card(world):
    await world.with_slack().with_email().start()
    run, _ = await in_review(world)
    card = await world.card()
    await world.mail()
    await world.call("record_decision", id=run["id"], decision="accepted")
    assert "Relayed by the agent default" in await world.settled(card)
    assert "Relayed by the agent default" in (await world.mail(1)).text


@pytest.mark.parametrize("how", ["modal", "thread", "page"])
async def test_send_back_needs_a_note_which_reaches_the_next_run(world, how):
    await world.with_slack().with_email().start()
    run, _ = await in_review(world)
    card = await world.card()
    link = (await world.mail()).link("Send back")
    await {
        "modal": lambda: world.people.click(card, "Send back"),
        "thread": lambda: world.people.reply(card, "2"),
        "page": lambda: world.press(link),
    }[how]()
    assert (await task_of(world))["status"] == "review"
    await {
        "modal": lambda: world.people.submit("Add the index"),
        "thread": lambda: world.people.reply(card, "2: Add the index"),
        "page": lambda: world.press(link, text="Add the index"),
    }[how]()
    assert "Send back\nAdd the index" in await world.settled(card)
    assert (await world.call("start_task", await world.add_key("other"), id=run["id"]))["rework"] == "Add the index"


async def put_off(world):
    await world.with_slack().start()
    run, _ = await in_review(world)
    await world.people.click(await world.card(), "Later")
    return run


async def test_a_deferred_review_leaves_the_queue(world):
    await put_off(world)
    assert (await world.call("get_my_work"))["queueSize"] == 0


async def test_a_deferred_review_returns_each_day_until_it_has_a_verdict(world):
    run = await put_off(world)
    await world.pass_time(86_401)
    await world.people.click(await world.card(1), "Later")
    assert (await world.call("record_decision", id=run["id"], decision="dropped"))["task"]["status"] == "dropped"
    await world.pass_time(86_401)
    assert len(world.slack.cards()) == 2


@both_databases
async def test_a_click_on_accept_races_a_relayed_rework(world):
    await world.with_slack().start()
    run, _ = await in_review(world)
    card = await world.card()
    relayed, _ = await asyncio.gather(
        world.call("record_decision", id=run["id"], decision="rework", note="No"), world.people.click(card, "Accept")
    )
    assert len(await world.events("decision_recorded")) == 1
    if relayed["recorded"]:
        assert "already closed" in rules.shown(await world.private_note())
    else:
        assert relayed["task"]["verdict"]["by"] == ANA
        assert "already has the verdict `accepted`" in relayed["next"]


async def test_work_that_needs_no_review_is_done_at_once(world):
    await world.with_slack().start()
    run, done = await in_review(world, needsReview=False)
    assert (done["task"]["status"], done["queueSize"]) == ("done", 0)
    assert (await world.call("start_task", id=run["id"]))["code"] == "invalid_argument"
