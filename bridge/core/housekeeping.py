"""Optional retention."""

from bridge.core.context import Core
from storage import retention

BATCH = 200  # so that an answer never waits long for the write lock
MARKS_KEPT = 8 * 86_400  # longer than a sign-in lasts


async def tidy(core: Core) -> None:
    await core.write(lambda tx: retention.remove_marks(tx.conn, tx.now - MARKS_KEPT))
    if days := core.policy.retention_days:
        while await core.write(lambda tx: retention.remove_batch(tx.conn, tx.now - days * 86_400, BATCH)):
            pass
