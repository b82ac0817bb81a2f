"""A session's one waiter. It holds a request to the server, notes stops and news, and wakes the session if it can."""

import json
import os
import sys
import time
from contextlib import suppress

from bridge.hooks.session import claude_status, codex_queue, processes, server
from bridge.hooks.session.link import ANSWER_SECONDS, Link, stored_about
from bridge.hooks.session.programs import CODEX
from bridge.hooks.session.server import POLL_SECONDS, Away, Interrupted
from bridge.hooks.session.state import COLLECTION, MISSED, RETELL, STOPPED, TYPED, WAITER_LOCK, WORKING

HOLD_SECONDS = 120
REWAKE = 2  # the exit code on which Claude Code gives a background hook's standard error to the model
START_SECONDS = 5
REFUSED_SECONDS = 600  # between tries with a key that the server has refused


def start_detached(link: Link) -> None:
    """Start a waiter that the program does not wait for, unless the session has one. It inherits the lock."""
    if link.waits_in_its_hook or link.state.has_waiter():
        return
    lock = link.state.lock(WAITER_LOCK)
    if lock is None:
        return
    import subprocess

    arguments = ["detached", link.client, link.connection, link.state.root]
    process = subprocess.Popen(
        [sys.executable, "-E", "-P", "-m", "bridge.hooks.session", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=[lock],
        start_new_session=True,
    )
    assert process.stdin
    with process.stdin:
        process.stdin.write(json.dumps({"session_id": link.state.session_id, "lock": lock}).encode())
    os.close(lock)


def wait_in_hook(link: Link) -> int:
    """Be the waiter of a Claude Code session at a terminal, unless it has one.

    The hook that reports a start runs beside this one, and goes first. This one never makes the session's folder, so
    it cannot bring back a session that has just ended.
    """
    if not link.waits_in_its_hook:
        return 0
    until = time.monotonic() + START_SECONDS
    while not _is_run_by_same_program(link):
        if time.monotonic() > until:
            return 0
        time.sleep(0.05)
    lock = link.state.lock(WAITER_LOCK)
    if lock is None:
        return 0
    return Waiter(link, lock).run()


def _is_run_by_same_program(link: Link) -> bool:
    about = stored_about(link.state)
    return about is not None and about.pids == link.about.pids


class Waiter:
    """Waits until its session ends, or until it has woken Claude Code, which takes its exit."""

    def __init__(self, link: Link, lock: int) -> None:
        self._link = link
        self._state = link.state
        self._lock = lock
        self._is_a_hook = link.waits_in_its_hook
        self._knows_of_news = False
        self._has_woken = False
        link.seconds = ANSWER_SECONDS

    def run(self) -> int:
        os.chdir("/")
        away_since = None
        while not self._is_over():
            started = time.monotonic()
            try:
                self._take_turn()
                away_since = None
            except Interrupted:
                continue
            except Away as error:
                if error.is_key_refused:
                    self._wait_for_new_key()
                    continue
                was_held = time.monotonic() - started > 2 * ANSWER_SECONDS
                if away_since is None or was_held:
                    away_since = time.monotonic()
                self._pause(server.retry_pause(time.monotonic() - away_since))
        if self._has_woken:
            return REWAKE
        if self._state.is_waiters_lock(self._lock) and not self._is_program_alive():
            self._state.retire()
            with suppress(Away):
                self._link.report("end")
        return 0

    def _take_turn(self) -> None:
        """Deliver what there is, or else wait for a change."""
        self._link.settings = server.read_settings(self._link.connection)  # `connect` may have run again
        self._link.catch_up()
        if self._was_interrupted():
            self._report_idle()
        if self._is_time_to_wake():
            self._wake()
            return
        self._link.is_paused = self._is_paused()
        is_stopped = self._state.has(STOPPED)
        standing = self._link.wait(HOLD_SECONDS, self._has_other_work, news=self._knows_of_news, stopped=is_stopped)
        self._knows_of_news = standing["news"]

    def _is_time_to_wake(self) -> bool:
        """A session that cannot be woken now has a flag, which its next hook finds."""
        may_have_news = self._knows_of_news or self._state.has(COLLECTION) or self._state.has(RETELL)
        if not may_have_news or not self._link.about.is_attended or self._state.has(STOPPED):
            return False
        if self._link.client != CODEX:
            return self._is_a_hook
        return not self._state.has(WORKING) or codex_queue.has_ended_its_turn(self._link.about)

    def _was_interrupted(self) -> bool:
        """Say whether Claude Code's turn has ended with no hook, as it does after Esc."""
        working_since = self._state.written_at(WORKING)
        if not (self._is_a_hook and working_since):
            return False
        return claude_status.read(self._link.about, self._state.session_id).idle_since > working_since

    def _report_idle(self) -> None:
        self._link.wait(0, self._is_over, activity="idle")
        if self._was_interrupted():
            self._state.remove(WORKING)
        elif self._state.has(WORKING):  # a new turn has begun meanwhile
            self._link.wait(0, self._is_over, activity="working")

    def _is_paused(self) -> bool:
        """It matters only once there is news, whose card would otherwise say that the session is busy."""
        return self._link.client == CODEX and self._knows_of_news and codex_queue.is_paused(self._link.about)

    def _wake(self) -> None:
        self._knows_of_news = self._link.collect(self._hand_over)["news"]
        if not self._has_woken and self._state.has(COLLECTION):
            raise Away("The news is not handed over yet.")

    def _hand_over(self, text: str) -> bool:
        if self._is_over():
            return False
        if self._is_a_hook:
            print(text, file=sys.stderr, flush=True)
            self._has_woken = True
            return True
        return codex_queue.send(self._link.about, self._state.session_id, text)

    def _has_other_work(self) -> bool:
        if self._knows_of_news and not self._state.has_news():  # two sessions raced for the flags' folder
            self._knows_of_news = False
            return True
        has_missed_report = self._state.has(MISSED) or self._state.has(TYPED)
        return self._is_over() or has_missed_report or self._is_time_to_wake() or self._was_interrupted()

    def _is_over(self) -> bool:
        if self._has_woken or not self._link.settings.wake or not self._state.is_waiters_lock(self._lock):
            return True
        return self._has_been_taken_over() or not self._is_program_alive()

    def _has_been_taken_over(self) -> bool:
        """Say whether another process has resumed the session, and needs a waiter of its own."""
        if self._is_a_hook:
            return not _is_run_by_same_program(self._link)
        self._link.about = stored_about(self._state) or self._link.about
        return self._link.waits_in_its_hook

    def _is_program_alive(self) -> bool:
        about = stored_about(self._state) or self._link.about
        return any(map(processes.is_alive, about.pids))

    def _wait_for_new_key(self) -> None:
        """Leave the server alone until `connect` has run again, since a revoked key does not come back."""
        until = time.monotonic() + REFUSED_SECONDS
        while time.monotonic() < until and not self._is_over():
            time.sleep(POLL_SECONDS)
            with suppress(Away):
                if server.read_settings(self._link.connection) != self._link.settings:
                    return

    def _pause(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0 and not self._is_over():
            time.sleep(min(left, POLL_SECONDS))
