"""What `askbridge rules` prints."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from bridge.approvals.rule_reports import call_words, misses
from bridge.approvals.rule_reports.misses import Miss
from bridge.approvals.rule_reports.replay import Summary
from bridge.approvals.rule_reports.trial import ANY_OTHER_AGENT, Trial
from bridge.approvals.rules.calls import Call
from bridge.approvals.rules.judge import NOT_PLAIN
from bridge.approvals.rules.model import Verdict
from bridge.approvals.rules.shell import LONGEST_LINE
from bridge.core.events import iso
from channels.text.plain import one_line

MOST_ASKED = 20
MOST_UNUSED = 10  # rules that are listed by name
_DECISIONS = ("allow", "ask", "deny")
_PLAIN = (
    f"A plain line is only commands, joined by &&, ||, ; or |, in at most {LONGEST_LINE:,} characters. "
    "It has no variable, substitution, loop, subshell, here-document or redirection to a file."
)


def of_trials(call: Call, trials: Sequence[Trial], file: Path | None) -> Iterator[str]:
    verdict = trials[0].verdict
    yield verdict.decision
    yield from _of_rules(verdict)
    if verdict.why:
        yield f"Why: {one_line(verdict.why)}"
    elif verdict.rule is None and verdict.allowing:
        yield "Why: Rules allow only some of its commands."
    elif verdict.rule is None:
        yield "Why: No rule allows it."
    if verdict.why == NOT_PLAIN:
        yield _PLAIN
    yield from map(_of_miss, misses.among(call, verdict.left))
    if needed := trials[0].presets_needed:
        yield f"Preset that would cover it: {' with '.join(needed)}"
    yield from of_agents(trials)
    if file:
        yield f"File: {one_line(str(file))}"
    else:
        yield "File: none, so there are no rules. Set ASKBRIDGE_TEAM_FILE, or give --file."


def _of_miss(miss: Miss) -> str:
    line = f"No preset covers: {call_words.as_typed(miss.command)}"
    if miss.words:
        line += f" (one would without “{call_words.as_typed(miss.words)}”)"
    return line


def _of_rules(verdict: Verdict) -> Iterator[str]:
    if verdict.rule is None:
        return
    for rule in verdict.allowing or [verdict.rule]:
        yield f"Rule: {one_line(rule.name)}"
        if verdict.route:
            yield f"Route: {one_line(verdict.route)}"
        if rule.reason:
            yield f"Reason: {one_line(rule.reason)}"
        if rule.at_most:
            yield f"Limit: {rule.at_most.written}. Beyond it, a person is asked."


def of_agents(trials: Sequence[Trial]) -> Iterator[str]:
    """Say for which agent a call was judged, and what the others would get."""
    first, *others = trials
    if first.agent != ANY_OTHER_AGENT:
        yield f"Agent: {one_line(first.agent)}"
    for other in others:
        outcome: str = other.verdict.decision
        if other.verdict.rule:
            outcome = f"{outcome}, by the rule “{other.verdict.rule.name}”"
        yield one_line(f"For {other.agent or 'any other agent'}: {outcome}")


def of_replay(summary: Summary) -> Iterator[str]:
    calls = summary.decisions.total()
    if not calls:
        yield "There are no past approvals to replay."
        return
    yield f"Past calls: {calls} ({summary.cards} with a card, {calls - summary.cards} decided by a rule)"
    if summary.guessed:
        yield f"From an older release, and judged with a guess at their folder and server: {summary.guessed}"
    yield from _of_overruled(summary)
    yield "\nThe rules would:"
    for decision in _DECISIONS:
        yield f"{summary.decisions[decision]:>7}  {decision}"
    if summary.rules:
        yield "\nBy rule:"
    unused = [rule for rule in summary.rules if not summary.uses[rule]]
    left_out = set(unused[MOST_UNUSED:])
    for rule in summary.rules:
        if rule not in left_out:
            yield f"{summary.uses[rule]:>7}  {rule.then:<5}  {one_line(rule.name)}"
    if left_out:
        yield f"{0:>7}  and {len(left_out):,} more rules"
    if summary.still_asked:
        yield "\nStill asked about, the most frequent first:"
    for group, count in summary.still_asked.most_common(MOST_ASKED):
        yield f"{count:>7}  {group}"


def _of_overruled(summary: Summary) -> Iterator[str]:
    if not summary.overruled:
        yield "The rules would allow nothing that a person denied."
        return
    yield f"\nWARNING: the rules would allow {summary.overruled_count} that a person DENIED:"
    for each in reversed(summary.overruled):
        yield f"  {each.ref}  {each.call}"
        yield f"      denied by {one_line(each.by)} on {iso(each.at)[:10]}; allowed by “{one_line(each.rule)}”"
    if earlier := summary.overruled_count - len(summary.overruled):
        yield f"  Earlier ones that are not listed: {earlier}"


def replay_as_json(summary: Summary) -> dict[str, Any]:
    asked = summary.still_asked.most_common(MOST_ASKED)
    return {
        "calls": summary.decisions.total(),
        "cards": summary.cards,
        "fromOlderReleases": summary.guessed,
        "decisions": {decision: summary.decisions[decision] for decision in _DECISIONS},
        "rules": [{"rule": rule.name, "decision": rule.then, "uses": summary.uses[rule]} for rule in summary.rules],
        "deniedButAllowedCount": summary.overruled_count,
        "deniedButAllowed": [each._asdict() | {"at": iso(each.at)} for each in reversed(summary.overruled)],
        "stillAsked": [{"group": group, "count": count} for group, count in asked],
    }
