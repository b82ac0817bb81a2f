"""What people do in Slack. Socket Mode and HTTP feed the same listeners.

Each commits before Slack is acknowledged, and leaves private notes for afterwards.
"""

import asyncio
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult

from channels.protocol import ChannelHost
from channels.slack import away, forms, session_actions, session_blocks, views
from channels.slack.api import Json, SlackApi, SlackError, sdk_log
from channels.slack.background import BackgroundTasks
from channels.slack.home import HomeTabs
from channels.slack.look_back import READ_AGAIN_SECONDS
from channels.slack.mrkdwn import as_typed, formatted
from channels.slack.people import People
from channels.slack.threads import Threads, may_complete_quorum
from channels.text import session_words
from channels.values import (
    Action,
    Choose,
    Dismiss,
    Prompt,
    Receipt,
    Reply,
    Revoke,
    SendDraft,
    Sender,
    Snooze,
    Started,
)

log = logging.getLogger(__name__)

_ANY = re.compile(".*")
_OPEN_A_MODAL = ("other", "comment", "hand", "fill")
_SEND_A_DRAFT = ("send_draft", "send_comment")
_ACT_AT_ONCE = ("choose", "select", "submit", "accept", "dismiss", "later", "revoke", *_SEND_A_DRAFT)
_IN_AN_OFFER = ("offer:", "pick:", "suggested:")  # the ids of the blocks of a private note
_TRY_AGAIN = "askbridge could not record that, so nothing was changed. Please try again in a moment."
_STILL_READING = (
    "askbridge is still reading what was written here while it was away, so your vote was not taken. "
    "Please try again in a moment."
)


class Listeners:
    """Turns clicks, modals, events and the slash command into calls on the host."""

    def __init__(
        self, api: SlackApi, host: ChannelHost, people: People, threads: Threads, background: BackgroundTasks
    ) -> None:
        self._api, self._host, self._people, self._threads, self._background = api, host, people, threads, background
        self.homes = HomeTabs(api, host, people)
        self._under_way: set[asyncio.Future[None]] = set()

    async def finished(self) -> None:
        """Wait until all that has come from Slack so far has been passed on."""
        if self._under_way:
            await asyncio.wait(self._under_way)

    @contextmanager
    def _passing_on(self) -> Iterator[None]:
        done: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._under_way.add(done)
        try:
            yield
        finally:
            self._under_way.remove(done)
            done.set_result(None)

    def app(self) -> AsyncApp:
        async def authorize() -> AuthorizeResult:
            # Bolt would call auth.test on the first click, and drop the click if that failed.
            return AuthorizeResult(enterprise_id=None, team_id=None)

        app = AsyncApp(
            name="askbridge",
            client=self._api.client(None),
            authorize=authorize,
            logger=sdk_log,
            process_before_response=True,
            request_verification_enabled=False,  # done at the edge, before anything is parsed
            ignoring_self_events_enabled=False,
            attaching_function_token_enabled=False,
            attaching_conversation_kwargs_enabled=False,
        )
        app.action(_ANY)(self._on_action)
        app.view(_ANY)(self._on_submission)
        app.event(_ANY)(self._on_event)
        app.command(_ANY)(self._on_command)
        app.error(self._on_error)
        return app

    async def _on_error(self, error: Exception) -> None:
        """The event stays unacknowledged, so Slack sends it again."""
        log.error("slack.listener_failed", exc_info=error)

    async def _on_event(self, event: Json) -> None:
        if event["type"] == "message":
            with self._passing_on():
                await self._threads.hear(event["channel"], event)
        elif event["type"] == "app_home_opened" and event.get("tab", "home") == "home":
            self._background.run(self.homes.show(event["user"], start=0))

    async def _on_command(self, ack: AsyncAck, command: Json) -> None:
        sender = await self._people.sender(command["user_id"])
        verb, _, name = " ".join(as_typed(command.get("text", "")).split()).partition(" ")
        verb = verb.lower()
        if verb in session_actions.COMMANDS:
            await ack(**await session_actions.command(self._host, sender, verb, name))
        elif verb in away.COMMANDS:
            await ack(**await away.command(self._host, sender, verb, name))
        elif verb == "help":
            await ack(**views.private(views.HELP))
        elif verb != "inbox":
            await ack(**views.listing(await self._host.queue(sender, views.LISTED)))
        elif link := self._host.inbox_link(sender):
            text = formatted(
                f"<{link}|Sign in to your inbox>. The link is yours alone, and works once, for 15 minutes."
            )
            await ack(text="Sign in to your inbox", blocks=[{"type": "section", "text": text}])
        else:
            await ack(**views.private("The inbox is for people who are named in the settings or in the team file."))

    async def _on_action(self, ack: AsyncAck, body: Json, action: Json) -> None:
        await ack()  # sent when this returns
        try:
            with self._passing_on():
                receipt = await self._act(body, action)
        except Exception:  # a click is never resent, so the person must hear of it
            log.exception("slack.click_failed")
            receipt = Receipt("refused", _TRY_AGAIN)
        if receipt:
            self._background.run(self._report(body, action, receipt))

    async def _act(self, body: Json, action: Json) -> Receipt | None:
        name = action["action_id"].partition(":")[0]
        question_id = action.get("block_id", "").partition(":")[2]
        if name == session_blocks.NAME:
            return await self._act_on_session(body, action)
        if name in ("read", "page"):  # whoever can see the card may read all of it
            if prompt := await self._host.prompt(question_id, await self._sender(body)):
                await self._show(body, views.reader(prompt, int(action["value"]) if name == "page" else 0))
            return None
        if name == "home":
            self._background.run(self.homes.show(body["user"]["id"], start=int(action["value"])))
        if name == "tick":
            await self._started(body, await self._host.prompt(question_id, await self._sender(body)))
        if name not in (*_OPEN_A_MODAL, *_ACT_AT_ONCE):
            return None
        sender = await self._people.answering(question_id, body["user"]["id"], body["user"].get("team_id"))
        if name in _OPEN_A_MODAL:
            admitted = await self._host.admit(question_id, sender)
            if admitted.kind != "open" or admitted.prompt is None:
                return admitted
            if name == "hand" and not admitted.prompt.hand_to:
                return Receipt("unclear", f"There is nobody else whom {admitted.prompt.ref} could be handed to.")
            if modal := _modal(name, admitted.prompt, body, action):
                await self._show(body, modal)
                await self._started(body, admitted.prompt if name in ("other", "comment") else None)
                return None
        if name in _SEND_A_DRAFT:
            await self._threads.read_again(action["value"], question_id)
        done = _clicked(name, body, action, question_id)
        receipt = await self._pass_on(Reply(question_id, sender, done, at=float(action.get("action_ts", 0)) or None))
        choices = done.choices if isinstance(done, Choose) else ()
        if receipt.kind == "unclear" and receipt.prompt and _needs_note(receipt.prompt, choices):
            await self._show(body, forms.option_note(receipt.prompt, choices[0]))
            return None
        return receipt

    async def _act_on_session(self, body: Json, action: Json) -> Receipt | None:
        result = await session_actions.click(self._host, await self._sender(body), action)
        if isinstance(result, Receipt):
            return result
        await self._show(body, result)
        return None

    async def _started(self, body: Json, prompt: Prompt | None) -> None:
        if prompt and prompt.default:
            await self._host.submit(Reply(prompt.id, await self._sender(body), Started()))

    async def _on_submission(self, ack: AsyncAck, body: Json, view: Json) -> None:
        try:
            with self._passing_on():
                receipt = await self._submit(body, view)
        except Exception:
            log.exception("slack.submission_failed")
            receipt = Receipt("unclear", _TRY_AGAIN)
        if receipt.kind == "unclear" and (errors := forms.errors(view, receipt)):  # it stays open, with what they typed
            await ack(response_action="errors", errors=errors)
        elif receipt.kind == "accepted" and view.get("previous_view_id"):  # the view below shows it as open
            await ack(response_action="clear")
        elif receipt.kind == "accepted":
            await ack()
        else:
            message = session_words.lasting_message(receipt, receipt.prompt)
            await ack(response_action="update", view=views.notice(message, receipt.words))

    async def _submit(self, body: Json, view: Json) -> Receipt:
        if view["callback_id"] == session_blocks.NAME:
            return await session_actions.submit(self._host, await self._sender(body), view)
        question_id, form = forms.origin(view)
        sender = await self._people.answering(question_id, body["user"]["id"], body["user"].get("team_id"))
        prompt = None
        if view["callback_id"].startswith("fill"):
            prompt = await self._host.prompt(question_id, sender)
        return await self._pass_on(Reply(question_id, sender, forms.submitted(view, prompt), form=form))

    async def _pass_on(self, reply: Reply) -> Receipt:
        """Submit a reply, but no vote that could complete a quorum while an earlier voter's words are unread."""
        if self._threads.is_catching_up and isinstance(reply.action, Choose):
            prompt = await self._host.prompt(reply.question_id, reply.sender)
            if prompt and may_complete_quorum(prompt, reply.action.choices):
                reading = self._background.run(self._threads.read_before_vote(prompt))
                _, unfinished = await asyncio.wait([reading], timeout=READ_AGAIN_SECONDS)
                if unfinished:
                    return Receipt("refused", _STILL_READING)
                reading.result()
        return await self._host.submit(reply)

    async def _sender(self, body: Json) -> Sender:
        # Bolt's context would give the host's team for a guest from another organisation.
        return await self._people.sender(body["user"]["id"], body["user"].get("team_id"))

    async def _show(self, body: Json, view: Json) -> None:
        if body.get("view", {}).get("type") != "modal":
            await self._api.call("views.open", trigger_id=body["trigger_id"], view=view)
        elif "submit" in view:  # after views.update, an input that was not touched comes back empty
            await self._api.call("views.push", trigger_id=body["trigger_id"], view=view)
        else:
            await self._api.call("views.update", view_id=body["view"]["id"], view=view)

    async def _report(self, body: Json, action: Json, receipt: Receipt) -> None:
        """Tell the person, where they clicked. An accepted click on a card is told by the card itself."""
        surface = body.get("view", {}).get("type")
        from_offer = "message" not in body or body.get("container", {}).get("is_ephemeral", False)
        if surface == "home":
            await self.homes.show(body["user"]["id"], receipt.message)
        elif surface == "modal":
            await self._show(body, views.notice(receipt.message))
        elif receipt.kind != "accepted" or from_offer:
            is_done = receipt.kind not in ("refused", "unclear") and action["block_id"].startswith(_IN_AN_OFFER)
            await self._whisper(body, views.private(receipt.message), replace_original=from_offer and is_done)

    async def _whisper(self, body: Json, content: Json, *, replace_original: bool) -> None:
        try:
            await self._api.respond(
                body["response_url"], {**content, "response_type": "ephemeral", "replace_original": replace_original}
            )
        except (KeyError, SlackError):
            await self._api.call(
                "chat.postEphemeral", channel=body["channel"]["id"], user=body["user"]["id"], **content
            )


def _modal(name: str, prompt: Prompt, body: Json, action: Json) -> Json | None:
    """Draw what a control opens. A veto from a form's menu opens nothing, since it needs no fields."""
    if name == "hand":
        return forms.hand_to(prompt)
    if name == "comment":
        return forms.comment(prompt)
    if name == "other":
        return forms.answer(prompt, _ticked(body, prompt.id))
    value = action.get("selected_option", action)["value"]
    index = int(value) if value.isdigit() else None
    return None if index is not None and prompt.options[index].veto else forms.fill_in(prompt, index)


def _clicked(name: str, body: Json, action: Json, question_id: str) -> Action:
    match name:
        case "dismiss":
            return Dismiss()
        case "accept":
            return Choose((), confirmed=True)
        case "revoke":
            return Revoke(means_the_call=action["value"] == "call")
        case "later":
            return Snooze()
        case "send_comment":
            return SendDraft(action["value"], as_comment=True)
    # Slack has shown the confirm dialog wherever the card has one.
    if name == "send_draft":
        return SendDraft(action["value"], confirmed=True)
    return Choose(_choices(body, action, question_id), confirmed=True)


def _choices(body: Json, action: Json, question_id: str) -> tuple[int, ...]:
    if action["action_id"] != "submit":
        return (int(action.get("selected_option", action)["value"]),)
    return _ticked(body, question_id)


def _ticked(body: Json, question_id: str) -> tuple[int, ...]:
    state: dict[str, Any] = (body.get("view") or body).get("state", {}).get("values", {})
    fields = {**state.get(f"pick:{question_id}", {}), **state.get(f"menu:{question_id}", {})}
    return tuple(int(option["value"]) for option in fields.get("tick", {}).get("selected_options", []))


def _needs_note(prompt: Prompt, choices: tuple[int, ...]) -> bool:
    return any(option.needs_note and (index,) == choices for index, option in enumerate(prompt.options))
