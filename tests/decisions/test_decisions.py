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
async def test_the_same_decision_twice_is_one_record(world):
    await world.start()
    old = await record(world, "Queue in Redis", confirmation="At 1,000 jobs a second")
    assert (await record(world, "Queue in Redis", confirmation="At 1,000 jobs a second"))["id"] == old["id"]


async def superseded(world):
    await world.start()
    old = await record(world, "Queue in Redis", confirmation="At 1,000 jobs a second")
    new = await record(world, "Queue in SQL", supersedesId=old["id"])
    return old, new


@both_databases
async def test_a_decision_is_superseded_only_once(world):
    old, new = await superseded(world)
    second = await world.call("record_decision", title="Kafka", outcome="x", supersedesId=old["id"])
    assert second["code"] == "invalid_argument"
    assert new["id"] in second["message"]
    assert await titles(world) == ["Queue in SQL"]


@both_databases
async def test_superseding_leaves_the_old_record(world):
    old, new = await superseded(world)
    decisions = (await world.call("get_context", includeSuperseded=True))["decisions"]
    assert decisions[1] == old | {"supersededBy": new["id"]}


@both_databases
async def test_the_database_refuses_to_change_a_decision(world):
    await world.start()
    await record(world, "Kept")
    wipe = "TRUNCATE decisions" if world.core.db.has_replicas else "REPLACE INTO decisions SELECT * FROM decisions"
    for statement in ("UPDATE decisions SET title = 'x'", "DELETE FROM decisions", wipe):
        with pytest.raises(exc.IntegrityError, match="never changed"), world.core.writing() as tx:
            tx.conn.execute(text(statement))
    assert await titles(world) == ["Kept"]


CAFE = "Menu of the café"
RETRIES = "Retries back off"


async def start_with_three_records(world):
    await world.start()
    await record(world, RETRIES, "Workers retry three times.", project="shop")
    await record(world, CAFE, "An a-b test near the till, with a retry.", project="site")
    await record(world, "数据库选择", "Holds everywhere.")


@both_databases
async def test_search_finds_words_in_any_case_or_script(world):
    await start_with_three_records(world)
    cases = {"café": [CAFE], "CAFE": [CAFE], "数据": ["数据库选择"], "zebra": []}
    assert {query: await titles(world, query=query) for query in cases} == cases


@both_databases
async def test_search_never_meets_query_syntax(world):
    await start_with_three_records(world)
    cases = {"a-b": [CAFE], "NEAR(": [CAFE], "till & ') OR *:": [CAFE]}
    assert {query: await titles(world, query=query) for query in cases} == cases
    assert len(await titles(world, query='"')) == 3


@both_databases
async def test_search_ranks_the_best_match_first(world):
    await start_with_three_records(world)
    cases = {"retry": [RETRIES, CAFE], "retry till": [CAFE, RETRIES]}
    assert {query: await titles(world, query=query) for query in cases} == cases


@both_databases
async def test_a_projects_context_includes_what_holds_everywhere(world):
    await start_with_three_records(world)
    assert await titles(world, project="shop") == ["数据库选择", RETRIES]


async def test_context_is_bounded(world):
    await three_answers(world)
    for number in range(30):
        await record(world, f"Long {number}", "word " * 2_000, context="word " * 2_000)
    context = await world.call("get_context", limit=1_000)
    assert len(json.dumps(context)) < 42_000
    assert context["truncated"] is True
    assert [answer["ref"] for answer in context["answers"]] == ["Q-1"]


async def three_answers(world):
    """An ordinary answer, an irreversible one and a default."""
    await world.with_slack().start()
    for nth, more in enumerate(({}, {"irreversible": True})):
        await world.ask(**more)
        await world.people.click(await world.card(nth), "Staging")
    await world.ask(expiresInSeconds=60, defaultOption="staging")
    await world.card(2)
    await world.pass_time(61)


async def test_history_leaves_out_what_could_pass_for_an_approval(world):
    await three_answers(world)
    context = await world.call("get_context", limit=1_000)
    assert [answer["ref"] for answer in context["answers"]] == ["Q-1"]
    assert "not permission" in context["next"]


async def test_history_leaves_out_another_agents_answers(world):
    await three_answers(world)
    assert (await world.call("get_context", await world.add_key("other")))["answers"] == []


@pytest.fixture
async def folder(world):
    """Where to export a question and a decision whose words could be taken for a formula and a path."""
    await world.start()
    await world.ask(question='=HYPERLINK("x"),\n2')
    await record(
        world, "../../escape\n---", options=[{"title": "A", "pros": ["fast"], "cons": "new"}], confirmation="In June"
    )
    return world.folder / "a" / "out"


async def test_a_decisions_title_cannot_lead_its_file_out_of_the_folder(world, folder):
    assert (await world.command("export", str(folder), "--format", "csv"))[0] == 0
    assert [path.relative_to(folder).as_posix() for path in world.folder.rglob("*.md")] == ["decisions/0001-escape.md"]


async def test_a_decision_is_exported_as_madr(world, folder):
    assert (await world.command("export", str(folder), "--format", "csv"))[0] == 0
    madr = (folder / "decisions/0001-escape.md").read_text()
    assert all(part in madr for part in ("# ../../escape ---\n", "* Good, because fast", "### Confirmation\n\nIn June"))


async def test_a_csv_export_keeps_a_formula_as_text(world, folder):
    assert (await world.command("export", str(folder), "--format", "csv"))[0] == 0
    (row,) = csv.DictReader(io.StringIO((folder / "questions.csv").read_text("utf-8-sig")))
    assert row["question"] == '\'=HYPERLINK("x"),\n2'


async def test_a_json_export_keeps_the_words_as_they_are(world, folder):
    await world.command("export", str(folder))
    assert json.loads((folder / "questions.jsonl").read_text())["question"] == '=HYPERLINK("x"),\n2'
    events = map(json.loads, (folder / "events.jsonl").read_text().splitlines())
    assert [event["question"] for event in events if event["type"] == "asked"] == ['=HYPERLINK("x"),\n2']
