"""Finished work gets a verdict. A review is a question with four options, so every way to answer works for it."""

import uuid

from bridge.core import access, events
from bridge.core.agents import Agent, agent_named
from bridge.core.errors import Refusal, invalid, relay_not_allowed
from bridge.core.event_types.records import TaskCompleted
from bridge.core.transaction import Tx
from bridge.decisions.arguments import DecisionArguments
from bridge.questions import asking, files, routing
from bridge.questions.arguments import AskArguments
from bridge.questions.kinds import TaskLink, traits_of
from bridge.questions.replies import answering
from bridge.tasks import leases, tasks
from bridge.tasks.arguments import CompleteArguments
from bridge.tasks.shapes import Reviewed
from channels.text.plain import fenced, shorten
from channels.values import Choose, Option, Reply, Sender
from storage.models import Task, Timer
from storage.queries import placements, timers
from storage.queries import questions as stored_questions
from storage.queries import tasks as stored_tasks
from storage.types import Kind, RunEnding, TaskStatus, Work

# With a quorum, Accept needs it, and any other verdict needs one person.
OPTIONS = (
    Option("Accept", "accepted", "The task is done."),
    Option("Send back", "rework", "An agent takes the task up again, with your note.", veto=True, needs_note=True),
    Option("Drop", "dropped", "The task is given up for good. What the agent has changed is not undone.", veto=True),
    Option("Later", "deferred", "This card closes for everyone, and the review is asked again in a day.", veto=True),
)
SHORT_DESCRIPTION = 600
EARLIER_NOTES, NOTE_CHARS = 3, 3_000


def complete_task(tx: Tx, agent: Agent, arguments: CompleteArguments) -> Reviewed:
    task = leases.existing_task(tx, agent, arguments.id)
    run, generation = leases.identify(tx, agent, arguments.run_id, arguments.lease_token, task.id)
    if run.ended == RunEnding.COMPLETED and generation >= run.generation:
        return {**_result(tx, agent, task, "This run was completed already; nothing new was sent."), "repeat": True}
    leases.end(tx, leases.use(tx, run, generation), RunEnding.COMPLETED)
    work = Work(summary=arguments.summary, notDone=arguments.not_done, artifacts=arguments.artifacts)
    # On a strict route an agent cannot declare its own work done.
    reviewed = arguments.needs_review or tasks.route_of(tx, agent, task).strict
    ending = {"status": TaskStatus.REVIEW} if reviewed else {"status": TaskStatus.DONE, "finished_at": tx.now}
    task = stored_tasks.change(tx.conn, task.id, work=work, verdict=None, rework=None, review_id=None, **ending)
    events.record_for(tx, agent.name, TaskCompleted(task_id=task.id, title=task.title, needs_review=reviewed))
    if not reviewed:
        files.to_attach(tx, agent, arguments.attachments)  # nobody is shown them, but a wrong id is still a mistake
        return _result(tx, agent, task, "The task is done.")
    task = _ask_for_verdict(tx, agent, task, arguments.attachments)
    return _result(tx, agent, task, "The review card is on its way. Stop here: get_my_work will show the verdict.")


def _ask_for_verdict(tx: Tx, agent: Agent, task: Task, attachments: list[str] | None = None) -> Task:
    """Ask for a review. One that was deferred has the files that it had."""
    if attachments is None:
        attachments = [file["id"] for file in stored_questions.get(tx.conn, task.review_id).attachments or ()]
    card = {"question": f"Review: {task.title}", "urgency": "normal", "project": task.project}
    # All of the parts together may be longer than a context that an agent gives.
    fixed = {"allow_text": False, "context": _context(tx, task), "attachments": attachments}
    arguments = AskArguments.model_validate(card).model_copy(update=fixed)
    link = TaskLink(task_id=task.id, routes=placements.routes_of(tx.conn, task.id))
    review = asking.create(tx, agent, arguments, uuid.uuid4().hex, kind=Kind.REVIEW, options=OPTIONS, task=link)
    return stored_tasks.change(tx.conn, task.id, review_id=review.id)


def _context(tx: Tx, task: Task) -> str:
    """Draw what a reviewer needs. What was not done comes first, where no cut can hide it."""
    work = task.work
    assert work
    reviews = [each for each in stored_questions.of_task(tx.conn, task.id) if traits_of(tx, each).takes_notes]
    noted = [outcome for each in reviews if (outcome := each.outcome) and outcome["note"]][-EARLIER_NOTES:]
    is_short = len(task.description or "") <= SHORT_DESCRIPTION
    parts = [
        ("Not done", work["notDone"]),
        ("The task", task.description if is_short else None),
        *((f"Earlier: {o['text']}, by {o['by']}", shorten(o["note"] or "", NOTE_CHARS)) for o in reversed(noted)),
        ("Done", work["summary"]),
        ("Artifacts", work["artifacts"] and fenced("\n".join(work["artifacts"]), "text")),
        ("The task", None if is_short else task.description),
    ]
    shown = [(title, text) for title, text in parts if text]
    return work["summary"] if len(shown) == 1 else "\n\n".join(f"**{title}**\n\n{text}" for title, text in shown)


def bring_back(tx: Tx, timer: Timer) -> None:
    """Ask again for a review that was deferred."""
    task = stored_tasks.get(tx.conn, timer.subject)
    agent = agent_named(tx, task.agent)
    if tx.team.routes.keys().isdisjoint(placements.routes_of(tx.conn, task.id)):
        stored_tasks.reopen(tx.conn, task.id, "The review was put off, and its route has since been removed.", tx.now)
        return
    try:
        _ask_for_verdict(tx, agent, task)
    except Refusal as refusal:
        stored_tasks.reopen(tx.conn, task.id, f"The review could not be asked again. {refusal.message}", tx.now)


def relay_verdict(tx: Tx, agent: Agent, arguments: DecisionArguments) -> Reviewed:
    task = leases.existing_task(tx, agent, arguments.id or "")
    if task.review_id is None:
        raise invalid("This task is not in review. A verdict follows complete_task.")
    review = stored_questions.find(tx.conn, task.review_id)  # retention may have removed it
    deferred = task.status == TaskStatus.REVIEW and review is not None and review.closed_at is not None
    if review is None or (review.closed_at is not None and not (deferred and arguments.decision != "deferred")):
        verdict = task.verdict
        assert verdict
        told = f"The task already has the verdict `{verdict['decision']}`, by {verdict['by']}; nothing was changed."
        return {**_result(tx, agent, task, told), "recorded": False}
    if not routing.relay_allowed(tx, review) or not access.key_may_use(agent, [review.route]):
        raise relay_not_allowed()
    if deferred:  # its card returns early, and is answered before it can be sent
        timers.clear(tx.conn, task.id)
        task = _ask_for_verdict(tx, agent_named(tx, task.agent), task)
    choice = [option.value for option in OPTIONS].index(arguments.decision or "")
    reply = Reply(task.review_id or "", Sender("relayed", agent.name), Choose((choice,), arguments.note or ""))
    if answering.apply_reply(tx, reply).kind != "accepted":
        raise relay_not_allowed()
    task = stored_tasks.get(tx.conn, task.id)
    return {**_result(tx, agent, task, "The verdict is stored, and shown as relayed by you."), "recorded": True}


def _result(tx: Tx, agent: Agent, task: Task, next_: str) -> Reviewed:
    review = stored_questions.find(tx.conn, task.review_id)
    route = review.route if review else tasks.route_of(tx, agent, task).name
    size = stored_questions.count_open_on(tx.conn, route)
    news = tasks.news_on(tx, agent, task, next_)
    view = tasks.describe(tx, agent, task)
    return {"task": view, "queueSize": size, "messages": news["messages"], "next": news["next"]}
