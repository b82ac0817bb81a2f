"""What `askbridge run` says of where it runs: the user, the host, the commit and the CI run."""

import getpass
import os
import socket
import subprocess

from bridge.approvals.origins import LONGEST_NAME, LONGEST_URL
from channels.text.plain import shorten

GIT_SECONDS = 5


def describe() -> dict[str, str | bool]:
    """Give an approval's `origin`. What cannot be found out is left out."""
    names = {"user": _user(), "host": socket.gethostname()}
    names |= _ci_run()
    run_url = names.pop("runUrl", None)
    head = _git("rev-parse", "--verify", "HEAD")
    if head:  # a job may have checked out another commit than the one that started it
        names["commit"] = head
    origin: dict[str, str | bool] = {name: shorten(value, LONGEST_NAME) for name, value in names.items() if value}
    if run_url and len(run_url) <= LONGEST_URL:
        origin["runUrl"] = run_url
    changes = _git("status", "--porcelain", "--untracked-files=normal") if head else None
    if changes is not None:
        origin["dirty"] = bool(changes)
    return origin


def _user() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run as a user id that has no name
        return None


def _ci_run() -> dict[str, str | None]:
    get = os.environ.get
    if get("GITHUB_ACTIONS") == "true":
        return {
            "ci": "GitHub Actions",
            "actor": get("GITHUB_TRIGGERING_ACTOR") or get("GITHUB_ACTOR"),  # they differ when a run is repeated
            "commit": get("GITHUB_SHA"),
            "runUrl": _github_run_url(),
        }
    if get("GITLAB_CI") == "true":
        return {
            "ci": "GitLab CI",
            "actor": get("GITLAB_USER_LOGIN"),
            "commit": get("CI_COMMIT_SHA"),
            "runUrl": get("CI_JOB_URL"),
        }
    return {}


def _github_run_url() -> str | None:
    try:
        return "{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}/actions/runs/{GITHUB_RUN_ID}".format_map(os.environ)
    except KeyError:
        return None


def _git(*arguments: str) -> str | None:
    """Give git's output, or None if it fails. Nothing is approved yet, so it starts no monitor or write."""
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=GIT_SECONDS, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode(errors="replace").strip()
