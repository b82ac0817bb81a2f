"""A session's link to the server. It keeps the local files in step with what the server says."""

import json
import os
from collections.abc import Callable
from contextlib import suppress

from bridge.hooks.session import server
from bridge.hooks.session.programs import CLAUDE_CODE, CODEX, GEMINI, About, Json
from bridge.hooks.session.server import Away
from bridge.hooks.session.state import ABOUT, COLLECTION, COLLECTION_LOCK, MISSED, RETELL, STOPPED, TYPED, SessionState

REPORT_SECONDS = 1.5  # the longest that a hook holds its program up
ANSWER_SECONDS = 10  # for the waiter's reports, and beyond a wait's own time


def stored_about(state: SessionState) -> About | None:
    try:
        return About(**json.loads(state.read(ABOUT) or ""))
    except (ValueError, TypeError):
        return None


class Link:
    """Making one raises Away if the connection's file cannot be read."""

    def __init__(self, client: str, connection: str, state: SessionState, about: About) -> None:
        self.client = client
        self.connection = connection
        self.state = state
        self.about = about
        self.settings = server.read_settings(connection)
        self.seconds = REPORT_SECONDS
        self.can_have_waiter = True
        self.is_paused = False  # the program takes no message until its user types

    @property
    def waits_in_its_hook(self) -> bool:
        """Whether the waiter is a hook that the program runs in the background, and not a detached process."""
        return self.client == CLAUDE_CODE and self.about.is_attended

    @property
    def lingers(self) -> bool:
        return not self.about.is_attended and self.settings.linger > 0

    @property
    def can_wake(self) -> bool:
        if not self.about.is_attended:
            return self.lingers
        return self.client != GEMINI and self.can_have_waiter and not self.is_paused

    def stop_to_tell(self) -> str | None:
        """Give the reason of a stop, if the model must be told it unasked.

        Codex runs no hook for `write_stdin`, so its model could go on in an open shell and never meet a refusal.
        """
        if self.client == CODEX and self.settings.follow:
            return self.state.read(STOPPED)
        return None

    def store_about(self) -> None:
        self.state.write(ABOUT, json.dumps(self.about._asdict()))

    def report(self, event: str, **more: object) -> Json:
        self._report_typing()
        return self._noted(self._post(event, more))

    def wait(self, seconds: float, unless: Callable[[], bool], **known: bool | str) -> Json:
        """Wait until the session's standing differs from what is known."""
        body = {**self._described(), "holdSeconds": seconds, **known}
        if self.is_paused:
            body["activity"] = "idle"
        return self._noted(server.post(self.settings, server.WAIT_PATH, body, seconds + ANSWER_SECONDS, unless))

    def collect(self, hand_over: Callable[[str], bool], event: str = "look", **more: object) -> Json:
        """Report an event, and pass any news to `hand_over`, which says whether the program has it.

        Until then the same id is used again, so news is not lost with a response. One process collects at a time.
        """
        lock = self.state.lock(COLLECTION_LOCK)
        if lock is None:
            return self.report(event, **more)
        try:
            collection = self.state.read(COLLECTION) or os.urandom(16).hex()
            self.state.write(COLLECTION, collection)
            if self.state.has(RETELL):
                more["again"] = True
            standing = self.report(event, collect=collection, **more)
            text = standing.get("text")
            if not text or (not standing["stopped"] and hand_over(text)):
                self.state.remove(COLLECTION)
                if not standing["stopped"]:
                    self.state.remove(RETELL)
            return standing
        finally:
            os.close(lock)

    def keep_for_later(self, event: str, **more: object) -> None:
        """Leave a report that did not get through to the waiter."""
        self.state.write(MISSED, json.dumps({"event": event, **more}))

    def catch_up(self) -> None:
        """Tell the server what it missed while it was away."""
        self._report_typing()
        missed = self.state.read(MISSED)
        if missed is None:
            return
        with suppress(ValueError, TypeError):  # a damaged file is dropped
            try:
                self.report(**json.loads(missed))
            except Away as error:
                if error.status not in (400, 413, 422):  # those would be refused for ever
                    raise
        if self.state.read(MISSED) == missed:
            self.state.remove(MISSED)

    def _report_typing(self) -> None:
        if self.state.has(TYPED):
            self._post("prompt", {})
            self.state.remove(TYPED)

    def _post(self, event: str, more: Json) -> Json:
        return server.post(
            self.settings, server.REPORT_PATH, {**self._described(), "event": event, **more}, self.seconds
        )

    def _described(self) -> Json:
        return {
            "sessionId": self.state.session_id,
            "client": self.client,
            "folder": self.about.folder or None,
            "host": os.uname().nodename,
            "canWake": self.can_wake,
            "follow": self.settings.follow,
        }

    def _noted(self, standing: Json) -> Json:
        if not standing["stopped"] or self.state.has(TYPED):
            self.state.remove(STOPPED)
        elif self.state.read(STOPPED) != standing["stopped"]:
            self.state.write(STOPPED, standing["stopped"])
        if standing["news"] or self.stop_to_tell():
            self.state.flag_news()
        else:
            self.state.clear_news()
        return standing
