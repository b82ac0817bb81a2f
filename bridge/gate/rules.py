"""Which tools wait for an approval. It goes by a call's own name, so a tool that appears later is judged alike."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase


@dataclass(frozen=True, slots=True)
class Rules:
    ask: Sequence[str]
    passed: Sequence[str]

    def gates(self, tool: str) -> bool:
        is_asked = not self.ask or any(_asks(pattern, tool) for pattern in self.ask)
        return is_asked and not any(fnmatchcase(tool, pattern) for pattern in self.passed)

    def unmatched(self, tools: Collection[str]) -> list[str]:
        return [pattern for pattern in self.ask if not any(_asks(pattern, tool) for tool in tools)]


def _asks(pattern: str, tool: str) -> bool:
    """Match loosely, since an upstream may find its tool whatever the case."""
    return fnmatchcase(tool.strip().casefold(), pattern.casefold())
