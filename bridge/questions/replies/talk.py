"""What has been said in a thread, as far as it changes what one person's "yes" means."""

import re

from bridge.core.transaction import Tx
from bridge.questions.replies import drafts
from channels.values import Letter, Prompt, Reply, Talk, Typed
from storage.models import Draft
from storage.queries.replies import drafts as stored

SUGGESTED_SECONDS = 1_800
# A "yes" may answer any of these. The list only ever makes askbridge more careful.
_ASKS_SOMETHING = re.compile(
    r"[?](?!\w)|[？؟]|\b(?:let me know|tell me|confirm|if you(?:'d)? (?:want|like|prefer|agree)|want me to|"
    r"say the word|(?:shall|should|may|can) i|i (?:can|could) (?:also|instead)|"
    r"(?:would|do) you (?:like|want|prefer)|bescheid)\b",
    re.IGNORECASE,
)


def of(tx: Tx, prompt: Prompt, reply: Reply) -> Talk:
    author = drafts.author_of(tx, reply)
    own = stored.latest_by(tx.conn, prompt.id, author)
    others_have_written = stored.has_other_author(tx.conn, prompt.id, author)
    is_among_colleagues = isinstance(reply.action, Typed) and reply.action.in_chat and others_have_written
    return Talk(
        has_begun=bool(prompt.exchange or own or others_have_written),
        has_open_question=is_among_colleagues or _agent_has_asked(prompt),
        suggested=own.suggested if own and _is_answered_by(tx, own, prompt, reply) else None,
    )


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
