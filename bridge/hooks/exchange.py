"""One HTTP request from a hook to the server, and a way to wait for it in steps.

Importing `http.client` takes longer than all the rest of a hook, and `socket` and `threading` take a fifth each.
So this speaks the little HTTP that a hook needs, on the modules beneath those. It follows no redirect and no proxy.
"""

import _socket
import _thread
import io
from collections.abc import Callable
from contextlib import suppress

from bridge.settings.urls import Address

CONNECT_SECONDS = 5
_LONGEST_LINE = 65_536


class Response:
    def __init__(self, status: int, headers: dict[str, str], body: bytes) -> None:
        self.status = status
        self.body = body
        self._headers = headers

    def header(self, name: str) -> str | None:
        return self._headers.get(name.lower())


class Pending:
    """A request that is made in a thread, since a socket's time-out would not bound the whole of it."""

    def __init__(self, request: Callable[[], Response]) -> None:
        self._outcome: Response | Exception | None = None
        self._running = _thread.allocate_lock()
        self._running.acquire()
        _thread.start_new_thread(self._run, (request,))

    def _run(self, request: Callable[[], Response]) -> None:
        try:
            self._outcome = request()
        except Exception as error:
            self._outcome = error
        self._running.release()

    def wait(self, seconds: float) -> Response | None:
        """Give the response, or None if it has not come by then. Raises what the request raised."""
        self._running.acquire(timeout=seconds)
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome


class Connection:
    """A connection for one request. Whatever the network or the other end does wrong is an OSError."""

    def __init__(self, url: str) -> None:
        self._address = Address(url)
        self.socket: _socket.socket | None = None  # set once it is connected

    def connect(self) -> _socket.socket:
        connected = _connect(self._address)
        if self._address.is_https:
            connected = _with_tls(connected, self._address.host)
        self.socket = connected
        return connected

    def request(self, method: str, path: str, key: str, body: bytes = b"") -> Response:
        connected = self.socket or self.connect()
        head = _head(self._address, method, path, key, len(body))
        with suppress(ConnectionError):  # a server that refuses a body stops reading it, and says why
            connected.sendall(head + body)
        connected.settimeout(None)
        try:
            return _read_response(io.BufferedReader(_Incoming(connected)))
        except ValueError:
            raise OSError("its answer is not HTTP") from None

    def hang_up(self) -> None:
        """End a request that another thread is waiting for."""
        if self.socket:
            with suppress(OSError):
                self.socket.shutdown(_socket.SHUT_RDWR)

    def close(self) -> None:
        if self.socket:
            self.socket.close()


class _Incoming(io.RawIOBase):
    def __init__(self, connected: _socket.socket) -> None:
        self._connected = connected

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        return self._connected.recv_into(buffer)


def _connect(address: Address) -> _socket.socket:
    """Try each of the host's addresses, as `socket.create_connection` does."""
    failure = OSError("its name has no address")
    host = address.host.encode()  # a str would load the IDNA codec
    for family, kind, _, _, place in _socket.getaddrinfo(host, address.port, 0, _socket.SOCK_STREAM):
        try:
            return _connect_to(family, kind, place)
        except OSError as error:
            failure = error
    raise failure


def _connect_to(family: int, kind: int, place: tuple[object, ...]) -> _socket.socket:
    attempt = _socket.socket(family, kind)
    try:
        attempt.settimeout(CONNECT_SECONDS)
        attempt.connect(place)
        attempt.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
    except OSError:
        attempt.close()
        raise
    return attempt


def _with_tls(connected: _socket.socket, host: str) -> _socket.socket:
    import socket
    import ssl

    plain = socket.socket(fileno=connected.detach())
    plain.settimeout(CONNECT_SECONDS)
    return ssl.create_default_context().wrap_socket(plain, server_hostname=host)


def _head(address: Address, method: str, path: str, key: str, length: int) -> bytes:
    lines = [
        f"{method} {address.path}{path} HTTP/1.1",
        f"Host: {address.authority}",
        f"Authorization: Bearer {key}",
        "Accept-Encoding: identity",
        "Content-Type: application/json",
        f"Content-Length: {length}",
    ]
    if not all(line.isascii() and line.isprintable() for line in lines):
        raise OSError("its address or the key has a character that cannot be sent")
    return "\r\n".join([*lines, "", ""]).encode()


def _read_response(stream: io.BufferedIOBase) -> Response:
    status, headers = _read_head(stream)
    while status < 200:  # an interim response
        status, headers = _read_head(stream)
    if headers.get("transfer-encoding", "").lower() == "chunked":
        body = _read_chunks(stream)
    elif "content-length" in headers:
        body = _read_exactly(stream, int(headers["content-length"]))
    elif status in (204, 304):
        body = b""
    else:
        body = stream.read()
    return Response(status, headers, body)


def _read_head(stream: io.BufferedIOBase) -> tuple[int, dict[str, str]]:
    version, status, *_ = _read_line(stream).split()
    if not version.startswith("HTTP/1."):
        raise ValueError(version)
    headers = {}
    while line := _read_line(stream):
        name, _colon, value = line.partition(":")
        headers[name.lower()] = value.strip()
    return int(status), headers


def _read_chunks(stream: io.BufferedIOBase) -> bytes:
    chunks = []
    while length := int(_read_line(stream).partition(";")[0], 16):
        chunks.append(_read_exactly(stream, length))
        _read_line(stream)
    return b"".join(chunks)


def _read_line(stream: io.BufferedIOBase) -> str:
    line = stream.readline(_LONGEST_LINE)
    if not line.endswith(b"\n"):
        raise OSError("the connection ended before the answer did")
    return line.decode("latin-1").rstrip("\r\n")


def _read_exactly(stream: io.BufferedIOBase, length: int) -> bytes:
    content = stream.read(length)
    if len(content) != length:
        raise OSError("the connection ended before the answer did")
    return content
