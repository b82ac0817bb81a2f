"""Rules and wide grants, through a running server."""

import subprocess

import pytest

from bridge.approvals import looking
from bridge.hooks import formats
from tests.approvals.comments import comment
from tests.approvals.hooks import BASH, hook, hook_input, prompt_tool
from tests.approvals.rules.judging import EVERYDAY, FINANCE, NO_PUBLISHING, REFUNDS
from tests.fakes import slack as fake
from tests.fakes import slack_rules as rules
from tests.world import KEY

READ_ONLY = "Allow read-only commands in shop for this session"
CHECKS = "Allow tests, linters and builds in shop for this session"
ANYTHING = '[[rules]]\nname = "anything"\nthen = "allow"\n'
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


CONTAINERS = '[[rules]]\nname = "containers"\ncommand = "docker compose ps"\nthen = "allow"\n'
ONE_REFUND = '[[rules]]\nname = "one refund"\ntool = "refund"\nthen = "allow"\nat_most = "1/h"\n'


async def test_a_new_allow_rule_withdraws_the_card_of_a_repeated_call(world):
    await with_rules(world, EVERYDAY)
    await shell(world, "docker compose ps -a")
    await change_rules(world, CONTAINERS)
    assert await shell(world, "docker compose ps -a") == "allow"
    (withdrawn,) = await world.events("cancelled")
    assert "A rule now allows" in str(withdrawn)


TO_FINANCE = '[[rules]]\nname = "refunds"\ntool = "refund"\nthen = "ask"\nroute = "finance"\n'


@pytest.mark.parametrize("given", [{}, {"callId": "one"}, {"conversation": "c"}])
async def test_a_new_ask_rule_moves_the_card_of_a_repeated_call(world, given):
    await with_rules(world, FINANCE)
    waiting = await world.held(approve(world, holdSeconds=30, **given))
    await world.card()
    await change_rules(world, FINANCE + TO_FINANCE)
    assert (await approve(world, **given))["ref"] == "Q-2"
    await world.people.click(await world.card(1), "Deny", fake.BEN)
    assert (await waiting)["answer"]["by"] == "ben"
    assert [event["people"] for event in await world.events("asked")] == [["ana"], ["ben"]]


@pytest.mark.parametrize("given", [{"callId": "one"}, {"conversation": "c"}])
async def test_a_comment_reaches_the_agent_before_its_card_moves(world, given):
    await with_rules(world, FINANCE)
    await approve(world, **given)
    await world.people.reply(await world.card(), "this invoice is fraud")
    await change_rules(world, FINANCE + TO_FINANCE)
    assert [comment["text"] for comment in (await approve(world, **given))["comments"]] == ["this invoice is fraud"]
    assert (await approve(world, **given))["ref"] == "Q-2"


async def test_an_allow_from_the_old_route_does_not_pass_a_new_ask_rule(world):
    await with_rules(world, FINANCE)
    waiting = await world.held(approve(world, holdSeconds=30))
    card = await world.card()
    await change_rules(world, FINANCE + TO_FINANCE)
    await world.people.click(card, "Allow")
    await world.people.click(await world.card(channel="DUBEN"), "Deny", fake.BEN)
    assert ((await waiting)["decision"], (await waiting)["answer"]["by"]) == ("deny", "ben")


async def test_a_new_ask_rule_takes_no_card_from_a_route_with_more_safeguards(world):
    team = FINANCE.replace('ask = "ana"', 'ask = ["ana", "ben"]\nquorum = 2')
    await with_rules(world, team)
    await approve(world, callId="one")
    await change_rules(world, team + TO_FINANCE)
    assert (await approve(world, callId="one"))["ref"] == "Q-1"


async def test_a_card_says_nothing_of_named_tools_if_no_rule_would_allow_its_call(world):
    await with_rules(world, FINANCE.replace('ask = "ana"', 'ask = ["ana", "ben"]\nquorum = 2') + EVERYDAY)
    for command in ("./deploy", "ls"):
        await shell(world, command)
    await world.settle()
    said = {card["text"][:3]: "names its tool" in rules.shown(card) for card in world.slack.cards()}
    assert said == {"Q-1": False, "Q-2": True}


async def test_a_retry_of_a_newly_allowed_call_is_counted_once(world):
    await with_rules(world, EVERYDAY)
    await approve(world, callId="one")
    await change_rules(world, ONE_REFUND)
    results = [await approve(world, callId="one") for _ in range(2)]
    assert [(each["decision"], each["repeat"]) for each in results] == [("allow", False), ("allow", True)]
    assert len(await world.events("rule_applied")) == 1


async def test_each_call_that_shared_a_card_goes_by_the_new_rule(world):
    await with_rules(world, EVERYDAY)
    waiting = await world.held(approve(world, holdSeconds=30))
    await change_rules(world, ANYTHING)
    assert [(await approve(world))["rule"], (await waiting)["rule"]] == ["anything", "anything"]
    assert len(await world.events("rule_applied")) == 2


async def test_a_call_that_shared_a_card_is_asked_about_beyond_the_new_rules_rate(world):
    await with_rules(world, EVERYDAY)
    waiting = await world.held(approve(world, holdSeconds=30))
    await world.card()
    await change_rules(world, ONE_REFUND)
    assert (await approve(world))["decision"] == "allow"
    await world.people.click(await world.card(1), "Deny")
    assert (await waiting)["decision"] == "deny"


async def test_a_new_allow_rule_leaves_a_card_that_has_a_vote(world):
    team = FINANCE.replace('ask = "ana"', 'ask = ["ana", "ben"]\nquorum = 2')
    await with_rules(world, team)
    await approve(world, callId="one")
    await world.people.click(await world.card(), "Allow")
    await change_rules(world, team + ONE_REFUND)
    assert (await approve(world, callId="one"))["decision"] == "pending"


async def test_a_new_allow_rule_leaves_a_card_that_has_a_comment(world):
    await with_rules(world, EVERYDAY)
    await approve(world, callId="one")
    await world.people.reply(await world.card(), f"<@{fake.BOT_USER}> Which customer is this for?")
    await change_rules(world, ONE_REFUND)
    assert (await approve(world, callId="one"))["decision"] == "pending"


@pytest.mark.parametrize(("ignored", "decided"), [(".env", "allow"), ("", "deny")])
async def test_the_hook_tells_the_server_what_git_would_stage(world, ignored, decided):
    await with_rules(world, EVERYDAY)
    shop = world.folder / "shop"
    subprocess.run(["git", "init", "-q", shop], check=True)
    (shop / ".env").touch()
    (shop / ".gitignore").write_text(ignored)
    seen = {formats.SEEN_PATHS: looking.look("Bash", {"command": "git add -A"}, str(shop))}
    assert await shell(world, "git add -A", cwd=str(shop), **seen) == decided


async def test_a_hooks_allow_names_its_rule(world):
    await with_rules(world, EVERYDAY)
    assert await hook(world, given={"command": "ls"}) == {
        "hookEventName": "PreToolUse",
        "permissionDecision": "allow",
        "permissionDecisionReason": "Allowed by askbridge's rule “everyday coding”.",
        "updatedInput": {"command": "ls"},
    }


async def test_a_prompt_hooks_allow_has_no_field_for_its_rule(world):
    await with_rules(world, ANYTHING)
    told = await hook(world, "PermissionRequest")
    assert told["decision"] == {"behavior": "allow", "updatedInput": BASH}


async def test_the_prompt_tools_allow_has_no_field_for_its_rule(world):
    await with_rules(world, ANYTHING)
    assert await prompt_tool(world) == {"behavior": "allow", "updatedInput": BASH}


IN_SHOP = {"session": "s", "folder": "/srv/shop"}
HISTORY = '[[rules]]\nname = "history"\ncommand = "git log"\nthen = "ask"\nroute = "finance"\n'
ONE_DEPLOY = '[[rules]]\nname = "one deploy"\ncommand = "./deploy"\nthen = "allow"\nat_most = "1/h"\n'


async def line(world, command, **more):
    return (await approve(world, "Bash", input={"command": command}, **IN_SHOP, **more))["decision"]


@pytest.mark.parametrize("named", [{"callId": "one"}, {}])
async def test_a_granted_preset_leaves_a_waiting_call_to_a_rule_that_has_come_to_ask(world, named):
    await with_rules(world, FINANCE)
    await line(world, "git log", **named)
    await change_rules(world, FINANCE + HISTORY)
    await line(world, "ls")
    await world.people.click(await world.card(1), READ_ONLY)
    assert await line(world, "git log", **named) == "pending"
    await world.people.click(await world.card(channel="DUBEN"), "Allow", fake.BEN)
    assert await line(world, "git log", **named) == "allow"


@pytest.mark.usefixtures("each_database")
async def test_a_granted_preset_takes_no_waiting_call_beyond_a_rate(world):
    await with_rules(world, ONE_DEPLOY)
    lines = ["./deploy a && ls", "./deploy b && ls", "ls"]
    for each in lines:
        await line(world, each)
    await world.people.click(await world.card(2), READ_ONLY)
    assert [await line(world, each) for each in lines] == ["allow", "pending", "allow"]


async def test_a_hook_that_a_granted_preset_no_longer_covers_waits_for_a_new_card(world):
    await with_rules(world, FINANCE)
    waiting = await world.held(hook(world, given={"command": "git log"}))
    await change_rules(world, FINANCE + HISTORY)
    await granted(world, "ls", READ_ONLY, nth=1)
    await world.people.click(await world.card(channel="DUBEN"), "Deny", fake.BEN)
    assert (await waiting)["permissionDecision"] == "deny"


async def test_a_reworded_repeat_is_no_edit(world):
    team = FINANCE.replace('ask = "ana"', 'ask = ["ana", "ben"]\nquorum = 2')
    await with_rules(world, team)
    waiting = await world.held(hook(world, given={"command": "git log", "description": "Show the log"}))
    card = await comment(world)
    await waiting
    await change_rules(world, team + HISTORY)  # which would refuse an edit, but moves no call off this route
    for person in (fake.ANA, fake.BEN):
        await world.people.click(card, "Allow", person)
    repeat = await hook(world, given={"command": "git log", "description": "List the commits"})
    assert repeat["permissionDecision"] == "allow"


TWO_ROUTES = """
[people.cto]
slack = "UCTO"

[routes.guarded]
ask = ["ben", "cto"]
quorum = 2
"""
SMALL = '[[rules]]\nname = "small"\ntool = "refund"\nwhen.amount.max = 500\nthen = "ask"\nroute = "finance"\n'
LARGE = '[[rules]]\nname = "large"\ntool = "refund"\nwhen.amount.above = 500\nthen = "ask"\nroute = "guarded"\n'
STAGING = '[[rules]]\nname = "staging"\ncommand = "./deploy staging"\nthen = "ask"\nroute = "finance"\n'
PRODUCTION = '[[rules]]\nname = "production"\ncommand = "./deploy production"\nthen = "ask"\nroute = "guarded"\n'
BOTH_DEPLOYS = {"command": "./deploy staging && ./deploy production"}


@pytest.mark.parametrize(
    ("text", "tool", "given", "to", "route"),
    [
        (SMALL + LARGE, "refund", {"amount": "9000"}, None, "guarded"),
        (STAGING + PRODUCTION, "Bash", BOTH_DEPLOYS, None, "guarded"),
        (SMALL, "refund", {"amount": "9000"}, "guarded", "guarded"),
        (STAGING, "Bash", BOTH_DEPLOYS, "guarded", "guarded"),
        (SMALL, "refund", {"amount": 90}, "guarded", "finance"),
        (STAGING, "Bash", {"command": "./deploy staging"}, "guarded", "finance"),
    ],
    ids=["either rule", "both rules", "might match", "part of a line", "sure", "the whole line"],
)
async def test_only_a_sure_match_of_the_whole_call_leads_to_a_laxer_route(world, text, tool, given, to, route):
    await with_rules(world, FINANCE + TWO_ROUTES + text)
    await approve(world, tool, input=given, to=to)
    assert [event["route"] for event in await world.events("asked")] == [route]
