"""Showing people's comments on standard error."""

from collections.abc import Iterable, Mapping
from typing import Any

import typer

from channels.text.plain import escape_controls


class CommentPrinter:
    """Shows each comment once, however many results hold it."""

    def __init__(self) -> None:
        self._shown: set[str] = set()

    def show(self, comments: Iterable[Mapping[str, Any]]) -> None:
        for comment in comments:
            if comment["id"] not in self._shown:
                self._shown.add(comment["id"])
                typer.echo(_as_text(comment), err=True)


def _as_text(comment: Mapping[str, Any]) -> str:
    """Indent its later lines, so that none can pass for the command's own."""
    return escape_controls(f"{comment['by']} commented: {comment['text']}").replace("\n", "\n  ")
