"""Forms that have been sent. Each drawn form acts once, and a reload or a second tap gets the first receipt again."""

from dataclasses import replace
from typing import cast

from bridge.core import events
from bridge.core.signing import hash_secret
from bridge.core.transaction import Tx
from bridge.questions.views import prompt_of
from channels.text import fields
from channels.text.plain import storable
from channels.values import Choose, Receipt, ReceiptKind, Reply, Sender
from storage.models import FormReceipt, Question
from storage.queries import questions
from storage.queries.replies import entries, form_receipts

FINAL = ("accepted", "noted", "closed")  # after any other receipt, the form can be corrected and sent again


def sent_before(tx: Tx, question: Question, reply: Reply) -> Receipt | None:
    """Give the receipt for a form that has acted already, if it holds the same as it did then.

    One that holds something else was brought back by Back and changed, so it is a new attempt.
    """
    if not reply.form:
        return None
    stored = form_receipts.find(tx.conn, _key(question.id, reply.sender, reply.form))
    if stored is None or stored.content_hash != _content_hash(reply):
        return None
    return replace(_as_it_stands(question, stored), prompt=prompt_of(tx, question))


def keep(tx: Tx, question: Question, reply: Reply, receipt: Receipt) -> Receipt:
    """Store a form's receipt. If the form came too late, the receipt holds its changes, so that they can be shown."""
    if reply.form is None or receipt.kind not in FINAL:
        return receipt
    if receipt.kind == "closed":
        receipt = replace(receipt, words=storable(_unsent_changes(tx, question, reply)))
    key = _key(question.id, reply.sender, reply.form)
    form_receipts.remove(tx.conn, key)
    form_receipts.add(
        tx.conn,
        key=key,
        question_id=question.id,
        content_hash=_content_hash(reply),
        kind=receipt.kind,
        message=storable(receipt.message),
        words=receipt.words,
        version=questions.get(tx.conn, question.id).version,
    )
    if reply.kept and receipt.kind == "noted":
        entered = {name: [storable(value) for value in values] for name, values in reply.kept.items()}
        entries.put_on_page(tx.conn, question.id, tx.team.id_behind(reply.sender), entered)
    return receipt


def kept_entries(tx: Tx, question_id: str, sender: Sender) -> dict[str, list[str]]:
    """Give what a form's fields held when this person put it off or handed it on."""
    return entries.on_page(tx.conn, question_id, tx.team.id_behind(sender))


def receipt_of(tx: Tx, question_id: str, sender: Sender, form: str) -> Receipt | None:
    stored = form_receipts.find(tx.conn, _key(question_id, sender, form))
    if stored is None:
        return None
    return _as_it_stands(questions.get(tx.conn, question_id), stored)


def _as_it_stands(question: Question, stored: FormReceipt) -> Receipt:
    """Give a stored receipt, less what it said of how the question then stood, if that has changed."""
    message = stored.message
    if stored.kind == "noted" and stored.version != question.version:
        message = f"What you sent was taken. {events.ref(question)} has changed since, as shown here."
    return Receipt(cast("ReceiptKind", stored.kind), message, words=stored.words)


def _unsent_changes(tx: Tx, question: Question, reply: Reply) -> str:
    """Give what a person changed in a form, unless they have sent the same from another tab."""
    if not isinstance(reply.action, Choose) or not reply.action.entries:
        return ""
    changes = fields.in_words(fields.check(prompt_of(tx, question).fields, reply.action.entries), only_changes=True)
    answer = question.outcome["text"] if question.outcome else ""
    return "" if f"\n{changes}\n" in f"\n{answer}\n" else changes


def _key(question_id: str, sender: Sender, form: str) -> str:
    return "form:" + hash_secret(f"{question_id} {sender.via} {sender.person_id or sender.address} {form}")


def _content_hash(reply: Reply) -> str:
    return hash_secret(repr(reply.action))
