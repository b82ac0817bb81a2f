"""A mail's parts, with each wrapper replaced by what it holds. The libraries are imported only for such a mail."""

import mimetypes
from email.message import Message

from channels.email.inbound import html, mime
from channels.email.inbound.mime import Encrypted, TooComplex

MOST_WRAPPERS = 3  # in one mail
BY_A_MACHINE = "X-Askbridge-Automatic"  # on the body from a winmail.dat that says so itself

_SMIME = ("application/pkcs7-mime", "application/x-pkcs7-mime")
_TNEF = ("application/ms-tnef", "application/vnd.ms-tnef")
_ENCRYPTED = ("application/pgp-encrypted", "application/x-microsoft-rpmsg-message")


def parts_of(raw: bytes) -> list[Message]:
    """Give the parts that hold content, in order. May raise `TooComplex` or `Encrypted`."""
    parts = list(mime.leaves(mime.parse(raw)))
    if not any(map(_is_wrapper, parts)):
        return parts
    opened: list[Message] = []
    wrappers = 0
    while parts:
        part = parts.pop(0)
        wrappers += _is_wrapper(part)
        if wrappers > MOST_WRAPPERS:
            raise TooComplex("too many wrappers")
        if _is_encrypted(part):
            raise Encrypted
        if _is_smime(part):
            parts[:0] = _signed_parts(part)
        elif _is_tnef(part):
            opened += _tnef_parts(part, beside=[*opened, *parts])
        else:
            opened.append(part)
    return opened


def _is_wrapper(part: Message) -> bool:
    return _is_encrypted(part) or _is_smime(part) or _is_tnef(part)


def _is_encrypted(part: Message) -> bool:
    """Say whether a part stands for an encrypted body. One with a name of its own is only an attached file."""
    return part.get_content_type() in _ENCRYPTED and not _name(part).endswith((".gpg", ".pgp"))


def _is_smime(part: Message) -> bool:
    """Say whether a part is the mail's own S/MIME. A signed document, such as contract.pdf.p7m, is only a file."""
    return _name(part) == "smime.p7m" or (part.get_content_type() in _SMIME and not _name(part))


def _is_tnef(part: Message) -> bool:
    return part.get_content_type() in _TNEF or _name(part) == "winmail.dat"


def _name(part: Message) -> str:
    return part.get_filename("").lower()


def _signed_parts(part: Message) -> list[Message]:
    from channels.email.inbound.wrappers import smime

    if str(part.get_param("smime-type", "")).lower().endswith("enveloped-data"):
        raise Encrypted
    return list(mime.leaves(mime.parse(smime.signed_content(mime.content(part)))))


def _tnef_parts(part: Message, beside: list[Message]) -> list[Message]:
    """Give the body and the files of a winmail.dat. One that cannot be read stays a file, so a pick is read back.

    The body is given as HTML, which is then compared with any plain text, as the two forms of any mail are.
    """
    from channels.email.inbound.wrappers import tnef

    contents = tnef.read(mime.content(part))
    if contents is None:
        return [part]
    is_repeated = _words(contents.html) in (_words(mime.text(each)) for each in beside if _is_html(each))
    body = _part("text/html; charset=utf-8", b"" if is_repeated else contents.html.encode(errors="replace"))
    if contents.is_automatic:
        body[BY_A_MACHINE] = "yes"
    parts = [body]
    for file in contents.files:
        attached = _part(mimetypes.guess_type(file.name)[0] or "application/octet-stream", file.content)
        disposition = "inline" if file.is_inline else "attachment"
        attached.add_header("Content-Disposition", disposition, filename=file.name[:200] or "no name")
        parts.append(attached)
    return parts


def _is_html(part: Message) -> bool:
    return part.get_content_type() == "text/html" and not _name(part)


def _words(markup: str) -> list[str]:
    return html.to_text(markup).split()


def _part(content_type: str, content: bytes) -> Message:
    part = Message()
    part["Content-Type"] = content_type
    part.set_payload(content)
    return part
