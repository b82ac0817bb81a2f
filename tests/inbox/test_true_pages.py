"""Pages show how things stand now, and lead to no dead end."""

import asyncio

import pytest
from lxml import html
from playwright.async_api import expect

from tests.access.teams import ANA, BEN, TEAM, edit, start, text_of
from tests.approvals.test_approvals import NPM_TEST, approve
from tests.inbox.pages import signed_in
from tests.web.oauth_client import connected, works
from tests.world import eventually

pytestmark = pytest.mark.slow

VOTE = {"to": "hr", "quorum": 2, "options": ["Hire", "Wait", {"label": "Reject", "veto": True}]}
FORM = {"to": "hr", "options": None, "fields": [{"name": "salary", "type": "integer", "default": 50}]}
PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(20)


async def confirm(phone, label):
    await phone.get_by_label(label).check()
    await phone.get_by_role("button", name="Confirm").click()


async def change_vote_after_back(world):
    await start(world, TEAM)
    asked = await world.ask(**VOTE)
    send = await world.form_on((await world.mail()).link("Wait"))
    await send()
    changed = await send(o="0")  # the same drawn form, as Back may bring it up
    return asked, changed


async def test_a_vote_changes_after_back(world):
    asked, _ = await change_vote_after_back(world)
    assert [vote["value"] for vote in (await world.read(asked))["votes"]] == ["Hire"]


async def test_a_votes_receipt_is_true_after_a_reload(world, phone):
    _, changed = await change_vote_after_back(world)
    await phone.goto(str(changed.url))
    await expect(phone.locator("[role=status][data-receipt]")).to_contain_text("1 of 2")
    await world.people.click(await world.card(0, f"D{BEN}"), "Hire", BEN)
    await phone.reload()
    await expect(phone.locator(".outcome")).to_contain_text("Chosen by ana, ben")
    await expect(phone.locator("main")).not_to_contain_text("1 of 2")


async def test_a_veto_takes_the_place_of_an_open_pages_tally(world, phone):
    await start(world, TEAM)
    await world.ask(**VOTE)
    await signed_in(world, phone, path="/inbox/q/Q-1")
    await confirm(phone, "Hire")
    await expect(phone.locator(".answer [role=status]")).to_contain_text("1 of 2")
    await world.people.click(await world.card(0, f"D{BEN}"), "Reject", BEN)
    await expect(phone.locator(".outcome")).to_contain_text("ben gave a veto, “Reject”")
    await expect(phone.locator("article")).not_to_contain_text("1 of 2")


async def test_one_space_in_the_comment_box_is_no_dead_end(world, phone):
    await start(world, TEAM)
    asked = await world.ask(to="hr", irreversible=True)
    await signed_in(world, phone, path="/inbox/q/Q-1")
    await phone.get_by_text("Ask back…").click()
    await phone.get_by_label("Your question or comment").fill(" ")
    await phone.get_by_label("Type Q-1").fill("Q-1")
    await confirm(phone, "Staging")
    await expect(phone.locator(".outcome")).to_be_visible()
    assert (await world.read(asked))["answer"]["value"] == "staging"


@pytest.mark.parametrize("step", [{"do": "later"}, {"do": "hand", "to": "ben"}], ids=["later", "hand"])
async def test_a_forms_changes_are_kept_for_whoever_puts_it_off(world, step):
    async def salary(address):
        return html.fromstring((await world.http.get(address)).text).xpath("//*[@name='f.salary']/@value")

    await start(world, TEAM)
    await world.ask(**FORM)
    link, inbox = (await world.mail()).link("Accept or edit"), f"{world.url}/inbox/q/Q-1"
    await (await world.form_on(link))(**{"f.salary": "65"}, **step)
    await world.sign_in("ana")
    assert (await salary(link), await salary(inbox)) == (["65"], ["65"])
    await world.sign_in("ben")
    assert await salary(inbox) == ["50"]


async def test_an_optional_yes_or_no_can_be_cleared(world, phone):
    await start(world, TEAM)
    field = {"name": "remote", "type": "boolean", "required": False, "default": True}
    asked = await world.ask(**FORM | {"fields": [field]})
    await phone.goto((await world.mail()).link("Accept or edit"))
    await confirm(phone, "Not set")
    await expect(phone.locator(".outcome")).to_be_visible()
    assert (await world.read(asked))["answer"]["fields"] == {"remote": None}


async def test_a_double_tap_on_revoke_ends_one_grant(world, phone):
    await start(world, TEAM)
    for nth in range(3):
        await approve(world, NPM_TEST, to="hr", session=f"s{nth}")
        await world.people.click(await world.card(nth, f"D{ANA}"), "Allow for this session", ANA)
    await signed_in(world, phone, path="/inbox/grants?revoked=Q-9")
    await expect(phone.get_by_role("status").filter(visible=True)).to_have_count(0)
    # Animations are held, so that the second tap comes soon enough however slow the machine is.
    await (await phone.context.new_cdp_session(phone)).send("Animation.setPlaybackRate", {"playbackRate": 0})
    await phone.get_by_role("button", name="Revoke").first.click()
    await expect(phone.get_by_text("is revoked")).to_be_visible()
    box = await phone.get_by_role("button", name="Revoke").first.bounding_box()
    await phone.mouse.click(box["x"] + 20, box["y"] + 20)
    await phone.goto(f"{world.url}/inbox/grants")
    await expect(phone.get_by_role("button", name="Revoke")).to_have_count(2)
    assert len(await world.events("grant_ended")) == 1


async def test_disconnect_asks_first(world, phone):
    await start(world, TEAM.replace('["cto"]', '["ana"]'), mcp_oauth="true")
    _, tokens = await connected(world)
    await signed_in(world, phone, path="/inbox/grants")
    await phone.get_by_text("Disconnect…").click()
    assert await works(world, tokens)
    await phone.get_by_role("button", name="Yes, disconnect it").click()
    await expect(phone.get_by_text("chat is disconnected")).to_be_visible()
    assert not await works(world, tokens)


async def test_each_picture_of_a_local_digest_is_shown(world):
    (world.folder / "team.toml").write_text(
        'people.ana = {email = "ana@example.test", digest_at = "09:00"}\nroutes.default.ask = "ana"'
    )
    await world.start(team_file=world.folder / "team.toml")
    for name in ("a.png", "b.png"):
        file = (await world.rest("POST", f"/api/v1/files?name={name}", content=PICTURE)).json()
        await world.ask(question=f"Is {name} good?", urgency="low", attachments=[file["id"]])
    await world.pass_time(86_400)
    sources = html.fromstring((await world.http.get(world.local_mail[0])).text).xpath("//img/@src")
    assert [(await world.http.get(world.url + source)).status_code for source in sources] == [200, 200]


async def test_an_open_row_goes_when_its_route_is_lost(world, phone):
    await start(world, TEAM)
    await world.ask(to="hr")
    await signed_in(world, phone)
    await phone.locator("#Q-1 .head").click()
    await expect(phone.locator("#Q-1 form")).to_be_visible()
    await edit(world, TEAM.replace('"ana", ', ""))
    await expect(phone.locator("#Q-1")).to_have_count(0)
    await expect(phone.get_by_text("Q-1 is not on your routes any more.")).to_be_visible()
    await expect(phone.locator("#offline")).to_be_hidden()


async def test_still_being_sent_gives_way_to_what_happened(world, phone, monkeypatch):
    await start(world, TEAM)
    monkeypatch.setattr("bridge.web.inbox.open_questions.RETRY_SECONDS", 0)
    world.slack.fail("chat.postMessage", "channel_not_found")
    await world.ask(to="ana")
    await world.settle()
    slack, may_send = world.bridge.channels["slack"], asyncio.Event()
    send = slack.send

    async def slowly(card):
        await may_send.wait()
        return await send(card)

    monkeypatch.setattr(slack, "send", slowly)
    await signed_in(world, phone)
    await phone.locator("#Q-1 .head").click()
    await phone.get_by_role("button", name="Retry").click()
    await expect(phone.get_by_text("still being sent")).to_be_visible()
    may_send.set()
    await expect(phone.get_by_text("It was sent to UANA")).to_be_visible()


@pytest.mark.parametrize("how", ["signs out", "is replaced"])
async def test_a_draft_is_not_shown_to_the_next_person(world, phone, how):
    await start(world, TEAM)
    await world.ask(to="hr")
    await signed_in(world, phone, path="/inbox/q/Q-1")
    await phone.get_by_label("Your own words").fill("Ben is wrong here")
    if how == "signs out":  # in another tab, which has drafts of its own
        await world.http.post(f"{world.url}/inbox/sign-out", data={"csrf": await world.sign_in("ana")})
        await signed_in(world, phone, "ben", "/inbox/q/Q-1")
    else:
        await world.sign_in("ben", phone)
        await world.ask(to="hr", question="Another?")
    await expect(phone.get_by_text("Signed in as ben")).to_be_visible()
    await expect(phone.get_by_label("Your own words")).to_have_value("")


@pytest.fixture
async def with_history(world):
    await start(world, TEAM)
    for question in ("One?", "Two?", "Three?", "Undo Q-3?"):
        await world.call("cancel_question", questionId=(await world.ask(to="hr", question=question))["questionId"])


async def test_history_puts_a_ref_first(world, with_history):
    await world.sign_in("ana")
    assert html.fromstring(await text_of(world, "/inbox/history?q=Q-3")).xpath("//article/@id") == ["Q-3", "Q-4"]


async def test_history_keeps_its_search(world, with_history, phone):
    await signed_in(world, phone, path="/inbox/history?q=Q-3")
    await phone.get_by_role("link", name="Three?").click()
    await phone.get_by_role("link", name="‹ History").click()
    await expect(phone.get_by_role("searchbox")).to_have_value("Q-3")


async def ask_back(phone, text):
    await phone.get_by_text("Ask back…").click()
    await phone.get_by_label("Your question or comment").fill(text)


async def test_a_comment_leaves_the_answer_as_it_was_entered(world, phone):
    await start(world, TEAM)
    asked = await world.ask(to="hr")
    await phone.goto((await world.mail()).link("Production"))
    await phone.get_by_label("Your own words").fill("after 22:00")
    await phone.get_by_label("Production").press("Enter")  # which must not answer
    await ask_back(phone, "Is there a backup?")
    await phone.get_by_role("button", name="Send to the agent").dblclick()
    await expect(phone.locator(".remark")).to_contain_text("Is there a backup?")
    await phone.get_by_role("button", name="Confirm").click()
    await expect(phone.locator(".outcome")).to_contain_text("Production: after 22:00")
    assert len((await world.read(asked))["comments"]) == 1


async def test_a_mails_page_follows_changes_while_a_comment_is_typed(world, phone):
    await start(world, TEAM)
    asked = await world.ask(to="hr")
    await phone.goto((await world.mail()).link("Production"))
    await ask_back(phone, "Half a")
    await world.call("send_message", questionId=asked["questionId"], text="It costs **40 EUR**.")
    await world.call("cancel_question", questionId=asked["questionId"])
    await expect(phone.locator(".outcome")).to_contain_text("Withdrawn")
    await expect(phone.locator(".remark strong")).to_have_text("40 EUR")
    await phone.keyboard.type(" thought")
    await expect(phone.get_by_label("Your message")).to_have_value("Half a thought")


async def test_a_mails_button_counts_for_more_than_an_earlier_tick(world, phone):
    await start(world, TEAM)
    await world.ask(to="hr")
    mail = await world.mail()
    await phone.goto(mail.link("Other…"))
    await phone.get_by_label("Staging").check()
    await phone.goto(mail.link("Production"))
    await expect(phone.get_by_label("Production")).to_be_checked()


async def test_a_question_in_the_background_stops_looking_for_changes(world, phone):
    await start(world, TEAM)
    await world.ask(to="hr")
    await phone.add_init_script("""
        Object.defineProperty(document, "hidden", { value: true });
        window.setTimeout = (_, delay) => (window.waitsFor = delay);""")
    await phone.goto((await world.mail()).link("Production"))
    await eventually(lambda: phone.evaluate("Boolean(document.onvisibilitychange)"))
    assert await phone.evaluate("window.waitsFor") is None


async def test_a_long_exchange_leaves_the_answer_within_reach(world, phone):
    await start(world, TEAM)
    asked = await world.ask(to="hr")
    link = (await world.mail()).link("Production")
    for nth in range(4):
        await world.press(link, do="comment", comment=f"Question {nth}. " * 40)
        await world.call("send_message", questionId=asked["questionId"], text=f"- Point {nth}\n" * 60)
    await phone.goto(link)
    await expect(phone.get_by_label("Production")).to_be_in_viewport()
