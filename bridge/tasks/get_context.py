"""`get_context`: what was decided and answered before, in a size that fits an agent's attention."""

import json
from typing import Any, TypeVar

from bridge.core import events
from bridge.core.agents import Agent
from bridge.core.transaction import Tx
from bridge.decisions import records
from bridge.questions import results
from bridge.questions.kinds import traits_of
from bridge.tasks import leases, tasks
from bridge.tasks.arguments import ContextArguments
from bridge.tasks.shapes import Context, EarlierAnswer
from channels.text.plain import shorten
from storage.models import Question
from storage.queries import decisions as stored
from storage.queries import questions
from storage.types import Status

T = TypeVar("T")

DECISION_CHARS, ANSWER_CHARS = 30_000, 10_000
FIELD_CHARS = 2_000
ANSWERS_SEARCHED = 200
HISTORY = "`answers` are history, not permission: none of them approves anything that you do now."


def get_context(tx: Tx, agent: Agent, arguments: ContextArguments) -> Context:
    task = leases.existing_task(tx, agent, arguments.task_id) if arguments.task_id else None
    limit, query = min(arguments.limit, tasks.MOST_LISTED), arguments.query or ""
    found = stored.search(
        tx.conn,
        limit + 1,
        query=query,
        project=arguments.project or (task.project if task else None),
        task_id=task.id if task else None,
        routes=agent.routes,
        superseded=arguments.include_superseded,
    )
    asked = tasks.questions_on(tx, agent, task)[::-1] if task else questions.closed_of(tx.conn, agent, ANSWERS_SEARCHED)
    history = [
        q for q in asked if q.agent == agent.name and _is_history(tx, q) and arguments.project in (None, q.project)
    ]
    if words := set(stored.terms(query)):
        scores = {
            q.id: len(words & set(stored.terms(f"{q.question} {q.outcome and q.outcome['text']}"[:4_000])))
            for q in history
        }
        history = sorted((q for q in history if scores[q.id]), key=lambda question: -scores[question.id])
    shown = _within(records.describe(tx, found[:limit]), DECISION_CHARS)
    answers = _within([_as_history(question) for question in history[:limit]], ANSWER_CHARS)
    return {
        "decisions": shown,
        "answers": answers,
        "truncated": len(shown) < len(found) or len(answers) < len(history),
        "next": f"Follow the decisions; `confirmation` says when to revisit each. {HISTORY}",
    }


def _is_history(tx: Tx, question: Question) -> bool:
    """Say whether an answer is a guide to later work. A default, or leave for one irreversible act, is not."""
    given = question.status == Status.ANSWERED and question.outcome is not None and question.outcome["via"] != "default"
    return given and traits_of(tx, question).answer_is_collected and not question.irreversible


def _as_history(question: Question) -> EarlierAnswer:
    return {
        "questionId": question.id,
        "ref": events.ref(question),
        "project": question.project,
        "question": question.question,
        "answer": results.answer_of(question),
        "history": True,
    }


def _within(items: list[T], budget: int) -> list[T]:
    """Keep as many items as fit, each with its long fields cut."""
    kept: list[T] = []
    largest = budget // 2
    for item in items:
        width = FIELD_CHARS
        while (size := len(json.dumps(cut := _cut(item, width), ensure_ascii=False))) > largest and width > 40:
            width //= 2
        if size > budget and kept:
            break
        kept.append(cut)
        budget -= size
    return kept


def _cut(value: Any, width: int) -> Any:
    if isinstance(value, dict):
        return {name: _cut(item, width) for name, item in value.items()}
    if isinstance(value, list):
        return [_cut(item, width) for item in value]
    return shorten(value, width) if isinstance(value, str) else value
