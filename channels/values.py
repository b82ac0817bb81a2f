"""What passes between the bridge and a channel: plain values, and two protocols."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol

MAX_ANSWER_CHARS = 40_000


@dataclass(frozen=True, slots=True)
class Option:
    label: str
    value: str
    description: str | None = None
    veto: bool = False
    needs_note: bool = False


@dataclass(frozen=True, slots=True)
class Outcome:
    status: str  # answered, declined, expired or cancelled
    at: float
    text: str | None = None  # the labels chosen, the person's own words, or why it was withdrawn
    values: tuple[str, ...] = ()
    note: str | None = None
    by: str | None = None
    via: str | None = None


@dataclass(frozen=True, slots=True)
class Remark:
    """A vote (`text` is the option's label) or a comment."""

    by: str
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Prompt:
    """A question as people see it. Every string in it may come from an agent, and must stay text."""

    id: str
    ref: str
    question: str
    agent: str
    kind: str = "question"
    asked_at: float = 0
    context: str | None = None
    options: tuple[Option, ...] = ()
    multiple: bool = False
    allow_text: bool = True
    recommended: str | None = None
    irreversible: bool = False
    urgency: str = "blocking"
    session: str | None = None
    project: str | None = None
    task: str | None = None
    expires_at: float | None = None
    default: str | None = None  # the label
    quorum: int = 1
    votes: tuple[Remark, ...] = ()
    comments: tuple[Remark, ...] = ()
    hand_to: tuple[str, ...] = ()
    can_snooze: bool = False
    outcome: Outcome | None = None

    @property
    def words_are_comments(self) -> bool:
        """Words cannot be counted or confirmed, so they leave such a question open."""
        return bool(self.options) and (self.irreversible or self.quorum > 1)

    @property
    def can_dismiss(self) -> bool:
        return self.kind != "review"


@dataclass(frozen=True, slots=True, kw_only=True)
class Card:
    """One message in one place: a question, or a digest of several."""

    id: str
    address: str
    prompts: tuple[Prompt, ...]
    tokens: tuple[str, ...] = ()  # the recipient's secret for each prompt
    digest: bool = False
    mentions: tuple[str, ...] = ()  # Slack ids
    timezone: str = "UTC"
    message_id: str | None = None  # as `Channel.send` returned it
    maybe_sent_since: float | None = None  # an attempt at this time may have gone through

    @property
    def prompt(self) -> Prompt:
        return self.prompts[0]


@dataclass(frozen=True, slots=True, kw_only=True)
class Note:
    """A short message in a card's thread."""

    id: str
    text: str
    reminder: bool = False
    in_reply_to: str | None = None


@dataclass(frozen=True, slots=True)
class SentCard:
    """Where a question was sent, as found from a token or a thread."""

    delivery_id: str
    card_id: str
    address: str
    message_id: str | None
    digest: bool
    timezone: str
    prompt: Prompt


@dataclass(frozen=True, slots=True)
class Sender:
    """Who wrote, as the surface established it: a Slack id, an address, or a name for the inbox and for agents."""

    via: Literal["slack", "email", "web", "client", "relayed"]
    address: str
    display_name: str = ""
    full_member: bool = False  # of the Slack workspace


@dataclass(frozen=True, slots=True)
class Rejection:
    """A channel's reason not to take a reply. With no `message`, nothing is sent back."""

    reason: str
    message: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    question_id: str
    sender: Sender
    # `typed` is read by the rule in `channels.replies`; `words` came from a field meant for own words.
    action: Literal["choose", "words", "typed", "dismiss", "later", "hand"]
    choices: tuple[int, ...] = ()
    text: str = ""  # for `choose`, a note; for `hand`, the person's name
    confirmed: bool = False  # the second step of an irreversible answer was taken
    at: float | None = None  # when it was written, if that was earlier than now
    key: str | None = None  # names the message, so that a second copy changes nothing
    chat: bool = False  # from a thread where people also talk to each other
    draft: str | None = None  # the key of a chat message that its author now sends as the answer
    delivery_id: str | None = None  # the card whose token it carried
    by_mail: bool = False  # the person learns what became of it only by a note
    in_reply_to: str | None = None
    doubt: Rejection | None = None


@dataclass(frozen=True, slots=True)
class Receipt:
    """What became of a reply. `message` is plain text for the person."""

    kind: Literal["open", "accepted", "noted", "offer", "unclear", "closed", "refused", "ignored"]
    message: str = ""
    prompt: Prompt | None = None
    words: str = ""  # of an offer: what would be sent


@dataclass(frozen=True, slots=True)
class Queue:
    """One person's open questions and recent outcomes."""

    open: tuple[Prompt, ...] = ()
    recent: tuple[Prompt, ...] = ()


class DeliveryError(Exception):
    """A send failed. The text reaches the agent and the operator, so it holds no token."""

    def __init__(
        self, message: str, *, permanent: bool = False, unsure: bool = False, retry_after: float | None = None
    ) -> None:
        super().__init__(message)
        self.permanent = permanent
        self.unsure = unsure  # it may have gone through
        self.retry_after = retry_after


class ChannelHost(Protocol):
    """All that a channel may ask of the bridge."""

    def now(self) -> float: ...

    async def submit(self, reply: Reply) -> Receipt:
        """`submit_answer`. When it returns, the reply is committed."""

    async def admit(self, question_id: str, sender: Sender) -> Receipt:
        """Whether this sender could answer now (`open`), changing nothing."""

    def admits_workspace(self) -> bool:
        """Whether `Sender.full_member` can matter."""

    async def prompt(self, question_id: str) -> Prompt | None: ...

    async def by_token(self, token: str) -> SentCard | None: ...

    async def by_message(self, message_id: str) -> SentCard | None: ...

    async def by_ref(self, ref: str, address: str) -> SentCard | None:
        """The mail that asked this address, or its owner, this question."""

    async def open_cards(self, channel: str) -> list[SentCard]: ...

    async def queue(self, sender: Sender) -> Queue: ...

    def inbox_link(self, sender: Sender) -> str | None:
        """A short-lived sign-in link, if the sender is a known person."""

    async def bounced(self, delivery_id: str, reason: str, key: str) -> None: ...

    async def acquire_lease(self, name: str, seconds: float) -> bool:
        """Take or renew a role that only one replica has at a time. With 0 seconds, give it up."""

    async def load_state(self, name: str) -> dict[str, Any]: ...

    async def save_state(self, name: str, value: dict[str, Any]) -> None: ...


class Channel(Protocol):
    name: str
    posts_per_second: float | None  # to one address

    async def start(self) -> None:
        """Begin to listen. It returns soon and does not fail, even if the provider is down."""

    async def stop(self) -> None: ...

    async def send(self, card: Card) -> str:
        """Deliver a card and return its message id, or raise `DeliveryError`."""

    async def update(self, card: Card) -> None:
        """Redraw a sent card, where the medium allows it."""

    async def note(self, card: Card, note: Note) -> None: ...

    async def heard_until(self, delivery_id: str, deadline: float) -> bool:
        """Whether every reply to this card from before the deadline has been read."""

    async def health(self) -> dict[str, str]:
        """Each part's state: `ok`, or what is wrong."""


@dataclass(frozen=True, slots=True)
class CheckResult:
    """One line of `askbridge doctor`. `fix` is None when the check passed."""

    check: str
    detail: str
    fix: str | None = None
