"""Putting a call before the team's rules, and keeping the record of what they decide."""

from dataclasses import dataclass

from bridge.approvals import identity, outcomes
from bridge.approvals.arguments import ApprovalArguments, RuleResult
from bridge.approvals.identity import Identity
from bridge.approvals.rules.book import RuleBook
from bridge.approvals.rules.calls import Call
from bridge.approvals.rules.judge import judge
from bridge.approvals.rules.model import Rule, Verdict
from bridge.approvals.scopes import Hooked
from bridge.core import events, exact_json
from bridge.core.agents import Agent
from bridge.core.event_types.approvals import RuleApplied
from bridge.core.team import Route
from bridge.core.transaction import Tx
from bridge.questions import routing
from bridge.questions.routing import Routed
from channels.text.plain import escape_invisible
from storage.models import Question
from storage.queries import rules as stored
from storage.queries import sessions
from storage.types import Circumstances

NO_RULES = RuleBook()


@dataclass(frozen=True, slots=True)
class Ruling:
    """A call as the rules saw it, their verdict, and who would be asked."""

    call: Call
    verdict: Verdict
    routed: Routed
    requested_by: str | None

    def is_for_others_than(self, asked: Question) -> bool:
        """Say whether a rule names another route than the one that was asked."""
        return self.routed.by_rule is not None and self.routed.route.name != asked.route

    def moves_from(self, asked: Question) -> bool:
        """Say whether a rule sends a call that was asked about to another route, with no fewer safeguards."""
        return self.is_for_others_than(asked) and self.routed.route.safeguards >= self.call.route_safeguards


def rule_on(
    tx: Tx, agent: Agent, given: ApprovalArguments, hooked: Hooked | None, asked: Question | None = None
) -> Ruling:
    """Judge a call. One that has been `asked` keeps its route, whatever has become of those whom it named."""
    if asked:
        route = tx.team.routes.get(asked.route) or Route(asked.route, ask=())
        routed = Routed(route, route.ask, route.workspace)
    else:
        routed = routing.choose(tx.team, agent, project=given.project, to=given.to)
    call = _as_call(tx, agent, given, hooked, routed)
    verdict = _within_limits(tx, call)
    if verdict.rule and verdict.route:
        route = tx.team.routes[verdict.route]
        routed = Routed(route, route.ask, route.workspace, by_rule=verdict.rule.name)
    return Ruling(call, verdict, routed, given.requested_by)


def _as_call(tx: Tx, agent: Agent, given: ApprovalArguments, hooked: Hooked | None, routed: Routed) -> Call:
    session = sessions.find(tx.conn, agent.session_id) if agent.session_id else None
    has_another_owner = bool(given.server or given.receiver or given.behind_gate)
    knows_folder = hooked is None or hooked.knows_folder
    return Call(
        agent=agent.name,
        tool=given.tool,
        input=given.input,
        project=given.project,
        server=given.server,
        is_own_tool=hooked.is_own_tool if hooked else not has_another_owner,
        folder=given.folder if knows_folder else None,
        root=(session and session.folder) or given.folder,
        real_paths=given.real_paths,
        seen=given.seen_paths,
        data_folder=tx.policy.data_folder,
        own_paths=(*tx.policy.own_paths, *given.own_paths),
        needs_named_tool=given.irreversible or routed.route.safeguards > 0,
        route_safeguards=routed.route.safeguards,
        origin=given.origin.as_stored() if given.origin else None,
    )


def guarded_route_of(
    tx: Tx, agent: Agent, edited: ApprovalArguments, hooked: Hooked | None, asked: Question
) -> Route | None:
    """Give the route whose safeguards an edit would go round, by taking a call out of the rule that had routed it."""
    if "by_rule" not in asked.rules:
        return None
    anew = rule_on(tx, agent, edited, hooked)
    route = anew.routed.route
    is_for_others = anew.verdict.decision != "allow" and route.name != asked.route
    return route if is_for_others and route.safeguards else None


def _within_limits(tx: Tx, call: Call) -> Verdict:
    """Judge a call, and again without each rule that turns out to have reached its `at_most`."""
    spent: set[Rule] = set()
    while True:
        verdict = judge(tx.team.rules or NO_RULES, call, spent)
        beyond = {rule for rule in verdict.allowing if _is_spent(tx, rule)}
        if not beyond:
            return verdict
        spent |= beyond


def _is_spent(tx: Tx, rule: Rule) -> bool:
    if rule.at_most is None:
        return False
    return stored.has_had(tx.conn, rule.name, rule.at_most.uses, tx.now - rule.at_most.seconds)


def circumstances_of(call: Call) -> Circumstances:
    circumstances: Circumstances = {
        "server": call.server,
        "isOwnTool": call.is_own_tool,
        "folder": call.folder,
        "sessionFolder": call.root,
        "needsNamedTool": call.needs_named_tool,
    }
    if call.origin:
        circumstances["origin"] = dict(call.origin)
    return circumstances


def allow(tx: Tx, ruling: Ruling, named: Identity) -> RuleResult:
    rule = ruling.verdict.allowing[0]
    _record(tx, ruling, rule)
    count_allowing(tx, ruling)
    if named.call_id:
        stored.add_call(tx.conn, ruling.call.agent, named.call_id, rule.name, named.fingerprint, tx.now)
    return _allowed(rule.name, ruling, returned_at=None)


def deny(tx: Tx, ruling: Ruling) -> RuleResult:
    rule = ruling.verdict.rule
    assert rule
    _record(tx, ruling, rule)
    count(tx, ruling, rule)
    parts = [f"The team's rule “{rule.name}” denies this call. Do not work around it.", rule.reason]
    return _denied(rule.name, " ".join(filter(None, parts)), repeat=False)


def deny_edit(tx: Tx, ruling: Ruling, edit: str) -> RuleResult:
    """Deny the call that a person has made of another. `edit` says what they changed."""
    rule = ruling.verdict.rule
    assert rule
    if rule.then == "deny":
        denial = deny(tx, ruling)
        return {**denial, "message": f"This call did not run. {edit} {denial['message']}"}
    others = f"As edited, the team's rule “{rule.name}” has other people decide it. Make the edited call to ask them."
    return _denied(rule.name, f"This call did not run. {edit} {others}", repeat=False)


def deny_edit_out_of_rule(rule: str, route: Route, edit: str) -> RuleResult:
    others = f"As edited, it is outside the team's rule “{rule}”, so the route `{route.name}` must decide it."
    return _denied(rule, f"This call did not run. {edit} {others} Make the edited call to ask there.", repeat=False)


def as_repeat(tx: Tx, ruling: Ruling, named: Identity) -> RuleResult | None:
    """Give the result, if a rule has allowed a call with this callId before. It is not counted again."""
    earlier = stored.find_call(tx.conn, ruling.call.agent, named.call_id) if named.call_id else None
    if earlier is None:
        return None
    named.require_same_call(earlier.fingerprint)
    is_still_allowed = judge(tx.team.rules or NO_RULES, ruling.call).decision == "allow"
    if identity.is_stale(tx, earlier.returned_at) or not is_still_allowed:
        return _denied(earlier.rule, outcomes.why_used(earlier.returned_at), repeat=True)
    return _allowed(earlier.rule, ruling, returned_at=earlier.returned_at)


def count_allowing(tx: Tx, ruling: Ruling) -> None:
    """Count a use of each rule that has allowed a call, or some of its commands."""
    for rule in sorted(ruling.verdict.allowing, key=lambda rule: rule.name):  # so that no two calls deadlock
        count(tx, ruling, rule)
        if rule.at_most:
            stored.add_use(tx.conn, rule.name, tx.now)


def count(tx: Tx, ruling: Ruling, rule: Rule) -> None:
    stored.count(tx.conn, rule.name, rule.then, ruling.routed.route.name, tx.now)


def why_asked(verdict: Verdict) -> str:
    """Say on a card what the rules made of its call. It is empty if they had nothing to say."""
    parts = [verdict.why]
    if verdict.rule:
        parts = [f"Asked by the rule “{verdict.rule.name}”.", verdict.why, verdict.rule.reason or ""]
    return " ".join(filter(None, parts))


def _record(tx: Tx, ruling: Ruling, rule: Rule) -> None:
    call = ruling.call
    plain = exact_json.for_plain_json(call.input)
    applied = RuleApplied(
        rule=rule.name,
        decision="allow" if rule.then == "allow" else "deny",
        tool=escape_invisible(call.tool),
        input=plain,
        exact_input=None if plain == call.input else exact_json.dumps(call.input),
        route=ruling.routed.route.name,
        circumstances=circumstances_of(call),
        project=call.project,
        requested_by=ruling.requested_by,
        other_rules=[other.name for other in ruling.verdict.allowing[1:]] or None,
    )
    events.record_for(tx, call.agent, applied)


def _allowed(rule: str, ruling: Ruling, *, returned_at: float | None) -> RuleResult:
    return {
        "decision": "allow",
        "rule": rule,
        "repeat": returned_at is not None,
        "next": outcomes.how_to_run(returned_at),
        "input": dict(ruling.call.input),
    }


def _denied(rule: str, message: str, *, repeat: bool) -> RuleResult:
    return {"decision": "deny", "rule": rule, "repeat": repeat, "next": outcomes.DO_NOT_RUN, "message": message}
