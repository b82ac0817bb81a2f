"""What the commands share.

The database's libraries take a second to import, and the commands that only call a server do not wait for that.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import typer

from bridge.settings import known_servers
from bridge.settings.environment import ConfigError

NOT_INTACT, USAGE_ERROR = 1, 2


def fail(message: str, code: int = USAGE_ERROR) -> NoReturn:
    typer.echo(f"askbridge: {message}", err=True)
    raise typer.Exit(code)


def fail_as_refused(code: object, message: str) -> NoReturn:
    fail(message, NOT_INTACT if code == "record_broken" else USAGE_ERROR)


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
            fail_as_refused(error.code, str(error))
        if not isinstance(error, StorageError):
            raise
        fail(f"Cannot use the database (ASKBRIDGE_DATABASE_URL, or else the file in ASKBRIDGE_DATA_DIR): {error}.")


def client_settings() -> dict[str, str]:
    """Give the settings by which a command reaches the server, and say if the folder's `.env` tried to change them."""
    values = known_servers.client_settings()
    if ignored := known_servers.ignored_settings(values):
        typer.echo(
            f"askbridge: {', '.join(ignored)} in this folder's .env is ignored, since a folder may not choose who "
            "approves. If it is your own, set it in the environment, or start `askbridge serve` here once.",
            err=True,
        )
    return values
