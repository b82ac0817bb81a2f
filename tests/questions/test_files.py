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


async def upload(world, name="shot.png", content=PNG, key=KEY):
    return (await world.rest("POST", "/api/v1/files", key, params={"name": name}, content=content)).json()


@pytest.mark.usefixtures("each_database")
async def test_files_are_attached_uploaded_and_offered_and_only_a_picture_is_shown(world, phone):
    await world.with_slack().with_email().start()
    given = [("shot.png", PNG), ("größe & co.svg", SVG)]
    ids = [(await upload(world, *file))["id"] for file in given]
    await world.ask(attachments=ids)
    card, mail = await world.card(), await world.mail()
    assert [(part.get_filename(), part.get_content()) for part in mail.message.iter_attachments()] == given
    assert (world.slack.files_in(card), f"cid:{ids[0]}" in mail.html) == (given, True)
    await phone.goto(mail.link("Staging"))
    assert await phone.locator("img").evaluate("picture => picture.naturalWidth") == 1
    svg = await world.http.get(mail.link("größe & co.svg"))
    assert (svg.content, svg.headers["content-type"]) == (SVG, "application/octet-stream")
    assert svg.headers["content-disposition"].startswith("attachment")

    await world.ask(question="Another?")
    assert (await world.http.get(f"{world.url}/a/{(await world.mail(1)).token}/files/{ids[0]}")).status_code == 404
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


async def test_limits_and_ownership(world):
    await world.start(file_quota_mb=15)
    assert "10 MB" in (await upload(world, content=b"x" * 11 * 1_024**2))["message"]
    assert (await upload(world, content=b""))["code"] == "invalid_argument"
    theirs = await upload(world, key=await world.add_key("other"))
    assert (await world.ask(attachments=[theirs["id"]]))["code"] == "not_found"
    large = [await upload(world, name, b"x" * 6 * 1_024**2) for name in "abc"]
    assert (large[2]["code"], "15 MB" in large[2]["message"]) == ("rate_limited", True)
    assert "the limit is 10 MB" in (await world.ask(attachments=[large[0]["id"], large[1]["id"]]))["message"]
    assert "too many" in (await world.ask(attachments=list("abcdef")))["message"]
    await world.call("cancel_question", questionId=(await world.ask(attachments=[large[0]["id"]]))["ref"])
    assert "id" in await upload(world, "c", b"x" * 6 * 1_024**2)


@pytest.mark.usefixtures("each_database")
async def test_the_same_file_repeats_a_call_and_files_expire_or_go_with_their_question(world):
    await world.start(retention_days=3)
    ids = [(await upload(world, content=content))["id"] for content in (PNG, PNG, SVG, b"never used")]
    assert [(await world.ask(attachments=[each], holdSeconds=0))["ref"] for each in ids[:3]] == ["Q-1", "Q-1", "Q-2"]
    await world.call("cancel_question", questionId="Q-1")

    async def kept_after(days):
        await world.pass_time(days * 86_400)
        await retention.tidy(world.core, {})
        return await world.core.read(lambda tx: [files.content(tx.conn, each) is not None for each in ids[1:]])

    assert (await kept_after(1.1), await kept_after(3)) == ([True, True, False], [False, True, False])


async def test_an_app_without_the_scope_says_where_the_file_is_and_doctor_gives_the_fix(world):
    world.slack.scopes = world.slack.scopes.replace(",files:write", "")
    await world.with_slack().start()
    asked, card = await world.ask(attachments=[(await upload(world))["id"]]), await world.card()
    assert all(f"{world.url}/inbox/q/Q-1" in rules.shown(each) for each in (card, *world.slack.thread(card)))
    assert [event["name"] for event in await world.events("upload_failed")] == ["shot.png"]
    await world.people.click(card, "Staging")
    assert (await world.read(asked))["status"] == "answered"
    code, out, _ = await world.command("doctor")
    assert (code, "without files:write" in out, "slack-manifest" in out) == (0, True, True)


@pytest.mark.parametrize("method", ["files.getUploadURLExternal", "files.completeUploadExternal"])
async def test_after_a_kill_during_the_upload_there_is_one_card_and_the_file_once(world, method):
    process, killed = await world.with_slack().spawn(), asyncio.Event()
    world.slack.fail(method, killed)  # Slack carries the call out, but only once nobody can hear of it
    await world.ask(attachments=[(await upload(world))["id"]])
    await eventually(lambda: world.slack.count(method))
    await process.end()
    killed.set()
    await world.start()
    await world.pass_time(11)
    (card,) = world.slack.cards()
    assert (world.slack.files_in(card), await world.events("upload_failed")) == ([("shot.png", PNG)], [])


async def test_a_mail_that_is_too_large_goes_without_its_files_and_a_reply_may_carry_them_back(world):
    await world.with_email(inbound_secret=SECRET).start()
    world.smtp.data_replies.append("552 message too big")
    ids = [(await upload(world, "big.log", b"x" * 200_000))["id"]]
    asked, mail = await world.ask(attachments=ids), await world.mail()
    assert (list(mail.message.iter_attachments()), "could not be attached" in mail.text) == ([], True)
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
