"""Removing what has expired, and the optional retention of history."""

from collections.abc import Mapping

from bridge.audit import upkeep
from bridge.core.transaction import Core
from bridge.questions.files import UNUSED_SECONDS
from bridge.settings.rule_file import LONGEST_WINDOW
from channels.protocol import Channel
from storage.queries import files, oauth_tokens, retention, rules, sessions, sign_ins

BATCH = 100  # so that an answer never waits long behind one
MARKS_KEPT = 8 * 86_400  # longer than a sign-in lasts


async def tidy(core: Core, channels: Mapping[str, Channel]) -> None:
    await core.write(lambda tx: retention.remove_marks(tx.conn, tx.now - MARKS_KEPT))
    await core.write(lambda tx: sign_ins.remove_before(tx.conn, tx.now - MARKS_KEPT))
    await core.write(lambda tx: oauth_tokens.remove_expired(tx.conn, tx.now))
    await core.write(lambda tx: sessions.remove_ended(tx.conn, tx.now - MARKS_KEPT))
    await core.write(lambda tx: rules.remove_uses(tx.conn, tx.now - LONGEST_WINDOW))
    if days := core.policy.retention_days:
        await core.write(lambda tx: rules.remove_calls(tx.conn, tx.now - days * 86_400))
        cut_off = core.clock() - days * 86_400
        while old := await core.read(lambda tx: retention.older_than(tx.conn, cut_off, BATCH, upkeep.LASTING)):
            await core.write(upkeep.remove, old)
        for channel in channels.values():
            await channel.tidy(cut_off)
    before = core.clock() - UNUSED_SECONDS
    for file_id in await core.read(lambda tx: files.unused_before(tx.conn, before)):
        await core.write(lambda tx, file_id: files.remove_if_unused(tx.conn, file_id, before), file_id)
