"""Trying the rules on a call that nobody has made, for `askbridge rules check`."""

from dataclasses import dataclass, replace

from bridge.approvals.rules import presets
from bridge.approvals.rules.calls import Call
from bridge.approvals.rules.judge import judge
from bridge.approvals.rules.model import Verdict
from bridge.approvals.ruling import NO_RULES
from bridge.core.agents import Agent
from bridge.core.errors import Refusal
from bridge.core.team import Team
from bridge.questions import routing

ANY_OTHER_AGENT = ""  # no rule names it


@dataclass(frozen=True)
class Trial:
    """The verdict on a call of one agent's."""

    agent: str
    verdict: Verdict

    def as_json(self) -> dict[str, str | None]:
        rule = self.verdict.rule
        return {"decision": self.verdict.decision, "rule": rule.name if rule else None, "route": self.verdict.route}

    @property
    def presets_needed(self) -> list[str]:
        """Name presets that together cover all that no rule allows. It is empty if some of that has none."""
        lacking = self.verdict.lacking
        if not all(lacking):
            return []
        needed: list[str] = []
        for part in sorted(lacking, key=len):
            if part.isdisjoint(needed):
                needed.append(min(part, key=presets.NAMES.index))
        return sorted(needed, key=presets.NAMES.index)


def of(team: Team, call: Call) -> list[Trial]:
    """Judge a call. If it has no agent, the agents for whom the rules make a difference come first."""
    book = team.rules or NO_RULES
    general = Trial(call.agent, judge(book, call))
    if call.agent != ANY_OTHER_AGENT:
        return [general]
    named = dict.fromkeys(agent for rule in book.rules for agent in rule.agents)
    trials = [Trial(agent, judge(book, replace(call, agent=agent))) for agent in named]
    differing = [each for each in trials if each.as_json() != general.as_json()]
    return [*differing, general]


def route_safeguards(team: Team, project: str | None, to: str | None) -> int:
    """Count the safeguards of the route that a call would go to."""
    try:
        route = routing.choose(team, Agent(ANY_OTHER_AGENT), project=project, to=to).route
    except Refusal:
        if to:
            raise
        return 0  # there is no default route, so the agent's key would choose
    return route.safeguards
