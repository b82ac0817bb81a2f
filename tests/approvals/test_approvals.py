"""Approvals over REST, their grants and their edits."""

import asyncio
import json

import pytest

from bridge.core import agents
from storage.engine.database import StorageError
from tests.approvals.test_hooks import hook, hook_input
from tests.channels.email.webhook import SECRET, post
from tests.fakes import slack_rules as rules
from tests.fakes.mail_clients import reply_to
from tests.fakes.slack import ANA, BEN
from tests.world import ANA_MAIL, KEY, eventually

REFUND = {"tool": "refund", "input": {"amount": 120, "to": ["sam"], "memo": "Late"}}
NPM_TEST = {"tool": "Bash", "input": {"command": "npm test"}, "session": "s1", "folder": "/srv"}
TEAM = """
people.ana.slack = "UANA"
people.ben.slack = "UBEN"
routes.default = { ask = ["ana", "ben"], slack_channel = "C1" }
routes.two = { ask = ["ana", "ben"], slack_channel = "C1", quorum = 2, projects = ["bank"] }
routes.final = { ask = ["ana"], slack_channel = "C1", irreversible = true, projects = ["final"] }
"""


async def approve(world, call=REFUND, key=KEY, **more):
    body = json.dumps({"holdSeconds": 0} | call | more)
    return (await world.rest("POST", "/api/v1/approvals", key, content=body)).json()


async def grant(world, call=NPM_TEST):
    await approve(world, call)
    await world.settle()
    await world.people.click(world.slack.cards()[-1], "Allow for this session")
    assert "grantId" not in await approve(world, call)
    return world.slack.cards()[-1]


@pytest.fixture
async def team(world):
    (world.folder / "team.toml").write_text(TEAM)
    return await world.with_slack(slack_channel=None, slack_approvers=None).start(team_file=world.folder / "team.toml")


@pytest.mark.usefixtures("each_database")
async def test_one_allow_goes_to_one_of_two_calls_that_wait_together(world):
    await world.with_slack().start()
    calls = [await world.held(approve(world, holdSeconds=60)) for _ in range(2)]
    await world.people.click(await world.card(), "Allow")
    await world.people.click(await world.card(1), "Deny")
    results = sorted([(result["decision"], result.get("input")) for result in await asyncio.gather(*calls)])
    assert results == [("allow", REFUND["input"]), ("deny", None)]


async def test_an_outcome_waits_ten_minutes_for_one_repeat_and_a_call_id_always_finds_it(world):
    await world.with_slack().start()
    calls = [{"waiterId": "w"}, {"reason": "Late"}, {"callId": "c1"}]
    for nth, more in enumerate(calls):
        assert (await approve(world, **more))["decision"] == "pending"
        await world.people.click(await world.card(nth), "Allow")
    assert (await world.read({"questionId": "Q-1"}))["status"] == "answered"  # reading takes nothing
    repeats = [await approve(world, waiterId=waiter) for waiter in ("w", "w", "other")]
    assert [(each["ref"], each["decision"]) for each in repeats] == [("Q-1", "allow")] * 2 + [("Q-4", "pending")]
    await world.restart(away=601)
    assert (await approve(world, **calls[1]))["decision"] == "pending"
    assert [(await approve(world, callId="c1"))["decision"] for _ in range(2)] == ["allow", "allow"]
    assert (await approve(world, callId="c1", input={"amount": 1}))["code"] == "key_conflict"


async def test_each_denial_has_its_own_message(world, monkeypatch):
    await world.with_slack().start()
    messages = []
    for nth, act in enumerate(("Deny", "Dismiss", "Allow with words", "words", "expiry", "withdrawn")):
        call = await world.held(approve(world, holdSeconds=60, expiresInSeconds=100))
        card = await world.card(nth)
        assert (await world.call("submit_answer", questionId=f"Q-{nth + 1}", answer="1"))["code"] == "relay_not_allowed"
        if act == "expiry":
            await world.pass_time(101)
        elif act == "withdrawn":
            await world.call("cancel_question", questionId=f"Q-{nth + 1}")
        else:
            await world.people.click(card, "Other…" if "words" in act else act)
        if "words" in act:
            await world.people.submit("only 80", entries={"Your choice": "Allow"} if "Allow" in act else {})
        messages.append(await call)
    world.slack.fail("chat.postMessage", "not_in_channel")
    messages.append(await approve(world, holdSeconds=60))
    assert {each["decision"] for each in messages} == {"deny"}
    assert not any("input" in each for each in messages)
    starts = ["UANA denied", "The request was dismissed", "This call did not run: UANA", "This call did not run"]
    starts += ["Nobody answered", "The request was withdrawn", "Nobody could be reached"]
    assert [each["message"][: len(start)] for each, start in zip(messages, starts, strict=True)] == starts

    async def full(*_, **__):
        raise StorageError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(world.core.db, "write", full)
        assert (await approve(world))["code"] == "unavailable"
        assert "could not ask anyone" in (await hook(world))["permissionDecisionReason"]


@pytest.mark.usefixtures("each_database")
async def test_thirty_steps_on_three_subjects_send_three_cards(world):
    await world.with_slack().start()
    for step in range(30):
        edit = {"file_path": "src/a.py", "old_string": str(step), "new_string": "x"}
        command = {"command": ("npm test", "git diff")[step % 2], "description": f"Step {step}"}
        tool, given = ("Bash", command) if step % 3 else ("Edit", edit)
        call = asyncio.create_task(hook(world, tool=tool, given=given, tool_use_id=f"t{step}"))
        if step < 3:
            await world.people.click(await world.card(step), "Allow for this session")
        assert (await call)["updatedInput"] == given
    assert (len(world.slack.cards()), len(await world.events("grant_used"))) == (3, 27)
    assert "edits of src/a.py" in await world.settled(world.slack.cards()[0])


async def test_a_grant_covers_only_what_it_says_and_only_for_its_hour(team):
    await grant(team)
    edit = {"tool": "edit_file", "input": {"file_path": "src/a.py"}, "session": "s1", "behindGate": True}
    await grant(team, edit)
    granted = await approve(team, NPM_TEST, callId="c1")
    assert (granted["decision"], granted["input"], granted["grantId"]) == (
        "allow",
        NPM_TEST["input"],
        granted["questionId"],
    )
    assert (await approve(team, NPM_TEST, callId="c1"))["repeat"]
    others = [
        await approve(team, NPM_TEST, input={"command": "npm test; rm -rf ~"}),
        await approve(team, NPM_TEST, input={"command": "npm test", "dangerouslyDisableSandbox": True}),
        await approve(team, NPM_TEST, folder="/other"),
        await approve(team, NPM_TEST, session="s2"),
        await approve(team, NPM_TEST, project="final"),
        await approve(team, NPM_TEST, key=await team.add_key("other")),
        await approve(team, edit, input={"file_path": "src/a.py/../../.env"}),
        await approve(team, edit, input={"file_path": "src/a.py", "path": ".env"}),
    ]
    await team.pass_time(3_601)
    assert {each["decision"] for each in [*others, await approve(team, NPM_TEST)]} == {"pending"}
    assert (len(await team.events("grant_used")), "has run out" in rules.shown(await team.card())) == (1, True)


@pytest.mark.parametrize("how", ["card", "inbox", "page", "command", "leaving"])
@pytest.mark.slow
async def test_a_grant_is_listed_and_ends(team, how):
    card = await grant(team)
    csrf = await team.sign_in("ben")
    assert "this exact call" in (await team.http.get(f"{team.url}/inbox/grants")).text
    if how == "card":
        await eventually(lambda: "Revoke" in rules.labels(card))
        await team.people.click(card, "Revoke", BEN)
    elif how == "inbox":
        await team.http.post(f"{team.url}/inbox/grants/Q-1/revoke", data={"csrf": csrf})
    elif how == "page":
        assert "is revoked" in (await (await team.form_on(f"{team.url}/inbox/q/Q-1"))()).text
    elif how == "command":
        assert "npm test" in (await team.command("grants"))[1]
        assert (await team.command("grants", "--revoke", "Q-1"))[0] == 0
    else:
        (team.folder / "team.toml").write_text('people.ben.slack = "UBEN"\nroutes.default.ask = ["ben"]')
    await eventually(lambda: rules.labels(card) == [])
    assert (await approve(team, NPM_TEST))["decision"] == "pending"
    assert "No grant is in force" in (await team.http.get(f"{team.url}/inbox/grants")).text


async def test_no_grant_without_a_session_or_on_a_strict_route_and_no_edit_under_a_quorum(team):
    for more in ({"session": None}, {"project": "final"}, {"project": "bank"}):
        await approve(team, NPM_TEST, editable=True, **more)
    labels = [rules.labels(await team.card(nth)) for nth in range(3)]
    offered = [{label for label in each if label.startswith(("Edit…", "Allow for"))} for each in labels]
    assert offered == [{"Edit…"}, {"Edit…"}, set()]
    for user, decision in ((ANA, "pending"), (BEN, "allow")):
        await team.people.click(await team.card(2), "Allow", user)
        assert (await approve(team, NPM_TEST, editable=True, project="bank"))["decision"] == decision


async def test_a_typed_two_is_deny_and_no_typed_line_is_an_edit(world):
    await world.with_email(inbound_secret=SECRET).start()
    decisions = []
    for nth, words in enumerate(("2", "Allow\ncommand: looks fine", "allow for this session")):
        call = NPM_TEST | {"editable": True, "session": f"s{nth}"}
        await approve(world, call)
        await world.settle()
        await post(world, reply_to(world.smtp.mails[-1], words))
        decisions.append((await approve(world, call))["decision"])
    assert decisions == ["deny", "pending", "allow"]


async def test_an_edit_on_the_page_changes_only_what_was_edited(world):
    await world.with_email().start()
    call = REFUND | {"editable": True, "session": "s"}
    call["input"] = call["input"] | {"raw": "a\r\n\u202eb\ud800", "text": "  two\nlines\n", "empty": ""}
    await approve(world, call)
    send = await world.form_on((await world.mail()).link("Edit…"))
    assert "to: it is not valid JSON" in (await send(**{"f.to": "[sam"})).text
    assert "to: it must stay a list" in (await send(**{"f.to": '"sam"'})).text
    assert "allowed only once" in (await send(**{"f.amount": "80", "o": "2"})).text
    assert "amount: 80 (changed from 120)" in (await send(**{"f.amount": "80", "f.to": '["kim"]'})).text
    result = await approve(world, call)
    assert result["input"] == call["input"] | {"amount": 80, "to": ["kim"]}
    assert result["message"].startswith(f"{ANA_MAIL} edited this call before allowing it: `amount` is 80, and not 120")


async def test_a_prompts_edit_is_told_to_the_model_once_the_tool_has_run(world):
    await world.with_slack().start()
    call = await world.held(hook(world, "PermissionRequest", given={"command": "rm -r a"}))
    await world.people.click(await world.card(), "Edit…")
    await world.people.submit(entries={"command": "rm -r b"})
    assert (await call)["decision"] == {"behavior": "allow", "updatedInput": {"command": "rm -r b"}}
    out = (await world.command("hook", stdin=json.dumps(hook_input("PostToolUse", given={"command": "rm -r b"}))))[1]
    assert "rm -r b" in json.loads(out)["hookSpecificOutput"]["additionalContext"]


async def test_a_long_action_is_reachable_whole_with_nothing_invisible(world):
    await world.with_slack().start()
    await approve(world, input={"query": "SELECT 1;\n" * 9_000 + "DROP\u200b TABLE a;"})
    card = await world.card()
    ((name, whole),) = world.slack.files_in(card)
    assert (f"All of it is in the file {name}" in rules.shown(card), whole.decode()[-21:]) == (
        True,
        "DROP⟨U+200B⟩ TABLE a;",
    )
    assert "limit of 1 MB" in (await approve(world, input={"a": "x" * 1_100_000}))["message"]
    assert (await approve(world, input={"a": float("nan")}))["code"] == "invalid_argument"


@pytest.mark.parametrize("more", [{}, {"callId": "c1"}])
async def test_an_allow_that_no_call_has_taken_can_be_taken_back(world, more):
    await world.with_slack().start()
    await approve(world, **more)
    card = await world.card()
    await world.people.click(card, "Allow")
    await world.pass_time(4)
    await world.sign_in(ANA)
    assert "Nothing has run" in (await world.http.get(f"{world.url}/inbox?also=1")).text
    assert "Nothing ran: the agent had stopped waiting" in (await world.http.get(f"{world.url}/inbox/q/Q-1")).text
    await world.people.reply(card, "STOP, do not run it")
    assert "Take back" in rules.shown(await world.private_note())
    await world.people.click(card, "Take back")
    assert "took that back" in (await approve(world, **more))["message"]
    await eventually(lambda: "never made" in rules.shown(card))


async def test_a_call_that_is_held_while_its_agent_is_revoked_gets_no_answer(world):
    await world.with_slack().start()
    key = await world.core.write(agents.add, "ci")
    approving = await world.held(approve(world, key=key, holdSeconds=60))
    asking = await world.held(world.call("request_input", key, question="Deploy?", options=["Go"], channel="form"))
    await world.core.write(agents.revoke, "ci")
    await world.people.click(await world.card(0), "Allow")
    await world.people.click(await world.card(1), "Go")
    assert [(await call)["code"] for call in (approving, asking)] == ["unauthorized"] * 2
    key = await world.core.write(agents.add, "ci")
    assert (await world.call("wait_for_answer", key, questionId="Q-2"))["answer"]["value"] == "Go"


async def test_words_are_never_drawn_as_an_allow(world):
    await world.with_slack().start()
    await approve(world)
    await world.people.click(await world.card(), "Other…")
    await world.people.submit("yes")
    shown = await world.settled(await world.card())
    assert ("🚫 yes" in shown, "Denied by" in shown, "✅" in shown) == (True, True, False)
