"""Finding a person's words in a reply, whatever their client did to it."""

import json
import re
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from channels.email.inbound import parse, subjects
from channels.text.mail_lines import Writer
from channels.text.replies import read_mail
from channels.text.signatures import line_key
from tests.channels.email.reading import deploy, invoice
from tests.fakes import reply_cases
from tests.fakes.mail_clients import CLIENTS, DANISH, marked, reply_to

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


def words_of(raw):
    return invoice().theirs(raw)


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("words", WORDS)
def test_exactly_the_persons_words_are_read(client, words):
    mail = invoice().mail
    assert words_of(reply_to(mail, words, client).as_bytes()) == words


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
    sent = invoice("\n".join(lines))
    assert sent.theirs(reply_to(sent.mail, "", client)) == ""


@pytest.mark.parametrize("cte", ["base64", "quoted-printable", "8bit"])
@pytest.mark.parametrize(
    ("charset", "words"),
    [
        ("latin-1", "Não é já"),
        ("koi8-r", "Нет"),
        ("iso-2022-jp", "いいえ"),
        ("gb2312", "不行"),
        ("shift_jis", "いいえ"),
    ],
)
def test_any_charset_is_read_in_any_transfer_encoding(charset, words, cte):
    assert words_of(reply_to(invoice().mail, words, "no quote", charset=charset, cte=cte).as_bytes()) == words


@pytest.mark.parametrize(
    ("header", "body", "words"),
    [
        (
            "text/plain; format=flowed",
            "only after \nthe backup\n> a quote \n> goes on",
            "only after the backup\n> a quote goes on",
        ),
        ("text/plain; format=flowed; delsp=yes", "stag \ning", "staging"),
        ("text/html", "<style>p{}</style><p><s>2</s></p>", "~2~"),
        ("text/html", "<p>2</p></body></html><p>but not yet</p>", "2\nbut not yet"),
        (
            "multipart/mixed; boundary=b",
            "--b\n\n2\n--b\nContent-Type: image/png\nContent-ID: <logo>\n\nx\n--b\n\nif it fits\n--b--",
            "2\nif it fits",
        ),
        (
            "multipart/mixed; boundary=b",
            "--b\nContent-Type: message/rfc822\n\nSubject: x\n\n2\n--b--",
            "[Attached file: message/rfc822]",
        ),
    ],
)
def test_mime_shapes(header, body, words):
    assert words_of(f"Content-Type: {header}\n\n{body}".encode()) == words


def test_a_line_that_the_person_begins_with_a_quote_mark_is_theirs():
    mail = invoice().mail
    assert words_of(reply_to(mail, "2\n> 500 EUR needs Ben\nthough").as_bytes()) == "2\n> 500 EUR needs Ben\nthough"


@pytest.mark.parametrize(
    ("raw", "fault"),
    [
        (b"\n2" + b"\n" * 10_000 + b"but not yet", "unreadable"),
        (b"\n2" + b"\r" * 500_000, "unreadable"),
        (b"Content-Type: multipart/mixed; boundary=b\n\n" + b"--b\n\n2\n" * 101, "unreadable"),
        (b"".join(b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n" % (n, n) for n in range(999)), "unreadable"),
        (b"Content-Type: text/plain; charset=nonsense\n\n2", "undecodable"),
        (b"Content-Transfer-Encoding: base64\n\nMgoKx", "undecodable"),
    ],
    ids=["lines of text", "lines", "parts", "depth", "charset", "base64"],
)
def test_mail_that_cannot_be_read_whole_is_not_read_in_part(raw, fault):
    assert parse.parse(raw).body == parse.Body(fault=fault)


@pytest.mark.parametrize(
    "attribution",
    [
        "Am Di., 3. März 2026 um 09:41 Uhr schrieb askbridge <\nagent@example.test>:",
        "Em ter., 3 de mar. de 2026 às 09:41, askbridge <agent@example.test>\nescreveu:",
        "askbridge <agent@example.test> escreveu (terça, 3/03/2026\nà(s) 09:41):",
        "Στις Τρί 3 Μαρ 2026 στις 9:41 π.μ., ο/η askbridge <\nagent@example.test> έγραψε:",
        "Le mar. 3 mars 2026 à 09:41, askbridge <agent@example.test> a\nécrit :",
        "Il giorno mar 3 mar 2026 alle ore 09:41 askbridge <agent@example.test> ha\nscritto:",
        "Op di 3 mrt 2026 om 09:41 schreef askbridge <agent@example.test>:",
        "Den tis 3 mars 2026 kl 09:41 skrev askbridge <agent@example.test>:",
        "wt., 3 mar 2026 o 09:41 askbridge <agent@example.test> napisał(a):",
        "út 3. 3. 2026 v 9:41 odesílatel askbridge <agent@example.test> napsal:",
        "askbridge <agent@example.test> ezt írta (időpont: 2026. márc. 3., K,\n9:41):",
        "Vào Th 3, 3 thg 3, 2026 vào lúc 09:41 askbridge <agent@example.test>\nđã viết:",
        "Pada Sel, 3 Mar 2026 pukul 09.41 askbridge <agent@example.test> menulis:",
        "2026년 3월 3일 (화) 오전 9:41, askbridge <agent@example.test>님이 작성:",
        "2026/03/03 9:41、askbridge <agent@example.test>のメール:",
        "في الثلاثاء، 3 مارس 2026 في 9:41 ص تمت كتابة ما يلي بواسطة askbridge <\nagent@example.test>:",
        "On Tue, Mar 03, 2026 at 09:41:00AM +0000, askbridge wrote:",
        "On Tuesday, March 3rd, 2026 at 9:41 AM, Deploy Bot <agent@example.test> wrote:",
        "On March 3, 2026 9:41:00 AM GMT+01:00, askbridge <agent@example.test> wrote:",
        "On Tue, Mar 3, 2026 at 9:41 AM askbridge <agent@example.test\n<mailto:agent@example.test>> wrote:",
        "On Tue, Mar 3, 2026 at 9:41 AM askbridge <agent@example.test\n> wrote:",
        "* askbridge <agent@example.test> [2026-03-03 09:41]:",
        "Quoting askbridge <agent@example.test>:",
        "-------- Original message --------\nFrom: askbridge <agent@example.test>\nDate: 3/3/26 9:41 AM (GMT+01:00)\n"
        "To: ana@example.test\nSubject: [Q-1] Pay this invoice of the supplier today? Pay this invoice of the\n"
        " supplier today? Pay this invoice of the supplier today?",
        "From: askbridge [mailto:agent@example.test]\nSent: 03 March 2026 09:41\nTo: Berg, Ana (IT) <ana@example.test>",
    ],
)
def test_what_a_client_puts_above_the_quote_is_the_frame(attribution):
    assert words_of(f"\n2\n\n{attribution}\n\n{marked(invoice().mail.text)}".encode()) == "2"


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: re.sub(r"https://\S+", "https://guard.example.test/s/Xy12?domain=ask", text),
        lambda text: re.sub(r"(https://\S+)", r"\1<https://guard.example.test/?url=\1>", text),
        lambda text: re.sub(r"(https://\S{30})", "\\1\n", text),
        lambda text: text.replace("\n", "\n\n").upper().replace("HTTPS", "https"),
    ],
    ids=["replaced", "wrapped in another", "broken", "respaced"],
)
def test_our_text_is_known_though_its_links_were_rewritten(rewrite):
    assert words_of(f"\n2\n\n{DANISH}\n\n{rewrite(invoice().mail.text)}".encode()) == "2"


@pytest.mark.parametrize("client", ["gmail", "outlook html"])
@pytest.mark.parametrize(
    ("was", "becomes"),
    [("1500", "15.00"), ("by 5", "by -5"), ("$", "€"), ("==", "!="), ("by 5", "by 5%"), ("v1", "v2")],
)
def test_a_figure_or_an_address_that_was_changed_in_the_quote_is_theirs(client, was, becomes):
    sent = invoice("Refund $1500, lower it by 5 if a == b, see https://ex.example.test/v1/notes")
    edited = SimpleNamespace(text=sent.mail.text.replace(was, becomes), html=sent.mail.html.replace(was, becomes))
    subtype, body = CLIENTS[client]
    assert becomes in sent.theirs(f"Content-Type: text/{subtype}\n\n{body('2', edited)}".encode())


@pytest.mark.parametrize("client", CLIENTS)
def test_a_card_full_of_markdown_is_all_ours(client):
    diff = "".join(f"-    old_{n}(a, b)\n+    pass\n \n" for n in range(60))
    context = f"# Plan\n\n1. one\n2. two\n\n> said\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n[x](https://x.test)\n```diff\n{diff}```"
    sent = invoice(context)
    assert sent.theirs(reply_to(sent.mail, "2", client)) == "2"
    gmail = {"text": "2\n\naskbridge wrote:\n> QUOTE", "quote_from": "html", "headers": {"In-Reply-To": None}}
    assert sent.theirs(reply_cases.as_mail(gmail, sent.mail)) == "2"


@pytest.mark.parametrize(
    ("subject", "added"),
    [
        ("RE: AW: [Q-1] Where should the build go?", ()),
        ("答复:[Q-1] Where should the bu...", ()),
        (f"Re: [Q-1] ab-{'a' * 26}.rb-abcdefgh", ()),
        ("Re: [Q-1] Where should the build go? NOT TODAY", ("NOT TODAY",)),
        ("Re: [EXTERNAL] Re: [Q-1] Where should the build go?", ("[EXTERNAL]",)),
        ("Wait: Re: [Q-1] Where should we go?", ("Wait:", "we go?")),
        ("2", ("2",)),
    ],
)
def test_what_was_added_to_the_subject_is_theirs(subject, added):
    assert subjects.compare(subject, "[Q-1] Where should the build go?").added == added


CASES = json.loads((Path(__file__).parents[1] / "replies.json").read_text(encoding="utf-8"))
ACCEPTED = [case["reply"] for case in CASES if "values" in case["expected"] and "slack" not in case["reply"]]
SENTENCES = st.sampled_from(
    [
        *("only after the backup", "Manager approval required", "Dry Run", "NB: EU region", "Staging", "Sorry, 1"),
        *("Until: 2026-12-31 17:00", "Ben decides:", "1. Staging", "バックアップ完了後に", "רק אחרי הגיבוי", "👎"),
    ]
)


def read(sent, reply, parts, signature):
    theirs = sent.theirs(reply_cases.as_mail(reply, sent.mail, parts))
    return theirs, read_mail(theirs, sent.prompt, Writer(["Ana Berg"], signature))


@cache
def accepted_reply(nth, is_approval):
    """The bodies of a sample reply, and the signature with which it is a sure pick."""
    sent = deploy(is_approval=is_approval)
    reply = ACCEPTED[nth]
    parts = tuple(reply_cases.bodies(reply, sent.mail))
    signature = [line_key(line) for line in read(sent, reply, parts, ())[1].rest]
    accepted = read(sent, reply, parts, signature)[1]
    assert accepted.choices == (1,)
    assert accepted.sure is True
    return parts, signature


@settings(max_examples=250)
@given(st.sampled_from(range(len(ACCEPTED))), SENTENCES, st.booleans(), st.data())
def test_a_sentence_put_anywhere_in_an_accepted_reply_is_never_lost(nth, sentence, is_approval, data):
    sent = deploy(is_approval=is_approval)
    reply = ACCEPTED[nth]
    bodies, signature = accepted_reply(nth, is_approval)
    parts = list(bodies)

    where = data.draw(st.sampled_from([n for n in (0, 1) if parts[n]] * 4 + ["subject"]))
    whole = f"Re: {sent.mail['Subject']}" if where == "subject" else parts[where]
    at = data.draw(
        st.sampled_from([0, len(whole), *(gap.end() for gap in re.finditer(">" if where == 1 else r"\s", whole))])
    )
    shapes = {0: [" {} ", "\n{}\n", "\n> {}\n> "], 1: [" {} ", "<div>{}</div>"], "subject": [" {} "]}[where]
    changed = whole[:at] + data.draw(st.sampled_from(shapes)).format(sentence) + whole[at:]
    if where == "subject":
        reply = reply | {"headers": {"Subject": changed}}
    else:
        parts[where] = changed
    theirs, reading = read(sent, reply, parts, signature)
    assert sentence in theirs
    if reading.choices and reading.sure:  # the one exception, which `answer.said` still carries
        assert not is_approval
        assert re.search(rf"(?is)ana berg.*{re.escape(sentence)}.*(?:\d{{4}}|example\.com)", theirs)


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


@pytest.mark.parametrize("cte", ["base64", "quoted-printable"])
@pytest.mark.parametrize(("client", "is_unrelated"), [("gmail", False), ("no quote", True)])
def test_a_glance_passes_over_no_mail_that_has_a_token_only_in_its_body(cte, client, is_unrelated):
    headers = {"To": "agent@example.test", "Subject": "Hello", "In-Reply-To": None}
    assert (
        parse.is_plainly_unrelated(reply_to(invoice().mail, "2", client, headers, cte=cte).as_bytes(), "")
        == is_unrelated
    )
