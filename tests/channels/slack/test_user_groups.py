"""A route's `slack_group`."""

import asyncio

import pytest

from bridge.service import user_group_watch
from tests.approvals.test_approvals import NPM_TEST, approve, grant
from tests.channels.email import webhook
from tests.fakes import slack_rules as rules
from tests.fakes.mail_clients import reply_to
from tests.fakes.slack import ANA, BEN, CTO, EVE, GROUP, GUEST, STRANGER
from tests.questions import teams
from tests.races import replicas
from tests.world import ANA_MAIL, DEPLOY, eventually

PEOPLE = """
people.ana = {slack = "UANA", email = "ana@example.test"}
people.cto = {slack = "UCTO"}
"""
BY_DM = f'{PEOPLE}[routes.default]\nslack_group = "{GROUP}"\n'
TEAM = BY_DM + 'slack_channel = "C1"\n'
QUORUM = TEAM + "quorum = 2\n"
LISTING = "usergroups.list"
slow = pytest.mark.slow


def set_members(world, *users):
    world.slack.user_groups[GROUP]["users"] = list(users)


def take_slack_away(world):
    world.slack.fault_for = lambda method: 503 if method == LISTING else None


def bring_slack_back(world):
    world.slack.fault_for = lambda method: None


def remove_scope(world):
    world.slack.scopes = world.slack.scopes.replace(",usergroups:read", "")


def end_plan(world):
    world.slack.is_paid = False


def deactivate_group(world):
    world.slack.user_groups[GROUP]["date_delete"] = 1_700_000_000


def delete_group(world):
    world.slack.user_groups.clear()


async def asked_on(world, team=TEAM, **arguments):
    await teams.start(world, team)
    asked = await world.ask(**arguments)
    await world.card()
    return asked


async def press(world, user, label="Staging"):
    await world.people.click(world.slack.cards("C1")[0], label, user)


async def status(world, asked):
    return (await world.read(asked))["status"]


async def answerer(world, asked):
    return (await world.read(asked))["answer"]["by"]


async def told(world):
    return rules.shown(await world.private_note())


@pytest.mark.parametrize("name", [GROUP, pytest.param("@Release-Managers", marks=slow)])
async def test_each_member_is_asked(world, name):
    await asked_on(world, BY_DM.replace(GROUP, name))
    assert {card["channel"] for card in world.slack.cards()} == {f"D{ANA}", f"D{BEN}"}
    assert (await world.events("asked"))[0]["people"] == ["ana", BEN]


@slow
@pytest.mark.parametrize("flag", ["is_restricted", "is_bot", "deleted"])
async def test_only_full_members_are_asked(world, flag):
    set_members(world, ANA, BEN, GUEST, STRANGER)
    world.slack.users[BEN][flag] = True
    await asked_on(world, BY_DM)
    assert [card["channel"] for card in world.slack.cards()] == [f"D{ANA}"]


@pytest.mark.usefixtures("each_database")
async def test_someone_who_has_just_joined_may_answer(world):
    asked = await asked_on(world)
    set_members(world, ANA, BEN, EVE)
    await press(world, EVE)
    assert await answerer(world, asked) == EVE


@slow
async def test_someone_who_has_just_joined_may_reply_in_the_thread(world):
    asked = await asked_on(world)
    set_members(world, CTO)
    await world.people.reply(await world.card(), "staging", CTO)
    assert await answerer(world, asked) == "cto"


@slow
async def test_someone_who_has_just_joined_may_open_the_form(world):
    await asked_on(world)
    set_members(world, ANA, EVE)
    await press(world, EVE, "Other…")
    assert EVE in world.slack.views


@slow
async def test_someone_who_joins_gets_the_open_question(world, monkeypatch):
    monkeypatch.setattr(user_group_watch, "REFRESH_SECONDS", 0)
    await asked_on(world, BY_DM)
    set_members(world, ANA, BEN, EVE)
    assert DEPLOY["question"] in rules.shown(await world.card(channel=f"D{EVE}"))


@slow
async def test_a_question_for_one_person_stays_theirs(world):
    asked = await asked_on(world, to="ana")
    set_members(world, ANA, BEN, EVE)
    await press(world, EVE)
    assert await status(world, asked) == "pending"


async def test_someone_who_has_just_left_is_refused(world):
    asked = await asked_on(world)
    set_members(world, ANA)
    await press(world, BEN)
    assert "not one of the people who may answer" in await told(world)
    assert await status(world, asked) == "pending"


@slow
async def test_the_mail_of_someone_who_has_just_left_answers_nothing(world):
    asked = await asked_on(world)
    link = (await world.mail(to=ANA_MAIL)).link("Staging")
    set_members(world, BEN)
    assert (await world.press(link)).status_code == 403
    assert await status(world, asked) == "pending"


@slow
async def test_the_inbox_of_someone_who_has_just_left_answers_nothing(world):
    asked = await asked_on(world)
    await world.sign_in("ana")
    send = await world.form_on(f"{world.url}/inbox/q/Q-1")
    set_members(world, BEN)
    await send(do="choose", o="0")
    assert await status(world, asked) == "pending"
    assert [each["reason"] for each in await world.events("refused")] == ["not_allowed"]


@slow
async def test_a_deactivated_members_mail_answers_nothing(world, monkeypatch):
    monkeypatch.setattr(user_group_watch, "SPOT_CHECKS", 0)
    asked = await asked_on(world)
    link = (await world.mail(to=ANA_MAIL)).link("Staging")
    world.slack.users[ANA]["deleted"] = True
    await world.press(link)
    assert await status(world, asked) == "pending"


async def test_the_vote_of_someone_who_has_left_makes_no_quorum(world):
    asked = await asked_on(world, QUORUM)
    await press(world, BEN)
    set_members(world, ANA, EVE)
    await press(world, ANA)
    assert [vote["by"] for vote in (await world.read(asked))["votes"]] == ["ana"]


@slow
async def test_a_steps_group_is_asked_as_it_is_when_the_step_comes(world):
    team = f'{PEOPLE}[routes.default]\nask = "cto"\nslack_channel = "C1"\n'
    asked = await asked_on(world, team + f'escalate = [{{after = "1h", slack_group = "{GROUP}"}}]')
    set_members(world, EVE)
    await press(world, EVE)
    assert await status(world, asked) == "pending"
    await world.pass_time(3_601)
    assert {card["channel"] for card in world.slack.cards()} == {"C1", f"D{EVE}"}
    set_members(world, BEN)
    await press(world, BEN)
    assert await answerer(world, asked) == BEN


@slow
@pytest.mark.parametrize(
    ("fault", "why"),
    [
        (remove_scope, "lacks the scope usergroups:read"),
        (end_plan, "plan has no user groups"),
        (deactivate_group, "is deactivated"),
        (delete_group, "no such user group"),
        (take_slack_away, "HTTP 503"),
    ],
)
async def test_a_group_that_cannot_be_read_lets_nobody_in(world, fault, why):
    asked = await asked_on(world)
    fault(world)
    await press(world, ANA)
    assert why in await told(world)
    assert await status(world, asked) == "pending"
    ready = (await world.http.get(f"{world.url}/readyz")).json()
    assert ready["status"] == "degraded"
    assert why in ready["checks"][f"slack_group {GROUP}"]
    code, out, _ = await world.command("doctor")
    assert code == 1
    assert why in out.partition("it lets nobody in")[2]


@slow
@pytest.mark.parametrize(("fault", "why"), [(remove_scope, "lacks the scope"), (take_slack_away, "HTTP 503")])
async def test_a_reply_by_mail_is_told_that_the_group_cannot_be_read(world, fault, why):
    await teams.start(world, TEAM, inbound_secret=webhook.SECRET)
    asked = await world.ask()
    mail = await world.mail()
    fault(world)
    await webhook.post(world, reply_to(mail, "1"))
    assert [why in " ".join(each.text.split()) for each in world.smtp.to(ANA_MAIL)] == [False, True]
    assert await status(world, asked) == "pending"


@slow
async def test_slack_is_not_waited_for_without_end(world, monkeypatch):
    await asked_on(world)
    monkeypatch.setattr(user_group_watch, "ANSWER_SECONDS", 0.05)
    world.slack.fail(LISTING, asyncio.Event())
    await press(world, ANA)
    assert "Slack did not answer in time" in await told(world)


@slow
async def test_someone_whom_the_file_names_needs_no_group(world):
    asked = await asked_on(world, TEAM + 'ask = "cto"')
    take_slack_away(world)
    await press(world, CTO)
    assert await answerer(world, asked) == "cto"


@slow
async def test_a_vote_outlasts_a_restart_while_slack_is_away(world):
    asked = await asked_on(world, QUORUM)
    await press(world, BEN)
    take_slack_away(world)
    await world.restart()
    bring_slack_back(world)
    await press(world, ANA)
    assert await status(world, asked) == "answered"


@slow
async def test_a_vote_that_cannot_be_checked_makes_no_quorum(world):
    asked = await asked_on(world, QUORUM + 'ask = "cto"')
    await press(world, BEN)
    take_slack_away(world)
    await press(world, CTO)
    await world.private_note(1)
    assert "is in doubt" in rules.shown(world.slack.private[1])
    assert [vote["by"] for vote in (await world.read(asked))["votes"]] == [BEN]


@slow
async def test_moving_people_from_the_file_to_a_group_keeps_their_votes(world):
    asked = await asked_on(world, QUORUM.replace(f'slack_group = "{GROUP}"', 'ask = ["ana", "cto"]'))
    await press(world, ANA)
    await teams.edit(world, QUORUM)
    await press(world, BEN)
    assert await status(world, asked) == "answered"


@slow
async def test_no_deadline_overtakes_an_answer_that_is_being_checked(world):
    asked = await asked_on(world, BY_DM, expiresInSeconds=60, defaultOption="production")
    link = (await world.mail(to=ANA_MAIL)).link("Staging")
    answered = asyncio.Event()
    world.slack.fail(LISTING, answered)
    pressing = asyncio.create_task(world.press(link))
    await eventually(lambda: not world.slack.faults[LISTING])
    world.ahead += 61
    world.bridge.timers.last_seen = world.clock()
    await world.bridge.timers.sweep()
    answered.set()
    await pressing
    assert await answerer(world, asked) == "ana"


@slow
@pytest.mark.parametrize(
    ("team", "fault", "said"),
    [
        (TEAM + "quorum = 3", None, "only 2"),
        (TEAM, remove_scope, "usergroups:read"),
        (TEAM, set_members, "has nobody"),
        ('people.zoe.email = "zoe@example.test"' + QUORUM + 'ask = "zoe"', None, "zoe cannot be told from"),
    ],
)
async def test_a_question_that_the_group_could_not_settle_is_refused(world, team, fault, said):
    if fault:
        fault(world)
    await teams.start(world, team)
    refused = await world.ask()
    assert refused["isError"]
    assert said in str(refused)


@slow
@pytest.mark.parametrize("fault", [take_slack_away, set_members])
async def test_a_grant_needs_its_giver_in_the_group(world, fault):
    await teams.start(world, TEAM + 'ask = "cto"')

    async def decision():
        call = {"tool": "deploy", "input": {}, "session": "one", "holdSeconds": 0}
        return (await world.rest("POST", "/api/v1/approvals", json=call)).json()["decision"]

    await decision()
    card = await world.card()
    await press(world, BEN, rules.labels(card)[2])
    assert [await decision(), await decision()] == ["allow", "allow"]
    fault(world)
    await world.bridge.refresh_user_groups()
    assert await decision() == "pending"


@slow
async def test_a_replica_that_is_behind_takes_no_vote_from_a_new_member(world, postgres, monkeypatch):
    pair = replicas.Replicas(world.set(database_url=postgres.new_database()), monkeypatch)
    one, two = await pair.start(QUORUM)
    try:
        asked = await replicas.ask(one)
        set_members(world, ANA, BEN, EVE)
        await replicas.press(one, asked, by=EVE)
        await replicas.change_team(two, QUORUM + "verified = true")
        assert await replicas.press(two, asked, by=BEN) == "accepted"
    finally:
        await two.stop()


@slow
async def test_a_starter_who_joins_the_group_cannot_answer(world):
    await teams.start(world, TEAM + "self_approval = false")
    key = (await world.command("keys", "add", "ci", "--owner", "cto"))[1].strip()
    asked = await world.ask(key=key)
    await world.card()
    set_members(world, ANA, CTO)
    await press(world, CTO)
    assert "self-approval" in await told(world)
    assert (await world.read(asked, key))["status"] == "pending"


@slow
async def test_a_starter_who_could_be_any_member_cannot_ask(world):
    await teams.start(world, 'people.zoe.email = "zoe@example.test"' + TEAM + "self_approval = false")
    key = (await world.command("keys", "add", "ci", "--owner", "zoe"))[1].strip()
    assert "Give zoe a `slack` id" in str(await world.ask(key=key))


@slow
async def test_a_change_of_members_is_on_the_record(world):
    await teams.start(world, TEAM)
    set_members(world, ANA, EVE)
    await world.bridge.refresh_user_groups()
    assert (await world.events("team_changed"))[-1]["routes"]["default"]["ask"] == ["ana", EVE]


def listing(team, *names):
    """Give a team whose route names these people in place of its group."""
    return team.replace(f'slack_group = "{GROUP}"', f"ask = {list(names)}")


async def restart_with(world, team, *, is_slack_away):
    """Restart with another team, and go on until its groups have been read."""
    if is_slack_away:
        take_slack_away(world)
    await teams.change(world, team, "restart")
    bring_slack_back(world)
    await world.bridge.refresh_user_groups()


@slow
@pytest.mark.parametrize("is_slack_away", [False, True])
async def test_a_restart_that_moves_people_to_a_group_keeps_their_votes(world, is_slack_away):
    asked = await asked_on(world, listing(QUORUM, "ana", "cto"))
    await press(world, ANA)
    await restart_with(world, QUORUM, is_slack_away=is_slack_away)
    await press(world, BEN)
    assert await status(world, asked) == "answered"


@slow
@pytest.mark.parametrize("is_slack_away", [False, True])
async def test_a_restart_that_names_a_group_otherwise_keeps_its_members_votes(world, is_slack_away):
    asked = await asked_on(world, QUORUM)
    await press(world, BEN)
    await restart_with(world, QUORUM.replace(GROUP, "@release-managers"), is_slack_away=is_slack_away)
    await press(world, ANA)
    assert await status(world, asked) == "answered"


@slow
async def test_the_vote_of_someone_who_may_have_moved_to_a_group_makes_no_quorum(world):
    asked = await asked_on(world, listing(QUORUM, "ana", "cto"))
    await press(world, ANA)
    set_members(world, BEN)
    take_slack_away(world)
    await teams.change(world, QUORUM + 'ask = "cto"', "restart")
    await press(world, CTO)
    assert [vote["by"] for vote in (await world.read(asked))["votes"]] == ["ana"]
    bring_slack_back(world)
    await press(world, CTO)
    assert [vote["by"] for vote in (await world.read(asked))["votes"]] == ["cto"]


@slow
async def test_the_grant_of_someone_who_has_moved_to_a_group_waits_for_slack(world):
    await teams.start(world, listing(TEAM, "ana"))
    await grant(world)
    await approve(world, NPM_TEST)
    take_slack_away(world)
    await teams.change(world, TEAM + 'ask = "cto"', "restart")
    assert (await approve(world, NPM_TEST, callId="unread"))["decision"] == "pending"
    bring_slack_back(world)
    await world.bridge.refresh_user_groups()
    assert (await approve(world, NPM_TEST, callId="read"))["decision"] == "allow"


@slow
@pytest.mark.parametrize("is_slack_away", [False, True])
async def test_a_restart_with_a_new_group_and_a_ban_bars_the_starter_and_keeps_the_question(world, is_slack_away):
    await teams.start(world, listing(TEAM, "ana", "cto"))
    key = (await world.command("keys", "add", "ci", "--owner", "cto"))[1].strip()
    asked = await world.ask(key=key)
    await world.card()
    if is_slack_away:
        take_slack_away(world)
    await teams.change(world, TEAM + 'ask = "cto"\nself_approval = false', "restart")
    await press(world, CTO)
    assert "self-approval" in await told(world)
    bring_slack_back(world)
    await press(world, ANA)
    assert (await world.read(asked, key))["answer"]["by"] == "ana"


@slow
async def test_start_up_does_not_wait_for_a_group_without_end(world, monkeypatch):
    asked = await asked_on(world)
    monkeypatch.setattr(user_group_watch, "ANSWER_SECONDS", 0.05)
    world.slack.fail(LISTING, asyncio.Event())
    await world.restart()
    assert await status(world, asked) == "pending"


@slow
@pytest.mark.parametrize("fault", [None, take_slack_away, remove_scope])
@pytest.mark.parametrize("before", [TEAM + 'ask = "cto"', listing(TEAM, "ana", "cto")], ids=["a member", "moved"])
async def test_an_approval_that_a_member_could_answer_is_not_denied_for_an_absence(world, before, fault):
    await teams.start(world, before)
    await world.people.command("away 3d", CTO)
    await approve(world, callId="c")
    await world.card()
    scopes = world.slack.scopes
    if fault:
        fault(world)
    await world.bridge.refresh_user_groups()
    await teams.change(world, TEAM + 'ask = "cto"', "restart")
    assert (await approve(world, callId="c"))["decision"] == "pending"
    world.slack.scopes = scopes
    bring_slack_back(world)
    await press(world, ANA, "Allow")
    assert (await approve(world, callId="c"))["decision"] == "allow"


@slow
async def test_an_approval_is_denied_once_its_group_turns_out_to_have_nobody_else(world):
    await teams.start(world, listing(TEAM, "ana", "cto"))
    await world.people.command("away 3d", CTO)
    await approve(world, callId="c")
    set_members(world, CTO)
    await restart_with(world, TEAM + 'ask = "cto"', is_slack_away=True)
    assert (await approve(world, callId="c"))["decision"] == "deny"


@slow
@pytest.mark.parametrize(
    ("user", "label", "decision"), [(BEN, "Deny", "deny"), (BEN, "Allow", "pending"), (EVE, "Deny", "pending")]
)
async def test_a_member_who_cannot_be_checked_may_only_deny(world, user, label, decision):
    await teams.start(world, TEAM)
    await approve(world, callId="c")
    await world.card()
    take_slack_away(world)
    await press(world, user, label)
    assert (await approve(world, callId="c"))["decision"] == decision


@slow
async def test_a_member_who_cannot_be_checked_may_take_an_allow_back(world):
    await teams.start(world, TEAM)
    await approve(world, callId="c")
    await world.card()
    await press(world, BEN, "Allow")
    await world.settle()
    take_slack_away(world)
    await press(world, BEN, "Take back")
    assert (await approve(world, callId="c"))["decision"] == "deny"
