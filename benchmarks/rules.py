"""The part `rules` of `benchmarks.speed`: what a rule's Allow costs beside a grant's, over the hook route."""

import asyncio
import itertools
import json
import statistics
import tempfile
from collections import defaultdict
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from benchmarks.afternoon import ToolCall, hook_body, make_project
from benchmarks.rig import UNPACED, timed
from benchmarks.wire import Wire
from bridge.approvals.rules.shell import DEEPEST_NESTING, LONGEST_LINE
from tests.approvals.rules.judging import EVERYDAY
from tests.world import KEY, World

ROUNDS, CALLS_A_ROUND = 20, 30
EVERYDAY_LINE = "python -m pytest tests/test_pricing.py -x -q 2>&1 | tail -20"
ASKED = {
    "a plain line": "rm -r build",
    "a line that is too long": "echo " + "a" * LONGEST_LINE,
    "a line that nests too deep": "echo " + "$(" * DEEPEST_NESTING + "ls" + ")" * DEEPEST_NESTING,
}
_KINDS = (
    'command = "tool{n} publish"\nthen = "deny"',
    'tool = "refund{n}"\nwhen.amount = {{ max = 50 }}\nthen = "allow"',
    'command = "git task{n} --force"\nthen = "ask"',
    'agent = "agent{n}-*"\npreset = "read-only"\nthen = "allow"',
    'command = "script{n}"\nthen = "allow"',
    'tool = "bank{n}/*"\nthen = "ask"',
)
_serial = itertools.count()


def team_file(rules: int) -> str:
    others = [f'[[rules]]\nname = "rule {n}"\n{_KINDS[n % len(_KINDS)].format(n=n)}\n' for n in range(rules - 1)]
    return "".join(others) + EVERYDAY


async def _server(stack: AsyncExitStack, folder: Path, rules: int = 0) -> World:
    folder.mkdir()
    world = await stack.enter_async_context(World(folder))
    if rules:
        (folder / "team.toml").write_text(team_file(rules))
        world.set(team_file=folder / "team.toml")
    await world.with_slack(max_open=1_000, slack_posts_per_second=UNPACED).spawn()
    return world


async def _call(wire: Wire, body: dict[str, Any], expected: str, query: str = "") -> None:
    body = body | {"tool_use_id": f"call-{next(_serial)}"}
    answer = json.loads(await wire.request("POST", f"/hooks/claude-code{query}", body))
    assert answer["hookSpecificOutput"]["permissionDecision"] == expected


async def measure(figures: defaultdict[str, list[float]], _: str) -> None:
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="askbridge-bench-"))).resolve()
        project = folder / "shop"
        make_project(project)
        body = hook_body(ToolCall("Bash", {"command": EVERYDAY_LINE}), project)
        granting = await _server(stack, folder / "granting")
        wires = {"granted call, ms": await Wire.open(granting.url, KEY)}
        first = asyncio.create_task(_call(wires["granted call, ms"], body, "allow"))
        await granting.people.click(await granting.card(), "Allow for this session")
        await first
        for count in (4, 1_000):
            ruling = await _server(stack, folder / str(count), count)
            wires[f"ruled call, {count:,} rules, ms"] = await Wire.open(ruling.url, KEY)
        for _round in range(ROUNDS):
            for name, wire in wires.items():
                times = [await timed(_call(wire, body, "allow")) for _ in range(CALLS_A_ROUND)]
                figures[name].append(statistics.median(times))
        for _round in range(ROUNDS):
            for name, line in ASKED.items():
                asked = hook_body(ToolCall("Bash", {"command": f"{line} {next(_serial)}"}), project)
                cards = len(ruling.slack.cards())
                call = _call(wires["ruled call, 1,000 rules, ms"], asked, "deny", "?wait=0")
                figures[f"card for {name}, ms"].append(await timed(call))
                await ruling.card(cards)
