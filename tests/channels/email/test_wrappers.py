"""A reply inside an opaque S/MIME signature or a winmail.dat is read like any other."""

import struct
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from channels.email.inbound import mime, parse
from channels.email.inbound.wrappers import smime, tnef
from tests.channels.email import wrapping
from tests.channels.email.reading import invoice
from tests.channels.email.webhook import asked_by_mail, post, refusals
from tests.channels.email.wrapping import MESSAGE, PROPERTIES, attribute, winmail, with_winmail, wrapped
from tests.fakes.mail_clients import CLIENTS, reply_to
from tests.world import ANA_MAIL


def beside(words, *attributes):
    return invoice().theirs(with_winmail(reply_to(invoice().mail, words, "no quote"), winmail(*attributes)))


@pytest.mark.parametrize("client", ["gmail", "outlook html"])
async def test_a_pick_inside_an_opaque_signature_is_taken(world, client):
    asked, mail = await asked_by_mail(world)
    await post(world, wrapped(reply_to(mail, "2", client), wrapping.signed, **{"smime-type": "signed-data"}))
    assert (await world.read(asked))["answer"]["value"] == "production"


@pytest.mark.parametrize("subtype", ["pkcs7-mime", "x-pkcs7-mime", "octet-stream"])
def test_a_signature_that_was_made_as_a_stream_is_opened(subtype):
    reply = wrapped(reply_to(invoice().mail, "Não"), lambda data: wrapping.signed_as_a_stream(data, 100), subtype)
    assert invoice().theirs(reply) == "Não"


def test_a_file_inside_a_signature_is_named():
    reply = reply_to(invoice().mail, "2")
    reply.add_attachment(b"12345", "application", "pdf", filename="terms.pdf")
    reply.set_boundary("b")
    assert invoice().theirs(wrapped(reply, wrapping.signed)) == "2\n\n[Attached file: terms.pdf, 5 bytes]"


def test_a_signed_document_stays_an_attached_file():
    reply = reply_to(invoice().mail, "2")
    reply.add_attachment(wrapping.signed(b"\r\n1"), "application", "pkcs7-mime", filename="contract.pdf.p7m")
    assert invoice().theirs(reply).startswith("2\n\n[Attached file: contract.pdf.p7m")


@pytest.mark.parametrize(
    "wrap",
    [
        lambda data: wrapping.signed(data)[:200],
        lambda data: b"\x30\x80" * 5_000,
    ],
    ids=["cut off", "nested"],
)
def test_a_broken_signature_is_unreadable(wrap):
    assert parse.parse(wrapped(reply_to(invoice().mail, "2"), wrap).as_bytes()).body.fault == "unreadable"


def test_a_signature_in_too_many_chunks_is_unreadable(monkeypatch):
    monkeypatch.setattr(smime, "MOST_READS", 1_000)
    with pytest.raises(mime.TooComplex):
        smime.signed_content(wrapping.signed_as_a_stream(bytes(1_000), 1))


async def test_the_writer_of_an_encrypted_reply_is_told_why_it_was_refused(world):
    _, mail = await asked_by_mail(world)
    await post(world, wrapped(reply_to(mail, "2"), wrapping.encrypted))
    assert await refusals(world) == ["encrypted"]
    assert "Your reply was encrypted" in world.smtp.mails[-1].text


@pytest.mark.parametrize(
    "raw",
    [
        "\n-----BEGIN PGP MESSAGE-----\n\nhQEM\n-----END PGP MESSAGE-----",
        "Content-Type: multipart/encrypted; boundary=b\n\n--b\nContent-Type: application/pgp-encrypted\n\n1\n--b--",
        "Content-Type: application/x-microsoft-rpmsg-message; name=message.rpmsg\n\nx",
    ],
    ids=["inline PGP", "PGP/MIME", "Microsoft"],
)
def test_other_kinds_of_encryption_are_known(raw):
    assert parse.parse(raw.encode()).body.fault == "encrypted"


async def test_a_pick_beside_a_winmail_with_only_formatting_is_taken_at_once(world):
    asked, mail = await asked_by_mail(world)
    await post(world, with_winmail(reply_to(mail, "2", "no quote"), winmail(wrapping.rtf_body(r"\b 2\b0\par"))))
    assert (await world.read(asked))["answer"]["value"] == "production"


async def test_a_pick_that_is_only_inside_a_winmail_is_taken(world):
    asked, mail = await asked_by_mail(world)
    body = wrapping.html_body(CLIENTS["outlook html"][1]("2", mail))
    await post(world, with_winmail(reply_to(mail, "", "no quote"), winmail(body)))
    assert (await world.read(asked))["answer"]["value"] == "production"


async def test_a_pick_beside_a_broken_winmail_is_read_back(world):
    asked, mail = await asked_by_mail(world)
    await post(world, with_winmail(reply_to(mail, "2"), winmail(wrapping.plain_body("2, but not yet"))[:-6]))
    assert (await world.read(asked))["awaitingConfirmation"] == [ANA_MAIL]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (wrapping.plain_body("Não\r\na < b"), "Não\na < b"),
        (wrapping.html_body("<p>Łódź</p>", "iso-8859-2", 28592), "Łódź"),
        (wrapping.rtf_body(r"N\'e3o\par a; b \u-10179?\u-8704?"), "Não\na; b 😀"),
        (wrapping.rtf_body(r'{\field{\*\fldinst{HYPERLINK "https://x.test"}}{\fldrslt{here}}}'), "here"),
    ],
    ids=["plain", "html", "rich text", "link"],
)
def test_each_kind_of_body_in_a_winmail_is_read(body, words):
    assert beside("", body) == words


@pytest.mark.parametrize("source", [r"{\strike 2} 1", r"\strike 2\strike0  1", r"\striked1 2\plain  1"])
def test_a_strike_that_only_the_winmail_shows_is_kept(source):
    assert beside("2 1", wrapping.rtf_body(source)) == "~2~ 1"


def test_words_that_only_the_winmail_has_are_kept():
    assert beside("2", wrapping.plain_body("2\nbut not yet")) == "2\nbut not yet"


def test_a_body_that_is_both_inside_and_beside_a_winmail_counts_once():
    reply = with_winmail(reply_to(invoice().mail, "2", "html"), winmail())
    body = wrapping.html_body(CLIENTS["html"][1]("2", invoice().mail))
    assert invoice().theirs(reply) == "2"
    assert invoice().theirs(with_winmail(reply_to(invoice().mail, "2", "html"), winmail(body))) == "2"


def test_a_file_inside_a_winmail_is_named():
    assert beside("2", wrapping.file("Verträge.pdf", b"12345")) == "2\n\n[Attached file: Verträge.pdf, 5 bytes]"


def test_a_signatures_picture_inside_a_winmail_is_passed_over():
    assert beside("2", wrapping.file("image001.png", b"12345", content_id="image001")) == "2"


def test_an_absence_notice_inside_a_winmail_is_a_machines():
    notice = winmail(attribute(MESSAGE, wrapping.CLASS, b"IPM.Note.Rules.OofTemplate.Microsoft\0"))
    assert parse.parse(with_winmail(reply_to(invoice().mail, "2"), notice).as_bytes()).kind == "automatic"


@pytest.mark.parametrize(
    "attributes",
    [
        attribute(MESSAGE, PROPERTIES, struct.pack("<I", 2**32 - 1)),
        attribute(MESSAGE, PROPERTIES, struct.pack("<IHHI", 1, 0x1003, 1, 2**32 - 1)),
        attribute(MESSAGE, 0x1234, b"x") * 5_000,
        wrapping.rtf_body(r"{\*\htmltag <span style='text-decoration:line-through'>}2"),
    ],
    ids=["endless properties", "endless values", "many attributes", "a strike that would be lost"],
)
def test_a_winmail_that_cannot_be_read_whole_stays_a_file(attributes):
    assert beside("2", attributes).startswith("2\n\n[Attached file: winmail.dat")


def damaged(data, at, byte):
    at %= len(data)
    return data[:at] + byte + data[at + 1 :]


WINMAIL = winmail(wrapping.rtf_body("2"), wrapping.file("a.pdf", b"1"))


@given(st.integers(0), st.binary(max_size=4))
def test_no_damage_to_a_winmail_raises(at, byte):
    tnef.read(damaged(WINMAIL, at, byte))


@given(st.integers(0), st.binary(max_size=4))
def test_damage_to_a_signature_raises_only_a_refusal(at, byte):
    with suppress(mime.TooComplex, mime.Encrypted):
        smime.signed_content(damaged(wrapping.signed_as_a_stream(b"\r\n2", 2), at, byte))
