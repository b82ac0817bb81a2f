"""The four question tools, as MCP and REST both call them."""

from typing import Any

from bridge.core.errors import invalid, relay_not_allowed
from bridge.core.transaction import Core, Tx
from bridge.questions import asking, results, waiting
from bridge.questions.arguments import AskArguments, CancelArguments, RelayArguments, WaitArguments
from bridge.questions.shapes import QuestionResult
from bridge.questions.waiting import Caller, Hold
from bridge.tasks import leases
from channels.values import Receipt
from storage.models import Question
from storage.queries import placements
from storage.types import Status

FORM_HOLD = 120
REPEAT_HOLD, LONGEST_REPEAT_HOLD = 20, 30


async def request_input(core: Core, caller: Caller, arguments: AskArguments) -> QuestionResult:
    return await waiting.finish(core, caller, await core.write(ask, caller, arguments))


def find_or_create(tx: Tx, caller: Caller, arguments: AskArguments) -> tuple[Question, bool]:
    """Find the question that a call means, or store it. Also says whether the call is a repeat."""
    on_task: dict[str, Any] = {}
    fingerprint = asking.fingerprint_of(caller.agent, arguments)
    found = asking.find_repeat(tx, caller.agent, fingerprint, arguments.idempotency_key)
    if arguments.id and arguments.run_id and arguments.lease_token:
        task = leases.existing_task(tx, caller.agent, arguments.id)
        run, generation = leases.identify(tx, caller.agent, arguments.run_id, arguments.lease_token, task.id)
        # Any token of the run repeats a question. Only a working one asks a new one.
        if found is None or (generation >= run.generation and leases.is_live(tx, run)):
            leases.use(tx, run, generation)
        # Naming another project must not lead off the task's route.
        if tx.team.route_of_project(task.project) or not arguments.project:
            arguments = arguments.model_copy(update={"project": task.project})
        on_task = {"task_id": task.id, "task_title": task.title, "run_id": run.id, "run_generation": generation}
        on_task["usual_routes"] = placements.routes_of(tx.conn, task.id)
    return found or asking.create(tx, caller.agent, arguments, fingerprint, **on_task), found is not None


def ask(tx: Tx, caller: Caller, arguments: AskArguments) -> Hold:
    question, repeat = find_or_create(tx, caller, arguments)
    given = arguments.hold_seconds
    if arguments.channel == "form":
        seconds = caller.hold_for(FORM_HOLD if given is None else given)
    else:
        seconds = caller.hold_for(REPEAT_HOLD if given is None else given, LONGEST_REPEAT_HOLD) if repeat else 0
    return waiting.begin(tx, caller, question, seconds, repeat=repeat)


async def wait_for_answer(core: Core, caller: Caller, arguments: WaitArguments) -> QuestionResult:
    def begin(tx: Tx) -> Hold:
        question = asking.own(tx, caller.agent, arguments.question_id)
        return waiting.begin(tx, caller, question, caller.hold_for(arguments.hold_seconds))

    return await waiting.finish(core, caller, await core.write(begin))


async def relay_answer(core: Core, caller: Caller, arguments: RelayArguments) -> QuestionResult:
    def relay(tx: Tx) -> tuple[Receipt, QuestionResult]:
        receipt = asking.relay(tx, caller.agent, arguments)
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
