"""What the tests need from the machine."""

import itertools
import os
import socket
from contextlib import suppress

import pytest

PORTS_A_WORKER = 2_000
_turns = itertools.count(os.getpid() * 101)  # two runs at once start far apart


def missing(what):
    """Skip on a user's machine; fail in CI, which installs everything."""
    if os.environ.get("CI"):
        pytest.fail(f"CI needs {what}")
    pytest.skip(f"needs {what}")


def is_root():
    return hasattr(os, "geteuid") and os.geteuid() == 0


def free_port():
    """Give a port below those that the kernel hands out, so that no connection takes it before its server starts."""
    first = 10_000 + int(os.environ.get("PYTEST_XDIST_WORKER", "gw9")[2:]) % 10 * PORTS_A_WORKER
    for _ in range(PORTS_A_WORKER):
        with suppress(OSError), socket.create_server(("127.0.0.1", first + next(_turns) % PORTS_A_WORKER)) as listener:
            return listener.getsockname()[1]
    raise OSError(f"no port from {first} on is free")


def clean_environment(**values):
    """The developer's own settings and proxies must never reach a server under test."""
    theirs = (
        "GITHUB_",  # `run` would name the CI run of the tests
        "GITLAB_",
        "ASKBRIDGE_",
        "SLACK_",
        "XDG_",
        "CLAUDE_",
        "CODEX_",
        "GEMINI_",
    )  # the last four lead out of a scratch HOME
    kept = {k: v for k, v in os.environ.items() if not k.upper().startswith(theirs)}
    kept.pop("PYTHONDONTWRITEBYTECODE", None)  # each of hundreds of processes would compile askbridge anew
    return kept | {"no_proxy": "127.0.0.1,localhost", "BROWSER": "true"} | values
