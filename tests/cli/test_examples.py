"""The examples, as they are published."""

import asyncio
import json
import os
import re
import sys
from pathlib import Path

import jsonschema
import pytest

from bridge.cli import demo, init
from bridge.mcp.tools import TOOLS, listing
from tests.fakes import webhook
from tests.fakes.machine import clean_environment, free_port
from tests.world import Process, eventually

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.slow
async def test_the_examples_run(world):
    port = free_port()
    await world.with_slack().start(webhook_url=f"http://127.0.0.1:{port}/", webhook_secret=webhook.SECRET)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    async def run(*command):
        settings = clean_environment(**world.env, ASKBRIDGE_URL=world.url, PATH=path)
        pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
        world.processes.append(
            Process(await asyncio.create_subprocess_exec(*command, env=settings, cwd=world.folder, **pipes))
        )
        return world.processes[-1]

    receiver = await run(sys.executable, EXAMPLES / "webhook_receiver.py", str(port))
    gate = (EXAMPLES / "deploy-gate.sh", "echo", "deployed")
    cases = [
        ((sys.executable, EXAMPLES / "agent.py"), "Staging", 0, "Staging\n"),
        (gate, "Deny", 125, "Not approved. UANA denied this.\n"),
        (gate, "Allow", 0, "deployed\n"),
    ]
    for nth, (command, label, code, output) in enumerate(cases):
        example = await run(*command)
        await world.people.click(await world.card(nth), label)
        await example.process.wait()
        assert (await example.end(), example.output.endswith(output)) == (code, True)
    await eventually(lambda: "answered Q-3" in receiver.output)


def test_every_example_of_a_question_passes_the_published_schema():
    examples = [demo.QUESTION, init.TEST_QUESTION]
    for page in [EXAMPLES.parent / "README.md", *EXAMPLES.parent.glob("docs/*/*.md")]:
        examples += map(
            json.loads, re.findall(r"""(?:```json\n|-d ')(\{\s*"question".*?)(?:```|')""", page.read_text(), re.S)
        )
    for options in re.findall(r'"options": (\[.*\])', (EXAMPLES / "agent.py").read_text()):
        examples.append({"question": "?", "options": json.loads(options)})
    schema = listing(TOOLS["request_input"]).input_schema
    examples.append(
        {
            "question": "?",
            "options": json.loads(re.search(r"\[.*\]", schema["properties"]["options"]["description"])[0]),
        }
    )
    assert len(examples) >= 5
    for example in examples:
        jsonschema.validate(example, schema)
