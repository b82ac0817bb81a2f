"""opencode."""

from bridge.connect.base import CALL_SECONDS, Client, ConfigFile, Connection, home, loose_json, server
from bridge.connect.documents import Document
from bridge.connect.edits import Edit, Value
from bridge.hooks.tool_names import OWN_TOOLS, SERVER_NAME


class _RuleByTool:
    """`"permission": "ask"` is short for `{"*": "ask"}`, and only that form has room for more rules."""

    def apply(self, document: Document) -> None:
        if isinstance(rule := document.data.get("permission"), str):
            document.put(("permission",), {"*": rule})


def _files(connection: Connection) -> list[ConfigFile]:
    entry = {"type": "remote", **connection.remote, "oauth": False, "timeout": CALL_SECONDS * 1_000}
    allowed = [Value(("permission", f"{SERVER_NAME}_{tool}"), "allow") for tool in OWN_TOOLS]
    edits: list[Edit] = [server("mcp", entry), _RuleByTool(), *allowed]
    path = home("XDG_CONFIG_HOME", ".config") / "opencode" / "opencode.jsonc"
    return [ConfigFile(path if path.exists() else path.with_suffix(".json"), loose_json, edits)]


CLIENT = Client(name="opencode", title="opencode", files=_files, in_folder=("opencode.json", "opencode.jsonc"))
