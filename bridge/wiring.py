"""Opening the core from the settings. Commands that work on the database stop here; the server goes on in `app`."""

import time

from bridge.config import Settings
from bridge.core.context import Clock, Core, Policy
from bridge.core.team import Team, with_default
from bridge.core.tokens import Tokens
from storage.database import Database
from storage.schema import migrate


def open_core(settings: Settings, clock: Clock = time.time) -> Core:
    team = with_default(Team(), settings.default_route())
    policy = Policy(
        channels=frozenset(name for name, on in (("slack", settings.slack()), ("email", settings.email())) if on),
        base_url=settings.base_url,
        max_open=settings.max_open,
        attention_limit=settings.attention_limit,
        lease_seconds=settings.lease_seconds,
        permission_seconds=settings.permission_seconds,
        retention_days=settings.retention_days,
        webhooks=settings.webhook_url is not None,
    )
    tokens = Tokens(settings.signing_secret())
    db = Database(settings.database)
    try:
        migrate(db)
    except BaseException:
        db.close()
        raise
    return Core(db, team, policy, tokens, clock)
