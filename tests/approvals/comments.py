"""Writing comments as people do."""

from tests.channels.email.webhook import post
from tests.fakes.mail_clients import reply_to
from tests.fakes.slack import BOT_USER

WHY = "Why is that needed?"
AWAY = "I am out of the office until Monday."


async def comment(world, text=WHY, nth=0):
    """Write to the agent in a card's Slack thread, and give the card."""
    card = await world.card(nth)
    await world.people.reply(card, f"<@{BOT_USER}> {text}")
    await world.settle()
    return card


async def absence_notice(world):
    """Reply to the first mail as a responder does that marks nothing."""
    await post(world, reply_to(await world.mail(), AWAY))
    assert await world.events("commented")
