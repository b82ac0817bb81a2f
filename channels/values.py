"""What passes between the bridge and a channel: plain values."""

import mimetypes
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from channels.session_values import Pickup, SessionView

MAX_ANSWER_CHARS = 40_000
LONGEST_BUTTON = 75  # the characters of a label that every channel can hold
MEGABYTE = 1_024 * 1_024
MAX_ATTACHED_BYTES = 10 * MEGABYTE

ClosedStatus = Literal["answered", "declined", "expired", "cancelled", "sent"]  # a notice is only sent
ReceiptKind = Literal[
    "open",  # nothing was sent yet, and this person could answer
    "accepted",  # it closed the question
    "noted",  # it was taken, and is no outcome: a vote, a comment, a reminder, a hand-over or a revocation
    "read_back",  # a mail asks its writer to confirm it
    "offer",  # nothing was sent: its writer is offered what it may have meant
    "unclear",  # it was not taken, and its writer can mend it
    "closed",  # it came too late
    "refused",  # its sender may not do this
    "ignored",  # it was not meant as an answer, or has come before
]
FieldType = Literal["text", "longtext", "number", "integer", "boolean", "date", "choice", "choices"]
Value = str | int | float | bool | tuple[str, ...]  # a date is ISO 8601, and a choice is its option's value
Entry = tuple[str, object]  # a field's name, and what was entered there, not yet checked


@dataclass(frozen=True, slots=True)
class Option:
    label: str
    value: str
    description: str | None = None
    veto: bool = False
    needs_note: bool = False


@dataclass(frozen=True, slots=True)
class Field:
    """One input of a form. `min` and `max` bound a number, a date, a text's length or the number of choices."""

    name: str
    label: str
    type: FieldType = "text"
    required: bool = True
    description: str | None = None
    default: Value | None = None
    options: tuple[Option, ...] = ()
    min: int | float | str | None = None
    max: int | float | str | None = None
    is_json: bool = False  # a `longtext` that must be JSON
    verbatim: bool = False  # it is an argument of a call, so every space and line break counts


@dataclass(frozen=True, slots=True)
class Attachment:
    """A file to look at. `ChannelHost.file_content` gives its bytes."""

    id: str
    name: str
    size: int

    @property
    def media_type(self) -> str:
        kind, encoding = mimetypes.guess_type(self.name)
        return kind if kind and not encoding else "application/octet-stream"

    @property
    def is_picture(self) -> bool:
        """Whether it may be shown in place. An SVG may not, since it can hold a script."""
        return self.media_type in ("image/png", "image/jpeg", "image/gif", "image/webp")


BY_SERVER, OUT_OF_REACH = "server", "out_of_reach"  # as an outcome's `via`


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a question closed."""

    status: ClosedStatus
    at: float
    text: str | None = None  # the labels chosen, the person's own words, or why it was withdrawn
    values: tuple[str, ...] = ()
    note: str | None = None
    by: str | None = None
    via: str | None = None
    denies: bool = False  # it is the answer to an approval, and no Allow
    taken_back: bool = False  # it was an Allow, and no call will get it
    was_a_comment: bool = False  # which the agent took as the answer


@dataclass(frozen=True, slots=True)
class Remark:
    """A vote (`text` is the option's label), a person's comment, or an agent's message, which is Markdown."""

    by: str
    text: str
    note: str | None = None  # beside a vote
    at: float = 0
    from_agent: bool = False
    attachments: tuple[Attachment, ...] = ()


@dataclass(frozen=True, slots=True)
class Talk:
    """What has been said so far, as far as it changes what one person's "yes" or "ok" means."""

    has_begun: bool = False  # so "ok" may only say that they have read something
    has_open_question: bool = False  # the agent has asked, or a colleague has written, something that "yes" may answer
    wants_figure: bool = False  # a colleague has just asked "how many", so "1" may not be an option's number
    has_doubt: bool = False  # since they chose, something was written that "+1" may agree with
    suggested: int | None = None  # they were asked whether they meant the option at this position


@dataclass(frozen=True, slots=True, kw_only=True)
class Prompt:
    """A question as people see it. Every string in it may come from an agent, and must stay text."""

    id: str
    ref: str
    question: str
    agent: str
    asks: str = "asks"  # what follows the agent's name
    quorum_goal: str = "choose the same option"
    asked_at: float = 0
    context: str | None = None
    options: tuple[Option, ...] = ()
    fields: tuple[Field, ...] = ()  # with these, the options are the form's submit buttons
    attachments: tuple[Attachment, ...] = ()
    page: str = ""  # its address in the inbox, for what a card cannot hold
    multiple: bool = False
    allow_text: bool = True
    recommended: str | None = None
    irreversible: bool = False
    verified: bool = False  # nothing that comes by mail counts without proof of its sender
    urgency: str = "blocking"
    session: str | None = None
    project: str | None = None
    task: str | None = None
    key_owner: str | None = None  # only where its route forbids self-approval
    requested_by: str | None = None  # who the caller says has started it, if that is not `key_owner`
    expires_at: float | None = None
    default: str | None = None  # the label
    quorum: int = 1
    votes: tuple[Remark, ...] = ()
    on_hold: tuple[str, ...] = ()  # voters whose vote closes nothing for now
    exchange: tuple[Remark, ...] = ()  # comments and the agent's messages, in order
    talk: Talk = Talk()  # for the person whose reply is being read
    hand_to: tuple[str, ...] = ()
    can_dismiss: bool = True
    can_snooze: bool = False
    is_approval: bool = False  # its answer lets an action run
    takes_notes: bool = False  # words beside a choice are a note on it, and not own words
    own_vote: Remark | None = None  # of the person for whom it is drawn
    outcome: Outcome | None = None
    execution_note: str | None = None  # what has become of an approval's call
    granted_until: float | None = None  # while its grant is in force
    grant_uses: int = 0
    can_take_back: bool = False  # no call has taken its Allow
    agent_session: SessionView | None = None  # the session that asked, if its folder is known
    has_session_controls: bool = False  # it is one of that session's present cards, which have Stop or Resume
    pickup: Pickup | None = None  # `session_words.pickup_line` words it
    is_for_owner: bool = False  # a notice of a session's, to which a reply is an instruction

    def out_of_reach(self, at: float) -> "Prompt":
        """Give it as it is for someone who has lost its route: what they were sent, and nothing that came after."""
        outcome = Outcome("cancelled", at, "You are not on its route any more.", via=OUT_OF_REACH)
        return replace(
            self,
            outcome=outcome,
            votes=(),
            on_hold=(),
            exchange=(),
            execution_note=None,
            granted_until=None,
            can_take_back=False,
            has_session_controls=False,
            pickup=None,
        )

    @property
    def comments(self) -> tuple[Remark, ...]:
        return tuple(remark for remark in self.exchange if not remark.from_agent)

    @property
    def files(self) -> tuple[Attachment, ...]:
        """Its own attachments, and those of the agent's messages."""
        return (*self.attachments, *(file for remark in self.exchange for file in remark.attachments))

    @property
    def is_notice(self) -> bool:
        """Whether it needs no answer. It has an outcome from the start."""
        return self.outcome is not None and self.outcome.status == "sent"

    @property
    def has_controls(self) -> bool:
        """Whether it is answered by options or a form. Typed words then never close it."""
        return bool(self.options or self.fields)

    @property
    def is_form(self) -> bool:
        """Whether its fields are what is asked for. An approval's are only for editing, and stay out of the way."""
        return bool(self.fields) and not self.is_approval

    @property
    def needs_proof(self) -> bool:
        """Whether an answer by mail must show who gave it."""
        return self.irreversible or self.verified

    def needs_confirming(self, choices: Collection[int]) -> bool:
        """Whether answering with these options takes a second step. Refusing never does."""
        vetoes = {index for index, option in enumerate(self.options) if option.veto}
        return self.irreversible and not (choices and vetoes.issuperset(choices))

    @property
    def words_are_comments(self) -> bool:
        """Whether own words leave the question open, because they can be neither counted nor confirmed."""
        return self.has_controls and (self.irreversible or self.quorum > 1)

    @property
    def takes_own_words(self) -> bool:
        """Whether a person's own words can be its answer."""
        return self.allow_text and not self.words_are_comments


@dataclass(frozen=True, slots=True, kw_only=True)
class Card:
    """One message in one place: a question, or a digest of several."""

    id: str
    address: str
    prompts: tuple[Prompt, ...]
    tokens: tuple[str, ...] = ()  # the recipient's secret for each prompt
    digest: bool = False
    recipients: tuple[str, ...] = ()  # their names in the team
    mentions: tuple[str, ...] = ()  # addresses on this channel
    timezone: str = "UTC"
    handed_by: str | None = None  # who handed the question to its recipient
    without_files: bool = False  # it came back, perhaps because of them
    message_id: str | None = None  # as `Channel.send` returned it
    maybe_sent_since: float | None = None  # an attempt at this time may have gone through

    @property
    def prompt(self) -> Prompt:
        return self.prompts[0]


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadBack:
    """A reply that waits for its writer to say what it meant."""

    id: str
    said: str  # all that they wrote
    chosen: str  # as in "You chose 2. Production"
    rest: tuple[str, ...]  # the lines beside the pick
    signature_word: str  # the reply that confirms the pick
    send_word: str  # the reply that passes it all on
    wants_proof: bool = False  # it may be forged, and counts when it is sent again in answer to this


@dataclass(frozen=True, slots=True, kw_only=True)
class Offer:
    """What is put before someone whose reply has left a question open, besides its options."""

    suggested: int | None = None  # the position of the option that they seemed to mean
    draft: str | None = None  # names their words, for `SendDraft`
    as_answer: bool = False  # the words can be sent as the answer
    as_comment: bool = False  # the agent does not have them yet


@dataclass(frozen=True, slots=True, kw_only=True)
class Note:
    """A short message in a card's thread."""

    id: str
    text: str
    reminder: bool = False
    in_reply_to: str | None = None
    read_back: ReadBack | None = None
    offer: Offer | None = None  # it asks for a choice, so it has the buttons
    from_agent: bool = False  # `text` is the agent's Markdown, and the card's attachments are this message's
    token: str | None = None  # for a reply to it, in place of the card's, which may have been forwarded


@dataclass(frozen=True, slots=True)
class Pace:
    """How fast a channel sends to one address."""

    per_second: float
    burst: int


@dataclass(frozen=True, slots=True)
class SentCard:
    """Where a question was sent, as found from a token or a thread."""

    delivery_id: str
    card_id: str
    channel: str
    address: str
    message_id: str | None
    digest: bool
    timezone: str
    prompt: Prompt
    read_backs: tuple[ReadBack, ...] = ()  # its recipient's replies that wait
    twins: tuple[str, ...] = ()  # the message ids of copies, posted by a replica that had stalled
    token_of: str | None = None  # the id of a read-back, if it was found by the token of that mail alone
    card_token: str | None = None  # with `token_of`: the card's own token, which that mail's text has


@dataclass(frozen=True, slots=True)
class Copy:
    """The text of a message that was sent, in each form in which it may be quoted."""

    texts: tuple[str, ...]
    is_card: bool  # otherwise it is a note in the card's thread


@dataclass(frozen=True, slots=True)
class Sender:
    """Who wrote, as the surface established it: an address on a channel, or a name for the inbox and for agents."""

    via: str  # a channel's name, or web, client or relayed
    address: str
    display_name: str = ""
    full_member: bool = False  # of the channel's workspace
    unproven: bool = False  # they hold a mail's token, and nothing shows that the mail was not forwarded to them
    person_id: str | None = None  # of someone who is signed in. Their name may change while their request is under way


@dataclass(frozen=True, slots=True)
class Choose:
    """Options were chosen, by their positions. `note` is whatever was written beside them."""

    choices: tuple[int, ...]
    note: str = ""
    confirmed: bool = False  # the second step of an irreversible answer was taken
    entries: tuple[Entry, ...] = ()  # in a form's fields. A form that has no options is sent with no choices


@dataclass(frozen=True, slots=True)
class Words:
    """Words came from a field that is meant for one's own words."""

    text: str
    confirmed: bool = False


@dataclass(frozen=True, slots=True)
class Comment:
    """Words are meant for the agent, and are no answer."""

    text: str
    suggested: int | None = None  # the position of the option that typed words seemed to mean
    sounds_automatic: bool = False


@dataclass(frozen=True, slots=True)
class Typed:
    """A chat message was typed, which the rule in `channels.text.replies` reads."""

    text: str
    in_chat: bool = False  # in a thread where people also talk to each other, and not addressed to the agent
    is_edit: bool = False  # of a message that was sent before. One that was deleted has no text
    after_an_app: bool = False  # another app has written in that thread, and "yes" may answer it


@dataclass(frozen=True, slots=True)
class Letter:
    """A mail was written. Unlike a chat message, it may hold a signature, or be a machine's."""

    text: str
    origin: Literal["person", "unknown", "automatic"]  # as far as the mail shows
    read_back: str | None = None  # the id of the read-back, or of the offer to send a draft, that it answers
    is_own_words: bool = False  # it came by the link "Other…"
    never_learned: frozenset[str] = frozenset()  # the lines of `text` that may be ours, or that tell of an edit


@dataclass(frozen=True, slots=True)
class Confirm:
    """A button was pressed in a read-back, or "Send as the answer" in a mail."""

    read_back: str
    as_signature: bool  # otherwise all of the reply is sent as own words
    confirmed: bool = False


@dataclass(frozen=True, slots=True)
class SendDraft:
    """The author of typed words now sends them, as the answer or as a comment."""

    draft: str  # as `Offer.draft` names it
    as_comment: bool = False
    confirmed: bool = False


@dataclass(frozen=True, slots=True)
class Started:
    """The person has begun to answer, or wrote something that may be about this question. No default applies then."""


@dataclass(frozen=True, slots=True)
class Dismiss:
    """The question is closed with no answer."""


@dataclass(frozen=True, slots=True)
class Snooze:
    """The person wants a reminder later."""

    comment: str = ""


@dataclass(frozen=True, slots=True)
class Delegate:
    """The question is handed to someone else."""

    to: str
    comment: str = ""


@dataclass(frozen=True, slots=True)
class Revoke:
    """What an approval still allows is ended: its grant, and an Allow that no call has taken."""

    means_the_call: bool = False  # "Take back" was pressed, so it has failed if the call was made


@dataclass(frozen=True, slots=True)
class Rejection:
    """The channel will not take a message. With no `explanation`, nothing is sent back."""

    reason: str
    explanation: str | None = None


Action = (
    Choose
    | Words
    | Comment
    | Typed
    | Letter
    | Confirm
    | SendDraft
    | Started
    | Dismiss
    | Snooze
    | Delegate
    | Revoke
    | Rejection
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    """The message that a reply came in."""

    key: str  # names it among those of all chats and channels, so that a second copy changes nothing
    needs_note: bool = False  # its writer learns what became of it only by a note on `Reply.delivery_id`
    id: str | None = None  # what that note replies to
    version: str | None = None  # names its present text, if it has been edited


@dataclass(frozen=True, slots=True)
class Reply:
    """What a person did about a question."""

    question_id: str
    sender: Sender
    action: Action
    delivery_id: str | None = None  # the card whose token it carried
    message: Message | None = None
    at: float | None = None  # when they did it, if that was earlier than now
    at_precision: float = 0  # it may have been so many seconds later: a mail's date has only whole ones
    form: str | None = None  # names the drawn form that it came from, which acts once
    kept: Mapping[str, tuple[str, ...]] | None = None  # what that form's fields held when it was put off or handed on


@dataclass(frozen=True, slots=True)
class Receipt:
    """What became of a reply. `message` is plain text for the person."""

    kind: ReceiptKind
    message: str = ""
    prompt: Prompt | None = None
    words: str = ""  # of an offer: what would be sent; of a form that came too late: what was not
    errors: tuple[tuple[str, str], ...] = ()  # the names of the fields that were not valid, each with why
    offer: Offer | None = None
    read_back: str | None = None  # the id of a waiting reply, whose buttons go with the message
    most_notes: int = 1  # how often one card's recipient is mailed this message, so that a responder runs out


@dataclass(frozen=True, slots=True)
class Queue:
    """A page of the questions that wait for one person, and recent outcomes."""

    open: tuple[Prompt, ...] = ()
    recent: tuple[Prompt, ...] = ()
    count: int = 0  # on all pages
    start: int = 0  # how many come before this page
    away: str | None = None  # tells them until when they are away


class DeliveryError(Exception):
    """A send failed. The text reaches the agent and the operator, so it holds no token."""

    def __init__(
        self, message: str, *, permanent: bool = False, unsure: bool = False, retry_after: float | None = None
    ) -> None:
        super().__init__(message)
        self.permanent = permanent
        self.unsure = unsure  # it may have gone through
        self.retry_after = retry_after


class CardDeleted(DeliveryError):
    """A card cannot be redrawn, since someone has deleted its message."""

    def __init__(self) -> None:
        super().__init__("The card was deleted.", permanent=True)


@dataclass(frozen=True, slots=True)
class CheckResult:
    """One line of `askbridge doctor`. `fix` is None when the check passed."""

    check: str
    detail: str
    fix: str | None = None
    is_warning: bool = False  # it has a fix, but may be as the operator wants it
