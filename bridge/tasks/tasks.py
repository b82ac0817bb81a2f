"""Tasks: a place for an agent to stop, and to pick up tomorrow with the answer in hand."""

import uuid

from bridge.core import access, events
from bridge.core.agents import Agent
from bridge.core.errors import Refusal, invalid
from bridge.core.events import iso
from bridge.core.team import Route
from bridge.core.transaction import Tx
from bridge.questions import results, routing, starters
from bridge.questions.kinds import traits_of
from bridge.tasks import leases
from bridge.tasks.arguments import ProgressArguments, StartArguments, WorkArguments
from bridge.tasks.shapes import MyWork, News, Renewed, Started, TaskView
from channels.text.plain import one_line, shorten
from storage.models import Question, Run, Task
from storage.queries import placements, questions, tasks
from storage.queries import runs as stored_runs
from storage.queries.replies import comments
from storage.types import RunEnding, TaskStatus

MOST_LISTED = 100
UNCOLLECTED_AT_START = 20
RECENT_SECONDS = 7 * 86_400


def describe(tx: Tx, agent: Agent, task: Task) -> TaskView:
    status: str = task.status
    mine = None
    if task.run_id:
        run = stored_runs.get(tx.conn, task.run_id)
        if not leases.is_live(tx, run):
            status = TaskStatus.OPEN
        else:
            status = "waiting" if any(q.closed_at is None for q in leases.asked_by(tx, run)) else TaskStatus.CLAIMED
            mine = run.id if run.agent == agent.name else None
    view: TaskView = {
        "id": task.id,
        "title": task.title,
        "description": task.description,
        "project": task.project,
        "status": status,
        "agent": task.agent,
        "progress": task.progress,
        "verdict": task.verdict,
        "rework": task.rework,
        "updatedAt": iso(task.updated_at),
    }
    if task.work:
        view = {**view, **task.work}
    return {**view, "runId": mine} if mine else view


def start_task(tx: Tx, agent: Agent, arguments: StartArguments) -> Started:
    if arguments.id:
        task = leases.existing_task(tx, agent, arguments.id)
        run, generation = _claim(tx, agent, task, arguments.run_id)
    else:
        route = routing.choose(tx.team, agent, project=arguments.project).route
        starters.of_call(tx, agent.name, route, None)  # refuse now the work that could not be handed in
        _check_attention(tx, agent, route)
        fields = arguments.model_dump(include={"title", "project", "description"})
        task = tasks.add(
            tx.conn,
            id=str(uuid.uuid4()),
            agent=agent.name,
            status=TaskStatus.OPEN,
            created_at=tx.now,
            updated_at=tx.now,
            **fields,
        )
        placements.add(tx.conn, task.id, access.routes_for_record(tx.team, agent, task.project))
        run, generation = leases.start(tx, agent, task), 0

    on_task = [q for q in questions_on(tx, agent, task) if traits_of(tx, q).answer_is_collected]
    closed = [question for question in on_task if question.closed_at is not None][-MOST_LISTED:]
    others = [q for q in questions.uncollected_by(tx.conn, agent, UNCOLLECTED_AT_START) if q.task_id != task.id]
    answers = results.listed(tx, closed + others, agent)
    results.note_as_seen(tx, [q for q in closed if q.agent == agent.name] + [q for q in others if q.irreversible])
    for question in closed:
        if question.agent == agent.name and question.collected_at is None:
            questions.update(tx.conn, question.id, collected_at=tx.now)
    return {
        "id": task.id,
        "runId": run.id,
        "leaseToken": leases.token(tx, run, generation),
        "renewEverySeconds": _renew_every(tx),
        "answers": answers,
        "questions": results.listed(tx, [q for q in on_task if q.closed_at is None and q.agent == agent.name], agent),
        "rework": task.rework,
        "task": describe(tx, agent, tasks.get(tx.conn, task.id)),
        **news_on(
            tx, agent, task, "Read `answers` and `rework` before you go on. Call report_progress to keep the claim."
        ),
    }


def news_on(tx: Tx, agent: Agent, task: Task, step: str) -> News:
    """Give the unread comments on a task's questions, and a `next` that leads with them."""
    unread = []
    for question in questions_on(tx, agent, task):
        found = results.unread_on(tx, question)
        unread += found
        if found and question.agent != agent.name:  # whoever has taken the task over has no other call that returns it
            comments.mark_returned(tx.conn, question.id, tx.now)
    if unread:
        step = f"A person has written about this task: read `messages` first, and reply with send_message. {step}"
    return {"messages": unread, "next": step}


def route_of(tx: Tx, agent: Agent, task: Task) -> Route:
    """Give the route on which an agent asks about a task."""
    return routing.choose(tx.team, agent, project=task.project, usual=placements.routes_of(tx.conn, task.id)).route


def questions_on(tx: Tx, agent: Agent, task: Task) -> list[Question]:
    return [each for each in questions.of_task(tx.conn, task.id) if access.key_may_use(agent, [each.route])]


def _claim(tx: Tx, agent: Agent, task: Task, run_id: str | None) -> tuple[Run, int]:
    if task.status not in (TaskStatus.OPEN, TaskStatus.CLAIMED):
        state = "waiting for its verdict" if task.status == TaskStatus.REVIEW else task.status
        raise invalid(f"This task is {state}, so it cannot be claimed. To do more, start a new task with a `title`.")
    route = route_of(tx, agent, task)
    held = stored_runs.get(tx.conn, task.run_id) if task.run_id else None
    if held is None or not leases.is_live(tx, held):
        _check_attention(tx, agent, route)
        if held:
            leases.end(tx, held, RunEnding.SILENT)
        return leases.start(tx, agent, task), 0

    asked = leases.asked_by(tx, held) if held.agent == agent.name else []
    if run_id == held.id:
        leases.end(tx, held, RunEnding.TAKEN_OVER)
        run = leases.start(tx, agent, task)
        for question in asked:  # so that their answers bring this run's credentials
            questions.update(tx.conn, question.id, run_id=run.id, run_generation=-1)
        return run, 0
    # Once the token that came with an outcome is in use, a conversation is at work, and this is a second one.
    if any(leases.keeps_claim(tx, question) or question.run_generation == held.generation for question in asked):
        leases.renew(tx, held)
        return held, held.generation + 1
    whose = "another conversation on your key" if held.agent == agent.name else f"the agent {held.agent}"
    raise Refusal(
        "task_claimed",
        f"This task is claimed by {whose}. Leave it; it is released if that run goes silent. If you are sure that the "
        "run has stopped, take it over by passing its `runId`.",
    )


def _check_attention(tx: Tx, agent: Agent, on: Route) -> None:
    route = on.name
    if (size := questions.count_open_on(tx.conn, route)) >= tx.policy.attention_limit:
        waiting = "; ".join(_waiting_on(tx, question, agent) for question in questions.open_on(tx.conn, [route], 10))
        raise Refusal(
            "attention_limit",
            f"{size} cards are waiting on the route `{route}`, whose limit is {tx.policy.attention_limit}: {waiting}. "
            "Start nothing new until people have caught up. You can still ask, and resume a task that you asked about.",
        )


def _waiting_on(tx: Tx, question: Question, agent: Agent) -> str:
    mine = question.agent == agent.name
    what = f"“{shorten(one_line(question.question), 60)}”" if mine else f"a {question.kind} from another agent"
    people = ", ".join(person.name for person in access.still_on(tx.team, question, question.people))
    return f"{events.ref(question)}, {what}, on {people or 'the workspace'}"


def _renew_every(tx: Tx) -> float:
    third = tx.policy.lease_seconds / 3
    return int(third) or round(third, 2)


def report_progress(tx: Tx, agent: Agent, arguments: ProgressArguments) -> Renewed:
    run = leases.use(tx, *leases.identify(tx, agent, arguments.run_id, arguments.lease_token))
    leases.existing_task(tx, agent, run.task_id)
    note = {"progress": arguments.note} if arguments.note else {}
    task = tasks.change(tx.conn, run.task_id, updated_at=tx.now, **note)
    return {
        "runId": run.id,
        "leaseToken": arguments.lease_token,
        "leaseExpiresAt": iso(run.lease_until),
        "renewEverySeconds": _renew_every(tx),
        "task": describe(tx, agent, task),
        **news_on(tx, agent, task, "Go on with the task."),
    }


def note_irreversible_as_seen(tx: Tx, question_ids: list[str]) -> None:
    """Mark the leave for an irreversible act that a list has shown, so that it cannot later pass for a fresh one."""
    results.note_as_seen(tx, filter(lambda q: q.irreversible, (questions.get(tx.conn, id_) for id_ in question_ids)))


def get_my_work(tx: Tx, agent: Agent, arguments: WorkArguments) -> MyWork:
    limit = min(arguments.limit, MOST_LISTED)
    listed = tasks.unfinished_for(tx.conn, agent.name, agent.routes, limit)
    listed += tasks.finished_by(tx.conn, agent.name, agent.routes, tx.now - RECENT_SECONDS, limit - len(listed))
    uncollected = questions.uncollected_by(tx.conn, agent, limit)
    recent = [
        q for q in questions.closed_of(tx.conn, agent, limit) if q.collected_at and traits_of(tx, q).answer_is_collected
    ]
    waiting = [
        question for question in questions.open_of(tx.conn, agent, MOST_LISTED) if traits_of(tx, question).agent_waits
    ]
    routes = routing.routes_for(tx.team, agent)
    unread = results.unread_comments(tx, agent, limit)
    step = "Resume a task with start_task. Collect an answer that has `collected: false` with wait_for_answer."
    if unread:
        step = f"Read `messages` first. Each stays listed until you call wait_for_answer or send_message on it. {step}"
    return {
        "messages": unread,
        "tasks": [describe(tx, agent, task) for task in listed],
        "questions": results.listed(tx, waiting[:limit], agent),
        "answers": results.listed(tx, (uncollected + recent)[:limit], agent),
        "queueSize": questions.count_open_on(tx.conn, routes[0].name) if routes else 0,
        "attentionLimit": tx.policy.attention_limit,
        "next": step,
    }
