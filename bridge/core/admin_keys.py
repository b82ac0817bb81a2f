"""Checking an admin key. It opens the admin routes and nothing else, and no agent's key opens those."""

from bridge.core import agents
from bridge.core.actors import Actor
from bridge.core.errors import Refusal
from bridge.core.signing import hash_secret
from bridge.core.transaction import Core, Tx
from storage.queries import keys

_FIX = "`askbridge keys add NAME --admin`, run beside the server, makes one."


async def by_bearer(core: Core, authorization: str | None) -> str:
    """Give the hash of a request's key, if it is an admin key that works."""
    key_hash = hash_secret(agents.bearer_key(authorization))
    await core.read_at_once(require_working, key_hash)
    return key_hash


def require_working(tx: Tx, key_hash: str) -> Actor:
    """Give the holder of an admin key. Each write checks again, since the key may have just been revoked."""
    key = keys.by_hash(tx.conn, key_hash)
    if key is None or key.revoked_at is not None:
        raise Refusal("unauthorized", f"This needs an admin key that has not been revoked. {_FIX}")
    if not key.admin:
        raise Refusal("forbidden", f"`{key.name}` is an agent's key, and this needs an admin key. {_FIX}")
    return Actor(key.name, "admin_key")
