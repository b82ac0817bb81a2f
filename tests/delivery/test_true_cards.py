"""Every card ends up true, and nobody is flooded."""

import asyncio
import json

import pytest

from bridge.delivery.dispatcher import LEASE_SECONDS, Dispatcher
from bridge.delivery.jobs.cards import CardHandlers
from bridge.questions import cards
from storage.queries import deliveries, events, outbox
from tests.channels.email.webhook import SECRET, post
from tests.fakes import slack_rules as rules
from tests.fakes.mail_clients import reply_to
from tests.fakes.slack import BOT_USER
from tests.world import KEY, eventually


async def cancel(world, asked):
    await world.rest("POST", f"/api/v1/questions/{asked['questionId']}/cancel", json={})


async def ask(world, question, key=KEY):
    return (await world.rest("POST", "/api/v1/questions", key, json={"question": question})).json()


@pytest.mark.parametrize("code", ["token_revoked", "update_failed", "org_login_required", "not_in_channel"])
@pytest.mark.slow
async def test_a_redraw_that_fails_is_visible_until_it_is_made(world, code):
    await world.with_slack().start()
    asked = await world.ask()
    card = await world.card()
    world.slack.fault_for = lambda method: code if method == "chat.update" else None
    await cancel(world, asked)
    await world.settle()
    await world.pass_time(5 * 86_400)
    assert code in (await world.read(asked))["deliveries"][0]["error"]
    assert len(await world.events("redraw_failed")) == 1
    assert ("token_revoked" in (await world.http.get(f"{world.url}/readyz")).text) == (code == "token_revoked")
    world.slack.fault_for = lambda method: None
    await world.restart()
    await world.settle()
    assert "Withdrawn" in rules.shown(card)
    assert (await world.read(asked))["deliveries"][0]["error"] is None


async def posted_twice(world, learns_its_id=True, **arguments):
    """Ask, and have a replica that has stalled post the card after another has. Gives the result and the copy."""
    await world.with_slack().start()
    world.bridge.sweeps.end("leases")  # as if this replica had frozen
    in_flight = asyncio.Event()
    world.slack.fail("chat.postMessage", in_flight if learns_its_id else (in_flight, "took+drop"))
    asked = await world.ask(**arguments)
    await eventually(lambda: world.slack.count("chat.postMessage"))
    world.ahead += LEASE_SECONDS + 1
    other_replica = Dispatcher(world.core, CardHandlers(world.core, world.bridge.channels).handlers(), {})
    await other_replica.start()
    await eventually(world.slack.cards)
    await other_replica.drain(30)
    await other_replica.stop(0)
    in_flight.set()
    return asked, await world.card(1)


@pytest.mark.parametrize("learns_its_id", [True, False])
async def test_both_cards_settle_when_a_stalled_replica_posts_after_another(world, learns_its_id):
    asked, twin = await posted_twice(world, learns_its_id)
    if learns_its_id:
        await world.people.reply(twin, "2")
    else:
        await world.people.click(twin, "Production")
    assert (await world.read(asked))["answer"]["value"] == "production"
    assert ["Production" in await world.settled(card) for card in world.slack.cards()] == [True, True]


@pytest.mark.parametrize("then", ["the deadline", "a restart"])
async def test_the_thread_of_a_second_copy_is_read_too(world, then):
    asked, twin = await posted_twice(world, expiresInSeconds=600, defaultOption="staging")
    world.people.write(twin, "2")  # with no event
    if then == "a restart":
        await world.restart()
    else:
        await world.pass_time(606)
    answer = (await world.read(asked, hold=30))["answer"]
    assert (answer["value"], answer["via"]) == ("production", "slack")


async def test_a_second_copy_that_was_deleted_does_not_stop_the_default(world):
    asked, twin = await posted_twice(world, expiresInSeconds=600, defaultOption="staging")
    world.slack.delete(twin)
    await world.pass_time(606)
    answer = (await world.read(asked, hold=30))["answer"]
    assert (answer["value"], answer["via"]) == ("staging", "default")


async def test_a_question_that_is_cancelled_during_an_outage_is_not_posted(world):
    await world.with_slack().start()
    world.slack.fault_for = lambda method: 503
    asked = await world.ask()
    await world.settle()
    await cancel(world, asked)
    world.slack.fault_for = lambda method: None
    await world.pass_time(120)
    assert world.slack.cards() == []
    assert (await world.read(asked))["deliveries"][0]["state"] == "failed"


async def test_a_job_that_keeps_killing_its_process_is_set_aside_for_good(world):
    await world.with_slack().start()
    await world.bridge.dispatcher.stop(0)
    asked = await world.ask()
    for _ in range(3):  # each process claims it, and dies
        assert await world.core.write(lambda tx: outbox.claim(tx.conn, "slack:C1", "gone", tx.now, tx.now))
    for _ in range(2):
        await world.restart()
        await world.settle()
    (delivery,) = (await world.read(asked))["deliveries"]
    assert delivery["state"] == "failed"
    assert delivery["error"].partition(":")[0] == "Set aside"
    assert world.slack.cards() == []


@pytest.mark.parametrize("closes_first", [True, False])
async def test_a_card_that_was_posted_and_then_set_aside_ends_up_true(world, closes_first):
    await world.with_slack().start()
    asked = await world.ask()
    card = await world.card()
    await world.bridge.dispatcher.stop(0)

    def as_if_never_recorded(tx):
        (delivery,) = deliveries.of_question(tx.conn, asked["questionId"])
        cards.send_again(tx, delivery)
        for _ in range(3):
            outbox.claim(tx.conn, "slack:C1", "gone", tx.now, tx.now)

    await world.core.write(as_if_never_recorded)
    if closes_first:
        await cancel(world, asked)
    await world.restart()
    await world.settle()
    await cancel(world, asked)
    assert "Withdrawn" in await world.settled(card)
    assert (len(world.slack.cards()), len(await world.events("delivery_failed"))) == (1, 1)


async def test_a_receipt_passes_the_mail_that_waits_for_its_pace(world, monkeypatch):
    monkeypatch.setattr("channels.email.channel.BURST", 4)
    await world.with_email(inbound_secret=SECRET, mails_per_minute=0.001).start()
    mine = await world.ask()
    mail = await eventually(lambda: world.smtp.mails[:1])
    others = [await ask(world, f"{number}?") for number in range(10)]
    await eventually(lambda: len(world.smtp.mails) == 4)  # first, since a card that is withdrawn unsent uses its turn
    for other in others:
        await cancel(world, other)
    monkeypatch.setattr(world, "settle", lambda: asyncio.sleep(0))  # the lane will not be idle for days
    await post(world, reply_to(mail[0], "Why?"))
    await eventually(lambda: any("as a comment. Q-1" in each.text for each in world.smtp.mails))
    assert (len(world.smtp.mails), len((await world.read(mine))["comments"])) == (5, 1)


async def test_closing_notes_give_way_to_cards(world):
    await world.with_email().start()
    first = await world.ask()
    await world.mail()
    await world.bridge.dispatcher.stop(0)
    await cancel(world, first)
    await world.ask(session="second", urgency="low")
    await world.bridge.dispatcher.start()
    assert "Q-2" in (await world.mail(1))["Subject"]
    assert "is closed" in (await world.mail(2)).text


@pytest.mark.usefixtures("each_database")
async def test_agents_take_turns_in_a_lane(world):
    await world.with_slack().start()
    other = await world.add_key("other")
    await world.bridge.dispatcher.stop(0)
    for name, key, count in (("busy", KEY, 20), ("other", other, 2)):
        for number in range(count):
            await ask(world, f"{name} {number}?", key)
    await world.bridge.dispatcher.start()
    await world.card(21)
    order = [card["text"].partition(": ")[2] for card in world.slack.cards()[:5]]
    assert order == ["busy 0?", "other 0?", "busy 1?", "other 1?", "busy 2?"]


async def waited_twice(world):
    """Wait three times on end, and again a minute later."""
    await world.start()
    asked = await world.ask()
    await world.settle()
    for _ in range(3):
        await world.read(asked, hold=0.05)
    await world.pass_time(60)
    await world.read(asked, hold=0.05)
    return asked


async def test_an_unbroken_wait_is_one_event(world):
    await waited_twice(world)
    assert len(await world.events("park")) == 2


async def test_a_timeline_is_paged(world):
    asked = await waited_twice(world)
    path = f"/api/v1/questions/{asked['questionId']}/timeline"
    first = (await world.rest("GET", path, params={"limit": 3})).json()
    second = (await world.rest("GET", path, params={"cursor": first["nextCursor"]})).json()
    types = [[event["type"] for event in page["events"]] for page in (first, second)]
    assert (types, second["nextCursor"]) == ([["asked", "delivered", "park"], ["park"]], None)


async def test_one_query_serves_all_event_streams(world, monkeypatch):
    await world.with_slack().start()
    other = await world.add_key("other")
    connected = []
    reads = []
    after = events.after

    async def first_event(key):
        headers = {"Authorization": f"Bearer {key}"}
        async with world.http.stream("GET", f"{world.url}/api/v1/events", headers=headers) as response:
            connected.append(key)
            return await anext(
                json.loads(line[5:]) async for line in response.aiter_lines() if line.startswith("data:")
            )

    streams = [asyncio.create_task(first_event(key)) for key in [KEY, other] * 20]
    await eventually(lambda: len(connected) == 40)
    monkeypatch.setattr(events, "after", lambda *given: reads.append(given) or after(*given))
    await ask(world, "Mine?")
    await ask(world, "Theirs?", other)
    assert [event["question"] for event in await asyncio.gather(*streams)] == ["Mine?", "Theirs?"] * 20
    assert len(reads) < 10


async def test_a_reply_from_before_its_card_was_stored_survives_a_stop(world, monkeypatch):
    """After a start, the threads of only the latest notices are read."""
    monkeypatch.setattr("bridge.delivery.channel_host.MOST_JUST_CLOSED", 0)
    await world.with_slack().start()
    world.slack.fail("chat.postMessage", "took+500")
    world.slack.fail("conversations.replies", *[500] * 100)
    sent = (await world.rest("POST", "/api/v1/messages", json={"text": "The branch is ready."})).json()
    world.people.write(await world.card(), f"<@{BOT_USER}> Open a pull request")
    await world.settle()
    await world.pass_time(5)
    await eventually(lambda: "conversations.replies" in world.slack.calls)
    await world.stop()
    world.slack.faults.clear()
    await world.restart(away=120)
    assert [comment["text"] for comment in (await world.read(sent, hold=10))["comments"]] == ["Open a pull request"]
