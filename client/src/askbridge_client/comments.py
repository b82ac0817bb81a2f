"""Passing on people's comments while a call waits."""

import logging
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from askbridge_client.values import Comment, Json

log = logging.getLogger("askbridge_client")

_JOINERS = "\u200c\u200d"  # emoji and some scripts need them


@dataclass(frozen=True)
class Callback:
    """A step that calls the program's `on_comment`."""

    function: Callable[[Comment], object]
    comment: Comment


class Listener:
    """Passes each comment on once, however many results hold it."""

    def __init__(self) -> None:
        self._passed_on: set[str] = set()

    def steps_for(
        self, result: Json, on_comment: Callable[[Comment], object] | None, *, only_new: bool
    ) -> list[Callback]:
        """`only_new` is for a call that a model repeats. Its earlier tries have passed on the other comments."""
        if only_new:
            self._passed_on.update(comment["id"] for comment in result.get("comments", ()) if not comment["new"])
        return [Callback(on_comment or _log, comment) for comment in self._unheard(result)]

    def _unheard(self, result: Json) -> Iterator[Comment]:
        if "grantId" in result:  # its comments are about the call that gave the grant
            return
        for comment in Comment.all_of(result):
            if comment.id not in self._passed_on:
                self._passed_on.add(comment.id)
                yield comment


def _log(comment: Comment) -> None:
    """Log it as a warning, which Python prints even where logging is not set up."""
    log.warning("%s commented on %s: %s", _harmless(comment.by), comment.ref, _harmless(comment.text))


def _harmless(text: str) -> str:
    """Spell out what could control a terminal, and indent later lines, so that none can pass for another record."""
    lines = text.replace("\r\n", "\n").split("\n")
    return "\n  ".join("".join(map(_spelled, line)) for line in lines)


def _spelled(character: str) -> str:
    is_control = unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp")
    if is_control and character not in f"\t{_JOINERS}":
        return f"⟨U+{ord(character):04X}⟩"
    return character
