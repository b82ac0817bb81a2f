"""Races about a question, between two replicas, each in a forced order."""

import asyncio

import pytest

from bridge.core import agents
from storage.queries import deliveries, news, questions
from tests.fakes.slack import BEN
from tests.races.replicas import TEAM, ask, change_team, press

pytestmark = pytest.mark.slow
WITHOUT_ANA = TEAM.replace('["ana", "ben"]', '["ben"]')


async def outcomes(world):
    return [event["type"] for event in await world.events() if event["type"] in ("answered", "expired", "cancelled")]


async def test_two_answers(replicas):
    one, two = await replicas.start()
    asked = await ask(one)
    assert await replicas.race(press(one, asked, 0), press(two, asked, 1, BEN)) == ["accepted", "closed"]
    assert ((await two.read(asked))["answer"]["by"], await outcomes(two)) == ("ana", ["answered"])


async def test_an_answer_and_then_its_deadline(replicas):
    one, two = await replicas.start()
    asked = await ask(one, expiresInSeconds=60)
    two.ahead = 200
    await replicas.race(press(one, asked), two.pass_time(0))
    assert ((await two.read(asked))["status"], await outcomes(two)) == ("answered", ["answered"])


async def test_a_deadline_and_then_an_answer(replicas):
    one, two = await replicas.start()
    asked = await ask(one, expiresInSeconds=60)
    _, receipt = await replicas.race(one.pass_time(200), press(two, asked))
    assert (receipt, await outcomes(two)) == ("closed", ["expired"])


async def test_an_answer_and_then_a_cancel(replicas):
    one, two = await replicas.start()
    asked = await ask(one)
    _, cancelled = await replicas.race(press(one, asked), two.call("cancel_question", questionId=asked["questionId"]))
    assert (cancelled["status"], await outcomes(two)) == ("answered", ["answered"])


@pytest.mark.parametrize("name", ["questionId", "ref"])
async def test_a_cancel_and_then_an_answer(replicas, name):
    one, two = await replicas.start()
    asked = await ask(one)
    _, receipt = await replicas.race(one.call("cancel_question", questionId=asked[name]), press(two, asked))
    assert (receipt, await outcomes(two)) == ("closed", ["cancelled"])


async def test_the_last_two_votes_of_a_quorum(replicas):
    one, two = await replicas.start()
    asked = await ask(one, quorum=2)
    await replicas.race(press(one, asked), press(two, asked, by=BEN))
    result = await two.read(asked)
    assert (result["status"], [vote["by"] for vote in result["votes"]]) == ("answered", ["ana", "ben"])


@pytest.mark.parametrize("more", [{}, {"idempotencyKey": "k"}, {"sessionId": "s"}])
async def test_two_identical_asks(replicas, more):
    one, two = await replicas.start()
    first, second = await replicas.race(ask(one, **more), ask(two, **more))
    assert (second["questionId"], first["repeat"], second["repeat"]) == (first["questionId"], False, True)
    assert two.core.db.reruns == {}


async def test_two_asks_with_one_key_that_ask_different_things(replicas):
    one, two = await replicas.start()
    _, second = await replicas.race(ask(one, idempotencyKey="k"), ask(two, idempotencyKey="k", question="Other?"))
    assert second["code"] == "key_conflict"


async def test_an_answer_and_then_a_repeat_of_its_ask(replicas):
    one, two = await replicas.start()
    asked = await ask(one)
    _, repeat = await replicas.race(press(one, asked), ask(two, holdSeconds=0))
    assert (repeat["questionId"], repeat["status"]) == (asked["questionId"], "answered")


async def test_two_asks_for_the_last_place_of_an_agent(replicas):
    one, two = await replicas.start(max_open=2)
    await ask(one)
    first, second = await replicas.overtake(ask(one, question="A?"), ask(two, question="B?"))
    assert (first["code"], second["queueSize"]) == ("rate_limited", 2)
    assert [event["question"] for event in await two.events("asked")][1:] == ["B?"]


async def test_the_last_place_of_an_agent_and_an_ask_of_its_session(replicas):
    one, two = await replicas.start(max_open=1)
    _, second = await replicas.race(ask(one), ask(two, sessionId="s"))
    assert second["code"] == "rate_limited"


async def test_an_answer_and_then_a_change_of_team(replicas):
    one, two = await replicas.start()
    asked = await ask(one, quorum=2)
    await replicas.race(press(one, asked), change_team(two, WITHOUT_ANA))
    assert (await two.read(asked))["votes"] == []


async def test_a_change_of_team_and_then_an_answer(replicas):
    one, _ = await replicas.start()
    asked = await ask(one)
    async with replicas.uncommitted(change_team(one, WITHOUT_ANA)) as change:
        answer = asyncio.ensure_future(press(one, asked))
        await asyncio.sleep(0)
    assert (await change, await answer, (await one.read(asked))["status"]) == (None, "refused", "pending")


async def test_an_ask_and_then_a_change_of_team(replicas):
    one, two = await replicas.start()
    renamed = TEAM.replace("people.ana", "people.anna").replace('"ana"', '"anna"')
    asked, _ = await replicas.race(ask(one), change_team(two, renamed))
    assert (await two.core.read(lambda tx: questions.get(tx.conn, asked["questionId"]))).people == ["anna", "ben"]


async def test_a_revoked_key_and_then_its_ask(replicas):
    one, two = await replicas.start()
    key = await one.add_key("leaver")
    _, refused = await replicas.race(one.core.write(agents.revoke, "leaver"), ask(two, key))
    assert (refused["code"], await two.events("asked")) == ("unauthorized", [])


async def test_a_revoked_key_and_then_the_answer_that_it_waits_for(replicas):
    one, two = await replicas.start()
    key = await one.add_key("leaver")
    asked = await ask(one, key)
    call = await two.held(two.read(asked, key, hold=60))
    await replicas.race(one.core.write(agents.revoke, "leaver"), press(two, asked))
    assert (await call)["code"] == "unauthorized"


async def test_two_asks_for_the_last_place_in_a_digest(replicas, monkeypatch):
    monkeypatch.setattr("bridge.questions.cards.DIGEST_SIZE", 1)
    one, two = await replicas.start(TEAM.replace('"}', '", digest_at = "09:00"}'))
    both = await replicas.race(ask(one, urgency="low"), ask(two, question="Other?", urgency="low"))
    placed = [await two.core.read(lambda tx, q: deliveries.of_question(tx.conn, q), a["questionId"]) for a in both]
    assert len({delivery.card_id for each in placed for delivery in each if delivery.digest}) == 4


async def test_an_answer_and_the_end_of_its_sessions_wait(replicas):
    one, two = await replicas.start()
    asked = await ask(one, sessionId="s")
    read = two.rest("GET", f"/api/v1/questions/{asked['questionId']}")
    _, response = await replicas.race(press(one, asked), read)
    session_id = (await two.core.read(lambda tx: questions.get(tx.conn, asked["questionId"]))).session_id
    unread = await two.core.read(lambda tx: news.of_session(tx.conn, session_id))
    assert (response.json()["status"], unread) == ("answered", [])


async def test_writes_about_other_questions_do_not_wait(replicas):
    one, two = await replicas.start()
    first, second = await ask(one), await ask(one, question="Other?")
    key = await one.add_key("other")

    async def others():
        asked = [await ask(one, question="Third?"), await ask(two, key, sessionId="s")]
        return [await press(two, second), *(each["status"] for each in asked)]

    assert await replicas.overtake(press(one, first), others()) == ("accepted", ["accepted", "pending", "pending"])
    assert (await two.read(first))["queueSize"] == 2
