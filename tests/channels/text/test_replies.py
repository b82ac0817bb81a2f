"""The rule for typed replies."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from channels.text.mail_lines import Writer
from channels.text.picks import markers
from channels.text.replies import read_chat, read_mail
from channels.text.signatures import line_key
from channels.values import Option, Prompt

ANA = ["Ana Berg", "ana@example.test"]
LEGAL = (
    "This email is confidential and intended only for the addressee. If you received it in error, notify the sender."
)
SIGNATURES = [
    "",
    "\n\nThanks,\nAna",
    "\n\nThanks, Ana",
    "\nCheers\nAna B.",
    "\n\n-Ana",
    "\n\nSent from my iPhone",
    "\n\nGet Outlook for iOS<https://aka.test/o0ukef>",
    "\n\nVon meinem iPhone gesendet",
]
UNKNOWN_SIGNATURES = [
    "\n\nAna Berg\nHead of Ops, Acme\n+1 555 0100",
    "\n\nMit freundlichen Grüßen\n\nAna Berg\nAcme GmbH\nHauptstraße 12, 10115 Berlin\nTel. +49 30 123456",
    "\n\nDr. Ana Berg\nBook a meeting<https://cal.example.test/ana>",
    "\n\nАнна Берг\nОтдел закупок\n10115",
    "\n-- \nAna Berg\nmaking things since 1999",
    f"\n\nKind regards,\n\nAna Berg | Senior software engineer\nana@example.test | www.example.test\n\n____\n{LEGAL}",
    f"\n\n{LEGAL}",
]
CONDITIONS = [
    "but wait until Friday",
    "Only After The Backup",
    "- but only staging",
    "PS: not before 5pm",
    "Ana must sign off first",
    "Thanks, but ask Ben",
    "Friday",
    "Europe",
    "aber erst morgen",
    "ただし金曜日まで待って",
    "2026-12-31",
    "call +1 555 0100 first",
    "Sent from my phone so check with Ben first",
    "keep it confidential",
    "1",
]


def prompt(*labels, **more):
    options = tuple(Option(label, label, needs_note=label == "Send back") for label in labels)
    return Prompt(id="id", ref="Q-1", question="Q?", agent="a", options=options, **more)


DEPLOY = prompt("Staging", "Production")


def read(text, asked, remembered=()):
    return read_mail(text, asked, Writer(ANA, [line_key(line) for line in remembered]))


def is_plain_pick(reading):
    return reading.kind == "options" and reading.sure


@pytest.mark.parametrize("signature", SIGNATURES)
@pytest.mark.parametrize(
    "text",
    [
        *["2", "#2", "option 2.", "Production.", "PRODUCTION!", "*production*", "２", "Hi,\n2", "Hi, 2"],
        *[
            "2. Production",
            "2 - Production",
            "2 (Production)",
            "Production (2)",
            "2 please",
            "Production, thanks!",
            "2️⃣",
        ],
        *["2 👍", "2 - thanks, Ana", "2. Production (recommended)"],
    ],
)
def test_a_number_or_label_picks_its_option(text, signature):
    reading = read(text + signature, DEPLOY)
    assert reading.choices == (1,)
    assert reading.sure is True


@pytest.mark.parametrize("signature", UNKNOWN_SIGNATURES)
def test_an_unknown_signature_is_read_back_until_it_is_remembered(signature):
    first = read(f"2{signature}", DEPLOY)
    assert first.choices == (1,)
    assert first.sure is False
    later = read(f"Staging{signature}", prompt("Staging", "Production", is_approval=True), first.rest)
    assert later.choices == (0,)
    assert later.sure is True
    assert read(f"neither, thanks{signature}", DEPLOY, first.rest).text.startswith("neither, thanks")
    assert read(signature, DEPLOY, first.rest).kind == "empty"


def test_a_contact_paragraph_is_read_back_like_any_other_lines():
    reading = read("2\n\nAna Berg\nHead of Ops\n+1 555 0100", DEPLOY)
    assert reading.sure is False
    assert reading.rest == ("Head of Ops", "+1 555 0100")


def test_a_signature_is_known_however_it_is_wrapped():
    wrapped = textwrap.fill(LEGAL, 40)
    assert is_plain_pick(read(f"2\n\n{wrapped}", DEPLOY, [LEGAL]))
    assert is_plain_pick(read(f"2\n\n{LEGAL}", DEPLOY, wrapped.split("\n")))


def test_a_part_of_a_signature_is_not_known():
    assert not is_plain_pick(read("2\n\nnotify the sender.", DEPLOY, [LEGAL]))


def test_a_new_signature_alone_is_not_taken_at_once():
    assert not read("Dr. Ana Berg\nMaking things since 1999", DEPLOY).sure


def test_a_remembered_line_that_is_also_an_option_is_neither_lost_nor_picked():
    signature = ["Acme", "Production"]
    assert read("1\n\nAna Berg\nProduction\nAcme", DEPLOY, signature).choices == (0,)
    assert is_plain_pick(read("Production\n\nAna Berg\nProduction\nAcme", DEPLOY, signature))
    assert not is_plain_pick(read("1\nProduction", DEPLOY, signature))
    assert read("Ana Berg\nProduction\nAcme", DEPLOY, signature).kind == "empty"


@pytest.mark.parametrize(
    "text",
    [
        "2 but only after 5pm",
        "not 2",
        "1 or 2, you pick",
        "yes",
        "2?",
        "2...",
        "1, 2",
        "-2",
        "2.5",
        "~production~",
        "Ben",
    ],
)
def test_anything_else_is_a_comment(text):
    reading = read(text, DEPLOY)
    assert (reading.kind, reading.text) == ("comment", text)


@given(st.sampled_from(CONDITIONS), st.sampled_from(SIGNATURES + UNKNOWN_SIGNATURES), st.sampled_from(["\n", "\n\n"]))
def test_a_condition_before_the_signature_is_never_dropped(condition, signature, gap):
    reading = read(f"2{gap}{condition}{signature}", DEPLOY)
    assert is_plain_pick(reading) is False
    assert condition in (*reading.text.split("\n"), *reading.rest)


@given(st.sampled_from(CONDITIONS), st.sampled_from(SIGNATURES + UNKNOWN_SIGNATURES))
def test_a_condition_after_the_signature_is_never_dropped(condition, signature):
    reading = read(f"2{signature}\n\n{condition}", DEPLOY, signature.split("\n"))
    assert is_plain_pick(reading) is False
    assert condition in (*reading.text.split("\n"), *reading.rest)


def test_a_line_that_goes_on_with_the_sentence_makes_a_comment_at_once():
    reading = read("2\nbut wait until Friday\n\nSent from my iPhone", DEPLOY)
    assert reading.kind == "comment"
    assert reading.text == "2\nbut wait until Friday"
    assert reading.sure is True


@pytest.mark.parametrize("text", [*SIGNATURES, "Ana Berg", "Hi,", "Hello,\n\nThanks,\nAna", " \n"])
def test_a_greeting_or_signature_alone_is_empty(text):
    assert read(text, DEPLOY).kind == "empty"


@pytest.mark.parametrize(
    ("labels", "text", "choices"),
    [
        (("2", "4", "8"), "2", (0,)),
        (("2", "4", "8"), "b", (1,)),
        (("2", "4", "8"), "3", None),
        (("2", "4", "8"), "option 2", None),
        (("Staging", "Production"), "7", None),
        (("Staging", "Production"), "0", None),
        (("Option 2", "Option 1"), "option 2", None),
        (("B", "10"), "B", None),
        (("Staging", "Production"), "1. Production", None),
        (("Yes", "No"), "No. 1", None),
        (("No", "No thanks"), "no thanks", (1,)),
        (("C", "C#"), "c#", (1,)),
        (("Thanks", "Hello"), "Hello", (1,)),
        (("Ana Berg", "Ben"), "Ana Berg", (0,)),
    ],
)
def test_labels_that_look_like_something_else(labels, text, choices):
    reading = read(text, prompt(*labels))
    assert (reading.kind, reading.choices) == (("options", choices) if choices else ("unclear", ()))


def test_options_are_lettered_where_a_label_is_a_number():
    assert (markers(prompt("2", "many")), markers(DEPLOY)) == (["A", "B"], ["1", "2"])


@pytest.mark.parametrize("text", ["1, 3", "3 and 1", "1 3", "eu, #3", "1\n3"])
def test_several_options(text):
    assert read(text, prompt("EU", "US", "Asia", multiple=True)).choices == (0, 2)


@pytest.mark.parametrize(
    ("text", "kind", "confirmed"),
    [
        ("2", "options", False),
        ("2 confirm", "options", True),
        ("Confirm: Production", "options", True),
        ("2\nconfirm\n\nThanks,\nAna", "options", True),
        ("2 don't confirm", "comment", False),
        ("2 confirm?", "comment", False),
        ("confirm", "unclear", False),
    ],
)
def test_an_irreversible_pick_needs_the_word_confirm(text, kind, confirmed):
    reading = read(text, prompt("Staging", "Production", irreversible=True))
    assert (reading.kind, reading.confirmed) == (kind, confirmed)


@pytest.mark.parametrize("text", ["2: add tests", "Send back - add tests", "2\n\nadd tests\n\nThanks,\nAna"])
def test_only_an_option_that_needs_a_note_takes_words_after_it(text):
    review = prompt("Accept", "Send back")
    reading = read(text, review)
    assert (reading.choices, reading.text) == ((1,), "add tests")
    assert read("1: add tests", review).kind == "comment"


@given(st.text(max_size=200))
def test_any_text_is_read_without_inventing_words(text):
    assert read(text, DEPLOY).text in "\n".join(line.rstrip() for line in text.split("\n"))


@pytest.mark.parametrize(
    "tail",
    [
        "--\nkeep the old database running",
        "Thanks\nEU Region",
        "Thanks,\nAna\nStaging",
        "Ana Berg\n\nSize 500",
        "This message is confidential, so keep it from the intended recipients until Monday",
    ],
)
def test_what_only_resembles_a_signature_stays(tail):
    reading = read(f"2\n\n{tail}", DEPLOY)
    assert reading.sure is False
    assert tail.split("\n")[-1] in reading.rest


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        *((text, "options") for text in (":two:", "2 :+1:", "2 :+1::skin-tone-3:", "2\nthanks", "> Q?\n2", "```2```")),
        *(
            (text, "comment")
            for text in ("2\nthanks\nSTAGING", "2\nAna", "2 :-1:", "2 :eyes:", "> 2", "~2~", "10:30:00")
        ),
        *((text, "emoji") for text in (":eyes:", ":+1:", "👍🏽 🎉")),
    ],
)
def test_a_chat_has_no_signatures(text, kind):
    reading = read_chat(text, DEPLOY)
    assert (reading.kind, reading.text) == (kind, text if kind == "comment" else "")


@pytest.mark.parametrize(("text", "confirmed"), [("eu-west-1 confirm", True), ("I do not confirm", False)])
def test_irreversible_words_need_a_confirm_that_is_meant(text, confirmed):
    assert read(text, prompt(irreversible=True)).confirmed == confirmed
