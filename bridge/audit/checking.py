"""Checking a chain, one line after another, in constant memory. It needs neither a database nor a secret."""

from collections import Counter, deque
from collections.abc import Collection

from bridge.audit import signatures
from bridge.core import record_form
from bridge.core.record_form import Json
from channels.text.plain import one_line, shorten

MOST_REMARKS = 50
_NOT_CONTENT = ("id", "prev", "hash")
# A command can record much without the server's secret, but never one of these.
_ONLY_A_SERVERS = frozenset(
    {"asked", "answered", "voted", "rule_applied", "grant_used"}
    | {"record_started", "checkpoint", "signing_key_replaced"}
)
_FAULTS = {
    "forged": "was not sealed by the server, so it was added, or the chain was remade up to there",
    "missing": "is gone or was remade, so the end was cut off or rewritten",
}


class Broken(Exception):
    """The record cannot be trusted. The message names the first place."""


class Checker:
    """Is given each line of a chain in turn. Lines hold any JSON, so nothing is assumed of their values."""

    def __init__(self, first_prev: str | None = None) -> None:
        """With no `first_prev`, the chain may begin anywhere."""
        self.first_id: int | None = None
        self.first_prev = self.last_hash = first_prev
        self.last_id = self.signed_up_to = 0
        self.key: str | None = None  # the one in use at the last line, once a line has said so
        self.signed_with: str | None = None  # the last checkpoint's key. Any other line can only claim one
        self.keys: dict[str, None] = {}  # all that were in use
        self.counts: Counter[str] = Counter()
        self._removers: dict[str, int] = {}  # the keys that signed removals, each with its first
        self._remarks: deque[str] = deque(maxlen=MOST_REMARKS)

    def begin_after(self, line: Json) -> None:
        """Take the stored line before the first. It shows that nothing was taken out where the stretch begins."""
        self._check_seal(line["id"], line)
        self.last_id, self.last_hash = line["id"], line["hash"]

    def check(self, line: Json) -> None:
        event_id = line.get("id")
        if type(event_id) is not int:
            raise Broken(f"What follows {self.place} has no id, so it was added or changed.")
        self._check_place(event_id, line)
        self._check_seal(event_id, line)
        if "removed" in line:
            self.counts["removed"] += 1
        else:
            self._read(event_id, line)
        if self.first_id is None:
            self.first_id, self.first_prev = event_id, line.get("prev")
        self.last_id, self.last_hash = event_id, line["hash"]

    @property
    def place(self) -> str:
        return f"event {self.last_id}" if self.last_id else "the start"

    def _check_place(self, event_id: int, line: Json) -> None:
        if not line.get("hash"):
            raise Broken(f"Event {event_id} was added: it has no hash.")
        if self.first_id is not None and event_id <= self.last_id:
            raise Broken(f"Event {event_id} was added or moved: it stands after event {self.last_id}.")
        if self.last_hash is not None and line.get("prev") != self.last_hash:
            between = f"between {self.place} and event {event_id}"
            raise Broken(
                f"Event {event_id} does not follow {self.place}: an event was removed, added or moved {between}."
            )

    def _check_seal(self, event_id: int, line: Json) -> None:
        if line.get("hash") != record_form.hash_of(str(line.get("prev")), event_id, _digest_of(event_id, line)):
            raise Broken(f"Event {event_id} was changed or added: it does not match its hash.")
        if "removed" in line:
            self._check_removal(event_id, line)

    def _check_removal(self, event_id: int, line: Json) -> None:
        key = line.get("key")
        is_signed = signatures.is_valid(key, signatures.of_removal(event_id, line["hash"]), line.get("signature"))
        has_more = line.keys() != {*_NOT_CONTENT, "removed", "digest", "key", "signature"}
        if not is_signed or has_more or len(self._removers) > MOST_REMARKS:
            raise Broken(f"Event {event_id} was removed, and not by retention.")
        self._removers.setdefault(str(key), event_id)

    def _read(self, event_id: int, line: Json) -> None:
        kind, sealed = str(line.get("type")), line.get("sealed")
        self.counts["events"] += 1
        if sealed in ("late", "unproven"):
            self.counts[sealed] += 1
        if sealed == "unproven" and kind in _ONLY_A_SERVERS:
            raise Broken(f"Event {event_id} was added by someone who lacked the server's secret.")
        if kind == "record_broken":
            fault = _FAULTS.get(str(line.get("fault")), "is at fault")
            raise Broken(f"Event {_text(line, 'eventId')} {fault}. The server noticed that at event {event_id}.")
        if kind == "restored":
            since = f" that ends at event {_text(line, 'backupEndsAt')}" if "backupEndsAt" in line else ""
            self._remark(
                event_id, line, f"a backup{since} was restored. What had happened since that backup is not here"
            )
        if sealed is None:
            self._follow_keys(event_id, kind, line)

    def _follow_keys(self, event_id: int, kind: str, line: Json) -> None:
        if kind == "checkpoint":
            self._check_checkpoint(event_id, line)
        elif kind == "signing_key_replaced":
            self._use_key(event_id, line.get("formerKey"))
            self.key = None
            self._use_key(event_id, line.get("key"))
            former = _text(line, "formerKey")
            self._remark(event_id, line, f"the signing key was replaced. What came before was signed with {former}")
        elif kind == "record_started":
            self._use_key(event_id, line.get("key"))

    def _check_checkpoint(self, event_id: int, line: Json) -> None:
        statement = signatures.of_checkpoint(line.get("lastId", 0), str(line.get("prev")))
        if line.get("lastHash") != line.get("prev") or not signatures.is_valid(
            line.get("key"), statement, line.get("signature")
        ):
            raise Broken(f"{self.remade(event_id)}: the checkpoint's signature does not fit.")
        self._use_key(event_id, line.get("key"))
        self.signed_up_to, self.signed_with = event_id, self.key

    def _use_key(self, event_id: int, key: object) -> None:
        if self.key not in (None, key):
            raise Broken(f"{self.remade(event_id)}: it has another key there.")
        self.key = str(key)
        self.keys[self.key] = None

    def remade(self, event_id: int) -> str:
        """Name the stretch that no good signature covers."""
        start = f"after event {self.signed_up_to}" if self.signed_up_to else "from its start"
        return f"The chain was remade without the key, {start} and up to event {event_id}"

    def check_removers(self, keys: Collection[str]) -> None:
        """Call it at the end, since an event is removed long after it was sealed, and perhaps under a later key."""
        if strange := [event_id for key, event_id in self._removers.items() if key not in keys]:
            raise Broken(f"Event {min(strange)} was removed, and not by retention.")

    def _remark(self, event_id: int, line: Json, what: str) -> None:
        self._remarks.append(f"At event {event_id}, {_text(line, 'at')}, {what}.")

    def report(self) -> list[str]:
        """Say what was checked, and what has happened to it."""
        if self.first_id is None:
            return ["The record is intact, and has no events in this range."]
        lines = [
            f"The record is intact, from event {self.first_id} to {self.last_id}. Events: {self.counts['events']:,}."
        ]
        meanings = {
            "removed": "Removed by retention, with their hashes kept",
            "late": "Sealed late, since they are from before the record or its key began",
            "unproven": "Recorded by a command that lacked the server's secret, and so unproven",
        }
        lines += [f"{meaning}: {self.counts[name]:,}." for name, meaning in meanings.items() if self.counts[name]]
        return [*lines, *self._remarks]


def _digest_of(event_id: int, line: Json) -> str:
    if "removed" in line:
        return str(line.get("digest"))
    try:
        return record_form.digest_of({name: value for name, value in line.items() if name not in _NOT_CONTENT})
    except (ValueError, RecursionError):
        raise Broken(f"Event {event_id} was changed: it holds a value that no event can.") from None


def _text(line: Json, name: str) -> str:
    return shorten(one_line(str(line.get(name))), 80)
