"""Files to look at."""

import asyncio
import base64
import sys
from pathlib import Path

import pytest

from bridge.questions.files import plain_name
from bridge.service import retention
from storage.queries import files
from tests.channels.email.webhook import SECRET, post
from tests.fakes import slack_rules as rules
from tests.fakes.machine import clean_environment
from tests.fakes.mail_clients import reply_to
from tests.world import ANA_MAIL, KEY, credentials, eventually

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
SVG = b"<svg xmlns='http://www.w3.org/2000/svg'><script>alert(1)</script></svg>"
FILES = [("shot.png", PNG), ("größe & co.svg", SVG)]


async def upload(world, name="shot.png", content=PNG, key=KEY):
    return (await world.rest("POST", "/api/v1/files", key, params={"name": name}, content=content)).json()


@pytest.fixture
async def ids(world):
    """The ids of `FILES`, which are attached to a question that has been sent."""
    await world.with_slack().with_email().start()
    ids = [(await upload(world, *file))["id"] for file in FILES]
    await world.ask(attachments=ids)
    return ids


@pytest.mark.usefixtures("each_database")
async def test_files_are_attached_to_the_mail(world, ids):
    mail = await world.mail()
    assert [(part.get_filename(), part.get_content()) for part in mail.message.iter_attachments()] == FILES
    assert f"cid:{ids[0]}" in mail.html


@pytest.mark.usefixtures("each_database", "ids")
async def test_files_are_uploaded_to_slack(world):
    card = await world.card()
    assert world.slack.files_in(card) == FILES


@pytest.mark.usefixtures("each_database", "ids")
async def test_a_picture_is_shown_on_the_page(world, phone):
    mail = await world.mail()
    await phone.goto(mail.link("Staging"))
    assert await phone.locator("img").evaluate("picture => picture.naturalWidth") == 1


@pytest.mark.usefixtures("each_database", "ids")
async def test_an_svg_is_only_offered_as_a_download(world):
    mail = await world.mail()
    svg = await world.http.get(mail.link("größe & co.svg"))
    assert (svg.content, svg.headers["content-type"]) == (SVG, "application/octet-stream")
    assert svg.headers["content-disposition"].startswith("attachment")


@pytest.mark.usefixtures("each_database")
async def test_another_questions_link_opens_no_file(world, ids):
    await world.mail()
    await world.ask(question="Another?")
    assert (await world.http.get(f"{world.url}/a/{(await world.mail(1)).token}/files/{ids[0]}")).status_code == 404


@pytest.mark.usefixtures("each_database")
async def test_a_file_in_the_inbox_needs_a_sign_in(world, ids):
    in_inbox = f"{world.url}/inbox/q/Q-1/files/{ids[0]}"
    assert (await world.http.get(in_inbox)).status_code == 401
    await world.sign_in(ANA_MAIL)
    assert (await world.http.get(in_inbox)).content == PNG


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("../../x", "x"),
        ("C:\\a\\b.log", "b.log"),
        ("a\r\nBcc: b.txt", "a Bcc_ b.txt"),
        ("photo\u202egnp.exe", "photognp.exe"),
        ("..", "file"),
        ("=?utf-8?q?a?=", "=_utf-8_q_a_="),
        ("a" * 300 + ".png", "a" * 96 + ".png"),
    ],
)
def test_a_name_is_made_plain(given, name):
    assert plain_name(given) == name


async def test_a_file_over_the_limit_is_refused(world):
    await world.start(file_quota_mb=15)
    assert "10 MB" in (await upload(world, content=b"x" * 11 * 1_024**2))["message"]


async def test_an_empty_file_is_refused(world):
    await world.start()
    assert (await upload(world, content=b""))["code"] == "invalid_argument"


async def test_another_agents_file_cannot_be_attached(world):
    await world.start()
    theirs = await upload(world, key=await world.add_key("other"))
    assert (await world.ask(attachments=[theirs["id"]]))["code"] == "not_found"


async def test_a_full_quota_refuses_files_until_a_question_closes(world):
    await world.start(file_quota_mb=15)
    large = [await upload(world, name, b"x" * 6 * 1_024**2) for name in "abc"]
    assert large[2]["code"] == "rate_limited"
    assert "15 MB" in large[2]["message"]
    await world.call("cancel_question", questionId=(await world.ask(attachments=[large[0]["id"]]))["ref"])
    assert "id" in await upload(world, "c", b"x" * 6 * 1_024**2)


async def test_the_limit_holds_for_a_questions_files_together(world):
    await world.start()
    large = [await upload(world, name, b"x" * 6 * 1_024**2) for name in "ab"]
    assert "the limit is 10 MB" in (await world.ask(attachments=[large[0]["id"], large[1]["id"]]))["message"]


async def test_too_many_files_are_refused(world):
    await world.start()
    assert "too many" in (await world.ask(attachments=list("abcdef")))["message"]


@pytest.mark.usefixtures("each_database")
async def test_a_call_with_the_same_file_is_a_repeat(world):
    await world.start()
    ids = [(await upload(world, content=content))["id"] for content in (PNG, PNG, SVG)]
    assert [(await world.ask(attachments=[each], holdSeconds=0))["ref"] for each in ids[:3]] == ["Q-1", "Q-1", "Q-2"]


@pytest.mark.usefixtures("each_database")
async def test_a_file_is_kept_only_as_long_as_a_question_has_it(world):
    await world.start(retention_days=3)
    ids = [(await upload(world, content=content))["id"] for content in (PNG, PNG, SVG, b"never used")]
    for each in ids[:3]:
        await world.ask(attachments=[each], holdSeconds=0)
    await world.call("cancel_question", questionId="Q-1")

    async def kept_after(days):
        await world.pass_time(days * 86_400)
        await retention.tidy(world.core, {})
        return await world.core.read(lambda tx: [files.content(tx.conn, each) is not None for each in ids[1:]])

    assert await kept_after(1.1) == [True, True, False]
    assert await kept_after(3) == [False, True, False]


async def asked_without_the_files_scope(world):
    world.slack.scopes = world.slack.scopes.replace(",files:write", "")
    await world.with_slack().start()
    asked = await world.ask(attachments=[(await upload(world))["id"]])
    card = await world.card()
    return asked, card


async def test_an_app_without_the_scope_says_where_the_file_is(world):
    _, card = await asked_without_the_files_scope(world)
    assert all(f"{world.url}/inbox/q/Q-1" in rules.shown(each) for each in (card, *world.slack.thread(card)))
    assert [event["name"] for event in await world.events("upload_failed")] == ["shot.png"]


async def test_a_card_whose_file_was_not_uploaded_still_answers(world):
    asked, card = await asked_without_the_files_scope(world)
    await world.people.click(card, "Staging")
    assert (await world.read(asked))["status"] == "answered"


async def test_doctor_gives_the_fix_for_the_missing_scope(world):
    await asked_without_the_files_scope(world)
    code, out, _ = await world.command("doctor")
    assert code == 0
    assert "without files:write" in out
    assert "slack-manifest" in out


@pytest.mark.parametrize("method", ["files.getUploadURLExternal", "files.completeUploadExternal"])
@pytest.mark.slow
async def test_a_kill_during_the_upload_sends_nothing_twice(world, method):
    process = await world.with_slack().spawn()
    killed = asyncio.Event()
    world.slack.fail(method, killed)  # Slack carries the call out, but only once nobody can hear of it
    await world.ask(attachments=[(await upload(world))["id"]])
    await eventually(lambda: world.slack.count(method))
    await process.end()
    killed.set()
    await world.start()
    await world.pass_time(11)
    (card,) = world.slack.cards()
    assert world.slack.files_in(card) == [("shot.png", PNG)]
    assert await world.events("upload_failed") == []


async def asked_with_a_file_too_large_to_mail(world):
    await world.with_email(inbound_secret=SECRET).start()
    world.smtp.data_replies.append("552 message too big")
    ids = [(await upload(world, "big.log", b"x" * 200_000))["id"]]
    return await world.ask(attachments=ids), await world.mail()


async def test_a_mail_that_is_too_large_goes_without_its_files(world):
    _, mail = await asked_with_a_file_too_large_to_mail(world)
    assert list(mail.message.iter_attachments()) == []
    assert "could not be attached" in mail.text


async def test_a_reply_may_carry_the_questions_file_back(world):
    asked, mail = await asked_with_a_file_too_large_to_mail(world)
    reply = reply_to(mail, "2")
    reply.add_attachment(b"x" * 200_000, "application", "octet-stream", filename="ATT1.log")
    await post(world, reply)
    assert (await world.read(asked))["answer"]["value"] == "production"


async def test_a_review_has_its_files_also_after_it_was_put_off(world):
    await world.with_slack().start()
    run = await world.call("start_task", title="Redraw the logo")
    (world.folder / "logo.png").write_bytes(PNG)
    file_id = (await world.command("upload", "logo.png"))[1].strip()
    await world.call("complete_task", **credentials(run), summary="Done.", attachments=[file_id])
    await world.people.click(await world.card(), "Later")
    await world.pass_time(86_401)
    assert world.slack.files_in(await world.card(1)) == [("logo.png", PNG)]


async def test_the_example_refunds_what_the_person_entered(world):
    await world.with_slack().start()
    (world.folder / "receipt.png").write_bytes(PNG)
    example = await asyncio.create_subprocess_exec(
        *(sys.executable, Path(__file__).parents[2] / "examples/refund.py", world.folder / "receipt.png"),
        env=clean_environment(ASKBRIDGE_URL=world.url, ASKBRIDGE_API_KEY=KEY),
        stdout=asyncio.subprocess.PIPE,
    )
    await world.people.click(await world.card(), "Edit…")
    await world.people.submit(entries={"Amount in EUR": "80"})
    assert (await example.communicate())[0] == b"Refunding 80 EUR. Changed: amount.\n"
