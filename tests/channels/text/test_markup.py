"""Drawing a context: no character of a command is lost, and none costs much."""

import re
import sys
from functools import cache

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lxml import html

from bridge.cli.support import ask_context
from bridge.core.arguments import parse
from bridge.questions.arguments import AskArguments
from channels.slack.mrkdwn import markdown_sections
from channels.text.markup_html import to_html
from channels.text.plain import fenced
from tests.fakes import slack_rules as rules

SIZE = 10_000
PROSE = ("The migration adds an index to the orders table, and takes a minute or so.\n" * 8 + "\n") * 20
WIDE_TABLE = "|" + "a|" * 250 + "\n|" + "-|" * 250 + "\n" + "x\n" * 260 + "\n"
PIECES = [
    *"|x *_`#[\\+\t\n",
    "-|",
    "a|",
    "\n\n",
    "- ",
    "> ",
    "1. ",
    "```diff\n",
    "## A\n",
    "http://a/(",
    "**A** ",
    "`a` ",
]


def work(text):
    """The number of Python lines that drawing it runs, for a page and for Slack."""
    lines = 0

    def count(*_):
        nonlocal lines
        lines += 1
        return count

    before = sys.gettrace()
    sys.settrace(count)
    try:
        to_html(text)
        list(markdown_sections(text))
    finally:
        sys.settrace(before)
    return lines


@cache
def work_of_prose():
    return work(PROSE[:SIZE])


@settings(max_examples=40)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join))
@example(WIDE_TABLE)
@example("a|b\n-|-\n\n")
def test_any_context_costs_at_most_ten_times_prose(piece):
    assert work((piece * SIZE)[:SIZE]) <= 10 * work_of_prose()


def test_only_what_is_past_the_limit_is_shown_as_written():
    drawn = to_html("| Region | Cost |\n|---|---|\n" + "| a | 1 |\n" * 1_000 + "\n" + "- b\n" * 1_000 + "\nC\n" * 500)
    assert (drawn.count("<td>"), drawn.count("<li>"), drawn.count("<pre>")) == (2_000, 1_000, 1)
    assert html.fromstring(drawn).text_content().count("C") == 501


def surfaces(context):
    """What a reader sees on a page, in a mail and in Slack."""
    drawn = (to_html(context), to_html(context, inline_styles=True))
    seen = [html.fromstring(f"<div>{each}</div>".replace("<br>", "\n")).text_content() for each in drawn]
    return [*seen, rules.as_drawn({"blocks": list(markdown_sections(context))})]


SIGNS = [*"*_`~\\#[]()<>|&!$-+=:./'\" ", "**", "__", "a", "B", "1", "&amp;", ":x:", "https://a.test/", "  "]
words = st.lists(st.sampled_from(SIGNS), min_size=1, max_size=12).map("".join)
FRAMES = [
    "{}",
    "I will run {} now.",
    "**Plan**\n\n- first {}\n- then stop",
    "## Steps\n1. Run:\n{}",
    "A\n\n    {}\n\nB",
]


@settings(max_examples=1_500)
@given(st.sampled_from(["rm -rf ", "$HOME/", "x=", "cat a | "]), words, st.sampled_from(FRAMES))
def test_a_command_in_prose_keeps_every_character(program, arguments, frame):
    command = f"{program}a{arguments}".rstrip()
    assert all(command in seen for seen in surfaces(frame.format(command)))


@settings(max_examples=500)
@given(words.map(lambda word: word.replace(" ", "")), st.sampled_from(FRAMES))
def test_a_path_or_a_name_keeps_every_character(word, frame):
    assert all(f"/{word}/" in seen for seen in surfaces(frame.format(f"/{word}/")))


@settings(max_examples=300)
@given(st.lists(words | st.just("```"), min_size=1, max_size=6).map("\n".join).filter(str.strip))
def test_plain_text_keeps_every_character(text):
    assert all(text.strip() in seen for seen in surfaces(fenced(text, "text")))


@pytest.mark.parametrize(
    "line",
    [
        *("rm -rf /srv/*/cache/*.tmp", "__init__.py", "ls *test*", "2**8 or 3**4", "f(**a), g(**b)", "kill `cat pid`"),
        *(r"C:\Users\_x\*", "* * * * * backup", "1240. orders", "3. a", "> /dev/null", "# rm -rf /", "# DROP TABLE a;"),
        *(
            "---",
            "~~~~^^^",
            "a[0](b)",
            "&lt;",
            "```rm -rf```",
            "+49 30 1234",
            "ls **a**",
            "- git add **a**",
            "Run this: cp **a** b",
        ),
    ],
)
def test_what_markdown_would_change_is_kept(line):
    assert all(line in seen for seen in surfaces(line))


@pytest.mark.parametrize(
    "diff",
    [
        "-    check_auth(user)\n+    pass",
        "- a\n+ b",
        "-    only_removed()",
        "diff --git a/x.md b/x.md\nindex 1..2\n--- a/x.md\n+++ b/x.md\n@@ -1,3 +1,3 @@\n ```\n\n-# a\n+# b",
    ],
)
@pytest.mark.parametrize("frame", ["{}", "The change:\n{}\n\nThat is **all**.", "````text\n{}\n````"])
def test_a_diff_is_drawn_as_a_diff(diff, frame):
    (box,) = html.fromstring(f"<div>{to_html(frame.format(diff))}</div>").iter("pre")
    assert box.text_content() == diff
    removed = [line for span in box.find_class("del") for line in span.text_content().split("\n")]
    assert removed == [line for line in diff.split("\n") if line.startswith("-")]


@pytest.mark.parametrize(
    ("context", "seen", "links"),
    [
        ("See [the run](https://ci.test/a_b_?x=1&y=2).", "See the run (https://ci.test/a_b_?x=1&y=2).", 1),
        ("At https://wiki.test/Größe_(Maß), or http://[::1]:80/a.", None, 2),
        ("rm * # https://ci.test/1", None, 1),
        ("[Pay](javascript:x) https://bank.test@evil.test/ <a href=x>b</a>", None, 0),
    ],
)
def test_only_a_whole_address_is_a_link(context, seen, links):
    anchors = list(html.fromstring(to_html(context)).iter("a"))
    in_slack = re.findall("<([^>]*)>", str(list(markdown_sections(context))).replace("&amp;", "&"))
    assert [a.get("href") for a in anchors] == [a.text for a in anchors] == in_slack
    assert (len(anchors), [a for a in in_slack if a.endswith((",", "."))]) == (links, [])
    assert all((seen or context) in each for each in surfaces(context))


def test_a_word_after_a_fence_is_shown_unless_it_is_a_language():
    assert all("rm\n-rf /srv" in seen for seen in surfaces("```rm\n-rf /srv\n```"))
    assert all(seen.strip() == "ls" for seen in surfaces("```Bash\nls\n```"))


def test_ordinary_markdown_is_drawn():
    context = "# Plan\n\n**Risk:** low, for `a|b`.\n- one\n  - two\n\n| A | B |\n|:-|-:|\n| `x|y` | **1240** |"
    page = html.fromstring(f"<div>{to_html(context)}</div>")
    texts = {tag: [e.text_content().strip() for e in page.iter(tag)] for tag in ("h3", "strong", "li", "td")}
    assert texts == {"h3": ["Plan"], "strong": ["Risk:", "1240"], "li": ["- one", "- two"], "td": ["`x|y`", "1240"]}


@pytest.mark.parametrize(
    ("diff", "shown"),
    [
        ("-a = 1\r\n+a = 1\n", "-a = 1⟨U+000D⟩\n+a = 1"),
        ("-a = 1\n+a = 1\r\n", "-a = 1\n+a = 1⟨U+000D⟩"),
        ("-a = 1\n+a = 1  \n", "-a = 1\n+a = 1⟨U+0020⟩⟨U+0020⟩"),
        ("-\ta = 1\n+    a = 1\n", "-⟨U+0009⟩a = 1\n+    a = 1"),
        ("-a = 1\r\n+a = 2\r\n", "-a = 1\n+a = 2"),
        ("-\ta = 1\n+\t\ta = 1\n", "-\ta = 1\n+\t\ta = 1"),
    ],
)
@pytest.mark.parametrize("source", ["argument", "file"])
def test_only_a_change_of_blanks_alone_is_spelled_out(tmp_path, source, diff, shown):
    context = f"@@ -1 +1 @@\n{diff}"
    if source == "file":
        (tmp_path / "a.diff").write_bytes(context.encode())
        context = ask_context.read(None, tmp_path / "a.diff", markdown=None, tail=None)
    context = parse(AskArguments, {"question": "Merge?", "context": context}).context
    assert html.fromstring(to_html(context)).text_content().rstrip("\n") == f"@@ -1 +1 @@\n{shown}"
    assert shown in rules.shown({"blocks": list(markdown_sections(context))})


@pytest.mark.parametrize("number", ["12 345.67", "1 234 567,89", "-12 345", "€12 345", "(12 345.67)", "12\u2009345"])
def test_a_number_in_a_table_stays_whole(number):
    table = html.fromstring(to_html(f"| Item | Sum |\n|---|---|\n| Rent | {number} EUR |"))
    assert table.xpath("//nobr/text()") == [number]
