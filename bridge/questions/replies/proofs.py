"""Proof of who answers an irreversible question by mail. Mail is forwarded, and a From line can be forged.

A button is proven by a browser that is signed in, and a reply by DKIM. Any other reply is read back to its person's own
address, and counts when they send it again in answer to that mail. Refusing needs no proof.
"""

from dataclasses import replace

from bridge.core.signing import hash_secret
from bridge.questions.replies import attempts, read_backs, votes
from bridge.questions.replies.attempts import Attempt, NotTaken
from channels.text import fields
from channels.text.plain import one_line
from channels.text.replies import Reading
from channels.values import Action, Choose, Dismiss, Letter, Prompt, Receipt, Reply, Sender
from storage.queries import questions
from storage.types import StoredWaiting

MOST_READ_BACKS, MOST_REPEATED = 5, 3  # for one card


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


def with_proof(attempt: Attempt, letter: Letter, reading: Reading) -> tuple[Attempt, Reading]:
    """Take a reply as proven if it answers a read-back. One that asked for a reply again proves only that reply.

    A form's values from unproven replies join only a reply that is read back with them.
    """
    if not is_needed(attempt.prompt, attempt.sender):
        return attempt, reading
    waiting, proven = _answered(attempt, letter), replace(attempt.sender, unproven=False)
    if waiting and "proves" not in waiting:
        return replace(attempt, sender=proven), reading
    if not is_veto(attempt.prompt, reading):
        reading = attempts.with_kept_entries(attempt, reading)
    if waiting is None or waiting["proves"] != _meaning(reading):
        return attempt, reading
    others = [each for each in attempt.question.waiting or () if each != waiting]
    question = questions.change(attempt.tx.conn, attempt.question.id, waiting=others or None)
    return replace(attempt, question=question, sender=proven), reading


def ask_again(attempt: Attempt, letter: Letter, reading: Reading, reply: Reply) -> Receipt | None:
    """Repeat a read-back that was answered with words such as "yes, I did". They are no answer to the question."""
    waiting = _answered(attempt, letter)
    is_about_it = waiting and reading.kind != "command" and not (reading.choices and reading.confirmed)
    if waiting is None or not is_about_it or is_veto(attempt.prompt, reading):
        return None
    return _send(attempt, waiting, reply, "again", MOST_REPEATED)


def ask_for(attempt: Attempt, reading: Reading, said: str, reply: Reply) -> Receipt:
    """Read a reply back to its person. Until they send it again, it changes nothing."""
    meaning = _meaning(reading)
    if same := next((each for each in read_backs.waiting_of(attempt) if each.get("proves") == meaning), None):
        return _send(attempt, same, reply, "again", MOST_REPEATED)
    chosen = [one_line(attempt.prompt.options[index].label) for index in reading.choices]
    waiting = StoredWaiting(
        id=read_backs.id_of(attempt, f"{meaning} {attempt.tx.now}"),
        by=attempt.person.name,
        at=attempt.at,
        said=said,
        text="",
        choices=[],
        dismiss=False,
        confirmed=False,
        rest=[*(f"The choice: {label}" for label in chosen), *(f"{name}: {v}" for name, v in reading.entries or ())],
        proves=meaning,
        contests_vote=_contests_vote(attempt, reading),
    )
    return _send(attempt, waiting, reply, "proof", MOST_READ_BACKS)


def _send(attempt: Attempt, waiting: StoredWaiting, reply: Reply, kind: str, most: int) -> Receipt:
    key = read_backs.take_turn(attempt, reply, kind, most)
    if key is None:
        how = read_backs.REPLY_THERE if kind == "again" else "Answer it in the inbox, or by a button."
        raise replace(attempt, said=None).ask_again("too_many_read_backs", how)
    others = [each for each in attempt.question.waiting or () if each != waiting]
    return read_backs.send(attempt, others, waiting, reply, key)


def _answered(attempt: Attempt, letter: Letter) -> StoredWaiting | None:
    return next((each for each in read_backs.waiting_of(attempt) if each["id"] == letter.read_back), None)


def _contests_vote(attempt: Attempt, reading: Reading) -> bool:
    """Say whether a reply would undo its person's vote. That vote then closes nothing while the reply waits."""
    vote, options = votes.of(attempt.question, attempt.person), attempt.prompt.options
    if vote is None or reading.kind != "options":
        return vote is not None and (
            isinstance(reading.command, Dismiss) or (reading.kind == "words" and attempt.prompt.is_approval)
        )
    return bool(reading.text) or [options[index].value for index in reading.choices] != [vote["value"]]


def _meaning(reading: Reading) -> str:
    """Hash what a reply would do, so that it is the same reply however its client wraps it."""
    entries = sorted((name, " ".join(str(typed).split())) for name, typed in reading.entries or ())
    return hash_secret(ascii([reading.kind, sorted(reading.choices), reading.text.split(), reading.command, entries]))
