"""Running an admin's operations on the database itself."""

from collections.abc import Generator, Mapping
from contextlib import nullcontext
from typing import Any

from bridge.admin.operation import Change, Read, Stream
from bridge.admin.operations import OPERATIONS
from bridge.core.actors import OPERATOR
from bridge.core.arguments import parse
from bridge.core.transaction import Core


class OnDatabase:
    """`bridge.cli.support.admin.Admin`."""

    def __init__(self, core: Core) -> None:
        self._core = core

    def call(self, route: str, /, **arguments: Any) -> Mapping[str, Any]:
        operation = OPERATIONS[route]
        parsed = parse(operation.arguments, arguments)
        if isinstance(operation, Change):
            with self._core.writing() as tx:
                return operation.run(tx, OPERATOR, parsed)
        assert isinstance(operation, Read)
        with self._core.reading() as tx:
            return operation.run(tx, parsed)

    def stream(self, route: str, /, **arguments: Any) -> Generator[str, None, None]:
        """Read all the pieces from one view, since no caller here is slow."""
        operation = OPERATIONS[route]
        assert isinstance(operation, Stream)
        with self._core.reading() as tx:
            yield from operation.run(lambda: nullcontext(tx), parse(operation.arguments, arguments))
