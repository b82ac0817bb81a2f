"""What the present rules would have done with past approvals."""

import shlex
from collections import Counter, deque
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from bridge.approvals.rule_reports import call_words, past_calls
from bridge.approvals.rule_reports.past_calls import PastCall
from bridge.approvals.rules.book import RuleBook
from bridge.approvals.rules.calls import Call
from bridge.approvals.rules.judge import judge
from bridge.approvals.rules.model import Rule, Verdict
from bridge.approvals.rules.shell import Command
from bridge.approvals.ruling import NO_RULES
from bridge.core.transaction import Tx

MOST_DENIED = 100  # that are listed
MOST_GROUPS = 5_000  # that are counted at once. Beyond it, the rarer half is forgotten


class Overruled(NamedTuple):
    """A call that a person denied, and that a rule would allow."""

    ref: str
    at: float
    by: str
    rule: str
    call: str


@dataclass
class Summary:
    """The counts of a replay. Its size does not grow with the history."""

    rules: tuple[Rule, ...]
    cards: int = 0
    guessed: int = 0
    decisions: Counter[str] = field(default_factory=Counter)
    uses: Counter[Rule] = field(default_factory=Counter)
    overruled: deque[Overruled] = field(default_factory=lambda: deque(maxlen=MOST_DENIED))
    overruled_count: int = 0
    still_asked: Counter[str] = field(default_factory=Counter)

    def count(self, past: PastCall, verdict: Verdict) -> None:
        self.cards += past.ref is not None
        self.guessed += past.is_guessed
        self.decisions[verdict.decision] += 1
        if verdict.decision == "allow":
            self.uses.update(verdict.allowing)
        elif verdict.rule:
            self.uses[verdict.rule] += 1
        if verdict.decision == "allow" and past.ref and past.denied_by:
            rule = verdict.allowing[0].name
            self.overruled.append(Overruled(past.ref, past.at, past.denied_by, rule, call_words.summary(past.call)))
            self.overruled_count += 1

    def count_asked(self, groups: list[str]) -> None:
        self.still_asked.update(groups)
        if len(self.still_asked) > MOST_GROUPS:
            self.still_asked = Counter(dict(self.still_asked.most_common(MOST_GROUPS // 2)))


class _Limits:
    """Each rule's `at_most`, by the calls' own times."""

    def __init__(self, book: RuleBook) -> None:
        self._book = book
        self._latest = {rule: deque[float](maxlen=rule.at_most.uses) for rule in book.rules if rule.at_most}

    def decide(self, past: PastCall) -> Verdict:
        spent = {rule for rule in self._latest if self._is_spent(rule, past.at)}
        verdict = judge(self._book, past.call, spent)
        if verdict.decision == "allow":
            for rule in self._latest.keys() & verdict.allowing:
                self._latest[rule].append(past.at)
        return verdict

    def _is_spent(self, rule: Rule, now: float) -> bool:
        assert rule.at_most
        times = self._latest[rule]
        return len(times) == rule.at_most.uses and times[0] > now - rule.at_most.seconds


def since(tx: Tx, start: float) -> Summary:
    book = tx.team.rules or NO_RULES
    limits = _Limits(book)
    summary = Summary(book.rules)
    for past in past_calls.since(tx, start):
        verdict = limits.decide(past)
        summary.count(past, verdict)
        if verdict.decision == "ask":
            summary.count_asked(_groups_of(book, past.call))
    return summary


def _groups_of(book: RuleBook, call: Call) -> list[str]:
    """Name what a call is asked about for: its tool, or those commands of its line that no rule allows alone."""
    if not (call.is_shell and call.line and call.line.commands):
        return [call_words.tool_of(call)]
    commands = call.line.commands
    asked = [command for command in commands if not _is_allowed_alone(book, call, command)]
    groups = list(dict.fromkeys(map(call_words.first_words, asked or commands[-1:])))
    if not call.has_plain_line:
        return [f"{groups[0]} (in a line that is not plain)"]
    return groups


def _is_allowed_alone(book: RuleBook, call: Call, command: Command) -> bool:
    line = shlex.join(word.text for word in command)
    return judge(book, replace(call, input={"command": line})).decision == "allow"
