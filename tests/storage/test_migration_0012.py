"""Format 0012 gives comments ids, and makes drafts of words that were read back."""

import pytest

from storage.queries import questions
from storage.queries.replies import comments, drafts
from tests.storage.older import migrated
from tests.storage.test_migration_0011 import insert

WAITING = {"by": "ana", "at": 5.0, "said": "Later", "text": "Later", "dismiss": False, "confirmed": False, "rest": []}
WORDS, PICK = WAITING | {"id": "aaaaaaaa", "choices": []}, WAITING | {"id": "bbbbbbbb", "choices": [0]}


def fill(conn):
    asked = {"kind": "question", "urgency": "low", "status": "pending", "default_option": "a", "comment_count": 1}
    insert(conn, "questions", id="q1", unconfirmed_replies=[WORDS, PICK], **asked)
    insert(conn, "comments", question_id="q1", text="Why?")
    place = {"channel": "email", "address": "ana@example.test", "people": ["ana"], "state": "sent"}
    insert(conn, "deliveries", id="d1", question_id="q1", **place)
    insert(conn, "chat_drafts", message_key="slack:C1:1.2", question_id="q1", author="UANA", text="On Monday")


@pytest.fixture
def conn(database_url):
    with migrated(database_url, "0011", fill) as conn:
        yield conn


def test_a_comment_gets_an_id(conn):
    assert [(each.id, each.text) for each in comments.of_question(conn, questions.get(conn, "q1"))] == [("c_1", "Why?")]


def test_words_that_were_read_back_become_a_draft(conn):
    draft = drafts.with_id(conn, "q1", "aaaaaaaa")
    assert (draft.author, draft.text) == ("ana@example.test", "Later")
    question = questions.get(conn, "q1")
    assert (question.unconfirmed_replies, question.default_option) == ([PICK], None)


def test_a_chat_draft_stays(conn):
    assert drafts.find(conn, "slack:C1:1.2").text == "On Monday"
