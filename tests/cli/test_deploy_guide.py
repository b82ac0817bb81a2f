"""docs/how-to/deploys.md, followed with its own team file and commands."""

import asyncio
import os
import re
import shlex
import sys
from pathlib import Path

import pytest

from tests.cli.gates import thread_says
from tests.cli.test_run_origin import GITHUB, GITLAB
from tests.fakes import slack_rules as rules
from tests.fakes.machine import clean_environment
from tests.fakes.slack import CTO, GROUP, TEAM
from tests.questions import teams
from tests.world import eventually

pytestmark = pytest.mark.slow

GUIDE = (Path(__file__).parents[2] / "docs/how-to/deploys.md").read_text()
ANA, BEN, PRIYA, CHANNEL = "U01ANA", "U02BEN", "U03PRIYA", "C04DEPLOYS"
GITHUB_JOB, GITLAB_JOB = re.findall(r"- (?:run: )?(askbridge run .*)", GUIDE)


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)


async def set_up(world):
    """Follow the first two steps, and give the pipeline's key."""
    world.slack.users |= {user: {"id": user, "name": user, "team_id": TEAM} for user in (ANA, BEN, PRIYA)}
    world.slack.user_groups[GROUP]["users"] = [ANA, BEN, CTO]
    world.slack.channels[CHANNEL] = {"name": "deploys", "is_member": True}
    await teams.start(world, *blocks("toml"))
    added, checked = [await world.command(*shlex.split(line)[1:]) for line in blocks("sh")]
    assert (added[0], checked[0]) == (0, 0), (added, checked)
    return added[1].strip()


async def start_job(world, line, variables):
    key = await set_up(world)
    checkout = world.folder / "checkout"
    checkout.mkdir()
    (checkout / "deploy").write_text('#!/bin/sh\necho "deployed to $1"\n')
    (checkout / "deploy").chmod(0o755)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    ours = {"PATH": path, "HOME": world.env["HOME"], "ASKBRIDGE_URL": world.url, "ASKBRIDGE_API_KEY": key}
    pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
    return await asyncio.create_subprocess_shell(
        f"exec {line}", cwd=checkout, env=clean_environment(**ours, **variables), **pipes
    )


@pytest.mark.parametrize(
    ("line", "variables"),
    [(GITHUB_JOB, GITHUB), (GITLAB_JOB, GITLAB | {"GITLAB_USER_EMAIL": "ana@example.com"})],
    ids=["GitHub", "GitLab"],
)
async def test_a_deploy_needs_two_people_who_did_not_start_it(world, line, variables):
    job = await start_job(world, line, variables)
    card = await world.card(channel=CHANNEL)
    labels = [line.partition(":")[0] for line in blocks("text")[0].splitlines()]
    assert [label for label in labels if f"{label}:" not in rules.shown(card)] == []
    for user in (ANA, BEN):
        await world.people.click(card, "Allow", user)
    assert await world.events("answered") == []
    await world.people.click(card, "Allow", CTO)
    assert b"deployed to production" in (await job.communicate())[0]
    assert job.returncode == 0
    await thread_says(world, card, "Exit code 0.")
    assert world.smtp.to("ben@example.com") == []


async def test_the_mail_goes_after_a_quarter_of_an_hour(world):
    job = await start_job(world, GITHUB_JOB, GITHUB)
    await world.card(channel=CHANNEL)
    assert world.smtp.to("ben@example.com") == []
    await world.pass_time(901)
    assert "actor: ana" in (await world.mail(to="ben@example.com")).text
    assert world.smtp.to("ana@example.com") == []
    await world.people.click(await world.card(channel=CHANNEL), "Deny", BEN)
    assert b"deployed" not in (await job.communicate())[0]
    assert job.returncode == 125


async def test_a_deploy_by_someone_who_is_not_listed_is_refused(world):
    job = await start_job(world, GITHUB_JOB, GITHUB | {"GITHUB_TRIGGERING_ACTOR": "zoe"})
    assert b"not in the team file" in (await job.communicate())[0]
    assert job.returncode == 125


async def test_the_actor_is_the_starter_if_the_job_names_none(world):
    line = GITHUB_JOB.replace('--requested-by "$GITHUB_TRIGGERING_ACTOR" ', "")
    assert line != GITHUB_JOB
    job = await start_job(world, line, GITHUB)
    (asked,) = await eventually(lambda: world.events("asked"))
    job.terminate()
    await job.communicate()
    assert asked["startedBy"] == ["priya", "ana"]
