"""The task and decision tools, each one transaction."""

from bridge.core import decisions, memory, reviews, tasks
from bridge.core.context import Core
from bridge.core.results import Result
from bridge.core.task_arguments import (
    CompleteArguments,
    ContextArguments,
    DecisionArguments,
    ProgressArguments,
    StartArguments,
    WorkArguments,
)
from bridge.core.waiting import Caller


async def start_task(core: Core, caller: Caller, arguments: StartArguments) -> Result:
    return await core.write(tasks.start_task, caller.agent, arguments)


async def report_progress(core: Core, caller: Caller, arguments: ProgressArguments) -> Result:
    return await core.write(tasks.report_progress, caller.agent, arguments)


async def complete_task(core: Core, caller: Caller, arguments: CompleteArguments) -> Result:
    return await core.write(reviews.complete_task, caller.agent, arguments)


async def get_my_work(core: Core, caller: Caller, arguments: WorkArguments) -> Result:
    return await core.read(tasks.get_my_work, caller.agent, arguments)


async def record_decision(core: Core, caller: Caller, arguments: DecisionArguments) -> Result:
    return await core.write(reviews.relay_verdict if arguments.decision else decisions.record, caller.agent, arguments)


async def get_context(core: Core, caller: Caller, arguments: ContextArguments) -> Result:
    return await core.read(memory.get_context, caller.agent, arguments)
