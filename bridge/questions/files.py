"""Files for people to look at. An agent uploads one, and then names its id in a question."""

import hashlib
import re
import unicodedata
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from bridge.core.agents import Agent
from bridge.core.errors import Refusal, invalid
from bridge.core.transaction import Tx
from channels.text.plain import one_line, shorten
from channels.values import MAX_ATTACHED_BYTES, MEGABYTE
from storage.models import File
from storage.queries import files
from storage.types import StoredAttachment

UNUSED_SECONDS = 86_400
MOST_UNUSED = 1_000
LONGEST_NAME = 100


class Uploaded(TypedDict):
    id: str
    name: str
    size: int


@dataclass(frozen=True, slots=True)
class Upload:
    name: str
    content: bytes
    digest: str

    @classmethod
    def of(cls, name: str, content: bytes) -> "Upload":
        if not content:
            raise invalid("The file is empty. Send its bytes as the body of the request.")
        return cls(plain_name(name), content, hashlib.sha256(content).hexdigest())


def plain_name(given: str) -> str:
    """Leave a name that is safe in a header and on a disk, and that cannot hide its own ending."""
    last = re.split(r"[/\\]", given.rstrip("/\\"))[-1]
    seen = "".join(mark for mark in " ".join(last.split()) if unicodedata.category(mark)[0] != "C")
    name = re.sub(r'[<>:"|?*]', "_", seen).strip(". ") or "file"
    if len(name) <= LONGEST_NAME:
        return name
    ending = PurePosixPath(name).suffix[:20]
    return name[: LONGEST_NAME - len(ending)] + ending


def store(tx: Tx, agent: Agent, upload: Upload) -> Uploaded:
    """Store a file. The same name and bytes keep their id, so that a call that is made again is still a repeat."""
    size = len(upload.content)
    if file := files.same(tx.conn, agent.name, upload.digest, upload.name):
        files.update(tx.conn, file.id, uploaded_at=tx.now)
        return {"id": file.id, "name": file.name, "size": size}
    _check_quota(tx, agent, size)
    about = {"agent": agent.name, "name": upload.name, "size": size, "digest": upload.digest, "uploaded_at": tx.now}
    file = files.add(tx.conn, upload.content, id=str(uuid.uuid4()), **about)
    return {"id": file.id, "name": file.name, "size": size}


def check_room(tx: Tx, agent: Agent, name: str, size: int) -> None:
    """Refuse an upload before it is read, unless it may be one that is stored already, which takes no more room."""
    if size and not files.has_one_like(tx.conn, agent.name, plain_name(name), size):
        _check_quota(tx, agent, size)


def _check_quota(tx: Tx, agent: Agent, size: int) -> None:
    unused = files.unused_sizes(tx.conn, agent.name, tx.now - UNUSED_SECONDS)
    used = sum(unused) + files.size_on_open_questions(tx.conn, agent.name)
    if used + size > tx.policy.file_quota_mb * MEGABYTE or len(unused) >= MOST_UNUSED:
        raise Refusal(
            "rate_limited",
            f"Your quota for files is {tx.policy.file_quota_mb:g} MB and {MOST_UNUSED:,} unused uploads. You have "
            f"{used / MEGABYTE:.1f} MB and {len(unused):,}. A file stops counting when its question closes, and an "
            "upload that is never used expires after a day.",
        )


def to_attach(tx: Tx, agent: Agent, ids: Sequence[str]) -> list[StoredAttachment]:
    attached: list[StoredAttachment] = []
    for file_id in dict.fromkeys(ids):
        file = files.find(tx.conn, file_id)
        if file is None or file.agent != agent.name or _has_expired(tx, file):
            raise Refusal(
                "not_found",
                f"You have no file with the id {shorten(one_line(file_id), 60)!r}. `attachments` takes the ids that "
                "`askbridge upload FILE` or POST /api/v1/files gives. An upload that is not used expires after a day.",
            )
        attached.append({"id": file.id, "name": file.name, "size": file.size})
    if (size := sum(file["size"] for file in attached)) > MAX_ATTACHED_BYTES:
        limit = MAX_ATTACHED_BYTES // MEGABYTE
        raise invalid(
            f"`attachments` has {size:,} bytes in all; the limit is {limit} MB ({MAX_ATTACHED_BYTES:,} bytes)."
        )
    return attached


def _has_expired(tx: Tx, file: File) -> bool:
    return tx.now - file.uploaded_at >= UNUSED_SECONDS and not files.is_used(tx.conn, file.id)
