"""What people see of sessions in Slack, and what they press."""

from dataclasses import replace

import pytest

from channels.session_values import SessionList, SessionView, Stop
from channels.slack import blocks, session_blocks, views
from channels.values import Card, Option, Outcome, Prompt, Queue
from tests.fakes import slack as fake
from tests.fakes import slack_rules as rules
from tests.sessions.hooks import act, idle, states
from tests.sessions.scenes import DONE, HUGE, MORE, PUSH, comments_of, end_turn, followed
from tests.sessions.test_outliving import run_out
from tests.world import eventually

SHOP = SessionView(
    ref="S-1",
    agent="claude-code",
    folder="/srv/shop",
    name="shop",
    host="desk",
    state="idle",
    is_followed=True,
    can_wake=True,
    is_in_touch=True,
    seen_at=0,
    may_write=True,
)
NASTY = "<!channel> @here *&`😀\u202e" * 200
HOSTILE = replace(SHOP, folder=NASTY, name=NASTY, host=NASTY)
ASKED = Prompt(
    id="1",
    ref="Q-1",
    agent="claude-code",
    question="Push?",
    options=(Option("Yes", "yes"), Option("No", "no")),
    agent_session=SHOP,
    has_session_controls=True,
)
ANSWERED = replace(ASKED, outcome=Outcome("answered", 0, "Yes", by="ana", via="slack"), has_session_controls=False)
NOTICE = replace(ASKED, options=(), outcome=Outcome("sent", 0), is_for_owner=True)


def versions(prompt):
    return list(blocks.versions(Card(id="1", address="C1", prompts=(prompt,))))


async def shown(world, card):
    await world.settle()
    return rules.shown(card)


async def home(world, user=fake.ANA):
    await world.people.event({"type": "app_home_opened", "user": user, "tab": "home"})
    return await eventually(lambda: world.slack.homes.get(user))


async def test_the_notifications_of_two_sessions_name_their_folders(world):
    await world.with_slack().start()
    for name in ("shop", "blog"):
        await (await idle(world, name, f"/srv/{name}")).ask(**PUSH)
    await world.card(1)
    texts = [card["text"] for card in world.slack.cards()]
    assert texts == ["Q-1 in shop: Push to origin main?", "Q-2 in blog: Push to origin main?"]


@pytest.mark.parametrize("prompt", [ASKED, ANSWERED, NOTICE])
def test_each_form_of_a_card_says_why_the_agent_has_not_read_it(prompt):
    prompt = replace(prompt, pickup="waking")
    for drawn in (*versions(prompt)[:2], views.reader(prompt)):
        assert rules.shown(drawn).count("being woken") == 1


def test_the_home_tab_says_that_an_answer_is_not_picked_up():
    queue = Queue(recent=(replace(ANSWERED, pickup="ended"),))
    assert "the session has ended" in rules.shown(views.home(queue))


def test_an_approval_says_once_that_it_was_picked_up():
    prompt = replace(ANSWERED, is_approval=True, pickup="read", execution_note="The agent has picked it up.")
    assert rules.shown(versions(prompt)[0]).count("picked it up") == 1


async def test_an_open_approval_says_that_its_agent_has_stopped_waiting(world):
    await world.with_slack().start()
    await idle(world)
    await run_out(world)
    assert "has stopped waiting" in rules.shown(await world.card())


@pytest.mark.parametrize(
    ("session", "hint"),
    [
        (SHOP, "Reply in the thread"),
        (replace(SHOP, state="ended"), "has ended"),
        (replace(SHOP, state="stopped", stopped_by="ben"), "is stopped"),
        (replace(SHOP, can_wake=False), "cannot be woken"),
    ],
)
def test_a_last_message_says_what_a_reply_would_do(session, hint):
    notice = replace(NOTICE, agent_session=session, has_session_controls=session.state != "ended")
    assert hint in rules.shown(versions(notice)[0])


async def test_a_last_message_shrinks_when_the_user_is_back(world):
    session = await end_turn(await followed(world), f"{DONE}\nIt took three tries.")
    card = await world.card()
    assert "ended its turn in shop (S-1) on desk" in rules.shown(card)
    await session.report("prompt")
    assert "three tries" not in await shown(world, card)
    assert rules.labels(card) == ["Read all"]


async def test_only_the_notice_says_that_an_instruction_is_queued(world):
    session = await end_turn(await followed(world))
    card = await world.card()
    await world.people.reply(card, MORE)
    assert "Queued" in await shown(world, card)
    await session.read()
    assert "Delivered" in await shown(world, card)
    assert "Queued" not in rules.shown(card) + rules.shown(await world.private_note())


async def test_a_huge_last_message_stays_text(world):
    await end_turn(await followed(world), HUGE)
    card = await world.card()
    assert "<!channel>" not in str(card)
    assert world.slack.files_in(card) == [("last-message.txt", HUGE.encode())]
    assert rules.labels(card) == ["Read all", "Stop session"]


@pytest.mark.parametrize("prompt", [ASKED, NOTICE])
def test_a_hostile_folder_stays_text_on_a_card(prompt):
    for version in versions(replace(prompt, agent_session=HOSTILE)):
        rules.check_message(version)
        assert "<!" not in str(version)


def test_hostile_sessions_fit_in_a_list():
    rules.check_message(views.session_listing("Sessions", SessionList((HOSTILE,), 1)))
    rules.check_view(session_blocks.write_form(HOSTILE))
    many = tuple(replace(HOSTILE, ref=f"S-{n}") for n in range(50))
    rules.check_message(views.session_listing("Sessions", SessionList(many, 50)))


def test_stop_has_a_row_of_its_own_behind_a_dialog():
    *_, rule, row = versions(ASKED)[0]["blocks"]
    assert (rule["type"], row["accessory"]["confirm"]["confirm"]["text"]) == ("divider", "Stop session")


async def test_a_card_goes_through_a_stop_to_resume(world):
    session = await followed(world)
    await session.ask(**PUSH)
    card = await world.card()
    await world.people.click(card, "Stop session", fake.BEN)
    assert "Stop requested by ben" in await shown(world, card)
    await session.report("refused")
    assert "Stopped by ben" in await shown(world, card)
    await world.people.click(card, "Resume")
    assert "Stopped" not in await shown(world, card)


async def test_a_stranger_cannot_stop_a_session(world):
    await (await followed(world)).ask(**PUSH)
    await world.people.click(await world.card(), "Stop session", fake.EVE)
    assert "no such session" in rules.shown(await world.private_note())
    assert await states(world) == ["waiting"]


async def test_the_home_tab_stops_a_session(world):
    await followed(world)
    await world.people.click(await home(world), "Stop session")
    await eventually(lambda: "Resume" in rules.labels(world.slack.homes[fake.ANA]))


async def test_a_colleagues_home_tab_has_nothing_of_the_owners(world):
    await end_turn(await followed(world))
    tab = await home(world, fake.BEN)
    assert (DONE in str(tab), rules.labels(tab)) == (False, ["Stop session"])


async def test_a_modal_that_is_sent_twice_writes_once(world):
    session = await followed(world)
    await world.people.click(await home(world), "Write…")
    for _ in range(2):
        await world.people.submit(MORE)
    assert await comments_of(session) == [MORE]


async def test_words_for_a_session_that_has_just_ended_are_given_back(world):
    session = await followed(world)
    await world.people.click(await home(world), "Write…")
    await session.report("quit")
    assert MORE in rules.shown((await world.people.submit(MORE))["view"])


def test_a_full_home_tab_holds_some_of_a_thousand_sessions():
    busy = replace(ASKED, context="Why.", pickup="waking", execution_note="Nothing has run.", expires_at=1)
    prompts = tuple(replace(busy, id=str(n)) for n in range(32))
    sessions = SessionList(tuple(replace(HOSTILE, ref=f"S-{n}") for n in range(10)), 1_000)
    tab = views.home(Queue(prompts, (ANSWERED,) * 5, 99), has_inbox=True, sessions=sessions)
    rules.check_view(tab)
    assert "Stop session" in rules.labels(tab)


def test_a_sign_of_life_does_not_change_the_home_tab():
    later = replace(SHOP, seen_at=600, is_in_touch=False)
    before, after = (views.home(Queue(), sessions=SessionList((each,), 1)) for each in (SHOP, later))
    assert before == after


async def test_the_command_acts_on_ones_only_session(world):
    await followed(world)
    await world.people.command("stop")
    assert await states(world) == ["stop_requested"]
    await world.people.command("Resume")
    assert await states(world) == ["idle"]


async def test_the_command_only_offers_a_colleagues_session(world):
    await followed(world)
    assert rules.labels(await world.people.command("stop", fake.BEN)) == ["Stop session"]
    assert await states(world) == ["idle"]


async def test_the_command_lets_one_choose_among_several(world):
    await followed(world)
    await idle(world, "s2", "/srv/blog", follow=True)
    await world.people.click(await world.people.command("stop"), "Stop session", nth=1)
    assert await states(world) == ["idle", "stop_requested"]


@pytest.mark.parametrize("name", ["s-2", "R&amp;D notes"])
async def test_the_command_takes_a_name(world, name):
    await followed(world)
    await idle(world, "s2", "/srv/r&d notes", follow=True)
    await world.people.command(f"stop {name}")
    assert await states(world) == ["stop_requested", "idle"]


async def test_the_command_lists_sessions(world):
    await followed(world)
    await act(world, Stop())
    listed = rules.shown(await world.people.command("sessions"))
    assert "shop (S-1) · Stop requested by ana\ndefault on desk · /srv/shop" in listed
