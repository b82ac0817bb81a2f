"""Freeze a database of this release of each kind, with the cards that it sent:  python -m tests.frozen.freeze

One that exists is never made again.
"""

import asyncio
import json
import re
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

from bridge import __version__
from bridge.questions.replies.answering import submit_answer
from channels.values import Comment, Reply, Sender
from tests.approvals import test_approvals
from tests.fakes import postgres as pg
from tests.fakes.slack import ANA
from tests.questions import test_files, test_forms
from tests.web import oauth_client
from tests.world import ANA_MAIL, DEPLOY, World

SECRET = "frozen-for-tests"
DERIVED = ("decision_search", "open_counts")


def dump_sqlite(url):
    """As SQL. Derived tables are left to their triggers, which are created before the rows go in."""
    with closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as db:
        ours = "sql IS NOT NULL AND name NOT LIKE 'sqlite_%' AND name NOT LIKE 'decision_search_%'"
        schema = db.execute(f"SELECT type, name, sql FROM sqlite_master WHERE {ours} ORDER BY rowid").fetchall()
        lines = [f"{sql};" for _, _, sql in schema]
        for table in (name for kind, name, _ in schema if kind == "table" and name not in DERIVED):
            columns = ", ".join(f'quote("{row[1]}")' for row in db.execute(f"PRAGMA table_info({table})"))
            lines += [
                f"INSERT INTO {table} VALUES ({', '.join(row)});"
                for row in db.execute(f"SELECT {columns} FROM {table}")
            ]
    return "\n".join(lines) + "\n"


def dump_postgres(url):
    """As SQL that any driver can run: with no comments, and none of psql's own commands."""
    command = [pg.binaries() / "pg_dump", "--inserts", "--no-owner", "--no-privileges", url]
    lines = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout.splitlines(keepends=True)
    kept = "".join(line for line in lines if not line.startswith(("--", "\\")))
    return re.sub(r";\n\n+", ";\n", kept).lstrip()


async def add_what_0_2_0_brought(world):
    """Q-4 is a form with a file, Q-5 a grant in force and Q-6 an open approval. A client is connected by OAuth."""
    form = test_forms.REFUND | {"attachments": [(await test_files.upload(world))["id"]]}
    await world.call("request_input", **form)
    await test_approvals.grant(world)
    await test_approvals.approve(world, editable=True, callId="c1")
    client_id = (await oauth_client.register(world))["client_id"]
    tokens = await oauth_client.token(
        world, client_id, code=await oauth_client.code_for(world, client_id, person=ANA_MAIL)
    )
    calls = {"granted": test_approvals.NPM_TEST, "approval": test_approvals.REFUND | {"editable": True, "callId": "c1"}}
    return calls | {"form": form, "url": world.url, "client_id": client_id, "tokens": tokens}


async def add_what_0_3_0_brought(world):
    """Q-7 is from a session, and has an unread comment. There is an admin key."""
    body = DEPLOY | {"question": "From a session?", "sessionId": "s1"}
    asked = (await world.rest("POST", "/api/v1/questions", json=body)).json()
    await world.card(6)
    await submit_answer(world.core, Reply(asked["questionId"], Sender("slack", ANA), Comment("What does it cost?")))
    return {"admin_key": (await world.command("keys", "add", "ops", "--admin"))[1].strip()}


async def freeze(target, folder, url, dump):
    async with World(folder) as world:
        await world.with_slack().with_email().start(secret_key=SECRET, database_url=url, mcp_oauth="true")
        key = await world.add_key("old")
        for session in ("slack", "email", "answered"):
            await world.ask(key=key, session=session)
        await world.people.click(await world.card(2), "Staging")
        run = await world.call("start_task", key, title="A task")
        await world.call("record_decision", key, title="The queue lives in SQL", outcome="One store to operate.")
        more = await add_what_0_2_0_brought(world)
        more |= await add_what_0_3_0_brought(world)
        await world.settle()
        link = urlsplit((await world.mail(1)).link("Production"))
        sent = {"at": world.clock(), "secret": SECRET, "key": key, "link": f"{link.path}?{link.query}"}
        sent |= {"call": DEPLOY | {"session": "slack"}, "run": {name: run[name] for name in ("runId", "leaseToken")}}
        target.with_suffix(".json").write_text(json.dumps(sent | more | {"cards": world.slack.cards()}) + "\n")
    target.write_text(dump(url), encoding="utf-8")


if __name__ == "__main__":
    postgres = pg.Postgres()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            kinds = {
                "": (f"sqlite:///{scratch}/a.db", dump_sqlite),
                "-postgresql": (postgres.new_database(), dump_postgres),
            }
            for suffix, (url, dump) in kinds.items():
                target = Path(__file__).with_name(f"release-{__version__.replace('.', '-')}{suffix}.sql")
                if not target.exists():
                    asyncio.run(freeze(target, Path(scratch), url, dump))
    finally:
        postgres.remove()
