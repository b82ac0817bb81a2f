"""The hooks around a tool call: refusing it in a stopped session, and passing on news after it."""

from contextlib import suppress

from bridge.hooks import formats
from bridge.hooks.session import turns, waiter
from bridge.hooks.session.link import Link
from bridge.hooks.session.programs import CODEX, Json
from bridge.hooks.session.server import Away
from bridge.hooks.session.state import STOPPED, WORKING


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
    return formats.stop(call, reason)


def pass_on_news(link: Link, body: Json) -> Json | None:
    """Give a busy session the news that its waiter has flagged."""
    if link.waits_in_its_hook or not link.state.has_news():
        return None
    inbox = turns.Inbox()
    try:
        link.collect(inbox.take)
    except Away:
        link.state.clear_news()  # so that not every tool call waits for the server. The waiter flags it again
    return turns.as_context(body, inbox.text)
