"""What `askbridge hook` adds to a call, since the server cannot see the agent's files. It imports nothing heavy."""

import json
from contextlib import suppress

from bridge.approvals import looking, paths
from bridge.hooks import formats
from bridge.hooks.formats import Json, ToolCall

# From this version on, Codex is known to name the folder that a command runs in, and not its session's.
_CODEX_NAMES_FOLDERS = (0, 177, 3)


def of(call: ToolCall, body: Json, connection_file: str | None) -> Json:
    facts: Json = {
        formats.REAL_PATHS: paths.real_paths(call.tool, call.input, [call.folder]),
        formats.SEEN_PATHS: looking.look(call.tool, call.input, call.folder),
        formats.OWN_PATHS: looking.own_paths(connection_file),
    }
    if call.client == "codex":
        facts[formats.SESSION_FOLDER] = _folder_of_codex_session(body.get("transcript_path"))
    return facts


def links_in(facts: Json) -> tuple[object, ...]:
    """Give where the call's paths lead, which must not change while it waits."""
    return facts[formats.REAL_PATHS], looking.links_among(facts[formats.SEEN_PATHS])


def _folder_of_codex_session(transcript: object) -> str | None:
    """Read it from the transcript's first line. It is None for a version whose `cwd` cannot be relied on."""
    if not isinstance(transcript, str):
        return None
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError), open(transcript, "rb") as file:
        session = json.loads(file.readline())["payload"]
        version = tuple(map(int, session["cli_version"].partition("-")[0].split(".")))
        if version >= _CODEX_NAMES_FOLDERS:
            return str(session["cwd"])
    return None
