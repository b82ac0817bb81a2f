"""The bridge as channels see it: `channels.base.Desk`."""

from typing import Any

from bridge.core.signing import digest
from bridge.core.transaction import Core, Tx
from bridge.delivery import handlers
from bridge.inbox import sign_in
from bridge.questions import answering, asking
from bridge.questions.views import placement_of, prompt_of
from channels.values import Placement, Prompt, Queue, Receipt, Reply, Sender
from storage.queries import deliveries, state
from storage.queries import questions as stored

RECENT = 5


class FrontDesk:
    def __init__(self, core: Core) -> None:
        self._core = core

    def now(self) -> float:
        return self._core.clock()

    async def submit(self, reply: Reply) -> Receipt:
        return await answering.submit_answer(self._core, reply)

    async def admit(self, question_id: str, sender: Sender) -> Receipt:
        return await self._core.peek(answering.admit, question_id, sender)

    def admits_workspace(self) -> bool:
        return any(route.workspace for route in self._core.team.routes.values())

    async def prompt(self, question_id: str) -> Prompt | None:
        question = await self._core.peek(asking.lookup, question_id)
        return prompt_of(question) if question else None

    async def by_token(self, token: str) -> Placement | None:
        return await self._core.peek(lambda tx: placement_of(tx, deliveries.by_token(tx.conn, digest(token.lower()))))

    async def by_message(self, message_id: str) -> Placement | None:
        return await self._core.peek(lambda tx: placement_of(tx, deliveries.by_message(tx.conn, message_id)))

    async def by_ref(self, ref: str, address: str) -> Placement | None:
        def find(tx: Tx) -> Placement | None:
            question, person = asking.lookup(tx, ref), tx.team.find(address)
            placed = deliveries.of_question(tx.conn, question.id) if question else []
            return placement_of(tx, next((d for d in placed if person and d.address.lower() in person.addresses), None))

        return await self._core.read(find)

    async def open_placements(self, channel: str) -> list[Placement]:
        def find(tx: Tx) -> list[Placement]:
            placed = deliveries.of_open_questions(tx.conn, state="sent", channel=channel)
            return [placement for delivery in placed if (placement := placement_of(tx, delivery))]

        return await self._core.read(find)

    async def queue(self, sender: Sender) -> Queue:
        def find(tx: Tx) -> Queue:
            recent = stored.closed_on(tx.conn, sign_in.routes_of(tx, sender), RECENT)
            return Queue(tuple(map(prompt_of, sign_in.open_for(tx, sender))), tuple(map(prompt_of, recent)))

        return await self._core.read(find)

    def inbox_link(self, sender: Sender) -> str | None:
        person = self._core.team.find(sender.address)
        return sign_in.sign_in_link(self._core, person) if person else None

    async def bounced(self, delivery_id: str, reason: str, key: str) -> None:
        await self._core.write(handlers.bounced, delivery_id, reason, key)

    async def lead(self, name: str, seconds: float) -> bool:
        def take(tx: Tx) -> bool:
            holder = state.get(tx.conn, f"leader:{name}")
            if holder and holder["replica"] != self._core.db.origin and holder["until"] > tx.now:
                return False
            state.put(tx.conn, f"leader:{name}", {"replica": self._core.db.origin, "until": tx.now + seconds})
            return True

        # SQLite serves one process, which need not wait for the lease of its own earlier life.
        return not self._core.db.has_replicas or await self._core.write(take)

    async def recall(self, name: str) -> dict[str, Any]:
        return await self._core.read(lambda tx: state.get(tx.conn, name))

    async def remember(self, name: str, value: dict[str, Any]) -> None:
        await self._core.write(lambda tx: state.put(tx.conn, name, value))
