"""Count the cards of an afternoon of coding behind a gate.

    python -m benchmarks.afternoon

It plays `afternoon.toml` through the hook route of a running server, in a scratch project. No call is really made.
"""

import asyncio
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from bridge.approvals.rules import presets
from bridge.hooks import file_facts, formats
from tests.approvals.rules.judging import EVERYDAY
from tests.fakes import slack_rules
from tests.world import World, eventually

MOST_WITH_PRESETS = 5
MOST_WITH_NO_FILE = 10
WRITTEN = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())


class ToolCall(NamedTuple):
    tool: str
    input: dict[str, Any]

    def __str__(self) -> str:
        return self.input.get("command") or f"{self.tool} {self.input.get('file_path', '')}"


def make_project(folder: Path) -> list[ToolCall]:
    """Make the project's files, and give the afternoon's calls as they would be in that folder."""
    for name in WRITTEN["files"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return [_as_call(written, folder) for written in WRITTEN["calls"]]


def _as_call(written: str | dict[str, Any], folder: Path) -> ToolCall:
    if isinstance(written, str):
        written = {"tool": "Bash", "command": written, "description": "Go on with the work"}
    given = dict(written)
    for name in given.keys() & {"command", "file_path", "path"}:
        given[name] = given[name].replace("/project", str(folder))
    return ToolCall(given.pop("tool"), given)


def hook_body(call: ToolCall, folder: Path) -> dict[str, Any]:
    """Give what `askbridge hook` sends for a call."""
    body = {
        "hook_event_name": "PreToolUse",
        "session_id": "afternoon",
        "cwd": str(folder),
        "tool_name": call.tool,
        "tool_input": call.input,
    }
    return body | file_facts.of(formats.read(body), body, None)


async def _answer(world: World, body: dict[str, Any]) -> str | None:
    """Make a call. If it sends a card, press the preset that it offers or else Allow, and give that label."""
    before = len(world.slack.cards())
    sent = asyncio.create_task(world.rest("POST", "/hooks/claude-code", json=body))
    await eventually(lambda: sent.done() or len(world.slack.cards()) > before)
    pressed = None
    if not sent.done():
        card = await world.card(before)
        offers = tuple(f"Allow {presets.named(name).allows}" for name in presets.NAMES)
        pressed = next((label for label in slack_rules.labels(card) if label.startswith(offers)), "Allow")
        await world.people.click(card, pressed)
    assert (await sent).json()["hookSpecificOutput"]["permissionDecision"] == "allow"
    return pressed


async def play(team: str | None) -> list[tuple[str, str]]:
    """Give each call that sent a card, with what was pressed."""
    with tempfile.TemporaryDirectory(prefix="askbridge-bench-") as scratch:
        folder = Path(scratch).resolve()
        project = folder / "shop"
        async with World(folder) as world:
            if team:
                (folder / "team.toml").write_text(team)
                world.set(team_file=folder / "team.toml")
            await world.with_slack().spawn()
            answers = [(str(call), await _answer(world, hook_body(call, project))) for call in make_project(project)]
    return [(call, pressed) for call, pressed in answers if pressed]


async def main() -> bool:
    is_met = True
    for name, team, most in (
        ("the four presets", EVERYDAY, MOST_WITH_PRESETS),
        ("no team file", None, MOST_WITH_NO_FILE),
    ):
        cards = await play(team)
        print(f"With {name}: {len(cards)} cards for {len(WRITTEN['calls'])} calls (at most {most})")
        for call, pressed in cards:
            print(f"  {call}  [{pressed}]")
        is_met &= len(cards) <= most and set(WRITTEN["matter"]) <= {call for call, _ in cards}
    return is_met


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
