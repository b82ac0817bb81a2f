"""The hooks' HTTP, against a server that answers with given bytes, as a proxy might."""

import socket
import ssl
import threading
from contextlib import closing, contextmanager, suppress

import pytest
import trustme

from bridge.hooks.exchange import Connection

OK = b"HTTP/1.1 200 OK\r\n"
PLAIN = OK + b"Content-Length: 2\r\n\r\n{}"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"


@contextmanager
def answering(answer, tls=None):
    """Give the port, and a list that gets the request."""
    requests = []

    def serve():
        with suppress(OSError):
            accepted, _ = listener.accept()
            with tls.wrap_socket(accepted, server_side=True) if tls else accepted as client:
                requests.append(client.recv(65_536))
                client.sendall(answer)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1], requests


def post(url, key="key"):
    with closing(Connection(url)) as connection:
        return connection.request("POST", "/hooks", key, b"[]")


def response_to(answer):
    with answering(answer) as (port, _):
        return post(f"http://127.0.0.1:{port}")


@pytest.mark.parametrize(
    "answer",
    [
        PLAIN,
        CHUNKED + b"1;note\r\n{\r\n1\r\n}\r\n0\r\n\r\n",
        b"HTTP/1.0 200\r\n\r\n{}",
        b"HTTP/1.1 100 Continue\r\n\r\n" + PLAIN,
    ],
    ids=["with a length", "in chunks", "until the end", "after an interim response"],
)
def test_a_body_is_read_however_it_is_framed(answer):
    response = response_to(answer)
    assert (response.status, response.body) == (200, b"{}")


@pytest.mark.parametrize(
    "answer",
    [b"", OK, PLAIN[:-1], CHUNKED + b"2\r\n{}\r\n", CHUNKED + b"x\r\n", b"220 mail\r\n\r\n", b"\r\n"],
)
def test_an_answer_that_is_not_whole_http_is_an_error(answer):
    with pytest.raises(OSError, match="answer"):
        response_to(answer)


def test_a_redirect_is_not_followed():
    response = response_to(b"HTTP/1.1 307 Moved\r\nlocation: /elsewhere\r\nContent-Length: 0\r\n\r\n")
    assert (response.status, response.header("Location")) == (307, "/elsewhere")


def test_a_request_goes_under_the_urls_own_path():
    with answering(PLAIN) as (port, requests):
        post(f"http://localhost:{port}/Ask")
    assert requests[0].startswith(f"POST /Ask/hooks HTTP/1.1\r\nHost: localhost:{port}\r\n".encode())


def test_a_key_cannot_add_a_header():
    with answering(PLAIN) as (port, _), pytest.raises(OSError, match="cannot be sent"):
        post(f"http://127.0.0.1:{port}", "key\r\nOther: header")


@pytest.fixture
def authority(tmp_path, monkeypatch):
    trusted = trustme.CA()
    trusted.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return trusted


def post_over_tls(certificate):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate.configure_cert(context)
    with answering(PLAIN, context) as (port, _):
        return post(f"https://localhost:{port}")


def test_https_works_with_a_trusted_certificate(authority):
    assert post_over_tls(authority.issue_cert("localhost")).body == b"{}"


def test_a_certificate_for_another_name_is_refused(authority):
    with pytest.raises(ssl.SSLCertVerificationError):
        post_over_tls(authority.issue_cert("other.test"))


def test_a_certificate_from_another_authority_is_refused(authority):
    with pytest.raises(ssl.SSLCertVerificationError):
        post_over_tls(trustme.CA().issue_cert("localhost"))
