"""The relay that the benchmarks count round trips with."""

import socket
from contextlib import closing

import pytest

from tests.fakes.distant import Distant


@pytest.fixture
def line():
    """The relay, and the client's and the server's end of one connection through it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"tcp://127.0.0.1:{listener.getsockname()[1]}"
        with (
            Distant(url, round_trip_ms=2) as distant,
            socket.create_connection(("127.0.0.1", distant.port)) as client,
            closing(listener.accept()[0]) as server,
        ):
            yield distant, client, server


def pass_on(data, sender, receiver):
    sender.sendall(data)
    assert receiver.recv(len(data), socket.MSG_WAITALL) == data


def test_each_turn_of_the_client_is_a_trip(line):
    distant, client, server = line
    for query in (b"one", b"two"):
        pass_on(query, client, server)
        pass_on(b"ok", server, client)
    assert [trip.opening for trip in distant.take_trips()] == ["one", "two"]


def test_a_pipeline_is_one_trip(line):
    distant, client, server = line
    for query in (b"one", b"two"):
        pass_on(query, client, server)
    assert len(distant.take_trips()) == 1


def test_a_notification_is_no_trip(line):
    distant, client, server = line
    pass_on(b"news", server, client)
    assert distant.take_trips() == []


def test_all_that_was_sent_arrives_before_the_close(line):
    _, client, server = line
    data = bytes(range(256)) * 80_000
    server.sendall(data)
    server.close()
    with client.makefile("rb") as received:
        assert received.read() == data
