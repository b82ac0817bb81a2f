"""What a person's edit of a call does."""

import json

from tests.approvals.hooks import hook, hook_input
from tests.approvals.test_approvals import REFUND, approve
from tests.world import ANA_MAIL


async def open_an_edit(world):
    """Returns an editable call, and the function that sends its page's form."""
    await world.with_email().start()
    call = REFUND | {"editable": True, "session": "s"}
    call["input"] = call["input"] | {"raw": "a\r\n\u202eb\ud800", "text": "  two\nlines\n", "empty": ""}
    await approve(world, call)
    send = await world.form_on((await world.mail()).link("Edit…"))
    return call, send


async def test_an_edit_keeps_a_values_type(world):
    _, send = await open_an_edit(world)
    assert "to: it is not valid JSON" in (await send(**{"f.to": "[sam"})).text
    assert "to: it must stay a list" in (await send(**{"f.to": '"sam"'})).text


async def test_an_edit_cannot_be_granted_for_the_session(world):
    _, send = await open_an_edit(world)
    assert "allowed only once" in (await send(**{"f.amount": "80", "o": "2"})).text


async def test_an_edit_on_the_page_changes_only_what_was_edited(world):
    call, send = await open_an_edit(world)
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
