"""The decisions that one person may read: those on their routes, or all if they have a role."""

from dataclasses import dataclass

from bridge.core import roles
from bridge.core.errors import Refusal
from bridge.core.transaction import Tx
from bridge.decisions import records
from bridge.decisions.records import DecisionView
from channels.text.plain import storable
from channels.values import Sender
from storage.models import Decision
from storage.queries import decisions, placements

PAGE = 30


@dataclass(frozen=True, slots=True)
class Link:
    """Another decision. It has no `id` if it is on someone else's route."""

    title: str
    id: str | None


@dataclass(frozen=True, slots=True)
class Shown:
    record: DecisionView
    replaced: Link | None
    replaced_by: Link | None


def page(tx: Tx, sender: Sender, query: str, before: int | None) -> tuple[list[Shown], int | None]:
    """Give the decisions in which each word begins a word of the text or of the project, and the next page's start."""
    projects = decisions.projects(tx.conn)
    words = {
        word: [project for project in projects if any(term.startswith(word) for term in decisions.terms(project))]
        for word in decisions.terms(query)[: decisions.MOST_TERMS]
    }
    found = decisions.browse(tx.conn, PAGE + 1, words, roles.visible_routes(tx.team, sender), before)
    return _shown(tx, sender, found[:PAGE]), found[PAGE - 1].number if len(found) > PAGE else None


def one(tx: Tx, sender: Sender, decision_id: str) -> Shown:
    decision = decisions.find(tx.conn, storable(decision_id))
    if decision is None or decision.kind == "verdict" or not _may_read(tx, sender, decision):
        raise Refusal("not_found", "There is no such decision on your routes.")
    return _shown(tx, sender, [decision])[0]


def _shown(tx: Tx, sender: Sender, found: list[Decision]) -> list[Shown]:
    def link(decision_id: str | None) -> Link | None:
        other = decisions.find(tx.conn, decision_id) if decision_id else None
        if other and not _may_read(tx, sender, other):
            return Link("a decision on another route", None)
        return Link(other.title, other.id) if other else None

    return [Shown(view, link(view["supersedesId"]), link(view["supersededBy"])) for view in records.describe(tx, found)]


def _may_read(tx: Tx, sender: Sender, decision: Decision) -> bool:
    return not set(roles.visible_routes(tx.team, sender)).isdisjoint(placements.routes_of(tx.conn, decision.id))
