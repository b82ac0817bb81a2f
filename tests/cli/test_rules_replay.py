"""`askbridge rules replay`, over what a server has stored."""

import json

import pytest

from bridge.approvals.rule_reports import past_calls
from storage.queries import approvals
from tests.approvals.rules.judging import EVERYDAY, FINANCE, REFUNDS
from tests.approvals.rules.test_on_the_server import approve, shell, with_rules

ALL_REFUNDS = '[[rules]]\nname = "refunds"\ntool = "refund"\nthen = "allow"\n'


async def replay(world, text, *arguments):
    (world.folder / "draft.toml").write_text(text)
    code, out, err = await world.command("rules", "replay", "--file", "draft.toml", *arguments)
    assert code == 0, err
    return out


async def replayed(world, text, *arguments):
    return json.loads(await replay(world, text, "--json", *arguments))


@pytest.mark.usefixtures("each_database")
async def test_cards_are_counted_with_the_calls_that_rules_decided(world, monkeypatch):
    monkeypatch.setattr(past_calls, "PAGE", 1)
    await with_rules(world, FINANCE + REFUNDS)
    for nth in range(4):
        await approve(world, callId=str(nth))
    summary = await replayed(world, ALL_REFUNDS)
    assert (summary["cards"], summary["rules"]) == (2, [{"rule": "refunds", "decision": "allow", "uses": 4}])


async def test_it_warns_of_a_denied_call_that_would_be_allowed(world):
    await world.with_slack().start()
    await approve(world)
    await world.people.click(await world.card(), "Deny")
    assert "would allow 1 that a person DENIED:\n  Q-1  refund" in await replay(world, ALL_REFUNDS)


async def test_a_rate_goes_by_the_calls_own_times(world):
    await with_rules(world, ALL_REFUNDS)
    for _ in range(3):
        await approve(world)
    await world.pass_time(3_601)
    await approve(world)
    assert (await replayed(world, FINANCE + REFUNDS))["decisions"] == {"allow": 3, "ask": 1, "deny": 0}


async def test_a_number_that_a_float_cannot_hold_is_judged_again(world):
    await with_rules(world, FINANCE + REFUNDS)
    body = '{"tool": "refund", "input": {"amount": 49.999999999999999999, "currency": "EUR"}, "holdSeconds": 0}'
    await world.rest("POST", "/api/v1/approvals", content=body)
    assert (await replayed(world, FINANCE + REFUNDS))["decisions"] == {"allow": 1, "ask": 0, "deny": 0}


async def test_what_is_left_is_grouped_by_the_command_that_no_rule_allows(world):
    await world.with_slack().start()
    for line in ("docker compose ps -a", "ls && docker compose ps | head"):
        await shell(world, line)
    assert (await replayed(world, EVERYDAY))["stillAsked"] == [{"group": "docker compose ps", "count": 2}]


async def test_an_older_releases_card_is_judged_with_a_guess(world):
    await world.with_slack().start()
    asked = await approve(world, "Bash", input={"command": "git status"})
    await world.core.write(lambda tx: approvals.update(tx.conn, asked["questionId"], circumstances=None, tool=None))
    summary = await replayed(world, EVERYDAY)
    assert (summary["fromOlderReleases"], summary["decisions"]["allow"]) == (1, 1)


async def test_since_leaves_out_earlier_calls(world):
    world.ahead = -7_200
    await with_rules(world, ALL_REFUNDS)
    await approve(world)
    world.ahead = 0
    await approve(world)
    assert (await replayed(world, ALL_REFUNDS, "--since", "1h"))["calls"] == 1


async def test_a_call_cannot_control_the_terminal(world):
    await world.with_slack().start()
    await approve(world, server="bank\x1b[2J")
    assert "bank⟨U+001B⟩[2J.refund" in await replay(world, EVERYDAY)


async def test_the_real_team_file_stays_protected_under_a_draft(world):
    await with_rules(world, EVERYDAY)
    await shell(world, "cat team.toml")
    assert (await replayed(world, EVERYDAY))["decisions"]["ask"] == 1
