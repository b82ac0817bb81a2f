"""Barring those who have come to count as an open question's starters, by a new ban or as its key's new owner.

A command can give a key an owner with no server running, so this is looked for at each reply and each repeated call.
"""

from bridge.core import user_groups
from bridge.core.errors import Refusal
from bridge.core.transaction import Tx
from bridge.questions import cards, closing, starters
from bridge.questions.deadlines import escalation
from bridge.questions.replies import votes
from storage.models import Question
from storage.queries import questions
from storage.types import Starter


def follow_key(tx: Tx, question: Question) -> Question:
    """Bar a key's new owner beside the earlier starters, and withdraw the question if that leaves too few."""
    if question.closed_at is not None or "starters" not in question.rules or question.route not in tx.team.routes:
        return question
    new_owners = starters.new_owners(tx, question)
    if not new_owners:
        return question
    try:
        question = bar(tx, question, [*question.rules["starters"], *new_owners])
    except Refusal as refusal:
        return closing.withdraw(tx, question, f"Its key has a new owner. {refusal.message}")
    escalation.make_up_for_leavers(tx, question)
    return questions.get(tx.conn, question.id)


def bar(tx: Tx, question: Question, started_by: list[Starter]) -> Question:
    """Make these a question's starters, and take back their votes. Refuses as a new ask would."""
    route = tx.team.routes[question.route]
    if not user_groups.may_have_others(tx.team, route.name):
        starters.check_quorum(tx.team, route, route.everyone, started_by, question.quorum)
    names = {starter["name"] for starter in started_by}
    unconfirmed = [reply for reply in question.unconfirmed_replies or () if reply["by"] not in names]
    rules = {**question.rules, "allow_relay": False, "starters": started_by}
    question, _ = cards.change(tx, question, rules=rules, default_option=None, unconfirmed_replies=unconfirmed or None)
    return votes.drop_leavers(tx, question)
