"""On a verified route, nothing that comes by mail counts without proof of its sender."""

import re
from email.utils import formatdate

import pytest

from tests.access.test_proof import dns, page_of, status
from tests.approvals.test_approvals import NPM_TEST, approve, grant
from tests.channels.email.webhook import post, written_by
from tests.delivery.company import IN_CHANNEL, SHIP, start, team
from tests.fakes import slack_rules as rules
from tests.fakes.mail_clients import reply_to
from tests.fakes.slack import ANA, BEN
from tests.questions.teams import edit
from tests.sessions.hooks import Session, states
from tests.world import ANA_MAIL, eventually

__all__ = ["dns"]
slow = pytest.mark.slow
VERIFIED = "verified = true"
FORMS = [
    {"o": 0},
    {"o": 1},
    {"do": "words", "text": "Fine"},
    {"do": "comment", "comment": "Use the other account"},
    {"do": "dismiss"},
    {"do": "later"},
    {"do": "hand", "to": "ben"},
]


async def ask(world, *route, settings=None, **question):
    await start(world, IN_CHANNEL, VERIFIED, *route, **settings or {})
    return await world.ask(**SHIP | question), await world.mail()


async def what_happened(world):
    quiet_ones = {"asked", "delivered", "park", "refused", "read_back"}
    return [
        event["type"] for event in await world.events() if "questionId" in event and event["type"] not in quiet_ones
    ]


async def answer_the_read_back(world, words):
    read_back = world.smtp.to(ANA_MAIL)[-1]
    assert "Did you write this?" in read_back.text
    await post(world, reply_to(read_back, words))


async def test_a_forwarded_mails_page_does_nothing(world):
    _, mail = await ask(world, expiresInSeconds=7200, defaultOption="Ship")
    for form in FORMS:
        page = await world.press(page_of(world, mail, ""), **form)
        assert (page.status_code, "Mail me a sign-in link" in page.text) == (403, True)
    assert await what_happened(world) == []


@slow
async def test_a_reply_to_a_forwarded_mail_leaves_the_default(world):
    _, mail = await ask(world, expiresInSeconds=7200, defaultOption="Ship")
    await post(world, reply_to(mail, "2", headers={"From": "bo@example.test"}))
    assert await what_happened(world) == []


@slow
async def test_a_signed_in_browser_answers_with_no_second_step(world, phone):
    asked, mail = await ask(world)
    await phone.goto(page_of(world, mail, "?o=1"))
    assert await phone.get_by_role("button").all_inner_texts() == ["Mail me a sign-in link"]
    await phone.get_by_role("button").click()
    await phone.goto(re.search(r"http\S+", (await world.mail(1)).text)[0])
    await phone.get_by_role("button", name="Continue as ana").click()
    await phone.get_by_role("button", name="Confirm").click()
    await phone.get_by_text("was recorded").wait_for()
    assert (await world.read(asked))["answer"]["text"] == "Stop"


@pytest.mark.parametrize(
    ("words", "event"),
    [
        ("1", "answered"),
        pytest.param("2", "answered", marks=slow),
        pytest.param("/dismiss", "declined", marks=slow),
        pytest.param("/hand ben", "escalated", marks=slow),
        pytest.param("Use the other account", "commented", marks=slow),
    ],
)
async def test_a_reply_counts_only_when_it_is_sent_again_to_its_read_back(world, words, event):
    _, mail = await ask(world)
    await post(world, reply_to(mail, words))
    await post(world, reply_to(mail, words))  # whoever forged the first can do that too
    assert await what_happened(world) == []
    await answer_the_read_back(world, words)
    assert event in await what_happened(world)


@slow
async def test_an_unproven_snooze_stops_no_reminder(world):
    _, mail = await ask(world, 'remind_every = "10m"')
    await post(world, reply_to(mail, "/later"))
    await world.pass_time(601)
    assert (await world.events("reminded"))[0]["people"] == ["ana", "ben"]


@slow
@pytest.mark.parametrize("words", ["1", "Which account?"])
async def test_dkim_proves_a_reply_at_once(world, dns, words):
    asked, mail = await ask(world, settings={"dns_server": dns.address})
    await post(world, dns.sign(reply_to(mail, words)))
    result = await world.read(asked)
    assert result["answer"] or result["comments"]


@slow
async def test_own_words_stay_the_answer_through_their_read_back(world):
    asked, mail = await ask(world)
    await post(world, written_by(mail.link("Other…"), "Ship on Monday"))
    await answer_the_read_back(world, "Ship on Monday")
    assert (await world.read(asked))["answer"]["text"] == "Ship on Monday"


@slow
@pytest.mark.parametrize(("forged", "said"), [("2", "No"), ("1", "yes"), ("1", "no")])
async def test_a_yes_or_no_about_the_read_back_chooses_nothing(world, forged, said):
    asked, mail = await ask(world, options=["Yes", "No"])
    await post(world, reply_to(mail, forged))
    for _ in range(2):
        await answer_the_read_back(world, said)
    assert await status(world, asked) == "pending"


@slow
async def test_a_conversation_does_not_run_out_of_read_backs(world):
    asked, mail = await ask(world)
    for number in range(7):
        await post(world, reply_to(mail, f"What about server {number}?"))
        await answer_the_read_back(world, f"What about server {number}?")
    assert len((await world.read(asked))["comments"]) == 7


@slow
async def test_a_vote_that_its_owner_may_have_taken_back_closes_nothing(world):
    asked, mail = await ask(world, "quorum = 2")
    card = await world.card()
    await world.people.click(card, "Ship", ANA)
    await post(world, reply_to(mail, "Wait, not yet"))
    await eventually(lambda: "The vote of ana is on hold" in rules.shown(card))
    await world.people.click(card, "Ship", BEN)
    assert await status(world, asked) == "pending"
    await world.people.click(card, "Ship", ANA)
    assert await status(world, asked) == "answered"


@slow
async def test_proving_a_mailed_vote_does_not_repeat_it_after_an_objection(world):
    asked, mail = await ask(world, "quorum = 2")
    card = await world.card()
    await world.people.click(card, "Ship", BEN)
    await post(world, reply_to(mail, "1", headers={"Date": formatdate(world.clock() - 5)}))
    await world.people.reply(card, "wait, do not ship")
    await answer_the_read_back(world, "1")
    assert await status(world, asked) == "pending"
    assert "was not taken" in world.smtp.to(ANA_MAIL)[-1].text

    await world.pass_time(2)
    await post(world, reply_to(mail, "1", headers={"Date": formatdate(world.clock())}))
    await answer_the_read_back(world, "1")
    assert await status(world, asked) == "answered"


@slow
async def test_a_comment_on_an_irreversible_question_needs_no_confirm(world):
    asked, mail = await ask(world, irreversible=True)
    await post(world, reply_to(mail, "Which account?"))
    await answer_the_read_back(world, "Which account?")
    (comment,) = (await world.read(asked))["comments"]
    assert "unproven" not in comment


@slow
@pytest.mark.usefixtures("each_database")
async def test_a_grant_ends_only_with_proof(world):
    await start(world, IN_CHANNEL, VERIFIED)
    await grant(world)
    mail = await world.mail()
    assert (await world.press(page_of(world, mail, ""), do="revoke")).status_code == 403
    await post(world, reply_to(mail, "Stop, no more of these"))
    assert (await approve(world, NPM_TEST))["decision"] == "allow"
    await answer_the_read_back(world, "Stop, no more of these")
    assert (await approve(world, NPM_TEST))["decision"] == "deny"


@slow
async def test_a_reply_to_a_notice_needs_proof(world):
    await start(world, IN_CHANNEL, VERIFIED)
    await world.call("send_message", text="The build is green.")
    await post(world, reply_to(await world.mail(), "Then push it"))
    assert await world.events("commented") == []
    assert "still open" not in world.smtp.to(ANA_MAIL)[-1].text
    await answer_the_read_back(world, "Then push it")
    assert len(await world.events("commented")) == 1


@slow
async def test_a_session_is_not_stopped_from_a_forwarded_mail(world):
    await start(world, IN_CHANNEL, VERIFIED)
    session = Session(world)
    await session.report("start")
    await session.ask(**SHIP)
    page = await world.press(page_of(world, await world.mail(), ""), do="stop")
    assert (page.status_code, await states(world)) == (403, ["waiting"])


@slow
@pytest.mark.parametrize(("then", "now"), [(VERIFIED, ""), ("", VERIFIED)])
async def test_the_stricter_of_the_route_then_and_now_holds(world, then, now):
    await start(world, IN_CHANNEL, then)
    asked = await world.ask()
    mail = await world.mail()
    await edit(world, team(IN_CHANNEL, now))
    await world.press(page_of(world, mail))
    await post(world, reply_to(mail, "1"))
    assert await status(world, asked) == "pending"
