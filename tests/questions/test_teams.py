"""Routes, quorums and the team file."""

import asyncio

import pytest

from tests.fakes import slack_rules as rules
from tests.fakes.mail_clients import reply_to
from tests.fakes.slack import ANA, BEN
from tests.questions.teams import APPROVAL, TEAM, edit, start
from tests.world import ANA_MAIL, BEN_MAIL, credentials, eventually

both_databases = pytest.mark.usefixtures("each_database")


async def split_vote(world):
    """Ana votes for Approve in Slack and again by mail, and Ben votes for Wait."""
    await start(world)
    asked = await world.ask(**APPROVAL)
    card = await world.card(channel="C2")
    mail = await world.mail()
    await world.people.click(card, "Approve", ANA)
    await world.press(mail.link("Approve"))
    await world.people.click(card, "Wait", BEN)  # known only by his address, which Slack looked up
    return asked, card


@both_databases
async def test_one_person_on_two_channels_is_one_vote(world):
    asked, card = await split_vote(world)
    result = await world.read(asked)
    assert result["status"] == "pending"
    assert result["relayAllowed"] is False
    assert [(v["by"], v["value"], v["via"]) for v in result["votes"]] == [
        ("ana", "Approve", "email"),
        ("ben", "Wait", "slack"),
    ]
    await eventually(lambda: "Approve: 1 of 2 (ana). Wait: 1 of 2 (ben)." in rules.shown(card))


@both_databases
async def test_a_vote_can_be_changed(world):
    asked, card = await split_vote(world)
    await world.people.click(card, "Approve", BEN)
    assert (await world.read(asked))["answer"]["value"] == "Approve"
    assert "ana, ben" in await world.settled(card)


@both_databases
async def test_two_votes_at_the_same_instant_close_it_once_with_both(world):
    await start(world)
    asked = await world.ask(**APPROVAL)
    card = await world.card()
    mail = await world.mail(to=BEN_MAIL)
    await asyncio.gather(world.people.click(card, "Approve", ANA), world.press(mail.link("Approve")))
    result = await world.read(asked)
    assert {vote["by"] for vote in result["votes"]} == {"ana", "ben"}
    assert len(await world.events("answered")) == 1


async def test_a_veto_closes_a_question_that_has_a_vote(world):
    await start(world)
    asked = await world.ask(**APPROVAL)
    card = await world.card()
    await world.people.click(card, "Approve", ANA)
    await world.people.click(card, "Reject", BEN)
    assert (await world.read(asked))["answer"]["value"] == "Reject"


each_strict_route = pytest.mark.parametrize("project", ["payments", "ledger"])


async def tied_key(world, project):
    return await world.add_key("tied", routes=["production" if project == "payments" else "careful"])


@each_strict_route
async def test_no_argument_lets_an_agent_relay_on_a_strict_route(world, project):
    await start(world)
    tied = await tied_key(world, project)
    run = await world.call("start_task", title="T", project=project)
    tries = [
        await world.ask(project=project.upper(), quorum=1),
        await world.ask(project=project, to="default"),
        await world.ask(key=tied),
        await world.ask(**credentials(run), project="elsewhere"),
    ]
    assert [asked["relayAllowed"] for asked in tries] == [False] * 4
    relayed = await world.call("submit_answer", questionId=tries[0]["questionId"], answer="1")
    assert relayed["code"] == "relay_not_allowed"


@each_strict_route
async def test_arguments_that_would_get_round_a_strict_route_are_refused(world, project):
    await start(world)
    tied = await tied_key(world, project)
    refused = [
        await world.ask(project=project, defaultOption="staging", expiresInSeconds=1),
        await world.ask(key=tied, to="default"),
        await world.ask(project=project, to="ana" if project == "payments" else "ben"),
    ]
    assert {result["code"] for result in refused} == {"invalid_argument"}


@each_strict_route
async def test_an_agent_cannot_accept_its_own_work_on_a_strict_route(world, project):
    await start(world)
    run = await world.call("start_task", title="T", project=project)
    completed = await world.call("complete_task", **credentials(run), summary="S", needsReview=False)
    assert completed["task"]["status"] == "review"
    assert (await world.call("record_decision", id=run["id"], decision="accepted"))["code"] == "relay_not_allowed"


async def review_accepted_by_one(world):
    await start(world)
    run = await world.call("start_task", title="T", project="payments")
    await world.call("complete_task", **credentials(run), summary="S")
    await world.people.click(await world.card(), "Accept", ANA)


async def test_a_review_needs_the_quorum_to_accept(world):
    await review_accepted_by_one(world)
    assert (await world.call("get_my_work"))["tasks"][0]["status"] == "review"


async def test_one_person_can_drop_a_review_under_a_quorum(world):
    await review_accepted_by_one(world)
    await world.people.click(await world.card(), "Drop", BEN)
    assert (await world.call("get_my_work"))["tasks"][0]["status"] == "dropped"


async def test_the_schema_lists_the_names_that_to_takes(world):
    await start(world)
    async with world.client() as client:
        schema = (await client.list_tools()).tools[0].input_schema
    assert "default, production, careful, ana, ben" in schema["properties"]["to"]["description"]


async def test_to_takes_listed_names_only(world):
    await start(world)
    for name in ("eve@example.test", "UEVE", ANA_MAIL):
        assert "default, production, careful, ana, ben" in (await world.ask(to=name))["message"]
    assert await world.events() == []


async def test_to_narrows_who_is_asked(world):
    await start(world)
    asked = await world.ask(to="Ben")
    card = await world.card()
    assert rules.live_markup(card) == ["<@UBEN>"]
    assert [mail.recipients for mail in world.smtp.mails] == [[BEN_MAIL]]
    await world.people.click(card, "Staging", ANA)
    assert (await world.read(asked))["status"] == "pending"


async def test_without_a_team_file_a_quorum_that_could_count_someone_twice_is_refused(world):
    await world.with_slack().with_email().start()
    assert "vote in Slack and again by email" in (await world.ask(quorum=2))["message"]


async def ben_removed_after_his_vote(world):
    await start(world)
    asked = await world.ask(**APPROVAL)
    card = await world.card()
    mail = await world.mail(to=BEN_MAIL)
    await world.people.click(card, "Approve", BEN)
    without_ben = TEAM.replace('[people.ben]\nemail = "ben@example.test"', "").replace('"ben"', '"cto"')
    await edit(world, without_ben.replace("quorum = 2", ""))
    return asked, card, mail


async def test_a_removed_person_can_no_longer_answer(world):
    asked, card, mail = await ben_removed_after_his_vote(world)
    await world.people.click(card, "Reject", BEN)
    assert (await world.http.get(mail.link("Reject"))).status_code == 403
    assert (await world.press(mail.link("Reject"))).status_code == 403
    assert (await world.read(asked))["status"] == "pending"


async def test_a_removed_persons_vote_lapses(world):
    asked, card, _ = await ben_removed_after_his_vote(world)
    await world.people.click(card, "Approve", ANA)
    result = await world.read(asked)
    assert result["status"] == "pending"
    assert result["quorum"] == 2
    assert [vote["by"] for vote in result["votes"]] == ["ana"]


async def test_a_broken_edit_keeps_the_last_good_team(world):
    await start(world)
    await edit(world, TEAM.replace("quorum", "qourum"))
    assert (await world.ask(**APPROVAL))["quorum"] == 2


async def test_a_broken_edit_is_reported_until_it_is_mended(world):
    await start(world)

    async def state():
        return (await world.http.get(f"{world.url}/readyz")).json()["checks"]["team_file"]

    await edit(world, TEAM.replace("quorum", "qourum"))
    assert "Did you mean `quorum`?" in await state()
    (world.folder / "team.toml").write_text(TEAM + '[routes.new]\nask = ["cto"]\n')
    await eventually(lambda: "new" in world.core.team.routes)  # by the server's own watch
    assert await state() == "ok"


async def test_a_reply_from_an_alias_counts(world):
    await start(world, inbound_secret="s")
    asked = await world.ask()
    reply = reply_to(await world.mail(), "1", headers={"From": "Ana.Berg@example.test"}).as_bytes()
    await world.http.post(
        f"{world.url}/inbound/email", content=reply, auth=("", "s"), headers={"Content-Type": "message/rfc822"}
    )
    assert (await world.read(asked))["answer"]["by"] == "ana"
