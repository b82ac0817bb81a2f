"""Putting work in the outbox, in the transaction that causes it.

A lane is one destination. Its jobs go out one at a time, so a slow destination delays no other.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, NotRequired, TypedDict, TypeVar, cast

from bridge.core.transaction import Tx
from channels.values import DeliveryError
from storage.models import Job
from storage.queries import outbox as stored
from storage.types import UnsentCause, Urgency

LANE_TOPIC = "lane:"
WEBHOOK_LANE = "webhook"
PRIORITY = {Urgency.BLOCKING: 0, Urgency.NORMAL: 1, Urgency.LOW: 2}
FOLLOW_UP = 1
LAST = 3  # for a note that nobody needs to act on
MOST_LOSSES = 3
_UNPACED = "-update"  # stored in the names of lanes

P = TypeVar("P", bound=Mapping[str, object])


_UNSENT = {
    UnsentCause.CLOSED_FIRST: "Not sent: the question closed first.",
    UnsentCause.OFF_THE_ROUTE: "The recipient is no longer on the question's route.",
    UnsentCause.SET_ASIDE: (
        f"Set aside: askbridge stopped {MOST_LOSSES} times in a row while sending this, so it may be the cause."
    ),
}


class Unsent(DeliveryError):
    """askbridge itself gives a send up. Its cause is stored, since some are tried again once they no longer hold."""

    def __init__(self, cause: UnsentCause) -> None:
        super().__init__(_UNSENT[cause], permanent=True)
        self.cause = cause


class CardJob(TypedDict):
    card: str


class ReadJob(CardJob):
    message_id: str


class StoredOffer(TypedDict):
    suggested: int | None
    draft: str | None
    as_answer: bool


class NoteJob(TypedDict):
    delivery: str
    text: str
    in_reply_to: str | None
    read_back: NotRequired[str]  # the id of the waiting reply that it shows
    offer: NotRequired[StoredOffer]


class MessageJob(TypedDict):
    delivery: str
    message: str


class Reminder(TypedDict):
    people: list[str]
    asked_for: NotRequired[bool]  # by "Remind me later"
    handed_by: NotRequired[str]
    text: NotRequired[str]  # in place of the usual line


class ReminderJob(Reminder):
    delivery: str


class UploadJob(TypedDict):
    delivery: str
    file: str
    ticket: NotRequired[str]  # once its bytes are with the channel


class SignInJob(TypedDict):
    person: str
    next: NotRequired[str]  # the page that they wanted
    delivery: NotRequired[str]  # with this, the page is that card's, and `next` is only its query
    seconds: NotRequired[int]  # for which the link works


class TellJob(TypedDict):
    address: str
    subject: str
    text: str


@dataclass(frozen=True, slots=True)
class JobKind(Generic[P]):
    """A kind of job, with the shape of its payload. The name and the payload's keys are stored."""

    name: str

    def payload(self, job: Job) -> P:
        return cast("P", job.payload)


SEND: JobKind[CardJob] = JobKind("send")
UPDATE: JobKind[CardJob] = JobKind("update")
READ: JobKind[ReadJob] = JobKind("read")
NOTE: JobKind[NoteJob] = JobKind("note")
MESSAGE: JobKind[MessageJob] = JobKind("message")
REMIND: JobKind[ReminderJob] = JobKind("remind")
UPLOAD: JobKind[UploadJob] = JobKind("upload")
SIGN_IN: JobKind[SignInJob] = JobKind("sign_in")
TELL: JobKind[TellJob] = JobKind("tell")  # a few words for someone who has no card
WEBHOOK: JobKind[dict[str, Any]] = JobKind("webhook")  # an event, as it is posted


def queue(
    tx: Tx,
    kind: JobKind[P],
    name: str,
    lane: str,
    payload: P,
    *,
    priority: int = FOLLOW_UP,
    due_at: float | None = None,
    unsure: bool = False,
    agent: str | None = None,
) -> None:
    """Queue a job. Jobs of one kind and name are one job."""
    due_at = due_at or tx.now
    stored.put(
        tx.conn,
        key=f"{kind.name}:{name}",
        kind=kind.name,
        lane=lane,
        payload=dict(payload),
        priority=priority,
        due_at=due_at,
        unsure=unsure,
        agent=agent,
    )
    if due_at <= tx.now:
        tx.topics.add(LANE_TOPIC + lane)


def queue_again(tx: Tx, job: Job) -> None:
    queue(tx, JobKind(job.kind), job.key.removeprefix(f"{job.kind}:"), job.lane, job.payload, priority=job.priority)


def delivery_of(job: Job) -> str | None:
    """Give the id of the delivery, or of the card, that a job is about."""
    return None if job.kind == WEBHOOK.name else job.payload.get("delivery") or job.payload.get("card")


def withdraw(tx: Tx, kind: JobKind[Any], name: str) -> bool:
    return stored.withdraw(tx.conn, f"{kind.name}:{name}")


def may_have_gone(tx: Tx, kind: JobKind[Any], name: str) -> bool:
    """Say whether a job that is still queued is under way, or had an attempt that may have gone through."""
    job = stored.by_key(tx.conn, f"{kind.name}:{name}")
    return job is not None and (job.unsure or job.owner is not None)


def retry_now(tx: Tx) -> None:
    stored.retry_now(tx.conn, tx.now)


def hurry(tx: Tx, kind: JobKind[Any], name: str) -> None:
    """End one job's wait, unless it is under way."""
    if its_lane := stored.hurry(tx.conn, f"{kind.name}:{name}", tx.now):
        tx.topics.add(LANE_TOPIC + its_lane)


def lane(channel: str, address: str, *, paced: bool = True) -> str:
    """Name a destination's lane. Redraws and replies to a person have one of their own, which is not paced."""
    return f"{channel}{'' if paced else _UNPACED}:{address}"


def channel_of(lane: str) -> str:
    return lane.partition(":")[0].removesuffix(_UNPACED)


def is_paced(lane: str) -> bool:
    return not lane.partition(":")[0].endswith(_UNPACED)
