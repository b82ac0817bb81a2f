"""The databases of earlier releases. Each is made once, by `python -m tests.frozen.freeze`, and never edited."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from bridge import __version__
from tests.approvals.test_approvals import approve
from tests.audit.recording import exported, verified
from tests.fakes import slack_rules as rules
from tests.questions.test_files import PNG
from tests.web.oauth_client import token, works
from tests.world import ANA_MAIL

pytestmark = pytest.mark.slow


FROZEN = sorted((Path(__file__).parents[1] / "frozen").glob("*.sql"))
SINCE_0_2_0 = [path for path in FROZEN if path.stem.startswith("release") and "release-0-1-" not in path.stem]
OF_0_2_0 = [path for path in FROZEN if path.stem.startswith("release-0-2-")]
SINCE_0_3_0 = [path for path in FROZEN if path.stem >= "release-0-3"]
WITH_WIDE_GRANTS = sorted((Path(__file__).parents[1] / "frozen/wide-grants").glob("*.sql"))
# Or else it would be taken for a backup that has been restored.
AS_THE_ORIGINAL = """
UPDATE state SET value = json_build_object('id', value -> 'id', 'transaction', txid_current() % 4294967296)
WHERE key = 'lineage'"""


async def start_on(world, frozen, request, edit="SELECT 1"):
    """Start the server on a frozen database, with its cards in Slack. Gives what that release had sent."""
    sent = json.loads(frozen.with_suffix(".json").read_text(encoding="utf-8"))
    if frozen.stem.endswith("postgresql"):
        url = request.getfixturevalue("postgres").new_database()
        with psycopg.connect(url) as db:
            db.execute(frozen.read_text(encoding="utf-8"))
            db.execute(f"SET search_path = public; {AS_THE_ORIGINAL}; {edit}")
    else:
        url = f"sqlite:///{world.folder}/old.db"
        with closing(sqlite3.connect(world.folder / "old.db")) as db:
            db.executescript(f"{frozen.read_text(encoding='utf-8')}\n{edit}")
    world.ahead = sent["at"] - world.clock()
    for card in sent["cards"]:
        world.slack.add_message(**card)
    oauth = {"mcp_oauth": "true", "public_url": sent["url"]} if "tokens" in sent else {}  # they are for that address
    await world.with_slack().with_email().start(database_url=url, secret_key=sent["secret"], **oauth)
    return sent


def test_this_release_is_frozen_on_both_databases():
    name = f"release-{__version__.replace('.', '-')}"
    assert {name, f"{name}-postgresql"} <= {path.stem for path in FROZEN}


@pytest.mark.parametrize("frozen", FROZEN, ids=lambda path: path.stem)
async def test_the_cards_of_an_earlier_release_answer(world, frozen, request):
    sent = await start_on(world, frozen, request)
    await world.people.click(world.slack.cards()[0], "Staging")
    await world.press(world.url + sent["link"])
    values = [(await world.read({"questionId": ref}, sent["key"]))["answer"]["value"] for ref in ("Q-1", "Q-2", "Q-3")]
    assert values == ["staging", "production", "staging"]
    await world.settled(world.slack.cards()[0])
    assert (await world.call("request_input", sent["key"], **sent["call"]))["ref"] == "Q-1"


@pytest.mark.parametrize("frozen", FROZEN, ids=lambda path: path.stem)
async def test_a_run_of_an_earlier_release_goes_on(world, frozen, request):
    sent = await start_on(world, frozen, request)
    assert not (await world.call("report_progress", sent["key"], **sent["run"]))["isError"]


@pytest.mark.parametrize("frozen", FROZEN, ids=lambda path: path.stem)
async def test_a_decision_of_an_earlier_release_is_found(world, frozen, request):
    await start_on(world, frozen, request)
    assert len((await world.call("get_context", query="queue"))["decisions"]) == 1


@pytest.mark.parametrize("frozen", SINCE_0_2_0, ids=lambda path: path.stem)
async def test_a_form_of_an_earlier_release_answers(world, frozen, request):
    sent = await start_on(world, frozen, request)
    form = world.slack.cards()[3]
    await world.people.reply(form, "Refund\namount: 80")
    assert (await world.call("request_input", **sent["form"]))["answer"]["fields"] == {"amount": 80, "notify": True}


@pytest.mark.parametrize("frozen", SINCE_0_2_0, ids=lambda path: path.stem)
async def test_a_file_of_an_earlier_release_is_served(world, frozen, request):
    sent = await start_on(world, frozen, request)
    await world.sign_in(ANA_MAIL)
    assert (await world.http.get(f"{world.url}/inbox/q/Q-4/files/{sent['form']['attachments'][0]}")).content == PNG


@pytest.mark.parametrize("frozen", SINCE_0_2_0, ids=lambda path: path.stem)
async def test_a_grant_of_an_earlier_release_goes_on(world, frozen, request):
    sent = await start_on(world, frozen, request)
    granted = await approve(world, sent["granted"])
    assert (granted["decision"], granted["ref"], "grantId" in granted) == ("allow", "Q-5", True)


@pytest.mark.parametrize("frozen", SINCE_0_2_0, ids=lambda path: path.stem)
async def test_an_approval_of_an_earlier_release_can_be_allowed(world, frozen, request):
    sent = await start_on(world, frozen, request)
    approval = world.slack.cards()[5]
    await world.people.click(approval, "Allow")
    allowed = await approve(world, sent["approval"])
    assert (allowed["ref"], allowed["input"]) == ("Q-6", sent["approval"]["input"])


@pytest.mark.parametrize("frozen", SINCE_0_2_0, ids=lambda path: path.stem)
async def test_the_tokens_of_an_earlier_release_go_on(world, frozen, request):
    sent = await start_on(world, frozen, request)
    assert await works(world, sent["tokens"])
    assert await works(world, await token(world, sent["client_id"], refresh_token=sent["tokens"]["refresh_token"]))


@pytest.mark.parametrize("frozen", WITH_WIDE_GRANTS, ids=lambda path: path.stem)
async def test_a_wide_grant_ends_at_the_upgrade(world, frozen, request):
    sent = await start_on(world, frozen, request)
    await world.pass_time(1)
    assert sorted(event["ref"] for event in await world.events("grant_ended")) == ["Q-1", "Q-2"]
    assert "The grant has run out, after 1 further use" in rules.shown(world.slack.cards()[0])
    assert [(await approve(world, call))["decision"] for call in sent["wide"]] == ["pending", "pending"]


@pytest.mark.parametrize("frozen", WITH_WIDE_GRANTS, ids=lambda path: path.stem)
async def test_a_card_that_offered_a_wide_grant_allows_only_its_own_call(world, frozen, request):
    sent = await start_on(world, frozen, request)
    await world.people.click(world.slack.cards()[2], "Allow for this session")
    assert [(await approve(world, sent["open"]))["decision"] for _ in range(2)] == ["allow", "pending"]


@pytest.mark.parametrize("frozen", WITH_WIDE_GRANTS, ids=lambda path: path.stem)
async def test_what_was_used_or_taken_back_before_the_upgrade_stays_so(world, frozen, request):
    sent = await start_on(world, frozen, request)
    assert "was used" in (await approve(world, sent["used"]))["message"]
    assert "then taken back" in (await approve(world, sent["taken_back"]))["message"]


@pytest.mark.parametrize("frozen", OF_0_2_0, ids=lambda path: path.stem)
async def test_a_tied_keys_records_are_put_on_its_routes(world, frozen, request):
    (world.folder / "team.toml").write_text('people.cto.slack = "UCTO"\nroutes.hr.ask = "cto"')
    world.set(team_file=world.folder / "team.toml")
    sent = await start_on(world, frozen, request, """UPDATE agent_keys SET routes = '["hr"]' WHERE name = 'old'""")
    other = await world.add_key("other", routes=["default"])
    found = [len((await world.call("get_context", key))["decisions"]) for key in (sent["key"], other)]
    assert found == [1, 0]


@pytest.mark.parametrize("frozen", FROZEN, ids=lambda path: path.stem)
async def test_the_events_of_an_earlier_release_are_sealed_once(world, frozen, request):
    await start_on(world, frozen, request)
    await world.people.click(world.slack.cards()[0], "Staging")
    await world.restart()
    lines = (await exported(world))[:-1]
    (start,) = [line for line in lines if line["type"] == "record_started"]
    marks = [line.get("sealed") for line in lines if line["type"] == "answered"]
    assert (marks[0], marks[-1]) == (None if frozen in SINCE_0_3_0 else "late", None)
    assert start["earlierEvents"] == sum(line["id"] < start["id"] for line in lines)
    assert (await verified(world))[0] == 0


@pytest.mark.parametrize("frozen", SINCE_0_3_0, ids=lambda path: path.stem)
async def test_a_comment_and_an_admin_key_of_an_earlier_release_go_on(world, frozen, request):
    sent = await start_on(world, frozen, request)
    (comment,) = (await world.read({"questionId": "Q-7"}))["comments"]
    assert (comment["text"], comment["new"]) == ("What does it cost?", True)
    assert (await world.rest("GET", "/api/v1/admin/keys", sent["admin_key"])).status_code == 200
