"""Typed words that were no answer. They are kept as a draft, which only their author can send."""

from dataclasses import replace

from bridge.core.transaction import Tx
from bridge.questions.replies import second_thoughts
from bridge.questions.replies.attempts import Attempt, Meaning, NotTaken
from bridge.questions.views import vote_of
from channels.text import wording
from channels.text.plain import one_line, shorten
from channels.text.readings import Reading
from channels.values import Comment, Offer, Prompt, Receipt, Reply, SendDraft, Typed, Words
from storage.models import Draft
from storage.queries import deliveries, questions
from storage.queries.replies import comments
from storage.queries.replies import drafts as stored

NONE_WAITS = "That reply is no longer waiting to be confirmed, so nothing was changed."


def keep(attempt: Attempt, text: str, suggested: int | None, *, is_comment: bool, draft_id: str = "") -> Offer:
    """Store the words of a typed message, in place of what it held before an edit, and give what is now offered."""
    tx = attempt.tx
    message = attempt.reply.message
    if message is None:
        return Offer(suggested=suggested)
    draft_id = draft_id or tx.tokens.derive("draft", message.key)[:8]
    stored.remove(tx.conn, message.key)
    stored.add(
        tx.conn,
        message_key=message.key,
        id=draft_id,
        question_id=attempt.question.id,
        author=author_of(tx, attempt.reply),
        text=text,
        at=tx.now,
        is_comment=is_comment,
        suggested=suggested,
    )
    return Offer(
        suggested=suggested,
        draft=draft_id if attempt.reply.delivery_id else message.key,
        as_answer=attempt.prompt.takes_own_words and not attempt.is_late,
        as_comment=not is_comment,
    )


def after_edit(tx: Tx, reply: Reply, edit: Typed) -> Reply:
    """Remove the draft of a message that has changed. If the agent had its words, the new ones are meant for it too."""
    draft = stored.find(tx.conn, reply.message.key) if reply.message else None
    if draft is None:
        return reply
    stored.remove(tx.conn, draft.message_key)
    if not draft.is_comment:
        if edit.in_chat:  # a colleague may have read it, and be answering it
            note_bystander(tx, reply)
        return reply
    if questions.get(tx.conn, draft.question_id).only_for:  # an instruction that is not read yet must not be followed
        comments.expire_unread(tx.conn, draft.question_id, tx.now, draft.text)
    text = edit.text or f"[Deleted: {shorten(one_line(draft.text), 200)}]"
    return replace(reply, action=replace(edit, text=text, in_chat=False))


def note_bystander(tx: Tx, reply: Reply) -> None:
    """Record that someone has written in a chat, where their words are not kept."""
    key = f"{reply.question_id}:{reply.sender.address}"
    if stored.find(tx.conn, key) is None:
        stored.add(tx.conn, message_key=key, question_id=reply.question_id, author=reply.sender.address, text="")


def has_had_a_reply(draft: Draft, prompt: Prompt) -> bool:
    return any(remark.from_agent and remark.at >= (draft.at or 0) for remark in prompt.exchange)


def by_button(attempt: Attempt, action: SendDraft) -> Meaning:
    """Give the meaning of "Send as the answer", or of "Send to the agent"."""
    conn = attempt.tx.conn
    draft = stored.find(conn, action.draft) or stored.with_id(conn, attempt.question.id, action.draft)
    if draft is None or draft.question_id != attempt.question.id:
        message = "That message has since been sent, changed or deleted, so nothing was sent now."
        raise NotTaken("nothing_waits", Receipt("closed", message, attempt.prompt))
    if draft.author != author_of(attempt.tx, attempt.reply):
        raise NotTaken("not_author", Receipt("refused", "Only its author can send a message.", attempt.prompt))
    if action.as_comment or attempt.is_late or not attempt.prompt.takes_own_words:
        return _as_comment(attempt, draft)
    return Meaning(replace(attempt, said=draft.text), Words(draft.text, action.confirmed))


def _as_comment(attempt: Attempt, draft: Draft) -> Meaning:
    if draft.is_comment and attempt.is_late:
        raise attempt.too_late()
    if draft.is_comment:
        raise NotTaken("nothing_waits", Receipt("closed", "The agent has those words already.", attempt.prompt))
    stored.update(attempt.tx.conn, draft.message_key, is_comment=True)
    return Meaning(replace(attempt, said=None), Comment(draft.text))


def by_reply(attempt: Attempt, reading: Reading, draft_id: str | None = None) -> Meaning | None:
    """Give the meaning of the reply "send". None if there is no draft that it plainly means."""
    draft = _meant_by_send(attempt, draft_id)
    if draft is None:
        return None
    if attempt.is_late:
        return _as_comment(attempt, draft)
    if not attempt.prompt.takes_own_words:
        raise attempt.ask_again("options_only", "Words cannot be the answer here.")
    more = [line for line in reading.rest if line not in draft.text]
    text = "\n".join([draft.text, *more])
    return Meaning(replace(attempt, said=text), Words(text, reading.confirmed))


def _meant_by_send(attempt: Attempt, draft_id: str | None) -> Draft | None:
    """Give the draft whose note a reply answers, or else its writer's latest, until the agent has replied to that."""
    conn = attempt.tx.conn
    author = author_of(attempt.tx, attempt.reply)
    named = stored.with_id(conn, attempt.question.id, draft_id) if draft_id else None
    if named and named.author == author:
        return named
    latest = stored.latest_by(conn, attempt.question.id, author)
    if latest is None or not latest.text or has_had_a_reply(latest, attempt.prompt):
        return None
    return latest


def offer_in_chat(attempt: Attempt, reading: Reading, said: str) -> Receipt:
    """Keep talk from a thread where people also talk to each other, and ask its author whom it was meant for."""
    prompt = attempt.prompt
    if reading.kind == "unclear" and not attempt.is_late:
        undone = second_thoughts.undo_choice(attempt, said)
        message = f"{undone} That was not taken as an answer. {wording.how_to_reply(prompt)}".lstrip()
        return Receipt("unclear", message, prompt, offer=Offer())
    if not prompt.exchange and second_thoughts.is_harmless(attempt, said):  # else it may be a reply to the agent
        keep(attempt, attempt.checked(said), None, is_comment=False)
        return Receipt("ignored")
    suggested = reading.suggestion.index if reading.suggestion and not attempt.is_late else None
    offer = keep(attempt, attempt.checked(said), suggested, is_comment=False)
    sentences = [f"Was that meant for {prompt.agent}? Your words have not been sent."]
    if suggested is not None:  # a "yes" may now pick it, so the note must ask
        sentences.insert(0, wording.suggestion(prompt, suggested))
    if undone := second_thoughts.undo_choice(attempt, said):
        sentences.insert(0, undone)
    else:
        sentences += _what_stands(attempt)
    return Receipt("offer", " ".join(sentences), prompt, words=said, offer=offer)


def _what_stands(attempt: Attempt) -> list[str]:
    """Tell someone whose talk has changed nothing what may still follow from the choices so far."""
    prompt = attempt.prompt
    if undoable := wording.what_sending_undoes(prompt):
        return [undoable]
    if prompt.outcome and not prompt.is_notice:
        return [f"{prompt.ref} has closed. {wording.outcome_line(prompt.outcome)}"]
    if not attempt.is_late and vote_of(attempt.question, attempt.person):
        return ["Your vote still counts, unless you send your words."]
    return []


def author_of(tx: Tx, reply: Reply) -> str:
    """Give the writer's address. By mail it is the card's, since they may reply from another of theirs."""
    if reply.delivery_id:
        return deliveries.get(tx.conn, reply.delivery_id).address
    return reply.sender.address
