"""What an auditor and an admin can do in the inbox, on routes that they are not on."""

from urllib.parse import urlsplit

import pytest
from lxml import html
from playwright.async_api import expect

from bridge.inbox import open_questions
from channels.values import Sender
from tests.access.teams import edit, signed_in_as, start, text_of
from tests.approvals.test_approvals import approve, grant
from tests.inbox.pages import get, listed, signed_in
from tests.questions.test_files import PNG, upload
from tests.sessions.hooks import idle, states
from tests.sessions.scenes import DONE, end_turn

TEAM = """
people.ana = {slack = "UANA"}
people.dana = {slack = "UCTO", email = "dana@example.test", role = "auditor"}
people.eli = {email = "eli@example.test", role = "admin"}
routes.default = {ask = ["ana"]}
"""
RULE = '[[rules]]\nname = "refunds"\ntool = "refund"\nthen = "allow"'
EITHER = pytest.mark.parametrize("person", ["dana", "eli"])


async def poster(world, person):
    csrf = await world.sign_in(person)
    return lambda path, **form: world.http.post(f"{world.url}/inbox{path}", data={"csrf": csrf} | form)


@pytest.mark.slow
async def test_someone_with_a_role_and_no_route_is_mailed_a_link(world):
    await start(world, TEAM)
    await world.http.post(f"{world.url}/inbox/sign-in", data={"email": "dana@example.test"})
    mail = await world.mail(to="dana@example.test")
    link = next(word for word in mail.text.split() if "/inbox/sign-in/" in word)
    await world.http.post(world.url + urlsplit(link).path)
    assert await signed_in_as(world) == "dana"


@pytest.mark.parametrize("person", ["dana", pytest.param("eli", marks=pytest.mark.slow)])
async def test_a_role_reads_every_route(world, person):
    await start(world, TEAM + RULE)
    file = await upload(world)
    await world.ask(attachments=[file["id"]])
    await world.people.click(await world.card(), "Staging")
    await world.ask(question="Still open?")
    await approve(world)
    decision = (await world.call("record_decision", title="Use tea", outcome="Always"))["decision"]
    await world.sign_in(person)
    shown = {
        "/history": "release 2.4",
        "/history?q=Q-1": "release 2.4",
        "/q/Q-1": "Staging",
        "?show=others": "Still open?",
        "/decisions": "Use tea",
        f"/decisions/{decision['id']}": "Always",
        "/rules": "used 1 time",
    }
    assert [path for path, words in shown.items() if words not in await text_of(world, f"/inbox{path}")] == []
    assert (await world.http.get(f"{world.url}/inbox/q/Q-1/files/{file['id']}")).content == PNG
    assert await listed(world) == []


@pytest.mark.parametrize("person", ["dana", pytest.param("eli", marks=pytest.mark.slow)])
async def test_a_role_acts_on_no_question(world, person):
    session = await idle(await start(world, TEAM), follow=True)
    await grant(world)
    await session.ask()
    await world.settle()
    post = await poster(world, person)
    before = await world.events()
    for ref in ("Q-1", "Q-2"):
        assert (await get(world, f"/q/{ref}")).xpath("//main//form") == []
        for action in ("choose", "comment", "dismiss", "revoke", "stop"):
            assert (await post(f"/q/{ref}", do=action, o="0", comment="Hm")).status_code == 403
        assert (await post(f"/q/{ref}/retry")).status_code == 403
    assert await world.events() == before


@pytest.mark.slow
@EITHER
async def test_a_role_stops_no_session(world, person):
    await idle(await start(world, TEAM), follow=True)
    post = await poster(world, person)
    assert (await post("/sessions/S-1", do="stop")).status_code == 403
    assert await states(world) == ["idle"]


@pytest.mark.slow
@EITHER
async def test_a_sessions_last_message_stays_its_owners(world, person):
    await end_turn(await idle(await start(world, TEAM), follow=True))
    await world.sign_in("ana")
    assert DONE in await text_of(world, "/inbox/q/Q-1")
    await world.sign_in(person)
    for path in ("/q/Q-1", "/history", "/history?q=Q-1", "?also=1", "/sessions"):
        assert DONE not in await text_of(world, f"/inbox{path}")


@pytest.mark.slow
async def test_a_role_shows_nothing_in_slack(world):
    await start(world, TEAM)
    await world.ask()
    await world.people.click(await world.card(), "Staging")
    queue = await world.core.read(open_questions.queue, Sender("slack", "UCTO"), 10, 0)
    assert "release 2.4" not in repr(queue)


@pytest.mark.slow
@pytest.mark.parametrize(("person", "status", "ended_by"), [("dana", 403, []), ("eli", 303, ["eli"])])
async def test_only_an_admin_revokes_another_routes_grant(world, person, status, ended_by):
    await grant(await start(world, TEAM))
    post = await poster(world, person)
    assert len((await get(world, "/grants")).xpath("//article//form")) == len(ended_by)
    assert (await post("/grants/Q-1/revoke")).status_code == status
    assert [event["by"] for event in await world.events("grant_ended")] == ended_by


@pytest.mark.slow
@pytest.mark.parametrize("person", ["ana", "dana"])
async def test_only_an_admin_manages_keys(world, person):
    post = await poster(await start(world, TEAM), person)
    responses = [await world.http.get(f"{world.url}/inbox/keys"), await post("/keys", name="ci")]
    responses.append(await post("/keys/default/revoke"))
    assert [response.status_code for response in responses] == [403] * 3
    assert (len(await world.events("key_added")), await world.events("key_revoked")) == (1, [])


@pytest.mark.slow
async def test_an_admin_manages_a_key_in_a_browser(world, phone):
    await signed_in(await start(world, TEAM), phone, "eli", "/inbox/grants")
    await phone.get_by_role("link", name="Keys").click()
    await phone.get_by_text("Add an agent's key").click()
    await phone.get_by_label("The agent's name").fill("ci")
    await phone.get_by_role("checkbox", name="default").check()
    await phone.get_by_role("button", name="Make the key").click()
    key = await phone.locator("#new-key").inner_text()
    assert (await world.ask(key=key))["status"] == "pending"
    assert key not in await text_of(world, "/inbox/keys")

    await phone.locator("#key-ci summary").click()
    await phone.get_by_role("button", name="Yes, revoke ci").click()
    await expect(phone.get_by_role("status")).to_contain_text("ci is revoked")
    (event,) = await world.events("key_revoked")
    assert (event["name"], event["routes"], event["by"], event["via"]) == ("ci", ["default"], "eli", "web")


@pytest.mark.slow
async def test_a_refused_key_keeps_its_form(world):
    post = await poster(await start(world, TEAM), "eli")
    response = await post("/keys", name="ci", owner="nobody")
    page = html.fromstring(response.text)
    assert (response.status_code, page.xpath("//input[@name='name']/@value")) == (422, ["ci"])
    assert "The owner must be on" in page.xpath("string(//main//p[@role='alert'])")


@pytest.mark.slow
async def test_the_inbox_makes_no_admin_key(world):
    post = await poster(await start(world, TEAM), "eli")
    await post("/keys", name="mine", admin="true")
    assert [event["admin"] for event in await world.events("key_added") if event["name"] == "mine"] == [False]


@pytest.mark.slow
async def test_losing_a_role_takes_effect_at_once(world):
    await start(world, TEAM)
    await world.ask()
    post = await poster(world, "eli")
    await edit(world, TEAM.replace(', role = "admin"', ""))
    assert (await world.http.get(f"{world.url}/inbox/q/Q-1")).status_code == 404
    assert (await post("/keys", name="ci")).status_code == 403
