"""What Slack refuses."""

import pytest

from tests.fakes import slack_rules as rules
from tests.fakes.slack import ANA, CHANNEL
from tests.questions.test_files import upload
from tests.world import eventually


@pytest.mark.parametrize("faults", [["file_type_not_allowed"], ["internal_error", "file_type_not_allowed"]])
async def test_an_upload_that_is_refused_is_a_visible_failure(world, faults):
    await world.with_slack().start()
    world.slack.fail("files.completeUploadExternal", *faults)
    await world.ask(attachments=[(await upload(world))["id"]])
    card = await world.card()
    await world.pass_time(61)
    assert "does not allow this type of file" in rules.shown(world.slack.thread(card)[0])
    assert len(await world.events("upload_failed")) == 1


async def test_an_upload_that_fails_in_passing_is_tried_again(world):
    await world.with_slack().start()
    world.slack.fail("files.completeUploadExternal", "file_update_failed")
    await world.ask(attachments=[(await upload(world))["id"]])
    card = await world.card()
    await world.pass_time(61)
    assert len(world.slack.files_in(card)) == 1


async def test_a_card_in_an_archived_channel_is_given_up(world):
    await world.with_slack().start()
    asked = await world.ask()
    await world.card()
    world.slack.channels[CHANNEL]["is_archived"] = True
    await world.call("cancel_question", questionId=asked["questionId"])
    await world.settle()
    assert "cannot be redrawn" in (await world.read(asked))["deliveries"][0]["error"]
    assert "askbridge_outbox_size 0.0" in (await world.rest("GET", "/metrics")).text


@pytest.mark.parametrize("letter", ["語", "😀", "<"])
async def test_the_largest_question_opens_in_every_view(world, letter):
    await world.with_slack().start()
    options = [f"{n}{letter * 60}" for n in range(25)]
    fields = [{"name": f"f{n}", "type": "choice", "options": options, "description": letter * 300} for n in range(20)]
    for nth in range(6):
        asked = await world.ask(question=f"{nth}{letter * 1_900}", context=letter * 50_000, options=None, fields=fields)
        assert asked.get("status") == "pending", asked
    card = await world.card()
    for label in rules.labels(card):
        if label.startswith(("Read", "Fill")):
            world.slack.views.clear()
            await world.people.click(card, label)
            assert ANA in world.slack.views
    await world.people.event({"type": "app_home_opened", "user": ANA, "tab": "home"})
    await eventually(lambda: world.slack.homes)


async def test_an_optional_choice_can_be_cleared(world):
    await world.with_slack().start()
    fields = [{"name": "remote", "type": "boolean", "default": True, "required": False}]
    asked = await world.ask(options=None, fields=fields)
    card = await world.card()
    await world.people.click(card, next(label for label in rules.labels(card) if label.startswith(("Edit", "Fill"))))
    await world.people.submit(entries={"remote": "Not set"})
    assert (await world.read(asked))["answer"]["fields"] == {"remote": None}
