"""The four question tools, as MCP and REST both call them."""

import re

from bridge.core import agents, events
from bridge.core.agents import Agent
from bridge.core.errors import invalid, relay_not_allowed
from bridge.core.transaction import Core, Tx
from bridge.questions import asking, repeats, results, starters, waiting
from bridge.questions.arguments import AskArguments, CancelArguments, RelayArguments, WaitArguments
from bridge.questions.kinds import kind_named
from bridge.questions.replies import new_starters, relays
from bridge.questions.shapes import QuestionResult
from bridge.questions.waiting import Caller, Hold
from channels.values import Receipt
from storage.engine.scope import Scope
from storage.models import Question
from storage.queries import locks, questions
from storage.types import Kind, Status

FORM_HOLD = 120
REPEAT_HOLD = 20
_ID = re.compile(r"[0-9a-f-]{36}")
# A fingerprint holds its kind, so that no call finds a question of another. The plain kind's are stored without it.
_IN_FINGERPRINT: dict[Kind, list[Kind]] = {Kind.QUESTION: []}


async def request_input(
    core: Core, caller: Caller, arguments: AskArguments, kind: Kind = Kind.QUESTION
) -> QuestionResult:
    fingerprint = _fingerprint_of(caller, arguments, kind)
    scope = _scope_of_ask(caller.agent, arguments, kind, fingerprint)
    hold = await agents.write_call(core, caller.agent, scope, _ask, caller, arguments, kind, fingerprint)
    return await waiting.finish(core, caller, hold)


def _fingerprint_of(caller: Caller, arguments: AskArguments, kind: Kind) -> str:
    return repeats.fingerprint_of(caller.agent, arguments, *_IN_FINGERPRINT.get(kind, [kind]))


def _scope_of_ask(agent: Agent, arguments: AskArguments, kind: Kind, fingerprint: str) -> Scope:
    key = arguments.idempotency_key and repeats.stored_key(arguments.idempotency_key, agent.session_id)
    is_plain = locks.is_plain(kind, agent.session_id, arguments.run_id, arguments.attachments)
    scope = questions.about_plain_ask(agent.name, fingerprint, key) if is_plain else locks.agent(agent.name)
    return scope.reading_ahead(lambda conn: questions.read_ahead_for_ask(conn, agent.name, fingerprint, key))


def _scope_of_call(name: str) -> Scope | None:
    """Give the scope of a call about a question. Only its agent is known of one that is named by its ref."""
    return questions.about(name) if _ID.fullmatch(name) else None


def find_or_create(tx: Tx, caller: Caller, arguments: AskArguments) -> Question:
    """Find the plain question that a call means, or store it."""
    fingerprint = _fingerprint_of(caller, arguments, Kind.QUESTION)
    return _find_or_create(tx, caller.agent, arguments, Kind.QUESTION, fingerprint)[0]


def _find_or_create(
    tx: Tx, agent: Agent, arguments: AskArguments, kind: Kind, fingerprint: str
) -> tuple[Question, bool]:
    """Also say whether the call is a repeat."""
    found = repeats.find(tx, agent, fingerprint, arguments.idempotency_key)
    if found:
        found = _for_present_owner(tx, found, arguments)
    if found and arguments.requested_by == "" and (route := tx.team.routes.get(found.route)):
        starters.of_call(tx, agent.name, route, "")  # it has found a call that names nobody, but may have to be refused
    arguments, task = kind_named(tx, kind).on_ask(tx, agent, arguments, is_repeat=found is not None)
    if found:
        return found, True
    if arguments.idempotency_key:
        key = repeats.stored_key(arguments.idempotency_key, agent.session_id)
        arguments = arguments.model_copy(update={"idempotency_key": key})
    return asking.create(tx, agent, arguments, fingerprint, kind=kind, task=task), False


def _for_present_owner(tx: Tx, found: Question, arguments: AskArguments) -> Question | None:
    """Give a repeat its question, unless the key has a new owner for whom that must be asked anew."""
    if found.closed_at is None:
        found = new_starters.follow_key(tx, found)
        return found if found.closed_at is None or arguments.idempotency_key else None
    answerer = starters.own_answerer(tx, found, arguments.requested_by)
    if answerer and arguments.idempotency_key:
        raise invalid(
            f"{answerer} answered {events.ref(found)} and has started this call, and its route forbids self-approval. "
            "If that answer has not been acted on, ask anew with a new idempotencyKey."
        )
    return None if answerer else found


def _ask(tx: Tx, caller: Caller, arguments: AskArguments, kind: Kind, fingerprint: str) -> Hold:
    question, repeat = _find_or_create(tx, caller.agent, arguments, kind, fingerprint)
    seconds = caller.hold_for(_wanted_hold(arguments, repeat=repeat))
    return waiting.begin(tx, caller, question, seconds, repeat=repeat)


def _wanted_hold(arguments: AskArguments, *, repeat: bool) -> float:
    given = arguments.hold_seconds
    if arguments.channel == "form":
        return FORM_HOLD if given is None else given
    if given is not None:
        return given
    return REPEAT_HOLD if repeat else 0


async def wait_for_answer(core: Core, caller: Caller, arguments: WaitArguments) -> QuestionResult:
    def begin(tx: Tx) -> Hold:
        question = asking.own(tx, caller.agent, arguments.question_id)
        return waiting.begin(tx, caller, question, caller.hold_for(arguments.hold_seconds))

    hold = await agents.write_call(core, caller.agent, _scope_of_call(arguments.question_id), begin)
    return await waiting.finish(core, caller, hold)


async def relay_answer(core: Core, caller: Caller, arguments: RelayArguments) -> QuestionResult:
    def relay(tx: Tx) -> tuple[Receipt, QuestionResult]:
        receipt = relays.relay(tx, caller.agent, arguments)
        result = results.return_to_agent(tx, asking.own(tx, caller.agent, arguments.question_id))
        if receipt.kind == "accepted" and not results.has_new_comment(result):  # a held call must see that as new too
            waiting.hand_to_held_calls(core, tx, result["questionId"])
        return receipt, result

    # Raised after the commit, so that the attempt stays in the event log.
    receipt, result = await agents.write_call(core, caller.agent, _scope_of_call(arguments.question_id), relay)
    if receipt.kind == "refused":
        raise relay_not_allowed()
    if receipt.kind == "unclear":
        what = "the value in `fields`" if receipt.errors else "the option's `value`"
        raise invalid(f"{receipt.message} Ask the user again, and pass {what}.")
    if result["status"] == Status.PENDING:  # past its deadline, and about to expire
        return await wait_for_answer(core, caller, WaitArguments.model_validate({"questionId": result["questionId"]}))
    return result


async def cancel_question(core: Core, caller: Caller, arguments: CancelArguments) -> QuestionResult:
    def cancel(tx: Tx) -> QuestionResult:
        question = asking.own(tx, caller.agent, arguments.question_id)
        return results.return_to_agent(tx, asking.cancel(tx, question, arguments.reason))

    return await agents.write_call(core, caller.agent, _scope_of_call(arguments.question_id), cancel)
