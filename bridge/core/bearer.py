"""From an Authorization header to an agent."""

import time

from bridge.core import keys
from bridge.core.context import Core
from bridge.core.errors import Refusal


async def authenticate(core: Core, authorization: str | None) -> keys.Agent:
    now = time.monotonic()
    checked_at, known = core.recent_keys.get(authorization or "", (0, None))
    if isinstance(known, keys.Agent) and now - checked_at < keys.TRUSTED_SECONDS:
        return known
    scheme, _, key = (authorization or "").partition(" ")
    agent = await core.read(keys.authenticate, key.strip()) if scheme.lower() == "bearer" else None
    if agent is None:
        raise Refusal("unauthorized", "Send `Authorization: Bearer KEY`, with a key from `askbridge keys add NAME`.")
    core.recent_keys = {
        header: entry for header, entry in core.recent_keys.items() if now - entry[0] < keys.TRUSTED_SECONDS
    }
    core.recent_keys[authorization or ""] = (now, agent)
    return agent
