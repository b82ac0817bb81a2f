"""What the tests need from the machine."""

import os
import socket

import pytest


def missing(what):
    """Skip on a user's machine; fail in CI, which installs everything."""
    if os.environ.get("CI"):
        pytest.fail(f"CI needs {what}")
    pytest.skip(f"needs {what}")


def is_root():
    return hasattr(os, "geteuid") and os.geteuid() == 0


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def clean_environment(**values):
    """The developer's own settings and proxies must never reach a server under test."""
    theirs = (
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
