"""Words in a chat where people also talk to each other. They are kept as a draft, which only their author can send."""

from dataclasses import replace

from bridge.core import access
from bridge.core.transaction import Tx
from bridge.questions.replies.attempts import Attempt, Meaning, NotTaken
from channels.text import wording
from channels.text.plain import storable
from channels.text.replies import read_chat
from channels.values import Prompt, Receipt, Reply, SendDraft, Words
from storage.models import Question
from storage.queries.replies import chat_drafts


def save_chat_draft(tx: Tx, question: Question, prompt: Prompt, reply: Reply, text: str) -> Receipt:
    """Keep a message that could be an answer, and offer its author to send it."""
    if reply.message is None or access.person_for(tx.team, question, reply.sender) is None:
        return Receipt("ignored")
    if prompt.outcome and prompt.can_take_back:
        return Receipt("closed", wording.too_late(prompt), prompt)
    if prompt.outcome:
        return Receipt("ignored")
    reading = read_chat(storable(text), prompt)
    if reading.kind == "empty":
        return Receipt("ignored")
    if reading.kind in ("unclear", "options") or not prompt.allow_text:
        return Receipt("unclear", f"That was not taken as an answer. {wording.how_to_reply(prompt)}", prompt)
    author = reply.sender.address
    chat_drafts.add(tx.conn, message_key=reply.message.key, question_id=question.id, author=author, text=reading.text)
    return Receipt("offer", prompt=prompt, words=reading.text)


def take_draft(attempt: Attempt, action: SendDraft) -> Meaning:
    draft = chat_drafts.find(attempt.tx.conn, action.message_key)
    if draft is None or draft.question_id != attempt.question.id or draft.author != attempt.sender.address:
        message = "Only its author can send a message, and only once."
        raise NotTaken("not_author", Receipt("refused", message, attempt.prompt))
    chat_drafts.remove(attempt.tx.conn, action.message_key)
    words = Words(draft.text, confirmed=True)  # the button that sends it asks for that
    return Meaning(replace(attempt, said=draft.text), words)
