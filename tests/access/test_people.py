"""What a person may see and do follows the team as it is now."""

import pytest

from tests.access.teams import ANA, BEN, CTO, HR, OPS, PEOPLE, TEAM, edit, signed_in_as, start, text_of
from tests.approvals.test_approvals import NPM_TEST, approve
from tests.fakes import slack_rules as rules
from tests.questions.teams import change
from tests.world import ANA_MAIL, eventually

WITHOUT_ANA = TEAM.replace('["ana", "ben"]', '["ben"]')
ON_HR = NPM_TEST | {"to": "hr"}
pytestmark = pytest.mark.usefixtures("each_database")


async def granted_by_ana(world):
    await approve(world, ON_HR)
    await world.people.click(await world.card(0, f"D{ANA}"), "Allow for this session", ANA)
    assert [(await approve(world, ON_HR))["decision"] for _ in range(2)] == ["allow", "allow"]


async def test_someone_who_leaves_the_file_but_not_the_settings_is_not_taken_for_renamed(world):
    (world.folder / "team.toml").write_text(PEOPLE + HR)
    await world.with_slack(slack_approvers=ANA).start(team_file=world.folder / "team.toml")
    asked = await world.ask(to="hr")
    card = await world.card(0, f"D{ANA}")
    stale = world.people.click_payload(card, "Staging", ANA)
    await edit(world, WITHOUT_ANA.replace(OPS, "").replace(PEOPLE.split("\n")[1], ""))
    await world.people.deliver("interactive", stale)
    assert "not one of the people" in rules.shown(await world.private_note())
    assert (await world.read(asked))["status"] == "pending"


async def ana_taken_off_after_her_vote(world):
    """She is signed in, and the question needs a second vote."""
    team = TEAM.replace('"ben"], ', '"ben", "cto"], quorum = 2, remind_every = "1h", ')
    await start(world, team)
    asked = await world.ask(to="hr")
    card = await world.card(0, f"D{ANA}")
    mail = await world.mail()
    await world.people.click(card, "Staging", ANA)
    await world.sign_in("ana")
    await edit(world, team.replace('"ana", ', ""))
    return asked, card, mail


async def test_someone_taken_off_a_route_cannot_reach_its_questions(world):
    _, _, mail = await ana_taken_off_after_her_vote(world)
    assert (await world.press(mail.link("Staging"))).status_code == 403
    assert (await world.http.get(f"{world.url}/inbox/q/Q-1")).status_code == 404


async def test_someone_taken_off_a_route_loses_their_vote(world):
    asked, _, _ = await ana_taken_off_after_her_vote(world)
    await world.people.click(await world.card(0, f"D{BEN}"), "Staging", BEN)
    assert [vote["by"] for vote in (await world.read(asked))["votes"]] == ["ben"]


async def test_someone_taken_off_a_route_hears_no_more_of_its_questions(world):
    asked, card, _ = await ana_taken_off_after_her_vote(world)
    await world.people.click(await world.card(0, f"D{BEN}"), "Staging", BEN)
    await world.pass_time(3_601)
    await world.people.click(await world.card(0, f"D{CTO}"), "Staging", CTO)
    await world.settle()
    assert (await world.read(asked))["status"] == "answered"
    shown = await world.settled(card)
    assert "No longer yours" in shown
    assert "cto" not in shown
    assert len(world.smtp.to(ANA_MAIL)) == 1


async def test_someone_who_is_put_back_gets_their_buttons_back(world):
    await start(world, TEAM)
    asked = await world.ask(to="hr")
    card = await world.card(0, f"D{ANA}")
    await edit(world, WITHOUT_ANA)
    await world.settled(card)
    await edit(world, TEAM)
    await eventually(lambda: "Staging" in rules.labels(card))
    await world.people.click(card, "Staging", ANA)
    assert (await world.read(asked))["answer"]["by"] == "ana"


async def test_a_card_that_waits_for_a_digest_does_not_go_to_someone_who_has_lost_its_route(world):
    team = TEAM.replace('"UANA",', '"UANA", digest_at = "09:00",').replace('["cto"]', '["ana"]')
    await start(world, team)
    await world.ask(to="hr", urgency="low", question="Raise for Sam?")
    await world.ask(urgency="low", question="New logo?")
    await edit(world, team.replace('"ana", "ben"', '"ben"'))
    await world.pass_time(86_400)
    digest = (await world.mail()).text
    assert "New logo?" in digest
    assert "Raise for Sam?" not in digest


@pytest.mark.parametrize(
    "after",
    [WITHOUT_ANA, TEAM.replace("UANA", "UNEW").replace("ana@", "new@"), PEOPLE + OPS + HR.replace("s.hr", "s.staff")],
    ids=["off the route", "name reused", "route renamed"],
)
async def test_a_grant_ends_for_good(world, after):
    await start(world, TEAM)
    await granted_by_ana(world)
    await edit(world, after)
    await edit(world, TEAM)
    assert (await approve(world, ON_HR))["decision"] == "pending"
    assert len(await world.events("grant_ended")) == 1


RENAMED = TEAM.replace("people.ana", "people.berg").replace('"ana",', '"berg",')


async def ana_renamed(world, how):
    """She has a session and has given a grant. A newcomer gets her old name."""
    await start(world, TEAM)
    await granted_by_ana(world)
    await world.sign_in("ana")
    await change(world, RENAMED + 'people.ana = {slack = "UNEW"}', how)


@pytest.mark.parametrize("how", ["edit", "restart"])
async def test_what_a_person_holds_follows_a_rename(world, how):
    await ana_renamed(world, how)
    assert await signed_in_as(world) == "berg"
    assert (await approve(world, ON_HR))["decision"] == "allow"
    assert "Given by berg" in await text_of(world, "/inbox/grants")


@pytest.mark.parametrize("how", ["edit", "restart"])
async def test_what_a_person_holds_ends_when_their_name_is_reused(world, how):
    await ana_renamed(world, how)
    await change(world, RENAMED.replace("UANA", "UNEW").replace("ana@", "new@"), how)
    assert await signed_in_as(world) is None
    assert (await approve(world, ON_HR))["decision"] == "pending"


@pytest.mark.slow
async def test_a_sign_in_link_is_not_for_the_next_holder_of_the_name(world):
    await start(world, TEAM)
    link = (await world.command("inbox", "ana"))[1].strip()
    await edit(world, TEAM.replace("UANA", "UNEW").replace("ana@", "new@"))
    assert (await world.http.post(link)).status_code == 401


async def cto_left_the_escalation(world):
    team = TEAM.replace("projects", 'escalate = [{after = "1h", ask = "cto"}], projects')
    await start(world, team)
    await world.ask(to="hr")
    mail = await world.mail()
    await edit(world, TEAM)
    return mail


async def test_a_hand_over_refuses_someone_who_has_left_the_route(world):
    mail = await cto_left_the_escalation(world)
    assert "nobody on its route" in (await world.press(mail.link("Hand to…"), do="hand", to="cto")).text


async def test_escalation_passes_by_someone_who_has_left_the_route(world):
    await cto_left_the_escalation(world)
    await world.pass_time(3_601)
    assert world.slack.cards(f"D{CTO}") == []
