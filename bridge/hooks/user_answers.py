"""Waiting for all the questions of one AskUserQuestion call. A comment on any of them interrupts the wait."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace

from bridge.approvals import denials, interruptions
from bridge.core import agents
from bridge.core.transaction import Core, Tx
from bridge.hooks.user_questions import Call
from bridge.questions import results, waiting
from bridge.questions.shapes import QuestionResult
from bridge.questions.waiting import Caller, Hold
from storage.models import Question
from storage.queries import questions as stored
from storage.types import Status


@dataclass(frozen=True, slots=True)
class Ending:
    """How the questions stand when the wait is over."""

    results: list[QuestionResult]
    denial: str | None = None  # why one of them will get no answer
    is_interrupted: bool = False


async def wait(core: Core, caller: Caller, call: Call, known: Mapping[str, int], seconds: float) -> Ending:
    """Wait for the questions whose ids are in `known`, which says how many comments the model has had on each."""
    clock = asyncio.get_running_loop().time
    until = clock() + seconds
    while True:
        is_cut_short = caller.gone or core.signals.closing
        left = 0 if is_cut_short else max(0, until - clock())
        step = await agents.write_call(core, caller.agent, None, _step, caller, call, known, left)
        if isinstance(step, Ending):
            return step
        await _until_any_ends(core, caller, step)


def _step(tx: Tx, caller: Caller, call: Call, known: Mapping[str, int], seconds: float) -> Ending | list[Hold]:
    asked = [stored.get(tx.conn, question_id) for question_id in known]
    looks = [results.return_to_agent(tx, question, known=known[question.id]) for question in asked]
    for question, result in zip(asked, looks, strict=True):
        if denial := _why_no_answer(tx, question, result):
            return Ending(looks, denial)
    if any(interruptions.is_called_for(result["comments"]) for result in looks):
        for index, question in enumerate(asked):
            interruptions.interrupt(tx, question, call.repeat_key(index), call.waiter_id, known[question.id])
        return Ending(looks, is_interrupted=True)
    still_open = [question for question in asked if question.closed_at is None]
    if not still_open or not seconds:
        return Ending(looks)
    return [waiting.begin(tx, caller, question, seconds) for question in still_open]


def _why_no_answer(tx: Tx, question: Question, result: QuestionResult) -> str | None:
    if result["answer"]:
        return None
    if result["status"] != Status.PENDING:
        return denials.why_denied(tx, question, result)
    if results.nobody_reached(result):
        return denials.nobody_reached(result)
    return None


async def _until_any_ends(core: Core, caller: Caller, holds: list[Hold]) -> None:
    callers = [caller, *(replace(caller, progress=None) for _ in holds[1:])]  # one call has one line of progress
    waits = [asyncio.create_task(waiting.finish(core, *each)) for each in zip(callers, holds, strict=True)]
    try:
        ended, _ = await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for each in waits:
            each.cancel()
        await asyncio.gather(*waits, return_exceptions=True)
    for each in ended:
        each.result()
