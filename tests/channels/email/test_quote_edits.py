"""A deleted line or a changed sign in the quote is noticed, and what clients ordinarily do is not."""

import re
import textwrap
from html import escape

import pytest

from channels.values import Field, Option, Prompt
from tests.channels.email.quoting import ATTRIBUTION, HTML_SHAPES, PLAIN_SHAPES, PLAN, SHAPES, reply, result_of
from tests.channels.email.reading import SentMail, deploy
from tests.fakes.mail_clients import marked
from tests.fakes.reply_cases import drawn
from tests.world import ANA_MAIL

NO_RESTART = {"text": [(r"^.*restart the workers\n", "")], "html": [("<li>- restart the workers</li>", "")]}
RICH = f"""## Dismiss the other plan?

{PLAN}

| Region | Cost |
|---|---|
| eu-west | 1,500.50 |
| us-east | -20 |

**Note:** a -> b, x ≥ 2 — “so” (see [the runbook](https://wiki.example.test/run?a=1&b=2)).
> quoted <https://x.example.test/a>

https://ci.example.test/7

```diff
-    if a <= b and not c:
+    if a >= b || c:
```"""


def words_of(shape, sent=None, **how):
    sent = sent or deploy(context=PLAN)
    return sent.theirs(reply(sent.mail, shape, **how))


def in_both(pattern, replacement=""):
    return {"text": [(pattern, replacement)], "html": [(pattern, replacement)]}


def asking(**more):
    prompt = Prompt(id="id", ref="Q-1", question="Go on?", agent="a", **more)
    return SentMail(prompt, "asks@example.com", "ana@example.com")


@pytest.mark.parametrize("shape", ["marked", "outlook"])
async def test_a_pick_beside_a_deleted_line_is_read_back(world, shape):
    assert (await result_of(world, shape, **NO_RESTART))["awaitingConfirmation"] == [ANA_MAIL]


async def test_a_pick_beside_a_changed_sign_is_read_back(world):
    assert (await result_of(world, "marked", text=[("errors >", "errors <")]))["awaitingConfirmation"] == [ANA_MAIL]


async def test_a_pick_above_a_quote_that_was_cut_off_is_taken_at_once(world):
    result = await result_of(world, "marked", text=[(r"(?s)\| - restart.*", "")])
    assert result["answer"]["value"] == "production"


@pytest.mark.parametrize("shape", SHAPES)
def test_a_deleted_line_is_named_once(shape):
    assert words_of(shape, **NO_RESTART) == "2\n\n[Removed from the quote: - restart the workers]"


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("pattern", "gone"),
    [
        (r"Where should the build go\?", "Where should the build go?"),
        (r"Run `.*first\.", "first."),
        (r"1\. Staging", "1. Staging"),
    ],
    ids=["the question", "the last line of the context", "an option"],
)
def test_any_of_the_agents_lines_is_missed(shape, pattern, gone):
    assert words_of(shape, **in_both(pattern)).endswith(f"{gone}]")


def test_the_deleted_end_of_a_line_is_named():
    assert words_of("marked", text=[(" and the logs", "")]) == "2\n\n[Removed from the quote: and the logs]"


def test_a_deleted_line_is_missed_in_a_quote_that_is_also_cut_off():
    assert "[Removed" in words_of("marked", text=[*NO_RESTART["text"], (r"(?s)\| Run.*", "")])


def test_a_deleted_line_is_missed_in_the_middle_of_a_snippet():
    assert "[Removed" in words_of("marked", text=[*NO_RESTART["text"], (r"(?s)\A.*Steps:", ""), (r"(?s)\| Stop.*", "")])


def test_a_deleted_row_of_a_table_is_missed():
    edit = (r"<tr><td> ?<nobr>us-east.*?</tr>", "")
    assert words_of("only html", deploy(context=RICH), html=[edit]).endswith("us-east ⏎ -20]")


@pytest.mark.parametrize("shape", SHAPES)
def test_an_options_deleted_description_is_missed(shape):
    sent = asking(options=(Option("Yes", "y", "Drops the table"), Option("No", "n")))
    assert words_of(shape, sent, **in_both("Drops the table")).endswith(": Drops the table]")


@pytest.mark.parametrize("shape", SHAPES)
def test_a_deleted_line_of_a_field_is_missed(shape):
    sent = asking(fields=(Field("body", "Body", "longtext", default="Dear Ben\nyou are fired\nAna"),))
    assert words_of(shape, sent, **in_both("you are fired")).endswith(": you are fired]")


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("was", "becomes"),
    [
        ("errors > 5", "errors < 5"),
        ("errors > 5", "errors >= 5"),
        ("errors > 5", "errors 5"),
        ("x = 3", "x != 3"),
        ("x = 3", "x ≠ 3"),
        ("x = 3", "x = .3"),
        ("a-5", "a+5"),
        ("or .5", "or 5"),
        ("./build", "/build"),
        ("&&", "||"),
        ("--force", "force"),
        ("the workers", "the workers??"),
    ],
)
def test_a_line_with_a_changed_sign_is_theirs(shape, was, becomes):
    text = (re.escape(was).replace(r"\ ", r"\s"), becomes)
    assert becomes in words_of(shape, text=[text], html=[(re.escape(escape(was)), escape(becomes))])


@pytest.mark.parametrize("shape", PLAIN_SHAPES)
def test_a_changed_sign_of_a_diff_is_theirs(shape):
    assert "-    if a >= b" in words_of(shape, deploy(context=RICH), text=[(r"\+(    if)", r"-\1")])


@pytest.mark.parametrize("shape", SHAPES)
def test_an_untouched_quote_has_no_edit(shape):
    assert words_of(shape, deploy(context=RICH)) == "2"


@pytest.mark.parametrize("form", [lambda mail: mail.text, lambda mail: drawn(mail.html)], ids=["plain", "drawn"])
def test_a_quote_that_is_trimmed_at_both_ends_has_no_edit(form):
    sent = deploy(context=RICH)
    lines = form(sent.mail).split("\n")
    for start in range(0, len(lines), 3):
        for end in range(start, len(lines), 4):
            quote = marked("\n".join(lines[start:end]))
            assert "[Removed" not in sent.theirs(f"\n2\n\n{ATTRIBUTION}\n{quote}".encode()), quote


def test_a_snippet_of_the_question_with_one_option_has_no_edit():
    quote = "> Where should the build go?\n> 2. Production"
    assert deploy(context=RICH).theirs(f"\n{ATTRIBUTION}\n{quote}\n\n2".encode()) == "2"


@pytest.mark.parametrize("width", range(30, 80, 7))
def test_signs_that_wrapping_has_moved_are_no_edit(width):
    sent = deploy(context=PLAN)
    lines = (part for line in sent.mail.text.split("\n") for part in textwrap.wrap(line, width, break_long_words=False))
    assert sent.theirs(f"\n2\n\n{ATTRIBUTION}\n{marked(chr(10).join(lines))}".encode()) == "2"


@pytest.mark.parametrize("shape", PLAIN_SHAPES)
@pytest.mark.parametrize(
    "edits",
    [
        [("≥", ">="), ("—", "--"), ("“so”", '"so"'), ("·", "-")],
        [("≥", "?"), ("—", "?"), ("“so”", "?so?"), ("·", "?")],
        [(r"\| - (migrate)", r"  * \1"), ("Steps:", "*Steps:*"), ("--force", r"\\-\\-force")],
        [(r"^.*https://ci.*\n", "")],
        [(r"^This mail is yours.*\n", ""), (r"^Other….*\n", ""), (r"^Dismiss .*\n", "")],
    ],
    ids=["spelled in ASCII", "lost in a charset", "decorated", "no link", "no small print"],
)
def test_what_a_client_does_to_plain_text_is_no_edit(shape, edits):
    assert words_of(shape, deploy(context=RICH), text=edits) == "2"


@pytest.mark.parametrize("shape", HTML_SHAPES)
@pytest.mark.parametrize(
    "edits",
    [
        [(r'(?s)<div class="scroller".*?</div>', "")],
        [(r'(?s)<table[^>]*margin-top:10px">.*?</table>', "")] * 2,
        [(r"<p [^>]*line-height:2.2.*?</p>", "")],
    ],
    ids=["tables", "buttons", "links"],
)
def test_what_a_client_drops_from_html_is_no_edit(shape, edits):
    sent = deploy(context=RICH)
    assert re.search(edits[0][0], sent.mail.html)
    assert words_of(shape, sent, html=edits) == "2"
