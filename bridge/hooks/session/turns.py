"""The hooks of a session's start, prompts, turns and end. Each reports its event, and gives its program's output."""

import time

from bridge.hooks.session import presence, processes, programs, server, state, waiter
from bridge.hooks.session.link import Link, stored_about
from bridge.hooks.session.programs import Json
from bridge.hooks.session.server import Away, Interrupted
from bridge.hooks.session.state import COLLECTION, HALTED, MISSED, RETELL, STOPPED, TYPED, WORKING

LONGEST_MESSAGE_BYTES = 450_000  # with JSON's escapes, that is still under the server's limit of 1 MB
END_SECONDS = 1  # Claude Code gives this hook 1.5


class Inbox:
    """Takes the news that a hook will print."""

    def __init__(self) -> None:
        self.text: str | None = None

    def take(self, text: str) -> bool:
        self.text = text
        return True


def as_context(body: Json, text: str | None) -> Json | None:
    if not text:
        return None
    return {"hookSpecificOutput": {"hookEventName": body["hook_event_name"], "additionalContext": text}}


def start(link: Link, body: Json) -> Json | None:
    """Report a start, and pass on what was missed. Context calls no model, so a waiter does that where it can."""
    if body.get("source") == "compact":  # it comes in the middle of a turn too
        return None
    state.tidy(link.state.root)
    link.can_have_waiter = link.state.create()
    for name in (WORKING, MISSED, COLLECTION):
        link.state.remove(name)
    inbox = Inbox()
    try:
        if link.waits_in_its_hook and link.can_wake:
            link.state.write(RETELL)
            link.report("start")
        else:
            link.collect(inbox.take, "start")
    except Away:
        link.keep_for_later("start")
    link.store_about()  # only now, so that no waiter takes the same news
    waiter.start_detached(link)
    return as_context(body, inbox.text)


def prompt(link: Link, body: Json) -> Json | None:
    was_typed = presence.was_just_typed(link, body)
    if link.about.is_attended and not was_typed:
        link.about = stored_about(link.state) or link.about
    link.can_have_waiter = link.state.create()
    link.store_about()
    link.state.write(WORKING)
    link.state.remove(MISSED)
    lifts_a_stop = was_typed and link.state.has(STOPPED)
    inbox = Inbox()
    try:
        link.collect(inbox.take, "prompt" if was_typed else "woken")
    except Away:
        # A late `prompt` would also lift a stop that came after it, so only a known stop gets one.
        link.keep_for_later("woken")
        if lifts_a_stop:
            link.state.write(TYPED)
            link.state.remove(STOPPED)
    waiter.start_detached(link)
    return as_context(body, inbox.text or link.stop_to_tell())


def turn_end(link: Link, body: Json) -> Json | None:
    """Report the end of a turn, and have the program go on if there is news that no waiter would bring sooner."""
    goes_on_with_news = link.lingers or (link.about.is_attended and not link.waits_in_its_hook)
    inbox = Inbox()
    standing = _report_turn(link, "turn_end", body, inbox if goes_on_with_news else None)
    if standing and link.lingers:
        _linger(link, standing, inbox)
    if inbox.text is None:
        return None
    link.state.write(WORKING)
    try:
        link.report("woken")
    except Away:
        link.keep_for_later("woken")
    return {"decision": "block", "reason": inbox.text}


def turn_failed(link: Link, body: Json) -> None:
    _report_turn(link, "turn_failed", body, None)


def end(link: Link, body: Json) -> None:
    link.state.retire()
    link.seconds = END_SECONDS
    link.report("quit" if programs.was_left_by_user(link.client, link.about, body) else "end")


def _report_turn(link: Link, event: str, body: Json, inbox: Inbox | None) -> Json | None:
    link.can_have_waiter = link.state.create()
    link.store_about()
    link.state.remove(MISSED)
    more: Json = {}
    if link.settings.follow:  # otherwise the model's words stay on this machine
        more = {"lastMessage": _cut(programs.last_message(body)), "delay": link.settings.follow_delay}
    try:
        if inbox:
            return link.collect(inbox.take, event, **more)
        return link.report(event, **more)
    except Away:
        link.keep_for_later(event, **more)
        return None
    finally:
        link.state.remove(WORKING)
        waiter.start_detached(link)
        link.state.write(HALTED)


def _cut(message: str | None) -> str | None:
    if message is None:
        return None
    printable = "".join(character for character in message if character >= " " or character in "\n\r\t")
    encoded = printable.encode(errors="replace")
    if len(encoded) <= LONGEST_MESSAGE_BYTES:
        return printable
    kept = encoded[:LONGEST_MESSAGE_BYTES].decode(errors="ignore")
    return f"[This message had {len(message):,} characters. Only the first {len(kept):,} were sent.]\n{kept}"


def _linger(link: Link, standing: Json, inbox: Inbox) -> None:
    """Wait for news while a blocking question of the session is open."""

    def is_program_gone() -> bool:
        return not any(map(processes.is_alive, link.about.pids))

    until = time.monotonic() + link.settings.linger
    while inbox.text is None and (standing["blocked"] or standing["news"]) and not standing["stopped"]:
        left = until - time.monotonic()
        if left <= 0 or is_program_gone():
            return
        try:
            if standing["news"] or link.state.has(COLLECTION):
                standing = link.collect(inbox.take)
            else:
                hold = min(left, waiter.HOLD_SECONDS)
                standing = link.wait(hold, is_program_gone, news=False, stopped=False, blocked=True)
        except Interrupted:
            return
        except Away as error:
            if error.is_key_refused:
                return
            time.sleep(server.retry_pause(0))
