"""A reply that is in doubt waits for its writer to say what it meant."""

import json
import re

import pytest

from storage.models import SentCopy, table_of
from tests.approvals.hooks import prompt_tool
from tests.channels.email.webhook import SECRET, asked_by_mail, post, post_with_proof, refusals, written_by
from tests.fakes.mail_clients import CLIENTS, reply_to
from tests.world import ANA_MAIL, BEN_MAIL

SIGNED = "\n\nDr. Ana Berg\nMaking things since 1999"
YES, NO = "Yes, it is only my signature", "No, send it all as my words"
TEAM = f"""
[people.ana]
email = "{ANA_MAIL}"

[people.ben]
email = "{BEN_MAIL}"

[routes.default]
ask = ["ana", "ben"]
"""


async def read_back(world, words=f"2{SIGNED}", settings=None, **question):
    asked, mail = await asked_by_mail(world, settings, **question)
    await post(world, reply_to(mail, words))
    return asked, mail, world.smtp.to(ANA_MAIL)[1]


def team_file(world):
    path = world.folder / "team.toml"
    path.write_text(TEAM)
    return {"team_file": path, "email_to": None}


@pytest.mark.usefixtures("each_database")
async def test_a_read_back_shows_the_lines_in_doubt_only_to_their_writer(world):
    asked, _, back = await read_back(world)
    assert "You chose 2. Production. Is the rest only your signature?" in back.text
    assert "Making things since 1999" in back.html
    waiting = await world.read(asked)
    assert (waiting["status"], waiting["awaitingConfirmation"]) == ("pending", [ANA_MAIL])
    assert "Making things" not in json.dumps([waiting, await world.events()])


@pytest.mark.usefixtures("each_database")
@pytest.mark.slow
async def test_a_read_back_can_be_confirmed_after_a_restart(world):
    asked, _, back = await read_back(world)
    await world.restart()
    await post(world, reply_to(back, f"Signature{SIGNED}"))
    result = await world.read(asked)
    assert (result["answer"]["value"], result["answer"]["said"]) == ("production", f"2{SIGNED}")
    assert result["awaitingConfirmation"] == []


@pytest.mark.usefixtures("each_database")
@pytest.mark.slow
async def test_a_confirmed_signature_is_remembered_until_it_is_forgotten(world):
    _, _, back = await read_back(world)
    await world.restart()
    await post(world, reply_to(back, f"Signature{SIGNED}"))

    second = await world.ask(session="second")
    await post(world, reply_to(await world.mail(2), f"1{SIGNED}"))
    assert (await world.read(second))["answer"]["value"] == "staging"
    assert "making things since 1999" in (await world.command("signatures"))[1]
    assert (await world.command("signatures", "--forget", ANA_MAIL))[0] == 0
    third = await world.ask(session="third")
    await post(world, reply_to(await world.mail(3), f"1{SIGNED}"))
    assert (await world.read(third))["awaitingConfirmation"] == [ANA_MAIL]


async def test_a_confirmation_is_read_from_any_client(world):
    await asked_by_mail(world)
    for number, client in enumerate(CLIENTS):
        asked = await world.ask(session=client)
        signed = f"\n\nTagline {number}"
        await world.settle()
        await post(world, reply_to(world.smtp.mails[-1], f"2{signed}", client))
        await post(world, reply_to(world.smtp.mails[-1], f"signature{signed}", client))
        assert ((await world.read(asked))["answer"] or {}).get("value") == "production", client


WITH_A_CONDITION = "2\n\nAna Berg\nManager approval required"


async def sent_as_words(world, words):
    asked, _, back = await read_back(world, words)
    await post(world, written_by(back.link(NO), "\n\nSent from my iPhone"))
    return asked


async def test_send_passes_all_of_it_on(world):
    words = WITH_A_CONDITION
    asked = await sent_as_words(world, words)
    answer = (await world.read(asked))["answer"]
    assert (answer["text"], answer["value"], answer["said"]) == (words, None, words)


async def test_send_remembers_no_signature(world):
    await sent_as_words(world, WITH_A_CONDITION)
    code, _, error = await world.command("signatures", "--forget", ANA_MAIL)
    assert code == 2
    assert "No signature" in error


async def read_back_with_a_page(world):
    asked, _, back = await read_back(world, settings={"public_url": "https://ask.example.test"})
    link = back.link(YES).replace("https://ask.example.test", world.url)
    return asked, link


async def test_opening_a_read_backs_page_confirms_nothing(world):
    asked, link = await read_back_with_a_page(world)
    assert "Making things since 1999" in (await world.http.get(link)).text
    assert (await world.read(asked))["status"] == "pending"


async def test_a_read_backs_page_acts_once(world):
    asked, link = await read_back_with_a_page(world)
    assert "was recorded: Production" in (await world.press(link)).text
    assert "already closed" in (await world.press(link, do="send")).text
    assert (await world.read(asked))["answer"]["value"] == "production"


async def test_a_newer_reply_retires_the_earlier_read_back(world):
    asked, mail, first = await read_back(world)
    await post(world, reply_to(mail, f"1{SIGNED}"))
    await post(world, written_by(first.link(YES)))
    assert (await world.read(asked))["status"] == "pending"
    assert await refusals(world) == ["nothing_waits"]
    await post(world, written_by(world.smtp.mails[2].link(YES)))
    assert (await world.read(asked))["answer"]["value"] == "staging"


@pytest.mark.parametrize("more", ["\nNot before Friday though", ", Not before Friday though"])
async def test_new_lines_beside_a_confirmation_are_read_back_too(world, more):
    asked, _, back = await read_back(world)
    await post(world, reply_to(back, f"signature{more}{SIGNED}"))
    again = world.smtp.mails[2]
    assert (await world.read(asked))["status"] == "pending"
    assert "Not before Friday though" in again.text
    await post(world, reply_to(again, "send"))
    assert (await world.read(asked))["answer"]["text"].endswith(more.strip())


@pytest.mark.parametrize(
    ("options", "words"), [(["Yes", "No"], "Yes"), (["Send", "Discard"], "send"), (["A", "B"], "which signature?")]
)
async def test_what_may_be_about_the_read_back_answers_nothing(world, options, words):
    asked, _, back = await read_back(world, options=options)
    await post(world, reply_to(back, words))
    assert (await world.read(asked))["status"] == "pending"
    assert await refusals(world) == ["unclear_confirmation"]
    await post(world, reply_to(world.smtp.mails[2], "signature"))
    assert (await world.read(asked))["answer"]["value"] == options[1]


async def test_an_irreversible_pick_needs_confirm_in_the_first_reply(world):
    asked, mail, explanation = await read_back(world, irreversible=True)
    assert "needs the word “confirm”" in explanation.text
    await post_with_proof(world, mail, f"2 confirm{SIGNED}")
    await post(world, reply_to(world.smtp.mails[-1], "signature"))
    assert (await world.read(asked))["answer"]["value"] == "production"


async def test_an_approval_is_allowed_only_once_the_signature_is_confirmed(world):
    await world.with_email(inbound_secret=SECRET).start()
    call = await world.held(prompt_tool(world))
    await post(world, reply_to(await world.mail(), "1\n\nAna Berg\nHead of Ops\n+1 555 0100"))
    assert not call.done()
    await post(world, reply_to(await world.mail(1), "signature"))
    assert (await call)["behavior"] == "allow"


async def test_no_default_applies_while_a_reply_waits(world):
    asked, _, _ = await read_back(world, expiresInSeconds=600, defaultOption="staging")
    await world.pass_time(606)
    result = await world.read(asked)
    assert result["status"] == "expired"
    assert f"a reply from {ANA_MAIL} was still waiting" in result["next"]


async def test_under_a_quorum_the_vote_counts_from_when_it_was_written(world):
    asked, mail = await asked_by_mail(world, team_file(world), quorum=2)
    await post(world, reply_to(mail, "1"))
    await post(world, reply_to(mail, f"2{SIGNED}"))
    written_at = (await world.events("read_back"))[0]["at"]
    await post(world, reply_to(await world.mail(to=BEN_MAIL), "1"))
    assert [vote["by"] for vote in (await world.read(asked))["votes"]] == ["ben"]  # she has taken hers back
    await world.pass_time(120)
    await post(world, reply_to(world.smtp.to(ANA_MAIL)[-1], "signature"))
    result = await world.read(asked)
    assert result["votes"][-1]["value"] == "production"
    assert result["votes"][-1]["at"][:18] == written_at[:18]
    assert result["awaitingConfirmation"] == []


async def test_an_answer_on_another_surface_replaces_the_reply_that_waits(world):
    asked, mail, back = await read_back(world, settings=team_file(world), quorum=2)
    await world.press(f"{world.url}/a/{mail.token}?o=0")
    await post(world, reply_to(back, "signature"))
    result = await world.read(asked)
    assert [vote["value"] for vote in result["votes"]] == ["staging"]
    assert result["awaitingConfirmation"] == []


@pytest.mark.parametrize("words", ["OOO until Monday.", "Ihre Anfrage wurde unter der Nummer 4821 erfasst."])
async def test_an_unmarked_responder_leaves_a_waiting_pick_alone(world, words):
    asked, mail = await asked_by_mail(world)
    await post(world, reply_to(mail, words, "no quote"))
    await post(world, reply_to(mail, f"2{SIGNED}"))
    back = world.smtp.mails[2]
    await post(world, reply_to(back, words, "no quote"))
    await post(world, reply_to(back, "signature"))
    assert (await world.read(asked))["answer"]["value"] == "production"


async def test_words_with_no_sign_of_a_person_go_on_once_they_are_confirmed(world):
    asked, mail = await asked_by_mail(world)
    await post(world, reply_to(mail, "Ask me again after lunch.", "no quote"))
    await post(world, written_by(world.smtp.mails[1].link("Send as the answer")))
    assert (await world.read(asked))["answer"]["text"] == "Ask me again after lunch."


async def test_a_responder_whose_mail_holds_a_pick_gets_few_read_backs(world):
    asked, _ = await asked_by_mail(world)
    for number, mail in enumerate(world.smtp.mails):  # the list grows as it is answered
        assert number < 7
        await post(world, reply_to(mail, f"Ticket {number}. Your place in the queue:\n1", "no quote"))
    assert (await world.read(asked))["status"] == "pending"


async def asked_of_the_team(world):
    return await asked_by_mail(world, team_file(world))


def told_to_ana(world):
    """The first sentence of each mail that she got after the card."""
    return [re.search(r"\n\n(.*?\.)", each.text)[1] for each in world.smtp.to(ANA_MAIL)[1:]]


async def test_a_mailto_mail_offers_what_a_page_does(world):
    _, mail = await asked_of_the_team(world)
    assert [label for label, _ in mail.links[2:]] == ["Other…", "Dismiss", "Remind me later", "Hand to…", "ben"]


async def test_a_mailto_mail_can_snooze(world):
    _, mail = await asked_of_the_team(world)
    await post(world, written_by(mail.link("Remind me later"), SIGNED))
    assert told_to_ana(world) == ["You will be reminded of Q-1 in an hour."]


async def test_a_mailto_mail_can_hand_over(world):
    _, mail = await asked_of_the_team(world)
    await post(world, written_by(mail.link("Hand to…")))
    await post(world, written_by(mail.link("ben"), SIGNED))
    assert told_to_ana(world) == ["Q-1 can be handed to: ben.", "Q-1 was handed to ben."]


async def test_a_mailto_mail_can_dismiss(world):
    asked, mail = await asked_of_the_team(world)
    await post(world, written_by(mail.link("Dismiss"), SIGNED))
    await post(world, written_by(world.smtp.to(ANA_MAIL)[-1].link(YES), SIGNED))
    assert (await world.read(asked))["status"] == "declined"


async def remove_copies(world):
    """Delete the stored copies of sent mail, and return their texts."""
    statement = table_of(SentCopy).delete().returning(SentCopy.texts)
    return await world.core.write(lambda tx: tx.conn.execute(statement).all())


async def test_a_stored_copy_holds_no_token(world):
    _, mail = await asked_by_mail(world)
    stored = await remove_copies(world)
    assert "Where should" in str(stored)
    assert mail.token not in str(stored)


async def test_a_card_without_a_stored_copy_still_answers(world):
    asked, mail = await asked_by_mail(world)
    await remove_copies(world)
    await post(world, reply_to(mail, "2", "outlook html"))
    assert (await world.read(asked))["answer"]["value"] == "production"


async def test_a_note_that_asks_whom_to_hand_it_to_has_their_links(world):
    _, mail = await asked_of_the_team(world)
    await post(world, written_by(mail.link("Hand to…")))
    assert "ben" in [label for label, _ in world.smtp.to(ANA_MAIL)[-1].links]


async def test_words_beside_a_hand_over_are_a_comment(world):
    asked, mail = await asked_of_the_team(world)
    await post(world, reply_to(mail, "/hand Ben, he knows the cluster"))
    assert told_to_ana(world) == ["Q-1 was handed to ben."]
    assert [each["text"] for each in (await world.read(asked))["comments"]] == ["he knows the cluster"]
