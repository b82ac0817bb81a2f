"""A reply may quote any of our mails, or a whole thread. None of it is the person's, or may be learned."""

from dataclasses import replace
from pathlib import Path

import pytest

from channels.email import compose, copies
from channels.email.inbound import parse, quotes
from channels.email.settings import EmailSettings
from channels.values import Card, Note, ReadBack
from storage.queries.replies import sent_copies
from tests.channels.email.quoting import ATTRIBUTION, HEADERS, PLAN, SHAPES, reply
from tests.channels.email.reading import TOKEN, deploy
from tests.channels.email.webhook import asked_by_mail, post
from tests.fakes.mail_clients import as_html, marked, reply_to
from tests.fakes.reply_cases import as_mail
from tests.fakes.smtp import Mail

SIGNATURE = "Making things since 1999"
OTHER_NOTE = "Sent by askbridge.\n\nYour vote on the budget was counted.\n\naskbridge reference ab-" + "b" * 26
HER_ATTRIBUTION = "On Mon, Dec 28, 2026 at 2:30 PM Ana Berg <ana@example.com> wrote:"
HER_HEADERS = (
    "From: Ana Berg <ana@example.com>\nSent: Monday, December 28, 2026 2:30 PM\n"
    f"To: askbridge <asks+{TOKEN}@example.com>\nSubject: RE: SUBJECT"
)


class Thread:
    """A card, the notes that followed it, and what was heard from its recipient."""

    def __init__(self, heard=()):
        self.card = deploy(context=PLAN)
        self.sent = replace(self.card.sent, heard=heard)

    def note(self, text="", *, kept=True, **more):
        settings = EmailSettings(
            "asks@example.com", "https://ask.example.test", Path(), public=True, inbound_secret="s"
        )
        card = Card(id="c", address="ana@example.com", prompts=(self.card.prompt,), tokens=(TOKEN,))
        message = compose.note_mail(settings, card, Note(id="n", text=text, **more), 0)
        if kept:
            self.sent = replace(self.sent, copies=[*self.sent.copies, *copies.of_mail(message, [TOKEN])])
        return Mail(message.as_bytes())

    def read(self, reply):
        if isinstance(reply, str):
            subtype = "html" if reply.startswith("<") else "plain"
            body = reply.replace("SUBJECT", str(self.card.mail["Subject"]))
            raw = f"Content-Type: text/{subtype}\n\n{body}".encode()
        else:
            raw = reply.as_bytes()
        return quotes.theirs(parse.parse(raw), self.sent)


def learnable(theirs):
    return [line for line in theirs.text.split("\n") if line and line not in theirs.never_learned]


def nested(style, mails, words):
    """Quote each mail below a reply of hers, the latest first."""
    body = ""
    for mail, said in zip(mails, words, strict=True):
        if style == "marked":
            below = f"\n{HER_ATTRIBUTION}\n{marked(body)}" if body else ""
            body = f"{said}\n\n{ATTRIBUTION}\n{marked(mail.text + below)}"
        elif style == "unmarked":
            below = f"\n________\n{HER_HEADERS}\n\n{body}" if body else ""
            body = f"{said}\n\n________\n{HEADERS}\n\n{mail.text}{below}"
        else:
            below = f"{as_html(HER_ATTRIBUTION)}<blockquote>{body}</blockquote>" if body else ""
            body = f"{as_html(said)}{as_html(ATTRIBUTION)}<blockquote>{mail.html}{below}</blockquote>"
    return body


STYLES = ["marked", "unmarked", "html"]


async def test_a_pick_above_a_thread_of_many_notes_is_taken_at_once(world):
    asked, card = await asked_by_mail(world)
    for words in ("7", f"1\n\n{SIGNATURE}", f"2\n\n{SIGNATURE}", "8"):
        await post(world, reply_to(card, words))
    thread = "".join(f"\n\n{ATTRIBUTION}\n{marked(mail.text)}" for mail in reversed(world.smtp.mails))
    assert len(world.smtp.mails) > 3
    await post(world, reply_to(world.smtp.mails[-1], f"2{thread}", "no quote", {"In-Reply-To": card["Message-ID"]}))
    assert (await world.read(asked))["answer"]["said"] == "2"


async def agents_reply(world, card, asked, number):
    await post(world, reply_to(card, f"What about part {number}?"))
    await world.call(
        "send_message", questionId=asked["questionId"], text=f"Part {number}:\n\n- keep it\n- drop the rest"
    )
    await world.settle()
    return world.smtp.mails[-1]


@pytest.mark.parametrize("style", ["marked", "html"])
async def test_a_pick_above_a_whole_exchange_is_taken_at_once(world, style):
    asked, card = await asked_by_mail(world)
    messages = [await agents_reply(world, card, asked, number) for number in range(5)]
    words = [*(f"What about part {number}?" for number in range(5)), "2"]
    body = nested(style, [card, *messages], words).replace("ana@example.com", card["To"])
    await post(world, as_mail({}, messages[-1], (None, body) if style == "html" else (body, None)))
    assert (await world.read(asked))["answer"]["said"] == "2"


async def test_a_pick_beside_a_line_deleted_from_an_agents_message_is_read_back(world):
    asked, card = await asked_by_mail(world)
    message = await agents_reply(world, card, asked, 1)
    await post(world, reply(message, "only html", html=[("<li>- drop the rest</li>", "")]))
    assert "[Removed from the quote: - drop the rest]" in world.smtp.mails[-1].text


async def test_confirming_a_pick_does_not_teach_the_note_that_it_quoted(world):
    asked, card = await asked_by_mail(world)
    await post(world, reply_to(card, f"2\n\n{SIGNATURE}\n\n{ATTRIBUTION}\n{marked(OTHER_NOTE)}", "no quote"))
    await post(world, reply_to(world.smtp.mails[-1], "signature"))
    assert (await world.read(asked))["answer"]["value"] == "production"
    learned = (await world.command("signatures"))[1]
    assert SIGNATURE.lower() in learned
    assert "budget" not in learned


@pytest.mark.parametrize("style", STYLES)
def test_a_thread_of_sixty_mails_has_no_new_words(style):
    words = [f"What about part {number}?" for number in range(60)]
    thread = Thread(heard=words)
    notes = [thread.note(f"Part {number} is done, and took {number * 7} minutes.") for number in range(60)]
    assert thread.read(nested(style, [thread.card.mail, *notes], [*words, "2"])).text == "2"


@pytest.mark.parametrize("style", STYLES)
def test_an_edit_deep_in_a_thread_is_noticed(style):
    thread = Thread(heard=["Why?"])
    body = nested(style, [thread.card.mail, *(thread.note(f"Note {n}") for n in range(5))], [*["Why?"] * 5, "2"])
    assert thread.read(body.replace("- restart the workers", "")).text.endswith("- restart the workers]")


@pytest.mark.parametrize("style", STYLES)
def test_an_earlier_reply_that_never_came_is_quoted_words(style):
    thread = Thread()
    assert (
        thread.read(nested(style, [thread.card.mail, thread.note("Noted.")], ["1", "Hello?"])).text == "Hello?\n\n> 1"
    )


@pytest.mark.parametrize("style", STYLES)
def test_words_added_to_an_earlier_reply_are_theirs(style):
    thread = Thread(heard=["Why?"])
    body = nested(style, [thread.card.mail, thread.note("Noted.")], ["Why?\nnot before Friday", "2"])
    assert thread.read(body).text == "2\n\n> not before Friday"


@pytest.mark.parametrize("style", STYLES)
def test_a_signature_that_an_earlier_reply_also_has_counts_once(style):
    thread = Thread(heard=["Why?"])
    body = nested(style, [thread.card.mail, thread.note("Noted.")], [f"Why?\n{SIGNATURE}", f"2\n{SIGNATURE}"])
    assert thread.read(body).text == f"2\n{SIGNATURE}"


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "edits",
    [[], [(r"Sent by askbridge[^<\n]*", "")], [(r"askbridge reference [\w-]+", "")]],
    ids=["whole", "no first line", "no last line"],
)
def test_a_note_whose_copy_was_dropped_is_never_learned(shape, edits):
    thread = Thread()
    note = thread.note("Your vote was counted.", kept=False)
    theirs = thread.read(reply(note, shape, f"2\n\n{SIGNATURE}", text=edits, html=edits))
    assert "Your vote was counted." in theirs.text
    assert learnable(theirs) == ["2", SIGNATURE]


def test_a_snippet_of_a_note_whose_copy_was_dropped_is_never_learned():
    theirs = Thread().read(f"> Your vote was counted.\n\n2\n\n{SIGNATURE}")
    assert learnable(theirs) == ["2", SIGNATURE]


def test_a_line_of_ours_that_was_pasted_is_never_learned():
    assert learnable(Thread().read("2\n\n- restart the workers")) == ["2"]


def test_another_questions_subject_is_never_learned():
    thread = Thread()
    theirs = thread.read(reply_to(thread.card.mail, "2", headers={"Subject": "Re: [EXT] [Q-7] Pay the invoice?"}))
    assert learnable(theirs) == ["2", "[EXT]"]


@pytest.mark.parametrize("shape", SHAPES)
def test_an_edit_is_never_learned(shape):
    thread = Thread()
    edits = [("- restart the workers", ""), ("x = 3", "x + 3"), ("Steps", "<s>Steps</s>")]
    assert learnable(thread.read(reply(thread.card.mail, shape, text=edits[:2], html=edits))) == ["2"]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_signature_that_a_read_back_has_shown_may_still_be_learned(shape):
    thread = Thread()
    waiting = ReadBack(
        id="abcdefgh", said="2", chosen="2", rest=(SIGNATURE,), signature_word="signature", send_word="send"
    )
    theirs = thread.read(reply(thread.note(read_back=waiting), shape, f"1\n\n{SIGNATURE}"))
    assert learnable(theirs) == ["1", SIGNATURE]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_gateways_lines_around_our_mail_may_be_learned(shape):
    thread = Thread()
    text = [(r"\A", "CAUTION: external\n"), (r"\Z", "\nReference 17: no virus")]
    html = [(r"\A", "<p>CAUTION: external</p>"), (r"\Z", "<p>Reference 17: no virus</p>")]
    assert thread.read(reply(thread.card.mail, shape, text=text, html=html)).never_learned == frozenset()


async def test_a_mail_that_is_sent_again_is_not_the_next_to_be_dropped(world, monkeypatch):
    monkeypatch.setattr(sent_copies, "KEPT", 3)
    await asked_by_mail(world)

    def send(tx):
        delivery_id = tx.conn.exec_driver_sql("select delivery_id from sent_copies").scalar()
        for text in "abac":
            sent_copies.add(tx.conn, delivery_id, [text], is_card=False)
        return [copy.texts for copy in sent_copies.of_delivery(tx.conn, delivery_id)]

    assert (await world.core.write(send))[1:] == [["a"], ["c"]]
