"""Asking, finding a repeat, relaying and cancelling: what an agent does to a question, each in one transaction."""

import hashlib
import json
import uuid
from collections.abc import Sequence
from dataclasses import fields
from typing import Any, cast

from bridge.core import access, events
from bridge.core.agents import Agent
from bridge.core.errors import Refusal, invalid
from bridge.core.event_types.questions import Asked
from bridge.core.transaction import Tx
from bridge.questions import cards, closing, field_arguments, files, routing
from bridge.questions.arguments import AskArguments, RelayArguments
from bridge.questions.deadlines import reminders
from bridge.questions.kinds import KINDS, rules_of
from bridge.questions.replies import answering
from bridge.questions.views import prompt_of
from channels.text.plain import storable
from channels.text.replies import read_chat
from channels.values import BY_SERVER, Choose, Field, Option, Prompt, Receipt, Reply, Sender, Words
from storage.models import Question
from storage.queries import files as stored_files
from storage.queries import questions, timers
from storage.types import Kind, Status, StoredOption, TimerKind

# Yesterday's yes must not approve today's deploy, so a closed question matches a repeat only for this long.
MATCHES_AFTER_RETURN = 600
MATCHES_AFTER_RETURN_IF_IRREVERSIBLE = 60
MATCHES_AFTER_CLOSING = 86_400

_NOT_CONTENT = {"channel", "hold_seconds", "run_id", "lease_token", "options", "recommended", "default_option"}


def options_of(arguments: AskArguments) -> list[Option]:
    return [Option(o.label, o.value, o.description, o.veto) for o in arguments.options or []]


def fingerprint_of(agent: Agent, arguments: AskArguments, *more: str | None) -> str:
    """Hash what a call means, to find its repeats. Defaults are left out, so that a new argument changes no hash."""
    content = arguments.model_dump(exclude=_NOT_CONTENT, exclude_defaults=True)
    options = [[o.label, o.value, o.description, o.veto] for o in options_of(arguments)]
    picks = [arguments.value_of(arguments.recommended), arguments.value_of(arguments.default_option)]
    return hashlib.sha256(json.dumps([agent.name, content, options, picks, *more], sort_keys=True).encode()).hexdigest()


def find_repeat(tx: Tx, agent: Agent, fingerprint: str, idempotency_key: str | None) -> Question | None:
    if idempotency_key is not None:
        question = questions.by_idempotency_key(tx.conn, agent.name, idempotency_key)
        if question and question.fingerprint != fingerprint:
            raise Refusal(
                "key_conflict",
                f"This idempotencyKey already names {events.ref(question)}, which asks something else. "
                "Repeat that call exactly, or use a new key for a new action.",
            )
        return still_own(agent, question)
    question = questions.latest_with_fingerprint(tx.conn, fingerprint)
    return still_own(agent, question) if question and _still_matches(question, tx.now) else None


def still_own(agent: Agent, question: Question | None) -> Question | None:
    """Refuse a repeat of a question whose route the key has lost."""
    if question:
        access.require(agent, [question.route], events.ref(question))
    return question


def _still_matches(question: Question, now: float) -> bool:
    if question.closed_at is None:
        return True
    if not rules_of(question).matches_after_closing or now - question.closed_at >= MATCHES_AFTER_CLOSING:
        return False
    if question.outcome and question.outcome["via"] == BY_SERVER:  # once the agent knows why, it may ask again
        return question.first_returned_at is None
    window = MATCHES_AFTER_RETURN_IF_IRREVERSIBLE if question.irreversible else MATCHES_AFTER_RETURN
    read_at = question.first_returned_at or question.collected_at
    return read_at is None or now - read_at < window


def create(
    tx: Tx,
    agent: Agent,
    arguments: AskArguments,
    fingerprint: str,
    *,
    kind: Kind = Kind.QUESTION,
    options: Sequence[Option] | None = None,
    form: Sequence[Field] = (),
    delay: float = 0,
    usual_routes: Sequence[str] = (),
    **on_task: Any,
) -> Question:
    """Store a question with its cards and timers. The cards go out after `delay` seconds."""
    routed = routing.choose(tx.team, agent, project=arguments.project, to=arguments.to, usual=usual_routes)
    route = routed.route
    options = options_of(arguments) if options is None else options
    quorum = max(arguments.quorum or 1, route.quorum)
    if arguments.fields and quorum > 1:
        raise invalid(f"`fields` cannot go with a quorum, and the route `{route.name}` has a quorum of {quorum}.")
    routing.check_quorum(tx.team, routed, quorum, has_options=bool(options), multiple=arguments.multiple)
    if arguments.default_option and (route.strict or arguments.irreversible or quorum > 1 or not arguments.allow_relay):
        raise invalid(
            "`defaultOption` is not allowed here: only a person may answer a question that is irreversible, needs a "
            "quorum, has `allowRelay: false`, or is on a route that forbids relays. Leave it out."
        )
    if KINDS[kind].agent_waits and questions.count_open_for(tx.conn, agent.name) >= tx.policy.max_open:
        raise Refusal(
            "rate_limited",
            f"You have {tx.policy.max_open} open questions, which is the limit. Wait for answers, or withdraw some "
            "with cancel_question.",
        )

    form = form or [field.checked() for field in arguments.fields or ()]
    attachments = files.to_attach(tx, agent, arguments.attachments)
    question = questions.add(
        tx.conn,
        id=str(uuid.uuid4()),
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
        project=arguments.project,
        expires_at=tx.now + arguments.expires_in_seconds if arguments.expires_in_seconds else None,
        default_option=arguments.value_of(arguments.default_option),
        route=route.name,
        rules=routed.frozen_rules(allow_relay=arguments.allow_relay),
        quorum=quorum,
        people=list(routed.people),
        paused={},
        version=0,
        votes=[],
        comments=[],
        status=Status.PENDING,
        collected_at=None if KINDS[kind].answer_is_collected else tx.now,
        **on_task,
    )
    if attachments:
        stored_files.use(tx.conn, question.id, [file["id"] for file in attachments])
    events.record(tx, question, Asked(question=question.question, kind=kind, route=route.name, people=question.people))
    placed = cards.fan_out(tx, question, route, routed.people, tx.now + delay)
    if question.expires_at is not None:
        timers.put(tx.conn, question.id, TimerKind.EXPIRE, question.expires_at)
    reminders.plan(tx, question, min((delivery.due_at for delivery in placed), default=tx.now))
    if not placed:
        reminders.escalate_if_unreached(tx, question.id)
    return question


def _as_stored(option: Option) -> StoredOption:
    return cast(
        "StoredOption", {field.name: value for field in fields(option) if (value := getattr(option, field.name))}
    )


def lookup(tx: Tx, name: str) -> Question | None:
    """Find a question by its id, or by a ref such as Q-42."""
    prefix, _, number = name.upper().partition("-")
    if prefix == "Q" and number.isascii() and number.isdigit() and len(number) < 18:
        return questions.by_number(tx.conn, int(number))
    return questions.find(tx.conn, storable(name).lower())


def own(tx: Tx, agent: Agent, question_id: str) -> Question:
    question = lookup(tx, question_id)
    if question is None or question.agent != agent.name:
        raise Refusal("not_found", "You have no question with this id. Use the questionId that request_input returned.")
    access.require(agent, [question.route], events.ref(question))
    return question


def relay(tx: Tx, agent: Agent, arguments: RelayArguments) -> Receipt:
    question = own(tx, agent, arguments.question_id)
    prompt = prompt_of(question)
    if arguments.fields and not prompt.fields:
        raise invalid("`fields` is for a form, and this question has none.")
    choices, text = ((), "") if prompt.outcome else _relayed_choices(prompt, arguments)
    entries = read_chat(arguments.answer, prompt).entries if arguments.fields is None else (*arguments.fields.items(),)
    is_form = bool(prompt.fields) and entries is not None
    action = Choose(choices, text, entries=entries or ()) if choices or is_form else Words(text)
    return answering.decide(tx, Reply(question.id, Sender("relayed", agent.name), action))


def _relayed_choices(prompt: Prompt, arguments: RelayArguments) -> tuple[tuple[int, ...], str]:
    values = [option.value for option in prompt.options]
    named = arguments.value or arguments.answer
    if named in values:
        choices: tuple[int, ...] = (values.index(named),)
    elif prompt.multiple and all(part.strip() in values for part in named.split(",")):
        choices = tuple(values.index(part.strip()) for part in named.split(","))
    else:
        choices = read_chat(named, prompt).choices
    if arguments.value and not choices:
        listed = ", ".join(repr(value[:60]) for value in values) or "it has none"
        raise invalid(f"`value` must be the value of one of the question's options ({listed}).")
    return choices, arguments.answer if arguments.value or not choices else ""


def cancel(tx: Tx, question: Question, reason: str | None) -> Question:
    if question.closed_at is not None:
        return question
    if why_not := rules_of(question).why_not_cancel:
        raise invalid(why_not)
    return closing.close(tx, question, Status.CANCELLED, text=reason)
