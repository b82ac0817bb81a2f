"""A bare client of `askbridge gate`, which can send what no SDK would."""

import asyncio
import itertools
import json
import sys
from pathlib import Path

from tests.fakes.machine import clean_environment
from tests.world import ASKBRIDGE


def bank(folder):
    return [sys.executable, str(Path(__file__).with_name("bank.py")), str(folder / "ledger")]


def ledger(folder):
    path = folder / "ledger"
    return [tuple(json.loads(line)) for line in path.read_text().splitlines()] if path.exists() else []


class LineClient:
    def __init__(self, process):
        self.process, self._ids, self.replies = process, itertools.count(), {}
        self.lines = []
        self._reader = asyncio.create_task(self._read())

    @classmethod
    async def start(cls, world, *command):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
        env = clean_environment(**world.env)
        client = cls(await asyncio.create_subprocess_exec(*command, env=env, cwd=world.folder, limit=2**24, **pipes))
        await client.initialize()
        return client

    @classmethod
    async def gate(cls, world, *flags):
        return await cls.start(world, *ASKBRIDGE, "gate", *flags, "--", *bank(world.folder))

    async def initialize(self):
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        await self.request("initialize", **hello)
        self.send({"method": "notifications/initialized"})

    async def _read(self):
        async for line in self.process.stdout:
            self.lines.append(line.decode())
            message = json.loads(line)
            if not (reply := self.reply_to(message.get("id"))).done():
                reply.set_result(message)
        for reply in self.replies.values():
            reply.cancel()

    def reply_to(self, request_id):
        return self.replies.setdefault(request_id, asyncio.get_running_loop().create_future())

    def send(self, message):
        line = message if isinstance(message, str) else json.dumps({"jsonrpc": "2.0", **message})
        self.process.stdin.write(line.encode() + b"\n")

    def request(self, method, **params):
        self.last_id = next(self._ids)
        self.send({"id": self.last_id, "method": method, "params": params})
        return self.reply_to(self.last_id)

    def call(self, tool, **arguments):
        return self.request("tools/call", name=tool, arguments=arguments)

    def give_up(self):
        self.send({"method": "notifications/cancelled", "params": {"requestId": self.last_id}})

    async def close(self):
        """Give the exit code and standard error."""
        self.process.stdin.close()
        errors = (await self.process.stderr.read()).decode()
        await self._reader
        return await self.process.wait(), errors


def text_of(reply):
    return (
        reply["error"]["message"] if "error" in reply else " ".join(part["text"] for part in reply["result"]["content"])
    )
