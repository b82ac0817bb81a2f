"""What a person sees of an approval, and what their edit, their Deny and their Take back do."""

import copy

import pytest
from playwright.async_api import expect

from tests.approvals.hooks import hook
from tests.approvals.test_approvals import REFUND, approve
from tests.channels.email.webhook import SECRET, post
from tests.fakes import slack_rules as rules
from tests.fakes.mail_clients import reply_to
from tests.world import ANA_MAIL

CODE = "def f():\nreturn 1"
WRITE = {"tool": "write_file", "input": {"path": "a.py", "content": CODE}, "editable": True}
LONG = {"tool": "Bash", "input": {"command": "echo one more step\n" * 100 + "rm -rf /srv"}, "editable": True}
BLANK_EDITS = [
    {"content": f"    {CODE}"},
    {"content": f"{CODE}\n"},
    {"content": f"\n{CODE}"},
    {"content": "def f():\n    return 1"},
    {"path": "a.py "},
    {"path": " "},
]


@pytest.fixture(autouse=True)
async def _running(world):
    await world.with_slack().with_email().start()


async def open_page(world, phone, where, label="Allow"):
    link = (await world.mail()).link(label)
    if where == "inbox":
        await world.sign_in(ANA_MAIL, phone)
        link = f"{world.url}/inbox/q/Q-1"
    await phone.goto(link)


@pytest.mark.parametrize("edit", BLANK_EDITS, ids=repr)
async def test_an_edit_of_blanks_in_slack_runs_as_typed(world, edit):
    await approve(world, WRITE)
    await world.people.click(await world.card(), "Edit…")
    await world.people.submit(entries=edit)
    assert (await approve(world, WRITE))["input"] == WRITE["input"] | edit


async def test_an_edit_of_blanks_on_the_page_runs_as_typed(world, phone):
    call = WRITE | {"input": WRITE["input"] | {"untouched": "\n a \n"}}
    await approve(world, call)
    await open_page(world, phone, "mail", "Edit…")
    edit = {"content": f"  {CODE}\n", "path": "a.py "}
    for name, value in edit.items():
        field = phone.locator(f"[name='f.{name}']")
        for attribute, off in (("autocorrect", "off"), ("autocapitalize", "off"), ("spellcheck", "false")):
            await expect(field).to_have_attribute(attribute, off)
        await field.fill(value)
    await phone.get_by_role("button", name="Confirm").click()
    await expect(phone.locator(".outcome")).to_contain_text("path: a.py⟨U+0020⟩ (changed from a.py)")
    assert (await approve(world, call))["input"] == call["input"] | edit


@pytest.mark.parametrize("where", ["mail", "inbox"])
async def test_an_edit_cannot_be_folded_away_but_can_be_discarded(world, phone, where):
    await approve(world, WRITE)
    await open_page(world, phone, where)
    await phone.get_by_text("Edit…").click()
    await phone.locator("[name='f.path']").fill(".env")
    await expect(phone.get_by_text("Edit…")).to_be_hidden()
    await phone.get_by_text("Discard the edit").click()
    await expect(phone.get_by_text("Edit…")).to_be_visible()
    await phone.get_by_label("Allow").check()
    await phone.get_by_role("button", name="Confirm").click()
    await expect(phone.locator(".outcome")).to_be_visible()
    assert (await approve(world, WRITE))["input"] == WRITE["input"]


async def test_enter_in_an_edits_field_does_not_allow(world, phone):
    await approve(world, WRITE)
    await open_page(world, phone, "mail", "Edit…")
    await phone.locator("[name='f.path']").press("Enter")
    await phone.locator("[name='f.path']").fill("b.py")
    await phone.get_by_role("button", name="Confirm").click()
    await expect(phone.locator(".outcome")).to_be_visible()
    assert (await approve(world, WRITE))["input"]["path"] == "b.py"


async def test_enter_in_slacks_edit_is_a_line_break(world):
    await approve(world, editable=True)
    await world.people.click(await world.card(), "Edit…")
    (view,) = world.slack.views.values()
    assert [block["element"].get("multiline") for block in view["blocks"] if block["type"] == "input"] == [True] * 4


async def test_a_form_that_is_opened_from_read_all_keeps_its_untouched_fields(world):
    call = WRITE | {"input": {"path": "a.py", "content": "x\n" * 1_200, "copies": 1}}
    await approve(world, call)
    await world.people.click(await world.card(), "Read all")
    (reader,) = world.slack.views.values()
    await world.people.click(reader, "Edit…")
    assert await world.people.submit(entries={"copies": "2"}) == {"response_action": "clear"}
    assert (await approve(world, call))["input"] == call["input"] | {"copies": 2}


@pytest.mark.parametrize("where", ["the mail", "mail", "inbox"])
async def test_a_long_action_comes_before_allow(world, phone, where):
    await approve(world, LONG)
    if where == "the mail":
        await phone.set_content((await world.mail()).html)
    else:
        await open_page(world, phone, where)
    action = await phone.locator("pre", has_text="rm -rf /srv").bounding_box()
    allow = await phone.locator("a, label").filter(has_text="Allow").first.bounding_box()
    assert action["y"] + action["height"] <= allow["y"]


async def test_slacks_reader_has_allow_only_on_its_last_page(world):
    await approve(world, input={"query": "SELECT 1;\n" * 3_000})
    await world.people.click(await world.card(), "Read all")
    (first,) = world.slack.views.values()
    await world.people.click(first, "Next")
    (last,) = world.slack.views.values()
    assert "Allow" not in rules.labels(first)
    assert "Allow" in rules.labels(last)


async def take_back_at_once(world):
    await approve(world)
    await world.people.click(await world.card(), "Allow")
    await world.people.click(await world.card(), "Take back")


async def test_a_card_whose_allow_was_taken_back_no_longer_shows_it(world):
    await take_back_at_once(world)
    shown = rules.shown(await world.card())
    assert "↩️ Taken back" in shown
    assert "✅" not in shown
    assert "Allow" not in (await world.card())["text"].split("—")[1]


async def test_the_agent_is_told_that_an_allow_was_taken_back(world):
    await take_back_at_once(world)
    assert (await world.read({"questionId": "Q-1"}))["next"] == "The Allow was taken back. Do not run the call."


async def test_take_back_is_on_the_page_that_follows_allow(world, phone):
    await approve(world)
    await open_page(world, phone, "mail")
    await phone.get_by_role("button", name="Confirm").click()
    await phone.get_by_role("button", name="Take back").click()
    await expect(phone.locator(".said")).to_have_text("Taken back")
    assert (await approve(world))["decision"] == "deny"


async def test_take_back_that_comes_too_late_is_no_success(world):
    await approve(world)
    link = (await world.mail()).link("Allow")
    await world.press(link)
    take_back = await world.form_on(link)
    stale = copy.deepcopy(await world.card())
    assert (await approve(world))["decision"] == "allow"
    page = (await take_back()).text
    assert "Too late to take back Q-1" in page
    assert 'class="notice good"' not in page
    await world.people.click(stale, "Take back")
    assert "Too late" in rules.shown(await world.private_note())


async def test_an_allow_that_a_waiting_call_took_offers_no_take_back(world):
    call = await world.held(hook(world))
    await world.people.click(await world.card(), "Allow")
    await call
    assert rules.labels(await world.card()) == []


async def test_deny_on_an_irreversible_approvals_page_needs_no_ref(world, phone):
    await approve(world, irreversible=True)
    await world.sign_in(ANA_MAIL, phone)
    await open_page(world, phone, "mail", "Deny")
    await expect(phone.get_by_text("Type Q-1 to confirm")).to_be_hidden()
    await phone.get_by_label("Allow").check()
    await expect(phone.get_by_text("Type Q-1 to confirm")).to_be_visible()
    await phone.get_by_label("Deny").check()
    await phone.get_by_role("button", name="Confirm").click()
    await expect(phone.locator(".outcome")).to_contain_text("Denied by")


async def test_deny_on_an_irreversible_card_has_no_dialog(world):
    await approve(world, irreversible=True)
    buttons = {element["text"]["text"]: element for _, element in rules.controls(await world.card())}
    assert "confirm" in buttons["Allow"]
    assert "confirm" not in buttons["Deny"]


@pytest.mark.parametrize(("typed", "decision"), [("2", "deny"), ("Deny", "deny"), ("1", "pending")])
async def test_only_allow_needs_the_word_confirm(world, typed, decision):
    await world.restart(inbound_secret=SECRET)
    await approve(world, irreversible=True)
    await post(world, reply_to(await world.mail(), typed))
    assert (await approve(world, irreversible=True))["decision"] == decision


async def test_an_approval_that_expires_says_that_nothing_ran(world):
    await approve(world, REFUND, expiresInSeconds=60)
    card = await world.card()
    await world.pass_time(61)
    assert "Time ran out, and nothing ran." in await world.settled(card)


async def test_a_repeat_of_a_returned_answer_leads_with_that(world):
    await world.ask()
    await world.people.click(await world.card(), "Staging")
    first = await world.ask()
    second = await world.ask()
    assert first["next"] == "Go on as the answer says."
    assert second["next"].startswith("This outcome was already returned")


async def test_a_caller_that_was_only_cut_off_asks_anew(world):
    call = REFUND | {"callId": "c1", "withdrawIfAbandoned": True}
    await approve(world, call)
    await world.card()
    for _ in range(2):
        await world.pass_time(11)
    assert "has gone, and nothing ran" in await world.settled(await world.card())
    assert [(await approve(world, call))[name] for name in ("ref", "decision")] == ["Q-2", "pending"]


async def test_a_caller_that_waits_is_not_taken_for_gone(world):
    call = await world.held(approve(world, withdrawIfAbandoned=True, holdSeconds=600))
    for _ in range(4):
        await world.pass_time(11)
    await world.people.click(await world.card(), "Allow")
    assert (await call)["decision"] == "allow"
