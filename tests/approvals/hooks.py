"""Calling askbridge as an agent program's hook or prompt tool does."""

import json

BASH = {"command": "rm -rf build && make", "description": "Rebuild"}


def hook_input(event="PreToolUse", tool="Bash", given=BASH, **more):
    return {
        "hook_event_name": event,
        "session_id": "s1",
        "cwd": "/srv/shop",
        "tool_name": tool,
        "tool_input": given,
        **more,
    }


async def hook(world, *arguments, **more):
    response = await world.rest("POST", "/hooks/claude-code", json=hook_input(*arguments, **more))
    return response.json().get("hookSpecificOutput")  # None is no decision


async def prompt_tool(world):
    async with world.client() as client:
        result = await client.call_tool("request_permission", {"tool_name": "Bash", "input": BASH})
    assert (result.structured_content, len(result.content)) == (None, 1)
    return json.loads(result.content[0].text)


async def run_hook(world, body, *flags):
    code, out, err = await world.command("hook", *flags, stdin=json.dumps(body))
    return code, json.loads(out) if out else err
