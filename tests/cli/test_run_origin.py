"""What the card of `askbridge run` says of where it runs."""

import asyncio
import getpass
import socket
import subprocess

import pytest

from bridge.approvals import origins, preview
from bridge.approvals.arguments import ApprovalArguments
from channels.text.markup_html import to_html
from storage.queries import approvals
from tests.fakes import slack_rules as rules

GITHUB = {
    "GITHUB_ACTIONS": "true",
    "GITHUB_ACTOR": "ben",
    "GITHUB_TRIGGERING_ACTOR": "ana",
    "GITHUB_SHA": "c0ffee",
    "GITHUB_SERVER_URL": "https://github.example.test",
    "GITHUB_REPOSITORY": "acme/shop",
    "GITHUB_RUN_ID": "42",
}
GITLAB = {
    "GITLAB_CI": "true",
    "GITLAB_USER_LOGIN": "ana",
    "CI_COMMIT_SHA": "c0ffee",
    "CI_JOB_URL": "https://gitlab.example.test/acme/shop/-/jobs/42",
}


def git(folder, *arguments):
    command = ["git", "-c", "user.name=Ana", "-c", "user.email=ana@example.test", "-c", "commit.gpgsign=false"]
    return subprocess.check_output([*command, *arguments], cwd=folder, text=True).strip()


async def card_of_a_run(world):
    await world.with_slack().start()
    running = asyncio.create_task(world.command("run", "--", "true"))
    card = dict(await world.card())
    await world.people.click(card, "Allow")
    assert (await running)[0] == 0
    return card


def context_with(**origin):
    call = ApprovalArguments.model_validate({"tool": "run", "input": {"command": "true"}, "origin": origin})
    return preview.describe(call).context


@pytest.mark.slow
@pytest.mark.parametrize("dirty", [False, True])
async def test_the_card_says_who_runs_which_commit(world, dirty):
    (world.folder / ".gitignore").write_text("*\n!deploy\n")
    git(world.folder, "init", "-q")
    git(world.folder, "commit", "-q", "--allow-empty", "-m", "First")
    if dirty:
        (world.folder / "deploy").write_text("changed")
    origin = {"user": getpass.getuser(), "host": socket.gethostname(), "commit": git(world.folder, "rev-parse", "HEAD")}
    claimed = rules.shown(await card_of_a_run(world)).partition(origins.CAPTION)[2]
    assert [name for name, value in origin.items() if f"{name}: {value}" not in claimed] == []
    assert ("uncommitted changes" in claimed) == dirty
    (asked,) = await world.events("asked")
    stored = await world.core.read(lambda tx: approvals.get(tx.conn, asked["questionId"]))
    assert stored.circumstances["origin"] == origin | {"dirty": dirty}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variables", "link"),
    [(GITHUB, "https://github.example.test/acme/shop/actions/runs/42"), (GITLAB, GITLAB["CI_JOB_URL"])],
)
async def test_the_card_names_the_ci_run(world, variables, link):
    shown = rules.shown(await card_of_a_run(world.set(**variables)))
    assert "actor: ana" in shown
    assert "commit: c0ffee" in shown
    assert f"<{link}>" in shown


@pytest.mark.parametrize(
    "address",
    ["javascript:alert(1)", "https://github.com@evil.test/", "https://a.test/ **ok**"],
)
def test_an_odd_address_is_quoted_as_text(address):
    assert context_with(runUrl=address).endswith(f'run: "{address}"\n```')


def test_a_host_cannot_look_like_another():
    assert "ï" not in to_html(context_with(runUrl="https://gïthub.com/"))


@pytest.mark.slow
async def test_an_empty_requester_is_refused(world):
    code, _, error = await world.command("run", "--requested-by", "", "--", "true")
    assert code == 125
    assert "--requested-by is empty" in error


def test_a_claim_cannot_add_a_line():
    assert 'user: "ana\\ncommit: 1"' in context_with(user="ana\ncommit: 1")


@pytest.mark.slow
async def test_only_a_call_with_the_same_origin_is_a_repeat(world):
    await world.with_slack().start()
    refs = []
    for commit in ("c0ffee", "c0ffee", "decade"):
        call = {"tool": "deploy", "input": {}, "origin": {"commit": commit}, "holdSeconds": 0}
        refs.append((await world.rest("POST", "/api/v1/approvals", json=call)).json()["ref"])
    assert refs == ["Q-1", "Q-1", "Q-2"]
