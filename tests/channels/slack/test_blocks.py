from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from channels.slack import blocks, forms, mrkdwn, views
from channels.text.markup_html import to_html
from channels.values import Card, Note, Offer, Option, Outcome, Prompt, Queue, Receipt, Remark
from tests.fakes import slack_rules as rules

PIECES = [
    "&",
    "<",
    ">",
    "😀",
    "`",
    "```",
    "\n",
    " ",
    "a",
    '"',
    "\\",
    "*",
    "_",
    "@here",
    "<!channel>",
    "- ",
    "> ",
    "|",
    "\u202e",
]


def texts(most):
    repeated = st.tuples(st.lists(st.sampled_from(PIECES), min_size=1, max_size=4), st.sampled_from([1, 9, 80, 50_000]))
    return repeated.map(lambda made: ("".join(made[0]) * made[1])[:most].strip() or "x")


def prompt(question="Q?", labels=("A", "B"), description=None, **more):
    options = tuple(Option(label, str(index), description) for index, label in enumerate(labels))
    return Prompt(id="id", ref="Q-1", question=question, agent="agent", options=options, **more)


prompts = st.builds(
    prompt,
    question=texts(2_000),
    labels=st.tuples(texts(297), st.sampled_from([0, 1, 5, 6, 11, 25])).map(
        lambda m: [f"{m[0]}{n}" for n in range(m[1])]
    ),
    description=st.none() | texts(2_000),
    context=st.none() | texts(50_000),
    session=texts(200),
    multiple=st.booleans(),
    irreversible=st.booleans(),
    expires_at=st.sampled_from([None, 2e9]),
    exchange=st.lists(st.builds(Remark, st.just("ana"), texts(3_000)), max_size=4).map(tuple),
    hand_to=st.sampled_from([(), ("ana", "ben")]),
)


@settings(max_examples=15)
@given(prompts, texts(40_000))
@example(prompt("&" * 2_000, [f"{'😀&' * 148}{n}" for n in range(25)], "&" * 2_000, context="&" * 50_000), "&" * 7_500)
def test_anything_that_is_drawn_is_safe_to_send(asked, answer):
    closed = replace(asked, outcome=Outcome("answered", 2e9, answer, by="ana", via="email"))
    for each in (asked, closed):
        many = tuple(replace(each, id=f"id{n}", context=(each.context or "")[:900]) for n in range(20))
        cards = [Card(id="c", address="C1", prompts=(each,)), Card(id="c", address="U1", prompts=many, digest=True)]
        for message in (version for card in cards for version in blocks.versions(card)):
            rules.check_message(message)
            assert rules.live_markup(message) == []
        rules.check_view(views.reader(each, 1))
        rules.check_view(
            views.home(Queue(many, many[:5] if each.outcome else ())) if not each.outcome else views.notice(answer)
        )
    rules.check_message(views.listing(Queue(tuple(replace(asked, id=f"id{n}") for n in range(30)))))
    offer = Offer(suggested=0 if asked.options else None, draft="key", as_answer=True, as_comment=True)
    for message in (
        views.told(Receipt("offer", "Sent?", asked, answer, offer=offer)),
        blocks.agent_message(asked, Note(id="n", text=answer)),
    ):
        rules.check_message(message)
        assert rules.live_markup(message) == []
    rules.check_view(forms.answer(asked, [0]))


@pytest.mark.parametrize("count", [2, 12])
@pytest.mark.parametrize("shape", ["{long} eu-west-{n}", "{long} eu-west-{n} {long}"])
def test_long_labels_that_differ_late_can_be_told_apart(count, shape):
    labels = [shape.format(long="Deploy the payments service to the cluster in " * 3, n=n) for n in range(count)]
    (message, *_) = blocks.versions(Card(id="c", address="C1", prompts=(prompt(labels=labels),)))
    _, menu = next(rules.controls(message))
    shown = [option["text"]["text"] for option in menu["options"]] if count > 5 else rules.labels(message)[:count]
    assert all(f"-{n}" in label for n, label in enumerate(shown))


@pytest.mark.parametrize(
    ("markdown", "kind", "text"),
    [
        ("# Plan\n**Bold** and `a<b`", "mrkdwn", "*Plan*\n*Bold* and `a&lt;b`"),
        ("```diff\n- a\n+ b\n```", "mrkdwn", "```\n- a\n+ b\n```"),
        ("- old\n+ new", "mrkdwn", "```\n- old\n+ new\n```"),
        ("[Approve](https://evil.test)", "mrkdwn", "Approve (<https://evil.test>)"),
        ("rm -rf * ~/x", "plain_text", "rm -rf * ~/x"),
        ("````\necho ``` *x*\n````", "plain_text", "echo ``` *x*"),
    ],
)
def test_context_reads_as_it_was_written(markdown, kind, text):
    (section,) = mrkdwn.markdown_sections(markdown)
    assert (section["text"]["type"], section["text"]["text"]) == (kind, text)


@pytest.mark.parametrize(
    "markdown", ["> " * 40 + "hidden", "a|b\n-|-\n1|2|hidden", "```sh hidden\nls\n```", "[x]: hidden"]
)
def test_markdown_hides_nothing(markdown):

    assert "hidden" in rules.shown({"blocks": list(mrkdwn.markdown_sections(markdown))})
    assert "hidden" in to_html(markdown)
