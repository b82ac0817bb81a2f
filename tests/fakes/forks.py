"""Real processes of askbridge, forked from one that has done the imports, which take seconds.

A fork has its own pid, signals, environment, working folder and streams. It does not show what a new interpreter
imports, or how one shuts down, so the main job is also tested in one that starts from nothing.
"""

import asyncio
import multiprocessing
import os
import runpy
import signal
import sys
import tempfile
from contextlib import suppress

MAIN_MODULE = "bridge"  # `write_twice` puts itself here

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload([__name__, "tests.fakes.preloaded"])


class Fork:
    """What the tests use of `asyncio.subprocess.Process`."""

    def __init__(self, process, stdout, stderr):
        self.pid = process.pid
        self.stdout = stdout
        self.stderr = stderr
        self.returncode = None
        self._process = process
        self._ended = asyncio.Event()
        asyncio.get_running_loop().add_reader(process.sentinel, self._note_the_end)

    def _note_the_end(self):
        asyncio.get_running_loop().remove_reader(self._process.sentinel)
        self.returncode = self._process.exitcode
        self._process.close()
        self._ended.set()

    async def wait(self):
        await self._ended.wait()
        return self.returncode

    async def communicate(self):
        streams = filter(None, (self.stdout, self.stderr))
        output, *errors = await asyncio.gather(*(stream.read() for stream in streams))
        await self.wait()
        return output, b"".join(errors)

    def send_signal(self, number):
        if self.returncode is None:
            with suppress(ProcessLookupError):  # it has ended, and the news is on its way
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


async def launch(arguments, environment, folder):
    """Start a command, with its errors among its output."""
    out, out_end = await _pipe()
    with out_end:
        process = _start(arguments, environment, folder, "", out_end, out_end)
    return Fork(process, out, None)


async def run(arguments, environment, folder, stdin):
    """Run a command to its end. Returns (exit code, output, errors)."""
    out, out_end = await _pipe()
    err, err_end = await _pipe()
    with out_end, err_end:
        fork = Fork(_start(arguments, environment, folder, stdin, out_end, err_end), out, err)
    try:
        output, errors = await fork.communicate()
        return fork.returncode, output.decode(), errors.decode()
    finally:
        fork.kill()


async def _pipe():
    """Give a stream to read, and the end that a fork writes to."""
    ours, theirs = _context.Pipe(duplex=False)
    reader = asyncio.StreamReader()
    await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), ours)
    return reader, theirs


def _start(arguments, *surroundings):
    arguments = [os.fspath(argument) for argument in arguments]
    # A daemon, so that one which a failed test leaves behind ends with the run.
    process = _context.Process(target=_become, args=(MAIN_MODULE, arguments, *surroundings), daemon=True)
    process.start()
    return process


def _become(module, arguments, environment, folder, stdin, out_end, err_end):
    """Do in the fork what `python -m` does."""
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    _take_streams(stdin, out_end, err_end)
    sys.argv = [module, *arguments]
    runpy.run_module(module, run_name="__main__")


def _take_streams(stdin, out_end, err_end):
    with tempfile.TemporaryFile(buffering=0) as typed, out_end, err_end:
        typed.write(stdin.encode())
        typed.seek(0)
        for number, end in enumerate((typed, out_end, err_end)):
            os.dup2(end.fileno(), number)
    sys.stdin = os.fdopen(0, closefd=False)
    sys.stdout = os.fdopen(1, "w", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
