"""Which approval a request means. A request has three names, and the first that it needs decides.

- Its `call_id` names one call, which always finds the same approval.
- Its `fingerprint` names what would run, so identical calls of one conversation with no `call_id` share a card.
- Its `waiter_id` names one wait of such a call, which finds again an Allow whose response was lost.

A call that none of them finds may be a model's repeat of one that a comment interrupted. Its `repeat_key` finds that.
"""

from dataclasses import dataclass

from bridge.approvals import options, scopes
from bridge.approvals.arguments import ApprovalArguments
from bridge.core import exact_json
from bridge.core.agents import Agent
from bridge.core.errors import Refusal
from bridge.core.signing import hash_secret
from bridge.core.transaction import Tx
from bridge.questions import repeats
from storage.models import Question
from storage.queries import approvals, interruptions, questions
from storage.types import Status

# For so long, an identical call finds an outcome that no call has taken, and a callId finds an Allow that it was given.
KEPT_SECONDS = 600
_NOT_THE_CALL = {
    *("hold_seconds", "expires_in_seconds", "call_id", "waiter_id", "withdraw_if_abandoned"),
    *("conversation", "interrupt", "seen_paths", "own_paths"),
}


@dataclass(frozen=True, slots=True)
class Identity:
    call_id: str | None
    fingerprint: str
    waiter_id: str | None
    repeat_key: str | None  # only where a model waits

    @classmethod
    def of(
        cls, agent: Agent, arguments: ApprovalArguments, dedupe_key: str | None, *, is_own_shell: bool
    ) -> "Identity":
        call = arguments.model_dump(exclude=_NOT_THE_CALL, exclude_defaults=True)
        has_call_id = arguments.call_id is not None
        if dedupe_key is None and not has_call_id:
            dedupe_key = arguments.conversation
        if agent.session_id:
            call["session_id"] = agent.session_id
        fingerprint = hash_of([agent.name, "approval", call, dedupe_key, has_call_id])
        if is_own_shell:  # a model rewords these when it repeats its call
            call["input"] = {name: value for name, value in arguments.input.items() if name not in scopes.MODELS_WORDS}
        repeat_key = None
        if arguments.conversation is not None:
            repeat_key = hash_of([agent.name, "approval", call, arguments.conversation])
        return cls(arguments.call_id, fingerprint, arguments.waiter_id, repeat_key)

    @property
    def idempotency_key(self) -> str | None:
        """The `call_id` as its question stores it. No key that an agent gives can begin so."""
        if self.call_id is None:
            return None
        return f"\napproval {self.call_id}"

    def require_same_call(self, fingerprint: str) -> None:
        if fingerprint != self.fingerprint:
            message = "This callId already names another call. Repeat that one exactly, or use a new id."
            raise Refusal("key_conflict", message)


def hash_of(parts: list[object]) -> str:
    return hash_secret(exact_json.dumps(parts, sort_keys=True))


def find(tx: Tx, agent: Agent, identity: Identity, watched_id: str | None) -> Question | None:
    """Find a request's approval. `watched_id` is the one that the request has just waited for."""
    if identity.idempotency_key:
        question = questions.by_idempotency_key(tx.conn, agent.name, identity.idempotency_key)
        if question:
            identity.require_same_call(question.fingerprint)
    else:
        watched = questions.get(tx.conn, watched_id) if watched_id else None
        if watched and not options.allows(watched):
            return watched  # every call that waited gets a denial. An Allow goes to one, and the others ask anew
        latest = questions.latest_with_fingerprint(tx.conn, identity.fingerprint)
        question = next((each for each in (watched, latest) if each and _is_still_for(tx, each, identity)), None)
    if question:
        repeats.require_route_access(agent, question)
    return question


def take_over(tx: Tx, agent: Agent, identity: Identity) -> Question | None:
    """Give this call the approval of the interrupted one that it repeats.

    The approval takes the names of the new call, so that the old one, if it is replayed, cannot have the Allow too.
    """
    if identity.repeat_key is None:
        return None
    for question in interruptions.questions_with_key(tx.conn, identity.repeat_key):
        if _is_still_for(tx, question, identity):
            repeats.require_route_access(agent, question)
            return questions.change(
                tx.conn, question.id, fingerprint=identity.fingerprint, idempotency_key=identity.idempotency_key
            )
    return None


def _is_still_for(tx: Tx, question: Question, identity: Identity) -> bool:
    if question.closed_at is None:
        return True
    if is_stale(tx, question.closed_at):
        return False
    approval = approvals.get(tx.conn, question.id)
    if approval.returned_at is None:
        return question.status != Status.CANCELLED
    went_to_this_wait = identity.waiter_id is not None and approval.returned_to == identity.waiter_id
    return went_to_this_wait and approval.reported is None


def is_stale(tx: Tx, since: float) -> bool:
    """Say whether too long has passed for a repeat to be the retry of a lost response."""
    return tx.now - since >= KEPT_SECONDS


def free_call_id(tx: Tx, question: Question) -> None:
    """Let a caller that was only cut off, and comes back, ask anew."""
    questions.update(tx.conn, question.id, idempotency_key=None)
