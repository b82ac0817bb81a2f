"""What every channel must do. The third one is added as a new one would be: by its own file, and one line."""

import re
from pathlib import Path

import pytest

import channels
from bridge.cli.serve import summary
from bridge.delivery.channel_host import CoreChannelHost
from channels.values import Choose, Reply, Sender
from tests.fakes import slack as fake
from tests.fakes import slack_rules as rules
from tests.world import ANA_MAIL, BEN_MAIL, eventually

ROOT = Path(__file__).parents[2]
TEAM = f"""
[people.ana]
slack = "{fake.ANA}"
email = "{ANA_MAIL}"
memory = "ana-in-chat"
[people.ben]
slack = "{fake.BEN}"
email = "{BEN_MAIL}"
memory = "ben-in-chat"
[routes.default]
ask = ["ana", "ben"]
"""


class Slack:
    name, place = "slack", "in Slack"

    def __init__(self, world):
        self.world = world.with_slack(slack_channel=None, slack_approvers=None)

    async def _card(self, person):
        return await self.world.card(channel=f"DU{person.upper()}")

    async def shown(self, person):
        return rules.shown(await self._card(person))

    async def choose(self, person, label):
        await self.world.people.click(await self._card(person), label, f"U{person.upper()}")

    async def outcome(self, person):
        return await self.world.settled(await self._card(person))


class Email:
    name, place = "email", "by email"

    def __init__(self, world):
        self.world = world.with_email(email_to=None)

    async def shown(self, person):
        return (await self.world.mail(to=f"{person}@example.test")).text

    async def choose(self, person, label):
        await self.world.press((await self.world.mail(to=f"{person}@example.test")).link(label))

    async def outcome(self, person):
        return (await self.world.mail(1, to=f"{person}@example.test")).text


class Memory:
    name, place = "memory", "in the chat"

    def __init__(self, world):
        self.world = world.set(memory_on="true")

    async def _card(self, person):
        cards = self.world.bridge.channels["memory"].cards
        return await eventually(lambda: next((c for c in cards.values() if c.address == f"{person}-in-chat"), None))

    async def shown(self, person):
        return (await self._card(person)).prompt.question

    async def choose(self, person, label, nickname=None):
        card = await self._card(person)
        position = [option.label for option in card.prompt.options].index(label)
        return await self.world.bridge.channels["memory"].press(card.prompt, nickname or card.address, position)

    async def outcome(self, person):
        await self.world.settle()
        return (await self._card(person)).prompt.outcome.text


EVERY = [Slack, Email, Memory]


@pytest.fixture(autouse=True)
def _three_channels(monkeypatch, world):
    monkeypatch.setitem(channels.CHANNELS, "memory", "examples.memory_channel:MemorySetup")
    (world.folder / "team.toml").write_text(TEAM)
    world.set(team_file=world.folder / "team.toml")


async def answered_by_ana(world, channel):
    """Ask both people, and return the held call's result once Ana has chosen."""
    await world.start()
    call = await world.held(world.ask(channel="form"))
    for person in ("ana", "ben"):
        assert "Where should release 2.4 go?" in await channel.shown(person)
    await channel.choose("ana", "Production")
    return await call


@pytest.mark.parametrize("kind", EVERY)
async def test_a_choice_returns_to_the_agent(world, kind):
    channel = kind(world)
    result = await answered_by_ana(world, channel)
    assert [result["answer"][field] for field in ("value", "by", "via")] == ["production", "ana", channel.name]
    assert {(each["channel"], each["state"]) for each in result["deliveries"]} == {(channel.name, "sent")}


@pytest.mark.parametrize("kind", EVERY)
async def test_an_answer_settles_the_other_persons_card(world, kind):
    channel = kind(world)
    await answered_by_ana(world, channel)
    assert "Production" in await channel.outcome("ben")


@pytest.mark.parametrize("kind", EVERY)
async def test_the_timeline_says_where_the_answer_was_given(world, kind):
    channel = kind(world)
    await answered_by_ana(world, channel)
    timeline = (await world.rest("GET", "/api/v1/questions/Q-1/timeline")).json()
    assert timeline["events"][-1]["summary"] == f"Answered by ana {channel.place}: Production"


@pytest.mark.parametrize("kind", EVERY)
async def test_a_person_counts_once_in_a_quorum_on_however_many_channels(world, kind):
    every = {each: each(world) for each in EVERY}
    await world.start()
    asked = await world.ask(quorum=2)
    for channel in [*every.values(), every[kind]]:
        await channel.choose("ana", "Staging")
    result = await world.read(asked)
    assert result["status"] == "pending"
    assert [(vote["by"], vote["via"]) for vote in result["votes"]] == [("ana", kind.name)]
    await every[kind].choose("ben", "Staging")
    assert (await world.read(asked))["answer"]["value"] == "staging"


@pytest.mark.parametrize("kind", EVERY)
async def test_a_default_applies_once_the_channel_has_been_heard(world, kind):
    channel = kind(world)
    await world.start()
    asked = await world.ask(expiresInSeconds=60, defaultOption="staging")
    await channel.shown("ben")
    await world.pass_time(61)
    assert (await world.read(asked, hold=20))["answer"]["via"] == "default"
    assert "Staging" in await channel.outcome("ben")


async def test_an_address_counts_only_on_its_own_channel(world):
    channel = Memory(world)
    await world.start()
    await world.ask()
    for nickname in ("ana", fake.ANA, ANA_MAIL):
        assert (await channel.choose("ana", "Staging", nickname)).kind == "refused"


async def test_a_new_channel_brings_its_settings(world):
    await world.start(team_file=None, memory_on="true", memory_to="kim")
    assert "went to the chat (kim)" in (await world.ask())["next"]


async def test_a_new_channel_brings_its_line_of_the_start_up_text(world):
    await world.start(team_file=None, memory_on="true", memory_to="kim")
    assert re.search(r"Email +off\n +Chat +in memory", "\n".join(summary(world.bridge)))


async def test_only_the_commands_name_a_channel():
    sources = [path for path in (ROOT / "bridge").rglob("*.py") if path.parent.name != "cli"]
    naming = [path.name for path in sources if re.search(r'== "(slack|email)"|\.(slack|email)\b', path.read_text())]
    assert len(sources) > 50
    assert naming == []


async def test_a_sender_on_a_channel_that_is_not_registered_is_nobody(world):
    Memory(world)
    await world.start()
    reply = Reply((await world.ask())["questionId"], Sender("misspelled", "ana"), Choose((0,)))
    assert (await CoreChannelHost(world.core, print).submit(reply)).kind == "refused"
