"""`askbridge init`."""

import asyncio

import pytest

from bridge.settings import environment
from tests.fakes import slack as fake
from tests.world import ANA_MAIL, SENDER


@pytest.mark.slow
async def test_the_guided_set_up_recovers_from_a_wrong_token_to_end_in_a_real_question(world):
    world.set(SLACK_API_URL=f"{world.slack.url}/api/")
    (world.folder / ".env").write_text("# Mine\nOTHER=1\n")
    slack = ["y", "xoxb-wrong", fake.APP_TOKEN, fake.CHANNEL, fake.ANA, "y", fake.BOT_TOKEN, "", "", ""]
    mail = ["y", "127.0.0.1", "none", str(world.smtp.port), "me", "pw", SENDER, ANA_MAIL, "", ""]
    call = asyncio.create_task(world.command("init", stdin="\n".join(slack + mail) + "\n"))
    await world.people.click(await world.card(), "Yes")
    code, out, _ = await call
    assert (code, "FAIL Slack bot token" in out, '"status": "answered"' in out) == (0, True, True)
    written = environment.read_env_file(world.folder / ".env")
    assert (written["OTHER"], written["SLACK_BOT_TOKEN"], written["ASKBRIDGE_SMTP_PASSWORD"]) == (
        "1",
        fake.BOT_TOKEN,
        "pw",
    )
    assert (world.folder / ".env").stat().st_mode & 0o777 == 0o600


@pytest.mark.slow
async def test_init_from_flags_overwrites_nothing_unasked(world):
    flags = ["init", "--no-test", "--smtp-host", "127.0.0.1", "--smtp-port", str(world.smtp.port)]
    flags += ["--smtp-security", "none", "--email-from", SENDER, "--email-to"]
    for more, code, kept in (
        ([ANA_MAIL], 0, ANA_MAIL),
        (["b@example.test"], 2, ANA_MAIL),
        (["b@example.test", "--force"], 0, "b@example.test"),
    ):
        assert (await world.command(*flags, *more))[0] == code
        assert environment.read_env_file(world.folder / ".env")["ASKBRIDGE_EMAIL_TO"] == kept
