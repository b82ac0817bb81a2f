"""Codex fires its hook for a shell command, and again for a patch that it finds written out in that command.

The patch needs no card of its own if askbridge has just allowed the command. If the shell is not gated, it does.
"""

import re

from bridge.approvals.paths import PATCH_TOOL
from bridge.core.signing import hash_secret
from bridge.core.transaction import Core, Tx
from bridge.hooks.formats import Json, ToolCall
from storage.queries import locks, marks

_PREFIX = "allowed-shell:"


async def note_allowed(core: Core, agent: str, call: ToolCall, allowed: object) -> None:
    """Remember an allowed command that may hold a patch."""
    command = allowed.get("command") if isinstance(allowed, dict) else None
    is_shell = (call.client, call.tool) == ("codex", "Bash")
    if is_shell and call.call_id and isinstance(command, str) and re.search("apply_?patch", command):
        await core.write_about(
            locks.agent(agent), lambda tx: marks.first_time(tx.conn, _key(agent, call, call.call_id), tx.now)
        )


async def was_allowed(core: Core, agent: str, call: ToolCall, body: Json) -> bool:
    """Say whether this is the patch of an allowed command. It is true once."""
    parent = body.get("parent_tool_use_id")
    if (call.client, call.tool) != ("codex", PATCH_TOOL) or not parent:
        return False
    return await core.write_about(locks.agent(agent), lambda tx: marks.take(tx.conn, _key(agent, call, parent)))


def forget_all(tx: Tx) -> None:
    marks.remove_with_prefix(tx.conn, _PREFIX)


def _key(agent: str, call: ToolCall, call_id: object) -> str:
    return _PREFIX + hash_secret(ascii([agent, call.session, call_id]))
