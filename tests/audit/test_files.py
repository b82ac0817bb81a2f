"""An exported record, and what anyone might do to it."""

import copy
import json
import subprocess
import sys
from pathlib import Path

import pytest
from sqlalchemy import text

from bridge.audit import files, signatures
from bridge.audit.checking import Broken
from bridge.core import record_form
from bridge.core.signing import Tokens
from tests.audit.recording import AWKWARD, exported, rehash, run_sql, verified, with_history
from tests.fakes.slack import ANA

OUTSIDER = Path(__file__).with_name("outside_verifier.py")


def outsider(world, key):
    return subprocess.run([sys.executable, "-I", OUTSIDER, world.folder / "record.jsonl", key], capture_output=True)


@pytest.mark.usefixtures("each_database")
async def test_an_export_holds_the_exact_call_and_an_outsider_can_verify_it(world):
    await with_history(world)
    lines, key = await exported(world), (await world.command("audit", "key"))[1].strip()
    first = {line["type"]: line for line in reversed(lines)}
    assert json.loads(first["asked"]["call"]["input"]) == AWKWARD
    assert (first["answered"]["via"], first["answered"]["address"], first["call_ended"]["outcome"]) == (
        "slack",
        ANA,
        "ran",
    )
    assert (lines[-1]["type"], lines[-1]["key"]) == ("checkpoint", key)
    assert outsider(world, key).stdout == f"{len(lines) - 1}\n".encode()
    assert outsider(world, key[::-1]).returncode == 1
    code, said = await verified(world, lines)
    assert (code, "intact" in said, "no key was known" in said) == (0, True, False)


async def test_each_change_to_a_file_is_named(world):
    answered = await with_history(world)
    whole = await exported(world)
    at = next(nth for nth, line in enumerate(whole) if line.get("id") == answered)
    checkpoint = max(nth for nth, line in enumerate(whole[:-1]) if line["type"] == "checkpoint")
    other = signatures.Signer(Tokens("another secret"))

    def remade(lines):
        lines[at]["by"] = "someone else"
        return rehash(lines)

    def remade_and_signed(lines):
        kept = rehash([line for line in remade(lines)[:-1] if line["type"] != "checkpoint"])
        closing = {**lines[-1], "lastId": kept[-1]["id"], "lastHash": kept[-1]["hash"], "key": other.key}
        del closing["signature"]
        return [*kept, closing | {"signature": other.sign(closing)}]

    def as_if_by_retention(lines):
        line = lines[at]
        digest = record_form.digest_of({k: v for k, v in line.items() if k not in ("id", "prev", "hash")})
        signed = {"key": other.key, "signature": other.sign(signatures.of_removal(answered, line["hash"]))}
        lines[at] = {name: line[name] for name in ("id", "prev", "hash")} | {"removed": True, "digest": digest} | signed
        return lines

    changes = {
        f"Event {answered} was changed": lambda ls: [*ls[:at], ls[at] | {"by": "UBEN"}, *ls[at + 1 :]],
        f"Event {answered} was added or moved": lambda ls: [*ls[: at + 1], *ls[at:]],
        f"Event {answered + 1} does not follow event {answered - 1}": lambda ls: [*ls[:at], *ls[at + 1 :]],
        f"removed, added or moved between event {answered - 1}": lambda ls: [
            *ls[:at],
            ls[at + 1],
            ls[at],
            *ls[at + 2 :],
        ],
        f"cut off after event {answered}": lambda ls: ls[: at + 1],
        f"cut off after event {whole[checkpoint]['id']}": lambda ls: ls[: checkpoint + 1],
        f"the last event is {answered}": lambda ls: [*ls[: at + 1], ls[-1]],
        f"begins at event {answered}": lambda ls: ls[at:],
        "after the checkpoint that closes": lambda ls: [*ls, ls[at]],
        "closing checkpoint was changed": lambda ls: [*ls[:-1], ls[-1] | {"at": "2020-01-01"}],
        f"up to event {whole[checkpoint]['id']}: the checkpoint": remade,
        "not the key that you trust": remade_and_signed,
        f"Event {answered} was removed, and not by retention": as_if_by_retention,
        "cut off after the start": lambda ls: [],
    }
    for words, change in changes.items():
        with pytest.raises(Broken, match=words):
            files.verify(map(json.dumps, change(copy.deepcopy(whole))), [whole[-1]["key"]])
    code, said = await verified(world, remade_and_signed(copy.deepcopy(whole)))
    assert (code, "remade without the key" in said) == (1, True)


@pytest.mark.slow
async def test_no_value_in_any_line_can_be_swapped_or_makes_the_check_crash(world):
    await with_history(world)
    whole = await exported(world)
    for nth, line in enumerate(whole):
        for name in [*line, "removed", "sealed", "closesExport"]:
            for value in (None, [], {}, "x", -1, 10**400, float("nan"), True, "\ud800"):
                if json.dumps(value) != json.dumps(line.get(name, "absent")):
                    with pytest.raises(Broken):
                        files.verify(map(json.dumps, [*whole[:nth], line | {name: value}, *whole[nth + 1 :]]), [])


@pytest.mark.slow
async def test_a_file_needs_no_server_and_may_have_been_saved_by_an_editor(world):
    await with_history(world)
    lines = await exported(world)
    await world.stop()
    saved = "".join(json.dumps(line, sort_keys=True, ensure_ascii=False) + "\r\n" for line in lines)
    (world.folder / "saved.jsonl").write_bytes(f"\ufeff{saved}\r\n".encode())
    world.env = {"HOME": str(world.folder / "elsewhere")}
    with_key = await world.command("audit", "verify", "saved.jsonl", "--key", lines[-1]["key"].upper())
    without = await world.command("audit", "verify", "saved.jsonl")
    assert (with_key[0], without[0], "no key was known" in without[1]) == (0, 0, True)
    assert not (world.folder / "elsewhere").exists()
    (world.folder / "saved.jsonl").write_bytes(saved.encode()[:-300])
    assert (await world.command("audit", "verify", "saved.jsonl"))[0] == 1
    for wrong in (["missing.jsonl"], ["saved.jsonl", "--key", "abc"]):
        assert (await world.command("audit", "verify", *wrong))[0] == 2


@pytest.mark.slow
async def test_a_period_verifies_by_itself(world):
    await with_history(world)
    for day in (1, 2):
        world.ahead = day * 86_400
        await world.ask(question=f"Day {day}?")
        await world.settle()
    since, until = (record_form.iso(world.clock() - hours * 3_600) for hours in (36, 12))
    lines = await exported(world, "--since", since, "--until", until)
    assert [line["question"] for line in lines if line["type"] == "asked"] == ["Day 1?"]
    assert ((await verified(world, lines))[0], outsider(world, lines[-1]["key"]).returncode) == (0, 0)
    code, said = await verified(world, await exported(world, "--since", "2099-01-01"))
    assert (code, "no events" in said) == (0, True)
    assert (await world.command("audit", "export", "x", "--since", until, "--until", since))[0] == 2


@pytest.mark.slow
async def test_an_admin_key_does_it_all_from_elsewhere(world):
    answered = await with_history(world)
    key, beside = (await world.command("keys", "add", "auditor", "--admin"))[1].strip(), world.env
    world.env = {"HOME": str(world.folder / "elsewhere"), "ASKBRIDGE_URL": world.url, "ASKBRIDGE_API_KEY": key}
    public = (await world.command("audit", "key"))[1].strip()
    assert (await verified(world, await exported(world, "--since", "1d"), "--key", public))[0] == 0
    assert (await verified(world))[0] == 0
    assert (await world.rest("GET", "/api/v1/admin/audit/export")).status_code == 403
    with world.core.writing() as tx:
        tx.conn.execute(text(f"DELETE FROM events WHERE id = {answered}"))
    code, said = await verified(world)
    assert (code, f"does not follow event {answered - 1}" in said) == (1, True)
    world.env = beside


@pytest.mark.slow
async def test_an_event_that_is_not_json_is_named(world):
    answered = await with_history(world)
    run_sql(world, f"UPDATE events SET details = '{{' WHERE id = {answered}")
    code, said = await verified(world)
    assert (code, f"Event {answered} was changed" in said) == (1, True)
