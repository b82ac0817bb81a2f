"""Which hook does what. A role is the first word of a hook's command."""

import json

from bridge.hooks import formats, orphans
from bridge.hooks.session import programs
from bridge.hooks.session.programs import Json
from bridge.hooks.session.state import SessionState, is_session_id
from bridge.hooks.tool_names import SERVER_NAME


def run(role: str, client: str, connection: str, state_folder: str, given: bytes) -> int:
    """Run a hook, print its output, and give its exit code."""
    body = json.loads(given.decode("utf-8-sig", errors="replace"))
    if body.get("hook_event_name") == formats.CHECK_EVENT:
        from bridge.hooks.session import check

        return check.run(connection, state_folder)
    if not (is_session_id(body.get("session_id")) and programs.is_from(client, body)):
        return 0
    if role == "tie":
        return _print(_tie(body))
    if programs.is_from_subagent(body) and role != "guard":  # its output would reach only that subagent
        return 0
    return _run_linked(role, client, connection, SessionState(state_folder, body["session_id"]), body)


def _tie(body: Json) -> Json | None:
    """Put the session's id into a call of askbridge's, over whatever the model wrote there. It decides nothing."""
    call = formats.read(body)
    if call.server not in (None, SERVER_NAME) or not isinstance(call.input, dict):
        return None
    field = "tool_input" if call.client == programs.GEMINI else "updatedInput"
    return {"hookSpecificOutput": {"hookEventName": call.event, field: {**call.input, "sessionId": call.session}}}


def _run_linked(role: str, client: str, connection: str, state: SessionState, body: Json) -> int:
    from bridge.hooks.session import tools, turns, waiter
    from bridge.hooks.session.link import Link, stored_about

    may_be_new_program = role in ("start", "prompt", "wait")
    about = None if may_be_new_program else stored_about(state)
    link = Link(client, connection, state, about or programs.look_at(client, body))
    if not link.settings.wake:
        return 0
    if role != "end" and orphans.is_orphan():  # it has a new parent, which a waiter would watch for ever
        return 0
    if role == "wait":
        return waiter.wait_in_hook(link)
    if role == "detached":
        return waiter.Waiter(link, body["lock"]).run() if about else 0
    hooks = {
        "start": turns.start,
        "prompt": turns.prompt,
        "turn-end": turns.turn_end,
        "turn-failed": turns.turn_failed,
        "end": turns.end,
        "guard": tools.guard,
        "news": tools.pass_on_news,
    }
    return _print(hooks[role](link, body))


def _print(output: Json | None) -> int:
    if output:
        print(json.dumps(output))
    return 0
