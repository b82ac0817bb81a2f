"""Proof of who answers an irreversible question by mail. Mail is forwarded, and a From line can be forged.

A button is proven by a browser that is signed in, and a reply by DKIM. Any other reply is read back to its person's own
address, and counts when they send it again in answer to that mail. Refusing needs no proof.
"""

from dataclasses import replace

from bridge.core.signing import hash_secret
from bridge.questions import read_backs
from bridge.questions.attempts import Attempt, NotTaken
from channels.text import fields
from channels.text.replies import Reading
from channels.values import Action, Choose, Letter, Prompt, Receipt, Reply, Sender
from storage.queries import questions
from storage.types import StoredWaiting

MOST_READ_BACKS = 5


def is_needed(prompt: Prompt, sender: Sender) -> bool:
    return prompt.irreversible and sender.unproven


def check_button(attempt: Attempt, action: Action) -> None:
    prompt = attempt.prompt
    is_veto = isinstance(action, Choose) and not prompt.needs_confirming(action.choices) and not action.note.strip()
    if isinstance(action, Choose) and fields.check(prompt.fields, action.entries).edited:
        is_veto = False
    if is_needed(prompt, attempt.sender) and not is_veto:
        message = f"Nothing was changed. {prompt.ref} cannot be undone, so askbridge must first know that it is you."
        raise NotTaken("unproven", Receipt("refused", message, prompt))


def is_veto(prompt: Prompt, reading: Reading) -> bool:
    is_bare = reading.kind == "options" and not (reading.text or reading.entries)
    return is_bare and not prompt.needs_confirming(reading.choices)


def with_proof(attempt: Attempt, letter: Letter, reading: Reading) -> Attempt:
    """Take a reply as proven if it answers a read-back. One that asked for a reply again proves only that reply."""
    waiting = next((each for each in read_backs.waiting_of(attempt) if each["id"] == letter.read_back), None)
    if waiting is None or waiting.get("proves") not in (None, _meaning(reading)):
        return attempt
    question = attempt.question
    if "proves" in waiting:
        others = [each for each in question.waiting or () if each != waiting]
        question = questions.change(attempt.tx.conn, question.id, waiting=others or None)
    return replace(attempt, question=question, sender=replace(attempt.sender, unproven=False))


def ask_for(attempt: Attempt, reading: Reading, said: str, reply: Reply) -> Receipt:
    """Read a reply back to its person. Until they send it again, it changes nothing, not even their vote."""
    meaning = _meaning(reading)
    if any(each.get("proves") == meaning for each in read_backs.waiting_of(attempt)):
        raise NotTaken("unproven", Receipt("unclear", f"{attempt.prompt.ref} is still open. {read_backs.REPLY_THERE}"))
    key = read_backs.take_turn(attempt, reply, "proof", MOST_READ_BACKS)
    if key is None:
        raise replace(attempt, said=None).ask_again("too_many_read_backs", "Answer it in the inbox, or by a button.")
    waiting = StoredWaiting(
        id=read_backs.id_of(attempt, key),
        by=attempt.person.name,
        at=attempt.at,
        said=said,
        text="",
        choices=[],
        dismiss=False,
        confirmed=False,
        rest=[],
        proves=meaning,
    )
    return read_backs.send(attempt, attempt.question.waiting or [], waiting, reply, key)


def _meaning(reading: Reading) -> str:
    """Hash what a reply would do, so that it is the same reply however its client wraps it."""
    entries = sorted((name, " ".join(str(typed).split())) for name, typed in reading.entries or ())
    return hash_secret(ascii([reading.kind, sorted(reading.choices), reading.text.split(), reading.command, entries]))
