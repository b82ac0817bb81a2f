"""What a person, or a gateway, added to our subject."""

import re
from dataclasses import dataclass

_PREFIX = re.compile(
    r"(?<!\w)(?:re|aw|sv|vs|antw|antwort|odp|r|rif|res|ynt|vá|atb|απ|σχετ|отв|ответ|відп|השב|رد|回复|回覆|答复|答覆|返信|"
    r"회신|답장|ตอบกลับ|trả lời|bls|balas)(?: ?[\[(]\d\d?[\])]|-\d)? ?[:：]",
    re.IGNORECASE,
)
_REFERENCE = re.compile(r"\bab-[a-z2-7]{26}(?:\.rb-[a-z2-7]{8}|\.own)?\b", re.IGNORECASE)
_TAG = re.compile(r"(\[[^\[\]]*\])")
_UNSEEN = re.compile(r"[\u200e\u200f\u202a-\u202e\u2066-\u2069]")


@dataclass(frozen=True, slots=True)
class Subject:
    has_ours: bool
    added: tuple[str, ...]

    @property
    def is_ours(self) -> bool:
        """Whether nothing was added but a tag such as `[EXTERNAL]`. A ticket's number is more than that."""
        return self.has_ours and all(map(is_a_tag, self.added))


def is_a_tag(piece: str) -> bool:
    return bool(re.fullmatch(r"\[\D*\]", piece))


def compare(subject: str, ours: str) -> Subject:
    """Compare a subject with ours, which opens with `[Q-1]`. A client may have cut its end off."""
    subject = _REFERENCE.sub("", _UNSEEN.sub("", subject))
    ref, _, question = ours.partition(" ")
    opening = ref if ref in subject else question if question and question in subject else None
    if opening is None:
        return Subject(False, _pieces(subject))
    before, _, after = subject.partition(opening)
    if opening == ref:
        after = after[_shared(after, question) :]
    return Subject(True, (*_pieces(before), *filter(None, [after.strip(" .…")])))


def _shared(text: str, question: str) -> int:
    """Count the characters at the start of `text` that repeat the question, however it was folded."""
    wanted, matched, whole_words = "".join(question.split()), 0, 0
    for at, character in enumerate(text):
        if matched == len(wanted) or not text[at:].strip(" .…"):
            return at
        if character.isspace():
            whole_words = at
        elif character == wanted[matched]:
            matched += 1
        else:
            return whole_words
    # A bare `2` after the reference is the person's, though the question begins with "2026".
    return len(text) if matched == len(wanted) or matched >= 12 else 0


def _pieces(text: str) -> tuple[str, ...]:
    pieces = (piece.strip() for part in _PREFIX.split(text) for piece in _TAG.split(part))
    return tuple(dict.fromkeys(filter(None, pieces)))
