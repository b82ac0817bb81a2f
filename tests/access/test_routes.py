"""What becomes of a route's questions, history and keys when the route is renamed or deleted."""

import pytest

from tests.access.teams import ANA, HR, OPS, PEOPLE, TEAM, edit, start, text_of
from tests.approvals.test_approvals import NPM_TEST, approve
from tests.fakes.slack import BEN
from tests.world import BEN_MAIL, credentials

pytestmark = pytest.mark.usefixtures("each_database")


@pytest.fixture
async def key(each_database, world):
    """A key that is tied to the route hr."""
    await start(world, TEAM)
    return await world.add_key("hr-bot", routes=["hr"])


async def test_a_deleted_routes_question_is_cancelled(world, key):
    asked = await world.ask(key=key)
    waiting = await world.held(world.read(asked, key, hold=30))
    await edit(world, PEOPLE + OPS)
    result = await waiting
    assert result["status"] == "cancelled"
    assert "route, hr, was removed" in result["next"]


async def test_a_deleted_routes_approval_is_denied(world, key):
    await approve(world, NPM_TEST, key, callId="c1")
    await edit(world, PEOPLE + OPS)
    approval = await approve(world, NPM_TEST, key, callId="c1")
    assert approval["decision"] == "deny"
    assert "was removed" in approval["message"]


async def test_a_deleted_routes_review_reopens_its_task(world, key):
    run = await world.call("start_task", key, title="Write the offer")
    await world.call("complete_task", key, **credentials(run), summary="Written")
    await edit(world, PEOPLE + OPS)
    (task,) = (await world.call("get_my_work", key))["tasks"]
    assert task["status"] == "open"
    assert "was removed" in task["rework"]


async def test_a_deleted_routes_cards_say_why_they_closed(world, key):
    await world.ask(key=key)
    await world.settle()
    await edit(world, PEOPLE + OPS)
    assert "Withdrawn by askbridge" in await world.settled(await world.card(0, f"D{ANA}"))
    assert "was removed" in await world.settled(await world.card(0, f"D{BEN}"))
    assert len(world.smtp.to(BEN_MAIL)) == 1  # his card says it


async def test_a_deleted_routes_history_stays_with_its_people(world, key):
    await world.ask(key=key)
    await world.call("record_decision", key, title="Four-day week", outcome="Yes")
    await edit(world, PEOPLE + OPS)

    async def reads(person):
        await world.sign_in(person)
        return ["Q-1" in await text_of(world, "/inbox/history"), "Four-day" in await text_of(world, "/inbox/decisions")]

    assert await reads("ana") == [True, True]
    assert await reads("cto") == [False, False]
    await edit(world, PEOPLE + OPS + 'routes.hr = {ask = ["cto"]}')  # the name, for other people
    assert await reads("ana") == [True, True]
    assert await reads("cto") == [False, False]


async def test_a_deleted_routes_key_does_not_get_a_new_route_of_that_name(world, key):
    await edit(world, PEOPLE + OPS)
    await edit(world, PEOPLE + OPS + 'routes.hr = {ask = ["cto"]}')  # the name, for other people
    assert "no longer exist" in (await world.ask(key=key, question="Next?"))["message"]


async def test_a_renamed_route_keeps_its_history(world, key):
    first = await world.ask(key=key)
    await world.people.click(await world.card(0, f"D{ANA}"), "Staging", ANA)
    await world.call("record_decision", key, title="Four-day week", outcome="Yes")
    await edit(world, TEAM.replace("routes.hr", "routes.staff"))
    await world.sign_in("ben")
    assert "Q-1" in await text_of(world, "/inbox/history")
    assert (await world.read(first, key))["status"] == "answered"
    assert len((await world.call("get_context", key))["decisions"]) == 1


async def test_a_renamed_route_keeps_its_keys(world, key):
    await edit(world, TEAM.replace("routes.hr", "routes.staff"))
    assert (await world.ask(key=key, question="Next?"))["status"] == "pending"


@pytest.mark.parametrize("projects", [[], ["people"]])
async def test_a_new_route_of_other_people_does_not_get_a_deleted_ones_questions(world, projects):
    await start(world, TEAM)
    asked = await world.ask(to="hr")
    await edit(world, PEOPLE + OPS + f'routes.sales = {{ask = ["cto"], projects = {projects}}}')
    await world.sign_in("cto")
    assert (await world.read(asked))["status"] == "cancelled"
    assert (await world.http.get(f"{world.url}/inbox/q/Q-1")).status_code == 404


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
    assert code == 2
    assert "ASKBRIDGE_TEAM_FILE is not set" in said
    await start(world, TEAM)
    assert (await world.read(asked))["status"] == "pending"
