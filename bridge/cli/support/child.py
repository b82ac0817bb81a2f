"""Running a command as if it had taken this process's place, while staying to learn how it ends."""

import ctypes
import os
import resource
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

_FROM_THE_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_PASSED_ON = (*_FROM_THE_KEYBOARD, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)
_PR_SET_PDEATHSIG = 1


def run(program: str, arguments: Sequence[str]) -> int:
    """Give the exit code, or the negative of the signal that ended it. Raises `OSError` if it cannot be started."""
    # One that is ignored, as under nohup, stays so, for the command to inherit.
    passed_on = [number for number in _PASSED_ON if signal.getsignal(number) is not signal.SIG_IGN]

    def before_it_starts() -> None:
        for number in passed_on:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        if sys.platform == "linux":  # SIGKILL cannot be passed on
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    def pass_on(number: int, _: object) -> None:
        if not (number in _FROM_THE_KEYBOARD and _is_in_the_foreground()):  # the terminal has sent it to both
            child.send_signal(number)

    mask = signal.pthread_sigmask(signal.SIG_BLOCK, passed_on)  # until there is a child to take them
    try:
        child = subprocess.Popen(arguments, executable=program, close_fds=False, preexec_fn=before_it_starts)
        for number in passed_on:
            signal.signal(number, pass_on)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return child.wait()


def exit_alike(code: int) -> NoReturn:
    """End as the command did, so that a shell sees the same exit code or signal."""
    if code < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError):  # SIGKILL has no handler
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    sys.exit(code if code >= 0 else 128 - code)


def _is_in_the_foreground() -> bool:
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
