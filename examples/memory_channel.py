"""The smallest whole channel: a chat that lives in memory. docs/how-to/add-a-channel.md walks through it.

The tests hold it to the same contract as Slack and email.
"""

from channels.protocol import Audience, Channel, ChannelHost, ChannelSetup, Summary, Traits
from channels.settings import SettingsModel
from channels.values import Card, Choose, Note, Prompt, Receipt, Reply, Sender, SentCard


class MemoryChannel(Channel):
    def __init__(self, host: ChannelHost) -> None:
        self._host = host
        self.cards: dict[str, Card] = {}
        self.notes: list[tuple[str, str]] = []

    async def send(self, card: Card) -> str:
        self.cards[card.id] = card
        return card.id

    async def update(self, card: Card) -> None:
        self.cards[card.id] = card

    async def note(self, card: Card, note: Note) -> None:
        self.notes.append((card.address, note.text))

    async def heard_until(self, sent: SentCard, deadline: float) -> bool:
        return True  # a press is passed on at once, so none can be on its way

    async def press(self, prompt: Prompt, nickname: str, position: int, *, confirmed: bool = False) -> Receipt:
        """A real channel does this when its provider reports a click on one of a card's prompts.

        It has checked who clicked and, if the question is irreversible, has asked them to confirm.
        """
        choice = Choose((position,), confirmed=confirmed)
        return await self._host.submit(Reply(prompt.id, Sender("memory", nickname), choice))


class MemorySettings(SettingsModel):
    memory_on: bool = False  # ASKBRIDGE_MEMORY_ON
    memory_to: str = ""  # ASKBRIDGE_MEMORY_TO: who is asked when there is no team file


class MemorySetup(ChannelSetup[MemorySettings, MemoryChannel]):
    settings_model = MemorySettings
    traits = Traits(
        title="the chat",
        place="in the chat",
        can_redraw=True,
        needs_reply_token=False,
        can_find_sent_card=False,
        can_mention=False,
        is_personal=lambda address: True,
    )

    @staticmethod
    def is_set_up(settings: MemorySettings) -> bool:
        return settings.memory_on

    def audience(self) -> Audience:
        nicknames = tuple(self.settings.memory_to.split())
        return Audience(people=nicknames, reached_at=nicknames)

    def summary(self) -> Summary:
        return Summary({"Chat": "in memory"})

    def open(self, host: ChannelHost) -> MemoryChannel:
        return MemoryChannel(host)
