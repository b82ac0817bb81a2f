"""What a gateway does to our mail is not the person's, and what they type beside it is."""

import re
from urllib.parse import quote

import pytest

from channels.email.inbound import html, parse, quotes
from channels.values import Option, Prompt
from tests.channels.email.quoting import HTML_SHAPES, PLAN, SHAPES, reply, result_of
from tests.channels.email.reading import SentMail, deploy
from tests.channels.email.webhook import asked_by_mail, post
from tests.fakes.mail_clients import marked

STANDARD = ("This Message Is From an External Sender", "This message came from outside your organization.")
START, END = "ZjQcmQRYFpfptBannerStart", "ZjQcmQRYFpfptBannerEnd"
REPORT = "https://us-phishalarm-ewt.proofpoint.com/EWT/v1/Ab3!x9$"
LINKS = "See https://wiki.example.test/run?a=1, [the log](https://ci.example.org/7) and https://docs.example.net/x."


def with_banner(mail, sentences=STANDARD, beside_the_copy=""):
    """The edits by which Proofpoint puts its banner on a mail."""
    text = re.sub(r"<[^>]*>", " ", mail.html.partition("<body")[2].partition(">")[2])
    copy = " ".join(text.split())[:240].replace(".", ".\u200a") + beside_the_copy
    plain = "\n".join([html.to_text(copy), START, *sentences, f"Report Suspicious <{REPORT}>", "\u200d \u200d", END])
    hidden = '<div style="display:none !important">{}</div>'.format
    seen = "".join(f"<div>{line}</div>" for line in sentences) + f'<a href="{REPORT}">Report&nbsp;Suspicious</a>'
    return {"text": [(r"\A", f"{plain}\n")], "html": [(r"\A", hidden(copy) + hidden(START) + seen + hidden(END))]}


def under_a_banner(shape, **how):
    sent = deploy(context=PLAN)
    return quotes.theirs(parse.parse(reply(sent.mail, shape, **with_banner(sent.mail, **how)).as_bytes()), sent.sent)


async def test_a_pick_above_proofpoints_banner_is_taken_at_once(world):
    asked, mail = await asked_by_mail(world, context=PLAN)
    await post(world, reply(mail, "outlook", **with_banner(mail)))
    assert (await world.read(asked))["answer"]["said"] == "2"


@pytest.mark.parametrize("shape", SHAPES)
def test_proofpoints_banner_is_not_theirs(shape):
    assert under_a_banner(shape).text == "2"


def test_a_banner_that_was_rewrapped_is_not_theirs():
    sent = deploy(context=PLAN)
    banner = (
        "Sent by askbridge. Reply above this line. Q-1 · a asks Where should\nthe build go? Steps: - mig\n"
        f"{START} This Message Is From an External\nSender This message came from outside your organization.\n{END}\n"
    )
    assert sent.theirs(reply(sent.mail, "marked", text=[(r"\A", banner)])) == "2"


def test_a_banner_that_our_own_gateway_put_on_the_reply_is_not_theirs():
    sent = deploy()
    body = f"2\n\naskbridge wrote:\n{marked(sent.mail.text)}"
    assert sent.theirs("\n".join(["", " ".join(body.split())[:200], START, *STANDARD, END, body]).encode()) == "2"


@pytest.mark.parametrize("shape", SHAPES)
def test_words_inside_the_banner_are_theirs(shape):
    assert under_a_banner(shape, sentences=[STANDARD[0], "not before Friday"]).text.endswith("not before Friday")


@pytest.mark.parametrize("shape", SHAPES)
def test_words_beside_the_copy_of_our_first_lines_are_theirs(shape):
    assert "not before Friday" in under_a_banner(shape, beside_the_copy=" not before Friday").text


@pytest.mark.parametrize("shape", SHAPES)
def test_an_organisations_own_wording_may_be_learned(shape):
    assert under_a_banner(shape, sentences=["Sent from outside Nordwerk."]).never_learned == frozenset()


REWRITES = {
    "safe links": lambda url: f"https://eur03.safelinks.example.com/?url={quote(url, safe='')}&data=05%7C02",
    "proofpoint": lambda url: f"https://urldefense.example.com/v3/__{url}__;!!Kq7!x$",
    "opaque": lambda url: "https://protect-eu.example.com/s/AbC123",
}
DISPLAYS = {
    "target": '<a href="{new}">{old}</a>',
    "text": '<a href="{new}">{new}</a>',
    "host": '<a href="{new}">{old} [{host}]</a>',
}


def rewritten(urls, rewrite, display):
    edits = []
    for url in urls:
        link = display.format(old=url, new=rewrite(url), host=url.split("/")[2])
        edits.append((f'<a href="{re.escape(url)}"[^>]*>.*?</a>', link.replace("&", "&amp;")))
    return edits


class Rewritten:
    """Our mail as it arrived, from which a client draws both forms of its quote."""

    def __init__(self, mail, edits):
        self._mail, self.text, self.html = mail, mail.text, mail.html
        for pattern, link in edits:
            self.html = re.sub(pattern, link, self.html)

    def __getitem__(self, name):
        return self._mail[name]


URLS = ["https://wiki.example.test/run?a=1", "https://ci.example.org/7", "https://docs.example.net/x"]


async def test_a_pick_above_a_rewritten_link_is_taken_at_once(world):
    edits = rewritten(URLS[:2], REWRITES["safe links"], DISPLAYS["text"])
    assert (await result_of(world, "only html", {"context": LINKS}, html=edits))["answer"]["said"] == "2"


@pytest.mark.parametrize("shape", HTML_SHAPES)
@pytest.mark.parametrize("urls", [URLS, URLS[:1]], ids=["all", "one"])
@pytest.mark.parametrize("display", DISPLAYS)
@pytest.mark.parametrize("gateway", REWRITES)
def test_a_rewritten_link_of_the_context_is_ours(shape, urls, display, gateway):
    sent = deploy(context=LINKS)
    mail = Rewritten(sent.mail, rewritten(urls, REWRITES[gateway], DISPLAYS[display]))
    assert sent.theirs(reply(mail, shape)) == "2"


def test_words_beside_a_rewritten_link_are_theirs():
    sent = deploy(context=LINKS)
    edits = rewritten(URLS[:1], REWRITES["proofpoint"], DISPLAYS["text"] + " is stale")
    assert "is stale" in sent.theirs(reply(sent.mail, "only html", html=edits))


@pytest.mark.parametrize("shape", ["marked", "unmarked"])
@pytest.mark.parametrize("url", URLS)
def test_a_link_that_the_person_put_in_place_of_ours_is_theirs(shape, url):
    sent = deploy(context=LINKS)
    assert "https://b.test/v2" in sent.theirs(reply(sent.mail, shape, text=[(re.escape(url), "https://b.test/v2")]))


def from_localhost(frame):
    prompt = Prompt(id="id", ref="Q-1", question="Go on?", agent="a", options=(Option("A", "a"), Option("B", "b")))
    sent = SentMail(prompt, "askbridge@localhost", "you@localhost")
    return sent.theirs(f"\n2\n\n{frame}\n{marked(sent.mail.text)}".encode())


@pytest.mark.parametrize(
    "frame",
    [
        "On Mon, Dec 28, 2026 at 2:12 PM askbridge <askbridge@localhost> wrote:",
        "On 28/12/2026 14:12, askbridge@localhost wrote:",
        "From: askbridge <askbridge@localhost>\nSent: 28 December 2026 14:12\nTo: you@localhost\nSubject: [Q-1] Go on?",
    ],
)
def test_a_frame_may_name_an_address_with_no_dot(frame):
    assert from_localhost(frame) == "2"


def test_words_inside_a_frame_that_names_localhost_are_theirs():
    assert "not yet" in from_localhost("On 28/12/2026 14:12, askbridge <askbridge@localhost> wrote: not yet")
