"""Whether a prompt counts as just typed, whatever the programs' own files hold."""

import json
import os
from types import SimpleNamespace

import pytest

from bridge.hooks.session import presence
from bridge.hooks.session.programs import CLAUDE_CODE, CODEX, GEMINI, About
from bridge.hooks.session.state import HALTED, STOPPED, WORKING, SessionState

NOW = 1_800_000_000
TRANSCRIPTS = {CLAUDE_CODE: "projects/shop/s1.jsonl", CODEX: "sessions/2027/01/15/s1.jsonl", GEMINI: "s1.json"}


@pytest.fixture
def counts(tmp_path, monkeypatch):
    """Judge a prompt in a session that was stopped 30 seconds ago."""
    monkeypatch.setattr(presence, "time", SimpleNamespace(time=lambda: NOW, sleep=lambda _: None))
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ATTENDED", "1")
    state = SessionState(str(tmp_path), "s1")
    state.create()

    def counts(client, halted_ago=20, status=None, sent_ago=None):
        for name, ago in {STOPPED: 30, WORKING: 60, HALTED: halted_ago}.items():
            state.write(name)
            os.utime(tmp_path / "sessions/s1" / name, (NOW - ago, NOW - ago))
        if status:
            (tmp_path / "sessions/7.json").write_text(json.dumps({"sessionId": "s1", **status}))
        if sent_ago is not None:
            (tmp_path / "history.jsonl").write_text(
                json.dumps({"session_id": "s1", "ts": NOW - sent_ago, "text": "Go"})
            )
        about = About("/srv/shop", True, [7], None, str(tmp_path / TRANSCRIPTS[client]))
        return presence.was_just_typed(SimpleNamespace(client=client, about=about, state=state), {"prompt": "Go"})

    return counts


@pytest.mark.parametrize("client", TRANSCRIPTS)
def test_a_prompt_counts_when_the_program_keeps_no_files(counts, client):
    assert counts(client)


@pytest.mark.parametrize("client", TRANSCRIPTS)
def test_a_prompt_straight_after_a_turn_is_taken_for_a_queued_one(counts, client):
    assert not counts(client, halted_ago=1)


def test_claude_codes_status_vouches_for_a_quick_typist(counts):
    assert counts(CLAUDE_CODE, halted_ago=1, status={"promptedAt": NOW * 1_000})


def test_a_prompt_typed_just_after_a_scheduled_one_counts(counts):
    assert counts(CLAUDE_CODE, status={"promptedAt": NOW * 1_000, "cronRuns": [{"ranAt": (NOW - 3) * 1_000}]})


@pytest.mark.parametrize("status", [{"promptedAt": "now"}, {"cronRuns": 3}, {"cronRuns": ["a"]}])
def test_a_prompt_counts_when_the_status_has_another_shape(counts, status):
    assert counts(CLAUDE_CODE, status=status)


@pytest.mark.parametrize(("sent_ago", "expected"), [(40, False), (10, True)])
def test_a_prompt_that_codex_held_counts_only_if_sent_after_the_stop(counts, sent_ago, expected):
    assert counts(CODEX, sent_ago=sent_ago) == expected
