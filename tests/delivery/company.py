"""A team whose people have both Slack and mail, and a count of what each of them was sent."""

from collections import Counter

from tests.channels.email.webhook import SECRET
from tests.fakes import slack_rules as rules
from tests.questions import teams
from tests.world import ANA_MAIL

PEOPLE = """
people.ana = {slack = "UANA", email = "ana@example.test"}
people.ben = {slack = "UBEN", email = "ben@example.test"}
people.cto = {slack = "UCTO", email = "cto@example.test"}
people.dan = {email = "dan@example.test"}
"""
DAN_MAIL = "dan@example.test"
IN_CHANNEL = 'ask = ["ana", "ben"]\nslack_channel = "C1"'
SHIP = {"options": ["Ship", {"label": "Stop", "veto": True}]}


def team(*route, people=PEOPLE):
    return "\n".join([people, "[routes.default]", *route])


async def start(world, *route, people=PEOPLE, **settings):
    await teams.start(world, team(*route, people=people), inbound_secret=SECRET, **settings)


async def press(world, label, to=ANA_MAIL):
    """Choose an option on the page of someone's first mail."""
    mail = await world.mail(to=to)
    labels = [text.partition(". ")[2] or text for text, _ in mail.links]
    return await world.press(f"{world.url}/a/{mail.token}?o={labels.index(label)}")


def mails(world):
    return Counter(mail.recipients[0].partition("@")[0] for mail in world.smtp.mails)


def mentions(messages):
    return Counter(mention[3:-1].lower() for message in messages for mention in set(rules.live_markup(message)))


def watch_posts(world):
    """Give a list that gets each Slack message as it is first posted, which is when Slack notifies."""
    posted = []
    post = world.slack.chat_postMessage

    def record(**message):
        posted.append(message)
        return post(**message)

    world.slack.chat_postMessage = record
    return posted
