"""What a restored database must forget. Anything in it may have been spent, revoked or answered since the backup."""

from collections.abc import Sequence
from typing import Any

from bridge.approvals import outcomes
from bridge.approvals.granting import grants
from bridge.audit.witness import Seen
from bridge.core import actors, events, key_changes, outbox
from bridge.core.event_types.records import Restored
from bridge.core.transaction import Tx
from bridge.hooks import inner_patches
from bridge.inbox import sign_in
from bridge.questions import cards, closing
from bridge.questions.deadlines import reminders
from bridge.questions.kinds import traits_of
from bridge.questions.replies import votes
from bridge.service import team_changes
from storage.models import Question
from storage.queries import keys, lineage, oauth_tokens, questions, state
from storage.queries import outbox as stored_jobs
from storage.types import DeliveryState

# Numbers that are left out, beyond the last that is known. Where the time since is unknown, one more for each second.
MARGIN, MARGIN_WITH_NO_WITNESS, EVENTS_A_QUESTION = 1_000, 10_000, 100
_KEY = "restored"
_WHY = "askbridge was restored from a backup"


def recover(tx: Tx, seen: Sequence[Seen], *, is_sure: bool) -> None:
    """Make a restored database safe to use. `is_sure` says that `seen` shows the very end of the lost one."""
    backup_ends_at = lineage.stored(tx.conn).event
    _skip_numbers(tx, seen, is_sure)
    events.put_all_in_order(tx)
    backed_up_at, database = lineage.last_moment(tx.conn) or 0, lineage.id_of(tx.conn)
    if later := [each for each in seen if each.database == database and each.at >= backed_up_at]:
        team_changes.catch_up(tx, later[-1].roster)
    with key_changes.recorded(tx, actors.RESTORE):
        for key in (key for each in seen for key in each.keys):
            _carry_over(tx, key)
    oauth_tokens.remove_all(tx.conn)
    sign_in.end_all(tx)
    end_allows(tx)
    questions.mark_all_returned(tx.conn, tx.now)
    stored_jobs.mark_unsure(tx.conn, outbox.SEND.name)
    withdrawn = reopened = 0
    for question in questions.every_open(tx.conn):
        if traits_of(tx, question).survives_restore:
            _ask_again(tx, question)
            reopened += 1
        else:
            closing.withdraw(tx, question, f"{_WHY}, and this may have been answered since.")
            withdrawn += 1
    restored = Restored(withdrawn=withdrawn, reopened=reopened, keys_are_known=is_sure, backup_ends_at=backup_ends_at)
    events.record_for(tx, None, restored)
    state.put(tx.conn, _KEY, restored.details())


def end_allows(tx: Tx) -> None:
    """End whatever lets a call run, since the writes that spent or revoked it may be among those that were lost."""
    grants.end_on(tx, None, "restored", f"The grant ended when {outcomes.WENT_BACK}")
    outcomes.void_allows(tx)
    inner_patches.forget_all(tx)


def report(tx: Tx) -> list[str]:
    """Say what the last restore did, unless a server has said so."""
    done = state.get(tx.conn, _KEY)
    if not done:
        return []
    lines = [
        "The database was restored from a backup. Grants, Allows, inbox sessions and OAuth tokens have ended.",
        f"Open approvals withdrawn: {done['withdrawn']}. Other open questions asked again: {done['reopened']}.",
    ]
    if done["keysAreKnown"]:
        return [*lines, "Keys are as they were before the restore."]
    working = ", ".join(key.name for key in keys.every(tx.conn) if key.revoked_at is None and key.owner is None)
    return [
        *lines,
        f"A key that was revoked since the backup may work again. These keys work: {working or 'none'}.",
        "`askbridge keys revoke NAME` ends one.",
    ]


def note_as_reported(tx: Tx) -> None:
    state.put(tx.conn, _KEY, {})


def _skip_numbers(tx: Tx, seen: Sequence[Seen], is_sure: bool) -> None:
    last_known = max([lineage.last_moment(tx.conn) or 0, *(each.at for each in seen)]) or tx.now
    unknown = 0 if is_sure else int(max(0, tx.now - last_known))
    margin, own = (MARGIN if seen else MARGIN_WITH_NO_WITNESS) + unknown, lineage.handed_out(tx.conn)
    ref, event = max([own.ref, *(each.ref for each in seen)]), max([own.event, *(each.event for each in seen)])
    lineage.skip_to(tx.conn, lineage.Progress(ref + margin, event + margin * EVENTS_A_QUESTION))


def _carry_over(tx: Tx, seen: dict[str, Any]) -> None:
    """Give a key what became of it after the backup. Whatever either side has revoked stays so."""
    key, values = keys.find(tx.conn, seen["name"]), {name: value for name, value in seen.items() if name != "name"}
    holder = keys.by_hash(tx.conn, seen["key_hash"])
    if holder and holder.revoked_at is None and seen["revoked_at"] is not None:
        keys.change(tx.conn, holder.name, revoked_at=seen["revoked_at"])
    if holder:
        keys.change(tx.conn, holder.name, routes=seen["routes"], disconnected=seen["disconnected"])
    elif key is None:
        keys.add(tx.conn, **seen)
    elif key.created_at < seen["created_at"]:
        keys.change(tx.conn, key.name, **values)


def _ask_again(tx: Tx, question: Question) -> None:
    """Give a question working cards. A vote may have been changed since, and a default may have been answered over."""
    question, placed = cards.change(
        tx, votes.keep(tx, question, []), unconfirmed_replies=None, default_option=None, held_until=None
    )
    text = f"{_WHY}, so {events.ref(question)} is open. If you have answered or voted, please do so again."
    for delivery in placed:
        if delivery.state == DeliveryState.SENT and delivery.people:
            reminders.queue_reminder(tx, delivery, {"people": delivery.people, "text": text})
        elif delivery.state == DeliveryState.SENT:
            cards.note(tx, delivery, "restored", text)
