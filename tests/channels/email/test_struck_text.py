"""Text that is struck out or hidden is never a pick, and is never lost."""

import pytest

from channels.email.inbound import html
from channels.email.inbound.mime import TooComplex
from tests.channels.email.quoting import HTML_SHAPES, PLAN, reply, result_of
from tests.channels.email.reading import deploy
from tests.world import ANA_MAIL

STRUCK = [
    '<span style="text-decoration: line-through;">2</span>',
    '<span style="TEXT-DECORATION-LINE:underline LINE-THROUGH">2</span>',
    '<span style="text-decoration:red /* x */ wavy line-through !important;text-decoration:none">2</span>',
    '<span style="-webkit-text-decoration-line:line-through">2</span>',
    '<span style="text-line-through:double">2</span>',
    '<div style="text-decoration:line-through"><p><b style="text-decoration:none">2</b></p></div>',
    '<style><!-- p.a, span.gone {text-decoration:line-through} --></style><span class="x Gone">2</span>',
    '<div id="a"><p><i>2</i></p></div><style>@media screen{#a > p i:first-child{text-decoration:line-through}}</style>',
    "<s>2</s>",
]
HIDDEN = [
    *(
        f'<span style="{style}">2</span>'
        for style in (
            *("display:none", "visibility:hidden", "opacity:0", "font-size:0px", "color:transparent"),
            *("mso-hide:all", "max-height:0;overflow:hidden", "color:#fff;background-color:#fff"),
        )
    ),
    "<span hidden>2</span>",
    '<style>.h{display:none}</style><div class="h"><b>2</b></div>',
]
SEEN = [
    '<span style="text-decoration:underline">2</span>',
    '<style>.gone{text-decoration:line-through}</style><span class="going">2</span>',
    "<style>.gone span{text-decoration:line-through}</style><p class=gone></p><span>2</span>",
    "<style>span:hover{text-decoration:line-through}</style><span>2</span>",
    "<style>@media (max-width:400px){span{display:none}}</style><span>2</span>",
    '<div style="font-size:0"><span style="font-size:14px">2</span></div>',
    '2<span style="display:none">&nbsp;&zwnj;</span>',
]


def words_of(shape="gmail", **how):
    sent = deploy(context=PLAN)
    return sent.theirs(reply(sent.mail, shape, **how))


@pytest.mark.parametrize("markup", [STRUCK[0], STRUCK[-1], HIDDEN[0]])
async def test_a_pick_that_only_the_plain_part_shows_is_neither_taken_nor_offered_for_confirming(world, markup):
    result = await result_of(world, "gmail", {"allowText": False}, html_words=markup)
    assert (result["status"], result["awaitingConfirmation"]) == ("pending", [])


async def test_a_pick_beside_a_struck_line_of_the_quote_is_read_back(world):
    edit = ("<li>(- restart)", r'<li style="text-decoration:line-through">\1')
    assert (await result_of(world, "outlook", html=[edit]))["awaitingConfirmation"] == [ANA_MAIL]


@pytest.mark.parametrize("markup", STRUCK)
def test_struck_text_is_marked(markup):
    assert words_of(html_words=markup) == "~2~"


@pytest.mark.parametrize("markup", HIDDEN)
def test_hidden_text_is_named_as_such(markup):
    assert words_of(html_words=markup) == "[Hidden text: 2]"


@pytest.mark.parametrize("markup", SEEN)
def test_a_style_that_does_neither_changes_nothing(markup):
    assert words_of(html_words=markup) == "2"


def test_a_strike_on_the_body_is_inherited():
    assert html.to_text('<html><body style="text-decoration:line-through">2</body></html>') == "~2~"


def test_each_line_of_a_long_strike_is_marked():
    assert words_of(words="Hi\n2\nAna", html_words="<s>Hi<br>2<br>Ana</s>") == "~Hi~\n~2~\n~Ana~"


def test_a_struck_pick_stays_struck_where_the_plain_part_breaks_its_lines_elsewhere():
    assert "1" not in words_of(words="no\n1\nok", html_words="so <s>1</s> ok").split("\n")


@pytest.mark.parametrize("shape", HTML_SHAPES)
def test_a_struck_word_of_the_quote_is_theirs(shape):
    edit = ("old backups", '<span style="text-decoration-line:line-through">old backups</span>')
    assert words_of(shape, html=[edit]).endswith("- delete the ~old backups~ and the logs")


def test_a_word_struck_by_combining_characters_is_theirs():
    struck = "".join(f"{letter}\u0336" for letter in "workers")
    assert struck in words_of("marked", text=[("workers", struck)])


@pytest.mark.parametrize("shape", HTML_SHAPES)
def test_a_hidden_line_of_the_quote_counts_as_removed(shape):
    edit = ("<li>(- restart)", r'<li style="display:none">\1')
    assert words_of(shape, html=[edit]) == "2\n\n[Removed from the quote: - restart the workers]"


def test_a_quote_that_the_client_has_folded_away_is_no_edit():
    assert words_of(html=[("<table", '<table style="display:none"')]) == "2"


def test_more_styles_than_can_be_matched_quickly_are_refused():
    rules = "".join(f".c{number}{{display:none}}" for number in range(2_000))
    with pytest.raises(TooComplex):
        html.to_text(f"<style>{rules}</style>" + "<b>x</b>" * 2_000)
