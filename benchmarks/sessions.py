"""What sessions cost an agent and the server. It is the part `sessions` of `benchmarks.speed`."""

import asyncio
import json
import os
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.rig import Bench, askbridge, question, resident_kib, timed
from benchmarks.wire import Wire
from bridge.core.agents import Agent, ToolSet
from bridge.mcp.tools import listed_for
from tests.sessions.programs import FOLLOW, StandIn, waiters_under
from tests.world import KEY, eventually

IDLE_SESSIONS = 1_000
WAKES = 30
HOOK_RUNS = 60
QUIET_SECONDS = 10
CHARACTERS_A_TOKEN = 4
Figures = defaultdict[str, list[float]]


async def measure(figures: Figures, _: str) -> None:
    for tools in ("all", "questions"):
        figures[f"tokens of the tool list, {tools}"].append(_tokens(tools))
    async with askbridge() as bench:
        await _measure_hooks(figures, bench)
    async with askbridge() as bench:
        await _measure_idle(figures, bench)


def _tokens(tools: ToolSet) -> float:
    listed = listed_for(Agent("agent", tools=tools), "default")
    shown = [{"name": each.name, "description": each.description, "input_schema": each.input_schema} for each in listed]
    return len(json.dumps(shown, separators=(",", ":"))) / CHARACTERS_A_TOKEN


async def _measure_hooks(figures: Figures, bench: Bench) -> None:
    """Time the commands that `connect --write` wrote, in turns with a bare Python."""
    async with StandIn(bench) as program:
        await program.connect(*FOLLOW)
        await program.run("start", "SessionStart")
        await program.start("wait", "SessionStart")
        await asyncio.sleep(2)
        (waiter,) = await eventually(lambda: waiters_under(program.home))
        commands = {
            "bare Python, ms": [sys.executable, "-c", "pass"],
            "hook before a tool, with --follow, ms": ["sh", "-c", program.command("guard", "PreToolUse")],
            "hook after a tool, ms": ["sh", "-c", program.command("news", "PostToolBatch")],
        }
        given = b'{"session_id":"s1","hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls"}}'
        for _ in range(HOOK_RUNS):
            for name, command in commands.items():
                run = asyncio.to_thread(subprocess.run, command, input=given, env={"PATH": os.defpath}, check=True)
                figures[name].append(await timed(run))
        figures["waiter, MiB"].append(resident_kib(waiter) / 1_024)


def _cpu_seconds(pid: int) -> float:
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


async def _quiet_cpu(pid: int) -> float:
    before = _cpu_seconds(pid)
    await asyncio.sleep(QUIET_SECONDS)
    return (_cpu_seconds(pid) - before) / QUIET_SECONDS * 100


async def _measure_idle(figures: Figures, bench: Bench) -> None:
    pid = bench.processes[0].process.pid
    await bench.cycle(await Wire.open(bench.url, KEY))
    figures["server's CPU with no session, %"].append(await _quiet_cpu(pid))
    before = resident_kib(pid)
    waiters = [await _idle_session(bench, number) for number in range(IDLE_SESSIONS)]
    await asyncio.sleep(2)
    figures["KB an idle session"].append((resident_kib(pid) - before) * 1.024 / IDLE_SESSIONS)
    figures[f"server's CPU with {IDLE_SESSIONS:,} idle sessions, %"].append(await _quiet_cpu(pid))
    wire = await Wire.open(bench.url, KEY)
    for number in random.Random(1).sample(range(IDLE_SESSIONS), WAKES):
        given = question(sessionId=f"s{number}")
        await wire.call("request_input", given)
        payload = bench.people.click_payload(await bench.posted[given["question"]], "Staging")
        woken = asyncio.gather(bench.people.deliver("interactive", payload), _has_news(waiters[number]))
        figures["click to a waiter's news, ms"].append(await timed(woken))
    for waiter in waiters:
        waiter.close()


async def _idle_session(bench: Bench, number: int) -> Wire:
    about = {"sessionId": f"s{number}", "client": "claude-code", "folder": f"/srv/shop-{number}", "canWake": True}
    wire = await Wire.open(bench.url, KEY)
    await wire.request("POST", "/hooks/session", about | {"event": "start"})
    wire.send("POST", "/hooks/session/wait", about | {"news": False, "stopped": False})
    return wire


async def _has_news(waiter: Wire) -> None:
    assert json.loads(await waiter.body(await waiter.head()))["news"]
