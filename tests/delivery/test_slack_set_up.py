"""The commands that help to set Slack up: `doctor` and `slack-manifest`."""

import json

import pytest

from channels.slack.manifest import SCOPES
from tests.fakes.slack import ANA, CHANNEL


@pytest.mark.slow
async def test_doctor_passes_a_good_set_up(world):
    world.with_slack()
    code, out, _ = await world.command("doctor")
    assert code == 0
    assert out.count("ok  ") == 10
    assert "FAIL" not in out


@pytest.mark.slow
async def test_doctor_gives_a_fix_for_each_fault(world):
    world.with_slack()
    world.slack.scopes = "chat:write"
    world.slack.channels[CHANNEL]["is_member"] = False
    code, out, _ = await world.set(slack_approvers=f"{ANA},UNOBODY", SLACK_APP_TOKEN="xapp-wrong").command("doctor")
    assert (code, out.count("FAIL"), out.count("Fix:")) == (1, 4, 4)
    for fix in ("missing im:write", "/invite @askbridge", "Copy member ID", "connections:write"):
        assert fix in out


async def test_the_manifest_is_for_socket_mode_by_default(world):
    _, out, err = await world.command("slack-manifest")
    manifest = json.loads(out)
    assert manifest["settings"]["socket_mode_enabled"] is True
    assert manifest["oauth_config"]["scopes"]["bot"] == [*SCOPES, "files:write", "usergroups:read"]
    assert "new_app=1&manifest_json=%7B" in err


async def test_the_manifest_for_a_url_sends_everything_there(world):
    _, out, _ = await world.command("slack-manifest", "--url", "https://ask.example.test/")
    assert out.count('"https://ask.example.test/slack/events"') == 3


async def test_the_manifest_for_http_mode_needs_a_url(world):
    code, _, err = await world.command("slack-manifest", "--mode", "http")
    assert code == 2
    assert "ASKBRIDGE_PUBLIC_URL" in err
