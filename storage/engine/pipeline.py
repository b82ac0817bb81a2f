"""Statements that go to PostgreSQL together, in one round trip.

A statement whose result nobody needs yet waits here for the next one whose result is needed, or for the commit. This
uses libpq's pipeline through `psycopg.pq`. A cursor's pipeline would send each statement by itself, with a turn of the
event loop between them, while the server holds the locks of the earlier ones.
"""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from psycopg import AsyncConnection, Error, OperationalError, errors
from psycopg.adapt import PyFormat, Transformer
from psycopg.pq import ConnStatus, DiagnosticField, ExecStatus
from psycopg.pq.abc import PGresult
from sqlalchemy import exc
from sqlalchemy.util import await_only

OnRows = Callable[[list[tuple[Any, ...]]], object]


class _Statement(NamedTuple):
    sql: str
    values: Sequence[Any]
    on_rows: OnRows | None


class Pipeline:
    """One connection's pipeline. After an error from the server, the connection must be closed."""

    def __init__(self, driver: AsyncConnection[Any], *, prepares: bool) -> None:
        self._pg = driver.pgconn
        self._values = Transformer(driver)
        self._prepares = prepares
        self._names: dict[str, bytes] = {}  # of the statements that the server has prepared
        self._waiting: list[_Statement] = []
        self.owes_rows = False

    def add(self, sql: str, values: Sequence[Any] = (), on_rows: OnRows | None = None) -> None:
        """Queue a statement, whose parameters are $1, $2 and so on."""
        try:
            dumped = self._values.dump_sequence(values, [PyFormat.TEXT] * len(values))
        except Error as error:
            raise exc.DBAPIError.instance(sql, None, error, Error) from error
        self._waiting.append(_Statement(sql, dumped, on_rows))
        self.owes_rows |= on_rows is not None

    def discard(self) -> None:
        self._waiting, self.owes_rows = [], False

    def send(self) -> None:
        """Do `exchange` from a rule, which waits in its greenlet while the event loop goes on."""
        if self._waiting:
            await_only(self.exchange())

    async def exchange(self) -> None:
        """Send what is queued, and hand out the results."""
        statements, sql = self._waiting, None
        self.discard()
        try:
            expected = self._write(statements)
            while self._pg.flush():
                await self._wait(to_write=True)
            for sql, _, on_rows in expected:  # noqa: B007 - an error names its statement
                result = await self._next_result()
                if on_rows:
                    on_rows(self._rows_of(result))
            await self._next_result()
            self._pg.exit_pipeline_mode()
        except Error as error:
            if isinstance(error, errors.AdminShutdown | errors.CrashShutdown | errors.IdleSessionTimeout):
                self._pg.finish()  # the server has hung up, which libpq may not have seen yet
            raise exc.DBAPIError.instance(sql, None, error, Error) from error

    def _write(self, statements: list[_Statement]) -> list[_Statement]:
        """Give libpq the statements, and list what each result will belong to."""
        expected = []
        self._pg.enter_pipeline_mode()
        for statement in statements:
            sql, values, _ = statement
            if self._prepares and sql not in self._names:
                self._names[sql] = f"askbridge_{len(self._names)}".encode()
                self._pg.send_prepare(self._names[sql], sql.encode())
                expected.append(_Statement(sql, (), None))
            if self._prepares:
                self._pg.send_query_prepared(self._names[sql], values)
            else:
                self._pg.send_query_params(sql.encode(), values)
            expected.append(statement)
        self._pg.pipeline_sync()
        return expected

    async def _next_result(self) -> PGresult:
        result = None
        while result is None:  # there is a None after each statement's result
            if self._pg.status != ConnStatus.OK:
                raise OperationalError("the connection is lost")
            while self._pg.is_busy():
                await self._wait()
            result = self._pg.get_result()
        if result.status == ExecStatus.FATAL_ERROR:
            raise _error_of(result)
        return result

    async def _wait(self, *, to_write: bool = False) -> None:
        """Wait for the socket, and take in what the server has sent, which it may be waiting to get rid of."""
        loop, socket = asyncio.get_running_loop(), self._pg.socket
        ready = asyncio.Event()
        loop.add_reader(socket, ready.set)
        if to_write:
            loop.add_writer(socket, ready.set)
        try:
            await ready.wait()
        finally:
            loop.remove_reader(socket)
            if to_write:
                loop.remove_writer(socket)
        self._pg.consume_input()

    def _rows_of(self, result: PGresult) -> list[tuple[Any, ...]]:
        if not result.ntuples:
            return []
        self._values.set_pgresult(result)
        return self._values.load_rows(0, result.ntuples, tuple)


def _error_of(result: PGresult) -> Error:
    """Leave out the details, which may quote a row."""
    message = (result.error_field(DiagnosticField.MESSAGE_PRIMARY) or result.error_message).decode(errors="replace")
    try:
        return errors.lookup((result.error_field(DiagnosticField.SQLSTATE) or b"").decode())(message)
    except KeyError:
        return OperationalError(message)
