"""What a typed message means, once `channels.text.replies` has read it."""

from dataclasses import replace

from bridge.questions.replies.attempts import Attempt, Meaning
from channels.text.plain import storable
from channels.text.readings import Reading
from channels.values import Choose, Words
from storage.queries.replies import entries as stored


def meaning_of(attempt: Attempt, reading: Reading) -> Meaning:
    if reading.kind == "emoji":
        raise attempt.ask_again("empty", "Emoji alone are not taken as an answer.")
    if reading.kind == "empty":
        raise attempt.ask_again("empty", "Your reply had no words of your own in it.")
    if reading.kind == "unclear":
        raise attempt.ask_again("no_such_option", "Your reply does not name one of the options.")
    if reading.kind == "options":
        reading = merge_stored_entries(attempt, reading)
        return Meaning(attempt, Choose(reading.choices, reading.text, reading.confirmed, reading.entries or ()))
    return Meaning(attempt, Words(reading.text, reading.confirmed))


def merge_stored_entries(attempt: Attempt, reading: Reading, *, keep: bool = True) -> Reading:
    """Add the values of this person's earlier replies that were not taken, and with `keep` store all for the next.

    A correction gives only what was wrong.
    """
    if not attempt.prompt.is_form or reading.kind != "options":
        return reading
    conn = attempt.tx.conn
    question_id = attempt.question.id
    unproven = attempt.prompt.irreversible and attempt.sender.unproven
    earlier = stored.typed(conn, question_id, attempt.person.name, unproven=unproven)
    given = reading.entries or ()
    given_names = {name for name, _ in given}
    kept = [(name, value) for name, value in earlier.items() if name not in given_names]
    entries = (*kept, *given)
    if not entries:
        return reading
    if keep:
        as_text = {name: storable(str(value)) for name, value in entries}
        stored.put_typed(conn, question_id, attempt.person.name, as_text, unproven=unproven)
    return replace(reading, entries=entries)
