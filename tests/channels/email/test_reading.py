"""Finding a person's words in a reply, whatever their client did to it."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from channels.email import compose
from channels.email.inbound import parse
from channels.email.inbound.mime import TooComplex
from channels.email.settings import EmailSettings
from channels.values import Card, Option, Prompt
from tests.fakes.mail_clients import CLIENTS, DANISH, reply_to
from tests.fakes.smtp import Mail

TOKEN = "abcdefghijklmnopqrstuvwxyz"
SETTINGS = EmailSettings("agent@example.test", "https://ask.example.test", Path(), public=True, inbound_secret="s")
WORDS = [
    "2",
    "Yes\n- but only staging",
    "2\n\nbut wait until Friday",
    "Region: eu\nSize: large\nWhen: now",
    "From: staging\nTo: production\nWhen: tonight",
    "2\nUntil: 2026-12-31 17:00",
    "On 2026-12-31 only",
    "2\n\n-----\nonly if the backup is done",
    "Ask ben@example.test first:\nhe knows",
    "a < b && c",
    "Não, só amanhã 😀",
]


def sent(context="1. Approve\n2"):
    options = (Option("Approve", "a"), Option("Reject", "r"))
    asked = Prompt(
        id="id",
        ref="Q-1",
        question="Pay this invoice of the supplier today? " * 3,
        agent="a",
        options=options,
        context=context,
    )
    card = Card(id="c", address="ana@example.test", prompts=(asked,), tokens=(TOKEN,))
    return Mail(compose.card_mail(SETTINGS, card, 0).as_bytes()), compose.card_text(SETTINGS, card)


def words_of(raw, ours=""):
    mail = parse.parse(raw)
    return parse.own_words(mail.text, [mail.display_name], ours)[0]


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("words", WORDS)
def test_the_words_are_read_whole_and_alone(client, words):
    mail, ours = sent()
    assert words_of(reply_to(mail, words, client).as_bytes(), ours) == words


HOSTILE_LINES = [
    "2",
    "",
    "> 1",
    "-- ",
    "askbridge reference ab-" + "b" * 26,
    "Sent by askbridge",
    "</blockquote>1",
    DANISH,
    "```",
]


@given(st.sampled_from(list(CLIENTS)), st.lists(st.sampled_from(HOSTILE_LINES), max_size=6))
def test_nothing_that_an_agent_writes_becomes_the_words_of_an_empty_reply(client, lines):
    mail, ours = sent("\n".join(lines))
    assert words_of(reply_to(mail, "", client).as_bytes(), ours) == ""


@pytest.mark.parametrize("cte", ["base64", "quoted-printable", "8bit"])
@pytest.mark.parametrize(
    ("charset", "words"), [("latin-1", "Não é já"), ("koi8-r", "Нет"), ("iso-2022-jp", "いいえ"), ("gb2312", "不行")]
)
def test_any_charset_and_transfer_encoding(charset, words, cte):
    assert words_of(reply_to(sent()[0], words, "no quote", charset=charset, cte=cte).as_bytes()) == words


@pytest.mark.parametrize(
    ("header", "body", "words"),
    [
        ("text/plain; format=flowed", "only after \nthe backup\n\n> a quote \n> goes on", "only after the backup"),
        ("text/plain; format=flowed; delsp=yes", "stag \ning", "staging"),
        ("text/plain; charset=nonsense", "2", "2"),
        ("text/html", "<style>p{}</style><p><s>2</s></p>", "~2~"),
        ("text/html", "<p>2</p></body></html><p>but not yet</p>", "2\nbut not yet"),
        (
            "multipart/mixed; boundary=b",
            "--b\n\n2\n--b\nContent-Type: image/png\n\nx\n--b\n\nif it fits\n--b--",
            "2\nif it fits",
        ),
        ("multipart/mixed; boundary=b", "--b\nContent-Type: message/rfc822\n\nSubject: x\n\n2\n--b--", ""),
    ],
)
def test_mime_shapes(header, body, words):
    assert words_of(f"Content-Type: {header}\n\n{body}".encode()) == words


def test_a_line_that_the_person_begins_with_a_quote_mark_is_theirs():
    mail, ours = sent()
    assert (
        words_of(reply_to(mail, "2\n> 500 EUR needs Ben\nthough").as_bytes(), ours) == "2\n> 500 EUR needs Ben\nthough"
    )


def test_a_huge_quote_is_skipped_but_huge_words_are_not_cut_short():
    assert words_of(b"\n2\n\n" + b"> quoted\n" * 200_000 + b"\nbut not yet") == "2\n\nbut not yet"
    with pytest.raises(TooComplex):
        words_of(b"\n2" + b"\n" * 10_000 + b"but not yet")


@pytest.mark.parametrize(
    ("sender", "address"),
    [
        ('"Berg, Ana" <ANA@example.test>', "ana@example.test"),
        ('"ana@example.test" <eve@example.test>', "eve@example.test"),
        ("=?utf-8?q?ana=40example=2Etest_=3C?= <eve@example.test>", "eve@example.test"),
        ("ana@example.test, eve@example.test", ""),
        ("ana@example.test\nFrom: eve@example.test", ""),
        ("ana", ""),
    ],
)
def test_the_sender_is_exactly_one_address(sender, address):
    assert parse.parse(f"From: {sender}\n\n2".encode()).address == address


@given(
    st.binary(max_size=300),
    st.sampled_from([b"", b"Content-Type: text/html\n\n", b"Content-Type: multipart/mixed; boundary="]),
)
def test_any_bytes_can_be_parsed(data, header):
    assert parse.parse(header + data).kind in ("person", "automatic", "bounce")
