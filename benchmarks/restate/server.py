"""Running Restate, with its default settings, and the workflow's Python process."""

import asyncio
import os
import signal
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

from benchmarks.restate.offline import is_offline
from benchmarks.wire import Refused, Wire
from tests.world import KEY, eventually

TOOLS = Path(__file__).parents[2] / ".tools" / "restate"
INGRESS, ADMIN = "http://127.0.0.1:8080", "http://127.0.0.1:9070"
WORKFLOW_PORT = 9080


@asynccontextmanager
async def _process(command: list[str | Path], home: str, **settings: str) -> AsyncIterator[int]:
    if not is_offline():
        raise SystemExit("Restate runs only in a network namespace with nothing but loopback.")
    environment = {"PATH": os.defpath, "HOME": home, "DO_NOT_TRACK": "1"} | settings
    quiet = asyncio.subprocess.DEVNULL
    process = await asyncio.create_subprocess_exec(
        *command, env=environment, cwd=home, stdout=quiet, stderr=quiet, start_new_session=True
    )
    try:
        yield process.pid
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # with its workers
        await process.wait()


async def _registered() -> bool:
    with suppress(OSError, Refused), closing(await Wire.open(ADMIN, KEY)) as wire:
        await wire.request("POST", "/deployments", {"uri": f"http://127.0.0.1:{WORKFLOW_PORT}"})
        return True
    return False


@asynccontextmanager
async def running(person_port: int) -> AsyncIterator[int]:
    """Give the id of Restate's process."""
    (program,) = TOOLS.glob("node_modules/@restatedev/restate-server-*/bin/restate-server")
    # Restate is faster with Granian than with Hypercorn, the other server that its SDK can run on.
    workflow: list[str | Path] = [TOOLS / "bin" / "granian", "--interface", "asgi", "--http", "2"]
    workflow += ["--port", str(WORKFLOW_PORT), "--working-dir", Path(__file__).parent, "workflow:app"]
    with tempfile.TemporaryDirectory(prefix="askbridge-restate-") as home:
        async with _process([program], home) as pid, _process(workflow, home, PERSON_PORT=str(person_port)):
            await eventually(_registered, 60)
            yield pid
