"""Claims, reviews and verdicts."""

import asyncio

import pytest

from tests.fakes import slack_rules as rules
from tests.fakes.slack import ANA
from tests.world import credentials

both_databases = pytest.mark.usefixtures("each_database")
LEASE = 900


async def progress(world, run, **more):
    return await world.call("report_progress", runId=run["runId"], leaseToken=run["leaseToken"], **more)


async def in_review(world, **work):
    run = await world.call("start_task", title="Migrate orders")
    return run, await world.call("complete_task", **credentials(run), summary="Moved the table.", **work)


async def task_of(world):
    return (await world.call("get_my_work"))["tasks"][0]


@both_databases
async def test_a_claim_waits_for_its_question_across_ten_leases_and_a_restart(world):
    await world.with_slack().start()
    other = await world.add_key("other")
    run = await world.call("start_task", title="Migrate orders", project="shop")
    await world.ask(**credentials(run))
    card = await world.card()
    assert "project shop · task Migrate orders" in rules.shown(card)
    await world.pass_time(10 * LEASE)
    await world.restart()
    assert (await task_of(world))["status"] == "waiting"
    assert (await world.call("start_task", other, id=run["id"]))["code"] == "task_claimed"
    await world.people.click(card, "Staging")
    await world.pass_time(10 * LEASE)
    assert (await world.call("start_task", other, id=run["id"]))["code"] == "task_claimed"
    (listed,) = (await world.call("get_my_work"))["answers"]
    repeated = await world.ask(**credentials(run))
    resumed = await world.call("start_task", id=run["id"])
    assert resumed["answers"][0]["answer"]["value"] == listed["answer"]["value"] == "staging"
    assert listed["leaseToken"] == repeated["leaseToken"] == resumed["leaseToken"] != run["leaseToken"]
    assert (await progress(world, resumed))["task"]["status"] == "claimed"


async def test_the_old_token_works_until_the_new_one_is_used_and_then_only_repeats(world):
    await world.start()
    run = await world.call("start_task", title="T")
    asked = await world.ask(**credentials(run))
    fresh = await world.call("submit_answer", questionId=asked["questionId"], answer="Staging")
    assert [(await progress(world, each))["isError"] for each in (run, fresh, run)] == [False, False, True]
    assert (await world.ask(**credentials(run)))["leaseToken"] == fresh["leaseToken"]
    assert (await world.ask(**credentials(run), question="Another?"))["code"] == "lease_lost"
    assert (await world.call("start_task", id=run["id"]))["code"] == "task_claimed"  # someone is at work on it


async def test_two_questions_answered_in_reverse_never_hand_out_a_dead_token(world):
    await world.with_slack().start()
    run = await world.call("start_task", title="T")
    asked = [await world.ask(**credentials(run), question=words) for words in ("First?", "Second?")]
    for nth in (1, 0, 1):
        if "Staging" in rules.labels(card := await world.card(nth)):
            await world.people.click(card, "Staging")
        result = await world.read(asked[nth])
        assert result["status"] == "answered"
        assert not (await progress(world, result))["isError"]


@both_databases
async def test_a_silent_run_loses_its_task_and_twenty_agents_race_for_it(world):
    await world.start()
    run = await world.call("start_task", title="T")
    await world.pass_time(LEASE - 10)
    await progress(world, run, note="Halfway")
    await world.pass_time(LEASE - 10)
    assert await world.events("task_released") == []
    await world.pass_time(20)
    assert len(await world.events("task_released")) == 1
    keys = [await world.add_key(f"agent{number}") for number in range(20)]
    claims = await asyncio.gather(*(world.call("start_task", key, id=run["id"]) for key in keys))
    (winner,) = [claim for claim in claims if not claim["isError"]]
    assert (winner["task"]["progress"], {claim.get("code") for claim in claims}) == ("Halfway", {None, "task_claimed"})
    late = [await progress(world, run), await world.ask(**credentials(run))]
    late.append(await world.call("complete_task", **credentials(run), summary="Done"))
    assert {result["code"] for result in late} == {"lease_lost"}


async def test_an_uncollected_outcome_keeps_the_claim_for_a_day_and_is_never_lost(world):
    await world.with_slack().start()
    run = await world.call("start_task", title="T")
    await world.ask(**credentials(run))
    await world.people.click(await world.card(), "Staging")
    await world.pass_time(86_400 + LEASE)
    work = await world.call("get_my_work")
    assert (work["tasks"][0]["status"], work["answers"][0]["collected"]) == ("open", False)
    taken = await world.call("start_task", await world.add_key("other"), id=run["id"])
    assert taken["answers"][0]["answer"]["value"] == "staging"
    assert "leaseToken" not in taken["answers"][0]


async def test_two_conversations_on_one_key_take_over_only_on_purpose(world):
    await world.start()
    first = await world.call("start_task", title="T")
    refused = await world.call("start_task", id=first["id"])
    assert (refused["code"], first["runId"] in refused["message"]) == ("task_claimed", False)
    asked = await world.ask(**credentials(first))
    second = await world.call("start_task", id=first["id"], runId=first["runId"])
    assert (await progress(world, first))["code"] == "lease_lost"
    answered = await world.call("submit_answer", questionId=asked["questionId"], answer="1")
    assert answered["runId"] == second["runId"]
    assert not (await progress(world, answered))["isError"]


async def test_the_attention_limit_stops_only_new_claims(world):
    await world.with_slack().start(attention_limit=2)
    run = await world.call("start_task", title="T")
    for words in ("First?", "Second?"):
        await world.ask(**credentials(run), question=words)
    refused = await world.call("start_task", title="Another")
    assert refused["code"] == "attention_limit"
    assert "Q-1, “First?”, on UANA, UBEN" in refused["message"]
    assert (await world.ask(**credentials(run), question="Third?"))["queueSize"] == 3
    assert len((await world.call("start_task", id=run["id"]))["questions"]) == 3


@both_databases
async def test_completing_or_a_verdict_sent_twice_is_one_card_and_one_record(world):
    await world.with_slack().with_email().start()
    run, done = await in_review(world, notDone=["The index"], artifacts="https://git.example.test/pr/7")
    again = await world.call("complete_task", **credentials(run), summary="Moved the table.")
    card, mail = await world.card(), await world.mail()
    assert (done["task"]["status"], again["queueSize"], len(world.slack.cards())) == ("review", 1, 1)
    assert rules.labels(card) == ["Accept", "Send back", "Drop", "Later", "With a note…"]
    assert all(part in rules.shown(card) and part in mail.text for part in ("Moved the table.", "The index", "pr/7"))
    for _ in range(2):
        task = (await world.call("record_decision", id=run["id"], decision="accepted"))["task"]
        assert (task["status"], task["verdict"]) == (
            "done",
            {"decision": "accepted", "note": None, "by": "default", "via": "relayed"},
        )
    assert "Relayed by the agent default" in await world.settled(card)
    assert "Relayed by the agent default" in (await world.mail(1)).text
    assert [record["via"] for record in (await world.call("get_context", taskId=run["id"]))["decisions"]] == ["relayed"]


@pytest.mark.parametrize("how", ["modal", "thread", "page"])
async def test_send_back_needs_a_note_which_reaches_the_next_run(world, how):
    await world.with_slack().with_email().start()
    run, _ = await in_review(world)
    card, link = await world.card(), (await world.mail()).link("Send back")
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


async def test_a_deferred_review_returns_after_a_day_or_takes_a_verdict_meanwhile(world):
    await world.with_slack().start()
    run, _ = await in_review(world)
    await world.people.click(await world.card(), "Later")
    assert (await world.call("get_my_work"))["queueSize"] == 0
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
        assert (relayed["task"]["verdict"]["by"], "already has the verdict `accepted`" in relayed["next"]) == (
            ANA,
            True,
        )


async def test_work_that_needs_no_review_is_done_at_once(world):
    await world.with_slack().start()
    run, done = await in_review(world, needsReview=False)
    assert (done["task"]["status"], done["queueSize"]) == ("done", 0)
    assert (await world.call("start_task", id=run["id"]))["code"] == "invalid_argument"


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("record_decision", {"id": "t", "decision": "rework"}, "needs a `note`"),
        ("record_decision", {"id": "t", "decision": "accepted", "title": "T"}, "not both"),
        ("record_decision", {"title": "T"}, "`outcome`"),
        ("start_task", {}, "either `id`"),
        ("request_input", {"question": "Q?", "id": "t"}, "all or none"),
    ],
)
async def test_half_made_calls_say_what_is_needed(world, tool, arguments, said):
    await world.start()
    refused = await world.call(tool, **arguments)
    assert (refused["code"], said in refused["message"]) == ("invalid_argument", True)
