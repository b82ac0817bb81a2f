"""Making sure that everyone who uses a database signs with the same secret."""

from bridge.core.signing import hash_secret
from bridge.core.transaction import Tx
from channels import traits
from storage.queries import deliveries, state


def matches(tx: Tx) -> bool:
    return state.get(tx.conn, "secret").get("fingerprint") in (None, tx.tokens.derive("fingerprint", ""))


def adopt(tx: Tx) -> None:
    """Make this the database's secret.

    Links that were sent keep working, since their hashes are stored. Mail still to be sent gets new ones.
    """
    if not matches(tx):
        for delivery in deliveries.of_open_questions(tx.conn):
            if traits(delivery.channel).needs_reply_token:
                deliveries.add_token(tx.conn, delivery.id, hash_secret(tx.tokens.reply(delivery.id)))
    state.put(tx.conn, "secret", {"fingerprint": tx.tokens.derive("fingerprint", "")})
