"""What it costs to draw an agent's Markdown."""

import sys

from hypothesis import example, given, settings
from hypothesis import strategies as st

from channels.slack.mrkdwn import markdown_sections
from channels.text import markup

SIZE = 10_000
PROSE = ("The migration adds an index to the orders table, and takes a minute or so.\n" * 8 + "\n") * 20
WIDE_TABLE = "|" + "a|" * 250 + "\n|" + "-|" * 250 + "\n" + "x\n" * 260 + "\n"
PIECES = [
    "|",
    "-|",
    "a|",
    "\n",
    "\n\n",
    "x",
    " ",
    "*",
    "_",
    "`",
    "- ",
    "> ",
    "1. ",
    "#",
    "[",
    "\\",
    "```diff\n",
    "+",
    "\t",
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
        markup.to_html(text)
        list(markdown_sections(text))
    finally:
        sys.settrace(before)
    return lines


@settings(max_examples=40)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join))
@example(WIDE_TABLE)
@example("a|b\n-|-\n\n")
def test_any_context_costs_at_most_ten_times_prose(piece):
    assert work((piece * SIZE)[:SIZE]) <= 10 * work(PROSE[:SIZE])


def test_what_is_too_costly_is_shown_as_written_and_an_ordinary_table_is_drawn():
    assert markup.to_html(WIDE_TABLE).count("x\n") == 260
    table = "| Service | Region | Monthly cost |\n|---|---|---|\n" + "| payments-api | eu-west-1 | 1,240 EUR |\n" * 100
    assert markup.to_html(table).count("<td>") == 300
