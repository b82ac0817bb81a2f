"""The operator's commands, from another machine."""

import json

import pytest

from bridge.admin import exports, grants
from bridge.core import agents
from tests.admin.elsewhere import ADMIN, admin_key, from_afar
from tests.approvals.rules.judging import decision
from tests.approvals.test_approvals import NPM_TEST, grant
from tests.sessions.hooks import idle, states
from tests.world import KEY

READS = [
    *(("keys", "list"), ("grants",), ("grants", "--json"), ("sessions",), ("sessions", "--json")),
    *(("list",), ("list", "--json", "--status", "pending"), ("show", "Q-1"), ("show", "q-2", "--json")),
]
MISTAKES = [
    *(("show", "Q-9"), ("keys", "revoke", "a/b"), ("keys", "add", "ci"), ("keys", "add", "x", "--route", "none")),
    *(("keys", "reinstate", "ci"), ("grants", "--revoke", "Q-2"), ("sessions", "--stop", "S-9")),
    ("export", "--route", "none"),
]


@pytest.fixture
async def key(world):
    """An admin key of a server that has a grant (Q-1), another agent's question (Q-2), a decision and a session."""
    await world.with_slack().start()
    await grant(world)
    await world.ask(key=await world.add_key("ci", max_hold=5), question="=Café\u2028\x85 or\r\ntea?")
    await world.call("record_decision", title="Use tea", outcome="Always")
    await idle(world, follow=True)
    await world.settle()
    return await admin_key(world)


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", [("keys", "list"), ("grants",), ("sessions",), ("export",)], ids=" ".join)
@pytest.mark.slow
async def test_a_command_with_an_agents_key_names_the_fix(world, command):
    await world.start()
    code, _, said = await from_afar(world, KEY, *command)
    assert (code, "keys add NAME --admin" in said) == (2, True)


async def test_a_read_prints_what_it_does_beside_the_server(each_database, world, key):
    for command in READS:
        beside = await world.command(*command)
        assert (beside[0], bool(beside[1])) == (0, True), beside
        assert await from_afar(world, key, *command) == beside


@pytest.mark.slow
async def test_a_mistake_is_told_as_it_is_beside_the_server(world, key):
    for command in MISTAKES:
        beside = await world.command(*command)
        assert beside[0] == 2, beside
        assert await from_afar(world, key, *command) == beside
    assert not (world.folder / "askbridge-export").exists()


@pytest.mark.slow
@pytest.mark.parametrize("options", [(), ("--format", "csv"), ("--route", "default")])
async def test_an_export_is_the_same_as_beside_the_server(each_database, world, key, options, monkeypatch):
    await world.command("export", "beside", *options)
    monkeypatch.setattr(exports, "BATCH", 1)
    monkeypatch.setattr(exports, "QUESTIONS_A_BATCH", 1)
    assert (await from_afar(world, key, "export", "afar", *options))[0] == 0
    assert len(files_in(world.folder / "afar")) == 3
    assert files_in(world.folder / "afar") == files_in(world.folder / "beside")


@pytest.mark.slow
async def test_an_export_that_is_cut_short_leaves_the_earlier_one(world, key, monkeypatch):
    await from_afar(world, key, "export", "out")
    earlier = files_in(world.folder / "out")
    read_questions = exports._questions

    def revoke_meanwhile(*arguments):
        with world.core.writing() as tx:
            agents.revoke(tx, "ops")
        return read_questions(*arguments)

    monkeypatch.setattr(exports, "_questions", revoke_meanwhile)
    code, _, said = await from_afar(world, key, "export", "out")
    assert (code, "cut short" in said) == (2, True)
    assert files_in(world.folder / "out") == earlier


@pytest.mark.slow
async def test_a_key_that_is_added_from_afar_has_its_limits(world, key):
    _, added, _ = await from_afar(world, key, "keys", "add", "bot", "--route", "default", "--max-hold", "0")
    assert (await world.ask(key=added.strip()))["status"] == "pending"
    assert "max hold 0 s  routes default" in (await world.command("keys", "list"))[1]


@pytest.mark.slow
@pytest.mark.parametrize(("which", "count"), [("Q-1", 1), ("all", 2)])
async def test_a_revoked_grant_names_the_admin_key(world, key, which, count, monkeypatch):
    monkeypatch.setattr(grants, "BATCH", 1)
    await grant(world, NPM_TEST | {"session": "another"})
    assert (await from_afar(world, key, "grants", "--revoke", which))[0] == 0
    assert [event["by"] for event in await world.events("grant_ended")] == ["the admin key ops"] * count


@pytest.mark.slow
async def test_a_stop_names_the_admin_key(world, key):
    await from_afar(world, key, "sessions", "--stop", "S-1")
    assert [event["by"] for event in await world.events("session_stopped")] == ["the admin key ops"]
    await from_afar(world, key, "sessions", "--resume", "S-1")
    assert await states(world) == ["idle"]


@pytest.mark.slow
async def test_reading_as_an_admin_returns_no_outcome(world):
    key = await admin_key(await world.with_slack().start())
    await world.ask()
    await world.people.click(await world.card(), "Staging")
    for command in (("list",), ("show", "Q-1"), ("export",)):
        assert (await from_afar(world, key, *command))[0] == 0
    (listed,) = json.loads((await world.command("list", "--json"))[1])
    assert (listed["status"], listed["collected"]) == ("answered", False)


@pytest.mark.slow
async def test_questions_are_listed_a_page_at_a_time(world, key):
    first = (await world.rest("GET", f"{ADMIN}/questions?limit=1", key)).json()
    second = (await world.rest("GET", f"{ADMIN}/questions?limit=1&cursor={first['nextCursor']}", key)).json()
    assert (first["items"][0]["ref"], second["items"][0]["ref"], second["nextCursor"]) == ("Q-2", "Q-1", None)


@pytest.mark.parametrize(
    ("command", "expected"),
    [("list", "allow"), ("show Q-1", "allow"), ("keys add x --admin", "ask"), ("sessions --resume S-1", "ask")],
)
def test_no_rule_lets_an_agent_administer(command, expected):
    allow_all = '[[rules]]\nname = "all"\ntool = "Bash"\ncommand = "askbridge"\nthen = "allow"'
    assert decision(allow_all, f"askbridge {command}") == expected
