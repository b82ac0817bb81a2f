"""A running askbridge with everything around it, reached only as its users reach it.

`start` runs the server in this process, on a clock that a test can move. `spawn` runs a real server process.
Likewise, `command` runs the command line in this process, and `command_process` in a real one.
With `may_fork`, a real process is forked from one that has done the imports, unless it is `command_process`.
"""

import asyncio
import json
import re
import signal
import sys
import time
from contextlib import AsyncExitStack
from urllib.parse import parse_qs, urljoin, urlsplit

import httpx
from lxml import html

from bridge.core import agents, event_order, events
from bridge.inbox import sign_in
from bridge.mcp.client import connect
from bridge.service import http_server
from bridge.service.app import Bridge
from bridge.settings.model import load_settings
from storage.queries import events as stored_events
from storage.queries import outbox
from tests.fakes import commands, forks, shortcuts
from tests.fakes import slack as fake
from tests.fakes import slack_rules as rules
from tests.fakes.machine import clean_environment
from tests.fakes.slack_people import SlackPeople
from tests.fakes.smtp import SmtpServer

KEY = "abk_test-key"
ANA_MAIL, BEN_MAIL, SENDER = "ana@example.test", "ben@example.test", "agent@example.test"
DEPLOY = {
    "question": "Where should release 2.4 go?",
    "options": [{"label": "Staging", "value": "staging"}, {"label": "Production", "value": "production"}],
}
UPKEEP = {"record_started", "checkpoint", "team_changed", "rules_changed", "key_added", "key_changed", "key_revoked"}
ASKBRIDGE = [sys.executable, "-m", "bridge"]


def credentials(run):
    return {name: run[name] for name in ("id", "runId", "leaseToken")}


async def eventually(condition, seconds=30):
    """The first true value of a condition, which may be async."""
    deadline = time.monotonic() + seconds
    pause = 0.002
    while True:
        value = condition()
        if value := await value if asyncio.iscoroutine(value) else value:
            return value
        assert time.monotonic() < deadline, "the condition never came true"
        await asyncio.sleep(pause)
        pause = min(pause * 1.5, 0.02)


class Process:
    """A real `askbridge serve`."""

    def __init__(self, process):
        self.process, self.output = process, ""
        self._reader = asyncio.create_task(self._read())

    async def _read(self):
        while chunk := await self.process.stdout.read(65_536):
            self.output += chunk.decode(errors="replace")

    async def ready(self):
        await eventually(lambda: "askbridge connect" in self.output or self.process.returncode is not None, 60)
        assert self.process.returncode is None, self.output
        self.url = re.search(r"listening on (\S+)", self.output)[1]

    async def end(self, how=signal.SIGKILL):
        if self.process.returncode is None:
            self.process.send_signal(how)
        await self._reader
        return await self.process.wait()


class World:
    def __init__(self, folder, may_fork=False):
        self.folder = folder
        self.may_fork = may_fork
        self.slack, self.smtp = fake.FakeSlack(), SmtpServer()
        self.people = SlackPeople(self.slack, self.clock)
        self.env = {"ASKBRIDGE_DATA_DIR": str(folder / "data"), "ASKBRIDGE_PORT": "0", "ASKBRIDGE_API_KEY": KEY}
        self.env["HOME"] = str(folder / "home")
        self.ahead = 0
        self.local_mail = []
        self.processes = []
        self._running = AsyncExitStack()

    async def __aenter__(self):
        await self.slack.start()
        await self.smtp.start()
        self.http = httpx.AsyncClient(trust_env=False, timeout=60, verify=False)
        return self

    async def __aexit__(self, *_):
        await self.stop()
        for process in self.processes:
            await process.end()
        await self.http.aclose()
        await self.slack.stop()
        await self.smtp.stop()
        assert self.slack.violations == []

    def set(self, **settings):
        """Settings by their name less the prefix. None removes one."""
        for name, value in settings.items():
            name = name if name.isupper() else f"ASKBRIDGE_{name.upper()}"
            self.env.pop(name, None) if value is None else self.env.update({name: str(value)})
        return self

    def with_slack(self, mode="socket", **settings):
        credential = (
            {"SLACK_APP_TOKEN": fake.APP_TOKEN} if mode == "socket" else {"SLACK_SIGNING_SECRET": fake.SIGNING_SECRET}
        )
        self.set(SLACK_BOT_TOKEN=fake.BOT_TOKEN, SLACK_API_URL=f"{self.slack.url}/api/", **credential)
        self.set(slack_channel=fake.CHANNEL, slack_approvers=f"{fake.ANA},{fake.BEN}", slack_posts_per_second=1000)
        return self.set(**settings)

    def with_email(self, **settings):
        self.set(smtp_host="127.0.0.1", smtp_port=self.smtp.port, smtp_security="none")
        return self.set(email_from=SENDER, email_to=ANA_MAIL, mails_per_minute=600_000).set(**settings)

    def clock(self):
        return time.time() + self.ahead

    async def start(self, clock=None, **settings):
        listener, loaded = http_server.listen(load_settings(self.set(**settings).env))
        shortcuts.copy_migrated_database(loaded.database)
        self.bridge = Bridge(loaded, lambda to, title, link: self.local_mail.append(link), clock or self.clock)
        self.core = self.bridge.core
        # In a task of its own, since a test and its fixture may not share one.
        ready, done = asyncio.Event(), asyncio.Event()

        async def run():
            async with http_server.serving(self.bridge, listener):
                ready.set()
                await done.wait()

        task = asyncio.create_task(run())
        await eventually(lambda: ready.is_set() or task.done())
        self._running.push_async_callback(lambda: task)
        self._running.callback(done.set)
        return await self._reached_at(loaded.local_url)

    async def spawn(self, *arguments, **settings):
        process = Process(await self.launch("serve", *arguments, **settings))
        self.processes.append(process)
        await process.ready()
        await self._reached_at(process.url)
        return process

    async def launch(self, *arguments, **settings):
        environment = clean_environment(**self.set(**settings).env)
        if self.may_fork:
            return await forks.launch(arguments, environment, self.folder)
        return await asyncio.create_subprocess_exec(
            *ASKBRIDGE,
            *arguments,
            env=environment,
            cwd=self.folder,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )

    async def _reached_at(self, url):
        self.url = url
        self.set(port=urlsplit(url).port)  # so that old links work after a restart
        if "SLACK_SIGNING_SECRET" in self.env:
            self.people.request_url = f"{url}/slack/events"
        return self

    async def stop(self):
        await self._running.aclose()

    async def restart(self, away=0, **settings):
        await self.stop()
        self.ahead += away
        return await self.start(**settings)

    async def command(self, *arguments, stdin=""):
        """Run the command line, in this process if it can be. Returns (exit code, standard output, standard error)."""
        environment = clean_environment(**self.env)
        if commands.can_run_here(arguments):
            return await commands.run_here(arguments, environment, self.folder, stdin)
        if self.may_fork and arguments[:1] != ("hook",):  # the hook starts quickly
            return await forks.run(arguments, environment, self.folder, stdin)
        return await self.command_process(*arguments, stdin=stdin)

    async def command_process(self, *arguments, stdin=""):
        """Do as `command` does, in a real process that starts from nothing."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
        process = await asyncio.create_subprocess_exec(
            *ASKBRIDGE, *arguments, env=clean_environment(**self.env), cwd=self.folder, **pipes
        )
        out, err = await process.communicate(stdin.encode())
        return process.returncode, out.decode(), err.decode()

    async def pass_time(self, seconds, asleep=False):
        """Move the clock, and let everything that falls due happen."""
        self.ahead += seconds
        if not asleep:
            self.bridge.timers.last_seen = self.clock()
        await self.bridge.timers.sweep()
        await self.settle()

    async def settle(self):
        """Wait until the outbox has sent all that is due."""

        async def idle():
            await event_order.catch_up(self.core)
            await self.bridge.dispatcher.sweep()
            await self.bridge.dispatcher.drain(30)
            return not await self.core.read(lambda tx: outbox.due_lanes(tx.conn, tx.now))

        await eventually(idle)

    async def add_key(self, name, **limits):
        return await self.core.write(agents.add, name, **limits)

    async def events(self, type_=None):
        """The events of one type, or else all but those of `UPKEEP`, which every server has from its start."""
        await event_order.catch_up(self.core)
        found = await self.core.read(lambda tx: stored_events.after(tx.conn, 0, 10_000))
        wanted = (event for event in found if event.type == type_ or not (type_ or event.type in UPKEEP))
        return [events.as_json(event) for event in wanted]

    def client(self, key=None, mode="auto", **options):
        return connect(self.url, key or self.env["ASKBRIDGE_API_KEY"], mode, **options)

    async def rest(self, method, path, key=KEY, **request):
        return await self.http.request(method, self.url + path, headers={"Authorization": f"Bearer {key}"}, **request)

    async def call(self, tool, key=None, mode="auto", **arguments):
        async with self.client(key, mode) as client:
            result = await client.call_tool(tool, arguments)
        assert json.loads(result.content[0].text) == result.structured_content
        return {**result.structured_content, "isError": result.is_error}

    async def ask(self, **arguments):
        arguments = {name: value for name, value in (DEPLOY | arguments).items() if value is not None}
        return await self.call("request_input", **arguments)

    async def read(self, asked, key=None, hold=0):
        return await self.call("wait_for_answer", key, questionId=asked["questionId"], holdSeconds=hold)

    async def held(self, call):
        """Start a call, and return its task once the server holds it."""
        parked = len(await self.events("park"))
        task = asyncio.create_task(call)

        async def is_parked():
            return task.done() or len(await self.events("park")) > parked

        await eventually(is_parked)
        return task

    async def card(self, nth=0, channel=None):
        await eventually(lambda: len(self.slack.cards(channel)) > nth)
        if hasattr(self, "bridge"):
            await self.settle()
        return self.slack.cards(channel)[nth]

    async def mail(self, nth=0, to=ANA_MAIL):
        await eventually(lambda: len(self.smtp.to(to)) > nth)
        if hasattr(self, "bridge"):
            await self.settle()
        return self.smtp.to(to)[nth]

    async def settled(self, card):
        await eventually(lambda: {each["action_id"] for _, each in rules.controls(card)} <= {"read", "revoke"})
        return rules.shown(card)

    async def private_note(self, nth=0):
        await eventually(lambda: len(self.slack.private) > nth)
        return self.slack.private[nth]

    async def press(self, link, **form):
        """Submit the form on the page that an email's button opens."""
        query = parse_qs(urlsplit(link).query)
        return await self.http.post(link, data={"do": "choose", **query, **form})

    async def form_on(self, address):
        """Load a page, and return a function that sends its answer form as a browser does."""
        (form,) = html.fromstring((await self.http.get(address)).text).xpath("//*[@class='answer']/form")
        action = urljoin(address, form.action)
        return lambda **more: self.http.post(action, data=dict(form.form_values()) | more, follow_redirects=True)

    async def sign_in(self, person, page=None):
        """Sign `self.http` in to the inbox, and a browser's page too. Returns the token that its forms carry."""
        await self.http.post(self.url + urlsplit(sign_in.sign_in_link(self.core, self.core.team.find(person))).path)
        if page:
            cookies = [{"name": name, "value": value, "url": self.url} for name, value in self.http.cookies.items()]
            await page.context.add_cookies(cookies)
        return re.search(r'name="csrf" value="(\w+)"', (await self.http.get(f"{self.url}/inbox")).text)[1]
