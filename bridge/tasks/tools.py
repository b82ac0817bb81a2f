"""The task and decision tools, each one transaction."""

from bridge.core import agents
from bridge.core.transaction import Core
from bridge.decisions import records
from bridge.decisions.arguments import DecisionArguments
from bridge.decisions.records import Recorded
from bridge.questions.waiting import Caller
from bridge.tasks import get_context as context
from bridge.tasks import reviews, tasks
from bridge.tasks.arguments import (
    CompleteArguments,
    ContextArguments,
    ProgressArguments,
    StartArguments,
    WorkArguments,
)
from bridge.tasks.shapes import Context, MyWork, Renewed, Reviewed, Started


async def start_task(core: Core, caller: Caller, arguments: StartArguments) -> Started:
    return await agents.write_call(core, caller.agent, None, tasks.start_task, caller.agent, arguments)


async def report_progress(core: Core, caller: Caller, arguments: ProgressArguments) -> Renewed:
    return await agents.write_call(core, caller.agent, None, tasks.report_progress, caller.agent, arguments)


async def complete_task(core: Core, caller: Caller, arguments: CompleteArguments) -> Reviewed:
    return await agents.write_call(core, caller.agent, None, reviews.complete_task, caller.agent, arguments)


async def get_my_work(core: Core, caller: Caller, arguments: WorkArguments) -> MyWork:
    work = await core.read(tasks.get_my_work, caller.agent, arguments)
    # Only a question that cannot be relayed can be irreversible.
    unseen = [each["questionId"] for each in work["answers"] if not (each["firstReturnedAt"] or each["relayAllowed"])]
    if unseen:
        await agents.write_call(core, caller.agent, None, tasks.note_irreversible_as_seen, unseen)
    return work


async def record_decision(core: Core, caller: Caller, arguments: DecisionArguments) -> Reviewed | Recorded:
    if arguments.decision:
        return await agents.write_call(core, caller.agent, None, reviews.relay_verdict, caller.agent, arguments)
    return await agents.write_call(core, caller.agent, None, records.record, caller.agent, arguments)


async def get_context(core: Core, caller: Caller, arguments: ContextArguments) -> Context:
    return await core.read(context.get_context, caller.agent, arguments)
