"""The real agent programs, each in a scratch home with an emptied environment, talking to the scripted model.

What is set here only keeps a program offline. All that concerns askbridge comes from `connect --write`.
"""

import asyncio
import json
import os
import shutil
import signal
import socket
from contextlib import suppress
from pathlib import Path

from tests.fakes.machine import missing
from tests.sessions.programs import waiters_under
from tests.world import eventually

INSTALLED = Path(__file__).with_name("installed")
BIN = INSTALLED / "node_modules" / ".bin"
PROMPT = "Follow the script."
DUMMY_KEY = "dummy-key-for-the-scripted-model"
RUN_SECONDS = 240


class Program:
    """A subclass gives `client` (its name for `connect`), `binary`, `own_tool` (how the model names one of askbridge's)
    and `unattended` (what comes before the prompt). With `permissive`, the program itself lets any command run.
    """

    trusting = ()

    def __init__(self, world, model):
        if [name for _, name in socket.if_nameindex()] != ["lo"]:
            missing("a network namespace with nothing but loopback, which `make test-agents` makes")
        node = shutil.which("node")
        if not (node and (BIN / self.binary).exists()):
            missing("Node 22, and `npm install` in tests/agents/installed")
        self.world, self.model = world, model
        self.home, self.project = world.folder / "home", world.folder / "project"
        for folder in (self.home, self.project, world.folder / "tmp"):
            folder.mkdir()
        world.set(HOME=self.home)
        self.env = {"HOME": str(self.home), "TMPDIR": str(world.folder / "tmp"), "LANG": "C.UTF-8"}
        self.env |= {"PATH": f"{Path(node).parent}:/usr/bin:/bin", **self.go_offline()}

    def write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))

    async def connect(self, *flags):
        code, _, said = await self.world.command("connect", self.client, "--write", *flags)
        assert code == 0, said
        return said

    def own(self, tool, **arguments):
        return self.own_tool.format(tool), arguments

    async def run(self, steps, *flags):
        """Run unattended. Returns what the model was told of each step."""
        self.model.steps, self.model.results = steps, []
        output = await self.start(*self.unattended[:-1], *flags, self.unattended[-1], PROMPT)
        assert len(self.model.results) == sum(isinstance(step, tuple) for step in steps), output
        return self.model.results

    def waiters(self):
        """The ids of the session hooks' waiters."""
        return waiters_under(self.home)

    async def card(self, run, nth=0):
        """The card that a run sends. If the run ends without it, say what the model was told."""
        await eventually(lambda: run.done() or len(self.world.slack.cards()) > nth, 120)
        assert len(self.world.slack.cards()) > nth, await run
        return await self.world.card(nth)

    async def start(self, *arguments):
        process = await asyncio.create_subprocess_exec(
            BIN / self.binary,
            *arguments,
            env=self.env,
            cwd=self.project,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            start_new_session=True,
        )
        try:
            return (await asyncio.wait_for(process.communicate(), RUN_SECONDS))[0].decode()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


class ClaudeCode(Program):
    client, binary, own_tool, unattended = "claude-code", "claude", "mcp__askbridge__{}", ("-p",)
    permissive = ("--allowedTools=Bash",)
    at_terminal = (*permissive, "--permission-mode", "manual")

    def go_offline(self):
        trusted = {str(self.project): {"hasTrustDialogAccepted": True}}
        approved = {"approved": [DUMMY_KEY[-20:]], "rejected": []}
        self.write(
            ".claude.json", {"hasCompletedOnboarding": True, "customApiKeyResponses": approved, "projects": trusted}
        )
        off = ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY"]
        off += ["DISABLE_ERROR_REPORTING"]
        return {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": DUMMY_KEY, **dict.fromkeys(off, "1")}

    def shell(self, command):
        return "Bash", {"command": command}


class Codex(Program):
    client, binary, own_tool = "codex", "codex", "mcp__askbridge__{}"
    unattended = ("exec", "--skip-git-repo-check")
    trusting = ("--dangerously-bypass-hook-trust",)  # stands for the user's own step in /hooks
    permissive = (*trusting, "--dangerously-bypass-approvals-and-sandbox")
    at_terminal = permissive

    def go_offline(self):
        self.write(
            ".codex/config.toml",
            'model = "scripted"\nmodel_provider = "scripted"\ncheck_for_update_on_startup = false\n\n'
            "[analytics]\nenabled = false\n\n[feedback]\nenabled = false\n\n"
            f'[projects."{self.project}"]\ntrust_level = "trusted"\n\n'
            f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{self.model.url}/v1"\n'
            'wire_api = "responses"\nenv_key = "MODEL_KEY"\n',
        )
        return {"MODEL_KEY": DUMMY_KEY}

    async def stop_daemon(self):
        """End the daemon that a plain `codex` has started in this home, and its updater."""
        await self.start("app-server", "daemon", "stop")
        with suppress(OSError):
            updater = json.loads((self.home / ".codex/app-server-daemon/daemon-updater.pid").read_text())
            os.kill(updater["pid"], signal.SIGTERM)

    def shell(self, command):
        return "exec_command", {"cmd": command}


class Gemini(Program):
    client, binary, own_tool = "gemini", "gemini", "mcp_askbridge_{}"
    unattended = ("-m", "gemini-2.5-flash", "-p")
    permissive = ("--yolo",)
    at_terminal = (*permissive, "-m", "gemini-2.5-flash", "-i")

    def go_offline(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        self.write(".gemini/settings.json", f"// Offline, for a test.\n{json.dumps(settings, indent=2)}\n")
        return {"GEMINI_API_KEY": DUMMY_KEY, "GOOGLE_GEMINI_BASE_URL": self.model.url}

    def shell(self, command):
        return "run_shell_command", {"command": command}


class Opencode(Program):
    client, binary, own_tool, unattended = "opencode", "opencode", "askbridge_{}", ("run",)

    def go_offline(self):
        options = {"baseURL": f"{self.model.url}/v1", "apiKey": DUMMY_KEY}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"scripted": {}}}
        self.write(".config/opencode/opencode.json", {"model": "local/scripted", "provider": {"local": provider}})
        off = [f"OPENCODE_DISABLE_{part}" for part in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")]
        return {"npm_config_offline": "true", **dict.fromkeys(off, "1")}
