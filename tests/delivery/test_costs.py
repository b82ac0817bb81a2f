"""Work grows no faster than the job. These count work, and `benchmarks.bounds` measures time and memory."""

import asyncio

import pytest

from bridge.cli import grants as command
from bridge.cli.support.local_admin import OnDatabase
from bridge.questions import files
from storage.engine.prepared import Prepared
from tests.approvals.test_approvals import NPM_TEST, approve
from tests.fakes.slack import TEAM
from tests.questions.test_files import upload
from tests.world import KEY, World, eventually


async def start_wide(world, people):
    lines = [f'people.p{n} = {{slack = "UP{n}", email = "p{n}@example.test"}}' for n in range(people)]
    lines.append(f'routes.default = {{ask = {[f"p{n}" for n in range(people)]}, quorum = 3, remind_every = "1h"}}')
    (world.folder / "team.toml").write_text("\n".join(lines))
    world.slack.users |= {f"UP{n}": {"id": f"UP{n}", "name": f"p{n}", "team_id": TEAM} for n in range(people)}
    world.with_slack(slack_channel=None, slack_approvers=None).with_email(email_to=None)
    return await world.start(team_file=world.folder / "team.toml")


@pytest.mark.slow
async def test_each_step_reads_as_many_rows_for_each_person_however_many_there_are(tmp_path, monkeypatch):
    rows, run = [0], Prepared.run

    def counting(self, *arguments):
        found = run(self, *arguments)
        rows[0] += sum("address" in row or "question" in row for row in found)  # deliveries and questions
        return found

    async def costs(people):
        (tmp_path / str(people)).mkdir()
        async with World(tmp_path / str(people)) as world:
            await start_wide(world, people)
            steps = {
                "ask": world.ask,
                "remind": lambda: world.pass_time(3_601),
                "vote": lambda: world.people.click(world.slack.cards("DUP0")[0], "Staging", "UP0"),
            }
            counted = {}
            for name, step in steps.items():
                rows[0] = 0
                await step()
                await world.settle()
                counted[name] = rows[0]
            assert len(world.smtp.mails) == 2 * people
            return counted

    monkeypatch.setattr(Prepared, "run", counting)
    monkeypatch.setattr("channels.email.channel.STALE_SECONDS", -1)  # every mail is drawn twice, not only a late one
    few = await costs(8)
    many = await costs(80)
    assert {name: ratio for name in few if (ratio := many[name] / few[name]) > 12} == {}


async def test_few_copies_of_a_large_file_are_in_memory_at_a_time(world, monkeypatch):
    await start_wide(world, 6)
    under_way, most = {"send": 0, "upload": 0}, {"send": 0, "upload": 0}

    def count(channel, name):
        method = getattr(world.bridge.channels[channel], name)

        async def counted(*arguments):
            under_way[name] += 1
            most[name] = max(most[name], under_way[name])
            try:
                return await method(*arguments)
            finally:
                under_way[name] -= 1

        monkeypatch.setattr(world.bridge.channels[channel], name, counted)

    count("email", "send")
    count("slack", "upload")
    await world.ask(attachments=[(await upload(world, "log.txt", b"x" * 1_100_000))["id"]])
    await world.settle()
    assert len(world.smtp.mails) == 6
    assert most["send"] == 1
    assert (1 <= most["upload"] <= 2) is True


async def test_an_upload_past_the_quota_is_refused_before_it_is_read(world):
    await world.start(file_quota_mb=1)
    stored = await upload(world, content=b"x" * 900_000)
    assert await upload(world, content=b"x" * 900_000) == stored
    reader, writer = await asyncio.open_connection("127.0.0.1", int(world.env["ASKBRIDGE_PORT"]))
    head = f"POST /api/v1/files?name=b HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {KEY}\r\nContent-Length: 900000"
    writer.write(f"{head}\r\n\r\n".encode())
    assert b" 429 " in await reader.readline()
    writer.close()


async def test_uploads_are_taken_into_memory_one_at_a_time(world, monkeypatch):
    await world.start()
    steps, of, store = [], files.Upload.of, files.store
    monkeypatch.setattr(files.Upload, "of", lambda *given: steps.append("read") or of(*given))

    def store_and_note(tx, *given):
        tx.after_commit.append(lambda: steps.append("stored"))
        return store(tx, *given)

    monkeypatch.setattr(files, "store", store_and_note)
    await asyncio.gather(*(upload(world, f"{n}.txt", b"x" * 200_000) for n in range(6)))
    assert steps == ["read", "stored"] * 6


async def test_the_cap_on_sign_in_links_never_locks_anyone_out(world):
    async def ask_for_a_link():
        await world.http.post(f"{world.url}/inbox/sign-in", data={"email": "ana@example.test"})
        await world.settle()

    await world.with_email().start()
    for _ in range(48):
        await ask_for_a_link()
        world.ahead += 1_800
    assert len(world.smtp.mails) <= 13
    await ask_for_a_link()
    count, link = len(world.smtp.mails), world.smtp.mails[-1].text.split()[-1]
    assert (await world.http.post(link)).status_code == 303
    await ask_for_a_link()  # once they have signed in, they need not wait
    assert len(world.smtp.mails) == count + 1


async def give_32_grants(world):
    await world.with_slack().start()
    for nth in range(32):
        await approve(world, NPM_TEST, session=f"s{nth}")
    await eventually(lambda: len(world.slack.cards()) == 32)
    await world.settle()
    for card in world.slack.cards():
        await world.people.click(card, "Allow for this session")


@pytest.mark.usefixtures("each_database")
@pytest.mark.slow
async def test_grants_are_paged(world):
    await give_32_grants(world)
    await world.sign_in("UANA")
    pages = [(await world.http.get(f"{world.url}/inbox/grants?page={page}")).text for page in (1, 2)]
    assert [(page.count(">Revoke<"), ">Next<" in page) for page in pages] == [(30, True), (2, False)]


@pytest.mark.usefixtures("each_database")
@pytest.mark.slow
async def test_grants_are_revoked_in_batches(world, monkeypatch):
    await give_32_grants(world)
    pauses = []
    monkeypatch.setattr(command, "time", type("Clock", (), {"sleep": pauses.append}))
    assert (len(await asyncio.to_thread(command._revoke, OnDatabase(world.core), "all")), len(pauses)) == (32, 1)
    assert len(await world.events("grant_ended")) == 32
