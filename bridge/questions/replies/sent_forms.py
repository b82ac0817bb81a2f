"""Forms that have been sent. Each drawn form acts once, and a reload or a second tap gets the first receipt again."""

from dataclasses import replace
from typing import Any

from bridge.core import events
from bridge.core.signing import hash_secret
from bridge.core.transaction import Tx
from bridge.questions.views import prompt_of
from channels.text import fields
from channels.text.plain import storable
from channels.values import Choose, Receipt, Reply, Sender, Words
from storage.models import Question
from storage.queries import marks, questions

FINAL = ("accepted", "noted", "closed")  # after any other receipt, the form can be corrected and sent again


def sent_before(tx: Tx, question: Question, reply: Reply) -> Receipt | None:
    """Give the receipt for a form that has acted already, if it holds the same as it did then.

    One that holds something else was brought back by Back and changed, so it is a new attempt.
    """
    mark = marks.find(tx.conn, _key(question.id, reply.sender, reply.form)) if reply.form else None
    if mark is None or mark.details is None or mark.details["content"] != _content(reply):
        return None
    return replace(_as_it_stands(question, mark.details), prompt=prompt_of(question))


def keep(tx: Tx, question: Question, reply: Reply, receipt: Receipt) -> Receipt:
    """Store a form's receipt. If the form came too late, the receipt holds its words, so that they can be shown."""
    if reply.form is None or receipt.kind not in FINAL:
        return receipt
    action, outcome = reply.action, question.outcome
    words = (action.note if isinstance(action, Choose) else action.text if isinstance(action, Words) else "").strip()
    if isinstance(action, Choose) and action.entries and receipt.kind == "closed":
        changes = fields.in_words(fields.check(prompt_of(question).fields, action.entries), only_changes=True)
        words = "\n".join(filter(None, [changes, words]))
    # They may have sent the same from another tab.
    if receipt.kind == "closed" and not (outcome and any(_holds(outcome[part], words) for part in ("text", "note"))):
        receipt = replace(receipt, words=storable(words))
    stored = {"kind": receipt.kind, "message": receipt.message, "words": receipt.words}
    key = _key(question.id, reply.sender, reply.form)
    details = {"receipt": stored, "content": _content(reply), "version": questions.get(tx.conn, question.id).version}
    marks.put(tx.conn, key, tx.now, question.id, details)
    if reply.kept and receipt.kind == "noted":
        entered = {name: list(map(storable, values)) for name, values in reply.kept.items()}
        marks.put(tx.conn, _kept_key(tx, question.id, reply.sender), tx.now, question.id, entered)
    return receipt


def kept_entries(tx: Tx, question_id: str, sender: Sender) -> dict[str, list[str]]:
    """Give what a form's fields held when this person put it off or handed it on."""
    mark = marks.find(tx.conn, _kept_key(tx, question_id, sender))
    return (mark.details if mark else None) or {}


def receipt_of(tx: Tx, question_id: str, sender: Sender, form: str) -> Receipt | None:
    mark = marks.find(tx.conn, _key(question_id, sender, form))
    return _as_it_stands(questions.get(tx.conn, question_id), mark.details) if mark and mark.details else None


def _as_it_stands(question: Question, details: dict[str, Any]) -> Receipt:
    """Give a stored receipt, less what it said of how the question then stood, if that has changed."""
    receipt = Receipt(**details["receipt"])
    if receipt.kind == "noted" and details.get("version") != question.version:
        since = "has closed" if question.closed_at is not None else "has changed"
        return replace(
            receipt, message=f"What you sent was taken. {events.ref(question)} {since} since, as shown here."
        )
    return receipt


def _holds(text: str | None, words: str) -> bool:
    """Say whether an answer has these words as whole lines, or after its choice."""
    return any(f"{before}{words}\n" in f"\n{text}\n" for before in ("\n", ": "))


def _key(question_id: str, sender: Sender, form: str) -> str:
    return "form:" + hash_secret(f"{question_id} {sender.via} {sender.person_id or sender.address} {form}")


def _kept_key(tx: Tx, question_id: str, sender: Sender) -> str:
    person = tx.team.behind(sender)
    return f"kept:{question_id}:{person.ids[0] if person else sender.address}"


def _content(reply: Reply) -> str:
    return hash_secret(repr(reply.action))
