"""The hooks around a tool call: refusing it in a stopped session, and passing on news after it."""

from contextlib import suppress

from bridge.hooks import formats
from bridge.hooks.session import programs, turns, waiter
from bridge.hooks.session.link import Link
from bridge.hooks.session.programs import CODEX, Json
from bridge.hooks.session.server import Away
from bridge.hooks.session.state import HALTED, STOPPED, WORKING

_NO_TERMINAL = (
    "This run has no terminal, so its prompt does not count. "
    "A person must press Resume, or run `askbridge sessions --resume` with the session's ref."
)


def guard(link: Link, body: Json) -> Json | None:
    """Refuse the call if the session is stopped. A stop that is known here holds while the server is away."""
    call = formats.read(body)
    if not link.settings.follow or formats.is_only_a_review(call, body) or link.state.is_known_to_run():
        return None
    reason = link.state.read(STOPPED)
    with suppress(Away):
        if reason is None:
            reason = link.report("look")["stopped"]
        if reason is not None:
            reason = link.report("refused")["stopped"]
    with suppress(OSError):
        waiter.start_detached(link)
    if reason is None:
        return None
    if link.client != CODEX:  # whose turn goes on
        link.state.remove(WORKING)
    link.state.write(HALTED)
    if programs.is_scripted(link.client, link.about):
        reason = f"{reason} {_NO_TERMINAL}"
    return formats.stop(call, reason)


def pass_on_news(link: Link, body: Json) -> Json | None:
    """Give a busy session the news, or the stop, that its waiter has flagged."""
    if link.waits_in_its_hook or not link.state.has_news():
        return None
    if reason := link.stop_to_tell():
        return turns.as_context(body, reason)
    inbox = turns.Inbox()
    try:
        link.collect(inbox.take)
    except Away:
        link.state.clear_news()  # so that not every tool call waits for the server. The waiter flags it again
    return turns.as_context(body, inbox.text)
