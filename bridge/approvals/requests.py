"""An approval: a question that is bound to one exact action, and whose Allow is handed out once.

The hooks, `request_permission`, REST, `gate` and `run` all come through `decide`.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from bridge.approvals import abandonment, edits, grants, outcomes, preview, scopes
from bridge.approvals import granted_calls as repeats
from bridge.approvals import kind as permission
from bridge.approvals.arguments import ApprovalArguments, ApprovalResult
from bridge.approvals.preview import Preview
from bridge.core import exact_json
from bridge.core.agents import Agent
from bridge.core.arguments import parse
from bridge.core.signing import hash_secret
from bridge.core.transaction import Core, Tx
from bridge.questions import asking, files, results, routing, waiting
from bridge.questions.arguments import AskArguments
from bridge.questions.waiting import Caller, Hold
from channels.text.plain import exact
from channels.values import Option
from storage.models import Question
from storage.queries import approvals as stored
from storage.queries import questions
from storage.types import Kind, Status

_NOT_THE_CALL = {"hold_seconds", "expires_in_seconds", "call_id", "waiter_id", "withdraw_if_abandoned"}
_GRANT_UNITS = (("hour", 3_600), ("minute", 60), ("second", 1))


@dataclass(frozen=True)
class Request:
    """One call's wish to run an action. All but `agent` and `arguments` is for the hooks."""

    agent: Agent
    arguments: ApprovalArguments
    only: str | None = None  # with this, no call shares the approval unless it has the same
    session_label: str | None = None
    hooked: scopes.Hooked | None = None
    delay: float = 0
    on_asked: Callable[[Tx, Question], None] | None = None  # told of the approval that it has found or made

    @cached_property
    def fingerprint(self) -> str:
        call = self.arguments.model_dump(exclude=_NOT_THE_CALL, exclude_defaults=True)
        has_id = self.arguments.call_id is not None
        return _hash([self.agent.name, "approval", call, self.only, has_id])

    @cached_property
    def scope(self) -> scopes.Scope:
        return scopes.of(self.arguments, self.hooked)

    def draw(self) -> Preview:
        return preview.describe(self.arguments, knows_folder=self.hooked is None or self.hooked.knows_folder)


async def decide(core: Core, caller: Caller, request: Request, seconds: float) -> ApprovalResult:
    """Find or ask the approval, and wait for it. It is `pending` when the time is up, or on a comment."""
    loop = asyncio.get_running_loop()
    until = loop.time() + seconds
    drawn: Preview | None = None
    watched: str | None = None
    while True:
        step = await core.write(_step, caller, request, drawn, watched, max(0, until - loop.time()))
        if step is None:  # drawing can be slow, and a repeat or a granted call needs none
            drawn = await asyncio.to_thread(request.draw)
        elif not isinstance(step, Hold):
            return step
        else:
            result = await waiting.finish(core, caller, step)
            watched = result["questionId"]
            if caller.gone or (result["status"] == Status.PENDING and not results.nobody_reached(result)):
                return outcomes.pending(result)


def _step(
    tx: Tx, caller: Caller, request: Request, drawn: Preview | None, watched: str | None, seconds: float
) -> ApprovalResult | Hold | None:
    """Give the decision, or begin to wait for it. None says that a card must be drawn first."""
    question = _existing(tx, request, watched)
    if question is None and (granted := _granted(tx, request)):
        return granted
    repeat = question is not None and watched is None
    if question is None:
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
        question = asking.cancel(tx, question, outcomes.nobody_reached(hold.result))
    return outcomes.hand_out(tx, question, request.arguments.waiter_id, repeat=repeat)


def _existing(tx: Tx, request: Request, watched: str | None) -> Question | None:
    if request.arguments.call_id is not None:
        question = questions.by_idempotency_key(tx.conn, request.agent.name, _key(request))
        if question and question.fingerprint != request.fingerprint:
            raise repeats.conflict()
        return asking.still_own(request.agent, question)
    # Every call that waited gets a denial. An Allow goes to one of them, and the others ask anew.
    if watched and not permission.allows(question := questions.get(tx.conn, watched)):
        return question
    latest = questions.latest_with_fingerprint(tx.conn, request.fingerprint)
    found = filter(None, [questions.find(tx.conn, watched), latest])
    waiting = (each for each in found if outcomes.is_still_for(tx, each, request.arguments.waiter_id))
    return asking.still_own(request.agent, next(waiting, None))


def _granted(tx: Tx, request: Request) -> ApprovalResult | None:
    given = request.arguments
    if repeated := repeats.of_granted_call(tx, request.agent.name, given, request.fingerprint):
        return repeated
    scope = _grant_scope(tx, request)
    grant = grants.covering(tx, scope) if scope else None
    if grant is None:
        return None
    grants.use(tx, grant, exact(given.tool), exact_json.dumps(given.input))
    repeats.remember_granted_call(tx, grant, given, request.fingerprint)
    return outcomes.by_grant(tx, grant, given.input)


def _grant_scope(tx: Tx, request: Request) -> str | None:
    """Name what a grant would have to be for, if this call can have one."""
    given = request.arguments
    route = routing.choose(tx.team, request.agent, project=given.project, to=given.to).route
    if not (given.session and tx.policy.grant_seconds) or given.irreversible or route.irreversible or route.quorum > 1:
        return None
    where = [request.agent.name, given.session, route.name, given.project, given.to]
    return _hash([*where, request.scope.identity])


def _create(tx: Tx, request: Request, drawn: Preview) -> Question:
    given, scope = request.arguments, _grant_scope(tx, request)
    options = [Option("Allow", permission.ALLOW), Option("Deny", permission.DENY, veto=True)]
    if scope:
        lasts = f"For {_duration(tx.policy.grant_seconds)}, that runs with no card. You can revoke it."
        options.append(Option(request.scope.label, permission.ALLOW_SESSION, lasts))
    whole = [files.store(tx, request.agent, files.Upload.of("action.txt", drawn.whole))["id"]] if drawn.whole else []
    card = given.model_dump(by_alias=True, include={"project", "to", "irreversible", "expires_in_seconds"})
    card |= {"question": drawn.question, "context": drawn.context, "session": request.session_label or given.session}
    unchecked = {"attachments": [*whole, *given.attachments], "idempotency_key": given.call_id and _key(request)}
    has_quorum = routing.choose(tx.team, request.agent, project=given.project, to=given.to).route.quorum > 1
    question = asking.create(
        tx,
        request.agent,
        parse(AskArguments, card).model_copy(update=unchecked),
        request.fingerprint,
        kind=Kind.PERMISSION,
        options=options,
        form=edits.fields_of(given.input) if given.editable and not has_quorum else (),
        delay=request.delay,
    )
    stored.add(
        tx.conn,
        question_id=question.id,
        tool=exact(given.tool),
        input=exact_json.dumps(given.input),
        ends_if_abandoned=given.withdraw_if_abandoned,
    )
    if scope:
        stored.add_grant(tx.conn, question_id=question.id, scope=scope, covers=request.scope.covers)
    return question


def _key(request: Request) -> str:
    return f"\napproval {request.arguments.call_id}"  # no idempotencyKey can begin so


def _hash(parts: list[object]) -> str:
    return hash_secret(exact_json.dumps(parts, sort_keys=True))


def _duration(seconds: float) -> str:
    unit, size = next((each for each in _GRANT_UNITS if seconds % each[1] == 0), _GRANT_UNITS[-1])
    return f"{seconds / size:g} {unit}{'s' * (seconds != size)}"
