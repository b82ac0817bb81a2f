"""Proof of who answers an irreversible question by mail. Mail is forwarded, and a From line can be forged.

A button is proven by a browser that is signed in, and a reply by DKIM. Any other reply is read back to its person's own
address, and counts when they send it again in answer to that mail.

Refusing needs no proof, and nor does a comment.
"""

from dataclasses import replace

from bridge.core.signing import hash_secret
from bridge.questions.replies import read_backs, typed
from bridge.questions.replies.attempts import Attempt, NotTaken
from bridge.questions.views import vote_of
from channels.text import fields
from channels.text.plain import one_line
from channels.text.readings import Reading
from channels.values import Action, Choose, Comment, Dismiss, Letter, Prompt, Receipt, Reply, Sender
from storage.types import UnconfirmedReply

# How many mails one card gets that ask for proof, and that repeat such a mail.
MOST_READ_BACKS = 5
MOST_REPEATED = 3


def is_needed(prompt: Prompt, sender: Sender) -> bool:
    return prompt.irreversible and sender.unproven


def require_proof(attempt: Attempt, action: Action) -> None:
    """Refuse an action from a mail's page, unless it is proven, or only refuses or comments."""
    prompt = attempt.prompt
    lets_nothing_happen = isinstance(action, Comment) or _is_veto_button(prompt, action)
    if is_needed(attempt.prompt, attempt.sender) and not lets_nothing_happen:
        message = f"Nothing was changed. {prompt.ref} cannot be undone, so askbridge must first know that it is you."
        raise NotTaken("unproven", Receipt("refused", message, prompt))


def _is_veto_button(prompt: Prompt, action: Action) -> bool:
    if not isinstance(action, Choose) or prompt.needs_confirming(action.choices):
        return False
    return not action.note.strip() and not fields.check(prompt.fields, action.entries).edited


def is_veto(prompt: Prompt, reading: Reading) -> bool:
    is_bare = reading.kind == "options" and not (reading.text or reading.entries)
    return is_bare and not prompt.needs_confirming(reading.choices)


def apply_proof(attempt: Attempt, letter: Letter, reading: Reading) -> tuple[Attempt, Reading]:
    """Take a reply as proven if it answers a read-back. One that asked for a reply again proves only that reply.

    A form's values from unproven replies join only a reply that is read back with them.
    """
    if not is_needed(attempt.prompt, attempt.sender):
        return attempt, reading
    answered = _answered_by(attempt, letter)
    proven = replace(attempt.sender, unproven=False)
    if answered and "proves" not in answered:
        return replace(attempt, sender=proven), reading
    if not is_veto(attempt.prompt, reading):
        reading = typed.merge_stored_entries(attempt, reading)
    if answered is None or answered["proves"] != _hash_of(reading):
        return attempt, reading
    question = read_backs.drop(attempt, [answered])
    return replace(attempt, question=question, sender=proven), reading


def repeat_read_back(attempt: Attempt, letter: Letter, reading: Reading, reply: Reply) -> Receipt | None:
    """Repeat a read-back that was answered with words such as "yes, I did". They are no answer to the question."""
    answered = _answered_by(attempt, letter)
    if answered is None or not is_needed(attempt.prompt, attempt.sender):
        return None
    is_confirmed_pick = bool(reading.choices) and reading.confirmed
    if is_confirmed_pick or reading.kind == "command" or is_veto(attempt.prompt, reading):
        return None
    return _repeat(attempt, answered, reply)


def ask_for_proof(attempt: Attempt, reading: Reading, said: str, reply: Reply) -> Receipt:
    """Read a reply back to its person. Until they send it again, it changes nothing."""
    proves = _hash_of(reading)
    for earlier in attempt.unconfirmed_replies:
        if earlier.get("proves") == proves:
            return _repeat(attempt, earlier, reply)
    turn = read_backs.take_turn(attempt, reply, "proof", MOST_READ_BACKS)
    if turn is None:
        raise attempt.leave_open("too_many_read_backs", "Answer it in the inbox, or by a button.")
    chosen = [f"The choice: {one_line(attempt.prompt.options[index].label)}" for index in reading.choices]
    entered = [f"{name}: {value}" for name, value in reading.entries or ()]
    unconfirmed = UnconfirmedReply(
        id=read_backs.id_of(attempt, f"{proves} {attempt.tx.now}"),
        by=attempt.person.name,
        at=attempt.at,
        said=said,
        text="",
        choices=[],
        dismiss=False,
        confirmed=False,
        rest=[*chosen, *entered],
        proves=proves,
        contests_vote=_contests_vote(attempt, reading),
    )
    return read_backs.send(attempt, unconfirmed, reply, turn, replaced=[])


def _repeat(attempt: Attempt, unconfirmed: UnconfirmedReply, reply: Reply) -> Receipt:
    turn = read_backs.take_turn(attempt, reply, "again", MOST_REPEATED)
    if turn is None:
        raise attempt.leave_open("too_many_read_backs", read_backs.REPLY_THERE)
    return read_backs.send(attempt, unconfirmed, reply, turn, replaced=[unconfirmed])


def _answered_by(attempt: Attempt, letter: Letter) -> UnconfirmedReply | None:
    return next((each for each in attempt.unconfirmed_replies if each["id"] == letter.read_back), None)


def _contests_vote(attempt: Attempt, reading: Reading) -> bool:
    """Say whether a reply would undo its person's vote. That vote then closes nothing while the reply waits."""
    vote = vote_of(attempt.question, attempt.person)
    if vote is None:
        return False
    if reading.kind == "options":
        values = [attempt.prompt.options[index].value for index in reading.choices]
        return bool(reading.text) or values != [vote["value"]]
    return isinstance(reading.command, Dismiss)


def _hash_of(reading: Reading) -> str:
    """Hash what a reply would do, so that it is the same reply however its client wraps it."""
    entries = sorted((name, " ".join(str(value).split())) for name, value in reading.entries or ())
    return hash_secret(ascii([reading.kind, sorted(reading.choices), reading.text.split(), reading.command, entries]))
