"""Quiet hours and digests."""

from datetime import UTC, datetime

from tests.fakes import slack_rules as rules
from tests.questions.teams import start

SLEEPER = """
[people.ana]
slack = "UANA"
email = "ana@example.test"
timezone = "Europe/Lisbon"
quiet = "22:00-07:00"
digest_at = "09:00"
[routes.default]
ask = ["ana"]
"""


def set_clock(world, *moment):
    world.ahead += datetime(*moment, tzinfo=UTC).timestamp() - world.clock()


async def start_in_quiet_hours(world):
    set_clock(world, 2027, 3, 27, 23, 0)  # the clocks go forward that night, so 07:00 is 06:00 UTC
    await start(world, SLEEPER)


async def test_a_normal_question_waits_out_quiet_hours(world):
    await start_in_quiet_hours(world)
    normal = await world.ask(urgency="normal")
    await world.ask(question="Blocking?")
    await world.pass_time(7 * 3600 - 120)
    assert "goes out at 2027-03-28T06:00" in normal["next"]
    assert len(world.slack.cards()) == 1
    assert len(world.smtp.mails) == 1
    await world.pass_time(121)
    assert (rules.live_markup(await world.card(1)), len(world.smtp.mails)) == ([], 2)


async def test_a_blocking_question_goes_out_in_quiet_hours(world):
    await start_in_quiet_hours(world)
    await world.ask()
    await world.settle()
    assert len(world.slack.cards()) == 1
    assert len(world.smtp.mails) == 1


async def digest_of_three(world):
    """Ask three low questions, withdraw the last, and wait for the digest."""
    set_clock(world, 2027, 1, 5, 12, 0)
    await start(world, SLEEPER)
    asked = [await world.ask(question=f"Item {number}?", urgency="low") for number in range(3)]
    await world.call("cancel_question", questionId=asked[2]["questionId"])
    await world.pass_time(21 * 3600 + 1)
    (digest,) = world.slack.cards()
    (mail,) = world.smtp.mails
    return asked, digest, mail


async def test_low_questions_that_are_still_open_arrive_as_one_digest(world):
    _, digest, mail = await digest_of_three(world)
    assert "Item 1?" in mail.text
    assert "Item 2?" not in mail.text + rules.shown(digest)


async def test_each_question_of_a_digest_can_be_answered(world):
    asked, digest, mail = await digest_of_three(world)
    await world.people.click(digest, "Production", nth=1)
    await world.press(mail.link("Staging"))
    assert [(await world.read(each))["answer"]["value"] for each in asked[:2]] == ["staging", "production"]
    assert (await world.settled(digest)).count("✅") == 2
