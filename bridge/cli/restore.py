"""`askbridge restore`."""

from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.support import fail, plain_errors
from bridge.cli.support.beside_server import server_settings
from bridge.service import recovery
from bridge.service.open_core import open_core
from bridge.service.restores import RestoreWatch
from bridge.settings.model import Settings
from bridge.settings.team_loader import TeamLoader
from storage import restore as storage
from storage import schema
from storage.backup import dated_name
from storage.engine.database import StorageError
from storage.engine.urls import open_database, parse_url


def restore(
    file: Annotated[Path, typer.Argument(help="From `askbridge backup`.", exists=True, dir_okay=False)],
) -> None:
    """Put a backup in the database's place, while no server runs. Nothing that was spent or revoked works again."""

    source = file.absolute()
    with plain_errors(), server_settings(is_set_up=True, says_if_new=False) as settings:
        url, team = parse_url(settings.database), TeamLoader(settings)
        try:
            storage.check(url, source)
        except StorageError as error:
            fail(f"{file} cannot be restored: {error}. Nothing was changed.")
        existed = schema.exists(settings.database)
        with closing(open_database(settings.database)) as db:
            try:
                db.claim_alone()
            except StorageError as error:
                fail(f"Nothing was restored: {error}.")
            is_witnessed = existed and _set_aside(settings, team)
            try:
                storage.restore(url, source)
            except (StorageError, OSError) as error:
                fail(f"{file} could not be restored, and the database is as it was: {error}.")
            core = open_core(settings, team_loader=team)
            with closing(core.db):
                RestoreWatch(core, settings.data_dir).check(is_restored=True, is_witnessed=is_witnessed)
                with core.reading() as tx:
                    typer.echo("\n".join([*recovery.report(tx), "Now start `askbridge serve`."]))


def _set_aside(settings: Settings, team: TeamLoader) -> bool:
    """Keep a copy of the present database and note its keys. Say whether it could be read for that."""
    url = parse_url(settings.database)
    kept = settings.data_dir / dated_name("before-restore", url)
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        storage.set_aside(url, kept)
    except (StorageError, OSError) as error:
        way_on = "If it is damaged, set ASKBRIDGE_DATABASE_URL to a new, empty database, and restore into that."
        fail(f"Nothing was restored, since the present database could not be copied to {kept} first: {error}. {way_on}")
    typer.echo(f"The present database is kept as {kept}.")
    with suppress(StorageError):  # it may be damaged
        core = open_core(settings, team_loader=team)
        with closing(core.db):
            return not RestoreWatch(core, settings.data_dir).check()
    return False
