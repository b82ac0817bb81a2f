"""An agent and a person who write to each other about a question."""

import asyncio
from collections import Counter
from typing import Any

from benchmarks.chaos.client import Client
from benchmarks.chaos.people import PATIENCE, Lost, People, comes
from tests.world import DEPLOY

COMMENTS, MESSAGES = "comments lost or doubled", "messages lost or doubled"
RULES = (COMMENTS, MESSAGES)


class Conversation:
    """The person asks back, the agent replies, the person answers and then writes again."""

    def __init__(self, number: int, client: Client, people: People) -> None:
        self._number = number
        self._client = client
        self._people = people
        self._comments = [f"What would number {number} cost?", f"Tell me when number {number} is done"]
        self._message = f"Number {number} costs little."
        self._given_as_new: Counter[str] = Counter()
        self.ref = ""

    def refs(self) -> list[str]:
        return [self.ref]

    async def play(self) -> None:
        given = DEPLOY | {"question": f"Deploy {self._number}?", "holdSeconds": 0, "idempotencyKey": str(self._number)}
        self.ref = (await self._client.request("POST", "/api/v1/questions", json=given))["ref"]
        card = await comes(lambda: self._people.card(self.ref), MESSAGES)
        question_back, afterthought = self._comments
        await asyncio.gather(self._people.write(card, question_back), self._wait_for_comment(question_back))
        await asyncio.gather(self._reply(), self._reply())  # as when a client gives up on a call and repeats it
        await comes(lambda: self._people.copies_under(self.ref, self._message), MESSAGES)
        await self._people.answer(self.ref, card)
        await self._people.write(card, afterthought)
        await self._wait_for_comment(afterthought)

    async def _reply(self) -> None:
        result = await self._client.request(
            "POST", "/api/v1/messages", json={"questionId": self.ref, "text": self._message}
        )
        self._take(result)

    async def _wait_for_comment(self, text: str) -> None:
        try:
            async with asyncio.timeout(PATIENCE):
                while text not in self._take(await self._client.read(self.ref, wait=5)):
                    await asyncio.sleep(0.1)  # a closed question is not held
        except TimeoutError:
            raise Lost(COMMENTS) from None

    def _take(self, result: Any) -> list[str]:
        self._given_as_new.update(comment["text"] for comment in result["comments"] if comment["new"])
        return [comment["text"] for comment in result["comments"]]

    async def broken_rules(self, log: list[dict[str, Any]]) -> list[str]:
        own = [event for event in log if event.get("ref") == self.ref]
        stored = self._take(await self._client.read(self.ref))
        logged = [event["text"] for event in own if event["type"] == "commented"]
        broken = []
        was_new_twice = max(self._given_as_new.values(), default=0) > 1
        if was_new_twice or not stored == logged == self._comments:
            broken.append(COMMENTS)
        if [event["text"] for event in own if event["type"] == "message"] != [self._message]:
            broken.append(MESSAGES)
        return broken

    def is_doubled_in_slack(self) -> bool:
        return self._people.copies_under(self.ref, self._message) > 1
