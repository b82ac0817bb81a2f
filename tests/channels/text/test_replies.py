"""The rule for typed replies."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from channels.text.replies import markers, read_reply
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
    "\n\nAna Berg\nHead of Ops, Acme\n+1 555 0100",
    "\n\nMit freundlichen Grüßen\n\nAna Berg\nAcme GmbH\nHauptstraße 12, 10115 Berlin\nTel. +49 30 123456",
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


@pytest.mark.parametrize("signature", SIGNATURES)
@pytest.mark.parametrize(
    "text", ["2", "#2", "option 2.", "Production.", "PRODUCTION!", "*production*", "２", "Hi,\n2", "Hi, 2"]
)
def test_a_number_or_label_picks_its_option(text, signature):
    assert read_reply(text + signature, DEPLOY, ANA).choices == (1,)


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
def test_anything_else_is_own_words(text):
    reading = read_reply(text, DEPLOY, ANA)
    assert (reading.kind, reading.text) == ("words", text)


@given(st.sampled_from(CONDITIONS), st.sampled_from(SIGNATURES), st.sampled_from(["\n", "\n\n"]))
def test_a_condition_before_the_signature_is_never_dropped(condition, signature, gap):
    reading = read_reply(f"2{gap}{condition}{signature}", DEPLOY, ANA)
    assert (reading.kind, condition in reading.text) == ("words", True)


@pytest.mark.parametrize("signature", SIGNATURES)
@pytest.mark.parametrize("condition", ["PS: not before 5pm", "but wait until Friday"])
def test_a_condition_after_the_signature_is_never_dropped(condition, signature):
    reading = read_reply(f"2{signature}\n\n{condition}", DEPLOY, ANA)
    assert (reading.kind, condition in reading.text) == ("words", True)


@pytest.mark.parametrize("text", [*SIGNATURES[:3], *SIGNATURES[5:], "Ana Berg", "Hi,", "Hello,\n\nThanks,\nAna", " \n"])
def test_a_greeting_or_signature_alone_is_empty(text):
    assert read_reply(text, DEPLOY, ANA).kind == "empty"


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
        (("C", "C#"), "c#", (1,)),
        (("Thanks", "Hello"), "Hello", (1,)),
        (("Ana Berg", "Ben"), "Ana Berg", (0,)),
    ],
)
def test_labels_that_look_like_something_else(labels, text, choices):
    reading = read_reply(text, prompt(*labels), ANA)
    assert (reading.kind, reading.choices) == (("options", choices) if choices else ("unclear", ()))


def test_options_are_lettered_where_a_label_is_a_number():
    assert (markers(prompt("2", "many")), markers(DEPLOY)) == (["A", "B"], ["1", "2"])


@pytest.mark.parametrize("text", ["1, 3", "3 and 1", "1 3", "eu, #3", "1\n3"])
def test_several_options(text):
    assert read_reply(text, prompt("EU", "US", "Asia", multiple=True)).choices == (0, 2)


@pytest.mark.parametrize(
    ("text", "kind", "confirmed"),
    [
        ("2", "options", False),
        ("2 confirm", "options", True),
        ("Confirm: Production", "options", True),
        ("2\nconfirm\n\nThanks,\nAna", "options", True),
        ("2 don't confirm", "words", False),
        ("2 confirm?", "words", False),
        ("confirm", "unclear", False),
    ],
)
def test_an_irreversible_pick_needs_the_word_confirm(text, kind, confirmed):
    reading = read_reply(text, prompt("Staging", "Production", irreversible=True), ANA)
    assert (reading.kind, reading.confirmed) == (kind, confirmed)


@pytest.mark.parametrize("text", ["2: add tests", "Send back - add tests", "2\n\nadd tests\n\nThanks,\nAna"])
def test_only_an_option_that_needs_a_note_takes_words_after_it(text):
    review = prompt("Accept", "Send back")
    reading = read_reply(text, review, ANA)
    assert (reading.choices, reading.text) == ((1,), "add tests")
    assert read_reply("1: add tests", review, ANA).kind == "words"


@given(st.text(max_size=200))
def test_any_text_is_read_without_inventing_words(text):
    assert read_reply(text, DEPLOY, ANA).text.split() == text.split()[: len(read_reply(text, DEPLOY, ANA).text.split())]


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
    reading = read_reply(f"2\n\n{tail}", DEPLOY, ANA)
    assert (reading.kind, reading.text) == ("words", f"2\n\n{tail}")
