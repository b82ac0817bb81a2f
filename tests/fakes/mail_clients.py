"""Replies, shaped as different mail clients shape them."""

import html
import textwrap
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import make_msgid


def marked(text):
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def badly_wrapped(text):
    return "\n".join("\n".join(textwrap.wrap(line, 60, break_long_words=False)) for line in marked(text).split("\n"))


GMAIL = "On Fri, Dec 25, 2026 at 10:02 AM askbridge <\nagent@example.test> wrote:"
DANISH = "_______\nFra: askbridge <agent@example.test>\nSendt: 25. december 2026 10:02\nTil: Ana Berg\nEmne: [Q-1]"
WELSH = "Oddi wrth: askbridge\nAnfonwyd: Dydd Gwener\nAt: Ana Berg\nPwnc: [Q-1]"
CHINESE = "发件人: askbridge\n发送时间: 2026年12月25日 10:02\n收件人: Ana Berg\n主题: [Q-1]"
OUTLOOK_HTML = '<hr><div id="divRplyFwdMsg"><b>From:</b> askbridge<br><b>Sent:</b> Friday</div>'


def as_html(words):
    return "".join(f"<div>{html.escape(line) or '<br>'}</div>" for line in words.split("\n"))


# name: (subtype, body from the person's words and our mail)
CLIENTS = {
    "gmail": ("plain", lambda words, mail: f"{words}\n\n{GMAIL}\n\n{marked(mail.text)}"),
    "no gap": ("plain", lambda words, mail: f"{words}\nAm 25.12.26 um 10:02 schrieb askbridge:\n{marked(mail.text)}"),
    "japanese": (
        "plain",
        lambda words, mail: f"{words}\n\n2026年12月25日(金) 10:02 askbridge <agent@example.test>:\n{marked(mail.text)}",
    ),
    "bottom": ("plain", lambda words, mail: f"{GMAIL}\n{marked(mail.text)}\n\n{words}"),
    "wrapped": ("plain", lambda words, mail: f"{words}\n\n{GMAIL}\n{badly_wrapped(mail.text)}"),
    "danish outlook": ("plain", lambda words, mail: f"{words}\n\n{DANISH}\n\n{mail.text}"),
    "chinese outlook": ("plain", lambda words, mail: f"{words}\n\n{CHINESE}\n\n{mail.text}"),
    "welsh outlook": ("plain", lambda words, mail: f"{words}\n\n{WELSH}\n\n{mail.text}"),
    "no introduction": ("plain", lambda words, mail: f"{words}\n\n{mail.text}"),
    "no quote": ("plain", lambda words, mail: words),
    "html": (
        "html",
        lambda words, mail: f"{as_html(words)}<div class=gmail_attr>x wrote:</div><blockquote>{mail.html}</blockquote>",
    ),
    "html bottom": (
        "html",
        lambda words, mail: f"<div>askbridge wrote:</div><blockquote>{mail.html}</blockquote>{as_html(words)}",
    ),
    "outlook html": ("html", lambda words, mail: f"{as_html(words)}{OUTLOOK_HTML}{mail.html}"),
}


def reply_to(mail, words, client="gmail", headers=None, **content):
    """A header given as None is left out."""
    subtype, body = CLIENTS[client]
    reply = EmailMessage(policy=SMTP.clone(max_line_length=900))
    usual = {
        "From": f"Ana Berg <{mail['To']}>",
        "To": mail["Reply-To"] or mail["From"],
        "Subject": f"Re: {mail['Subject']}",
        "Message-ID": make_msgid(domain="example.test"),
        "In-Reply-To": mail["Message-ID"],
    }
    for name, value in (usual | (headers or {})).items():
        if value is not None:
            reply[name] = value
    reply.set_content(body(words, mail), subtype=subtype, **content)
    return reply
