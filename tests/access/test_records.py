"""Tasks and decisions belong to routes, for people, keys and exports alike."""

import json

import pytest

from bridge.core import agents
from tests.access.teams import ANA, TEAM, edit, start, text_of
from tests.world import credentials

pytestmark = pytest.mark.usefixtures("each_database")


@pytest.fixture
async def keys(each_database, world):
    await start(world, TEAM)
    return {name: await world.add_key(name, routes=[route]) for name, route in (("hr", "hr"), ("ops", "default"))}


async def record(world, key, title="Salary bands", **more):
    return (await world.call("record_decision", key, title=title, outcome="Fixed", **more))["decision"]


async def titles(world, key, **arguments):
    return [each["title"] for each in (await world.call("get_context", key, **arguments))["decisions"]]


@pytest.mark.parametrize(("key", "project"), [("hr", None), ("hr", "unlisted"), (None, "People")])
async def test_a_decision_is_read_only_on_its_route(world, keys, key, project):
    decision = await record(world, keys.get(key), project=project)
    for arguments in ({}, {"query": "salary"}, {"project": project}):
        assert await titles(world, keys["ops"], **arguments) == []
        assert (
            await titles(world, keys["hr"], **arguments) == await titles(world, None, **arguments) == ["Salary bands"]
        )
    for person, may in (("cto", False), ("ana", True)):
        await world.sign_in(person)
        pages = ["/inbox/decisions", "/inbox/decisions?q=sal", f"/inbox/decisions/{decision['id']}"]
        assert ["Salary bands" in await text_of(world, page) for page in pages] == [may] * 3


async def export_default_route(world, keys):
    await record(world, keys["hr"])
    await record(world, keys["ops"], "Deploy on Fridays")
    await world.ask(key=keys["hr"], question="Salary for Sam?")
    await world.ask(key=keys["ops"])
    assert (await world.command("export", "out", "--route", "default"))[0] == 0


@pytest.mark.slow
async def test_an_export_of_a_route_has_nothing_of_another(world, keys):
    await export_default_route(world, keys)
    written = "".join(path.read_text() for path in (world.folder / "out").rglob("*.*"))
    assert "Fridays" in written
    assert "release 2.4" in written
    assert "Salary" not in written
    assert f"routes: {json.dumps(['default'])}" in written


@pytest.mark.slow
async def test_an_export_refuses_another_routes_folder(world, keys):
    await export_default_route(world, keys)
    assert (await world.command("export", "out", "--route", "hr"))[0] == 2


@pytest.mark.slow
async def test_an_export_refuses_an_unknown_route(world, keys):
    assert (await world.command("export", "x", "--route", "none"))[0] == 2


async def released_hr_task(world, keys):
    run = await world.call("start_task", keys["hr"], title="Dismiss Sam")
    await world.pass_time(901)
    return run


async def test_a_task_is_seen_only_on_its_route(world, keys):
    run = await released_hr_task(world, keys)
    assert (await world.call("get_my_work", keys["ops"]))["tasks"] == []
    for tool, arguments in (("get_context", {"taskId": run["id"]}), ("start_task", {"id": run["id"]})):
        assert "may not use" in (await world.call(tool, keys["ops"], **arguments))["message"]


async def test_a_task_is_reviewed_on_its_route_whoever_completes_it(world, keys):
    run = await released_hr_task(world, keys)
    again = await world.call("start_task", id=run["id"])  # by a key that has every route
    await world.call("complete_task", **credentials(again), summary="Done")
    await world.people.click(await world.card(0, f"D{ANA}"), "Accept", ANA)
    assert await titles(world, keys["hr"], taskId=run["id"]) == ["Dismiss Sam"]


async def test_a_decision_stays_when_its_project_loses_its_route(world, keys):
    await record(world, None, project="people")
    await edit(world, TEAM.replace('["people"]', "[]"))
    assert await titles(world, keys["hr"]) == ["Salary bands"]
    assert await titles(world, keys["ops"]) == []


async def test_a_decision_moves_with_its_project(world, keys):
    await record(world, None, project="people")
    await edit(world, TEAM.replace('["people"]', "[]"))
    await edit(world, TEAM.replace('["people"]', "[]").replace('["cto"]', '["cto"], projects = "PEOPLE"'))
    assert await titles(world, keys["hr"]) == []
    assert await titles(world, keys["ops"]) == ["Salary bands"]


async def test_a_key_that_loses_a_route_loses_its_questions_there(world, keys):
    asked = await world.ask(key=keys["hr"])
    await world.people.click(await world.card(0, f"D{ANA}"), "Staging", ANA)
    await world.core.write(agents.tie, "hr", ["default"])
    for result in (await world.read(asked, keys["hr"]), await world.ask(key=keys["hr"])):
        assert "may not use" in result["message"]
    assert (await world.call("get_my_work", keys["hr"]))["answers"] == []
    assert (await world.rest("GET", "/api/v1/questions", keys["hr"])).json()["items"] == []
    await world.ask(key=keys["hr"], question="On the new route?")
    headers = {"Authorization": f"Bearer {keys['hr']}", "Last-Event-ID": "0"}
    async with world.http.stream("GET", f"{world.url}/api/v1/events", headers=headers) as stream:
        first = await anext(line async for line in stream.aiter_lines() if line.startswith("data:"))
    assert "On the new route?" in first
