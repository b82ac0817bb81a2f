"""What has been said in a thread, as far as it changes what one person's "yes" means."""

import re

from bridge.core import access
from bridge.core.transaction import Tx
from bridge.questions.replies import drafts, second_thoughts
from channels.text import agreement, small_talk
from channels.text.replies import read_chat
from channels.values import Letter, Prompt, Reply, Talk, Typed
from storage.models import Draft, Question
from storage.queries import marks
from storage.queries.replies import drafts as stored

SUGGESTED_SECONDS = 1_800
FIGURE_SECONDS = 3_600
# A "yes" may answer any of these. The list only ever makes askbridge more careful.
_ASKS_SOMETHING = re.compile(
    r"[?](?!\w)|[？؟]|\b(?:let me know|tell me|confirm|if you(?:'d)? (?:want|like|prefer|agree)|want me to|"
    r"say the word|(?:shall|should|may|can) i|i (?:can|could) (?:also|instead)|"
    r"(?:would|do) you (?:like|want|prefer)|bescheid)\b",
    re.IGNORECASE,
)
_ASKS_FOR_A_FIGURE = re.compile(
    r"\b(?:how (?:many|much|long|often)|number of|"
    r"wie ?(?:viele?|oft|lange)|combien|cu[aá]nt[oa]s?|quant[ioae]s?|hoeveel)\b",
    re.IGNORECASE,
)
_FIGURE, _DOUBT = "talk-figure", "talk-doubt"  # the marks


def of(tx: Tx, question: Question, prompt: Prompt, reply: Reply) -> Talk:
    author = drafts.author_of(tx, reply)
    own = stored.latest_by(tx.conn, prompt.id, author)
    after_an_app = isinstance(reply.action, Typed) and reply.action.after_an_app
    others_have_written = after_an_app or stored.has_other_author(tx.conn, prompt.id, author)
    in_chat = isinstance(reply.action, Typed) and reply.action.in_chat
    return Talk(
        has_begun=bool(prompt.exchange or own or others_have_written),
        has_open_question=(in_chat and others_have_written) or _agent_has_asked(prompt),
        wants_figure=in_chat and _wants_figure(tx, prompt, reply, own),
        has_doubt=in_chat and _has_doubt(tx, question, prompt, reply),
        suggested=own.suggested if own and _is_answered_by(tx, own, prompt, reply) else None,
    )


def note(tx: Tx, question: Question, prompt: Prompt, reply: Reply) -> None:
    """Keep the time of a chat message to which a colleague's short reply may be. It may be anybody's."""
    if not isinstance(reply.action, Typed) or read_chat(text := reply.action.text, prompt).is_pick:
        return
    at = _written_at(tx, reply)
    if _ASKS_FOR_A_FIGURE.search(text):
        marks.move_on(tx.conn, f"{_FIGURE}:{prompt.id}", at, prompt.id)
    if agreement.has_refusing_emoji(text) or small_talk.beyond_agreement(text, question.people):
        marks.move_on(tx.conn, f"{_DOUBT}:{prompt.id}", at, prompt.id)


def _wants_figure(tx: Tx, prompt: Prompt, reply: Reply, own: Draft | None) -> bool:
    """Say whether a figure was just asked for, and this person has not been told since to reply with a number."""
    asked_at = _last(tx, _FIGURE, prompt)
    was_told = own is not None and own.suggested is not None and (own.at or 0) >= asked_at
    return _written_at(tx, reply) - asked_at < FIGURE_SECONDS and not was_told


def _has_doubt(tx: Tx, question: Question, prompt: Prompt, reply: Reply) -> bool:
    person = access.person_for(tx.team, question, reply.sender)
    choice = second_thoughts.choice_of(question, person) if person else None
    if choice is None:
        return False
    return any(at > choice.at for at in [_last(tx, _DOUBT, prompt), *(remark.at for remark in prompt.exchange)])


def _last(tx: Tx, what: str, prompt: Prompt) -> float:
    return marks.time_of(tx.conn, f"{what}:{prompt.id}") or 0


def _written_at(tx: Tx, reply: Reply) -> float:
    return min(reply.at or tx.now, tx.now)


def _agent_has_asked(prompt: Prompt) -> bool:
    if prompt.is_for_owner:  # "ok" may be all that a session needs to go on
        return True
    written = [remark.text for remark in prompt.exchange if remark.from_agent]
    if prompt.is_notice:
        written += [prompt.question, prompt.context or ""]
    return any(_ASKS_SOMETHING.search(text) for text in written)


def _is_answered_by(tx: Tx, draft: Draft, prompt: Prompt, reply: Reply) -> bool:
    """Say whether a reply may be to the note about a draft: it names that, or nothing else has been sent since."""
    if isinstance(reply.action, Letter) and reply.action.read_back == draft.id:
        return True
    return tx.now - (draft.at or 0) < SUGGESTED_SECONDS and not drafts.has_had_a_reply(draft, prompt)
