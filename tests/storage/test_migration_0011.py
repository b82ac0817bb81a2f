"""Format 0011 moves comments and the details of marks into tables. What 0.2.0 stored there must all arrive."""

import pytest
import sqlalchemy as sa

from storage.queries import approvals, deliveries, hooks, marks, questions, sign_ins
from storage.queries.replies import comments, drafts, entries, form_receipts, sent_copies
from storage.types import UnsentCause
from tests.storage.older import migrated

COMMENTS = [{"text": text, "by": "ana", "via": "slack", "at": 5.0} for text in ("Why?", "Nul \0 😀")]
UNREACHED = "Nobody could be reached, so this is denied. Refused."
MARKS = {
    "slack:C1:1.2": {"by": "UANA", "text": "Only on Monday"},
    "form:f": {"receipt": {"kind": "noted", "message": "Counted.", "words": ""}, "content": "hash"},
    "entries:q1:ana": {"amount": "80"},
    "entries:q1:ana:unproven": {"amount": "9"},
    "kept:q1:id-ana": {"amount": ["7"]},
    "attempted:q1": {"by": "ben"},
    "twin:C1:9.9": {"delivery": "d1"},
    "prompt:p": {"questions": ["q1"], "needs_allow": True},
    "prompt:edited": {"questions": [], "needs_allow": False, "told": "ana edited this call"},
    "waiter:bot:w": {"questions": ["q1", "q2"]},
    "sign-in:id-ana:card": {"at": [1.0, 2.0]},
    "page:abc": {"page": "/inbox/connect?long"},
    "revoked:s:Q-1": {"message": "It is revoked."},
    "spent:nonce": None,
}


def insert(conn, table, **values):
    """Insert a row, with a blank in each column that needs one."""
    table = sa.Table(table, sa.MetaData(), autoload_with=conn)
    needed = [column for column in table.c if not column.nullable and column.name != "number"]
    blanks = {column.name: [] if isinstance(column.type, sa.JSON) else column.type.python_type() for column in needed}
    conn.execute(table.insert().values(blanks | {name: value for name, value in values.items() if value is not None}))


def fill(conn):
    for number, kind, stored in [(1, "question", COMMENTS), (2, "permission", [])]:
        name = f"q{number}"
        insert(
            conn, "questions", id=name, kind=kind, urgency="low", status="pending", fingerprint=name, comments=stored
        )
    closed = {"status": "cancelled", "closed_at": 9, "outcome": {"text": UNREACHED}, "afterword": "It ran."}
    insert(conn, "questions", id="q3", kind="permission", urgency="low", **closed)
    insert(conn, "approvals", question_id="q3")
    for name, error in [("d1", "Not sent: the question closed first."), ("d2", "Refused.")]:
        insert(conn, "deliveries", id=name, question_id="q1", address=name, state="failed", error=error)
    for name, text in [("d1", "Q-1 · bot asks"), ("d1", "Q-1 is closed"), ("d2", "Q-1 is closed")]:
        insert(conn, "sent_copies", delivery_id=name, texts=[text])
    for key, details in MARKS.items():
        insert(conn, "marks", key=key, question_id="q1", details=details)


@pytest.fixture
def conn(database_url):
    with migrated(database_url, "0010", fill) as conn:
        yield conn


def test_comments_become_rows_in_their_order(conn):
    found = comments.of_question(conn, questions.get(conn, "q1"))
    assert [(each.text, each.by, each.at) for each in found] == [("Why?", "ana", 5), ("Nul ␀ 😀", "ana", 5)]


def test_what_marks_held_of_replies_arrives(conn):
    assert drafts.find(conn, "slack:C1:1.2").text == "Only on Monday"
    assert form_receipts.find(conn, "form:f").message == "Counted."
    assert form_receipts.find(conn, "revoked:s:Q-1").message == "It is revoked."
    assert entries.typed(conn, "q1", "ana", unproven=False) == {"amount": "80"}
    assert entries.typed(conn, "q1", "ana", unproven=True) == {"amount": "9"}
    assert entries.on_page(conn, "q1", "id-ana") == {"amount": ["7"]}
    assert questions.get(conn, "q1").default_withdrawn_by == "ben"
    assert deliveries.by_message(conn, "C1:9.9").id == "d1"


def test_what_marks_held_of_hooks_arrives(conn):
    assert hooks.find_prompt(conn, "p").asked == ["q1"]
    assert hooks.find_prompt(conn, "edited").edit_note == "ana edited this call"
    assert hooks.find_wait(conn, "bot:w").asked == ["q1", "q2"]


def test_what_marks_held_of_signing_in_arrives(conn):
    assert sign_ins.sent_since(conn, "id-ana", 0, from_card=True) == [1, 2]
    assert sign_ins.find_page(conn, "page:abc").address == "/inbox/connect?long"


def test_only_marks_of_what_happened_once_stay(conn):
    assert [key for key in MARKS if marks.is_set(conn, key)] == ["slack:C1:1.2", "spent:nonce"]


def test_causes_are_taken_from_stored_sentences(conn):
    assert [each.cause for each in deliveries.of_question(conn, "q1")] == [UnsentCause.CLOSED_FIRST, None]
    assert approvals.get(conn, "q3").nobody_reached
    assert [copy.is_card for name in ("d1", "d2") for copy in sent_copies.of_delivery(conn, name)] == [True, None, None]


def test_an_open_approval_from_before_0007_gets_its_row(conn):
    assert approvals.get(conn, "q2").returned_at is None


def test_a_renamed_column_keeps_its_values(conn):
    assert questions.get(conn, "q3").execution_note == "It ran."
