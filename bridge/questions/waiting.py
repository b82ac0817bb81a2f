"""Holding a call: register, read, then wait. A held call only watches a row, and consumes nothing."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from bridge.core import agents, events
from bridge.core.agents import Agent
from bridge.core.errors import Refusal
from bridge.core.event_types.questions import Parked
from bridge.core.signals import Watch
from bridge.core.transaction import Core, Tx
from bridge.questions import results
from bridge.questions.shapes import QuestionResult
from bridge.questions.views import is_wanted
from storage.engine.database import StorageError
from storage.models import Question
from storage.queries import questions
from storage.types import Status

PROGRESS_SECONDS = 10
LONGEST_HOLD = 3_600
UNBROKEN_SECONDS = 10  # a wait that begins so soon after another ran out goes on with it
_RESTARTING = (
    "askbridge is restarting, so this wait ended early. The question is still open. Repeat the same call in a few "
    "seconds: it sends nothing new, and goes on waiting."
)


@dataclass(slots=True, eq=False)
class Caller:
    """One call of one agent."""

    agent: Agent
    tool: str
    progress: Callable[[float, str], Awaitable[None]] | None = None
    gone: bool = False
    watch: Watch | None = None

    def hold_for(self, seconds: float, most: float = LONGEST_HOLD) -> float:
        """Cut a wait to what the server and this agent's key allow."""
        if self.agent.max_hold is not None:
            seconds = min(seconds, self.agent.max_hold)
        return min(seconds, most, LONGEST_HOLD)

    def give_up(self) -> None:
        """End the wait of a client that has stopped listening, so that no outcome counts as returned to it."""
        self.gone = True
        if self.watch:
            self.watch.wake()


@dataclass(slots=True)
class Hold:
    """A call's first look at its question, and how long it may wait."""

    result: QuestionResult
    prompt: str
    seconds: float = 0
    version: int = 0  # the question's, when it began


def begin(tx: Tx, caller: Caller, question: Question, seconds: float, *, repeat: bool = False) -> Hold:
    hold = Hold(results.return_to_agent(tx, question, repeat=repeat), question.question)
    is_over = not is_wanted(tx, question)  # a reply to a notice can be waited for
    if seconds <= 0 or is_over or results.has_new_comment(hold.result) or results.nobody_reached(hold.result):
        return hold
    hold.seconds, hold.version = seconds, question.version
    questions.update(tx.conn, question.id, held_until=max(question.held_until or 0, tx.now + seconds))
    if tx.now - (question.wait_ended_at or 0) <= UNBROKEN_SECONDS:
        tx.topics.add(events.ANY_QUESTION_TOPIC)
    else:
        events.record(tx, question, Parked(tool=caller.tool, prompt=question.question, hold_seconds=seconds))
    return hold


async def finish(core: Core, caller: Caller, hold: Hold) -> QuestionResult:
    """Wait until the question closes, gets a comment or has reached nobody, or until the time is up."""
    if not hold.seconds:
        return hold.result
    clock = asyncio.get_running_loop().time
    ends_at = clock() + hold.seconds
    question_id = hold.result["questionId"]
    with core.signals.watch(question_id, caller.agent.key_hash) as caller.watch:
        try:
            await _wait_for_news(core, caller, caller.watch, hold)
        except StorageError:
            pass  # the question is safe, and pending is still the truth as far as anyone can tell
        finally:
            left_early = hold.result["status"] == Status.PENDING and clock() < ends_at
            is_last_call = len(core.signals.watches[question_id]) == 1
            if left_early and is_last_call and not core.signals.closing:
                core.in_background(_release(core, question_id))
    if core.signals.closing and hold.result["status"] == Status.PENDING:
        return {**hold.result, "restarting": True, "next": _RESTARTING}
    return hold.result


async def _wait_for_news(core: Core, caller: Caller, watch: Watch, hold: Hold) -> None:
    """Look at the question whenever it has changed, and keep the latest result in `hold`."""
    clock = asyncio.get_running_loop().time
    started = clock()
    next_beat = 0.0
    first = hold.result
    question_id = first["questionId"]
    # Something may have happened between the first look and registering.
    has_changed = await core.read_at_once(lambda tx: questions.has_moved_on(tx.conn, question_id, hold.version))
    while not watch.result:
        if core.signals.closing or caller.gone:
            return
        waited = clock() - started
        ran_out = waited >= hold.seconds
        if has_changed or ran_out:
            scope = questions.about(question_id)
            hold.result = await core.write_about(scope, _look, caller.agent, first, ran_out=ran_out)
            if ran_out or _is_news(hold.result, first):
                return
        if caller.progress and waited >= next_beat:
            next_beat = waited + PROGRESS_SECONDS  # beats missed in a stall are skipped: progress must rise
            await caller.progress(waited, hold.prompt)
        until = min(hold.seconds, next_beat) if caller.progress else hold.seconds
        has_changed = await watch.wait(until - (clock() - started))
    hold.result = watch.result | {"repeat": first["repeat"]}


def hand_to_held_calls(core: Core, tx: Tx, question_id: str) -> None:
    """Return an outcome to a call that this process holds, in the commit that stores it and not in a second one."""
    if question_id in core.signals.watches:
        question = questions.get(tx.conn, question_id)
        results.read_ahead(tx, question)
        key_hashes = {watch.key_hash for watch in core.signals.watches.get(question_id, ())}
        if key_hashes and not any(agents.is_revoked(tx, question.agent, each) for each in key_hashes):
            tx.after_commit.append(partial(core.signals.hand, question_id, results.return_to_agent(tx, question)))


def _is_news(result: QuestionResult, first: QuestionResult) -> bool:
    return result["status"] != first["status"] or results.has_new_comment(result) or results.nobody_reached(result)


def _look(tx: Tx, agent: Agent, first: QuestionResult, *, ran_out: bool) -> QuestionResult:
    question_id = first["questionId"]
    if ran_out:
        questions.update(tx.conn, question_id, wait_ended_at=tx.now)
    question = questions.get(tx.conn, question_id)
    if agents.is_revoked(tx, agent.name, agent.key_hash):
        raise Refusal("unauthorized", "This agent was revoked while it waited, so it gets no answer.")
    return results.return_to_agent(tx, question, repeat=first["repeat"], known=len(first["comments"]))


async def _release(core: Core, question_id: str) -> None:
    def release(tx: Tx) -> None:
        questions.update(tx.conn, question_id, held_until=None)
        tx.topics.add(events.ANY_QUESTION_TOPIC)

    await core.write_about(questions.about(question_id), release)
