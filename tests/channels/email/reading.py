"""Reads a reply to a card with no server: the parser, the comparison and the rule."""

from functools import cache
from pathlib import Path

from channels.email import compose, copies
from channels.email.inbound import parse, quotes
from channels.email.inbound.frame import Parties
from channels.email.settings import EmailSettings
from channels.values import Card, Option, Prompt
from tests.fakes.smtp import Mail

TOKEN = "abcdefghijklmnopqrstuvwxyz"


class SentMail:
    def __init__(self, prompt, sender="agent@example.test", to="ana@example.test"):
        settings = EmailSettings(sender, "https://ask.example.test", Path(), public=True, inbound_secret="s")
        message = compose.card_mail(settings, Card(id="c", address=to, prompts=(prompt,), tokens=(TOKEN,)), 0, {})
        parties = Parties(sender, "askbridge", compose.subject_of(prompt), {to}, "Ana Berg")
        self.prompt, self.mail = prompt, Mail(message.as_bytes())
        self.sent = quotes.Sent(copies.of_mail(message, [TOKEN]), TOKEN, parties, prompt)

    def theirs(self, reply):
        return quotes.theirs(parse.parse(reply if isinstance(reply, bytes) else reply.as_bytes()), self.sent).text


@cache
def invoice(context="1. Approve\n2"):
    options = (Option("Approve", "a"), Option("Reject", "r"))
    question = "Pay this invoice of the supplier today? " * 3
    return SentMail(Prompt(id="id", ref="Q-1", question=question, agent="a", options=options, context=context))


@cache
def deploy(**more):
    options = (Option("Staging", "staging"), Option("Production", "production"))
    prompt = Prompt(id="id", ref="Q-1", question="Where should the build go?", agent="a", options=options, **more)
    return SentMail(prompt, "asks@example.com", "ana@example.com")
