"""From an Authorization header to an agent. The key is looked up every time, so revoking it takes effect at once."""

from bridge.core import agents
from bridge.core.errors import Refusal
from bridge.core.transaction import Core


async def authenticate(core: Core, authorization: str | None) -> agents.Agent:
    scheme, _, key = (authorization or "").partition(" ")
    agent = await core.read_by_key(agents.authenticate, key.strip()) if scheme.lower() == "bearer" else None
    if agent is None:
        raise Refusal("unauthorized", "Send `Authorization: Bearer KEY`, with a key from `askbridge keys add NAME`.")
    return agent
