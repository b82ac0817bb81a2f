"""Requesting approval for one exact action.

The hooks, `request_permission`, REST, `gate` and `run` all come through `request_approval`.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import Connection

from bridge.approvals import (
    abandonment,
    denials,
    edits,
    identity,
    interruptions,
    new_rules,
    options,
    outcomes,
    outliving,
    preview,
    recorded,
    reports,
    ruling,
    scopes,
)
from bridge.approvals.arguments import ApprovalArguments, ApprovalResult, ReportArguments, RuleResult
from bridge.approvals.granting import granted_calls, grants, waiting_calls
from bridge.approvals.granting.grant_offers import Grantable
from bridge.approvals.identity import Identity
from bridge.approvals.preview import Preview
from bridge.approvals.ruling import Ruling
from bridge.core import agents, exact_json
from bridge.core.agents import Agent
from bridge.core.arguments import parse
from bridge.core.transaction import Core, Tx
from bridge.questions import askers, asking, closing, files, next_steps, results, starters, waiting
from bridge.questions.arguments import AskArguments
from bridge.questions.replies import new_starters
from bridge.questions.shapes import QuestionResult
from bridge.questions.waiting import Caller, Hold
from channels.text.plain import escape_invisible
from channels.values import Option
from storage.engine.scope import Scope
from storage.models import Question
from storage.queries import approvals as stored
from storage.queries import locks, questions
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
    shortage: str | None  # who is away, if it cannot be allowed without them


async def request_approval(core: Core, caller: Caller, request: Request, seconds: float) -> ApprovalResult | RuleResult:
    """Let the rules decide, or else find or ask the approval and wait for it.

    It is `pending` when the time is up, or on a comment. Where a model waits, a person's comment makes it
    `interrupted` too, and an automatic one does not end the wait.
    """
    loop = asyncio.get_running_loop()
    until = loop.time() + seconds
    drawn: Preview | None = None
    watched: _Watched | None = None
    while True:
        left = max(0, until - loop.time())
        step = await agents.write_call(
            core, request.agent, _scope_of(request, watched), _step, caller, request, drawn, watched, left
        )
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
            return outcomes.pending(_with_comments_new(result, watched.comments_known), step.shortage)
        if is_still_open:
            await asyncio.sleep(0)  # the wait that has ended releases the question first, or it would undo the next


def _scope_of(request: Request, watched: _Watched | None) -> Scope:
    agent, named = request.agent.name, request.identity

    def read(conn: Connection) -> None:
        questions.read_ahead_for_ask(conn, agent, named.fingerprint, named.idempotency_key)
        if watched:
            questions.read_ahead(conn, watched.id)
            stored.read_ahead(conn, watched.id)

    return locks.agent(agent).reading_ahead(read)


def _with_comments_new(result: QuestionResult, known: int) -> QuestionResult:
    """Mark as new the comments that have come during a request, though an earlier look of its own has had them."""
    for comment in result["comments"][known:]:
        comment["new"] = True
    return result


def _step(
    tx: Tx, caller: Caller, request: Request, drawn: Preview | None, watched: _Watched | None, seconds: float
) -> ApprovalResult | RuleResult | _Wait | None:
    """Give the result, or begin to wait for it. None says that a card must be drawn first."""
    askers.admit(tx, request.agent)
    question = _find(tx, request, watched)
    if question and new_starters.follow_key(tx, question).version != question.version:
        question = _find(tx, request, watched)
    if question and (own := _denied_as_own(tx, request, question)):
        return own
    ruled_now = _ruled_again(tx, request, question) if question else None
    if question and ruled_now:
        if ruled_now.verdict.decision == "deny":
            return _deny_since(tx, question, ruled_now)
        if new_rules.withdraw_card(tx, question, ruled_now):
            question = ruled_now = None
    repeat = question is not None and watched is None
    if question is None:
        ruled = ruling.rule_on(tx, request.agent, request.arguments, request.hooked)
        if ruled.verdict.decision == "deny":
            return ruling.deny(tx, ruled)
        started_by = starters.of_call(tx, request.agent.name, ruled.routed.route, request.arguments.requested_by)
        grantable = Grantable.of(tx, request.arguments, request.scope, ruled, started_by)
        if decided := _with_no_card(tx, request, ruled, grantable):
            return decided
        if drawn is None:
            return None
        question = _create(tx, request, drawn, ruled, grantable)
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
            return _Wait(hold, watched, next_steps.shortage(tx, question))
        stored.update(tx.conn, question.id, nobody_reached=True)
        question = closing.withdraw(tx, question, denials.nobody_reached(hold.result))
    elif why := _why_ask_anew(tx, request, question, ruled_now):
        waiting_calls.take_back(tx, question, why)
        return _step(tx, caller, request, drawn, None, seconds)
    result = outcomes.hand_out(tx, question, request.identity.waiter_id, repeat=repeat, known=known)
    return _edit_denied(tx, request, question, result) or result


def _denied_as_own(tx: Tx, request: Request, question: Question) -> ApprovalResult | None:
    """Deny a call whose Allow was given by someone who has since come to count as its starter."""
    giver = starters.own_answerer(tx, question, request.arguments.requested_by) if options.allows(question) else None
    if giver is None:
        return None
    grants.take_back_if_unclaimed(tx, question, f"{giver} gave the Allow, and now counts as having started the call.")
    return outcomes.own_allow(tx, questions.get(tx.conn, question.id), giver, request.identity.waiter_id)


def _ruled_again(tx: Tx, request: Request, question: Question) -> Ruling | None:
    """Judge a call that was asked about by the rules as they are now, if there are any and it may still run."""
    may_run = question.closed_at is None or options.allows(question)
    if not (may_run and tx.team.rules):
        return None
    return ruling.rule_on(tx, request.agent, request.arguments, request.hooked, asked=question)


def _deny_since(tx: Tx, question: Question, ruled: Ruling) -> RuleResult:
    """Deny a call by a rule that has come since a person was asked, whether or not they have allowed it."""
    if question.closed_at is None:
        closing.withdraw(tx, question, "A rule now denies this call, and nothing ran.")
    grants.take_back_if_unclaimed(tx, question, "A rule now denies it.")
    return ruling.deny(tx, ruled)


def _why_ask_anew(tx: Tx, request: Request, question: Question, ruled: Ruling | None) -> str | None:
    """Say why an Allow that no call has taken is not enough any more."""
    if ruled and new_rules.has_moved_allow(tx, question, ruled):
        return new_rules.MOVED
    call = (request.agent, request.arguments, request.hooked)
    if waiting_calls.has_wider_allow(tx, question) and not waiting_calls.admit(tx, question, *call):
        return "The grant no longer covers it, so it is asked about again."
    return None


def _edit_denied(tx: Tx, request: Request, question: Question, result: ApprovalResult) -> RuleResult | None:
    """Deny a call that a person has edited into one which a rule denies, or which other people must allow."""
    if result["decision"] != "allow" or not (question.outcome and question.outcome.get("edited")):
        return None
    edited = request.arguments.model_copy(update={"input": result["input"]})
    ruled = ruling.rule_on(tx, request.agent, edited, request.hooked, asked=question)
    if ruled.verdict.decision == "deny" or ruled.is_for_others_than(question):
        assert ruled.verdict.rule
        detail = f"As edited, it falls under the rule “{ruled.verdict.rule.name}”."
        reports.report(tx, question, ReportArguments(outcome="not_made", detail=detail))
        return ruling.deny_edit(tx, ruled, result["message"])
    if route := ruling.guarded_route_of(tx, request.agent, edited, request.hooked, question):
        detail = f"As edited, it belongs to the route {route.name}."
        reports.report(tx, question, ReportArguments(outcome="not_made", detail=detail))
        return ruling.deny_edit_out_of_rule(question.rules["by_rule"], route, result["message"])
    return None


def _find(tx: Tx, request: Request, watched: _Watched | None) -> Question | None:
    if watched and new_rules.has_withdrawn(tx, watched.id):
        watched = None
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


def _with_no_card(
    tx: Tx, request: Request, ruled: Ruling, grantable: Grantable | None
) -> ApprovalResult | RuleResult | None:
    """Give the result of a call that a rule or a grant allows, or has allowed before under its callId."""
    if allowed_before := ruling.as_repeat(tx, ruled, request.identity):
        return allowed_before
    if granted_before := granted_calls.as_repeat(tx, request.agent, request.arguments, request.identity):
        return granted_before
    if ruled.verdict.decision == "allow":
        return ruling.allow(tx, ruled, request.identity)
    if grantable is None:
        return None
    for scope in grantable.all_scopes:
        if stopped := granted_calls.stop_for_comment(tx, scope):
            return stopped
    if grant := grantable.whole_grant():
        return granted_calls.allow(tx, [grant], request.arguments, request.identity)
    if covering := grantable.preset_grants():
        ruling.count_allowing(tx, ruled)
        return granted_calls.allow(tx, covering, request.arguments, request.identity)
    return None


def _create(tx: Tx, request: Request, drawn: Preview, ruled: Ruling, grantable: Grantable | None) -> Question:
    given = request.arguments
    own = grantable.own_offer() if grantable else None
    wider = grantable.wider_offer() if grantable else None
    offered = [Option("Allow", options.ALLOW), Option("Deny", options.DENY, veto=True)]
    offered += [offer.option for offer in (own, wider) if offer]
    if why := ruling.why_asked(ruled.verdict):
        drawn = drawn._replace(context=f"{drawn.context}\n\n{why}")
    is_editable = given.editable and ruled.routed.route.quorum == 1
    question = asking.create(
        tx,
        request.agent,
        _as_question(tx, request, drawn),
        request.identity.fingerprint,
        kind=Kind.APPROVAL,
        options=offered,
        form=edits.fields_of(given.input) if is_editable else (),
        delay=request.delay,
        routed=ruled.routed,
        call=recorded.call_of(given),
    )
    stored.add(
        tx.conn,
        question_id=question.id,
        tool=escape_invisible(given.tool),
        input=exact_json.dumps(given.input),
        ends_if_abandoned=given.withdraw_if_abandoned,
        circumstances=ruling.circumstances_of(ruled.call),
    )
    if own:
        stored.add_grant(tx.conn, question_id=question.id, scope=own.scope, covers=own.covers)
    if wider:
        stored.change_grant(tx.conn, question.id, wider_scope=wider.scope, wider_covers=wider.covers)
    if ruled.verdict.rule:
        ruling.count(tx, ruled, ruled.verdict.rule)
    return question


def _as_question(tx: Tx, request: Request, drawn: Preview) -> AskArguments:
    given = request.arguments
    attachments = list(given.attachments)
    if drawn.whole:
        whole = files.store(tx, request.agent, files.Upload.of("action.txt", drawn.whole))
        attachments.insert(0, whole["id"])
    card = given.model_dump(
        by_alias=True, include={"project", "to", "requested_by", "irreversible", "expires_in_seconds"}
    )
    card |= {"question": drawn.question, "context": drawn.context, "session": request.session_label or given.session}
    beyond_an_agents_limits = {"attachments": attachments, "idempotency_key": request.identity.idempotency_key}
    return parse(AskArguments, card).model_copy(update=beyond_an_agents_limits)
