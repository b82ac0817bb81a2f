"""The values that a column may have, and the shapes of the JSON documents in the tables.

These names and keys are what is stored, so changing one needs a migration.
"""

from enum import StrEnum, auto
from typing import Any, NotRequired

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12


class Kind(StrEnum):
    """The kinds of question. `bridge.service.kinds` names the class of each."""

    QUESTION = auto()
    REVIEW = auto()
    APPROVAL = "permission"
    NOTICE = auto()  # it needs no answer, so it is stored as cancelled from the start


class Status(StrEnum):
    """A question is pending, and then has exactly one of the others for good."""

    PENDING = auto()
    ANSWERED = auto()
    DECLINED = auto()  # dismissed by a person
    EXPIRED = auto()
    CANCELLED = auto()  # withdrawn by the agent, or by the server


class Urgency(StrEnum):
    BLOCKING = auto()
    NORMAL = auto()
    LOW = auto()


class DeliveryState(StrEnum):
    QUEUED = auto()
    SENT = auto()
    FAILED = auto()


class UnsentCause(StrEnum):
    """Why askbridge itself has given a delivery up. A provider's refusal has none."""

    CLOSED_FIRST = auto()
    OFF_THE_ROUTE = auto()
    SET_ASIDE = auto()
    AWAY = auto()  # its recipient is, and gets it when they are back


class TimerKind(StrEnum):
    EXPIRE = auto()
    REMIND = auto()
    ESCALATE = auto()
    SNOOZE = auto()
    LATE_MAIL = auto()  # its `person` is the id of the card in a chat, behind which mail waits
    LEASE = auto()  # its subject is a run
    REVIEW = auto()  # its subject is a task, whose review was deferred
    UNCLAIMED = auto()  # an Allow that no call has taken
    GRANT = auto()
    GRANT_USES = auto()  # the count on a grant's cards is behind
    ABANDONED = auto()  # an approval whose caller must keep waiting
    PICKUP = auto()  # news that its agent has not read
    LAST_MESSAGE = auto()  # its subject is a session, whose owner is to get its last message
    SILENCE = auto()  # its subject is a session, which ends if it has said nothing
    BACK = auto()  # its subject is the id of a person who is away


class Activity(StrEnum):
    """What a session's hooks last said that it does."""

    WORKING = auto()
    IDLE = auto()


class Pickup(StrEnum):
    """How an outcome or a comment stands that its agent did not read at once."""

    WAKING = auto()
    BUSY = auto()
    TOLD = auto()
    OUT_OF_TOUCH = auto()
    CANNOT_WAKE = auto()
    NO_SESSION = auto()
    STOPPED = auto()
    ENDED = auto()
    REVOKED = auto()  # its agent's key
    READ = auto()
    EXPIRED = auto()  # an instruction
    USER_IS_BACK = auto()  # a session's last message


class TaskStatus(StrEnum):
    OPEN = auto()
    CLAIMED = auto()
    REVIEW = auto()
    DONE = auto()
    DROPPED = auto()


class RunEnding(StrEnum):
    COMPLETED = auto()
    SILENT = auto()
    TAKEN_OVER = auto()


class StoredOption(TypedDict):
    label: str
    value: str
    description: NotRequired[str]
    veto: NotRequired[bool]
    needs_note: NotRequired[bool]


class StoredField(TypedDict):
    name: str
    label: str
    type: str
    required: bool
    description: str | None
    default: Any
    options: list[StoredOption]
    min: float | str | None
    max: float | str | None
    is_json: NotRequired[bool]


class StoredAttachment(TypedDict):
    id: str
    name: str
    size: int


class StoredOutcome(TypedDict):
    text: str | None  # the labels chosen, the person's own words, or why it closed
    values: list[str]
    note: str | None
    by: str | None
    via: str | None
    said: NotRequired[str]  # all that the person typed, signature and all
    fields: NotRequired[dict[str, Any]]
    edited: NotRequired[list[str]]
    comment_id: NotRequired[str]  # the agent took this comment as the answer
    chosen_at: NotRequired[float]  # when the person answered, which may be long before that was heard
    message: NotRequired[str]  # the key of the message in which they did


class UnconfirmedReply(TypedDict):
    """A reply that was read back to its writer: a pick with other lines beside it, or one that needs proof."""

    id: str
    by: str
    at: float
    said: str
    text: str  # what is passed on as own words
    choices: list[int]
    dismiss: bool
    confirmed: bool
    rest: list[str]
    never_learned: NotRequired[list[str]]  # those of `rest` that cannot be a signature's
    entries: NotRequired[list[list[Any]]]  # of a form: each a name and what was typed
    proves: NotRequired[str]  # it may be forged, and counts only when a reply with this hash of its meaning comes
    is_comment: NotRequired[bool]  # once it is proven, its words are a comment and no answer
    contests_vote: NotRequired[bool]  # if it is theirs, their vote is not what they want


class StoredVote(TypedDict):
    by: str
    value: str
    via: str
    at: float
    note: NotRequired[str]
    address: NotRequired[str]  # from which it came. It is for the record, and agents are not told
    message: NotRequired[str]  # the key of the message that cast it


class EscalationStep(TypedDict):
    after: float
    ask: list[str]


class Starter(TypedDict):
    """Someone who has started a question. Ids follow a rename, and addresses outlast a removal from the team."""

    name: str  # at the time
    ids: list[str]
    places: list[list[str]]  # each a channel and an address
    is_owner: bool  # of the key. Otherwise `requestedBy` named them


class Rules(TypedDict):
    """A route as it was when a question was asked."""

    allow_relay: bool
    workspace: bool
    remind_every: float | None
    max_reminders: int
    escalate: list[EscalationStep]
    hand_to: list[str]
    verified: NotRequired[bool]
    email_after: NotRequired[float]
    asks_user_group: NotRequired[bool]  # so whoever joins the route's group is asked too
    by_rule: NotRequired[str]  # the name of the rule that chose the route, whatever the key may use
    starters: NotRequired[list[Starter]]  # only where the route forbids self-approval
    requested_by: NotRequired[str]  # as the caller gave it


class Circumstances(TypedDict):
    """What the rules knew of a call, beside its agent, project, tool and input."""

    server: str | None
    isOwnTool: bool
    folder: str | None
    sessionFolder: str | None
    needsNamedTool: bool
    origin: NotRequired[dict[str, str | bool]]  # as the caller claimed it


class Work(TypedDict):
    """What `complete_task` reported."""

    summary: str
    notDone: str | None
    artifacts: list[str]


class Verdict(TypedDict):
    decision: str
    note: str | None
    by: str | None
    via: str | None


class ConsideredOption(TypedDict):
    title: str
    pros: list[str]
    cons: list[str]


class DecisionDetails(TypedDict, total=False):
    """A verdict has none of these."""

    context: str | None
    options: list[ConsideredOption]
    consequences: str | None
    confirmation: str | None


class Sealed(StrEnum):
    """How an event came into the chain, if not as it happened."""

    LATE = "late"  # it is from before the record began, or before its key did
    UNPROVEN = "unproven"  # its writer lacked the server's secret


class RosterMember(TypedDict):
    places: list[list[str]]  # each a channel and an address, sorted
    in_file: bool


class RosterPerson(RosterMember):
    ids: list[str]  # more than one, if several addresses have turned out to be one person's


class RosterRoute(TypedDict):
    id: str  # stays through a rename
    people: list[RosterMember]
    projects: list[str]
    deleted: bool


class Roster(TypedDict):
    """The team as it was last seen, and the routes that it once had, each by name."""

    people: dict[str, RosterPerson]
    routes: dict[str, RosterRoute]


class GroupMembers(TypedDict):
    """Who was last seen in each user group."""

    version: int  # goes up with each change
    members: dict[str, list[str]]  # their addresses, by the group's key
