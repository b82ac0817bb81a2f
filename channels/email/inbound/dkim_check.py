"""DKIM: whether the From domain vouches for a reply.

A valid signature is not enough. It must be from the sender's own domain, cover the whole body, and cover the token.
"""

import logging
import re
from collections.abc import Callable, Collection
from email.utils import getaddresses

import dkim
import dns.exception
import dns.resolver

from channels.email import links
from channels.email.inbound import mime
from channels.email.inbound.parse import Inbound

MOST_SIGNATURES = 3
MOST_LINES = 150_000  # the verifier goes line by line
DNS_SECONDS = 5
_quiet = logging.getLogger("askbridge.dkim")
_quiet.setLevel(logging.CRITICAL)

Lookup = Callable[..., bytes | None]


class DnsUnavailable(Exception):
    """The key could not be fetched just now, so the reply must be tried again, not refused."""


def dns_lookup(server: tuple[str, int] | None) -> Lookup:
    def lookup(name: bytes, timeout: float = DNS_SECONDS) -> bytes | None:

        try:
            resolver = dns.resolver.Resolver(configure=server is None)
            if server:
                resolver.port = server[1]
                resolver.nameservers = [server[0]]
            return b"".join(resolver.resolve(name.decode(errors="replace"), "TXT", lifetime=timeout)[0].strings)
        except (dns.resolver.NoNameservers, dns.resolver.NoResolverConfiguration, dns.exception.Timeout) as error:
            raise DnsUnavailable from error
        except dns.exception.DNSException:
            return None

    return lookup


def vouched_for(raw: bytes, mail: Inbound, tokens: Collection[str], to: str | None, lookup: Lookup) -> bool:
    """Say whether a signature vouches for a reply. With `to`, the recipients that it covers, if any, must have that."""
    # Its canonicalisation is slow on many lines or gaps, and quadratic in a run of blanks.
    too_slow = raw.count(b"\n") > MOST_LINES or raw.count(b" ") + raw.count(b"\t") > 4 * MOST_LINES
    if too_slow or b" " * 200 in raw.replace(b"\t", b" ") or b"\n" * 500 in raw.replace(b"\r", b""):
        return False
    message, domain = mime.headers_of(raw), mail.address.rpartition("@")[2]
    body_text = (mail.body.plain + mail.body.html).lower()
    # A second copy of one of these, added above the signed one, would change how the body is read.
    if any(len(message.get_all(name, [])) > 1 for name in ("content-type", "content-transfer-encoding")):
        return False
    candidates = []
    for index, signature in enumerate(message.get_all("dkim-signature", [])[:20]):
        tags = dict(tag.partition("=")[::2] for tag in re.sub(r"\s", "", signature).lower().split(";"))
        signer, covered = tags.get("d", ""), tags.get("h", "").split(":")
        signed_text = " ".join(value for name in set(covered) for value in message.get_all(name, [])[-1:])
        aligned = "." in signer and (domain == signer or domain.endswith(f".{signer}"))
        signed_tokens = links.tokens_in(mime.words(signed_text) + " " + signed_text)
        covers_token = any(token in signed_tokens or token in body_text for token in tokens)
        recipients = [value for name in {"to", "cc"} & set(covered) for value in message.get_all(name, [])[-1:]]
        is_to_us = not (to and recipients) or _untagged(to) in (_untagged(each) for _, each in getaddresses(recipients))
        if aligned and "l" not in tags and "from" in covered and covers_token and is_to_us:
            candidates.append(index)
    for index in candidates[:MOST_SIGNATURES]:
        try:
            if dkim.DKIM(raw, logger=_quiet).verify(index, dnsfunc=lookup):
                return True
        except (dkim.DKIMException, ValueError, IndexError):
            continue
    return False


def _untagged(address: str) -> str:
    return re.sub(r"\+[^@]*", "", address.lower())
