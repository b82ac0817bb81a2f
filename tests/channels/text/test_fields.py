"""The validator of fields, and the reading of a form from a reply."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from bridge.core.arguments import parse
from bridge.questions.arguments import AskArguments
from channels.slack import blocks, forms, views
from channels.text import fields, form_lines
from channels.text.mail_lines import Writer
from channels.text.replies import read_chat, read_mail
from channels.values import Card, Field, Option, Prompt, Queue
from tests.fakes import slack_rules as rules

PLACES = tuple(Option(label, label.lower()) for label in ("Paris", "Paris, Texas", "Rome"))


def read(kind, typed, **more):
    checked = fields.check([Field("x", "X", kind, options=PLACES * ("choice" in kind), **more)], [("x", typed)])
    return checked.errors.get("x") or checked.values["x"]


@pytest.mark.parametrize(
    ("kind", "typed", "value"),
    [
        *(("number", typed, 1.5) for typed in ("1,5", "1.5", "1.5000", 1.5)),
        *(("number", typed, 1500.25) for typed in ("1,500.25", "1.500,25", "1 500,25", "1'500.25")),
        ("number", "0.125", 0.125),
        ("number", "1,500,000", 1_500_000),
        ("number", "80.0", 80),
        ("integer", "−3", -3),
        *(("date", typed, "2027-03-25") for typed in ("2027-03-25", "25/03/2027", "3/25/2027", "March 25th, 2027")),
        ("boolean", "No", False),
        ("boolean", True, True),
        ("choice", "PARIS, texas", "paris, texas"),
        ("choices", "Rome; Paris, Texas", ("paris, texas", "rome")),
        ("choices", "rome, paris", ("paris", "rome")),
        ("longtext", "  a\n  b\n", "  a\n  b\n"),
    ],
)
def test_a_value_with_one_meaning_is_taken(kind, typed, value):
    assert (read(kind, typed), type(read(kind, typed))) == (value, type(value))


@pytest.mark.parametrize(
    ("kind", "typed", "why"),
    [
        *(("number", typed, "could mean 1.5 or 1500") for typed in ("1,500", "1.500")),
        ("number", "1.125", "1.1250 or 1125"),
        *(
            ("number", typed, "not a number")
            for typed in ("NaN", "inf", "1e3", "80 EUR", "1,2,3", "8 0", "²", True, [1])
        ),
        ("number", float("nan"), "not a number"),
        ("number", "0.12345678901234567890", "too many figures"),
        ("integer", 10**400, "too many figures"),
        ("integer", "2.5", "not a whole number"),
        ("date", "03/04/2027", "2027-03-04 or 2027-04-03"),
        *(("date", typed, "not a date") for typed in ("2027-02-30", "30 February 2027", "25/03/27", "tomorrow")),
        ("boolean", "maybe", "not yes or no"),
        ("choice", "1", "not one of"),
        ("choices", "Rome, Oslo", "“Oslo” is not one of"),
        ("text", "a\nb", "one line"),
        ("text", " ", "required"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_any_other_is_refused_by_name(kind, typed, why):
    assert read(kind, typed).startswith("X (x): ")
    assert why in read(kind, typed)


@pytest.mark.parametrize(("kind", "default", "typed"), [("longtext", "a\r\nb\n", "a\nb"), ("number", 1.125, "1.125")])
def test_a_default_that_a_surface_has_only_respelled_is_not_edited(kind, default, typed):
    checked = fields.check([Field("x", "X", kind, default=default)], [("x", typed)])
    assert (checked.values, checked.edited) == ({"x": default}, [])


FORM = Prompt(
    id="id",
    ref="Q-1",
    question="Refund?",
    agent="agent",
    options=(Option("Refund", "refund"), Option("Reject", "reject", veto=True)),
    fields=(Field("amount", "Amount", "number", default=120), Field("phone", "Phone", default="1")),
)


@pytest.mark.parametrize(
    ("written", "kind", "sure", "entries"),
    [
        ("Hi,\n1\n\nAmount: 80\nThanks\nAna", "options", True, (("amount", "80"),)),
        ("1\namount: 80\nCheck with Ben.", "options", False, (("amount", "80"),)),
        ("1\namount: 80\nbut only on Friday", "comment", True, None),
        ("1\namount: 80\nThanks\nPhone: 555", "options", False, (("amount", "80"),)),
        ("1\n\nPhone: 555", "options", False, None),
        ("1\n\nA. Berg, CFO\nPhone: 555", "options", False, None),
        ("1\nPhone: 555", "options", True, (("phone", "555"),)),
        ("> amount: 80", "comment", True, None),
    ],
)
def test_no_line_beside_the_values_is_dropped(written, kind, sure, entries):
    reading = read_mail(written, FORM, Writer(["Ana"]))
    assert (reading.kind, reading.sure, reading.entries) == (kind, sure, entries)
    assert (sure and kind == "options") or written.split("\n")[-1] in "\n".join([reading.text, *reading.rest])


@pytest.mark.parametrize("written", ["1\nThanks\namount: 80", "1\n\nAna Berg\nFinance\namount: 80\n+45 1234 5678"])
def test_a_value_in_a_signature_is_read_back_as_a_value(written):
    reading = read_mail(written, FORM, Writer(["Ana Berg"], ["amount: 80"]))
    assert reading.sure is False
    assert reading.entries == (("amount", "80"),)


def test_in_a_chat_another_sentence_makes_it_all_own_words():
    assert read_chat("Refund\namount: 80", FORM).entries == (("amount", "80"),)
    assert read_chat("Refund\namount: 80\nAsk Ben first", FORM).text == "Refund\namount: 80\nAsk Ben first"


def texts(most):
    marks = st.sampled_from(["&", "😀", "a", "<!here>", "`", "\u202e"])
    return st.builds(lambda mark, size: (mark * size)[:most], marks, st.sampled_from([1, 30, most]))


@st.composite
def arguments(draw, nth):
    kind = draw(st.sampled_from(["text", "longtext", "number", "integer", "boolean", "date", "choice", "choices"]))
    given = {"name": f"{nth}".ljust(64, "n"), "label": f"{nth} {draw(texts(97))}", "type": kind}
    count = draw(st.sampled_from([1, 10, 11, 100]))
    options = [f"{label}{n}" for label in [draw(texts(2_000 // count // 7))] for n in range(count)]
    defaults = {"text": draw(texts(3_000)), "longtext": draw(texts(3_100)), "number": 1e-7, "integer": -(2**53)}
    defaults |= {"boolean": False, "date": "2027-02-28", "choice": options[-1], "choices": options}
    given |= {"options": options} if "choice" in kind else {"max": 2**53} if kind in ("number", "integer") else {}
    given |= {"default": defaults[kind]} if draw(st.booleans()) else {}
    return given | {"required": draw(st.booleans()), "description": draw(texts(1_000))}


@settings(max_examples=25, phases=[Phase.generate])
@given(st.tuples(*map(arguments, range(20))), st.sampled_from([0, 1, 5, 25]), st.booleans())
def test_twenty_fields_at_their_limits_are_drawn_validly(given, options, irreversible):
    asked = parse(AskArguments, {"question": "&" * 2_000, "fields": list(given)})
    prompt = Prompt(
        id="id",
        ref="Q-1",
        question=asked.question,
        agent="agent",
        options=tuple(Option("&" * 290 + str(n), str(n)) for n in range(options)),
        fields=tuple(field.checked() for field in asked.fields),
        irreversible=irreversible,
        page="https://ask.test/inbox/q/Q-1",
    )
    for view in (forms.fill_in(prompt, None), views.reader(prompt), views.home(Queue((prompt,)))):
        rules.check_view(view)
        assert rules.live_markup(view) == []
    for message in blocks.versions(Card(id="c", address="C1", prompts=(prompt,))):
        rules.check_message(message)
    entries = [form_lines.parse_entry(line, prompt) for line in form_lines.prefilled(prompt)]
    assert fields.check(prompt.fields, entries).edited == []
