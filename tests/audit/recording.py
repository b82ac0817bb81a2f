"""A server with some history, and ways to look at its record."""

import json
from contextlib import closing
from itertools import pairwise

from sqlalchemy import text

from bridge.audit import upkeep
from bridge.core import record_form
from bridge.settings.model import load_settings
from storage.engine.urls import open_database
from tests.approvals.test_approvals import approve

AWKWARD = {"amount": 2**70, "rate": 1e21, "memo": '=1+1 é😀\u2028"', "\U0001f600": 1, "\uffee": 0.1}


async def with_history(world, **settings):
    await world.with_slack().start(**settings)
    asked = await approve(world, {"tool": "refund", "input": AWKWARD}, callId="c")
    await world.people.click(await world.card(), "Allow")
    await approve(world, {"tool": "refund", "input": AWKWARD}, callId="c")
    await world.rest("POST", f"/api/v1/approvals/{asked['questionId']}/report", json={"outcome": "ran"})
    await world.settle()
    await upkeep.sign_if_grown(world.core)
    await world.ask()
    await world.settle()
    return (await world.events("answered"))[0]["id"]


async def exported(world, *flags):
    code, _, err = await world.command("audit", "export", "record.jsonl", *flags)
    assert code == 0, err
    return [json.loads(line) for line in (world.folder / "record.jsonl").read_bytes().splitlines()]


async def verified(world, lines=None, *flags):
    """Give the exit code, and all that was said."""
    if lines is not None:
        (world.folder / "given.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    code, out, err = await world.command("audit", "verify", *(["given.jsonl"] if lines is not None else []), *flags)
    return code, out + err


def rehash(lines):
    """Do what anyone can who knows the format."""
    for before, line in pairwise(lines):
        if "id" in line:
            content = {name: value for name, value in line.items() if name not in ("id", "prev", "hash")}
            line["prev"] = before["hash"]
            line["hash"] = record_form.hash_of(line["prev"], line["id"], record_form.digest_of(content))
    return lines


def run_sql(world, *statements):
    with closing(open_database(load_settings(world.env).database)) as db, db.writing() as transaction:
        for statement in statements:
            transaction.conn.execute(text(statement))
