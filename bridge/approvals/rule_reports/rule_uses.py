"""How the rules have been used, for the inbox and the metrics."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from bridge.approvals.rule_reports import call_words, past_calls
from bridge.approvals.rules.model import Rule
from bridge.approvals.ruling import NO_RULES
from bridge.core.events import put_all_in_order
from bridge.core.transaction import Tx
from storage.models import Event
from storage.queries import events, rules, state

LATEST_SHOWN = 20
_PAGE = 50
_MOST_PAGES = 20  # so that a quiet route beside a busy one costs no long search
_ROUTES_RENAMED = "routes_renamed"  # the state that has the last event before a route's name changed


@dataclass(frozen=True, slots=True)
class Used:
    rule: Rule
    uses: int
    last_used_at: float | None


@dataclass(frozen=True, slots=True)
class Decided:
    at: float
    agent: str | None
    rule: str
    decision: str
    call: str


def on_routes(tx: Tx, routes: Collection[str]) -> list[Used]:
    """List the rules that can act on these routes, in the file's order, with their uses there."""
    counts = [each for each in rules.counts(tx.conn) if each.route in routes]
    uses = Counter[tuple[str, str]]()
    last_used: dict[tuple[str, str], float] = {}
    for each in sorted(counts, key=lambda each: each.last_used_at):
        uses[each.rule, each.decision] += each.uses
        last_used[each.rule, each.decision] = each.last_used_at
    return [
        Used(rule, uses[rule.name, rule.then], last_used.get((rule.name, rule.then)))
        for rule in (tx.team.rules or NO_RULES).rules
        if uses[rule.name, rule.then] or _can_act_on(tx, rule, routes)
    ]


def _can_act_on(tx: Tx, rule: Rule, routes: Collection[str]) -> bool:
    """Leave out a rule for other people's route or projects, whose very name may be their secret."""
    if rule.route:
        return rule.route in routes
    owners = [tx.team.route_of_project(project) for project in rule.projects]
    return not owners or any(owner is None or owner.name in routes for owner in owners)


def totals(tx: Tx) -> Counter[tuple[str, str]]:
    """Count the uses of each rule in force, by its name and decision, on all routes."""
    found = Counter({(rule.name, str(rule.then)): 0 for rule in (tx.team.rules or NO_RULES).rules})
    for each in rules.counts(tx.conn):
        if (each.rule, each.decision) in found:
            found[each.rule, each.decision] += each.uses
    return found


def latest(tx: Tx, routes: Collection[str]) -> list[Decided]:
    """List the latest calls that rules have allowed or denied on these routes."""
    theirs = (event for event in _newest_first(tx) if event.details["route"] in routes)
    return [_decided(tx, event) for event in islice(theirs, LATEST_SHOWN)]


def _decided(tx: Tx, event: Event) -> Decided:
    call = call_words.summary(past_calls.call_of(tx, event))
    return Decided(event.at, event.agent, event.details["rule"], event.details["decision"], call)


def _newest_first(tx: Tx) -> Iterator[Event]:
    after = state.get(tx.conn, _ROUTES_RENAMED).get("after", 0)
    before = events.last_id(tx.conn) + 1
    for _ in range(_MOST_PAGES):
        page = rules.applied_between(tx.conn, after, before, _PAGE)
        yield from page
        if len(page) < _PAGE:
            return
        before = page[-1].id


def rename_route(tx: Tx, old: str, new: str) -> None:
    """Move a route's counts. `latest` starts anew, since events keep the old name, which may go to other people."""
    rules.move_counts(tx.conn, old, new)
    put_all_in_order(tx)
    state.put(tx.conn, _ROUTES_RENAMED, {"after": events.last_id(tx.conn)})
