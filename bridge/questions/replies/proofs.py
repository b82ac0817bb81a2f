"""Proof of who answers by mail. Mail is forwarded, and a From line can be forged.

A button is proven by a browser that is signed in, and a reply by DKIM. Any other reply is read back to its person's own
address, and counts when they send it again in answer to that mail.

An irreversible question wants proof of all but a refusal and a comment. A verified route wants it of everything.
"""

from dataclasses import replace

from bridge.core.signing import hash_secret
from bridge.questions.replies import doubts, read_backs, typed
from bridge.questions.replies.attempts import Attempt, NotTaken
from bridge.questions.views import vote_of
from channels.text import agreement, fields, wording
from channels.text.plain import fold, one_line
from channels.text.readings import Reading
from channels.values import Action, Choose, Comment, Dismiss, Letter, Prompt, Receipt, Rejection, Reply, Sender
from storage.types import UnconfirmedReply

# How many mails one card gets that ask for proof, and that repeat such a mail.
MOST_READ_BACKS = 5
MOST_REPEATED = 3
_WORDS = ("words", "comment")


def is_needed(prompt: Prompt, sender: Sender) -> bool:
    return prompt.needs_proof and sender.unproven


def is_needed_for_all(prompt: Prompt, sender: Sender) -> bool:
    return prompt.verified and sender.unproven


def refusal(prompt: Prompt) -> Receipt:
    message = f"Nothing was changed. {wording.why_proof(prompt)}, so askbridge must first know that it is you."
    return Receipt("refused", message, prompt)


def require_on_verified_route(prompt: Prompt, reply: Reply) -> None:
    """Refuse whatever comes unproven from a mail's page, also once the question has closed. A mail is read back."""
    if is_needed_for_all(prompt, reply.sender) and not isinstance(reply.action, Letter | Rejection):
        raise NotTaken("unproven", refusal(prompt))


def require_proof(attempt: Attempt, action: Action) -> None:
    """Refuse an action from a mail's page, unless it is proven, or only refuses or comments."""
    prompt = attempt.prompt
    lets_nothing_happen = isinstance(action, Comment) or _is_veto_button(prompt, action)
    if is_needed(attempt.prompt, attempt.sender) and not lets_nothing_happen:
        raise NotTaken("unproven", refusal(prompt))


def _is_veto_button(prompt: Prompt, action: Action) -> bool:
    if not isinstance(action, Choose) or prompt.needs_confirming(action.choices):
        return False
    return not action.note.strip() and not fields.check(prompt.fields, action.entries).edited


def is_free_veto(prompt: Prompt, reading: Reading) -> bool:
    """Say whether a reply only refuses, where that needs no proof."""
    if prompt.verified:
        return False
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
    if not is_free_veto(attempt.prompt, reading):
        reading = typed.merge_stored_entries(attempt, reading)
    if answered is None or answered["proves"] != _hash_of(reading):
        return attempt, reading
    if _may_be_about_the_read_back(attempt, answered):
        return attempt, reading
    if reading.kind in _WORDS:  # they count as they were shown, though only the first mail came by "Other…"
        reading = replace(reading, kind="comment" if answered.get("is_comment") else "words")
    read_backs.give_turn_back(attempt, "proof", MOST_READ_BACKS)
    question = read_backs.drop(attempt, [answered])
    if _is_a_go_ahead(attempt, reading):  # they were asked who wrote it, and not whether it still holds
        doubts.require_none_since(replace(attempt, at_latest=answered["at"] + attempt.reply.at_precision))
    return replace(attempt, question=question, sender=proven), reading


def _is_a_go_ahead(attempt: Attempt, reading: Reading) -> bool:
    is_veto = any(attempt.prompt.options[index].veto for index in reading.choices)
    return reading.kind == "options" and not (is_veto or attempt.is_late)


def repeat_read_back(attempt: Attempt, letter: Letter, reading: Reading, reply: Reply) -> Receipt | None:
    """Repeat a read-back that was answered with words such as "yes, I did". They are no answer to the question."""
    answered = _answered_by(attempt, letter)
    if answered is None or not is_needed(attempt.prompt, attempt.sender):
        return None
    if _may_be_about_the_read_back(attempt, answered):
        return _repeat(attempt, answered, reply)
    if _is_a_new_pick(attempt.prompt, reading) or reading.kind == "command" or is_free_veto(attempt.prompt, reading):
        return None
    return _repeat(attempt, answered, reply)


def _is_a_new_pick(prompt: Prompt, reading: Reading) -> bool:
    needs_no_more = prompt.verified and not prompt.needs_confirming(reading.choices)
    return bool(reading.choices) and (reading.confirmed or needs_no_more)


def _may_be_about_the_read_back(attempt: Attempt, answered: UnconfirmedReply) -> bool:
    """Say whether a reply is a yes or a no that was not read back. "No" to "Did you write this?" is no Deny."""
    opening = _first_line(attempt.said or "")
    said = agreement.read(opening)
    is_yes_or_no = said is not None and not said.is_verb
    return attempt.prompt.verified and is_yes_or_no and opening != _first_line(answered["said"])


def _first_line(text: str) -> str:
    return fold(text.strip().partition("\n")[0])


def ask_for_proof(attempt: Attempt, reading: Reading, said: str, reply: Reply) -> Receipt:
    """Read a reply back to its person. Until they send it again, it changes nothing."""
    proves = _hash_of(reading)
    for earlier in attempt.unconfirmed_replies:
        if earlier.get("proves") == proves:
            return _repeat(attempt, earlier, reply)
    turn = read_backs.take_turn(attempt, reply, "proof", MOST_READ_BACKS)
    if turn is None:
        raise attempt.refuse("too_many_read_backs", "Answer it in the inbox, or by a button.")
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
    if reading.kind == "comment" or attempt.is_late:
        unconfirmed["is_comment"] = True
        unconfirmed["rest"] = ["A comment for the agent"]
    elif reading.kind == "words" and attempt.prompt.has_controls:
        unconfirmed["rest"] = ["The answer, in your own words"]
    return read_backs.send(attempt, unconfirmed, reply, turn, replaced=[])


def _repeat(attempt: Attempt, unconfirmed: UnconfirmedReply, reply: Reply) -> Receipt:
    turn = read_backs.take_turn(attempt, reply, "again", MOST_REPEATED)
    if turn is None:
        raise attempt.refuse("too_many_read_backs", read_backs.REPLY_THERE)
    return read_backs.send(attempt, unconfirmed, reply, turn, replaced=[unconfirmed])


def _answered_by(attempt: Attempt, letter: Letter) -> UnconfirmedReply | None:
    return next((each for each in attempt.unconfirmed_replies if each["id"] == letter.read_back), None)


def _contests_vote(attempt: Attempt, reading: Reading) -> bool:
    """Say whether a reply would undo its person's vote. That vote then closes nothing while the reply waits."""
    vote = vote_of(attempt.question, attempt.person)
    if vote is None or attempt.is_late:
        return False
    if reading.kind == "options":
        values = [attempt.prompt.options[index].value for index in reading.choices]
        return bool(reading.text) or values != [vote["value"]]
    return reading.kind in _WORDS or isinstance(reading.command, Dismiss)


def _hash_of(reading: Reading) -> str:
    """Hash what a reply would do, so that it is the same reply however its client wraps it."""
    entries = sorted((name, " ".join(str(value).split())) for name, value in reading.entries or ())
    kind = "words" if reading.kind in _WORDS else reading.kind
    return hash_secret(ascii([kind, sorted(reading.choices), reading.text.split(), reading.command, entries]))
