"""An operator on another machine."""

from unittest.mock import patch

from tests.world import World

ADMIN = "/api/v1/admin"


async def admin_key(world: World, name="ops"):
    code, key, said = await world.command("keys", "add", name, "--admin")
    assert code == 0, said
    return key.strip()


async def from_afar(world: World, key, *arguments, url=None):
    """Run a command that has only the server's address and a key, and no database."""
    env = {"HOME": str(world.folder / "laptop"), "ASKBRIDGE_URL": url or world.url, "ASKBRIDGE_API_KEY": key}
    with patch.object(world, "env", env):
        return await world.command(*arguments)
