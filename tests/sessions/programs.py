"""Running the session hooks that `connect --write` wrote, as an agent program would. This process is the program."""

import asyncio
import json
import os
import tomllib
from contextlib import suppress
from pathlib import Path

from tests.fakes import slack as fake
from tests.world import eventually

FOLLOW = ("--follow", "--owner", fake.ANA)
FILES = {"claude-code": ".claude/settings.json", "codex": ".codex/config.toml", "gemini": ".gemini/settings.json"}


def waiters_under(home):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            words = path.read_text(errors="replace").split("\0")
            is_waiter = words[4:6] in (["bridge.hooks.session", "wait"], ["bridge.hooks.session", "detached"])
            if is_waiter and words[7].startswith(str(home)):
                found.append(int(path.parent.name))
    return found


def written_hooks(home, client):
    text = (home / FILES[client]).read_text()
    if client == "codex":
        return tomllib.loads(text).get("hooks", {})
    return json.loads(text).get("hooks", {})


class StandIn:
    """One session of Claude Code. A sleeping process stands for the program's life."""

    def __init__(self, world):
        self.world = world
        self.home = world.folder / "home"
        self.state = self.home / ".local/state/askbridge/hooks/claude-code"
        self.connection = self.home / ".config/askbridge/connections/claude-code.json"
        self.is_attended = True
        self._started = []
        self.home.mkdir()
        world.set(HOME=self.home)

    async def __aenter__(self):
        self.process = await asyncio.create_subprocess_exec("sleep", "600")
        self._started.append(self.process)
        return self

    async def __aexit__(self, *_):
        for process in self._started:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()

    async def connect(self, *flags):
        code, _, said = await self.world.command("connect", "claude-code", "--write", *flags)
        assert code == 0, said
        self.key = json.loads(self.connection.read_text())["key"]

    async def ask(self, session="s1", **arguments):
        return await self.world.ask(sessionId=session, key=self.key, **arguments)

    def write_status(self, **fields):
        """Write the status file that Claude Code keeps for its process."""
        path = self.home / f".claude/sessions/{self.process.pid}.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"sessionId": "s1", **fields}))

    def command(self, role, event):
        commands = [group["hooks"][0]["command"] for group in written_hooks(self.home, "claude-code")[event]]
        (command,) = [command for command in commands if f"session {role} " in command]
        return command

    async def start(self, role, event, session_id="s1", output=asyncio.subprocess.PIPE, **fields):
        """Start one of an event's hooks, and give a task for its exit code, standard output and standard error."""
        command = self.command(role, event)
        env = {"PATH": os.defpath, "CLAUDECODE": "1", "CLAUDE_PID": str(self.process.pid)}
        env["CLAUDE_CODE_SESSION_ATTENDED"] = str(int(self.is_attended))
        pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": output, "stderr": asyncio.subprocess.PIPE}
        process = await asyncio.create_subprocess_shell(command, env=env, **pipes)
        self._started.append(process)
        body = {"session_id": session_id, "hook_event_name": event, "cwd": "/srv/shop", **fields}
        body["transcript_path"] = str(self.home / ".claude/projects/shop/transcript.jsonl")

        async def ended():
            out, err = await process.communicate(json.dumps(body, separators=(",", ":")).encode())
            return process.returncode, (out or b"").decode(), err.decode()

        return asyncio.create_task(ended())

    async def run(self, role, event, **fields):
        """Run a hook, which must not fail, and give its output."""
        code, out, err = await asyncio.wait_for(await self.start(role, event, **fields), 30)
        assert (code, err) == (0, "")
        return json.loads(out or "null")

    async def idle(self):
        """Start the session, and give its waiter's task once the server holds its request."""
        await self.run("start", "SessionStart")
        waiter = await self.start("wait", "SessionStart")
        await self.is_watched()
        return waiter

    async def is_watched(self):
        await eventually(lambda: any(topic.startswith("session:") for topic in self.world.core.signals.watches))

    async def guard(self, **fields):
        return await self.run("guard", "PreToolUse", tool_name="Bash", tool_input={"command": "ls"}, **fields)
