"""Finding the question that a repeated call means."""

import hashlib
import json

from bridge.core import access, events
from bridge.core.agents import Agent
from bridge.core.errors import Refusal
from bridge.core.transaction import Tx
from bridge.questions import askers
from bridge.questions.arguments import AskArguments
from bridge.questions.kinds import traits_of
from channels.values import BY_SERVER
from storage.models import Question
from storage.queries import news, questions, sessions

# Yesterday's yes must not approve today's deploy, so a closed question matches a repeat only for this long.
MATCHES_AFTER_RETURN = 600
MATCHES_AFTER_RETURN_IF_IRREVERSIBLE = 60
MATCHES_AFTER_CLOSING = 86_400
EARLIER_SESSIONS = 500  # in one folder, among which a key is looked for

_NOT_CONTENT = {"channel", "hold_seconds", "run_id", "lease_token", "options", "recommended", "default_option"}


def fingerprint_of(agent: Agent, arguments: AskArguments, *more: str | None) -> str:
    """Hash what a call means, to find its repeats. Defaults are left out, so that a new argument changes no hash."""
    content = arguments.model_dump(exclude=_NOT_CONTENT, exclude_defaults=True)
    if not arguments.requested_by:
        content.pop("requested_by", None)
    options = [[option.label, option.value, option.description, option.veto] for option in arguments.options or []]
    picks = [arguments.value_of(arguments.recommended), arguments.value_of(arguments.default_option)]
    if agent.session_id and arguments.idempotency_key is None:  # a key is tied to its session by `stored_key`
        more = (*more, agent.session_id)
    meaning = json.dumps([agent.name, content, options, picks, *more], sort_keys=True)
    return hashlib.sha256(meaning.encode()).hexdigest()


def find(tx: Tx, agent: Agent, fingerprint: str, idempotency_key: str | None) -> Question | None:
    if idempotency_key is None:
        question = _by_content(tx, fingerprint)
    else:
        question = _by_key(tx, agent, fingerprint, idempotency_key)
    if question:
        require_route_access(agent, question)
    return question


def require_route_access(agent: Agent, question: Question) -> None:
    """Refuse a call about a question whose route the key has lost. A rule may send it to any route."""
    if "by_rule" not in question.rules:
        access.require(agent, [question.route], events.ref(question))


def stored_key(idempotency_key: str, session_id: str | None) -> str:
    """Keep two sessions apart that have chosen the same key."""
    if session_id is None:
        return idempotency_key
    return f"{idempotency_key}\nsession {session_id}"


def _from_earlier_session(tx: Tx, agent: Agent, idempotency_key: str) -> Question | None:
    """Find a key's question that was asked in no session, or in one in the same folder that is over."""
    folder = askers.find_or_add(tx, agent).folder
    earlier = [None, *sessions.over_in(tx.conn, agent.name, folder, EARLIER_SESSIONS)]
    return questions.latest_with_key(tx.conn, agent.name, [stored_key(idempotency_key, each) for each in earlier])


def _by_key(tx: Tx, agent: Agent, fingerprint: str, idempotency_key: str) -> Question | None:
    key = stored_key(idempotency_key, agent.session_id)
    question = questions.by_idempotency_key(tx.conn, agent.name, key)
    if question is None and agent.session_id:
        earlier = _from_earlier_session(tx, agent, idempotency_key)
        if earlier and earlier.fingerprint == fingerprint:
            news.remove(tx.conn, earlier.id)
            return questions.change(tx.conn, earlier.id, idempotency_key=key, session_id=agent.session_id)
    if question and question.fingerprint != fingerprint:
        raise Refusal(
            "key_conflict",
            f"This idempotencyKey already names {events.ref(question)}, which asks something else. "
            "Repeat that call exactly, or use a new key for a new action.",
        )
    return question


def _by_content(tx: Tx, fingerprint: str) -> Question | None:
    question = questions.latest_with_fingerprint(tx.conn, fingerprint)
    if question and _still_matches(tx, question):
        return question
    return None


def _still_matches(tx: Tx, question: Question) -> bool:
    if question.closed_at is None:
        return True
    if not traits_of(tx, question).matches_after_closing:
        return False
    if tx.now - question.closed_at >= MATCHES_AFTER_CLOSING:
        return False
    if question.outcome and question.outcome["via"] == BY_SERVER:  # once the agent knows why, it may ask again
        return question.first_returned_at is None
    read_at = question.first_returned_at or question.collected_at
    if read_at is None:
        return True
    if question.irreversible:
        return tx.now - read_at < MATCHES_AFTER_RETURN_IF_IRREVERSIBLE
    return tx.now - read_at < MATCHES_AFTER_RETURN
