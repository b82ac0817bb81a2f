"""Connections that never bring a whole request are limited, and held calls are not."""

import asyncio
from contextlib import suppress

import pytest

from bridge.service import http_limits
from tests.world import KEY

FORM = "POST /inbox/sign-in HTTP/1.1\r\nHost: x\r\nContent-Type: application/x-www-form-urlencoded\r\n"
HALF_A_BODY = f"{FORM}Content-Length: 900000\r\n\r\n".encode() + b"a" * 50_000


@pytest.fixture
async def send(world):
    """Opens a connection and writes to it, while a call is held. That call must outlast whatever the test does."""
    await world.with_slack().start()
    call, writers = await world.held(world.ask(channel="form")), []

    async def send(data=b""):
        reader, writer = await asyncio.open_connection("127.0.0.1", int(world.env["ASKBRIDGE_PORT"]))
        writers.append(writer)
        writer.write(data)
        return reader, writer

    yield send
    for writer in writers:
        writer.close()
    await world.people.click(await world.card(), "Staging")
    assert (await call)["status"] == "answered"


async def last_words(reader):
    with suppress(ConnectionError):
        return await reader.read()
    return b""


@pytest.mark.parametrize(
    "more",
    [b"X-A: " + b"a" * 70_000, b"X-A: a\r\n" * 20_000, b"X-A: " + b"a" * 70_000 + b"\r\n\r\n"],
    ids=["one", "many", "whole"],
)
async def test_headers_past_the_limit_are_refused(send, more):
    reader, _ = await send(b"GET /healthz HTTP/1.1\r\n" + more)
    assert (await last_words(reader))[:12] in (b"HTTP/1.1 431", b"")


async def test_long_headers_below_the_limit_are_served(world, send):
    assert (await world.http.get(f"{world.url}/healthz", headers={"Cookie": "a=" + "b" * 30_000})).status_code == 200


@pytest.mark.parametrize("part", [b"\r\n", b"GET /healthz HT", HALF_A_BODY[:200]], ids=["blank", "head", "body"])
async def test_a_request_that_stops_part_way_runs_out_of_time(send, monkeypatch, part):
    monkeypatch.setattr(http_limits, "READ_SECONDS", 0.05)
    reader, _ = await send(part)
    assert (await last_words(reader)).startswith(b"HTTP/1.1 408")
    monkeypatch.undo()


async def test_the_oldest_idle_connection_gives_way(world, send, monkeypatch):
    monkeypatch.setattr(http_limits, "MOST_WAITING", 5)
    readers = [(await send())[0] for _ in range(8)]
    assert await last_words(readers[0]) == b""
    reader, _ = await send(b"GET /healthz HTTP/1.1\r\n\r\n")
    assert (await reader.readline()).startswith(b"HTTP/1.1 200")
    assert not readers[-1].at_eof()
    monkeypatch.undo()


async def test_half_sent_bodies_share_a_budget_that_an_agents_upload_is_outside_of(world, send, monkeypatch):
    monkeypatch.setattr(http_limits, "MOST_UNFINISHED_BYTES", 200_000)
    head = f"POST /api/v1/files?name=a HTTP/1.1\r\nAuthorization: Bearer {KEY}\r\nContent-Length: 600000\r\n"
    uploaded, uploading = await send(f"{head}Expect: 100-continue\r\n\r\n".encode())
    await uploaded.readuntil(b"\r\n\r\n")
    uploading.write(bytes(300_000))
    readers = [(await send(HALF_A_BODY))[0] for _ in range(6)]
    assert (await last_words(readers[0])).startswith(b"HTTP/1.1 503")
    uploading.write(bytes(300_000))
    assert (await uploaded.readline()).startswith(b"HTTP/1.1 200")
