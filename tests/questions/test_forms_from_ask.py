"""Forms that `askbridge ask` sends, and what is kept of them."""

import asyncio
import json


async def changed_through_ask(world):
    """Run `askbridge ask` with fields and a file, and change the amount. Returns the command's task."""
    await world.with_email().start()
    (world.folder / "a.log").write_text("A line")
    flags = ["--field", "amount:number=120", "--field", "by:choice:card,voucher=card", "--attach", "a.log"]
    command = asyncio.create_task(world.command("ask", "Refund?", *flags))
    await (await world.form_on((await world.mail()).link("Accept or edit")))(**{"f.amount": "80"})
    await command
    return command


async def test_ask_prints_the_fields_values(world):
    command = await changed_through_ask(world)
    assert json.loads((await command)[1]) == {"amount": 80, "by": "card"}


async def test_the_timeline_shows_a_changed_value(world):
    await changed_through_ask(world)
    timeline = (await world.rest("GET", "/api/v1/questions/Q-1/timeline")).json()
    assert "amount: 80 (changed from 120)" in timeline["events"][-1]["summary"]


async def test_an_export_holds_a_form_with_its_file(world):
    await changed_through_ask(world)
    await world.command("export", "out")
    record = json.loads((world.folder / "out/questions.jsonl").read_text())
    assert record["fields"]["amount"] == 80
    assert record["edited"] == ["amount"]
    assert record["attachments"][0]["name"] == "a.log"


def ask_with_a_veto(world, veto="reject"):
    flags = ["--field", "amount:number", "-o", "Refund", "-o", "Reject", "--veto"]
    return asyncio.create_task(world.command("ask", "Refund?", *flags, veto))


async def test_ask_fails_when_a_veto_comes_in_place_of_the_fields(world):
    await world.with_slack().start()
    command = ask_with_a_veto(world)
    await world.people.click(await world.card(), "Reject")
    assert (await command)[:2] == (1, "Reject\n")


async def test_ask_fails_when_own_words_come_in_place_of_the_fields(world):
    await world.with_slack().start()
    command = ask_with_a_veto(world)
    await world.people.reply(await world.card(), "No, do not")
    await world.people.click(await world.private_note(), "Send as the answer")
    code, printed, errors = await command
    assert code == 1
    assert printed == "No, do not\n"
    assert "no values for its fields" in errors


async def test_ask_refuses_a_veto_that_names_no_option(world):
    await world.with_slack().start()
    assert "--veto must name one of the options" in (await ask_with_a_veto(world, "No"))[2]
