"""Storing a question, finding it by its name, and cancelling it."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any, cast

from bridge.core import events, presence
from bridge.core.agents import Agent
from bridge.core.errors import Refusal, invalid
from bridge.core.event_types.questions import Asked
from bridge.core.transaction import Tx
from bridge.questions import (
    askers,
    closing,
    field_arguments,
    files,
    group_members,
    invitations,
    repeats,
    routing,
    starters,
)
from bridge.questions.arguments import AskArguments
from bridge.questions.deadlines import escalation, reminders
from bridge.questions.kinds import NO_TASK, TaskLink, kind_named, traits_of
from bridge.questions.routing import Routed
from channels.text.plain import storable
from channels.values import Field, Option
from storage.ids import new_id
from storage.models import Delivery, Question
from storage.queries import files as stored_files
from storage.queries import locks, questions, sessions, timers
from storage.types import Kind, Status, StoredOption, TimerKind


def create(
    tx: Tx,
    agent: Agent,
    arguments: AskArguments,
    fingerprint: str,
    *,
    kind: Kind = Kind.QUESTION,
    options: Sequence[Option] = (),
    form: Sequence[Field] = (),
    delay: float = 0,
    task: TaskLink = NO_TASK,
    routed: Routed | None = None,
    call: dict[str, Any] | None = None,
) -> Question:
    """Store a question with its cards and timers. The cards go out after `delay` seconds.

    A kind that has `options`, a `form` or a route of its own gives them in place of the arguments'. One
    that is about a `call` gives that for the record.
    """
    askers.admit(tx, agent)
    traits = kind_named(tx, kind).traits
    options = options or [Option(o.label, o.value, o.description, o.veto) for o in arguments.options or ()]
    routed = routed or routing.choose(tx.team, agent, project=arguments.project, to=arguments.to, usual=task.routes)
    route = routed.route
    quorum = max(arguments.quorum or 1, route.quorum)
    started_by = starters.of_call(tx, agent.name, route, arguments.requested_by)
    group_members.check(tx.team, routed, quorum, started_by)
    _check_against_route(tx, arguments, routed, quorum, has_options=bool(options))
    starters.check_quorum(tx.team, route, routed.people if routed.is_narrowed else route.everyone, started_by, quorum)
    if traits.agent_waits:
        _check_open_limit(tx, agent)

    form = form or [field.checked() for field in arguments.fields or ()]
    attachments = files.to_attach(tx, agent, arguments.attachments)
    question = questions.add(
        tx.conn,
        id=new_id(),
        agent=agent.name,
        kind=kind,
        fingerprint=fingerprint,
        idempotency_key=arguments.idempotency_key,
        created_at=tx.now,
        question=arguments.question,
        context=arguments.context,
        options=[_as_stored(option) for option in options],
        fields=[field_arguments.as_stored(field) for field in form] or None,
        attachments=attachments or None,
        multiple=arguments.multiple,
        allow_text=arguments.allow_text,
        recommended=arguments.value_of(arguments.recommended),
        irreversible=arguments.irreversible or route.irreversible,
        urgency=arguments.urgency,
        session=arguments.session,
        session_id=agent.session_id,
        project=arguments.project,
        expires_at=tx.now + arguments.expires_in_seconds if arguments.expires_in_seconds else None,
        default_option=arguments.value_of(arguments.default_option),
        route=route.name,
        rules=routed.frozen_rules(
            allow_relay=arguments.allow_relay, starters=started_by, requested_by=arguments.requested_by
        ),
        quorum=quorum,
        people=starters.others(tx.team, started_by, routed.people),
        paused={},
        version=0,
        votes=[],
        status=Status.PENDING,
        collected_at=None if traits.answer_is_collected else tx.now,
        task_id=task.task_id,
        task_title=task.title,
        run_id=task.run_id,
        run_generation=task.run_generation,
    )
    if attachments:
        stored_files.use(tx.conn, question.id, [file["id"] for file in attachments])
    events.record(tx, question, _as_event(tx, question, call))
    placed = invitations.send_first(tx, question, routed, tx.now + delay)
    _set_timers(tx, question, placed)
    return questions.get(tx.conn, question.id)


def _as_event(tx: Tx, question: Question, call: dict[str, Any] | None) -> Asked:
    away = presence.away_among(tx, [tx.team.people[name] for name in question.people])
    return Asked(
        question=question.question,
        kind=question.kind,
        route=question.route,
        people=question.people,
        away=[person.name for person in away] or None,
        started_by=[starter["name"] for starter in question.rules.get("starters", ())] or None,
        requested_by=question.rules.get("requested_by"),
        call=call,
    )


def _check_against_route(tx: Tx, arguments: AskArguments, routed: Routed, quorum: int, *, has_options: bool) -> None:
    route = routed.route
    if arguments.fields and quorum > 1:
        raise invalid(f"`fields` cannot go with a quorum, and the route `{route.name}` has a quorum of {quorum}.")
    routing.check_quorum(tx.team, routed, quorum, has_options=has_options, multiple=arguments.multiple)
    needs_a_person = route.strict or arguments.irreversible or quorum > 1 or not arguments.allow_relay
    if arguments.default_option and needs_a_person:
        raise invalid(
            "`defaultOption` is not allowed here: only a person may answer a question that is irreversible, needs a "
            "quorum, has `allowRelay: false`, or is on a route that forbids relays or self-approval. Leave it out."
        )


def _check_open_limit(tx: Tx, agent: Agent) -> None:
    if questions.count_open_for(tx.conn, agent.name) >= tx.policy.max_open:
        raise Refusal(
            "rate_limited",
            f"You have {tx.policy.max_open} open questions, which is the limit. Wait for answers, or withdraw some "
            "with cancel_question.",
        )
    locks.keep_open_count_within(tx.conn, agent.name, tx.policy.max_open)


def _as_stored(option: Option) -> StoredOption:
    values = {field.name: getattr(option, field.name) for field in fields(option)}
    return cast("StoredOption", {name: value for name, value in values.items() if value})


def _set_timers(tx: Tx, question: Question, placed: list[Delivery]) -> None:
    """Plan the expiry, reminders and escalation. The last two count from the first card, which may wait a night."""
    if question.expires_at is not None:
        timers.put(tx.conn, question.id, TimerKind.EXPIRE, question.expires_at)
    first_card_at = min((delivery.due_at for delivery in placed), default=tx.now)
    reminders.plan(tx, question, first_card_at)
    escalation.plan(tx, question, first_card_at)
    if invitations.has_too_few(tx, question):
        escalation.escalate_if_too_few(tx, question.id)
    if not placed:
        escalation.escalate_if_unreached(tx, question.id)


def lookup(tx: Tx, name: str) -> Question | None:
    """Find a question by its id, or by a ref such as Q-42."""
    prefix, _, number = name.upper().partition("-")
    is_number = number.isascii() and number.isdigit() and len(number) < 18
    if prefix == "Q" and is_number:
        return questions.by_number(tx.conn, int(number))
    return questions.find(tx.conn, storable(name).lower())


def own(tx: Tx, agent: Agent, question_id: str) -> Question:
    """Give a question of this agent's, or refuse the call."""
    question = lookup(tx, question_id)
    if question is None or question.agent != agent.name:
        raise Refusal("not_found", "You have no question with this id. Use the questionId that request_input returned.")
    repeats.require_route_access(agent, question)
    _require_own_session(tx, agent, question)
    return question


def _require_own_session(tx: Tx, agent: Agent, question: Question) -> None:
    """Keep one session from taking the answer that another is to be woken for."""
    if agent.session_id is None or question.session_id in (None, agent.session_id):
        return
    if not askers.is_over(sessions.get(tx.conn, question.session_id)):
        raise Refusal("not_found", f"{events.ref(question)} belongs to another session, which gets its answer.")


def cancel(tx: Tx, question: Question, reason: str | None) -> Question:
    if question.closed_at is not None:
        return question
    if why_not := traits_of(tx, question).why_not_cancel:
        raise invalid(why_not)
    return closing.close(tx, question, Status.CANCELLED, text=reason)
