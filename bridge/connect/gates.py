"""`--gate` patterns. One that matches nothing gates nothing, and says nothing, so they are checked first."""

import re
from collections.abc import Sequence
from fnmatch import fnmatch

from bridge.connect.base import Client
from bridge.settings.environment import ConfigError


def read(client: Client, given: Sequence[str]) -> list[str]:
    """Split and check the patterns, and put them in this client's own spelling."""
    spellings = {tool.lower(): tool for tool in client.gated_tools or ()} | dict(client.aliases)
    patterns = []
    for text in given:
        for part in re.split("[|,]", text):
            pattern = part.strip().replace(".*", "*")
            if not re.fullmatch(r"[A-Za-z0-9_.:*-]+", pattern):
                raise ConfigError(
                    f"--gate takes tools' names, with * for any characters, like Bash or '{client.mcp_prefix}*'. "
                    f"It cannot take {text!r}: it does not look at a call's arguments."
                )
            patterns.append(spellings.get(pattern.lower(), pattern))
    return list(dict.fromkeys(patterns))


def unknown(client: Client, patterns: Sequence[str]) -> list[str]:
    """The patterns that match no built-in tool that is known here, and cannot match an MCP tool."""

    def may_match(pattern: str) -> bool:
        fixed, star, _ = pattern.partition("*")
        for_mcp = fixed.startswith(client.mcp_prefix) or bool(star and client.mcp_prefix.startswith(fixed))
        return for_mcp or any(fnmatch(tool, pattern) for tool in client.gated_tools or ())

    return [pattern for pattern in patterns if not may_match(pattern)]


def matcher(patterns: Sequence[str]) -> str:
    """Make a regular expression that JavaScript, Rust and Python read alike.

    Clients put `_` for some punctuation in an MCP server's name, as Codex does for a hyphen, so both spellings match.
    """
    return "^(" + "|".join(re.sub(r"[.:-]", r"[\g<0>_]", pattern).replace("*", ".*") for pattern in patterns) + ")$"
