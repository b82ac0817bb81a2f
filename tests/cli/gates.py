"""What the tests of `askbridge gate` and `askbridge run` share."""

import shutil
from pathlib import Path

from mcp import Client, StdioServerParameters

from tests.fakes import slack_rules as rules
from tests.fakes.machine import clean_environment, missing
from tests.world import eventually

NODE_SERVERS = Path(__file__).parents[1] / "mcp/typescript/node_modules/@modelcontextprotocol"


def node_server(name, *arguments):
    script = NODE_SERVERS / f"server-{name}/dist/index.js"
    if not (shutil.which("node") and script.exists()):
        missing("Node 22, and `npm install` in tests/mcp/typescript")
    return [shutil.which("node"), str(script), *map(str, arguments)]


def sdk_client(world, *command, **options):
    env = clean_environment(**world.env)
    return Client(StdioServerParameters(command=command[0], args=list(command[1:]), env=env), **options)


async def thread_says(world, card, words):
    await eventually(lambda: words in " ".join(note["text"] for note in world.slack.thread(card)))
    await eventually(lambda: words in rules.shown(card))
