"""Hear what other replicas commit, by PostgreSQL's LISTEN."""

import asyncio
import json
import logging

from storage.database import NOTIFY_CHANNEL, Database

log = logging.getLogger(__name__)

RECONNECT_SECONDS = 1


async def listen(db: Database) -> None:
    """Pass other replicas' topics to `db.on_commit` until cancelled. What a gap misses, the sweeps catch."""
    import psycopg  # an optional dependency

    address = db.url.set(drivername="postgresql").render_as_string(hide_password=False)
    while True:
        try:
            async with await psycopg.AsyncConnection.connect(address, autocommit=True, connect_timeout=5) as conn:
                await conn.execute(f"LISTEN {NOTIFY_CHANNEL}")
                async for notice in conn.notifies():
                    origin, *topics = json.loads(notice.payload)
                    if origin != db.origin:
                        db.on_commit(topics)
        except (psycopg.Error, ValueError) as error:
            log.warning("database.listen_lost", extra={"error": type(error).__name__})
            await asyncio.sleep(RECONNECT_SECONDS)
