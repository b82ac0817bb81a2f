"""Looking at the agent program's processes, since no hook's input says how it was started."""

import os
from contextlib import suppress
from pathlib import Path

_STATE, _TERMINAL = 0, 4  # among the fields that follow a process's name in /proc


def is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    status = _status(pid)
    return not status or status[_STATE] != "Z"


def arguments_of(pid: int) -> list[str]:
    with suppress(OSError):
        return Path(f"/proc/{pid}/cmdline").read_text(errors="replace").split("\0")
    import subprocess

    with suppress(OSError):
        listed = subprocess.run(["/bin/ps", "-ww", "-o", "args=", "-p", str(pid)], capture_output=True)
        return listed.stdout.decode(errors="replace").split()
    return []


def binary_of(pid: int) -> str | None:
    try:
        return os.readlink(f"/proc/{pid}/exe")
    except OSError:
        return None


def at_terminals(name: str, folder: str) -> list[int]:
    """Find the processes of this name that have a terminal and run in this folder. It finds none without /proc."""
    found = []
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            is_it = (path / "comm").read_bytes().strip() == name.encode() and (path / "cwd").samefile(folder)
            if is_it and _status(int(path.name))[_TERMINAL] != "0":
                found.append(int(path.name))
    return found


def has_terminal() -> bool:
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY))
    except OSError:
        return False
    return True


def _status(pid: int) -> list[str]:
    try:
        return Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(")")[2].split()
    except OSError:
        return []
