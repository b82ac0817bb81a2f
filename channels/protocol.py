"""What a channel is, and what it may ask of the bridge. docs/how-to/add-a-channel.md builds one."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NoReturn, Protocol, TypeVar

from channels.session_values import SessionAction, SessionList
from channels.settings import Guide, SettingsModel
from channels.values import (
    Attachment,
    Card,
    CheckResult,
    Copy,
    DeliveryError,
    Message,
    Note,
    Pace,
    Prompt,
    Queue,
    Receipt,
    Reply,
    Sender,
    SentCard,
)

if TYPE_CHECKING:
    from starlette.responses import Response
    from starlette.routing import Route


SEND_SECONDS = 120


@dataclass(frozen=True, slots=True)
class Members:
    """Who is in a user group. With a `problem`, which lasts until the operator mends it, nobody is."""

    addresses: tuple[str, ...] = ()
    problem: str | None = None


class ChannelHost(Protocol):
    """The bridge, as a channel sees it."""

    def now(self) -> float:
        """Give the server's time, in seconds since 1970."""

    async def submit(self, reply: Reply) -> Receipt:
        """Pass on what a person did. When it returns, the reply is committed."""

    async def submit_together(self, replies: Sequence[Reply]) -> list[Receipt]:
        """Pass on replies to one question that were found at once. The agent learns of none before the last."""

    async def admit(self, question_id: str, sender: Sender) -> Receipt:
        """Say whether this sender could answer now (`open`), changing nothing. The prompt is as they should see it."""

    def admits_workspace(self) -> bool:
        """Say whether `Sender.full_member` can matter."""

    async def prompt(self, question_id: str, viewer: Sender) -> Prompt | None:
        """Give a question as it stands now, as far as someone who has its card before them may know."""

    async def by_token(self, token: str) -> SentCard | None:
        """Find the card that carries this reply token."""

    async def by_message(self, message_id: str) -> SentCard | None:
        """Find a card by the id that `Channel.send` returned."""

    async def by_ref(self, ref: str, sender: Sender) -> SentCard | None:
        """Find the card that asked this sender this question."""

    async def keep_copy(self, card_id: str, copy: Copy) -> None:
        """Store what is about to be sent about a card, to tell it from a person's words when they quote it."""

    async def copies(self, delivery_id: str) -> list[Copy]:
        """Give what `keep_copy` stored for a card: the first message, and the latest few."""

    async def file_content(self, file_id: str) -> bytes | None:
        """Give an attachment's bytes."""

    async def open_cards(self, channel: str) -> list[SentCard]:
        """Give the cards that were sent on this channel for questions that are still open."""

    async def just_closed_cards(self, channel: str) -> list[SentCard]:
        """Give the latest cards of notices and closed questions, under which people may still write."""

    async def object_to_recent(
        self, sender: Sender, said: str, message: Message | None = None, at: float | None = None
    ) -> Receipt:
        """Undo what the sender had just chosen, or what they name, for a "stop" that is in no question's thread.

        The receipt is `noted` if anything was undone, and `ignored` for a second copy of the message.
        """

    async def queue(self, sender: Sender, size: int, start: int = 0) -> Queue:
        """Give a page of what waits for this sender, the most pressing first."""

    async def sessions(self, sender: Sender, size: int) -> SessionList:
        """Give the first of the sessions that this sender may stop, those that have not ended first."""

    async def act_on_session(self, ref: str, sender: Sender, action: SessionAction) -> Receipt:
        """Stop, resume or write to the session with this ref. The receipt is `noted` if anything was changed."""

    async def go_away(self, sender: Sender, duration: str) -> Receipt:
        """Leave the sender out for a time that they have typed, such as `3d`. The receipt is `noted` if so."""

    async def come_back(self, sender: Sender) -> Receipt:
        """End the sender's absence."""

    def changes(self) -> AsyncIterator[None]:
        """Yield whenever a question or a session has changed since the last time."""

    def inbox_link(self, sender: Sender) -> str | None:
        """Make a short-lived sign-in link, if the sender is a known person."""

    async def bounced(self, delivery_id: str, reason: str, key: str) -> None:
        """Report that a card which was sent did not arrive. `key` names the report, so that it counts once."""

    def announce(self, to: str, title: str, link: str) -> None:
        """Tell the operator, at the terminal, of a message that was delivered on this machine."""

    async def acquire_lease(self, name: str, seconds: float) -> bool:
        """Take or renew a role that only one replica has at a time. With 0 seconds, give it up."""

    async def load_state(self, name: str) -> dict[str, Any]:
        """Give what `save_state` stored under this name."""

    async def save_state(self, name: str, value: dict[str, Any]) -> None:
        """Store JSON in the database, where it outlasts a restart and every replica sees it."""


class Channel(ABC):
    """A running channel. Only `send` and `note` have no default."""

    pace: Pace | None = None

    @abstractmethod
    async def send(self, card: Card) -> str:
        """Deliver a card and return its message id, or raise `DeliveryError`."""

    @abstractmethod
    async def note(self, card: Card, note: Note) -> None:
        """Deliver a short message in a card's thread."""

    @asynccontextmanager
    async def turn(self, card: Card, *, is_reminder: bool = False) -> AsyncIterator[bool]:
        """Wait until a card or its reminder can go, and limit the time that it then takes.

        Give True if that took so long that the card should be drawn again.
        """
        async with asyncio.timeout(SEND_SECONDS):
            yield False

    async def start(self) -> None:
        """Begin to listen. It returns soon and does not fail, even if the provider is down."""

    async def stop(self) -> None:
        """Stop listening, and close any connection."""

    async def health(self) -> dict[str, str]:
        """Give each part's state: `ok`, or what is wrong."""
        return {}

    async def heard_until(self, sent: SentCard, deadline: float) -> bool:
        """Say whether every reply to this card from before the deadline has been passed on.

        If not, it is asked again for a minute, and then no default applies. Where waiting cannot help, raise a
        `DeliveryError` that ends the sentence "The default was not applied, because".
        """
        return False

    async def find(self, card: Card) -> list[str]:
        """Give the message ids of a card that may have been sent. It is called only with `can_find_sent_card`."""
        return []

    def now_known(self, card: Card, message_id: str) -> None:
        """Learn that `ChannelHost.by_message` finds a card from now on. A reply to it may have come earlier."""

    def may_have_replies(self, card: Card, message_id: str) -> bool:
        """Say whether a card has stood long enough to be answered before it is stored. Then `read_replies` runs."""
        return False

    async def read_replies(self, message_id: str) -> None:
        """Pass on every reply to a card, or raise `DeliveryError` to be tried again."""

    async def tidy(self, before: float) -> None:
        """Remove what the channel itself keeps of questions that retention has removed."""

    async def update(self, card: Card) -> None:
        """Redraw a sent card. It is called only with `Traits.can_redraw`."""
        raise DeliveryError("This channel cannot redraw a card.", permanent=True)

    async def upload(self, file: Attachment, content: bytes) -> str:
        """Send a file's bytes, showing nothing yet, and return a ticket. It is called only with `uploads_files`."""
        raise DeliveryError("This channel takes no files.", permanent=True)

    async def share(self, message_id: str, file: Attachment, ticket: str, *, unsure: bool) -> None:
        """Show an uploaded file in a card's thread. With `unsure`, an earlier attempt may have done so."""

    async def tell(self, address: str, subject: str, note: Note) -> None:
        """Deliver a few words to someone who has no card. It is called only on a channel that cannot redraw."""

    async def send_sign_in_link(self, address: str, link: str, minutes: int) -> None:
        """Deliver a link to the inbox. It is called only with `Traits.sends_sign_in_links`."""
        raise DeliveryError("This channel sends only cards.", permanent=True)

    async def look_up(self, other_address: str) -> str | None:
        """Find a person's address here from their address on the channel that `Traits.finds_people_by` names."""
        return None

    async def user_groups(self, names: Collection[str], trusted: Collection[str]) -> dict[str, Members]:
        """Give each group's present members, or raise `DeliveryError` for a failure that may pass.

        Guests, bots and closed accounts are left out. The accounts at `trusted` need no new look. It is called only
        with `Traits.user_group_type`.
        """
        return {}


@dataclass(frozen=True, slots=True, kw_only=True)
class Traits:
    """What a channel can do, and what its addresses are like."""

    title: str  # as in "The question went to Slack"
    place: str  # as in "Answered by ana in Slack"
    can_redraw: bool  # otherwise each recipient is told of the outcome by a note
    needs_reply_token: bool  # a card carries a secret of its recipient's, which the answer page takes
    can_find_sent_card: bool  # after a send that may have gone through, so that none is left live
    can_mention: bool  # a note can call on someone who has no card of their own
    is_personal: Callable[[str], bool]  # whether an address is one person's, and not a group's
    normalise: Callable[[str], str] = str  # the form in which addresses are compared
    sends_sign_in_links: bool = False
    uploads_files: bool = False  # after the card; otherwise `send` delivers a question's files with it
    finds_people_by: str | None = None  # see `Channel.look_up`
    # For the team file. A person's address is under the channel's name, and a route's group under NAME_channel.
    address_type: Any = str
    aliases_key: str | None = None  # for other addresses that a person answers from
    group_type: Any = None  # None if it has no groups
    user_group_type: Any = None  # for NAME_group, a list of people that the channel keeps


@dataclass(frozen=True, slots=True, kw_only=True)
class ServerFacts:
    """What a channel is told of the server's own settings."""

    base_url: str
    is_public: bool  # whether people's browsers can reach `base_url`
    data_dir: Path
    has_team_file: bool
    has_other_channels: bool  # that are set up


@dataclass(frozen=True, slots=True, kw_only=True)
class Audience:
    """Whom a channel's settings name for the route `default`."""

    people: tuple[str, ...] = ()  # who may answer
    reached_at: tuple[str, ...] = ()  # those of them who get a card, or are mentioned on the group's
    group: str | None = None
    workspace: bool = False  # every full member may answer


@dataclass(frozen=True, slots=True)
class Summary:
    """A channel's lines of the start-up text."""

    rows: Mapping[str, str]
    warnings: Sequence[str] = field(default=())


class Site(Protocol):
    """The web server, as a channel's routes see it."""

    def refusal(
        self, code: Literal["invalid_argument", "unauthorized", "not_found", "unavailable"], message: str
    ) -> Exception:
        """Make the error that, when raised, is answered as JSON."""

    def page(self, html: str) -> "Response":
        """Serve HTML that has inline styles, under the same guards as our own pages."""

    def unknown_link(self) -> "Response": ...


class CommandHost(Protocol):
    """The command line, as a channel's own command sees it. It is the `obj` of the command's `typer.Context`."""

    def settings(self) -> dict[str, str]:
        """Give the variables of the environment and of `.env`, unchecked, since the channel may not be set up yet."""

    def fail(self, message: str) -> NoReturn:
        """End the command with this sentence, and the exit code of a usage error."""


S = TypeVar("S", bound=SettingsModel)
C = TypeVar("C", bound=Channel)


class ChannelSetup(ABC, Generic[S, C]):
    """A channel's entry in the registry: its settings, and all that follows from them without opening it.

    Every command imports this, so it imports the channel's SDK only inside the methods that need it.
    """

    traits: ClassVar[Traits]
    settings_model: ClassVar[type[SettingsModel]]
    guide: ClassVar[Guide | None] = None  # without one, `askbridge init` does not offer the channel
    commands: ClassVar[Mapping[str, str]] = {}  # its own `askbridge` commands: "module:function", by name

    def __init__(self, settings: S, server: ServerFacts) -> None:
        self.settings = settings
        self.server = server

    @staticmethod
    @abstractmethod
    def is_set_up(settings: S) -> bool:
        """Say whether the operator has asked for this channel."""

    @property
    def is_on(self) -> bool:
        return self.is_set_up(self.settings)

    @abstractmethod
    def open(self, host: ChannelHost) -> C:
        """Make the channel. It listens only from `Channel.start` on."""

    @abstractmethod
    def summary(self) -> Summary:
        """Give the channel's lines of the start-up text."""

    def problems(self) -> Iterable[str]:
        """Say which settings are half-made, each with its fix. Any of them stops start-up."""
        return ()

    def audience(self) -> Audience:
        return Audience()

    async def check(self, groups: Collection[str], people: Collection[str], *, round_trip: bool) -> list[CheckResult]:
        """Run `askbridge doctor`'s checks, of the channel and of these addresses from the team."""
        return []

    async def user_groups(self, names: Collection[str]) -> dict[str, Members]:
        """Do as `Channel.user_groups` does, for `askbridge doctor`."""
        return {}

    def routes(self, channel: C | None, site: Site) -> "list[Route]":
        """Give the HTTP routes, which do their own authentication. `channel` is None while it is off."""
        return []
