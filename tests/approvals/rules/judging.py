"""Judging calls with no server."""

from pathlib import Path

from bridge.approvals import looking, paths
from bridge.approvals.rules.calls import Call
from bridge.approvals.rules.judge import judge
from bridge.settings.team_file import parse_team

EVERYDAY = """
[[rules]]
name = "everyday coding"
preset = ["read-only", "checks", "edits", "local-git"]
then = "allow"
"""
FINANCE = """
[people.ana]
slack = "UANA"

[people.ben]
slack = "UBEN"

[routes.default]
ask = "ana"

[routes.finance]
ask = "ben"
"""
REFUNDS = """
[[rules]]
name = "small refunds"
tool = "refund"
when.amount = { min = 0, max = 50 }
when.currency = { is = "EUR" }
then = "allow"
at_most = "2/h"

[[rules]]
name = "large refunds"
tool = "refund"
when.amount = { above = 500 }
then = "ask"
route = "finance"
"""
NO_PUBLISHING = """
[[rules]]
name = "no publishing"
command = "npm publish"
then = "deny"
reason = "Releases go through CI."
matches = ["npm publish --tag next", "make dist && npm publish"]
misses = ["npm pack"]
"""


def book(text):
    return parse_team(text, Path("team.toml")).rules


def verdict(text, given, tool="Bash", folder="/project", *, looks=False, **more):
    """`given` is a command line or an input. With `looks`, the files are looked at as a hook does."""
    given = {"command": given} if isinstance(given, str) else given
    folder = folder and str(folder)
    if looks:
        more |= {"seen": looking.look(tool, given, folder), "real_paths": paths.real_paths(tool, given, [folder])}
    call = Call(**{"agent": "claude-code", "tool": tool, "input": given, "folder": folder, "root": folder} | more)
    return judge(book(text), call)


def decision(*arguments, **more):
    return verdict(*arguments, **more).decision
