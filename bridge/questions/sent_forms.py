"""Forms that have been sent. Each drawn form acts once, and a reload or a second tap gets the first receipt again."""

from dataclasses import replace

from bridge.core.signing import hash_secret
from bridge.core.transaction import Tx
from bridge.questions.views import prompt_of
from channels.text import fields
from channels.text.plain import storable
from channels.values import Choose, Receipt, Reply, Sender, Words
from storage.models import Question
from storage.queries import marks

FINAL = ("accepted", "noted", "closed")  # after any other receipt, the form can be corrected and sent again


def sent_before(tx: Tx, question: Question, reply: Reply) -> Receipt | None:
    """Give the receipt for a form that has acted already."""
    mark = marks.find(tx.conn, _key(question.id, reply.sender, reply.form)) if reply.form else None
    if mark is None or mark.details is None:
        return None
    receipt = Receipt(**mark.details["receipt"], prompt=prompt_of(question))
    if mark.details["content"] == _content(reply):
        return receipt
    message = f"This form was sent before. {receipt.message} What it holds now has not been sent."
    return replace(receipt, kind="unclear", message=message)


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
    marks.first_time(tx.conn, key, tx.now, question.id, {"receipt": stored, "content": _content(reply)})
    return receipt


def receipt_of(tx: Tx, question_id: str, sender: Sender, form: str) -> Receipt | None:
    mark = marks.find(tx.conn, _key(question_id, sender, form))
    return Receipt(**mark.details["receipt"]) if mark and mark.details else None


def _holds(text: str | None, words: str) -> bool:
    """Say whether an answer has these words as whole lines, or after its choice."""
    return any(f"{before}{words}\n" in f"\n{text}\n" for before in ("\n", ": "))


def _key(question_id: str, sender: Sender, form: str) -> str:
    return "form:" + hash_secret(f"{question_id} {sender.via} {sender.address} {form}")


def _content(reply: Reply) -> str:
    return hash_secret(repr(reply.action))
