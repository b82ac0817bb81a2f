"""Searching questions for words, whatever their case, accents and quotes."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from bridge.core import events
from storage.models import Question

_IGNORED = re.compile(r"[\u0300-\u036f\"'`‘’‚‛“”„‟«»‹›]")
_WITH_A_STROKE = {"ø": "o", "ł": "l", "đ": "d", "ı": "i"}  # Unicode does not take these apart


def words_of(query: str) -> list[str]:
    return _folded(query).split()


def text_of(question: Question) -> str:
    """Give all that a search looks at."""
    outcome: Mapping[str, object] = question.outcome or {}
    parts = [
        *(events.ref(question), question.question, question.agent, question.project, question.session),
        *(
            question.task_title,
            question.context,
            *(outcome.get(part) for part in ("text", "note", "by", "via", "said")),
        ),
        *(option.get(part) for option in question.options for part in ("label", "value", "description")),
        *(field.get(part) for field in question.fields or () for part in ("label", "default")),
        *(file["name"] for file in question.attachments or ()),
        *(remark.get(part) for remark in (*question.comments, *question.votes) for part in ("by", "text", "note")),
    ]
    return " ".join(str(part) for part in parts if part)


def has_all(text: str, words: Sequence[str]) -> bool:
    folded = _folded(text)
    return all(word in folded for word in words)


def _folded(text: str) -> str:
    text = _IGNORED.sub("", unicodedata.normalize("NFKD", text.replace("´", "")).casefold())
    for letter, plain in _WITH_A_STROKE.items():
        text = text.replace(letter, plain)
    return text
