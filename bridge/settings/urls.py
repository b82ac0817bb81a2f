"""The parts of a server's URL. The hook uses this, so the usual URL is read without loading `urllib.parse`."""

_HIGHEST_PORT = 65_535
_PLAIN_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789.-_:/")


class Address:
    """Where an http:// or https:// URL leads. Raises ValueError if its host or port is malformed."""

    def __init__(self, url: str) -> None:
        host, port, path = _split_plain(url) or _split_any(url)
        if not host:
            raise ValueError("The URL has no host.")
        self.is_https = url.startswith("https:")
        self.host = host
        self.path = path
        self.authority = f"[{host.partition('%')[0]}]" if ":" in host else host  # as the Host header has it
        self.port = 443 if self.is_https else 80
        if port is not None and port != self.port:
            self.port = port
            self.authority += f":{port}"


def _split_plain(url: str) -> tuple[str, int | None, str] | None:
    if not _PLAIN_CHARACTERS.issuperset(url):
        return None
    authority, slash, path = url.partition("://")[2].partition("/")
    host, colon, port = authority.partition(":")
    if not colon:
        return host, None, slash + path
    if port.isdigit() and int(port) <= _HIGHEST_PORT:
        return host, int(port), slash + path
    return None


def _split_any(url: str) -> tuple[str, int | None, str]:
    from urllib.parse import urlsplit

    parts = urlsplit(url)
    host = parts.hostname or ""
    return host.encode("idna").decode(), parts.port, parts.path
