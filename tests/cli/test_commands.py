"""The command line, stdio and the examples, against a real server."""

import ast
import asyncio
import json
import os
import re
import signal
import sys
import tomllib
from pathlib import Path

import jsonschema
import pytest
from mcp import Client, StdioServerParameters

from bridge.cli import demo, init
from bridge.cli.support import ask_context
from bridge.connect.clients import CLIENTS
from bridge.mcp.tools import TOOLS, listing
from bridge.settings import environment
from tests.fakes import slack as fake
from tests.fakes import slack_rules as rules
from tests.fakes import webhook
from tests.fakes.machine import clean_environment, free_port
from tests.world import ANA_MAIL, ASKBRIDGE, DEPLOY, SENDER, Process, eventually

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.slow
async def test_ask_reads_its_context_and_waits_across_a_restart(world):
    server = await world.with_slack().spawn()
    call = asyncio.create_task(
        world.command("ask", "Deploy?", "-o", "Yes", "-o", "No", "--context-file", "-", stdin="The plan")
    )
    card = await world.card()
    await server.end()
    await world.spawn()
    await world.people.click(card, "Yes")
    assert (await call, "The plan" in rules.shown(card)) == ((0, "Yes\n", ""), True)


@pytest.mark.slow
async def test_ask_asks_anew_each_run_and_its_exit_code_tells_the_ending(world):
    await world.with_slack().start()
    for nth, (label, code, status) in enumerate((("Yes", 0, "answered"), ("Dismiss", 1, "declined"))):
        call = asyncio.create_task(world.command("ask", "Deploy?", "-o", "Yes", "--json"))
        await world.people.click(await world.card(nth), label)
        assert ((await call)[0], json.loads((await call)[1])["status"]) == (code, status)
    stopped = await world.launch("ask", "Deploy?")
    await eventually(lambda: len(world.core.signals.watches) == 1)
    stopped.terminate()
    assert "Withdrawn" in await world.settled(await world.card(2))
    assert "duplicate" in (await world.command("ask", "Deploy?", "-o", "Yes", "-o", "yes"))[2]
    code, _, err = await world.set(port=free_port()).command("ask", "Deploy?")
    assert (code, "No server answers" in err) == (2, True)


@pytest.mark.parametrize("remote", [False, True])
@pytest.mark.slow
async def test_list_and_show_print_escape_codes_as_text(world, remote):
    await world.start()
    await world.ask(question="Safe?\x1b[2J\x9b\u202e[red]", options=["\x1b]0;x\x07"])
    await world.call("submit_answer", questionId="Q-1", answer="ok\x1b[1A")
    for command in (["list"], ["show", "Q-1"]):
        code, out, _ = await world.set(url=world.url if remote else None).command(*command)
        assert (code, re.findall("[\x1b\x9b\x07\u202e]", out)) == (0, [])
        assert "Safe?⟨U+001B⟩[2J⟨U+009B⟩⟨U+202E⟩[red]" in out
    assert (await world.command("show", "Q-9"))[0] == 2


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.slow
async def test_stdio_forwards_progress_and_rides_out_a_restart(world, how):
    server = await world.with_slack().spawn()
    entry = json.loads((await world.command("connect", "claude-desktop"))[1])["mcpServers"]["askbridge"]
    beats = []

    async def on_progress(progress, total, message):
        beats.append(message)

    async with Client(StdioServerParameters(**entry), mode="legacy") as client:
        call = asyncio.create_task(client.call_tool("request_input", DEPLOY | {"channel": "form"}, None, on_progress))
        card = await world.card()
        await eventually(lambda: DEPLOY["question"] in beats)
        await server.end(how)
        await world.spawn()
        await world.people.click(card, "Staging")
        assert ((await call).structured_content["answer"]["value"], len(world.slack.cards())) == ("staging", 1)


async def test_stdio_says_plainly_when_there_is_no_server(world):
    settings = clean_environment(**world.set(port=free_port()).env)
    async with Client(
        StdioServerParameters(command=sys.executable, args=[*ASKBRIDGE[1:], "stdio"], env=settings)
    ) as client:
        assert "request_input" in [tool.name for tool in (await client.list_tools()).tools]
        result = await client.call_tool("request_input", DEPLOY)
    assert (result.is_error, "askbridge serve" in result.content[0].text) == (True, True)


@pytest.mark.slow
async def test_connect_prints_a_working_key_in_each_clients_format(world):
    await world.start()
    for name in [*CLIENTS, "cursor"]:
        code, out, _ = await world.command("connect", name)
        {"codex": tomllib.loads, "openai-agents": ast.parse}.get(name, json.loads)(out)
        assert (code, world.url in out) == (0, True)
        assert (await world.ask(key=re.search(r"abk_[\w-]+", out)[0]))["status"] == "pending"
    assert re.search(r"cursor-2 .* max hold 50 s", (await world.command("keys", "list"))[1])


@pytest.mark.parametrize(
    ("command", "settings", "said"),
    [
        ("ask", {"url": "http://127.0.0.1:port"}, "Check ASKBRIDGE_URL"),
        ("ask", {"port": "http"}, "Check ASKBRIDGE_HOST and ASKBRIDGE_PORT"),
        ("ask", {"api_key": "“abk_key”"}, "ASKBRIDGE_API_KEY has a character"),
        ("show", {"database_url": "sqlite:///a.db?timeout=long"}, "an option after its `?`"),
        ("show", {"database_url": "postgresql://127.0.0.1:{port}/x?sslmod=require"}, 'option "sslmod"'),
    ],
)
async def test_a_malformed_setting_ends_a_command_with_one_sentence(world, command, settings, said):
    world.set(**{name: value.format(port=free_port()) for name, value in settings.items()})
    code, _, err = await world.command(command, "Q-1")
    assert (code, said in err, err.count("\n")) == (2, True, 1)


async def test_a_tilde_in_the_database_url_is_the_home_folder_unless_the_file_is_elsewhere(world):
    world.set(database_url="sqlite:///~/a.db", HOME=world.folder / "home")
    await world.command("keys", "add", "kept")
    assert sorted(world.folder.glob("*/a.db")) == [world.folder / "home/a.db"]
    (world.folder / "home").rename(world.folder / "~")
    assert "kept" in (await world.command("keys", "list"))[1]


@pytest.mark.slow
async def test_init_guides_checks_retries_and_ends_with_a_real_question(world):
    world.set(SLACK_API_URL=f"{world.slack.url}/api/")
    (world.folder / ".env").write_text("# Mine\nOTHER=1\n")
    slack = ["y", "xoxb-wrong", fake.APP_TOKEN, fake.CHANNEL, fake.ANA, "y", fake.BOT_TOKEN, "", "", ""]
    mail = ["y", "127.0.0.1", "none", str(world.smtp.port), "me", "pw", SENDER, ANA_MAIL, "", ""]
    call = asyncio.create_task(world.command("init", stdin="\n".join(slack + mail) + "\n"))
    await world.people.click(await world.card(), "Yes")
    code, out, _ = await call
    assert (code, "FAIL Slack bot token" in out, '"status": "answered"' in out) == (0, True, True)
    written = environment.read_env_file(world.folder / ".env")
    assert (written["OTHER"], written["SLACK_BOT_TOKEN"], written["ASKBRIDGE_SMTP_PASSWORD"]) == (
        "1",
        fake.BOT_TOKEN,
        "pw",
    )
    assert (world.folder / ".env").stat().st_mode & 0o777 == 0o600


@pytest.mark.slow
async def test_init_from_flags_overwrites_nothing_unasked(world):
    flags = [
        "init",
        "--no-test",
        "--smtp-host",
        "127.0.0.1",
        "--smtp-port",
        str(world.smtp.port),
        "--smtp-security",
        "none",
    ]
    flags += ["--email-from", SENDER, "--email-to"]
    for more, code, kept in (
        ([ANA_MAIL], 0, ANA_MAIL),
        (["b@example.test"], 2, ANA_MAIL),
        (["b@example.test", "--force"], 0, "b@example.test"),
    ):
        assert (await world.command(*flags, *more))[0] == code
        assert environment.read_env_file(world.folder / ".env")["ASKBRIDGE_EMAIL_TO"] == kept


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


async def test_ask_marks_a_relay_and_require_takes_only_a_persons_choice(world):
    await world.with_slack().start()
    ask = ("ask", "Deploy?", "-o", "Yes", "-o", "No")
    call = asyncio.create_task(world.command(*ask))
    await world.card()
    await world.call("submit_answer", questionId="Q-1", answer="Yes")
    code, out, err = await call
    assert (code, out, "relayed by the agent `default`" in err) == (0, "Yes\n", True)
    for nth, (label, expected) in enumerate((("Yes", 0), ("No", 1), ("Other…", 1)), 1):
        call = asyncio.create_task(world.command(*ask, "--require", "yes"))
        card = await world.card(nth)
        relayed = await world.call("submit_answer", questionId=f"Q-{nth + 1}", answer="Yes")
        await world.people.click(card, label)
        if label == "Other…":
            await world.people.submit("Yes")
        assert (relayed["code"], (await call)[0]) == ("relay_not_allowed", expected)
    for wrong in (["--require", "Maybe"], ["--require", "Yes", "--default", "Yes", "--expires", "1"]):
        assert (await world.command(*ask, *wrong))[0] == 2
    assert len(await world.events("asked")) == 4


async def test_allow_relay_false_forbids_relays_and_defaults(world):
    await world.start()
    asked = await world.ask(allowRelay=False)
    relayed = await world.call("submit_answer", questionId="Q-1", answer="Staging")
    assert (asked["relayAllowed"], relayed["code"]) == (False, "relay_not_allowed")
    refused = await world.ask(allowRelay=False, defaultOption="staging", expiresInSeconds=5)
    assert "allowRelay" in refused["message"]


async def test_sigterm_tells_a_held_call_to_repeat_itself(world):
    server = await world.with_slack().spawn()
    async with world.client() as client:
        await client.list_tools()  # or it would ask for them after the result, when the server has gone
        call = asyncio.create_task(client.call_tool("request_input", {"question": "Deploy?", "channel": "form"}))
        await world.card()
        await server.end(signal.SIGTERM)
        told = (await call).structured_content["next"]
    assert ("Repeat the same call" in told, "stop" in told) == (True, False)


@pytest.mark.slow
async def test_doctor_names_its_env_file_and_notices_that_the_server_has_other_settings(world):
    code, out, _ = await world.set(port=free_port()).command("doctor")
    assert (code, f"no .env in {world.folder}" in out, "none is running" in out) == (0, True, True)
    ours = dict(world.env)
    await world.with_slack().start()
    theirs, world.env = world.env, ours
    code, out, _ = await world.command("doctor")
    assert (code, "the running server has Slack" in out) == (1, True)
    (world.folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in theirs.items()))
    await eventually(lambda: world.slack.sockets)
    code, out, _ = await world.command("doctor")
    assert (code, str(world.folder / ".env") in out, f"running at {world.url}" in out) == (0, True, True)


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


@pytest.mark.parametrize(
    ("name", "flags", "starts"),
    [
        ("a.log", {}, "```text\n**0**\n"),
        ("a.md", {}, "**0**\n"),
        ("a.log", {"markdown": True}, "**0**\n"),
        ("a.md", {"markdown": False}, "```text\n"),
        ("a.log", {"tail": 2}, "This is only the end. Left out before it: 98 of 100 lines.\n\n```text\n**98**\n"),
    ],
)
def test_a_file_is_plain_text_unless_it_is_markdown(tmp_path, name, flags, starts):
    (tmp_path / name).write_text("".join(f"**{n}**\n" for n in range(100)))
    assert ask_context.read(None, tmp_path / name, **{"markdown": None, "tail": None} | flags).startswith(starts)


async def test_ask_sends_the_end_of_a_long_log_only_when_told_to(world):
    await world.with_email().start()
    log, ask = "a long line of a log\n" * 9_000 + "-    check(*user*)", ["ask", "Go?", "--context-file", "-"]
    code, _, error = await world.command(*ask, stdin=log)
    assert (code, "--tail" in error) == (2, True)
    command = asyncio.create_task(world.command(*ask, "--tail", "5000", stdin=log))
    link = (await world.mail()).link("Write an answer")
    page = (await world.http.get(link)).text
    assert ("This is only the end" in page, "-    check(*user*)</pre>" in page) == (True, True)
    await world.press(link, text="Yes")
    assert (await command)[0] == 0
