"""Searching questions for words, whatever their case, accents and quotes."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from bridge.core import events
from bridge.core.transaction import Tx
from storage.models import Question
from storage.queries import sessions
from storage.queries.replies import agent_messages, comments

_IGNORED = re.compile(r"[\u0300-\u036f\"'`‘’‚‛“”„‟«»‹›]")
_WITH_A_STROKE = {"ø": "o", "ł": "l", "đ": "d", "ı": "i"}  # Unicode does not take these apart


def words_of(query: str) -> list[str]:
    return _folded(query).split()


def text_of(tx: Tx, question: Question) -> str:
    """Give all that a search looks at."""
    outcome: Mapping[str, object] = question.outcome or {}
    parts: list[object] = [events.ref(question), question.question, question.agent, question.project]
    parts += [question.session, question.task_title, question.context]
    if question.session_id and (session := sessions.find(tx.conn, question.session_id)):
        parts.append(session.folder)
    parts += [outcome.get(part) for part in ("text", "note", "by", "via", "said")]
    for option in question.options:
        parts += [option["label"], option["value"], option.get("description")]
    for field in question.fields or ():
        parts += [field["label"], field["default"]]
    parts += [file["name"] for file in question.attachments or ()]
    for comment in comments.of_question(tx.conn, question):
        parts += [comment.by, comment.text]
    parts += [message.text for message in agent_messages.of_question(tx.conn, question)]
    for vote in question.votes:
        parts += [vote["by"], vote.get("note")]
    return " ".join(str(part) for part in parts if part)


def has_all(text: str, words: Sequence[str]) -> bool:
    folded = _folded(text)
    return all(word in folded for word in words)


def _folded(text: str) -> str:
    text = _IGNORED.sub("", unicodedata.normalize("NFKD", text.replace("´", "")).casefold())
    for letter, plain in _WITH_A_STROKE.items():
        text = text.replace(letter, plain)
    return text
