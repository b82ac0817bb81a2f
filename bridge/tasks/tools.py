"""The task and decision tools, each one transaction."""

from bridge.core.transaction import Core
from bridge.decisions import records
from bridge.questions.results import Result
from bridge.questions.waiting import Caller
from bridge.tasks import get_context as context
from bridge.tasks import reviews, tasks
from bridge.tasks.arguments import (
    CompleteArguments,
    ContextArguments,
    DecisionArguments,
    ProgressArguments,
    StartArguments,
    WorkArguments,
)


async def start_task(core: Core, caller: Caller, arguments: StartArguments) -> Result:
    return await core.write(tasks.start_task, caller.agent, arguments)


async def report_progress(core: Core, caller: Caller, arguments: ProgressArguments) -> Result:
    return await core.write(tasks.report_progress, caller.agent, arguments)


async def complete_task(core: Core, caller: Caller, arguments: CompleteArguments) -> Result:
    return await core.write(reviews.complete_task, caller.agent, arguments)


async def get_my_work(core: Core, caller: Caller, arguments: WorkArguments) -> Result:
    return await core.read(tasks.get_my_work, caller.agent, arguments)


async def record_decision(core: Core, caller: Caller, arguments: DecisionArguments) -> Result:
    return await core.write(reviews.relay_verdict if arguments.decision else records.record, caller.agent, arguments)


async def get_context(core: Core, caller: Caller, arguments: ContextArguments) -> Result:
    return await core.read(context.get_context, caller.agent, arguments)
