"""Sessions as Block Kit: their controls on a card, their list, and the modal for writing to one. Pure functions."""

import secrets

from channels.session_values import SessionList, SessionView
from channels.slack import controls
from channels.slack.mrkdwn import Json, plain, section
from channels.text import session_words
from channels.values import Prompt

NAME = "session"  # begins the id of each of these buttons, and is the modal's callback id
WORDS = "words"  # the modal's input
LISTED = 10
_ICONS = {"working": "🟢", "waiting": "🟡", "idle": "⚪", "stop_requested": "🛑", "stopped": "🛑", "ended": "⚫"}


def on_card(prompt: Prompt) -> list[Json]:
    """Draw Stop or Resume. It has a row of its own under a rule, so that it is not taken for an answer."""
    session = prompt.agent_session
    if session is None or not prompt.has_session_controls:
        return []
    text = f"Session {session_words.title(session)}"
    if session.can_resume:  # a card is not redrawn for the other states
        text = f"🛑 {session_words.state(session)}"
    (button,) = _stop_or_resume(session)
    return [{"type": "divider"}, section(plain(text, 300), block_id=f"{NAME}:{session.ref}", accessory=button)]


def _stop_or_resume(session: SessionView) -> list[Json]:
    if session.can_resume:
        return [controls.button("Resume", f"{NAME}:resume", session.ref)]
    if not session.can_stop:
        return []
    warning = f"{session_words.STOP_EFFECT}\n{session_words.title(session)}"
    confirm = controls.confirmation(warning, "Stop the whole session?", "Stop session")
    return [controls.button("Stop session", f"{NAME}:stop", session.ref, confirm=confirm)]


def rows(listed: SessionList, room: int) -> list[Json]:
    """Draw as many sessions as fit in `room` blocks, and say how many are left out."""
    blocks: list[Json] = []
    shown = 0
    for session in listed.sessions[:LISTED]:
        row = _row(session)
        if shown:  # so that buttons are seen to belong to the session above them
            row.insert(0, {"type": "divider"})
        if len(blocks) + len(row) >= room:
            break
        blocks += row
        shown += 1
    if shown < listed.count:
        more = f"And {listed.count - shown:,} more. The inbox has them all, and /askbridge stop takes a folder's name."
        blocks.append({"type": "context", "elements": [plain(more)]})
    return blocks


def _row(session: SessionView) -> list[Json]:
    lines = [
        f"{_ICONS[session.state]} {session_words.title(session)} · {session_words.state(session)}",
        session_words.whereabouts(session),
        *session_words.remarks(session),
    ]
    buttons = _stop_or_resume(session)
    if session.may_write:
        buttons.insert(0, controls.button("Write…", f"{NAME}:write", session.ref))
    return [section(plain("\n".join(lines), 600)), *controls.actions(NAME, session.ref, buttons)]


def write_form(session: SessionView) -> Json:
    """Draw the modal in which an owner writes to a session. Each drawn one has a name, and so counts once."""
    box = {"type": "plain_text_input", "multiline": True, "max_length": 3_000, "action_id": "value"}
    about = f"{session_words.title(session)}\n{session_words.whereabouts(session)}"
    words = {"type": "input", "block_id": WORDS, "label": plain("What should it do next?"), "element": box}
    if obstacle := session_words.obstacle(session):
        words["hint"] = plain(obstacle)
    return {
        "type": "modal",
        "title": plain(f"Write to {session.ref}", 24),
        "submit": plain("Send"),
        "close": plain("Close"),
        "callback_id": NAME,
        "private_metadata": f"{session.ref} {secrets.token_hex(8)}",
        "blocks": [section(plain(about, 600)), words],
    }
