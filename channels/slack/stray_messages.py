"""Messages that are in no question's own thread, but may be meant for us. They are never an answer."""

from channels.protocol import ChannelHost
from channels.slack.api import Json
from channels.slack.messages import message_of, workspace_of, written_at
from channels.slack.people import People
from channels.text import agreement, small_talk
from channels.values import Reply, SentCard, Started

_HINT = (
    "That was not taken as an answer, and it undid nothing: any vote or Allow that was counted stands. "
    "Press a button on the question, or reply in its own thread."
)


class StrayMessages:
    """Keeps such a message from counting as silence, or as consent."""

    def __init__(self, host: ChannelHost, people: People) -> None:
        self._host = host
        self._people = people

    async def take_objection(self, channel: str, message: Json, text: str) -> str:
        """Undo what its writer has just chosen, if the words object. Give what they are to be told, if anything."""
        if not _objects(text):
            return _HINT if channel.startswith("D") and "edited" not in message else ""
        sender = await self._people.sender(message["user"], workspace_of(message))
        receipt = await self._host.object_to_recent(sender, text, message_of(channel, message), written_at(message))
        return _HINT if receipt.kind == "open" else receipt.message

    async def withdraw_defaults(self, channel: str, message: Json, digest: SentCard | None) -> None:
        """Take words in a DM or under a digest as an attempt at each question that they may be about."""
        for sent in await self._host.open_cards("slack"):
            is_here = _is_in(sent, channel, digest)
            if is_here and sent.prompt.default and sent.prompt.asked_at <= float(message["ts"]):
                sender = await self._people.sender(message["user"], workspace_of(message))
                await self._host.submit(Reply(sent.prompt.id, sender, Started()))


def _objects(text: str) -> bool:
    """Say whether words may object. "No problem" has such a word, and does not."""
    others = small_talk.beyond_agreement(text, ())
    return agreement.has_refusing_emoji(text) or agreement.may_object(" ".join(others))


def _is_in(sent: SentCard, channel: str, digest: SentCard | None) -> bool:
    """Say whether a card is part of this digest or, without one, whether it is in this conversation."""
    if digest:
        return sent.card_id == digest.card_id
    return (sent.message_id or "").startswith(f"{channel}:")
