"""The team's rules, arranged so that a call meets only those that could match it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from bridge.approvals.rules import command_search
from bridge.approvals.rules.calls import Call
from bridge.approvals.rules.conditions import is_like
from bridge.approvals.rules.model import Rule

KINDS_OF_CALL_KEPT = 1_024


class _Shelf(NamedTuple):
    """The rules for one agent, project and tool."""

    general: list[Rule]
    by_program: dict[str, list[Rule]]


class RuleBook:
    def __init__(self, rules: Iterable[Rule] = ()) -> None:
        self.rules = tuple(rules)
        self.offers_any_input = any(rule.offers_any_input for rule in self.rules)
        self._positions = {rule: position for position, rule in enumerate(self.rules)}
        self._shelf = lru_cache(KINDS_OF_CALL_KEPT)(self._arrange)

    def for_call(self, call: Call, programs: Collection[str] | None) -> list[Rule]:
        """Give, in the file's order, the rules for a call that starts these programs. None stands for any."""
        shelf = self._shelf(call.agent, call.project, call.tool_names)
        names = shelf.by_program.keys() if programs is None else programs
        found = {*shelf.general, *(rule for name in names for rule in shelf.by_program.get(name, ()))}
        return sorted(found, key=self._positions.__getitem__)

    def _arrange(self, agent: str, project: str | None, tool_names: Sequence[str]) -> _Shelf:
        shelf = _Shelf([], defaultdict(list))
        for rule in self.rules:
            if not _is_for(rule, agent, project, tool_names):
                continue
            for words in rule.commands:
                shelf.by_program[command_search.program_of(words[0])].append(rule)
            if not rule.commands:
                shelf.general.append(rule)
        return shelf


def _is_for(rule: Rule, agent: str, project: str | None, tool_names: Sequence[str]) -> bool:
    projects = [project.casefold()] if project else []
    if not _names_any(rule.agents, [agent]) or not _names_any([each.casefold() for each in rule.projects], projects):
        return False
    if rule.then == "allow":
        return _names_any(rule.tools, tool_names)
    # A server may find its tool whatever the case.
    loosely = [name.strip().casefold() for name in tool_names]
    return _names_any([pattern.casefold() for pattern in rule.tools], loosely)


def _names_any(patterns: Sequence[str], names: Sequence[str]) -> bool:
    return not patterns or any(is_like(name, pattern) for pattern in patterns for name in names)
