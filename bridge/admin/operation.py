"""The three kinds of operation. Each is a route under /api/v1/admin, which a command can also run on the database."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from bridge.core.actors import Actor
from bridge.core.arguments import Arguments
from bridge.core.transaction import Tx

Reading = Callable[[], AbstractContextManager[Tx]]


class NoArguments(Arguments):
    pass


@dataclass(frozen=True, slots=True)
class Read:
    """A GET that gives a JSON object. Its arguments come from the path and the query."""

    summary: str
    arguments: type[Arguments]
    run: Callable[[Tx, Any], Mapping[str, Any]]


@dataclass(frozen=True, slots=True)
class Change:
    """A POST that gives a JSON object. Its arguments come from the path and the body."""

    summary: str
    arguments: type[Arguments]
    run: Callable[[Tx, Actor, Any], Mapping[str, Any]]


@dataclass(frozen=True, slots=True)
class Stream:
    """A GET that gives text of any length, a piece at a time.

    `run` opens a read for each piece, and yields only after closing it, so a slow caller holds no connection. It can
    refuse the call only before its first piece.
    """

    summary: str
    arguments: type[Arguments]
    run: Callable[[Reading, Any], Iterator[str]]
    media_type: str = "application/jsonl"


Operation = Read | Change | Stream
