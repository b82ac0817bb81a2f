"""What a webhook's receiver answers, and the connection that events go over."""

import asyncio

import pytest
from aiohttp import web

from bridge.delivery.jobs import webhooks
from tests.fakes.webhook import Receiver
from tests.world import eventually


class Wordy(Receiver):
    async def respond(self, request):
        return web.json_response({"thanks": "x" * 10_000})


class Endless(Receiver):
    async def respond(self, request):
        response = web.StreamResponse()
        await response.prepare(request)
        while not request.transport.is_closing():
            await response.write(b"x" * 1_000)
            await asyncio.sleep(0.01)
        return response


class CutOff(Receiver):
    async def respond(self, request):
        response = web.StreamResponse(headers={"Content-Length": "100"})
        await response.prepare(request)
        request.transport.close()
        return response


async def ask_thrice(world, receiver):
    await world.start(**receiver.settings)
    for number in range(3):
        await world.ask(question=f"Deploy {number}?")
    await eventually(lambda: any(event.get("question") == "Deploy 2?" for event in receiver.events))


@pytest.mark.parametrize("kind", [Receiver, Wordy])
async def test_events_share_a_connection(world, monkeypatch, kind):
    monkeypatch.setattr(webhooks, "IDLE_SECONDS", 60)
    monkeypatch.setattr(webhooks, "BODY_SECONDS", 60)
    async with kind() as receiver:
        await ask_thrice(world, receiver)
    assert len(set(receiver.ports)) == 1


@pytest.mark.parametrize("kind", [Endless, CutOff])
async def test_only_the_status_of_an_answer_counts(world, kind):
    async with kind() as receiver:
        await ask_thrice(world, receiver)
        ids = [event["id"] for event in receiver.events]
    assert ids == list(range(ids[0], ids[-1] + 1))
