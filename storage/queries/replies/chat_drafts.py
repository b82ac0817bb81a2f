"""Drafts from a chat, each by the key of its message."""

from storage.engine.rows import Rows
from storage.models import ChatDraft

_rows = Rows(ChatDraft, "message_key")
find, add, remove = _rows.find, _rows.add, _rows.remove
