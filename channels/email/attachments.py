"""Which of a card's files go in its mail. Any other is behind a link."""

import base64
import hmac
import secrets
from collections.abc import Mapping
from email.message import EmailMessage
from email.policy import EmailPolicy
from pathlib import PurePosixPath
from typing import cast

from channels.values import MAX_ATTACHED_BYTES, MEGABYTE, Attachment, Card

LARGE_BYTES = MEGABYTE  # a mail with more is sent alone, since building it takes several times its size in memory
_SECRET = secrets.token_bytes(16)
_ENCODED_AT_ONCE = 57 * 16_384  # whole lines of base64
# Gmail or Microsoft refuses a mail that has one of these, and some gateways drop it with no word.
_BLOCKED = frozenset(
    """
    ace ade adp ani apk app appx appxbundle arj bat cab chm cmd com cpl deb dex diagcab diagcfg diagpkg dll dmg docm elf
    ex ex_ exe hta img ins iso isp jar jnlp js jse kext lha lib library lnk lzh macho mde mjs msc msi msix msixbundle
    msp mst nsh pif ppa ppam ps1 psm1 reg rev scf scr sct shb sys uif vb vbe vbs vhd vxd wsc wsf wsh xll xz z
    """.split()  # noqa: SIM905
)


def of(card: Card) -> list[Attachment]:
    """A digest has no more room for files than one question has."""
    chosen: dict[str, Attachment] = {}
    for file in () if card.without_files else (file for prompt in card.prompts for file in prompt.attachments):
        has_room = sum(each.size for each in chosen.values()) + file.size <= MAX_ATTACHED_BYTES
        if has_room and PurePosixPath(file.name.lower()).suffix[1:] not in _BLOCKED:
            chosen[file.id] = file
    return list(chosen.values())


def is_large(card: Card) -> bool:
    return sum(file.size for file in of(card)) > LARGE_BYTES


def stand_in(file_id: str) -> bytes:
    """Give the bytes that hold a file's place while its mail is built. No text that an agent writes can have them."""
    return hmac.digest(_SECRET, file_id.encode(), "sha256")


def flattened(mail: EmailMessage, files: Mapping[str, bytes], *, utf8: bool = False) -> bytes:
    """Give a mail's bytes, with the files in their places. The email package would copy a file many times over."""
    policy = cast("EmailPolicy", mail.policy)
    rest, parts = mail.as_bytes(policy=policy.clone(utf8=utf8)), []
    for file_id, content in files.items():
        before, _, rest = rest.partition(base64.b64encode(stand_in(file_id)) + b"\r\n")
        pieces = (content[at : at + _ENCODED_AT_ONCE] for at in range(0, len(content), _ENCODED_AT_ONCE))
        parts += [before, *(base64.encodebytes(piece).replace(b"\n", b"\r\n") for piece in pieces)]
    return b"".join([*parts, rest])
