"""From an Authorization header to an agent."""

from bridge.core import keys
from bridge.core.context import Core
from bridge.core.errors import Refusal


async def authenticate(core: Core, authorization: str | None) -> keys.Agent:
    """Looked up on every request, so that revoking a key takes effect at once."""
    scheme, _, key = (authorization or "").partition(" ")
    agent = await core.read(keys.authenticate, key.strip()) if scheme.lower() == "bearer" else None
    if agent is None:
        raise Refusal("unauthorized", "Send `Authorization: Bearer KEY`, with a key from `askbridge keys add NAME`.")
    return agent
