"""What legal but awkward input costs, beside ordinary input.

    python -m benchmarks.bounds [contexts] [streams] [mailbox] [routes] [files] [uploads] [connections] [grants]

`mailbox` needs root, Postfix and Dovecot.
"""

import asyncio
import base64
import statistics
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

from benchmarks import growth
from benchmarks.rig import askbridge, question, timed
from benchmarks.wire import Wire
from bridge.service import http_server
from channels.slack.mrkdwn import markdown_sections
from channels.text.markup_html import to_html
from tests.channels.email.test_mailbox import Office
from tests.channels.text.test_markup import PIECES, PROSE, WIDE_TABLE
from tests.fakes.mail_clients import reply_to
from tests.fakes.mail_servers import MailServers
from tests.fakes.stalls import Relay
from tests.world import KEY, World, eventually

SIZE, STREAMS, MAILS, ROUND_TRIP = 50_000, 200, 2_000, 0.03


def draw(text: str) -> float:
    started = time.process_time()
    to_html(text)
    list(markdown_sections(text))
    return (time.process_time() - started) * 1_000


def peak_megabytes(text: str) -> float:
    tracemalloc.start()
    draw(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


async def contexts() -> None:
    pieces = [WIDE_TABLE, *(first + second for first in PIECES for second in PIECES)]
    texts = [(piece * SIZE)[:SIZE] for piece in pieces]
    for name, text in (("Prose", (PROSE * 5)[:SIZE]), ("Wide tables", texts[0]), ("The worst", max(texts, key=draw))):
        milliseconds = statistics.median(draw(text) for _ in range(5))
        print(f"{name}, {text[:6]!r}: {milliseconds:.1f} ms, {peak_megabytes(text):.1f} MB")


async def streams() -> None:
    async def listen(url: str) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", int(url.rpartition(":")[2]))
        writer.write(f"GET /api/v1/events HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {KEY}\r\n\r\n".encode())
        try:
            while await reader.read(1_000_000):
                pass
        finally:
            writer.close()

    async with askbridge() as bench:
        wire, times = await Wire.open(bench.url, KEY), {0: [], STREAMS: []}
        for count in [0, STREAMS] * 3:
            listeners = [asyncio.create_task(listen(bench.url)) for _ in range(count)]
            await asyncio.sleep(1.5)
            times[count] += [await timed(wire.call("request_input", question())) for _ in range(200)]
            for listener in listeners:
                listener.cancel()
        print("; ".join(f"an ask with {n} streams: {statistics.mean(each):.1f} ms" for n, each in times.items()))


async def mailbox() -> None:
    header, text = b"From: a@example.test\r\nSubject: News\r\n", b"Nothing about us.\r\n" * 250
    await read_mailbox("plain", header + b"\r\n" + text)
    await read_mailbox("base64", header + b"Content-Transfer-Encoding: base64\r\n\r\n" + base64.encodebytes(text))


async def read_mailbox(name: str, unrelated: bytes) -> None:
    servers = MailServers()
    try:
        with tempfile.TemporaryDirectory() as folder:
            async with World(Path(folder)) as world, Relay(servers.imap_port, ROUND_TRIP / 2) as relay:
                office = Office(world, servers)
                server = await world.spawn(imap_port=relay.port)
                asked, mail = await world.ask(), await office.mail()
                await server.end()
                with office.open(office.agent) as client:
                    client.multiappend("INBOX", [unrelated] * MAILS + [reply_to(mail, "2").as_bytes()])
                starting, connections = asyncio.create_task(world.spawn()), relay.connections
                await eventually(lambda: relay.connections > connections)
                started = time.perf_counter()
                await starting
                assert (await world.read(asked, hold=120))["status"] == "answered"
                print(f"Unrelated {name} mails read a second: {MAILS / (time.perf_counter() - started):.0f}")
    finally:
        servers.stop()


if __name__ == "__main__":
    for part in (contexts, streams, mailbox, *growth.PARTS):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            http_server.run(part())
