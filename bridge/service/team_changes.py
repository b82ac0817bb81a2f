"""Bringing all that is stored in line with a new version of the team."""

from dataclasses import replace

from bridge.approvals.granting import grants
from bridge.approvals.rule_reports import rule_uses
from bridge.audit import team_log
from bridge.core import actors, connections, events, key_changes, roster, user_groups
from bridge.core.roster import Change
from bridge.core.team import DEFAULT_ROUTE, Team
from bridge.core.transaction import Tx
from bridge.questions import team_changes as open_questions
from storage.queries import keys, placements, questions, rosters
from storage.queries import user_groups as stored_groups
from storage.queries.replies import signatures
from storage.types import Roster


def traced(tx: Tx, team: Team) -> Change:
    return roster.trace(rosters.get(tx.conn), _with_members(tx, team), events.iso(tx.now)[:10])


def _with_members(tx: Tx, team: Team) -> Team:
    team = user_groups.with_members(team, stored_groups.get(tx.conn)["members"])
    return user_groups.with_unnamed_kept(team, rosters.get(tx.conn))


def file_routes_in_use(tx: Tx) -> list[str]:
    """List the routes that only a team file can have, and on which questions are open."""
    names = (name for name in rosters.get(tx.conn)["routes"] if name != DEFAULT_ROUTE)
    return [name for name in names if questions.count_open_on(tx.conn, name)]


def apply(tx: Tx, team: Team) -> Team:
    """Follow a version of the team, and give it back with its people's ids and its former routes."""
    before = rosters.get(tx.conn)
    change = traced(tx, team)
    tx = replace(tx, team=change.team)
    team_log.note(tx, _with_members(tx, team))
    if change.roster != before:
        _follow_names(tx, change, before)
    # Also with no change: a replica that had not yet read the file may have acted by the old team.
    grants.follow_team(tx, change)
    for question in questions.every_open(tx.conn):
        open_questions.follow_team(tx, question, change)
    if change.roster != before:
        open_questions.follow_cards(tx)
    return change.team


def catch_up(tx: Tx, later: Roster) -> None:
    """Give a restored database the edits of the team that it has lost. They could not be traced in one step."""
    before = rosters.get(tx.conn)
    change = roster.between(before, later, tx.team)
    _follow_names(tx, change, before)
    for question in questions.every_open(tx.conn):
        open_questions.rename_people(tx, question, change)


def _follow_names(tx: Tx, change: Change, before: Roster) -> None:
    rosters.put(tx.conn, change.roster)
    with key_changes.recorded(tx, actors.TEAM_FILE):
        _follow_routes(tx, change)
        connections.follow_team(tx, change)
    _follow_projects(tx, change, before)
    _follow_signatures(tx, change)


def _follow_routes(tx: Tx, change: Change) -> None:
    for old in change.renamed_routes:
        grants.end_on(tx, old, "route_changed", "The grant lapsed when its route was renamed")
    # By way of a name that no route has, since two routes may have swapped theirs.
    aside = {old: f"\n{old}" for old in change.renamed_routes}
    back = {aside[old]: new for old, new in change.renamed_routes.items()}
    for old, new in [*aside.items(), *back.items()]:
        questions.rename_route(tx.conn, old, new)
        placements.move_route(tx.conn, old, [new])
        rule_uses.rename_route(tx, old, new)
    for key in keys.every(tx.conn):
        if not change.renamed_routes.keys().isdisjoint(key.routes):
            keys.change(tx.conn, key.name, routes=[change.renamed_routes.get(name, name) for name in key.routes])


def _follow_projects(tx: Tx, change: Change, before: Roster) -> None:
    """Put tasks and decisions on their project's new route. If it has none any more, they stay where they were."""
    if change.moved_projects:
        for project in placements.projects(tx.conn):
            if route := change.moved_projects.get(project.casefold()):
                placements.move_project(tx.conn, project, route)
    # The migration to format 0010 cannot see the team, and puts what has no route on `default`.
    if DEFAULT_ROUTE not in change.roster["routes"] and DEFAULT_ROUTE not in before["routes"] and tx.team.routes:
        placements.move_route(tx.conn, DEFAULT_ROUTE, tx.team.routes)


def _follow_signatures(tx: Tx, change: Change) -> None:
    moved = [(new, signatures.lines_of(tx.conn, [old])) for old, new in change.renamed.items()]
    signatures.forget(tx.conn, [*change.renamed, *change.gone])
    for name, lines in moved:
        if lines:
            signatures.remember(tx.conn, name, lines, tx.now)
