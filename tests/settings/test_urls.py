import pytest

from bridge.settings.urls import Address


@pytest.mark.parametrize(
    ("url", "parts"),
    [
        ("http://127.0.0.1:8765", ("127.0.0.1", 8765, "127.0.0.1:8765", "")),
        ("https://ask.example.test/team/a", ("ask.example.test", 443, "ask.example.test", "/team/a")),
        ("https://Ask.Example.test:443/Team", ("ask.example.test", 443, "ask.example.test", "/Team")),
        ("http://[::1]:8765", ("::1", 8765, "[::1]:8765", "")),
        ("http://bücher.test", ("xn--bcher-kva.test", 80, "xn--bcher-kva.test", "")),
    ],
)
def test_a_url_is_split(url, parts):
    address = Address(url)
    assert (address.host, address.port, address.authority, address.path) == parts


@pytest.mark.parametrize(
    "url", ["http://", "http://:80", "http://a:b", "http://a:65536", "http://a:1:2", "http://[::1"]
)
def test_a_malformed_url_is_refused(url):
    with pytest.raises(ValueError, match=r"URL|Port"):
        Address(url)
