"""Requesting approval for one exact action.

The hooks, `request_permission`, REST, `gate` and `run` all come through `request_approval`.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from bridge.approvals import (
    abandonment,
    denials,
    edits,
    granted_calls,
    grants,
    identity,
    interruptions,
    options,
    outcomes,
    outliving,
    preview,
    scopes,
)
from bridge.approvals.arguments import ApprovalArguments, ApprovalResult
from bridge.approvals.identity import Identity
from bridge.approvals.preview import Preview
from bridge.core import exact_json
from bridge.core.agents import Agent
from bridge.core.arguments import parse
from bridge.core.team import Route
from bridge.core.transaction import Core, Tx
from bridge.questions import askers, asking, files, results, routing, waiting
from bridge.questions.arguments import AskArguments
from bridge.questions.shapes import QuestionResult
from bridge.questions.waiting import Caller, Hold
from channels.text.plain import escape_invisible
from channels.values import Option
from storage.models import Question
from storage.queries import approvals as stored
from storage.types import Kind, Status


@dataclass(frozen=True)
class Request:
    """One call's wish to run an action. All but `agent` and `arguments` is for the hooks."""

    agent: Agent
    arguments: ApprovalArguments
    dedupe_key: str | None = None  # goes into the fingerprint, so that only a call with the same key shares the card
    session_label: str | None = None
    hooked: scopes.Hooked | None = None
    is_own_shell: bool = False  # the tool is the agent program's own shell
    delay: float = 0
    on_asked: Callable[[Tx, Question], None] | None = None  # told of the approval that it has found or made

    @cached_property
    def identity(self) -> Identity:
        return Identity.of(self.agent, self.arguments, self.dedupe_key, is_own_shell=self.is_own_shell)

    @cached_property
    def scope(self) -> scopes.Scope:
        return scopes.of(self.arguments, self.hooked)

    def draw(self) -> Preview:
        return preview.describe(self.arguments, knows_folder=self.hooked is None or self.hooked.knows_folder)


class _Watched(NamedTuple):
    """The approval that a request waits for."""

    id: str
    comments_known: int  # how many its caller had before this request


class _Wait(NamedTuple):
    hold: Hold
    watched: _Watched


async def request_approval(core: Core, caller: Caller, request: Request, seconds: float) -> ApprovalResult:
    """Find or ask the approval, and wait for it. It is `pending` when the time is up, or on a comment.

    Where a model waits, a person's comment makes it `interrupted` too, and an automatic one does not end the wait.
    """
    loop = asyncio.get_running_loop()
    until = loop.time() + seconds
    drawn: Preview | None = None
    watched: _Watched | None = None
    while True:
        step = await core.write(_step, caller, request, drawn, watched, max(0, until - loop.time()))
        if step is None:  # drawing can be slow, and a repeat or a granted call needs none
            drawn = await asyncio.to_thread(request.draw)
            continue
        if not isinstance(step, _Wait):
            return step
        watched = step.watched
        result = await waiting.finish(core, caller, step.hold)
        is_still_open = result["status"] == Status.PENDING and not results.nobody_reached(result)
        has_comment_for_model = request.identity.repeat_key is not None and results.has_new_comment(result)
        if caller.gone or (is_still_open and not has_comment_for_model):
            return outcomes.pending(_with_comments_new(result, watched.comments_known))
        if is_still_open:
            await asyncio.sleep(0)  # the wait that has ended releases the question first, or it would undo the next


def _with_comments_new(result: QuestionResult, known: int) -> QuestionResult:
    """Mark as new the comments that have come during a request, though an earlier look of its own has had them."""
    for comment in result["comments"][known:]:
        comment["new"] = True
    return result


def _step(
    tx: Tx, caller: Caller, request: Request, drawn: Preview | None, watched: _Watched | None, seconds: float
) -> ApprovalResult | _Wait | None:
    """Give the result, or begin to wait for it. None says that a card must be drawn first."""
    askers.admit(tx, request.agent)
    question = _find(tx, request, watched)
    repeat = question is not None and watched is None
    if question is None:
        if granted := _by_grant(tx, request):
            return granted
        if drawn is None:
            return None
        question = _create(tx, request, drawn)
        watched = _Watched(question.id, 0)
    if watched is None or watched.id != question.id:
        watched = _Watched(question.id, interruptions.begin_wait(tx, question, request.identity.waiter_id))
    known = watched.comments_known
    if request.on_asked:
        request.on_asked(tx, question)
    if interrupted := _interrupt(tx, request, question, known, repeat=repeat):
        return interrupted
    if question.closed_at is None:
        if request.arguments.withdraw_if_abandoned:
            abandonment.caller_seen(tx, question)
        hold = waiting.begin(tx, caller, question, seconds, repeat=repeat)
        if not results.nobody_reached(hold.result):
            return _Wait(hold, watched)
        stored.update(tx.conn, question.id, nobody_reached=True)
        question = asking.cancel(tx, question, denials.nobody_reached(hold.result))
    return outcomes.hand_out(tx, question, request.identity.waiter_id, repeat=repeat, known=known)


def _find(tx: Tx, request: Request, watched: _Watched | None) -> Question | None:
    if own := identity.find(tx, request.agent, request.identity, watched.id if watched else None):
        return own
    repeated = identity.take_over(tx, request.agent, request.identity)
    if repeated:
        stored.update(tx.conn, repeated.id, ends_if_abandoned=request.arguments.withdraw_if_abandoned)
        return outliving.wait_again(tx, repeated)
    return None


def _interrupt(tx: Tx, request: Request, question: Question, known: int, *, repeat: bool) -> ApprovalResult | None:
    """End a model's wait, if it has a comment to read. An Allow has no room for one, and is kept for the repeat."""
    key = request.identity.repeat_key
    if key is None:
        return None
    has_comment = interruptions.is_called_for(results.comments_of(tx, question, known))
    if question.closed_at is None:
        is_due = has_comment or request.arguments.interrupt
    else:
        is_due = has_comment and options.allows(question) and grants.has_unclaimed_allow(tx, question)
    if not is_due:
        return None
    interruptions.interrupt(tx, question, key, request.identity.waiter_id, known)
    if question.idempotency_key:  # the model has gone on from this callId, so an Allow cannot wait for it for ever
        stored.update(tx.conn, question.id, ends_if_abandoned=True)
    return outcomes.interrupted(results.return_to_agent(tx, question, repeat=repeat, known=known))


def _by_grant(tx: Tx, request: Request) -> ApprovalResult | None:
    if repeated := granted_calls.as_repeat(tx, request.agent, request.arguments, request.identity):
        return repeated
    scope = _grant_scope(tx, request)
    if scope is None:
        return None
    if stopped := granted_calls.stop_for_comment(tx, scope):
        return stopped
    if grant := grants.covering(tx, scope):
        return granted_calls.allow(tx, grant, request.arguments, request.identity)
    return None


def _route_of(tx: Tx, request: Request) -> Route:
    return routing.choose(tx.team, request.agent, project=request.arguments.project, to=request.arguments.to).route


def _grant_scope(tx: Tx, request: Request) -> str | None:
    """Name what a grant would have to be for, if this call can have one."""
    given = request.arguments
    route = _route_of(tx, request)
    needs_a_person = given.irreversible or route.irreversible or route.quorum > 1
    if needs_a_person or not given.session or not tx.policy.grant_seconds:
        return None
    where = [request.agent.name, given.session, route.name, given.project, given.to]
    return identity.hash_of([*where, request.scope.key])


def _create(tx: Tx, request: Request, drawn: Preview) -> Question:
    given = request.arguments
    scope = _grant_scope(tx, request)
    offered = [Option("Allow", options.ALLOW), Option("Deny", options.DENY, veto=True)]
    if scope:
        lasts = f"For {_duration(tx.policy.grant_seconds)}, that runs with no card. You can revoke it."
        offered.append(Option(request.scope.label, options.ALLOW_SESSION, lasts))
    is_editable = given.editable and _route_of(tx, request).quorum == 1
    question = asking.create(
        tx,
        request.agent,
        _as_question(tx, request, drawn),
        request.identity.fingerprint,
        kind=Kind.APPROVAL,
        options=offered,
        form=edits.fields_of(given.input) if is_editable else (),
        delay=request.delay,
    )
    stored.add(
        tx.conn,
        question_id=question.id,
        tool=escape_invisible(given.tool),
        input=exact_json.dumps(given.input),
        ends_if_abandoned=given.withdraw_if_abandoned,
    )
    if scope:
        stored.add_grant(tx.conn, question_id=question.id, scope=scope, covers=request.scope.covers)
    return question


def _as_question(tx: Tx, request: Request, drawn: Preview) -> AskArguments:
    given = request.arguments
    attachments = list(given.attachments)
    if drawn.whole:
        whole = files.store(tx, request.agent, files.Upload.of("action.txt", drawn.whole))
        attachments.insert(0, whole["id"])
    card = given.model_dump(by_alias=True, include={"project", "to", "irreversible", "expires_in_seconds"})
    card |= {"question": drawn.question, "context": drawn.context, "session": request.session_label or given.session}
    beyond_an_agents_limits = {"attachments": attachments, "idempotency_key": request.identity.idempotency_key}
    return parse(AskArguments, card).model_copy(update=beyond_an_agents_limits)


def _duration(seconds: float) -> str:
    if seconds % 3_600 == 0:
        return _counted(seconds / 3_600, "hour")
    if seconds % 60 == 0:
        return _counted(seconds / 60, "minute")
    return _counted(seconds, "second")


def _counted(count: float, unit: str) -> str:
    if count == 1:
        return f"1 {unit}"
    return f"{count:g} {unit}s"
