"""What a person may see and do follows the team as it is now."""

import pytest

from tests.access.teams import ANA, BEN, CTO, HR, OPS, PEOPLE, TEAM, edit, signed_in_as, start, text_of
from tests.approvals.test_approvals import NPM_TEST, approve
from tests.fakes import slack_rules as rules
from tests.world import ANA_MAIL, BEN_MAIL, credentials, eventually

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
    asked, card = await world.ask(to="hr"), await world.card(0, f"D{ANA}")
    stale = world.people.click_payload(card, "Staging", ANA)
    await edit(world, WITHOUT_ANA.replace(OPS, "").replace(PEOPLE.split("\n")[1], ""))
    await world.people.deliver("interactive", stale)
    assert "not one of the people" in rules.shown(await world.private_note())
    assert (await world.read(asked))["status"] == "pending"


async def test_someone_taken_off_a_route_loses_its_questions_and_their_vote(world):
    team = TEAM.replace('"ben"], ', '"ben", "cto"], quorum = 2, remind_every = "1h", ')
    await start(world, team)
    asked, card, mail = await world.ask(to="hr"), await world.card(0, f"D{ANA}"), await world.mail()
    await world.people.click(card, "Staging", ANA)
    await world.sign_in("ana")
    await edit(world, team.replace('"ana", ', ""))
    assert (await world.press(mail.link("Staging"))).status_code == 403
    assert (await world.http.get(f"{world.url}/inbox/q/Q-1")).status_code == 404
    await world.people.click(await world.card(0, f"D{BEN}"), "Staging", BEN)
    assert [vote["by"] for vote in (await world.read(asked))["votes"]] == ["ben"]
    await world.pass_time(3_601)
    await world.people.click(await world.card(0, f"D{CTO}"), "Staging", CTO)
    await world.settle()
    assert (await world.read(asked))["status"] == "answered"
    shown = await world.settled(card)
    assert ("No longer yours" in shown, "cto" in shown, len(world.smtp.to(ANA_MAIL))) == (True, False, 1)


async def test_someone_who_is_put_back_gets_their_buttons_back(world):
    await start(world, TEAM)
    asked, card = await world.ask(to="hr"), await world.card(0, f"D{ANA}")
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
    assert ("New logo?" in digest, "Raise for Sam?" in digest) == (True, False)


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


@pytest.mark.parametrize("how", ["edit", "restart"])
async def test_a_session_and_a_grant_follow_a_rename_and_end_when_the_name_is_reused(world, how):
    async def change(team):
        (world.folder / "team.toml").write_text(team)
        await (edit(world, team) if how == "edit" else world.restart())

    await start(world, TEAM)
    await granted_by_ana(world)
    await world.sign_in("ana")
    renamed = TEAM.replace("people.ana", "people.berg").replace('"ana",', '"berg",')
    await change(renamed + 'people.ana = {slack = "UNEW"}')
    assert (await signed_in_as(world), (await approve(world, ON_HR))["decision"]) == ("berg", "allow")
    assert "Given by berg" in await text_of(world, "/inbox/grants")
    await change(renamed.replace("UANA", "UNEW").replace("ana@", "new@"))
    assert (await signed_in_as(world), (await approve(world, ON_HR))["decision"]) == (None, "pending")


@pytest.mark.slow
async def test_a_sign_in_link_is_not_for_the_next_holder_of_the_name(world):
    await start(world, TEAM)
    link = (await world.command("inbox", "ana"))[1].strip()
    await edit(world, TEAM.replace("UANA", "UNEW").replace("ana@", "new@"))
    assert (await world.http.post(link)).status_code == 401


async def test_a_deleted_routes_questions_close_and_its_history_stays_with_its_people(world):
    await start(world, TEAM)
    key = await world.add_key("hr-bot", routes=["hr"])
    asked, approval = await world.ask(key=key), await approve(world, NPM_TEST, key, callId="c1")
    await world.call("record_decision", key, title="Four-day week", outcome="Yes")
    run = await world.call("start_task", key, title="Write the offer")
    await world.call("complete_task", key, **credentials(run), summary="Written")
    waiting = await world.held(world.read(asked, key, hold=30))
    await edit(world, PEOPLE + OPS)
    result = await waiting
    assert (result["status"], "route, hr, was removed" in result["next"]) == ("cancelled", True)
    approval = await approve(world, NPM_TEST, key, callId="c1")
    assert (approval["decision"], "was removed" in approval["message"]) == ("deny", True)
    (task,) = (await world.call("get_my_work", key))["tasks"]
    assert (task["status"], "was removed" in task["rework"]) == ("open", True)
    assert "Withdrawn by askbridge" in await world.settled(await world.card(0, f"D{ANA}"))
    assert "was removed" in (await world.mail(3, BEN_MAIL)).text

    async def reads(person):
        await world.sign_in(person)
        return ["Q-1" in await text_of(world, "/inbox/history"), "Four-day" in await text_of(world, "/inbox/decisions")]

    assert (await reads("ana"), await reads("cto")) == ([True, True], [False, False])
    await edit(world, PEOPLE + OPS + 'routes.hr = {ask = ["cto"]}')  # the name, for other people
    assert (await reads("ana"), await reads("cto")) == ([True, True], [False, False])
    assert "no longer exist" in (await world.ask(key=key, question="Next?"))["message"]


async def test_a_renamed_route_keeps_its_history_and_its_keys(world):
    await start(world, TEAM)
    key = await world.add_key("hr-bot", routes=["hr"])
    first = await world.ask(key=key)
    await world.people.click(await world.card(0, f"D{ANA}"), "Staging", ANA)
    await world.call("record_decision", key, title="Four-day week", outcome="Yes")
    await edit(world, TEAM.replace("routes.hr", "routes.staff"))
    await world.sign_in("ben")
    assert "Q-1" in await text_of(world, "/inbox/history")
    assert (await world.read(first, key))["status"] == "answered"
    assert len((await world.call("get_context", key))["decisions"]) == 1
    assert (await world.ask(key=key, question="Next?"))["status"] == "pending"


@pytest.mark.parametrize("projects", [[], ["people"]])
async def test_a_new_route_of_other_people_does_not_get_a_deleted_ones_questions(world, projects):
    await start(world, TEAM)
    asked = await world.ask(to="hr")
    await edit(world, PEOPLE + OPS + f'routes.sales = {{ask = ["cto"], projects = {projects}}}')
    await world.sign_in("cto")
    assert (await world.read(asked))["status"] == "cancelled"
    assert (await world.http.get(f"{world.url}/inbox/q/Q-1")).status_code == 404


async def test_escalation_and_hand_over_pass_by_someone_who_has_left_the_route(world):
    team = TEAM.replace("projects", 'escalate = [{after = "1h", ask = "cto"}], projects')
    await start(world, team)
    await world.ask(to="hr")
    mail = await world.mail()
    await edit(world, TEAM)
    assert "nobody on its route" in (await world.press(mail.link("Hand to…"), do="hand", to="cto")).text
    await world.pass_time(3_601)
    assert world.slack.cards(f"D{CTO}") == []


async def test_two_routes_that_swap_names_keep_what_is_theirs(world):
    team = PEOPLE + HR + 'routes.ops = {ask = ["cto"], projects = ["site"]}'
    await start(world, team)
    key = await world.add_key("hr-bot", routes=["hr"])
    asked = await world.ask(key=key)
    await world.call("record_decision", key, title="Four-day week", outcome="Yes")
    await edit(world, team.replace("s.hr", "s.@").replace("s.ops", "s.hr").replace("s.@", "s.ops"))
    await world.sign_in("cto")
    assert (await world.http.get(f"{world.url}/inbox/q/Q-1")).status_code == 404
    assert "Four-day" not in await text_of(world, "/inbox/decisions")
    await world.people.click(await world.card(0, f"D{ANA}"), "Staging", ANA)
    assert (await world.read(asked, key))["status"] == "answered"


@pytest.mark.slow
async def test_a_start_that_has_lost_the_team_files_setting_withdraws_nothing(world):
    await start(world, TEAM)
    asked = await world.ask(to="hr")
    await world.stop()
    code, _, said = await world.set(team_file=None).with_slack().with_email().command("serve")
    assert (code, "ASKBRIDGE_TEAM_FILE is not set" in said) == (2, True)
    await start(world, TEAM)
    assert (await world.read(asked))["status"] == "pending"
