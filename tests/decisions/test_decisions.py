"""Decision records, their search and their export."""

import csv
import io
import json

import pytest
from sqlalchemy import exc, text

both_databases = pytest.mark.usefixtures("each_database")


async def record(world, title, outcome="So it is.", **more):
    return (await world.call("record_decision", title=title, outcome=outcome, **more))["decision"]


async def titles(world, **arguments):
    return [decision["title"] for decision in (await world.call("get_context", **arguments))["decisions"]]


@both_databases
async def test_superseding_leaves_the_old_record_and_happens_once(world):
    await world.start()
    old = await record(world, "Queue in Redis", confirmation="At 1,000 jobs a second")
    assert (await record(world, "Queue in Redis", confirmation="At 1,000 jobs a second"))["id"] == old["id"]
    new = await record(world, "Queue in SQL", supersedesId=old["id"])
    second = await world.call("record_decision", title="Kafka", outcome="x", supersedesId=old["id"])
    assert (second["code"], new["id"] in second["message"]) == ("invalid_argument", True)
    assert await titles(world) == ["Queue in SQL"]
    assert (await world.call("get_context", includeSuperseded=True))["decisions"][1] == old | {
        "supersededBy": new["id"]
    }


@both_databases
async def test_the_database_refuses_to_change_a_decision(world):
    await world.start()
    await record(world, "Kept")
    wipe = "TRUNCATE decisions" if world.core.db.has_replicas else "REPLACE INTO decisions SELECT * FROM decisions"
    for statement in ("UPDATE decisions SET title = 'x'", "DELETE FROM decisions", wipe):
        with pytest.raises(exc.IntegrityError, match="never changed"), world.core.writing() as tx:
            tx.conn.execute(text(statement))
    assert await titles(world) == ["Kept"]


@both_databases
async def test_search_ranks_and_never_meets_query_syntax(world):
    await world.start()
    await record(world, "Retries back off", "Workers retry three times.", project="shop")
    await record(world, "Menu of the café", "An a-b test near the till, with a retry.", project="site")
    await record(world, "数据库选择", "Holds everywhere.")
    cafe = ["Menu of the café"]
    cases = {
        "café": cafe,
        "CAFE": cafe,
        "a-b": cafe,
        "NEAR(": cafe,
        "till & ') OR *:": cafe,
        "数据": ["数据库选择"],
        "zebra": [],
    }
    cases |= {"retry": ["Retries back off", *cafe], "retry till": [*cafe, "Retries back off"]}
    assert {query: await titles(world, query=query) for query in cases} == cases
    assert len(await titles(world, query='"')) == 3
    assert await titles(world, project="shop") == ["数据库选择", "Retries back off"]


async def test_context_is_bounded_and_history_leaves_out_approvals(world):
    await world.with_slack().start()
    for number in range(30):
        await record(world, f"Long {number}", "word " * 2_000, context="word " * 2_000)
    for nth, more in enumerate(({}, {"irreversible": True})):
        await world.ask(**more)
        await world.people.click(await world.card(nth), "Staging")
    await world.ask(expiresInSeconds=60, defaultOption="staging")
    await world.card(2)
    await world.pass_time(61)
    context = await world.call("get_context", limit=1_000)
    assert (len(json.dumps(context)) < 42_000, context["truncated"]) == (True, True)
    assert [answer["ref"] for answer in context["answers"]] == ["Q-1"]
    assert "not permission" in context["next"]
    assert (await world.call("get_context", await world.add_key("other")))["answers"] == []


async def test_export_keeps_agent_text_as_text_and_inside_the_folder(world):
    await world.start()
    await world.ask(question='=HYPERLINK("x"),\n2')
    await record(
        world, "../../escape\n---", options=[{"title": "A", "pros": ["fast"], "cons": "new"}], confirmation="In June"
    )
    folder = world.folder / "a" / "out"
    assert (await world.command("export", str(folder), "--format", "csv"))[0] == 0
    assert [path.relative_to(folder).as_posix() for path in world.folder.rglob("*.md")] == ["decisions/0001-escape.md"]
    madr = (folder / "decisions/0001-escape.md").read_text()
    assert all(part in madr for part in ("# ../../escape ---\n", "* Good, because fast", "### Confirmation\n\nIn June"))
    (row,) = csv.DictReader(io.StringIO((folder / "questions.csv").read_text("utf-8-sig")))
    assert row["question"] == '\'=HYPERLINK("x"),\n2'
    await world.command("export", str(folder))
    assert json.loads((folder / "questions.jsonl").read_text())["question"] == '=HYPERLINK("x"),\n2'
    assert json.loads((folder / "events.jsonl").read_text().split("\n")[0])["type"] == "asked"
