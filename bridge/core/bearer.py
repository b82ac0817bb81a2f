"""From an Authorization header to an agent. The key is looked up every time, so revoking it takes effect at once."""

from bridge.core import keys
from bridge.core.context import Core
from bridge.core.errors import Refusal


async def authenticate(core: Core, authorization: str | None) -> keys.Agent:
    scheme, _, key = (authorization or "").partition(" ")
    agent = await core.peek(keys.authenticate, key.strip()) if scheme.lower() == "bearer" else None
    if agent is None:
        raise Refusal("unauthorized", "Send `Authorization: Bearer KEY`, with a key from `askbridge keys add NAME`.")
    return agent
