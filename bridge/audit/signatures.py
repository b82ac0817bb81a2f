"""The record's Ed25519 key. It is derived from the server's secret, so every replica has it and no database does."""

import re

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from bridge.core import record_form
from bridge.core.record_form import Json
from bridge.core.signing import Tokens

PUBLIC_KEY = re.compile(r"[0-9a-f]{64}")


class Signer:
    def __init__(self, tokens: Tokens) -> None:
        self._private = Ed25519PrivateKey.from_private_bytes(tokens.key_for("record"))
        self.key = self._private.public_key().public_bytes_raw().hex()

    def sign(self, statement: Json) -> str:
        return self._private.sign(record_form.canonical(statement)).hex()


def is_valid(key: object, statement: Json, signature: object) -> bool:
    try:
        public = Ed25519PublicKey.from_public_bytes(bytes.fromhex(str(key)))
        public.verify(bytes.fromhex(str(signature)), record_form.canonical(statement))
    except (InvalidSignature, ValueError):
        return False
    return True


def of_checkpoint(last_id: int, last_hash: str) -> Json:
    return {"lastId": last_id, "lastHash": last_hash}


def of_removal(event_id: int, hashed: str) -> Json:
    return {"removed": event_id, "hash": hashed}
