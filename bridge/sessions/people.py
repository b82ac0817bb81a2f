"""What people see of sessions, and what they do to them: on the Home tab, in the inbox and on a card."""

from dataclasses import replace
from typing import cast

from bridge.core import access, events
from bridge.core.team import unnamed
from bridge.core.transaction import Tx
from bridge.questions import askers
from bridge.questions.replies import answering
from bridge.questions.replies.comments import MAX_COMMENTS
from bridge.sessions import following, owners, stops
from channels.session_values import Instruct, Pickup, Resume, SessionAction, SessionList, SessionView, Stop
from channels.text import session_words
from channels.values import MAX_ANSWER_CHARS, Comment, Receipt, Reply, Sender
from storage.models import AgentSession, Question
from storage.queries import keys, marks, questions, sessions

ENDED_ARE_LISTED_SECONDS = 86_400
_UNKNOWN = Receipt("refused", "There is no such session on your routes.")


def lookup(tx: Tx, ref: str) -> AgentSession | None:
    """Find a session by a ref such as S-3."""
    number = ref.strip().upper().removeprefix("S-")
    if not (number.isascii() and number.isdigit() and len(number) < 18):
        return None
    return sessions.by_number(tx.conn, int(number))


def every(tx: Tx) -> list[SessionView]:
    """List all sessions, for the operator."""
    return _views(tx, sessions.listed(tx.conn, None, tx.now - ENDED_ARE_LISTED_SECONDS))


def listed(tx: Tx, sender: Sender, size: int, start: int = 0) -> SessionList:
    """List the sessions on a person's routes. Their own come first, and those that have ended last."""
    names = [key.name for key in keys.every(tx.conn) if owners.is_on_its_route(tx, key.name, sender)]
    own = {name for name in names if owners.owns(tx, name, sender)}
    owned = {name for name in names if owners.owners_of(tx, name)}
    found = sessions.listed(tx.conn, names, tx.now - ENDED_ARE_LISTED_SECONDS)
    found.sort(key=lambda session: (session.ended_at is not None, session.agent not in own))
    page = found[start : start + size]
    views = []
    for session, view in zip(page, _views(tx, page), strict=True):
        if session.agent in own:
            views.append(_for_owner(tx, session, view, sender))
        else:
            views.append(replace(view, is_anothers=session.agent in owned))
    return SessionList(tuple(views), len(found))


def _views(tx: Tx, found: list[AgentSession]) -> list[SessionView]:
    blocked = sessions.with_blocking_questions(tx.conn) if found else set()
    return [askers.view_of(tx, session, has_blocking_question=session.id in blocked) for session in found]


def _for_owner(tx: Tx, session: AgentSession, view: SessionView, sender: Sender) -> SessionView:
    view = replace(view, may_write=session.ended_at is None)
    if notice := _notice_for(tx, session, sender):
        return replace(view, notice_ref=events.ref(notice), notice_pickup=cast("Pickup | None", notice.pickup))
    return view


def _notice_for(tx: Tx, session: AgentSession, sender: Sender) -> Question | None:
    notice = questions.find(tx.conn, session.notice_id)
    return notice if notice and access.may_read_question(tx.team, sender, notice) else None


def act(tx: Tx, ref: str, sender: Sender, action: SessionAction) -> Receipt:
    session = lookup(tx, ref)
    if session is None or not _may_stop(tx, session, sender):
        return _UNKNOWN
    name = (tx.team.behind(sender) or unnamed(sender.via, sender.address)).name
    if isinstance(action, Stop):
        return stops.stop(tx, session, name)
    if sender.unproven:  # a mail may have been forwarded, and only stopping is harmless
        return Receipt("refused", "Sign in to the inbox to do that.")
    if isinstance(action, Resume):
        return stops.resume(tx, session, name)
    return _instruct(tx, session, sender, action)


def _may_stop(tx: Tx, session: AgentSession, sender: Sender) -> bool:
    """Let in its key's route, and the route of any question that it has open, whose cards have the button."""
    if owners.is_on_its_route(tx, session.agent, sender):
        return True
    return access.may_read(tx.team, sender, [each.route for each in sessions.open_questions(tx.conn, session.id)])


def _instruct(tx: Tx, session: AgentSession, sender: Sender, instruction: Instruct) -> Receipt:
    """Pass on the owner's words, as a comment on the session's present notice."""
    title = session_words.title(askers.view_of(tx, session))
    if not owners.owns(tx, session.agent, sender):
        return Receipt("refused", f"Only the owner of {title} can write to it here. You can reply to its questions.")
    if session.ended_at is not None:
        return Receipt("closed", f"{title} has ended, so nothing was sent.")
    if not instruction.text.strip():
        return Receipt("unclear", "The message was empty.")
    if len(instruction.text) > MAX_ANSWER_CHARS:
        return Receipt("unclear", f"A message can have {MAX_ANSWER_CHARS:,} characters. Nothing was sent.")
    if instruction.key and not marks.first_time(tx.conn, f"instruction:{session.id}:{instruction.key}", tx.now):
        return Receipt("ignored", "That was sent already.")
    notice = _notice_for(tx, session, sender)
    if notice is None or (notice.comment_count or 0) >= MAX_COMMENTS:
        notice = following.send_to_owner(tx, session, session_words.KEPT_HERE, is_awake=True)
    if notice is None:
        return Receipt("refused", f"The key of {title} was revoked, so nothing was sent.")
    return answering.apply_reply(tx, Reply(notice.id, sender, Comment(instruction.text)))
