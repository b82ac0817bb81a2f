"""What people do to sessions in Slack: by a button, in the modal, and by the slash command."""

import re

from channels.protocol import ChannelHost
from channels.session_values import Instruct, Resume, SessionList, SessionView, Stop
from channels.slack import session_blocks, views
from channels.slack.mrkdwn import Json
from channels.text.plain import fold
from channels.values import Receipt, Sender

SEARCHED = 10_000
_REF = re.compile(r"S-[0-9]+", re.IGNORECASE)
_ACTIONS: dict[str, Stop | Resume] = {"stop": Stop(), "resume": Resume()}
COMMANDS = ("sessions", *_ACTIONS)


async def click(host: ChannelHost, sender: Sender, action: Json) -> Receipt | Json:
    """Act on a button. Give what became of that, or the modal that it opens."""
    verb = action["action_id"].partition(":")[2]
    ref = action["value"]
    if verb in _ACTIONS:
        return await _act(host, sender, verb, ref)
    for session in (await host.sessions(sender, SEARCHED)).sessions:
        if session.ref == ref and session.may_write:
            return session_blocks.write_form(session)
    return Receipt("closed", f"{ref} has ended, or is not yours any more.")


async def submit(host: ChannelHost, sender: Sender, view: Json) -> Receipt:
    """Pass on what was written in the modal."""
    ref, _, form = view["private_metadata"].partition(" ")
    text = view["state"]["values"][session_blocks.WORDS]["value"].get("value") or ""
    receipt = await host.act_on_session(ref, sender, Instruct(text, form))
    if receipt.kind in ("closed", "refused"):  # so that they can copy it
        return Receipt(receipt.kind, receipt.message, words=text)
    return receipt


async def command(host: ChannelHost, sender: Sender, verb: str, name: str) -> Json:
    """Answer `/askbridge sessions`, `stop` or `resume`. The last two act at once if only one session can be meant."""
    if verb not in _ACTIONS:
        return views.session_listing("Sessions", await host.sessions(sender, session_blocks.LISTED))
    if _REF.fullmatch(name):
        return views.private((await _act(host, sender, verb, name)).message)
    every = (await host.sessions(sender, SEARCHED)).sessions
    possible = [session for session in every if _can(verb, session) and _is_called(session, name)]
    meant = possible
    if not name:  # a colleague's is never guessed at
        meant = [session for session in possible if not session.is_anothers]
    if len(meant) == 1:
        return views.private((await _act(host, sender, verb, meant[0].ref)).message)
    if not possible:
        return views.private(await _with_no_session(host, sender, verb, name))
    return views.session_listing(f"Which session should {verb}?", SessionList(tuple(possible), len(possible)))


async def _act(host: ChannelHost, sender: Sender, verb: str, ref: str) -> Receipt:
    receipt = await host.act_on_session(ref, sender, _ACTIONS[verb])
    if verb == "stop" and receipt.kind == "noted":  # an approval's card is withdrawn, and so has no Resume
        return Receipt("noted", f"{receipt.message} To let it go on, type /askbridge resume {ref.upper()}.")
    return receipt


def _can(verb: str, session: SessionView) -> bool:
    if verb == "stop":
        return session.can_stop
    return session.can_resume


def _is_called(session: SessionView, name: str) -> bool:
    return not name or fold(name) in (fold(session.name), fold(session.folder))


async def _with_no_session(host: ChannelHost, sender: Sender, verb: str, name: str) -> str:
    """Say that there is none. Such a stop may be meant for a call that its writer has allowed."""
    lead = "No followed session is running"
    if verb == "resume":
        lead = "No session is stopped"
    if name:
        lead += f" in “{name[:100]}”"
    if verb == "stop" and (undone := (await host.object_to_recent(sender, name)).message):
        return f"{lead}. {undone}"
    note = f"{lead}, so nothing was changed. /askbridge sessions lists them."
    if verb == "stop":
        note += " To take back a vote or an Allow, name its question, as in /askbridge stop Q-7."
    return note
