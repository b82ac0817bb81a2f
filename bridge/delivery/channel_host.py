"""The bridge as channels see it: `channels.protocol.ChannelHost`."""

from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import replace
from typing import Any

from bridge.core import access, events
from bridge.core.signing import hash_secret
from bridge.core.transaction import Core, Tx
from bridge.delivery.jobs import cards
from bridge.inbox import open_questions, sign_in
from bridge.questions import asking, away, offers
from bridge.questions.replies import answering, group_checks, retractions
from bridge.questions.views import sent_card_of
from bridge.sessions import people
from channels.session_values import SessionAction, SessionList
from channels.values import Copy, Message, Prompt, Queue, Receipt, Reply, Sender, SentCard
from storage.queries import deliveries, files, locks, state
from storage.queries.replies import sent_copies
from storage.types import DeliveryState

JUST_CLOSED_SECONDS = 86_400
MOST_JUST_CLOSED = 30


class CoreChannelHost:
    """Answers what channels ask, from the core. The protocol describes each method."""

    def __init__(self, core: Core, announce: Callable[[str, str, str], None]) -> None:
        self._core, self._announce = core, announce

    def announce(self, to: str, title: str, link: str) -> None:
        self._announce(to, title, link)

    def now(self) -> float:
        return self._core.clock()

    async def submit(self, reply: Reply) -> Receipt:
        return await answering.submit_answer(self._core, reply)

    async def submit_together(self, replies: Sequence[Reply]) -> list[Receipt]:
        return await answering.submit_together(self._core, replies)

    async def admit(self, question_id: str, sender: Sender) -> Receipt:
        receipt = await self._core.read_by_key(answering.admit, question_id, sender)
        if receipt.kind != "refused" or not self._core.team.user_groups:
            return receipt
        await group_checks.refresh(self._core, question_id, [sender])  # they may just have joined
        return await self._core.read_by_key(answering.admit, question_id, sender)

    def admits_workspace(self) -> bool:
        return any(route.workspace for route in self._core.team.routes.values())

    async def prompt(self, question_id: str, viewer: Sender) -> Prompt | None:
        def find(tx: Tx) -> Prompt | None:
            question = asking.lookup(tx, question_id)
            if question is None:
                return None
            prompt = offers.prompt_for(tx, question, None)
            placed = deliveries.of_question(tx.conn, question.id)
            return prompt if access.may_see_card(tx.team, question, placed, viewer) else prompt.out_of_reach(tx.now)

        return await self._core.read_by_key(find)

    async def by_token(self, token: str) -> SentCard | None:
        def find(tx: Tx) -> SentCard | None:
            stored = deliveries.find_token(tx.conn, hash_secret(token.lower()))
            if stored is None:
                return None
            sent = sent_card_of(tx, deliveries.get(tx.conn, stored.delivery_id))
            if stored.read_back is None:
                return sent
            return replace(sent, token_of=stored.read_back, card_token=tx.tokens.reply(sent.delivery_id))

        return await self._core.read_by_key(find)

    async def by_message(self, message_id: str) -> SentCard | None:
        def find(tx: Tx) -> SentCard | None:
            delivery = deliveries.by_message(tx.conn, message_id)
            return sent_card_of(tx, delivery) if delivery else None

        return await self._core.read_by_key(find)

    async def by_ref(self, ref: str, sender: Sender) -> SentCard | None:
        def find(tx: Tx) -> SentCard | None:
            question = asking.lookup(tx, ref)
            person = tx.team.behind(sender)
            if question is None or person is None:
                return None
            for delivery in deliveries.of_question(tx.conn, question.id):
                if delivery.channel == sender.via and tx.team.at(delivery.channel, delivery.address) == person:
                    return sent_card_of(tx, delivery)
            return None

        return await self._core.read(find)

    async def keep_copy(self, card_id: str, copy: Copy) -> None:
        def keep(tx: Tx) -> None:
            for delivery in deliveries.of_card(tx.conn, card_id):
                sent_copies.add(tx.conn, delivery.id, list(copy.texts), is_card=copy.is_card)

        await self._core.write_about(locks.delivery(card_id), keep)

    async def copies(self, delivery_id: str) -> list[Copy]:
        stored = await self._core.read(lambda tx: sent_copies.of_delivery(tx.conn, delivery_id))
        return [Copy(tuple(copy.texts), bool(copy.is_card)) for copy in stored]

    async def file_content(self, file_id: str) -> bytes | None:
        return await self._core.read(lambda tx: files.content(tx.conn, file_id))

    async def open_cards(self, channel: str) -> list[SentCard]:
        def find(tx: Tx) -> list[SentCard]:
            placed = deliveries.of_open_questions(tx.conn, state=DeliveryState.SENT, channel=channel)
            return [sent_card_of(tx, delivery) for delivery in placed]

        return await self._core.read(find)

    async def just_closed_cards(self, channel: str) -> list[SentCard]:
        def find(tx: Tx) -> list[SentCard]:
            placed = deliveries.of_closed_since(tx.conn, channel, tx.now - JUST_CLOSED_SECONDS, MOST_JUST_CLOSED)
            return [sent_card_of(tx, delivery) for delivery in placed]

        return await self._core.read(find)

    async def object_to_recent(
        self, sender: Sender, said: str, message: Message | None = None, at: float | None = None
    ) -> Receipt:
        return await self._core.write(retractions.object_to_recent, sender, said, message, at)

    async def queue(self, sender: Sender, size: int, start: int = 0) -> Queue:
        def load(tx: Tx) -> Queue:
            return replace(open_questions.queue(tx, sender, size, start), away=away.status(tx, sender))

        return await self._core.read(load)

    async def go_away(self, sender: Sender, duration: str) -> Receipt:
        return await self._core.write(away.begin, sender, duration)

    async def come_back(self, sender: Sender) -> Receipt:
        return await self._core.write(away.end, sender)

    async def sessions(self, sender: Sender, size: int) -> SessionList:
        return await self._core.read(people.listed, sender, size)

    async def act_on_session(self, ref: str, sender: Sender, action: SessionAction) -> Receipt:
        return await self._core.write(people.act, ref, sender, action)

    async def changes(self) -> AsyncIterator[None]:
        with self._core.signals.watch(events.ANY_QUESTION_TOPIC) as watch:
            while not self._core.signals.closing:
                if await watch.wait(3_600):
                    yield

    def inbox_link(self, sender: Sender) -> str | None:
        person = self._core.team.behind(sender)
        return sign_in.sign_in_link(self._core, person, sent_to=(sender.via, sender.address)) if person else None

    async def bounced(self, delivery_id: str, reason: str, key: str) -> None:
        await self._core.write_about(locks.delivery(delivery_id), cards.bounced, delivery_id, reason, key)

    async def acquire_lease(self, name: str, seconds: float) -> bool:
        def take(tx: Tx) -> bool:
            holder = state.get(tx.conn, f"leader:{name}")
            if holder and holder["replica"] != self._core.db.origin and holder["until"] > tx.now:
                return False
            state.put(tx.conn, f"leader:{name}", {"replica": self._core.db.origin, "until": tx.now + seconds})
            return True

        # SQLite serves one process, which need not wait for the lease of its own earlier life.
        return not self._core.db.has_replicas or await self._core.write_about(locks.named(f"leader:{name}"), take)

    async def load_state(self, name: str) -> dict[str, Any]:
        return await self._core.read(lambda tx: state.get(tx.conn, name))

    async def save_state(self, name: str, value: dict[str, Any]) -> None:
        await self._core.write_about(locks.only_rows(name), lambda tx: state.put(tx.conn, name, value))
