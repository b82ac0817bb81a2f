"""What a session's hooks and its waiter tell each other: small files in a private folder.

The guard loads this before every tool call, so it imports almost nothing. A write that fails is ignored.
"""

import fcntl
import os
import time
from contextlib import suppress

from bridge.hooks.session import NEWS_FOLDER

ABOUT = "about"  # the session, as its latest start or prompt found it
WORKING = "working"  # it is there while a turn runs
HALTED = "halted"  # it is written when a turn ends or a call is refused, after which a queued prompt may come
STOPPED = "stopped"  # it holds the reason, and is written when the stop arrives
RETELL = "retell"  # the session has started, and is yet to be told of all that it has not read
TYPED = "typed"  # the user has lifted a stop by typing, and the server does not know it yet
MISSED = "missed"  # the latest report, if the server did not get it
COLLECTION = "collection"  # the id under which news was asked for, until that news is handed over
WAITER_LOCK = "waiter.lock"
COLLECTION_LOCK = "collection.lock"

SESSIONS_FOLDER = "sessions"
LONGEST_ID = 200
LEFT_BEHIND_SECONDS = 7 * 86_400
_LOCK_TRIES = 5


def is_session_id(text: object) -> bool:
    """Say whether this can name a session, and so a folder."""
    if not isinstance(text, str) or len(text) > LONGEST_ID:
        return False
    return text.isascii() and text.replace("-", "").replace("_", "").isalnum()


class SessionState:
    """The files of one session."""

    def __init__(self, root: str, session_id: str) -> None:
        self.root = root
        self.session_id = session_id
        self._folder = f"{root}/{SESSIONS_FOLDER}/{session_id}"
        self._news_folder = f"{root}/{NEWS_FOLDER}"
        self._news_flag = f"{self._news_folder}/{session_id}"

    def create(self) -> bool:
        """Make the session's folder, and say whether it can be written."""
        with suppress(OSError):
            os.makedirs(self.root, mode=0o700, exist_ok=True)
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
        return os.access(self._folder, os.W_OK)

    def retire(self) -> None:
        """Remove everything. The waiter ends when it finds its lock gone."""
        with suppress(OSError):
            for name in [WAITER_LOCK, *os.listdir(self._folder)]:
                self.remove(name)
            os.rmdir(self._folder)
        self.clear_news()

    def has(self, name: str) -> bool:
        return os.path.exists(f"{self._folder}/{name}")

    def written_at(self, name: str) -> float:
        """Give the time of a file's writing, or 0 if there is no such file."""
        try:
            return os.stat(f"{self._folder}/{name}").st_mtime
        except OSError:
            return 0

    def read(self, name: str) -> str | None:
        try:
            with open(f"{self._folder}/{name}", "rb") as file:
                return file.read().decode(errors="replace")
        except OSError:
            return None

    def write(self, name: str, text: str = "") -> None:
        draft = f"{self._folder}/{name}.{os.getpid()}"
        with suppress(OSError):
            with open(draft, "wb") as file:
                file.write(text.encode(errors="replace"))
            os.replace(draft, f"{self._folder}/{name}")

    def remove(self, name: str) -> None:
        with suppress(OSError):
            os.unlink(f"{self._folder}/{name}")

    def has_news(self) -> bool:
        return os.path.exists(self._news_flag)

    def flag_news(self) -> None:
        with suppress(OSError):
            os.makedirs(self._news_folder, exist_ok=True)
            os.close(os.open(self._news_flag, os.O_CREAT | os.O_WRONLY, 0o600))

    def clear_news(self) -> None:
        with suppress(OSError):
            os.unlink(self._news_flag)
        with suppress(OSError):  # it stays while another session has news
            os.rmdir(self._news_folder)

    def lock(self, name: str) -> int | None:
        """Take a lock and give its descriptor, or None if it cannot be had. It ends with its process."""
        try:
            descriptor = os.open(f"{self._folder}/{name}", os.O_CREAT | os.O_RDWR, 0o600)
        except OSError:
            return None
        for _ in range(_LOCK_TRIES):  # `has_waiter` holds it for an instant
            with suppress(OSError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return descriptor
            time.sleep(0.01)
        os.close(descriptor)
        return None

    def is_waiters_lock(self, descriptor: int) -> bool:
        """Say whether this is still the session's lock. A session that has ended and was resumed has a new one."""
        try:
            return os.path.samestat(os.fstat(descriptor), os.stat(f"{self._folder}/{WAITER_LOCK}"))
        except OSError:
            return False

    def has_waiter(self) -> bool:
        try:
            with open(f"{self._folder}/{WAITER_LOCK}", "rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def is_known_to_run(self) -> bool:
        """Say whether the session is not stopped, and a waiter would have noted it if it were."""
        return not self.has(STOPPED) and self.has_waiter()

    def is_left_behind(self) -> bool:
        return os.stat(self._folder).st_mtime < time.time() - LEFT_BEHIND_SECONDS


def tidy(root: str) -> None:
    """Remove what sessions have left whose waiters were killed, as by a power cut."""
    with suppress(OSError):
        for session_id in os.listdir(f"{root}/{SESSIONS_FOLDER}"):
            state = SessionState(root, session_id)
            if state.has_waiter():
                continue
            state.clear_news()
            if state.is_left_behind():
                state.retire()
