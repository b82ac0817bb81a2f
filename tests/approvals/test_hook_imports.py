"""What `askbridge hook` loads. Imports are most of its time, which `python -m benchmarks.hook_start` measures."""

import asyncio
import json
import subprocess
import sys

import pytest

from tests.approvals.hooks import hook_input, run_hook
from tests.fakes.machine import clean_environment
from tests.world import KEY

STANDARD_LIBRARY = "__future__, _socket, collections.abc, contextlib, json, runpy, select, shlex"
OWN_MODULES = {
    "bridge",
    "bridge.approvals",
    "bridge.approvals.looking",
    "bridge.approvals.paths",
    "bridge.hooks",
    "bridge.hooks.command",
    "bridge.hooks.exchange",
    "bridge.hooks.file_facts",
    "bridge.hooks.formats",
    "bridge.hooks.orphans",
    "bridge.hooks.terminal_dialog",
    "bridge.hooks.tool_names",
    "bridge.settings",
    "bridge.settings.environment",
    "bridge.settings.known_servers",
    "bridge.settings.urls",
    "bridge.settings.user_folders",
}


def run_python(arguments, environment):
    """Give what it prints, and the modules that it loads."""
    command = [sys.executable, "-X", "importtime", *arguments]
    given = json.dumps(hook_input())
    ended = subprocess.run(command, input=given, env=environment, capture_output=True, text=True, check=True)
    return ended.stdout, {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, platformdirs finds the user's folders")
@pytest.mark.parametrize("flags", [(), ("--connection", "connection.json")], ids=["plain", "as connect writes it"])
async def test_a_granted_call_loads_only_the_listed_modules(world, tmp_path, monkeypatch, flags):
    await world.with_slack().start()
    first = asyncio.create_task(run_hook(world, hook_input()))
    await world.people.click(await world.card(), "Allow for this session")
    await first
    monkeypatch.chdir(tmp_path)
    (tmp_path / "connection.json").write_text(json.dumps({"url": world.url, "key": KEY}))
    (tmp_path / ".local/share/askbridge").mkdir(parents=True)
    (tmp_path / ".local/share/askbridge/api-key").write_text(KEY)
    environment = clean_environment(HOME=str(tmp_path), ASKBRIDGE_URL=world.url)

    output, loaded = await asyncio.to_thread(run_python, ["-m", "bridge", "hook", *flags], environment)

    assert json.loads(output)["hookSpecificOutput"]["permissionDecision"] == "allow"
    _, expected = run_python(["-c", f"import {STANDARD_LIBRARY}"], environment)
    assert loaded - expected == OWN_MODULES
