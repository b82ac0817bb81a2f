"""Judging a call by the team's rules. The strictest match wins, and what cannot be judged is never allowed."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

from bridge.approvals.rules import command_search, commit_messages, conditions, own_files, own_reach, presets
from bridge.approvals.rules.book import RuleBook
from bridge.approvals.rules.calls import Call
from bridge.approvals.rules.model import Match, Rule, Verdict
from bridge.approvals.rules.shell import Command

NOT_PLAIN = "Its command line is not plain, so no rule can allow it."
OWN_FILES = "It names askbridge's own files or an agent program's settings, which only a person can allow."
NEEDS_NAMED_TOOL = (
    "It is irreversible, needs a quorum or is on a route that forbids self-approval, "
    "so only a rule that names its tool can allow it."
)


def judge(book: RuleBook, call: Call, spent: Collection[Rule] = ()) -> Verdict:
    """Decide a call. The rules in `spent` have reached their `at_most`."""
    case = _Case(call)
    rules = book.for_call(call, case.programs)
    against = [(rule, match) for rule in rules if rule.then != "allow" and (match := case.objection_of(rule))]
    if denying := next((rule for rule, match in against if rule.then == "deny" and match == Match.YES), None):
        return Verdict("deny", denying)
    verdict = _asking(case, against) if against else _allowing(case, rules, spent)
    if _touches_the_gate(call, case.covering):
        asking = verdict.rule if against else None
        return Verdict("ask", asking, why=OWN_FILES, is_doubtful=True, needs_a_person=True, route=verdict.route)
    return verdict


def _touches_the_gate(call: Call, covering: list[presets.Covering]) -> bool:
    if not _names_own_files(call, covering):
        return False
    shorter = commit_messages.left_out(call, covering)
    return shorter is None or _names_own_files(shorter, covering)


def _names_own_files(call: Call, covering: list[presets.Covering]) -> bool:
    return own_files.are_named(call) or own_reach.may_reach(call, [bool(names) for names in covering])


class _Case:
    """A call, with what is worked out about it only if a rule needs that."""

    def __init__(self, call: Call) -> None:
        self.call = call
        self.started = call.started

    @property
    def programs(self) -> set[str] | None:
        return self.started.programs if self.started else set()

    @cached_property
    def covering(self) -> list[presets.Covering]:
        return presets.covering(self.call)

    @cached_property
    def parts(self) -> Sequence[Command | None]:
        """Give each command of a plain line. Any other call is one part."""
        if self.call.line and self.call.has_plain_line:
            return self.call.line.commands
        return [None]

    @property
    def is_one_action(self) -> bool:
        return len(self.parts) == 1 and (self.call.has_plain_line or not self.call.is_shell)

    def conditions_of(self, rule: Rule) -> Match:
        return min(
            (conditions.match(each, self.call, is_against=rule.then != "allow") for each in rule.conditions),
            default=Match.YES,
        )

    def objection_of(self, rule: Rule) -> Match:
        """Say whether a rule that asks or denies matches. One command of a line is enough."""
        found = self.conditions_of(rule)
        if found and rule.commands and self.started:
            return min(found, max(command_search.find(words, self.started) for words in rule.commands))
        if found and rule.presets:
            own = [names for names in self.covering if len(names) < len(presets.NAMES)]
            return min(found, Match.of(any(not names.isdisjoint(rule.presets) for names in own)))
        return found

    def first_to_allow(self, rules: list[Rule], part: int) -> Rule | None:
        return next((rule for rule in rules if self.is_allowed_by(rule, part)), None)

    def is_allowed_by(self, rule: Rule, part: int) -> bool:
        command = self.parts[part]
        if rule.presets:
            return not self.covering[part].isdisjoint(rule.presets)
        if rule.commands:
            is_for_this_tool = self.call.is_shell or bool(rule.tools)
            return command is not None and is_for_this_tool and any(_begins(command, each) for each in rule.commands)
        if command is None:
            return not self.call.is_shell
        # A pattern such as `git *` would also match whatever follows `&&`.
        reads_the_line = any(condition.argument == ("command",) for condition in rule.conditions)
        return len(self.parts) == 1 or not reads_the_line


def _begins(command: Command, words: tuple[str, ...]) -> bool:
    return tuple(word.text for word in command[: len(words)]) == words


def _asking(case: _Case, against: list[tuple[Rule, Match]]) -> Verdict:
    """Ask on the rules' route with the most safeguards. Of equals, a rule that surely matches goes first."""
    asking = [(rule, match) for rule, match in against if rule.then == "ask"]
    if not asking:
        why = f"It cannot be judged, and the rule “{against[0][0].name}” might deny it."
        return Verdict("ask", why=why, is_doubtful=True)
    rule, match = max(asking, key=lambda each: (each[0].route is not None, each[0].route_safeguards, each[1]))
    all_offer_it = all(each.offers_any_input for each, _ in against)
    is_laxer = rule.route_safeguards < case.call.route_safeguards
    has_all_of_it = match == Match.YES and case.is_one_action
    route = None if is_laxer and not has_all_of_it else rule.route
    verdict = Verdict("ask", rule, is_doubtful=not all_offer_it, route=route)
    if match == Match.MAYBE:
        return replace(verdict, why="It cannot be judged, and might match that rule.")
    return verdict


def _allowing(case: _Case, rules: list[Rule], spent: Collection[Rule]) -> Verdict:
    """Find a rule for each part of a call, preferring one that has no limit."""
    call = case.call
    matching = [rule for rule in rules if rule.then == "allow" and case.conditions_of(rule) == Match.YES]
    usable = [rule for rule in matching if not call.needs_named_tool or _names_tool(rule, call)]
    usable.sort(key=lambda rule: (rule in spent, rule.at_most is not None))
    found = [case.first_to_allow(usable, part) for part in range(len(case.parts))]
    allowing = tuple(dict.fromkeys(filter(None, found)))
    if beyond := next((rule for rule in allowing if rule in spent and rule.at_most), None):
        assert beyond.at_most
        why = f"The rule “{beyond.name}” has reached its limit of {beyond.at_most.written}."
        return Verdict("ask", why=why, is_doubtful=True)
    if all(found):
        return Verdict("allow", allowing[0], allowing)
    if call.is_shell and not call.has_plain_line:
        return Verdict("ask", why=NOT_PLAIN if matching else "")
    if all(case.first_to_allow(matching, part) for part in range(len(case.parts))):
        return Verdict("ask", why=NEEDS_NAMED_TOOL)
    left = tuple(part for part, rule in enumerate(found) if rule is None)
    return Verdict("ask", allowing=allowing, left=left, lacking=tuple(case.covering[part] for part in left))


def _names_tool(rule: Rule, call: Call) -> bool:
    return any("*" not in name and name in call.tool_names for name in rule.tools)
