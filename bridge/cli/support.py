"""What the commands share.

The database's libraries take a second to import, and the commands that only call a server do not wait for that.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

import typer

from bridge.settings.environment import ConfigError

if TYPE_CHECKING:
    from bridge.core.transaction import Core

USAGE_ERROR = 2


def fail(message: str, code: int = USAGE_ERROR) -> NoReturn:
    typer.echo(f"askbridge: {message}", err=True)
    raise typer.Exit(code)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Say what the user can mend in a sentence, with no traceback."""
    try:
        yield
    except ConfigError as error:
        fail(str(error))
    except Exception as error:
        from bridge.core.errors import Refusal
        from storage.engine.database import StorageError

        if isinstance(error, Refusal):
            fail(str(error))
        if not isinstance(error, StorageError):
            raise
        fail(f"Cannot use the database (ASKBRIDGE_DATABASE_URL, or else the file in ASKBRIDGE_DATA_DIR): {error}.")


@contextmanager
def opened_core() -> Iterator["Core"]:
    """Open the server's own database, for commands that run beside it."""
    from bridge.service.open_core import open_core
    from bridge.settings.model import load_settings

    with plain_errors():
        core = open_core(load_settings())
        try:
            yield core
        finally:
            core.db.close()
