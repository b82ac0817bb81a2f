"""Secrets derived from the signing key, so that the database holds none of them."""

import base64
import hashlib
import hmac
import json
from typing import Any


def hash_secret(secret: str) -> str:
    """Hash a key or a token for storing. They are long and random, so a plain hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def same(given: str, expected: str) -> bool:
    return hmac.compare_digest(hash_secret(given), hash_secret(expected))


class Tokens:
    """Derives and checks the secrets in links, lease tokens and sessions."""

    def __init__(self, secret: str) -> None:
        self._secret = secret.encode()

    def derive(self, purpose: str, subject: str) -> str:
        """Derive 128 bits as 26 lower-case characters, which fit an address and survive a change of case."""
        mac = hmac.digest(self._secret, f"{purpose}\0{subject}".encode(errors="replace"), "sha256")
        return base64.b32encode(mac[:16]).decode().rstrip("=").lower()

    def key_for(self, purpose: str) -> bytes:
        """Derive 256 bits, for a key of another kind."""
        return hmac.digest(self._secret, f"key\0{purpose}".encode(), "sha256")

    def reply(self, delivery_id: str) -> str:
        return self.derive("reply", delivery_id)

    def read_back(self, delivery_id: str, read_back: str) -> str:
        return self.derive("reply", f"{delivery_id}:{read_back}")

    def seal(self, purpose: str, claims: dict[str, Any], expires_at: float) -> str:
        body = base64.urlsafe_b64encode(json.dumps([int(expires_at), claims]).encode()).decode().rstrip("=")
        return f"{body}.{self.derive(purpose, body)}"

    def unseal(self, purpose: str, sealed: str, now: float) -> dict[str, Any] | None:
        body, _, mac = sealed.partition(".")
        if not same(mac, self.derive(purpose, body)):
            return None
        expires_at, claims = json.loads(base64.urlsafe_b64decode(body + "=="))
        return dict(claims) if now < expires_at else None
