"""Rules and wide grants, through a running server."""

import pytest

from tests.approvals.hooks import hook, hook_input
from tests.approvals.rules.judging import EVERYDAY, FINANCE, NO_PUBLISHING, REFUNDS
from tests.fakes import slack as fake
from tests.fakes import slack_rules as rules
from tests.world import KEY

READ_ONLY = "Allow read-only commands in shop for this session"
CHECKS = "Allow tests, linters and builds in shop for this session"
ANY_INPUT = '[[rules]]\nname = "notes"\ntool = "note"\nthen = "ask"\ngrant = "any input"\n'


async def with_rules(world, text):
    (world.folder / "team.toml").write_text(text)
    await world.with_slack().start(team_file=world.folder / "team.toml")


async def change_rules(world, text):
    (world.folder / "team.toml").write_text(text)
    for _ in range(2):  # a version counts once it has been read twice
        await world.bridge.reload_team()


async def approve(world, tool="refund", key=KEY, **more):
    body = {"tool": tool, "input": {"amount": 12, "currency": "EUR"}, "holdSeconds": 0} | more
    return (await world.rest("POST", "/api/v1/approvals", key, json=body)).json()


async def shell(world, command, **more):
    """Give a gate's decision. One that would wait is `deny`, and leaves a card."""
    body = hook_input(given={"command": command}, **more)
    response = await world.rest("POST", "/hooks/claude-code?wait=0", json=body)
    return response.json()["hookSpecificOutput"]["permissionDecision"]


async def granted(world, command, label, nth=0):
    call = await world.held(hook(world, given={"command": command}))
    await world.people.click(await world.card(nth), label)
    assert (await call)["permissionDecision"] == "allow"


@pytest.mark.usefixtures("each_database")
async def test_a_result_that_a_rule_gave_has_no_question(world):
    await with_rules(world, FINANCE + REFUNDS)
    result = await approve(world)
    assert (result["decision"], result["rule"], "questionId" in result) == ("allow", "small refunds", False)


async def test_a_ruled_call_is_an_event_with_its_whole_input(world):
    await with_rules(world, FINANCE + REFUNDS)
    given = {"amount": 12, "currency": "EUR", "note": "word " * 1_000}
    await approve(world, input=given)
    assert [(event["type"], event["input"]) for event in await world.events()] == [("rule_applied", given)]


async def test_a_denial_gives_the_model_the_reason(world):
    await with_rules(world, NO_PUBLISHING)
    told = await hook(world, given={"command": "make && npm publish"})
    assert (told["permissionDecision"], "Releases go through CI." in told["permissionDecisionReason"]) == ("deny", True)


@pytest.mark.usefixtures("each_database")
async def test_beyond_its_rate_a_person_is_asked(world):
    await with_rules(world, FINANCE + REFUNDS)
    decisions = [(await approve(world, callId=str(nth)))["decision"] for nth in range(3)]
    assert (decisions, "limit of 2/h" in rules.shown(await world.card())) == (["allow", "allow", "pending"], True)


async def test_a_rate_frees_up_as_time_passes(world):
    await with_rules(world, FINANCE + REFUNDS)
    for nth in range(2):
        await approve(world, callId=str(nth))
    await world.pass_time(3_601)
    assert (await approve(world))["decision"] == "allow"


async def test_a_retry_under_a_call_id_is_counted_once(world):
    await with_rules(world, FINANCE + REFUNDS)
    decisions = [(await approve(world, callId="one"))["decision"] for _ in range(3)]
    assert (decisions, len(await world.events("rule_applied"))) == (["allow"] * 3, 1)


async def test_a_call_id_that_comes_back_later_is_denied_as_used(world):
    await with_rules(world, FINANCE + REFUNDS)
    await approve(world, callId="one")
    await world.pass_time(601)
    assert "was used" in (await approve(world, callId="one"))["message"]


async def test_a_rules_route_is_asked_whatever_the_agent_named(world):
    await with_rules(world, FINANCE + REFUNDS)
    key = await world.add_key("shop", routes=["default"])
    large = {"input": {"amount": 900}, "to": "ana", "key": key, "callId": "one"}
    await approve(world, **large)
    await world.people.click(await world.card(), "Allow", fake.BEN)
    assert ((await world.events("asked"))[0]["people"], (await approve(world, **large))["decision"]) == (
        ["ben"],
        "allow",
    )


async def test_an_edit_cannot_go_round_a_rule(world):
    await with_rules(world, FINANCE + REFUNDS)
    call = {"input": {"amount": 100}, "editable": True, "callId": "one"}
    await approve(world, **call)
    await world.people.click(await world.card(), "Edit…")
    await world.people.submit(entries={"amount": "900"})
    result = await approve(world, **call)
    assert (result["decision"], result["rule"]) == ("deny", "large refunds")


async def test_a_deny_holds_over_a_grant(world):
    await with_rules(world, EVERYDAY)
    await granted(world, "npm publish", "Allow for this session")
    await change_rules(world, NO_PUBLISHING)
    assert (await shell(world, "npm publish"), len(await world.events("rule_applied"))) == ("deny", 1)


async def test_the_last_good_file_stays_in_force(world):
    await with_rules(world, EVERYDAY)
    await change_rules(world, EVERYDAY.replace("checks", "cheques"))
    assert (await shell(world, "pytest"), "everyday coding" in world.bridge.team_loader.problem) == ("allow", True)


async def test_the_team_file_cannot_be_edited_under_a_preset(world):
    await with_rules(world, EVERYDAY)
    await world.held(hook(world, tool="Write", given={"file_path": "/srv/shop/team.toml", "content": ""}))
    assert [label for label in rules.labels(await world.card()) if "session" in label] == []


async def test_a_preset_holds_only_in_the_sessions_first_folder(world):
    await with_rules(world, EVERYDAY)
    assert [await shell(world, "ls", cwd=cwd) for cwd in ("/srv/shop", "/srv/shop/a", "/etc")] == [
        "allow",
        "allow",
        "deny",
    ]


@pytest.mark.usefixtures("each_database")
async def test_a_cards_preset_covers_other_commands_of_its_kind(world):
    await world.with_slack().start()
    await granted(world, "ls", READ_ONLY)
    assert [await shell(world, line) for line in ("cat README.md", "pytest", "cat .env")] == ["allow", "deny", "deny"]


async def test_a_cards_preset_is_for_its_session_only(world):
    await world.with_slack().start()
    await granted(world, "ls", READ_ONLY)
    assert await shell(world, "ls", session_id="s2") == "deny"


async def test_two_granted_presets_share_a_line(world):
    await world.with_slack().start()
    await granted(world, "ls", READ_ONLY)
    await granted(world, "pytest | grep passed", CHECKS, nth=1)
    assert await shell(world, "ls && pytest -x") == "allow"


async def test_a_cards_preset_allows_the_calls_that_wait(world):
    await world.with_slack().start()
    waiting = await world.held(hook(world, given={"command": "git status"}))
    await granted(world, "ls", READ_ONLY, nth=1)
    assert (await waiting)["permissionDecision"] == "allow"


async def test_a_granted_preset_does_not_hold_over_a_rule_that_asks(world):
    await with_rules(world, '[[rules]]\nname = "history"\ncommand = "git log"\nthen = "ask"')
    await granted(world, "ls", READ_ONLY)
    assert await shell(world, "git log") == "deny"


async def test_a_card_says_that_checks_run_what_the_agent_writes(world):
    await world.with_slack().start()
    await shell(world, "pytest")
    assert "can run whatever it writes" in rules.shown(await world.card())


async def test_a_rule_can_offer_a_grant_for_any_input(world):
    await with_rules(world, ANY_INPUT)
    await approve(world, "note", session="s")
    await world.people.click(await world.card(), "Allow for this session: note with any input")
    others = [await approve(world, tool, session="s", input={"text": "other"}) for tool in ("note", "refund")]
    assert [result["decision"] for result in others] == ["allow", "pending"]


async def test_run_goes_through_the_rules(world):
    await with_rules(world, '[[rules]]\nname = "greetings"\ncommand = "echo"\nthen = "allow"')
    assert await world.set(url=world.url).command_process("run", "--", "echo", "hello") == (0, "hello\n", "")


@pytest.mark.parametrize("left", ["# no rules for now", "rules = []"])
async def test_a_file_whose_only_rule_is_removed_allows_nothing(world, left):
    await with_rules(world, EVERYDAY)
    await change_rules(world, left)
    assert await shell(world, "pytest") == "deny"


async def test_an_allow_that_a_rule_has_overruled_stays_void(world):
    await with_rules(world, EVERYDAY)
    await approve(world, callId="one")
    await world.people.click(await world.card(), "Allow")
    await change_rules(world, '[[rules]]\nname = "no refunds"\ntool = "refund"\nthen = "deny"')
    await approve(world, callId="one")
    await change_rules(world, EVERYDAY)
    assert (await approve(world, callId="one"))["decision"] == "deny"
