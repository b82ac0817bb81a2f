"""Which servers share the database. Each may hold an answer that the others have not seen."""

from bridge.core.transaction import Tx
from storage.queries import locks, state

BEAT_SECONDS = 3
FORGOTTEN_AFTER = 3_600
_KEY = "replicas"
SCOPE = locks.named(_KEY)


def beat(tx: Tx, name: str) -> None:
    others = {other: at for other, at in state.get(tx.conn, _KEY).items() if tx.now - at < FORGOTTEN_AFTER}
    state.put(tx.conn, _KEY, others | {name: tx.now})


def leave(tx: Tx, name: str) -> None:
    state.put(tx.conn, _KEY, {other: at for other, at in state.get(tx.conn, _KEY).items() if other != name})


def seen_since(tx: Tx, since: float) -> set[str]:
    return {name for name, at in state.get(tx.conn, _KEY).items() if at >= since}
