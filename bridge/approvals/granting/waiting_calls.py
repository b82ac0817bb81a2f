"""Calls that a wider grant has allowed while they waited.

Such a grant closes each card that offers it. What it covers depends on the rules, their rates and other grants, which
may have changed since that card was sent. So the call is judged again as it takes its Allow.
"""

from bridge.approvals import identity, interruptions, options, ruling, scopes
from bridge.approvals.arguments import ApprovalArguments
from bridge.approvals.granting import grants
from bridge.approvals.granting.grant_offers import Grantable
from bridge.core.agents import Agent
from bridge.core.transaction import Tx
from storage.models import Question
from storage.queries import approvals, questions


def has_wider_allow(tx: Tx, question: Question) -> bool:
    """Say whether another card's wider grant has given an Allow that no call has taken."""
    if not options.allows(question):
        return False
    grant_id = approvals.get(tx.conn, question.id).grant_id
    if grant_id is None or not grants.has_unclaimed_allow(tx, question):
        return False
    return options.gives_wider_grant(questions.get(tx.conn, grant_id))


def admit(tx: Tx, question: Question, agent: Agent, given: ApprovalArguments, hooked: scopes.Hooked | None) -> bool:
    """Say whether the call is still covered. If so, count each rule that has a part in that."""
    ruled = ruling.rule_on(tx, agent, given, hooked, asked=question)
    starters = question.rules.get("starters", [])
    grantable = Grantable.of(tx, given, scopes.of(given, hooked), ruled, starters)
    if grantable and grantable.whole_grant():
        return True
    if ruled.verdict.decision == "allow" or (grantable and grantable.preset_grants()):
        ruling.count_allowing(tx, ruled)
        return True
    return False


def take_back(tx: Tx, question: Question, why: str) -> None:
    """Take the Allow back, and leave it for no call to find, so that its own is asked about anew."""
    grants.take_back_if_unclaimed(tx, question, why)
    approvals.update(tx.conn, question.id, returned_at=tx.now)
    interruptions.forget(tx, question)
    identity.free_call_id(tx, question)
