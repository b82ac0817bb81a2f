"""A mail and a click or a message in Slack, by one person, that are against each other."""

from email.utils import formatdate

import pytest

from tests.approvals.test_approvals import approve
from tests.channels.email.webhook import SECRET, post
from tests.fakes.mail_clients import reply_to
from tests.fakes.slack import BEN
from tests.questions import teams

PAIR = """
people.ana = {slack = "UANA", email = "ana@example.test"}
people.ben.slack = "UBEN"
routes.default = {ask = ["ana", "ben"], slack_channel = "C1", quorum = 2}
"""


@pytest.fixture
async def asked(world):
    """Give the card, and Ana's mail."""
    await teams.start(world, PAIR, inbound_secret=SECRET)
    await approve(world, callId="one")
    return await world.card(), await world.mail()


def from_a_slow_clock(world, mail, words):
    return reply_to(mail, words, headers={"Date": formatdate(world.clock() - 90)})


@pytest.mark.parametrize(("words", "decided"), [("STOP, do not deploy", "pending"), ("2", "deny")])
async def test_a_mailed_no_counts_whatever_its_date(world, asked, words, decided):
    card, mail = asked
    await world.people.click(card, "Allow")
    bens_click = world.people.click_payload(card, "Allow", BEN)
    await post(world, from_a_slow_clock(world, mail, words))
    await world.people.deliver("interactive", bens_click)
    assert (await approve(world, callId="one"))["decision"] == decided


async def test_each_mailed_allow_that_is_refused_for_its_date_gets_a_note(world, asked):
    card, mail = asked
    await world.people.reply(card, "is the migration in?")
    for _ in range(2):
        await post(world, from_a_slow_clock(world, mail, "1"))
    assert sum("was not taken" in each.text for each in world.smtp.mails) == 2
    assert (await approve(world, callId="one"))["votes"] == []


async def test_a_pick_that_waits_for_its_read_back_does_not_outlast_a_stop(world, asked):
    card, mail = asked
    await post(world, from_a_slow_clock(world, mail, "1\n\nDr. Ana Berg\nMaking things since 1999"))
    read_back = await world.mail(1)
    await world.people.reply(card, "stop")
    await post(world, reply_to(read_back, "signature"))
    assert (await approve(world, callId="one"))["votes"] == []
    assert "was not taken" in world.smtp.mails[-1].text
