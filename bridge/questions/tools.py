"""The four question tools, as MCP and REST both call them."""

from bridge.core.errors import invalid, relay_not_allowed
from bridge.core.transaction import Core, Tx
from bridge.questions import asking, repeats, results, waiting
from bridge.questions.arguments import AskArguments, CancelArguments, RelayArguments, WaitArguments
from bridge.questions.kinds import kind_named
from bridge.questions.replies import relays
from bridge.questions.shapes import QuestionResult
from bridge.questions.waiting import Caller, Hold
from channels.values import Receipt
from storage.models import Question
from storage.types import Kind, Status

FORM_HOLD = 120
REPEAT_HOLD = 20
# A fingerprint holds its kind, so that no call finds a question of another. The plain kind's are stored without it.
_IN_FINGERPRINT: dict[Kind, list[Kind]] = {Kind.QUESTION: []}


async def request_input(
    core: Core, caller: Caller, arguments: AskArguments, kind: Kind = Kind.QUESTION
) -> QuestionResult:
    hold = await core.write(ask, caller, arguments, kind)
    return await waiting.finish(core, caller, hold)


def find_or_create(
    tx: Tx, caller: Caller, arguments: AskArguments, kind: Kind = Kind.QUESTION
) -> tuple[Question, bool]:
    """Find the question that a call means, or store it. Also says whether the call is a repeat."""
    agent = caller.agent
    fingerprint = repeats.fingerprint_of(agent, arguments, *_IN_FINGERPRINT.get(kind, [kind]))
    found = repeats.find(tx, agent, fingerprint, arguments.idempotency_key)
    arguments, task = kind_named(tx, kind).on_ask(tx, agent, arguments, is_repeat=found is not None)
    if found:
        return found, True
    if arguments.idempotency_key:
        key = repeats.stored_key(arguments.idempotency_key, agent.session_id)
        arguments = arguments.model_copy(update={"idempotency_key": key})
    return asking.create(tx, agent, arguments, fingerprint, kind=kind, task=task), False


def ask(tx: Tx, caller: Caller, arguments: AskArguments, kind: Kind) -> Hold:
    question, repeat = find_or_create(tx, caller, arguments, kind)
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

    return await waiting.finish(core, caller, await core.write(begin))


async def relay_answer(core: Core, caller: Caller, arguments: RelayArguments) -> QuestionResult:
    def relay(tx: Tx) -> tuple[Receipt, QuestionResult]:
        receipt = relays.relay(tx, caller.agent, arguments)
        return receipt, results.return_to_agent(tx, asking.own(tx, caller.agent, arguments.question_id))

    # Raised after the commit, so that the attempt stays in the event log.
    receipt, result = await core.write(relay)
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

    return await core.write(cancel)
