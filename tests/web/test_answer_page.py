"""The one form, on the page behind a mail's buttons and in Slack's modal."""

import asyncio

import pytest
from playwright.async_api import expect

from storage.engine.database import StorageError
from tests.fakes import slack_rules as rules
from tests.fakes.slack import ANA, BEN
from tests.world import BEN_MAIL, credentials, eventually

pytestmark = pytest.mark.slow


TEAM = """
people.ana = { email = "ana@example.test", slack = "UANA" }
people.ben = { email = "ben@example.test", slack = "UBEN" }
people.cto = { email = "cto@example.test", slack = "UCTO" }
routes.default = { ask = ["ana", "ben", "cto"], slack_channel = "C1" }
routes.two = { ask = ["ana", "ben", "cto"], slack_channel = "C1", quorum = 2, projects = ["bank"] }
"""


@pytest.fixture
async def team(world):
    (world.folder / "team.toml").write_text(TEAM)
    world.with_slack(slack_channel=None, slack_approvers=None).with_email(email_to=None)
    return await world.start(team_file=world.folder / "team.toml")


@pytest.fixture
async def phone_without_script(browser):
    return await browser.new_page(java_script_enabled=False, viewport={"width": 360, "height": 740})


WIDE_TABLE = "| Service | Region of the cluster | Day | Orders |" + " More |" * 5 + "\n" + "|---" * 9 + "|\n"
WIDE_TABLE += "| payments-api | eu-west-1 | 2027-03-04 | 1240 |" + " 1 240 000 |" * 5


async def test_a_choice_with_words_reaches_the_agent_whole(team, phone):
    asked = await team.ask()
    await phone.goto((await team.mail()).link("Production"))
    await phone.get_by_label("Your own words").fill("but only after 22:00")
    await expect(phone.get_by_text("not a plain choice")).to_be_in_viewport()
    await phone.get_by_role("button", name="Confirm").click()
    await phone.wait_for_url("**?sent=*")
    await expect(phone.locator("[role=status][data-receipt]")).to_contain_text("in your own words, to Q-1 was recorded")
    answer = (await team.read(asked))["answer"]
    assert (answer["text"], answer["value"], answer["values"]) == ("Production: but only after 22:00", None, [])


async def test_a_reload_sends_nothing(team, phone):
    await team.ask()
    await phone.goto((await team.mail()).link("Production"))
    await phone.get_by_label("Your own words").fill("but only after 22:00")
    await phone.get_by_role("button", name="Confirm").click()
    await phone.wait_for_url("**?sent=*")
    await phone.reload()
    await expect(phone.locator("[role=status][data-receipt]")).to_contain_text("in your own words, to Q-1 was recorded")
    assert await team.events("refused") == []


async def test_a_wide_table_fits_a_phone(team, phone):
    await team.ask(context=WIDE_TABLE)
    await phone.goto((await team.mail()).link("Production"))
    assert await phone.evaluate("document.documentElement.scrollWidth") <= 360
    assert (await phone.get_by_role("cell", name="1240").bounding_box())["height"] < 40  # its row has one line


async def test_an_error_after_a_jump_to_the_context_can_be_mended_in_place(team, phone):
    await team.ask(context=f"{WIDE_TABLE}\n\n" + "A line.\n" * 400)
    await phone.goto((await team.mail()).link("Production"))
    await phone.get_by_role("link", name="The details are below").click()
    await phone.get_by_label("Your own words").fill("Wrong release")
    await phone.get_by_text("Dismiss…").click()
    await expect(phone.get_by_text("closes Q-1 for everyone")).to_be_visible()
    await phone.get_by_role("button", name="Yes, dismiss it").click()
    await expect(phone.get_by_role("alert")).to_be_in_viewport()
    await expect(phone.get_by_label("Production")).to_be_checked()
    await expect(phone.get_by_label("Your own words")).to_have_value("Wrong release")
    await phone.get_by_label("Your own words").clear()
    await phone.get_by_role("button", name="Yes, dismiss it").click()
    await expect(phone.locator("[role=status][data-receipt]")).to_contain_text("You dismissed Q-1")


@pytest.mark.usefixtures("each_database")
async def test_a_comment_that_is_sent_twice_counts_once(team):
    asked, mail = await team.ask(project="bank"), await team.mail()
    comment = await team.form_on(mail.link("Ask back…"))
    pages = await asyncio.gather(comment(comment="Why?"), comment(comment="Why?"))
    assert all(page.history[0].status_code == 303 and "as a comment" in page.text for page in pages)
    assert "And when?" in (await comment(comment="And when?")).text  # after Back
    result = await team.read(asked)
    assert (result["status"], len(result["comments"])) == ("pending", 2)


@pytest.mark.usefixtures("each_database")
async def test_a_receipt_stands_while_the_agent_picks_the_comment_up_and_until_it_replies(team):
    asked, mail = await team.ask(project="bank"), await team.mail()
    comment = await team.form_on(mail.link("Ask back…"))
    await comment(comment="Why?")

    async def shown_with(words):
        page = (await comment(comment="Why?")).text
        return words in page and page

    assert "as a comment" in await eventually(lambda: shown_with("not picked up yet"))
    await team.read(asked)
    assert "as a comment" in await shown_with("has picked the comment up")
    await team.call("send_message", questionId=asked["questionId"], text="It is Friday.")
    assert await shown_with("has changed since")


@pytest.mark.usefixtures("each_database")
async def test_an_old_form_does_not_undo_a_later_vote(team):
    asked, mail = await team.ask(project="bank"), await team.mail()
    old_vote = await team.form_on(mail.link("Production"))
    await old_vote()
    assert "Your vote</b>" in (await (await team.form_on(mail.link("Staging")))()).text
    await team.press((await team.mail(to=BEN_MAIL)).link("Production"))
    assert "has changed since" in (await old_vote()).text
    result = await team.read(asked)
    assert result["status"] == "pending"
    assert [(vote["by"], vote["value"]) for vote in result["votes"]] == [("ana", "staging"), ("ben", "production")]


async def test_late_words_are_a_comment_unless_they_are_the_answer(team):
    asked = await team.ask()
    link = (await team.mail()).link("Other…")
    first, same, other = [await team.form_on(link) for _ in range(3)]
    for send in (first, first, same):
        assert "not sent" not in (await send(text="Neither")).text
    assert "went to the agent as a comment" in (await other(text="Both")).text
    assert [comment["text"] for comment in (await team.read(asked))["comments"]] == ["Both"]


async def test_a_form_that_could_not_be_stored_can_be_sent_again(team, phone_without_script, monkeypatch):
    phone = phone_without_script
    asked = await team.ask()
    await phone.goto((await team.mail()).link("Production"))
    await phone.get_by_label("Your own words").fill("at night")

    async def fail(*_, **__):
        raise StorageError("away")

    with monkeypatch.context() as patch:
        patch.setattr(team.core.db, "write", fail)
        await phone.get_by_role("button", name="Confirm").click()
        await expect(phone.get_by_label("What you wrote")).to_have_value("at night")
    await phone.get_by_role("button", name="Try again").click()
    await expect(phone.locator("[role=status][data-receipt]")).to_be_visible()
    assert (await team.read(asked))["answer"]["text"] == "Production: at night"


async def test_a_choice_outlasts_a_comment_with_no_script(team, phone_without_script):
    phone = phone_without_script
    asked = await team.ask()
    await phone.goto((await team.mail()).link("Production"))
    await phone.get_by_label("Production").press("Enter")  # which must not answer
    await phone.get_by_text("Ask back…").click()
    await phone.get_by_label("Your question or comment").fill("Is there a backup?")
    await phone.get_by_role("button", name="Send to the agent").click()
    await expect(phone.locator("[role=status][data-receipt]")).to_contain_text("Q-1 is still open")
    await phone.get_by_role("button", name="Confirm").click()
    await expect(phone.locator(".outcome")).to_be_visible()
    assert (await team.read(asked))["answer"]["value"] == "production"


async def vote(team, person):
    asked = await team.ask(project="bank")
    card = await team.card()
    await team.people.click(card, "Production", person)
    return asked, card


async def answer_page(team):
    return (await team.mail()).link("Ask back…").partition("?")[0]


async def test_a_vote_is_shown_selected(team):
    await vote(team, ANA)
    page = await answer_page(team)
    assert 'value="1" checked' in (await team.http.get(page)).text


async def test_words_added_to_a_vote_take_it_out_of_the_tally(team):
    asked, card = await vote(team, ANA)
    page = await answer_page(team)
    assert "no longer counts" in (await (await team.form_on(page))(text="if the tests pass")).text
    await team.people.click(card, "Production", BEN)
    result = await team.read(asked)
    assert (result["status"], result["comments"][0]["text"]) == ("pending", "Production: if the tests pass")
    await eventually(lambda: "1 of 2 (ben)" in rules.shown(card))


async def test_the_vote_of_someone_who_has_left_goes_from_the_tally(team):
    asked, card = await vote(team, BEN)
    await eventually(lambda: "1 of 2 (ben)" in rules.shown(card))
    without_ben = "\n".join(line for line in TEAM.split("\n") if "UBEN" not in line).replace('"ben", ', "")
    (team.folder / "team.toml").write_text(without_ben)
    await eventually(lambda: "1 of 2" not in rules.shown(card))
    assert (await team.read(asked))["votes"] == []


async def test_slacks_modal_refuses_to_be_sent_empty(team):
    await team.ask()
    await team.people.click(await team.card(0), "Other…")
    assert (await team.people.submit())["response_action"] == "errors"


async def test_slacks_modal_takes_a_choice_with_words(team):
    both = await team.ask()
    await team.people.click(await team.card(0), "Other…")
    assert "not a plain choice" in rules.shown(team.slack.views[ANA])
    for _ in range(2):
        assert await team.people.submit("but only after 22:00", entries={"Your choice": "Production"}) == {}
    answer = (await team.read(both))["answer"]
    assert (answer["text"], answer["value"]) == ("Production: but only after 22:00", None)


async def test_slacks_modal_acts_once(team):
    ticked = await team.ask(multiple=True, irreversible=True)
    await team.people.click(await team.card(), "Other…", ticked=[0, 1])
    for _ in range(2):
        await team.people.submit("in that order")
    assert [c["text"] for c in (await team.read(ticked))["comments"]] == ["Staging, Production: in that order"]


async def test_slacks_dismiss_says_that_it_closes_for_everyone(team):
    await team.ask(multiple=True, irreversible=True)
    (dismiss,) = (element for _, element in rules.controls(await team.card()) if element["action_id"] == "dismiss")
    assert "closes Q-1 for everyone" in dismiss["confirm"]["text"]["text"]


@pytest.fixture
async def run(team):
    """A task that was sent back once, and is under review again."""
    task = {"title": "Add the index", "description": "Orders are slow.", "project": "bank"}
    run = await team.call("start_task", **task)
    await team.call("complete_task", **credentials(run), summary="Added.")
    await team.people.click(await team.card(), "Send back")
    await team.people.submit("Build it concurrently")
    again = await team.call("start_task", id=run["id"])
    await team.call("complete_task", **credentials(again), summary="Now concurrent.")
    return run


async def test_a_review_shows_its_task_with_the_earlier_note(team, run):
    card, mail = await team.card(1), await team.mail(1)
    for shown in (rules.shown(card), mail.html, (await team.http.get(mail.link("Accept"))).text):
        assert all(words in shown for words in ("Orders are slow", "Build it concurrently", "given up", "in a day"))
        assert "Remind me" not in shown


async def test_a_review_passes_on_every_note(team, run):
    card, mail = await team.card(1), await team.mail(1)
    await (await team.form_on(mail.link("Accept")))(text="Watch the locks")
    await team.people.click(card, "With a note…", BEN)
    await team.people.submit("Fine", BEN, entries={"Your choice": "Accept"})
    assert "Fine\\n\\nana (Accept): Watch the locks" in str(await team.call("get_context", taskId=run["id"]))


async def open_home(team, person):
    await team.people.event({"type": "app_home_opened", "user": person})
    return await eventually(lambda: team.slack.homes.get(person))


async def test_the_home_tab_has_only_what_waits_for_its_person(team):
    await team.ask(to="ben")
    assert "Nothing is waiting" in rules.shown(await open_home(team, ANA))


async def test_the_home_tab_follows_changes_after_a_restart(team):
    await open_home(team, ANA)
    await team.restart()
    asked = await team.ask()
    await eventually(lambda: "Staging" in rules.labels(team.slack.homes[ANA]))
    await team.call("cancel_question", questionId=asked["questionId"])
    await eventually(lambda: "Nothing is waiting" in rules.shown(team.slack.homes[ANA]))


async def test_the_home_tab_folds_no_text(team):
    await team.ask()
    await open_home(team, ANA)
    await eventually(lambda: "Staging" in rules.labels(team.slack.homes[ANA]))
    assert all(block["expand"] for block in team.slack.homes[ANA]["blocks"] if block["type"] == "section")


async def test_the_home_tab_has_pages(team):
    async with team.client() as client:
        for n in range(30):
            await client.call_tool("request_input", {"question": f"For ben {n}?", "to": "ben"})
    await team.people.click(await open_home(team, BEN), "Next", BEN)
    await eventually(lambda: "For ben 29?" in rules.shown(team.slack.homes[BEN]))
