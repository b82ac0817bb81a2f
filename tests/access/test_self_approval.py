"""On a route with `self_approval = false`, whoever started a question cannot answer it."""

import asyncio

import mcp_types
import pytest
from askbridge_client import AsyncClient

from bridge.core import agents
from bridge.settings.environment import ConfigError
from bridge.settings.team_file import parse_team
from tests.access.teams import ANA, BEN, CTO, edit, start, text_of
from tests.approvals.test_approvals import NPM_TEST, REFUND, approve
from tests.channels.email import webhook
from tests.fakes import slack_rules as rules
from tests.fakes.mail_clients import reply_to
from tests.fakes.slack import BOT_USER
from tests.web import oauth_client
from tests.world import ANA_MAIL, BEN_MAIL, DEPLOY, credentials

slow = pytest.mark.slow

PEOPLE = """
people.ana = {slack = "UANA", email = "ana@example.test", aliases = ["ana.berg@example.test"]}
people.ben = {slack = "UBEN", email = "ben@example.test"}
people.cto = {slack = "UCTO"}
people.dev = {email = "dev@example.test"}
"""
WHY = "You started Q-1, and its route forbids self-approval"
TO_CTO = ', escalate = [{after = "1h", ask = ["cto"]}]'


def team(more="", ask='"ana", "ben"', self_approval="false"):
    return f'{PEOPLE}routes.default = {{ask = [{ask}], slack_channel = "C1", self_approval = {self_approval}{more}}}\n'


async def key_of(world, owner, text=None, **settings):
    await start(world, text or team(), **settings)
    key = await world.add_key("ci")
    await world.core.write(agents.set_owner, "ci", owner)
    return key


async def told_on_click(world, label, user=ANA):
    before = len(world.slack.private)
    await world.people.click(await world.card(channel="C1"), label, user)
    return rules.shown(await world.private_note(before))


@pytest.mark.usefixtures("each_database")
async def test_the_owners_allow_does_not_count(world):
    key = await key_of(world, "ana")
    await approve(world, key=key)
    assert WHY in await told_on_click(world, "Allow")
    assert (await approve(world, key=key))["decision"] == "pending"
    assert [event["reason"] for event in await world.events("refused")] == ["self_approval"]
    await world.people.click(await world.card(), "Allow", BEN)
    assert (await approve(world, key=key))["answer"]["by"] == "ben"


async def test_the_starter_is_named_but_not_asked(world):
    await world.ask(key=await key_of(world, "ana"))
    card = rules.shown(await world.card())
    mail = await world.mail(to=BEN_MAIL)
    assert all("started by ana" in shown for shown in (card, mail.text, mail.html))
    assert "started by ana" in (await world.http.get(mail.link("Staging"))).text
    assert "<@UBEN>" in card
    assert "<@UANA>" not in card
    assert world.smtp.to(ANA_MAIL) == []


@slow
@pytest.mark.parametrize("name", ["ANA", "UANA", "Ana.Berg@example.test"])
async def test_requested_by_bars_someone_by_any_of_their_names(world, name):
    await world.ask(key=await key_of(world, "dev"), requestedBy=name)
    assert WHY in await told_on_click(world, "Staging")
    assert "started by ana (the caller's claim), with dev's key" in rules.shown(await world.card())
    (asked,) = await world.events("asked")
    assert (asked["people"], asked["startedBy"], asked["requestedBy"]) == (["ben"], ["dev", "ana"], name)


async def test_requested_by_does_not_free_the_owner(world):
    await world.ask(key=await key_of(world, "ana"), requestedBy="dev")
    assert WHY in await told_on_click(world, "Staging")


@slow
async def test_whoever_connected_an_agent_is_its_owner(world):
    await start(world, team(), mcp_oauth="true")
    _, tokens = await oauth_client.connected(world)
    await world.ask(key=tokens["access_token"])
    assert WHY in await told_on_click(world, "Staging")


@slow
async def test_another_route_only_shows_requested_by(world):
    await start(world, team(self_approval="true"))
    asked = await world.ask(requestedBy="<!here> octocat")
    assert "<!here> octocat (the caller's claim)" in rules.shown(await world.card())
    await world.people.click(await world.card(), "Staging")
    assert (await world.read(asked))["status"] == "answered"


@slow
async def test_a_reply_from_the_starters_alias_is_refused_to_their_own_address(world):
    key = await key_of(world, "ana", inbound_secret="s")
    asked = await world.ask(key=key)
    bens = await world.mail(to=BEN_MAIL)
    for words in ("1", "2"):
        reply = reply_to(bens, words, headers={"From": "Ana.Berg@example.test"}).as_bytes()
        headers = {"Content-Type": "message/rfc822"}
        await world.http.post(f"{world.url}/inbound/email", content=reply, auth=("", "s"), headers=headers)
    told = await world.mail()
    assert WHY in told.text
    assert bens.token not in told.text
    assert len(world.smtp.to(ANA_MAIL)) == 1
    assert "came from ana, who started Q-1" in (await world.mail(1, BEN_MAIL)).text
    assert (await world.read(asked, key))["status"] == "pending"


@slow
async def test_the_starters_pick_in_the_thread_is_refused(world):
    await world.ask(key=await key_of(world, "ana"))
    await world.people.reply(await world.card(), "1")
    assert WHY in rules.shown(await world.private_note())


@slow
async def test_the_starter_is_told_before_a_dialog_opens(world):
    await world.ask(key=await key_of(world, "ana"))
    assert WHY in await told_on_click(world, "Other…")


@slow
async def test_the_inbox_tells_the_starter_why(world):
    await world.ask(key=await key_of(world, "ana"))
    csrf = await world.sign_in("ana")
    assert WHY in await text_of(world, "/inbox/q/Q-1")
    assert "You started it" in await text_of(world, "/inbox?show=others")
    posted = await world.http.post(f"{world.url}/inbox/q/Q-1", data={"csrf": csrf, "do": "choose", "choice": "0"})
    assert (posted.status_code, posted.text.count(WHY)) == (403, 1)


@slow
async def test_a_question_cannot_be_handed_to_its_starter(world):
    await world.ask(key=await key_of(world, "ana", team(ask='"ana", "ben", "cto"')))
    link = (await world.mail(to=BEN_MAIL)).link("Hand to…")
    assert 'value="ana"' not in (await world.http.get(link)).text
    assert "can be handed to: cto. ana started it" in (await (await world.form_on(link))(to="ana")).text


@slow
async def test_an_escalation_passes_the_starter_over(world):
    await world.ask(key=await key_of(world, "cto", team(TO_CTO)))
    await world.pass_time(3_601)
    assert len(world.slack.cards()) == 1
    assert WHY in await told_on_click(world, "Staging", CTO)


@slow
@pytest.mark.usefixtures("each_database")
async def test_too_few_without_the_starter_escalates_at_once(world):
    key = await key_of(world, "ana", team(f"{TO_CTO}, quorum = 2"))
    await approve(world, key=key)
    for user in (ANA, BEN, CTO):
        await world.people.click(await world.card(channel="C1"), "Allow", user)
    assert [vote["by"] for vote in (await approve(world, key=key))["votes"]] == ["ben", "cto"]
    assert [event["reason"] for event in await world.events("escalated")] == ["too_few"]


@slow
@pytest.mark.parametrize(
    ("text", "given", "told"),
    [
        (team(), {"requestedBy": "octocat"}, "'octocat', who is not in the team file"),
        (team(), {"requestedBy": "ben"}, "ana and ben started this, so nobody is left to ask"),
        (team(", quorum = 2"), {}, "quorum of 2 cannot be met by ben. The operator must add"),
        (team(TO_CTO), {"to": "ana"}, "Leave out `to`"),
        (team(TO_CTO, ask='"ana"'), {"to": "ana"}, "Leave out `to`"),
        (team(), {"requestedBy": " "}, "`requestedBy` is empty"),
    ],
)
async def test_a_call_that_nobody_could_rightly_answer_is_refused(world, text, given, told):
    key = await key_of(world, "ana", text)
    assert told in (await world.ask(key=key, **given))["message"]
    assert told in (await approve(world, key=key, **given))["message"]
    assert await world.events("asked") == []


async def test_a_key_with_no_owner_is_refused_whoever_it_names(world):
    await start(world, team())
    refusals = [await world.ask(requestedBy="ana"), await approve(world), await world.call("start_task", title="Ship")]
    assert all("keys add NAME --owner PERSON" in refusal["message"] for refusal in refusals)


@slow
async def test_a_key_whose_owner_has_left_is_refused(world):
    key = await key_of(world, "dev")
    await edit(world, team().replace('people.dev = {email = "dev@example.test"}', ""))
    assert "has no owner" in (await world.ask(key=key))["message"]


def test_a_file_whose_route_needs_everyone_is_refused(tmp_path):
    with pytest.raises(ConfigError, match=r"routes\.default\.self_approval: .* quorum of 4 can never be met"):
        parse_team(team(", quorum = 4", ask='"ana", "ben", "cto", "dev"'), tmp_path / "team.toml")


@slow
async def test_a_relay_is_refused(world):
    key = await key_of(world, "ana")
    asked = await world.ask(key=key)
    relayed = await world.call("submit_answer", key, questionId=asked["questionId"], answer="Staging")
    assert (asked["relayAllowed"], relayed["code"]) == (False, "relay_not_allowed")


@slow
async def test_a_default_is_refused(world):
    refused = await world.ask(key=await key_of(world, "ana"), defaultOption="staging", expiresInSeconds=60)
    assert "`defaultOption` is not allowed" in refused["message"]


@slow
async def test_no_form_is_shown_in_the_client(world):
    async def choose(context, params):
        return mcp_types.ElicitResult(action="accept", content={"choice": "Staging"})

    key = await key_of(world, "ana")
    async with world.client(key, elicitation_callback=choose) as client:
        result = await client.call_tool("request_input", DEPLOY | {"channel": "form", "holdSeconds": 0})
    assert result.structured_content["status"] == "pending"


@slow
async def test_a_rule_with_a_wildcard_allows_nothing(world):
    key = await key_of(world, "ana", team() + '[[rules]]\nname = "all"\ntool = "ref*"\nthen = "allow"\n')
    assert (await approve(world, key=key))["decision"] == "pending"
    assert "forbids self-approval, so only a rule that names" in rules.shown(await world.card())


SMALL_REFUNDS = """
routes.support = {ask = ["ana"]}
[[rules]]
name = "small refunds"
tool = "refund"
when.amount = {max = 200}
then = "ask"
route = "support"
"""


@slow
@pytest.mark.parametrize(
    ("text", "amount", "decision"),
    [
        (team(), "9000", "deny"),
        (team(", quorum = 2", self_approval="true"), "9000", "deny"),
        (team(), "80", "allow"),
        (team(self_approval="true"), "9000", "allow"),
    ],
    ids=["a ban", "a quorum", "still under the rule", "no safeguard"],
)
async def test_an_edit_out_of_a_rules_route_cannot_go_round_a_safeguard(world, text, amount, decision):
    key = await key_of(world, "ana", text + SMALL_REFUNDS)
    await approve(world, key=key, editable=True, callId="c")
    await world.people.click(await world.card(), "Edit…", ANA)
    await world.people.submit(entries={"amount": amount})
    assert (await approve(world, key=key, editable=True, callId="c"))["decision"] == decision


@slow
async def test_calls_that_differ_in_requested_by_share_nothing(world):
    key = await key_of(world, "dev")
    first = await approve(world, NPM_TEST, key, requestedBy="ana")
    second = await approve(world, NPM_TEST, key, requestedBy="ben")
    assert first["questionId"] != second["questionId"]
    await world.people.click(await world.card(), "Allow for this session", BEN)
    assert (await approve(world, NPM_TEST, key, requestedBy="ben"))["decision"] == "pending"
    assert (await approve(world, NPM_TEST, key, requestedBy="ben", callId="new"))["decision"] == "pending"
    assert (await approve(world, NPM_TEST, key, requestedBy="ana", callId="hers"))["decision"] == "allow"


@slow
async def test_questions_that_differ_in_requested_by_are_two(world):
    key = await key_of(world, "dev")
    assert [(await world.ask(key=key, requestedBy=name))["ref"] for name in ("ana", "ben")] == ["Q-1", "Q-2"]


@slow
async def test_an_empty_requested_by_is_no_repeat_of_a_call_with_none(world):
    key = await key_of(world, "dev")
    await world.ask(key=key)
    assert "`requestedBy` is empty" in (await world.ask(key=key, requestedBy=""))["message"]


@slow
async def test_a_grant_covers_no_call_that_its_giver_has_started(world):
    key = await key_of(world, "ben")
    await approve(world, NPM_TEST, key, callId="bens")
    await world.card()
    await world.core.write(agents.set_owner, "ci", "dev")
    await approve(world, NPM_TEST, key, callId="devs")
    await world.people.click(await world.card(1), "Allow for this session", BEN)
    decisions = [(await approve(world, NPM_TEST, key, callId=call))["decision"] for call in ("devs", "bens")]
    assert decisions == ["allow", "pending"]


@slow
async def test_the_starter_can_take_an_allow_back(world):
    key = await key_of(world, "ana")
    await approve(world, key=key, callId="c")
    await world.people.click(await world.card(), "Allow", BEN)
    await world.settle()
    await world.people.click(await world.card(), "Take back", ANA)
    assert (await approve(world, key=key, callId="c"))["decision"] == "deny"


@slow
async def test_a_new_ban_ends_the_grants(world):
    key = await key_of(world, "ana", team(self_approval="true"))
    await approve(world, NPM_TEST, key, callId="first")
    await world.people.click(await world.card(), "Allow for this session")
    await edit(world, team())
    assert (await approve(world, NPM_TEST, key, callId="second"))["decision"] == "pending"
    assert [event["reason"] for event in await world.events("grant_ended")] == ["route_changed"]


@slow
@pytest.mark.usefixtures("each_database")
async def test_a_new_ban_withdraws_the_starters_vote(world):
    terms = {"more": ", quorum = 2", "ask": '"ana", "ben", "cto"'}
    key = await key_of(world, "ana", team(**terms, self_approval="true"))
    await approve(world, key=key)
    await world.people.click(await world.card(), "Allow")
    await edit(world, team(**terms))
    await world.people.click(await world.card(), "Allow", BEN)
    assert [vote["by"] for vote in (await approve(world, key=key))["votes"]] == ["ben"]
    assert WHY in (await world.press((await world.mail()).link("Allow"))).text


@slow
async def test_a_new_ban_takes_the_default_away(world):
    key = await key_of(world, "ana", team(self_approval="true"))
    asked = await world.ask(key=key, defaultOption="staging", expiresInSeconds=60)
    await edit(world, team())
    await world.pass_time(61)
    assert (await world.read(asked, key, hold=20))["status"] == "expired"


@slow
async def test_a_new_ban_asks_the_escalation_that_came_with_it(world):
    key = await key_of(world, "ana", team(ask='"ana"', self_approval="true"))
    asked = await world.ask(key=key)
    await edit(world, team(TO_CTO, ask='"ana"'))
    await world.people.click(await world.card(), "Staging", CTO)
    assert (await world.read(asked, key))["status"] == "answered"


@slow
async def test_a_new_ban_withdraws_what_a_key_with_no_owner_has_asked(world):
    await start(world, team(self_approval="true"))
    asked = await world.ask()
    await edit(world, team())
    assert "has no owner" in (await world.read(asked))["next"]


@slow
async def test_the_ban_follows_a_rename(world):
    await world.ask(key=await key_of(world, "ana"))
    await edit(world, team(ask='"anna", "ben"').replace("people.ana", "people.anna"))
    assert WHY in await told_on_click(world, "Staging")
    await world.sign_in("ben")
    assert "started by anna" in await text_of(world, "/inbox")


@slow
async def test_the_ban_outlasts_a_removal_from_the_team(world):
    await world.ask(key=await key_of(world, "ana"))
    without = "\n".join(line for line in team(ask='"ben"').splitlines() if not line.startswith("people.ana"))
    await edit(world, without)
    await edit(world, team(ask='"ana"'))
    assert WHY in await told_on_click(world, "Staging")


async def in_review(world, key):
    run = await world.call("start_task", key, title="Migrate orders")
    await world.call("complete_task", key, **credentials(run), summary="Moved it.", needsReview=False)
    return run


@slow
async def test_the_owner_cannot_accept_their_agents_work(world):
    key = await key_of(world, "ana")
    run = await in_review(world, key)
    assert WHY in await told_on_click(world, "Accept")
    assert (await world.call("record_decision", key, id=run["id"], decision="accepted"))["code"] == "relay_not_allowed"


@slow
async def test_a_deferred_review_whose_owner_has_left_opens_its_task(world):
    key = await key_of(world, "dev")
    await in_review(world, key)
    await world.people.click(await world.card(), "Later")
    await edit(world, team().replace('people.dev = {email = "dev@example.test"}', ""))
    await world.pass_time(86_401)
    assert "has no owner" in (await world.call("get_my_work", key))["tasks"][0]["rework"]


@slow
async def test_the_command_passes_requested_by_on(world):
    await start(world, team())
    world.set(api_key=(await world.command("keys", "add", "ci", "--owner", "dev"))[1].strip())
    code, _, said = await world.command("ask", "Ship?", "--requested-by", "octocat")
    assert (code, "'octocat'" in said) == (2, True)


@slow
async def test_the_client_passes_requested_by_on(world):
    key = await key_of(world, "dev")
    client = AsyncClient(world.url, key)
    waiting = asyncio.create_task(client.approve(REFUND["tool"], REFUND["input"], requested_by="ana"))
    assert WHY in await told_on_click(world, "Allow")
    await world.people.click(await world.card(), "Allow", BEN)
    assert await waiting


THREE = '"ana", "ben", "cto"'


async def reissued(world, owner):
    await world.command("keys", "revoke", "ci")
    return (await world.command("keys", "add", "ci", "--owner", owner))[1].strip()


@slow
@pytest.mark.usefixtures("each_database")
@pytest.mark.parametrize("calls_first", [True, False])
async def test_a_keys_new_owner_is_barred_beside_the_old_one(world, calls_first):
    await approve(world, key=await key_of(world, "ana", team(ask=THREE)))
    key = await reissued(world, "ben")
    if calls_first:
        await approve(world, key=key)
    for user in (BEN, ANA):
        assert WHY in await told_on_click(world, "Allow", user)
    await world.people.click(await world.card(), "Allow", CTO)
    assert (await approve(world, key=key))["answer"]["by"] == "cto"


@slow
async def test_the_vote_of_a_keys_new_owner_makes_no_quorum(world):
    await approve(world, key=await key_of(world, "dev", team(", quorum = 2", ask=THREE)))
    await world.people.click(await world.card(), "Allow", BEN)
    key = await reissued(world, "ben")
    await world.people.click(await world.card(), "Allow", CTO)
    assert [vote["by"] for vote in (await approve(world, key=key))["votes"]] == ["cto"]


@slow
@pytest.mark.parametrize("call", [approve, lambda world, key: world.ask(key=key)], ids=["an approval", "a question"])
async def test_a_call_is_asked_anew_if_the_new_owner_leaves_nobody_on_its_card(world, call):
    await call(world, key=await key_of(world, "ana"))
    assert (await call(world, key=await reissued(world, "ben")))["ref"] == "Q-2"
    assert [event["people"] for event in await world.events("asked")] == [["ben"], ["ana"]]


@slow
@pytest.mark.parametrize(
    ("more", "label", "was_returned"),
    [
        ("", "Allow", False),
        ("", "Allow", True),
        ("", "Allow for this session", False),
        (", quorum = 2", "Allow", False),
    ],
)
async def test_a_keys_new_owner_gets_no_allow_that_he_gave(world, more, label, was_returned):
    key = await key_of(world, "dev", team(more, ask=THREE))
    await approve(world, NPM_TEST, key, callId="c")
    await world.people.click(await world.card(), label, BEN)
    if more:
        await world.people.click(await world.card(), label, CTO)
    if was_returned:
        await approve(world, NPM_TEST, key, callId="c")
    key = await reissued(world, "ben")
    decisions = [(await approve(world, NPM_TEST, key, callId=call))["decision"] for call in ("c", "new")]
    assert decisions == ["deny", "pending"]


@slow
async def test_a_keys_new_owner_cannot_repeat_a_call_that_his_grant_allowed(world):
    key = await key_of(world, "dev")
    await approve(world, NPM_TEST, key, callId="first")
    await world.people.click(await world.card(), "Allow for this session", BEN)
    assert (await approve(world, NPM_TEST, key, callId="c"))["decision"] == "allow"
    assert (await approve(world, NPM_TEST, await reissued(world, "ben"), callId="c"))["decision"] == "deny"


@slow
async def test_a_keys_new_owner_finds_no_answer_that_he_gave(world):
    key = await key_of(world, "dev")
    for index, given in enumerate([{}, {"idempotencyKey": "k"}]):
        await world.ask(key=key, **given)
        await world.people.click(await world.card(index), "Staging", BEN)
    key = await reissued(world, "ben")
    assert (await world.ask(key=key))["status"] == "pending"
    assert "new idempotencyKey" in (await world.ask(key=key, idempotencyKey="k"))["message"]


@slow
@pytest.mark.parametrize("given", [{}, {"callId": "c"}, {"conversation": "one"}])
async def test_an_allow_goes_to_no_call_that_names_its_giver_as_the_requester(world, given):
    key = await key_of(world, "dev")
    await approve(world, key=key, requestedBy="ana", **given)
    await world.people.click(await world.card(), "Allow", BEN)
    assert (await approve(world, key=key, requestedBy="ben", **given)).get("decision") != "allow"
    assert (await approve(world, key=key, requestedBy="ana", **given))["decision"] == "allow"


async def notes_after(world, *texts):
    """Write as Ana in the channel's thread, and give her notes."""
    card = await world.card(channel="C1")
    for text in texts:
        await world.people.reply(card, text)
    await world.settle()
    refusals = [event for event in await world.events("refused") if event["reason"] == "self_approval"]
    return [rules.shown(await world.private_note(nth)) for nth in range(len(refusals))]


@slow
@pytest.mark.parametrize("words", ["allow", "yes", "1", "lgtm", "Fine by me, go ahead", f"<@{BOT_USER}> do it"])
async def test_the_starter_is_told_why_their_words_in_the_thread_do_not_count(world, words):
    key = await key_of(world, "ana")
    await approve(world, key=key)
    (note,) = await notes_after(world, words)
    assert WHY in note
    assert (await approve(world, key=key))["decision"] == "pending"
    assert await world.events("commented") == []


@slow
async def test_the_starters_chat_draws_one_note(world):
    await approve(world, key=await key_of(world, "ana"))
    assert len(await notes_after(world, "Ben, have a look", "It is for ticket 12", "The customer wrote twice")) == 1


@slow
async def test_the_starter_who_has_chatted_is_still_told_of_a_yes(world):
    await approve(world, key=await key_of(world, "ana"))
    assert len(await notes_after(world, "Ben, have a look", "yes")) == 2


@slow
@pytest.mark.parametrize("has_own_mail", [True, False])
@pytest.mark.parametrize("is_closed", [True, False])
async def test_the_starter_is_told_once_why_their_words_by_mail_do_not_count(world, has_own_mail, is_closed):
    key = await key_of(world, "ana", team(self_approval=str(has_own_mail).lower()), inbound_secret=webhook.SECRET)
    await world.ask(key=key)
    mail = await world.mail(to=ANA_MAIL if has_own_mail else BEN_MAIL)
    await edit(world, team())
    if is_closed:
        await world.people.click(await world.card(), "Staging", BEN)
    for words in ("Fine by me, go ahead", "Use the other one"):
        await webhook.post(world, reply_to(mail, words, headers={"From": ANA_MAIL}))
    await world.settle()
    assert sum(WHY in each.text for each in world.smtp.to(ANA_MAIL)) == 1
    assert await world.events("commented") == []


@slow
@pytest.mark.parametrize("words", ["Production", f"<@{BOT_USER}> use production instead", "I wanted the other one"])
async def test_the_starter_cannot_comment_on_an_answer(world, words):
    await world.ask(key=await key_of(world, "ana"))
    await world.people.click(await world.card(), "Staging", BEN)
    (note,) = await notes_after(world, words)
    assert WHY in note
    assert await world.events("commented") == []


@slow
async def test_the_starters_words_take_no_allow_back_and_point_to_the_button(world):
    key = await key_of(world, "ana")
    await approve(world, key=key, callId="c")
    await world.people.click(await world.card(), "Allow", BEN)
    notes = await notes_after(world, "That was quick", "Wait, stop", f"<@{BOT_USER}> stop")
    assert (await approve(world, key=key, callId="c"))["decision"] == "allow"
    assert ["press “Take back”" in note for note in notes] == [True] * 3


@slow
async def test_a_keys_owner_can_reply_to_its_notice(world):
    await world.call("send_message", await key_of(world, "ana"), text="The build is done.")
    await world.mail(to=BEN_MAIL)
    await world.people.reply(world.slack.messages[0], f"<@{BOT_USER}> now run the tests")
    assert [event["by"] for event in await world.events("commented")] == ["ana"]
