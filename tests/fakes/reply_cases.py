"""Plays a reply that is described as data. `benchmarks/replies.py` gives the format."""

import re
import textwrap
from dataclasses import dataclass
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import make_msgid
from html import escape
from html.parser import HTMLParser

from storage.queries.replies import signatures
from tests.fakes import slack as fake
from tests.fakes.mail_clients import reply_to

ANA, OURS, SECRET = "ana@example.com", "asks@example.com", "inbound-secret"


class _Drawing(HTMLParser):
    """HTML as Gmail and Outlook draw it in a reply's plain part. It shares no code with the product's own."""

    def __init__(self):
        super().__init__()
        self.text, self._hidden, self._link = "", False, None

    def handle_starttag(self, tag, attrs):
        self._hidden = self._hidden or tag == "head"
        self._link = dict(attrs).get("href") if tag == "a" else self._link
        self.text += {"b": "*", "li": "\n   - ", "td": " "}.get(tag, "\n" * (tag in ("br", "p", "div", "tr", "h1")))

    def handle_endtag(self, tag):
        self._hidden = self._hidden and tag != "head"
        self.text += {"b": "*", "a": f" <{self._link}> "}.get(tag, "\n" * (tag in ("p", "div", "h1", "pre", "h3")))

    def handle_data(self, data):
        self.text += "" if self._hidden else data


def drawn(html):
    drawing = _Drawing()
    drawing.feed(html)
    lines = (line.strip() for line in drawing.text.split("\n"))
    return "\n".join(part for line in lines for part in textwrap.wrap(line, 72, break_long_words=False))


def _edited(text, edits):
    for pattern, replacement in edits:
        text = re.sub(pattern, replacement, text, count=1, flags=re.MULTILINE)
    return text


def bodies(reply, mail):
    """The plain and HTML bodies of a reply, each None if it has none."""
    subject, text, html = str(mail["Subject"]), reply.get("text"), reply.get("html")
    if text is not None:
        quote = _edited(
            drawn(mail.html) if reply.get("quote_from") == "html" else mail.text, reply.get("text_edits", ())
        )
        text = re.sub(
            r"(?m)^(.*)QUOTE",
            lambda match: "\n".join(match[1] + line for line in quote.rstrip("\n").split("\n")),
            text.replace("SUBJECT", subject),
        )
    if html is not None:
        body = re.search(r"(?s)<body[^>]*>(.*)</body>", mail.html)[1]
        html = html.replace("SUBJECT", escape(subject)).replace("QUOTE", _edited(body, reply.get("html_edits", ())))
    return text, html


def as_mail(reply, mail, parts=None):
    message = EmailMessage(policy=SMTP.clone(max_line_length=900))
    usual = {
        "From": f"Ana Berg <{mail['To']}>",
        "To": mail["Reply-To"],
        "Subject": "Re: SUBJECT",
        "Message-ID": make_msgid(domain="example.com"),
        "In-Reply-To": mail["Message-ID"],
    }
    for name, value in (usual | reply.get("headers", {})).items():
        if value is not None:
            message[name] = value.replace("SUBJECT", str(mail["Subject"]))
    text, html = parts or bodies(reply, mail)
    charset = reply.get("charset", "utf-8")
    if text is not None:
        message.set_content(text.encode(charset, "replace"), "text", "plain")
        message.set_param("charset", reply.get("charset_label", charset))
    if html is not None:
        (message.set_content if text is None else message.add_alternative)(html, subtype="html", cte="base64")
    return message


@dataclass
class Played:
    first: dict  # the agent's result after the reply
    last: dict  # the same after `signature`, where a pick was expected and the reply was read back
    again: dict | None  # the result of the same reply to a second question, after that
    offered: list  # the value of the option that "Did you mean" named, if any

    def is_false(self, expected):
        answer = self.first["answer"] or self.last["answer"]
        if answer is None or "open" in expected:
            return answer is not None
        if "values" in expected:
            return answer["values"] != expected["values"]
        return bool(answer["values"]) or expected.get("keeps", expected.get("text")) not in answer["text"]

    def is_taken(self, expected):
        results = (self.last, self.again or self.last)
        return all((each["answer"] or {}).get("values") == expected["values"] for each in results)

    def is_right(self, expected, may_offer=False):
        if "values" in expected:
            return self.is_taken(expected) or (may_offer and self.offered == expected["values"])
        words = [each["text"] for each in (self.last["answer"], *self.last["comments"]) if each]
        return not self.is_false(expected) and ("text" not in expected or words == [expected["text"]])


def surface_of(case):
    return case["reply"].get("slack", "mail")


async def start(world, surface="mail"):
    if surface == "mail":
        world.with_email(email_from=OURS, email_to=ANA, inbound_secret=SECRET)
    else:
        world.with_slack(**({"slack_channel": fake.ANA, "slack_approvers": None} if surface == "dm" else {}))
    await world.start(max_open=10_000)


async def post(world, message):
    headers = {"Authorization": f"Bearer {SECRET}", "Content-Type": "message/rfc822"}
    (
        await world.http.post(f"{world.url}/inbound/email", content=message.as_bytes(), headers=headers)
    ).raise_for_status()
    await world.settle()


async def play(world, case):
    """Ask a case's question of someone with no remembered signature, and reply as the case says."""
    await world.core.write(lambda tx: signatures.forget(tx.conn, [ANA]))
    first = last = await _ask_and_reply(world, case)
    offered = _offered(world, case)
    again = None
    if first["awaitingConfirmation"] and "values" in case["expected"]:
        await post(world, reply_to(world.smtp.mails[-1], "signature", "no introduction"))
        last, again = await world.read(first), await _ask_and_reply(world, case)
    return Played(first, last, again, offered)


def _offered(world, case):
    told = world.slack.private[-1]["text"] if world.slack.private else ""
    if "slack" not in case["reply"]:
        told = world.smtp.mails[-1].text
    options = case["question"].get("options", ())
    return [each.get("value", each["label"]) for each in options if f"Did you mean {each['label']}?" in told]


async def _ask_and_reply(world, case):
    reply = case["reply"]
    asked = await world.ask(**case["question"], idempotencyKey=make_msgid(domain="x"))
    await world.settle()
    if "slack" in reply:
        await _write_in_slack(world, reply)
    else:
        await post(world, as_mail(reply, world.smtp.mails[-1]))
    return await world.read(asked)


async def _write_in_slack(world, reply):
    card = world.slack.cards()[-1]
    world.slack.private.clear()
    await world.people.reply(card, reply["text"].replace("U0BRIDGE01", fake.BOT_USER), **reply.get("event", {}))
    await world.settle()
    await world.read({"questionId": "Q-1"})  # a private note is posted after the event is acknowledged
