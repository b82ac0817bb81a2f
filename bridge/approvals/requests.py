"""Requesting approval for one exact action.

The hooks, `request_permission`, REST, `gate` and `run` all come through `request_approval`.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from bridge.approvals import (
    abandonment,
    denials,
    edits,
    granted_calls,
    grants,
    identity,
    options,
    outcomes,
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
from bridge.questions import asking, files, results, routing, waiting
from bridge.questions.arguments import AskArguments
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
    delay: float = 0
    on_asked: Callable[[Tx, Question], None] | None = None  # told of the approval that it has found or made

    @cached_property
    def identity(self) -> Identity:
        return Identity.of(self.agent, self.arguments, self.dedupe_key)

    @cached_property
    def scope(self) -> scopes.Scope:
        return scopes.of(self.arguments, self.hooked)

    def draw(self) -> Preview:
        return preview.describe(self.arguments, knows_folder=self.hooked is None or self.hooked.knows_folder)


async def request_approval(core: Core, caller: Caller, request: Request, seconds: float) -> ApprovalResult:
    """Find or ask the approval, and wait for it. It is `pending` when the time is up, or on a comment."""
    loop = asyncio.get_running_loop()
    until = loop.time() + seconds
    drawn: Preview | None = None
    watched_id: str | None = None
    while True:
        step = await core.write(_step, caller, request, drawn, watched_id, max(0, until - loop.time()))
        if step is None:  # drawing can be slow, and a repeat or a granted call needs none
            drawn = await asyncio.to_thread(request.draw)
            continue
        if not isinstance(step, Hold):
            return step
        result = await waiting.finish(core, caller, step)
        watched_id = result["questionId"]
        is_still_open = result["status"] == Status.PENDING and not results.nobody_reached(result)
        if is_still_open or caller.gone:
            return outcomes.pending(result)


def _step(
    tx: Tx, caller: Caller, request: Request, drawn: Preview | None, watched_id: str | None, seconds: float
) -> ApprovalResult | Hold | None:
    """Give the result, or begin to wait for it. None says that a card must be drawn first."""
    question = identity.find(tx, request.agent, request.identity, watched_id)
    repeat = question is not None and watched_id is None
    if question is None:
        if granted := _by_grant(tx, request):
            return granted
        if drawn is None:
            return None
        question = _create(tx, request, drawn)
    if request.on_asked:
        request.on_asked(tx, question)
    if question.closed_at is None:
        if request.arguments.withdraw_if_abandoned:
            abandonment.caller_seen(tx, question)
        hold = waiting.begin(tx, caller, question, seconds, repeat=repeat)
        if not results.nobody_reached(hold.result):
            return hold
        stored.update(tx.conn, question.id, nobody_reached=True)
        question = asking.cancel(tx, question, denials.nobody_reached(hold.result))
    return outcomes.hand_out(tx, question, request.identity.waiter_id, repeat=repeat)


def _by_grant(tx: Tx, request: Request) -> ApprovalResult | None:
    if repeated := granted_calls.as_repeat(tx, request.agent, request.arguments, request.identity):
        return repeated
    scope = _grant_scope(tx, request)
    if scope and (grant := grants.covering(tx, scope)):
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
