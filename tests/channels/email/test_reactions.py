"""Outlook's reaction is never taken, in any language."""

import pytest

from channels.email.inbound import parse
from tests.channels.email.reading import invoice
from tests.channels.email.webhook import asked_by_mail, post, refusals
from tests.fakes.mail_clients import OUTLOOK_HTML, reply_to
from tests.fakes.reply_cases import as_mail

LINES = [
    "[like]\tAna Berg reagierte auf Ihre Nachricht:",
    "[like]  Ana Berg a réagi à votre message\xa0:",
    "[heart] Ana Berg reaccionó a su mensaje:",
    "[celebrate] Berg, Ana heeft gereageerd op uw bericht:",
    "[laugh] Ana Berg さんがメッセージにリアクションしました：",
    "[0] Ana Berg reacted to your message:",
    "[Gefällt mir] Ana Berg hat auf Ihre Nachricht\nreagiert:",
    "[beğen] Ana Berg iletinize tepki verdi:",
    "👍 Ana Berg reageerde op uw bericht:",
    "Ana Berg ha reaccionado a tu mensaje:",
    "[like] Ana Berg a réagi à votre message :\n\nThis mail is confidential.",
]


@pytest.mark.parametrize("line", LINES[:4])
async def test_a_reaction_does_not_reach_the_agent(world, line):
    asked, mail = await asked_by_mail(world, options=None)
    await post(world, reply_to(mail, line, "danish outlook"))
    result = await world.read(asked)
    assert (result["status"], result["awaitingConfirmation"]) == ("pending", [])
    assert await refusals(world) == ["reaction"]


@pytest.mark.parametrize("client", ["danish outlook", "outlook html", "no quote"])
@pytest.mark.parametrize("line", LINES)
def test_a_reaction_is_known_by_its_line(line, client):
    assert parse.parse(reply_to(invoice().mail, line, client).as_bytes()).kind == "reaction"


@pytest.mark.parametrize(
    "picture",
    ['<img src="https://cdn.example.test/assets/reaction/like.png">', '<img alt="like" src="cid:1">', '<img alt="0">'],
)
def test_a_reaction_is_known_by_its_picture_below_long_styles(picture):
    styles = "<title>askbridge</title><style>" + "p{margin:0}" * 2_000 + "</style>"
    html = f"{styles}<table><tr><td>{picture}</td><td><b>A. B.</b> tykkäsi viestistäsi:</td></tr></table>{OUTLOOK_HTML}"
    assert parse.parse(as_mail({"html": html}, invoice().mail).as_bytes()).kind == "reaction"


@pytest.mark.parametrize(
    "words",
    [
        "[urgent] see my notes below:",
        "Ana Berg approves this:",
        "Ben reacted to your message:\nhe says no",
        "[like] the first one, but wait",
        "2\n\n________\nFrom: Ana Berg <ana@example.test>\n\n[like] Ana Berg reacted to your message:",
    ],
)
def test_words_that_only_look_like_a_reaction_are_a_persons(words):
    assert parse.parse(reply_to(invoice().mail, words, "danish outlook").as_bytes()).kind == "person"
