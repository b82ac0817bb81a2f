"""Opening the core from the settings. Commands that work on the database stop here; the server goes on in `app`."""

import time
from dataclasses import replace

from bridge.core.signing import Tokens
from bridge.core.transaction import Clock, Core, Policy
from bridge.service import team_changes
from bridge.service.kinds import KINDS
from bridge.settings import data_folder
from bridge.settings.model import Settings
from bridge.settings.team_loader import TeamLoader
from storage.engine.urls import open_database
from storage.schema import migrate

LISTENING = "listening"  # the state that has the address at which the database's server last started


def open_core(
    settings: Settings, clock: Clock = time.time, team_loader: TeamLoader | None = None, *, to_serve: bool = False
) -> Core:
    team_loader = team_loader or TeamLoader(settings)
    policy = Policy(
        channels=tuple(settings.setups_on()),
        base_url=settings.base_url,
        max_open=settings.max_open,
        attention_limit=settings.attention_limit,
        lease_seconds=settings.lease_seconds,
        permission_seconds=settings.permission_seconds,
        grant_seconds=settings.grant_seconds,
        retention_days=settings.retention_days,
        file_quota_mb=settings.file_quota_mb,
        webhooks=settings.webhook_url is not None,
        data_folder=str(settings.data_dir.resolve()),
        own_paths=settings.own_paths(),
        is_local=not settings.channels_set_up(),
    )
    tokens = Tokens(settings.signing_secret())
    db = open_database(settings.database, writers=settings.database_connections)
    try:
        data_folder.hide_from_git(settings.data_dir)
        if to_serve:
            db.claim()
        migrate(db, beside_servers=to_serve and db.has_replicas)  # replicas that start together see each other
        core = Core(db, team_loader.team(), replace(policy, database_place=db.place), tokens, KINDS, clock)
        team_loader.load_found_addresses(core)
        with core.reading() as tx:  # only a server stores the change: a command may have other settings
            core.team = team_changes.traced(tx, team_loader.team()).team
    except BaseException:
        db.close()
        raise
    return core
