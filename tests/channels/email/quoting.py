"""Replies whose quote was changed, by a person or on the way."""

from tests.channels.email.webhook import asked_by_mail, post
from tests.fakes.reply_cases import as_mail, bodies

PLAN = """Steps:

- migrate the database
- restart the workers
- delete the old backups and the logs

Stop if errors > 5% or x = 3, and shift by a-5 or .5 hours.
Run `rm -rf ./build && make --force` first."""

ATTRIBUTION = "On Mon, Dec 28, 2026 at 2:12 PM askbridge wrote:"
HEADERS = "From: askbridge\nSent: Monday, December 28, 2026 2:12 PM\nTo: Ana Berg\nSubject: SUBJECT"
_MARKED = f"WORDS\n\n{ATTRIBUTION}\n> QUOTE\n"
_UNMARKED = f"WORDS\n\n{HEADERS}\n\nQUOTE\n"
_BLOCKQUOTE = f"<div>WORDS</div><div>{ATTRIBUTION}</div><blockquote>QUOTE</blockquote>"
_BELOW_A_RULE = "<div>WORDS</div><hr><div>" + HEADERS.replace("\n", "<br>") + "</div>QUOTE"
PLAIN_SHAPES = {"marked": {"text": _MARKED}, "unmarked": {"text": _UNMARKED}}
HTML_SHAPES = {
    "gmail": {"text": _MARKED, "html": _BLOCKQUOTE, "quote_from": "html"},
    "outlook": {"text": _UNMARKED, "html": _BELOW_A_RULE, "quote_from": "html"},
    "only html": {"html": _BLOCKQUOTE},
}
SHAPES = PLAIN_SHAPES | HTML_SHAPES


def reply(mail, shape, words="2", *, text=(), html=(), html_words=None):
    """`text` and `html` are the edits to each form of the quote: a pattern and its replacement."""
    case = SHAPES[shape] | {"text_edits": text, "html_edits": html}
    plain, markup = bodies(case, mail)
    plain = plain and plain.replace("WORDS", words, 1)
    markup = markup and markup.replace("WORDS", html_words or words.replace("\n", "<br>"), 1)
    return as_mail(case, mail, (plain, markup))


async def result_of(world, shape, question=None, **how):
    asked, mail = await asked_by_mail(world, **({"context": PLAN} | (question or {})))
    await post(world, reply(mail, shape, **how))
    return await world.read(asked)
