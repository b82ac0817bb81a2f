"""Running the command line in the test's own process, which saves the seconds that a new one spends on imports."""

import asyncio
import io
import os
import sys
import threading
import traceback
from concurrent.futures import Future
from contextlib import chdir
from unittest.mock import patch

from bridge.cli import main

# These take over their process: its signals, its logging, its children, or its standard streams by their numbers.
NEED_A_PROCESS = {"serve", "demo", "init", "run", "gate", "stdio", "hook"}

_turn = threading.Lock()  # a process has one environment and one working folder


def can_run_here(arguments):
    return NEED_A_PROCESS.isdisjoint(arguments[:1]) and not _turn.locked()


async def run_here(arguments, environment, folder, stdin):
    """Run a command in a thread, so that the test's servers go on. Returns (exit code, output, errors)."""
    out = _stream()
    err = _stream()
    with (
        _turn,
        chdir(folder),
        patch.dict(os.environ, environment, clear=True),
        patch.multiple(sys, stdin=_stream(stdin), stdout=out, stderr=err),
        patch("signal.signal"),  # only the main thread may set a handler
    ):
        code = Future()
        code.set_running_or_notify_cancel()
        threading.Thread(target=lambda: code.set_result(_exit_code(arguments)), daemon=True).start()
        await asyncio.wrap_future(code)
    return code.result(), _written(out), _written(err)


def _exit_code(arguments):
    try:
        main.run([os.fspath(argument) for argument in arguments])
    except SystemExit as ending:
        return ending.code or 0
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


def _stream(text=""):
    return io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", write_through=True)


def _written(stream):
    return stream.buffer.getvalue().decode()
