"""What someone writes or deletes in Slack after they have voted, or have allowed a call."""

import asyncio

import pytest

from bridge.questions.replies import answering, retractions
from channels.slack import channel
from channels.values import Sender
from storage.engine.database import StorageError
from storage.engine.prepared import Prepared
from tests.approvals.test_approvals import NPM_TEST, approve, grant
from tests.fakes import slack_rules as rules
from tests.fakes.slack import ANA, BEN, BOT_USER
from tests.questions import teams
from tests.world import eventually

PAIR = """
people.ana.slack = "UANA"
people.ben.slack = "UBEN"
routes.default = {ask = ["ana", "ben"], slack_channel = "C1", quorum = 2}
"""
AGAINST = [
    *("Stop, the migration is broken", "I take my approval back", "wait, is it reversible?", "scratch that", "nvm"),
    *("please disregard", "misclick, sorry", "NOOO", "one sec", "ok, tests are failing", "let's do this tomorrow"),
    *("-1", f"<@{BOT_USER}> -1", "7", ":x:", "👎", "ok 🛑", f"<@{BOT_USER}> :no_entry:", f"<@{BEN}> don't approve"),
    *(f"<@{BEN}> -1", f"<@{BEN}> tests are red", "<!here> prod is down", "needs one more fix", "looks good?", "ok..."),
    *(
        "approved, but only after the backup",
        "done :red_circle:",
        "CI is green?",
        "tests are not green",
        "one more thing",
    ),
]
HARMLESS = [
    *("thanks", "looks good", "ship it", "no problem", "no concerns from me", "+1", ":+1:", ":eyes:"),
    *("Ben, it is your turn", f"<@{BEN}> can you take a look?"),
    *("done", "Approved, needs one more", "LGTM, thanks for the quick fix", "checked the diff, all good"),
    *("ship it :rocket:", "need a second approver", "anyone else?", f"<@{BEN}> no rush", "Looks good to me!"),
    *("thanks Ben!", "approved from my side", "I approved", "CI is green, good to go", "tests passed", "np", "bump"),
    *("any takers?", "<!here> one more please", "nice work!", "good morning"),
]


async def with_anas_vote(world):
    await teams.start(world, PAIR)
    await approve(world, callId="one")
    card = await world.card()
    await world.people.click(card, "Allow")
    return card


async def decision(world):
    return (await approve(world, callId="one"))["decision"]


async def test_a_voters_talk_withdraws_the_vote_unless_it_is_plainly_harmless(world):
    card = await with_anas_vote(world)
    withdrawing = []
    for said in (*AGAINST, *HARMLESS):
        await world.people.reply(card, said)
        if not (await approve(world, callId="one"))["votes"]:
            withdrawing.append(said)
            await world.people.click(card, "Allow")
    assert withdrawing == AGAINST
    await eventually(lambda: sum("no longer counts" in note["text"] for note in world.slack.private) == len(AGAINST))


@pytest.mark.parametrize(
    ("said", "status"),
    [
        ("Stop, don’t deploy this, the migration is broken", "pending"),
        ("I take my approval back", "pending"),
        ("wait, is the migration reversible?", "pending"),
        ("scratch that", "pending"),
        ("Ben, it is your turn", "answered"),
        ("looks good", "answered"),
    ],
)
async def test_it_is_the_same_for_a_question(world, said, status):
    await teams.start(world, PAIR)
    asked, card = await world.ask(), await world.card()
    await world.people.click(card, "Production")
    await world.people.reply(card, said)
    await world.settle()
    assert any("no longer counts" in note["text"] for note in world.slack.private) == (status == "pending")
    await world.people.click(card, "Production", BEN)
    result = await world.read(asked)
    assert (result["status"], result["comments"]) == (status, [])


async def test_an_option_that_a_yes_would_pick_is_named_in_the_note(world):
    await teams.start(world, PAIR)
    await world.ask()
    card = await world.card()
    await world.people.click(card, "Staging")
    await world.people.reply(card, "prod")
    (note,) = await eventually(lambda: [each for each in world.slack.private if "no longer counts" in each["text"]])
    assert "Did you mean Production?" in rules.shown(note)


@pytest.mark.parametrize(("said", "decided"), [("stop", "deny"), ("2", "deny"), (":x:", "deny"), ("ship it", "allow")])
async def test_it_takes_back_an_allow_that_no_call_has_taken(world, said, decided):
    card = await with_anas_vote(world)
    await world.people.click(card, "Allow", BEN)
    await world.people.reply(card, said)
    assert await decision(world) == decided


@pytest.mark.parametrize(
    ("said", "decided"), [("stop", "pending"), ("No more of these!", "pending"), ("going to lunch", "allow")]
)
async def test_an_objection_by_its_giver_ends_a_grant(world, said, decided):
    await world.with_slack().start()
    await grant(world)
    await world.people.reply(await world.card(), said)
    assert (await approve(world, NPM_TEST))["decision"] == decided


async def test_a_stop_from_while_the_server_was_away_is_read_before_it_serves_a_call(world, monkeypatch):
    monkeypatch.setattr(channel, "START_SECONDS", 30)
    card = await with_anas_vote(world)
    await world.people.click(card, "Allow", BEN)
    await world.settle()
    await world.stop()
    world.people.write(card, "stop")
    slow_read = asyncio.Event()
    world.slack.fail("conversations.replies", slow_read, slow_read)
    asyncio.get_running_loop().call_later(1, slow_read.set)
    await world.restart()
    assert await decision(world) == "deny"


async def test_talk_from_before_a_vote_takes_nothing_back(world):
    card = await with_anas_vote(world)
    doubt = world.people.write(card, "one sec", BEN)
    await asyncio.sleep(0.01)
    await world.people.click(card, "Allow", BEN)
    await world.people.event(doubt)
    assert await decision(world) == "allow"


async def test_whoever_writes_too_late_is_told_that_the_call_was_allowed(world):
    card = await with_anas_vote(world)
    await world.people.click(card, "Allow", BEN)
    assert await decision(world) == "allow"
    await world.people.reply(card, "stop")
    await told(world, "its call may have run")
    await world.rest("POST", "/api/v1/approvals/Q-1/report", json={"outcome": "ran"})
    await world.people.reply(card, "stop!")
    await told(world, "Q-1 has closed. Answered by ben")


async def restarted_with_a_stop_unread(world):
    """Give the card, and the event that lets Slack answer the server's first read of its thread."""
    card = await with_anas_vote(world)
    await world.settle()
    await world.stop()
    world.people.write(card, "stop")
    slow_read = asyncio.Event()
    world.slack.fail("conversations.replies", slow_read)
    await world.restart()
    await eventually(lambda: not world.slack.faults["conversations.replies"])
    return card, slow_read


@pytest.mark.parametrize("typed", [False, True])
async def test_a_stop_from_while_the_server_was_away_is_read_before_the_last_vote(world, typed):
    card, slow_read = await restarted_with_a_stop_unread(world)
    await (world.people.reply(card, "1", BEN) if typed else world.people.click(card, "Allow", BEN))
    result = await approve(world, callId="one")
    slow_read.set()
    assert (result["decision"], [vote["by"] for vote in result["votes"]]) == ("pending", ["ben"])


async def test_while_a_thread_cannot_be_read_a_vote_is_refused_and_a_veto_is_not(world):
    card, slow_read = await restarted_with_a_stop_unread(world)
    world.slack.fail("conversations.replies", slow_read)
    await world.people.click(card, "Allow", BEN)
    await eventually(lambda: any("your vote was not taken" in rules.shown(note) for note in world.slack.private))
    assert await decision(world) == "pending"
    await world.people.click(card, "Deny", BEN)
    assert await decision(world) == "deny"
    slow_read.set()


DIRECT_PAIR = PAIR.replace('slack_channel = "C1", ', "")


async def with_anas_typed_vote(world, team=PAIR, where="C1"):
    await teams.start(world, team)
    await approve(world, callId="one")
    card = await world.card(channel=where)
    vote = world.people.write(card, "allow")
    await world.people.event(vote)
    assert await voters(world) == ["ana"]
    return card, vote


async def voters(world):
    return [vote["by"] for vote in (await approve(world, callId="one"))["votes"]]


async def told(world, words):
    await eventually(lambda: any(words in rules.shown(note) for note in world.slack.private))


@pytest.mark.parametrize(("team", "where"), [(PAIR, "C1"), (DIRECT_PAIR, "DUANA")])
@pytest.mark.parametrize("now", [None, ":eyes:", "."])
async def test_a_typed_vote_goes_with_its_message(world, team, where, now):
    _, vote = await with_anas_typed_vote(world, team, where)
    await world.people.event(world.people.edit(vote, now) if now else world.people.delete(vote))
    assert await voters(world) == []
    await told(world, "no longer counts")


async def test_a_typed_allow_that_no_call_has_taken_goes_with_its_message(world):
    card, vote = await with_anas_typed_vote(world)
    await world.people.click(card, "Allow", BEN)
    await world.people.event(world.people.delete(vote))
    assert await decision(world) == "deny"
    await told(world, "The Allow of Q-1 is taken back")


async def test_a_deletion_that_is_heard_late_or_twice_leaves_a_newer_vote(world):
    card, vote = await with_anas_typed_vote(world)
    deletion = world.people.delete(vote)
    await asyncio.sleep(0.01)
    await world.people.click(card, "Allow")
    for retry in (0, 1):
        await world.people.event(deletion, retry)
    assert await voters(world) == ["ana"]


@pytest.mark.parametrize("said", ["1", "thanks", ":eyes:"])
async def test_tidying_another_message_away_leaves_the_vote(world, said):
    await teams.start(world, PAIR)
    asked, card = await world.ask(), await world.card()
    earlier = world.people.write(card, said)
    await world.people.event(earlier)
    await world.people.reply(card, "2")
    await world.people.event(world.people.delete(earlier))
    assert [vote["value"] for vote in (await world.read(asked))["votes"]] == ["production"]


async def test_a_deletion_that_could_not_be_stored_still_withdraws_the_vote(world, monkeypatch):
    card, vote = await with_anas_typed_vote(world)

    def fail(*_):
        raise StorageError("The database is away.")

    with monkeypatch.context() as patch:
        patch.setattr(answering, "apply_reply", fail)
        with pytest.raises(TimeoutError):  # it is not acknowledged
            await world.people.event(world.people.delete(vote))
    await world.people.click(card, "Allow", BEN)
    assert await voters(world) == ["ben"]


async def write_directly(world, text, user=ANA):
    conversation = world.slack.conversations_open(user)["channel"]["id"]
    message = world.slack.add_message(conversation, user=user, text=text, ts=f"{world.clock():.6f}")
    await world.people.event(message)
    return message


@pytest.mark.usefixtures("each_database")
@pytest.mark.parametrize(("team", "where"), [(PAIR, "C1"), (DIRECT_PAIR, "DUANA")])
async def test_an_objection_outside_the_thread_withdraws_a_vote_that_was_just_given(world, team, where):
    await with_anas_typed_vote(world, team, where)
    await write_directly(world, "no wait, stop")
    assert await voters(world) == []
    await told(world, "Your vote on Q-1 no longer counts")
    assert not any("undid nothing" in rules.shown(note) for note in world.slack.private)


async def test_an_objection_outside_the_thread_takes_back_an_allow_and_ends_a_grant(world):
    await world.with_slack().start()
    await grant(world)
    await approve(world, callId="one", tool="Deploy")
    await world.people.click(await world.card(1), "Allow")
    await write_directly(world, "STOP")
    assert (await approve(world, callId="one", tool="Deploy"))["decision"] == "deny"
    assert (await approve(world, NPM_TEST))["decision"] == "pending"


async def test_an_objection_outside_the_thread_costs_nothing_for_the_choices_of_others(world, monkeypatch):
    """It runs alone, so every other write waits for each of its statements."""
    await with_anas_vote(world)
    used, run = [], Prepared.run
    monkeypatch.setattr(Prepared, "run", lambda self, conn, values: used.append(conn) or run(self, conn, values))

    def counted(tx):
        used.clear()
        retractions.object_to_recent(tx, Sender("slack", ANA), "stop")
        return used.count(tx.conn)

    await world.bridge.core.write(counted)
    assert await voters(world) == []
    costs = [await world.bridge.core.write(counted)]
    for number in range(1, 6):
        await world.ask(question=f"Ship {number}?")
        await world.people.click(await world.card(number), "Staging", BEN)
    await world.settle()
    costs.append(await world.bridge.core.write(counted))
    assert costs[0] == costs[1]


@pytest.mark.parametrize("said", ["please remove my vote", "unapprove", "I misclicked"])
async def test_asking_outside_the_thread_to_undo_a_vote_undoes_it(world, said):
    await with_anas_vote(world)
    await asyncio.sleep(0.01)
    await write_directly(world, said)
    assert await voters(world) == []


@pytest.mark.parametrize(("said", "left"), [("stop q-1, do not deploy", []), ("stop Q-11", ["ana"])])
async def test_an_objection_that_names_a_question_undoes_an_older_choice_too(world, said, left):
    await with_anas_vote(world)
    await world.pass_time(3_000)
    await write_directly(world, said)
    assert await voters(world) == left


@pytest.mark.parametrize(("command", "left"), [("stop", []), ("stop Q-1", []), ("resume", ["ana"])])
async def test_the_command_stop_is_an_objection_if_it_stops_no_session(world, command, left):
    await with_anas_vote(world)
    shown = rules.shown(await world.people.command(command))
    assert await voters(world) == left
    assert ("no longer counts" in shown, "nothing was changed" in shown) == (not left, bool(left))


async def test_the_note_about_many_undone_votes_counts_those_that_it_leaves_out(world, monkeypatch):
    monkeypatch.setattr(retractions, "MOST_LISTED", 1)
    await with_anas_vote(world)
    for number in (1, 2):
        await world.ask(question=f"Ship {number}?")
        await world.people.click(await world.card(number), "Staging")
    await write_directly(world, "stop")
    await told(world, "Your choices on 2 more questions were undone too")


async def test_a_voter_who_only_agrees_again_is_not_asked_what_they_mean(world):
    card, _ = await with_anas_typed_vote(world, DIRECT_PAIR, "DUANA")
    await world.people.reply(card, "looks good")
    await told(world, "Your vote on Q-1 is counted already")
    assert await voters(world) == ["ana"]


@pytest.mark.parametrize(
    ("said", "user", "seconds"),
    [("2", ANA, 0), ("no problem", ANA, 0), ("no worries, thanks", ANA, 0), ("stop", BEN, 0), ("stop", ANA, 301)],
)
async def test_other_words_outside_the_thread_change_nothing_and_their_writer_is_told(world, said, user, seconds):
    await with_anas_typed_vote(world)
    await world.pass_time(seconds)
    await write_directly(world, said, user)
    await told(world, "it undid nothing")
    assert await voters(world) == ["ana"]
    assert await world.events("refused") == []


@pytest.mark.usefixtures("each_database")
@pytest.mark.parametrize(
    ("how", "decided"), [("stop", "deny"), ("deleted", "deny"), ("directly", "deny"), ("going to lunch", "allow")]
)
async def test_an_unsent_objection_stops_a_call_that_holds_its_allow(world, how, decided):
    card, vote = await with_anas_typed_vote(world)
    await world.people.click(card, "Allow", BEN)
    assert await decision(world) == "allow"
    if how == "deleted":
        await world.people.event(world.people.delete(vote))
    elif how == "directly":
        await write_directly(world, "stop")
    else:
        await world.people.reply(card, how)
    assert await decision(world) == decided
    rechecked = (await world.rest("POST", "/api/v1/approvals/Q-1/recheck", json={"callId": "one"})).json()
    assert (rechecked["decision"], rechecked["comments"]) == (decided, [])


ALONE = PAIR.replace(", quorum = 2", "")


async def with_a_card(world, team, where="C1"):
    await teams.start(world, team)
    await approve(world, callId="one")
    return await world.card(channel=where)


async def test_a_stop_that_is_read_together_with_the_allow_before_it_takes_it_back(world, monkeypatch):
    monkeypatch.setattr(channel, "START_SECONDS", 30)
    card = await with_a_card(world, ALONE)
    await world.settle()
    await world.stop()
    for said in ("allow", "stop"):
        world.people.write(card, said)
        await asyncio.sleep(0.01)
    await world.restart()
    await told(world, "The Allow of Q-1 is taken back")
    assert await decision(world) == "deny"


@pytest.mark.parametrize(
    ("team", "where", "said"),
    [
        (PAIR, "C1", "the migration is not ready"),
        (ALONE, "C1", f"<@{BOT_USER}> stop"),
        (DIRECT_PAIR, "DUANA", "stop"),
        (ALONE, "C1", None),
    ],
)
async def test_a_choice_that_is_heard_after_a_newer_objection_is_not_taken(world, team, where, said):
    card = await with_a_card(world, team, where)
    late = world.people.write(card, "allow")
    await asyncio.sleep(0.01)
    await (world.people.reply(card, said) if said else write_directly(world, "stop"))
    await world.people.event(late)
    result = await approve(world, callId="one")
    assert (result["decision"], result["votes"]) == ("pending", [])
    await told(world, "If it stands, choose again")
    await world.people.click(card, "Allow")
    result = await approve(world, callId="one")
    assert result["decision"] == "allow" or result["votes"]


@pytest.mark.parametrize(("chosen", "said", "decided"), [("allow", "looks good", "allow"), ("deny", "stop", "deny")])
async def test_a_late_choice_is_taken_if_the_newer_words_agree(world, chosen, said, decided):
    card = await with_a_card(world, ALONE)
    late = world.people.write(card, chosen)
    await asyncio.sleep(0.01)
    await world.people.reply(card, said)
    await world.people.event(late)
    assert await decision(world) == decided


@pytest.mark.usefixtures("each_database")
@pytest.mark.parametrize("team", [PAIR, ALONE])
async def test_a_stop_outside_the_thread_holds_against_a_click_that_comes_with_it(world, team):
    card = await with_a_card(world, team)
    click = world.people.click_payload(card, "Allow")
    await asyncio.gather(world.people.deliver("interactive", click), write_directly(world, "stop"))
    if team == PAIR:
        await world.people.click(card, "Allow", BEN)
    assert await decision(world) != "allow"


@pytest.mark.parametrize(("said", "left"), [(f"<@{BOT_USER}> stop", []), ("stop", ["ana"])])
async def test_in_a_channel_words_outside_the_thread_count_if_they_mention_the_bot(world, said, left):
    await with_anas_vote(world)
    await asyncio.sleep(0.01)
    await world.people.event(world.slack.add_message("C1", user=ANA, text=said))
    assert await voters(world) == left


async def test_a_direct_message_that_is_edited_into_an_objection_counts_once(world):
    card = await with_anas_vote(world)
    edit = world.people.edit(await write_directly(world, "go"), "stop")
    await world.people.event(edit)
    assert await voters(world) == []
    await world.people.click(card, "Allow")
    await world.people.event(edit, retry=1)
    await world.settle()
    assert await voters(world) == ["ana"]
    assert sum("undid nothing" in rules.shown(note) for note in world.slack.private) == 1  # for "go"


async def test_a_vote_that_was_edited_away_while_the_server_was_away_is_withdrawn(world):
    _, vote = await with_anas_typed_vote(world)
    await world.settle()
    await world.stop()
    world.people.edit(vote, ":eyes:")
    await world.restart()
    await told(world, "Your vote on Q-1 no longer counts")
    assert await voters(world) == []


async def test_a_vote_stays_if_its_message_still_picks_it_or_a_click_has_repeated_it(world):
    card, vote = await with_anas_typed_vote(world)
    await world.people.event(world.people.edit(vote, "1"))
    assert await voters(world) == ["ana"]
    await world.people.click(card, "Allow")
    await world.people.event(world.people.delete(vote))
    assert await voters(world) == ["ana"]


@pytest.mark.parametrize("now", [None, "1"])
async def test_a_typed_grant_goes_with_its_message(world, now):
    await world.with_slack().start()
    await approve(world, NPM_TEST)
    typed = world.people.write(await world.card(), "3")
    await world.people.event(typed)
    assert [(await approve(world, NPM_TEST))["decision"] for _ in range(2)] == ["allow", "allow"]
    await world.people.event(world.people.edit(typed, now) if now else world.people.delete(typed))
    assert (await approve(world, NPM_TEST))["decision"] == "pending"


async def test_a_vote_goes_with_its_word_confirm(world):
    await teams.start(world, PAIR)
    asked, card = await world.ask(irreversible=True), await world.card()
    vote = world.people.write(card, "2 confirm")
    await world.people.event(vote)
    assert (await world.read(asked))["votes"]
    await world.people.event(world.people.edit(vote, "2"))
    assert (await world.read(asked))["votes"] == []


async def test_whoever_narrows_an_answer_by_an_edit_is_told_that_it_stands(world):
    await teams.start(world, ALONE)
    await world.ask(multiple=True)
    answer = world.people.write(await world.card(), "1, 2")
    await world.people.event(answer)
    await world.people.event(world.people.edit(answer, "1"))
    await told(world, "Q-1 is already closed, so nothing was changed")
