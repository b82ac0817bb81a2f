"""Checking a rule as a whole, when the file is loaded: that it can match, and that its own examples hold."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from bridge.approvals.rules import presets
from bridge.approvals.rules.book import RuleBook
from bridge.approvals.rules.calls import COMMAND_TOOLS, Call
from bridge.approvals.rules.conditions import is_like
from bridge.approvals.rules.judge import judge
from bridge.approvals.rules.model import Rule
from bridge.core import exact_json
from bridge.settings.rule_conditions import Mistake

Example = str | dict[str, Any]  # a command line, or an input
EXAMPLE_FOLDER = "/project"


def check(rule: Rule, matches: Iterable[Example], misses: Iterable[Example]) -> None:
    _check_tools(rule)
    for example in matches:
        if not _matches(rule, example):
            raise Mistake(f"`matches` has {_shown(example)}, which the rule does not match. Mend the rule or that.")
    for example in misses:
        if _matches(rule, example):
            raise Mistake(f"`misses` has {_shown(example)}, which the rule does match. Mend the rule or that.")


def _check_tools(rule: Rule) -> None:
    if not rule.tools:
        return
    if rule.presets:
        known = [*COMMAND_TOOLS, *(tool for name in rule.presets for tool in presets.named(name).tools)]
        if not _among(rule.tools, known):
            raise Mistake("it can never match: its presets cover none of its tools. Remove `tool` or `preset`.")
    file_tools = [tool for name in presets.NAMES for tool in presets.named(name).tools] if rule.commands else []
    if file_tools and all(tool in file_tools for tool in rule.tools):
        raise Mistake(f"it can never match: {rule.tools[0]} runs no command. Remove `tool` or `command`.")


def _among(patterns: Iterable[str], tools: Iterable[str]) -> list[str]:
    return [tool for tool in tools if any(is_like(tool, pattern) for pattern in patterns)]


def _matches(rule: Rule, example: Example) -> bool:
    """Judge an example by this rule alone, as a call of its own agent and tool."""
    alone = replace(rule, agents=(), projects=(), then="allow" if rule.then == "allow" else "deny")
    given = _as_input(example)
    calls = [
        Call(agent="", tool=tool, input=given, folder=EXAMPLE_FOLDER, root=EXAMPLE_FOLDER)
        for tool in _tools_for(rule, given)
    ]
    return any(judge(RuleBook([alone]), call).decision == alone.then for call in calls)


def _as_input(example: Example) -> dict[str, Any]:
    if isinstance(example, dict):
        return example
    if example.lstrip().startswith('{"'):
        try:
            return dict(exact_json.loads(example))
        except ValueError:
            raise Mistake(f"the example `{example}` is not valid JSON. Write it like {{ amount = 12 }}.") from None
    return {"command": example}


def _tools_for(rule: Rule, given: dict[str, Any]) -> list[str]:
    known = ["Bash"] if "command" in given else []
    known += [tool for name in rule.presets for tool in presets.named(name).tools]
    if not rule.tools:
        return known or ["tool"]
    return _among(rule.tools, known) or [rule.tools[0].replace("*", "tool")]


def _shown(example: Example) -> str:
    return f"`{example if isinstance(example, str) else exact_json.dumps(example, default=str)}`"
