"""What every rule is given: the database, the clock, the team and the operator's limits."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection, Coroutine, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection

from bridge.core.signals import Signals
from bridge.core.signing import Tokens
from bridge.core.team import Team
from channels.values import Reply
from storage.engine.database import Database, StorageError, Transaction
from storage.engine.scope import Scope
from storage.types import Kind

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")
Clock = Callable[[], float]
Kinds = Mapping[Kind, Any]  # each is a `QuestionKind`, which belongs to the layer above


@dataclass(frozen=True, slots=True)
class Policy:
    """The operator's settings, as far as the rules need them."""

    channels: tuple[str, ...]  # those that are on
    base_url: str = ""
    max_open: int = 200
    attention_limit: int = 10
    lease_seconds: float = 900
    permission_seconds: float = 540
    grant_seconds: float = 3_600
    retention_days: float | None = None
    file_quota_mb: float = 200
    webhooks: bool = False
    data_folder: str | None = None
    database_place: str = ""
    own_paths: tuple[str, ...] = ()  # the server's files, which no rule lets an agent touch
    is_local: bool = False  # no channel is set up, so messages are announced at the terminal


@dataclass(frozen=True, slots=True)
class Tx:
    """One transaction, at one moment, with one version of the team."""

    conn: Connection
    topics: set[str]
    after_commit: list[Callable[[], None]]
    now: float
    team: Team
    policy: Policy
    tokens: Tokens
    kinds: Kinds


class Core:
    """The running state that every surface shares. It runs a rule, which is a function of a `Tx`, in a transaction."""

    def __init__(
        self, db: Database, team: Team, policy: Policy, tokens: Tokens, kinds: Kinds, clock: Clock = time.time
    ) -> None:
        self.db = db
        self.team = team
        self.policy = policy
        self.tokens = tokens
        self.kinds = kinds
        self.clock = clock
        self.signals = Signals()
        self.on_commit: list[Callable[[Collection[str]], None]] = [self.signals.publish]
        self.background: set[asyncio.Task[None]] = set()
        # Replies that could not be stored, by question, until the database has been told of them.
        self.unsaved_replies: dict[str, list[Reply]] = {}
        # When a read last failed. It may have been the lookup of an answer's link, and so of any question.
        self.unreadable_at = 0.0
        # A server sets this. It asks the channels who is in the user groups, and about the accounts at these addresses.
        self.refresh_user_groups: Callable[[Collection[str]], Awaitable[None]] | None = None
        # The latest reply to each question that is waiting for that, or for its write.
        self.replies_under_way: dict[str, asyncio.Event] = {}
        db.on_commit = self._announce

    async def read(self, rule: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a rule that changes nothing, on one consistent view."""
        return await self._noting_failure(
            self.db.read(lambda transaction: rule(self._tx(transaction), *args, **kwargs))
        )

    async def read_by_key(self, rule: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Like `read`, and cheaper, for a few rows that are found by their keys."""
        return await self._noting_failure(
            self.db.read_by_key(lambda transaction: rule(self._tx(transaction), *args, **kwargs))
        )

    async def read_at_once(self, rule: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Like `read_by_key`, and cheaper still, for a rule whose statements need not see the same moment."""
        return await self._noting_failure(
            self.db.read_at_once(lambda transaction: rule(self._tx(transaction), *args, **kwargs))
        )

    async def _noting_failure(self, read: Awaitable[T]) -> T:
        try:
            return await read
        except StorageError:
            self.unreadable_at = self.clock()
            raise

    async def write_about(
        self, scope: Scope, rule: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Like `write`, beside the writes that are about other things."""
        return await self.db.write(lambda transaction: rule(self._tx(transaction), *args, **kwargs), scope=scope)

    async def write(self, rule: Callable[Concatenate[Tx, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a rule while all other writes wait, and commit it. If the rule raises, nothing is stored."""
        return await self.db.write(lambda transaction: rule(self._tx(transaction), *args, **kwargs))

    async def change_team(self, rule: Callable[[Tx], Team]) -> None:
        """Run a rule that gives the next team. Each write sees the old team and its data, or the new team and its."""

        def work(transaction: Transaction) -> None:
            transaction.after_commit.append(partial(setattr, self, "team", rule(self._tx(transaction))))

        await self.db.write(work, ends_batch=True)

    def in_background(self, work: Coroutine[Any, Any, None]) -> None:
        """Run work that nobody waits for, such as tidying up after a call that is itself being cancelled."""
        task = asyncio.create_task(work)
        self.background.add(task)
        task.add_done_callback(self._finished)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self.background.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.warning("background.failed", extra={"error": str(error)})

    @contextmanager
    def reading(self) -> Iterator[Tx]:
        """Open a read that blocks. It is for commands, which have no event loop to keep free."""
        with self.db.reading() as transaction:
            yield self._tx(transaction)

    @contextmanager
    def writing(self) -> Iterator[Tx]:
        with self.db.writing() as transaction:
            yield self._tx(transaction)

    def _tx(self, transaction: Transaction) -> Tx:
        return Tx(
            transaction.conn,
            transaction.topics,
            transaction.after_commit,
            self.clock(),
            self.team,
            self.policy,
            self.tokens,
            self.kinds,
        )

    def _announce(self, topics: Collection[str]) -> None:
        for listener in self.on_commit:
            listener(topics)
