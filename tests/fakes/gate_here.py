"""A gate in the test's own process, before an HTTP upstream. Sockets stand in for its standard streams."""

import asyncio
import signal
import socket
from types import SimpleNamespace
from unittest.mock import patch

from bridge.gate import relay
from bridge.gate.approvals_api import Approvals
from bridge.gate.http_upstream import HttpUpstream
from bridge.gate.rules import Rules
from tests.fakes.gate_client import LineClient
from tests.world import KEY

HOLD_SECONDS = 50


async def start(world, upstream_url):
    """Start a gate that asks about every tool, and give its client."""
    upstream = HttpUpstream(upstream_url, {})
    terms = {"server": upstream.name, "session": "a gate", "behindGate": True}
    streams, process = await _streams()
    with patch.object(relay, "sys", streams):
        gate = relay.Gate(upstream, Approvals(world.url, KEY), Rules([], []), terms, HOLD_SECONDS)
        running = asyncio.create_task(_run(gate, streams))
        process.wait = lambda: running
        client = LineClient(process)
        await client.initialize()  # by now the gate has taken its streams
    return client


async def _streams():
    """Give the gate's ends of the three streams, and their other ends as a process has them."""
    streams = SimpleNamespace()
    process = SimpleNamespace(writers=[])  # a writer that is not kept closes its socket
    for name in ("stdin", "stdout", "stderr"):
        gates_end, clients_end = socket.socketpair()
        reader, writer = await asyncio.open_connection(sock=clients_end)
        process.writers.append(writer)
        setattr(streams, name, gates_end)
        setattr(process, name, writer if name == "stdin" else reader)
    return streams, process


async def _run(gate, streams):
    try:
        return await gate.run()
    finally:
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().remove_signal_handler(number)
        for stream in vars(streams).values():
            stream.close()
