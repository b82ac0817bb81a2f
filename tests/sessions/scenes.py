"""Situations in which the tests of Slack, mail and the inbox find a person."""

from bridge.core import agents
from tests.channels.email.webhook import SECRET
from tests.sessions.hooks import idle, with_team

DONE = "The tests pass now."
MORE = "Open a pull request too"
PUSH = {"question": "Push to origin main?", "options": [{"label": "Yes"}, {"label": "No"}]}
HUGE = "<!channel> " + "*word* " * 30_000 + "the end"
BY_MAIL = """
people.ana.email = "ana@example.test"
people.ben.email = "ben@example.test"
routes.default.ask = ["ana", "ben"]
"""


async def followed(world, **about):
    """Ana's idle session. She and Ben have Slack."""
    await with_team(world)
    await world.core.write(agents.set_owner, "default", "ana")
    return await idle(world, follow=True, **about)


async def followed_by_mail(world, inbound_secret=SECRET, **about):
    """Ana's idle session. Nobody has Slack. With no secret, buttons open pages and are no replies."""
    (world.folder / "team.toml").write_text(BY_MAIL)
    world.with_email(email_to=None, inbound_secret=inbound_secret)
    await world.start(team_file=world.folder / "team.toml")
    await world.core.write(agents.set_owner, "default", "ana")
    return await idle(world, follow=True, **about)


async def end_turn(session, text=DONE):
    await session.report("turn_end", lastMessage=text, delay=0)
    await session.world.pass_time(0)
    return session


async def comments_of(session):
    return [comment["text"] for comment in (await session.read())["comments"]]
