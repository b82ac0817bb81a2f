"""What a typed message means, once `channels.text.replies` has read it."""

from collections.abc import Collection
from dataclasses import replace

from bridge.questions.replies import drafts, second_thoughts, votes
from bridge.questions.replies.attempts import MOST_NOTES, Attempt, Meaning
from bridge.questions.views import vote_of
from channels.text import readings, wording
from channels.text.plain import storable
from channels.text.readings import Reading
from channels.text.replies import read_chat
from channels.values import Choose, Comment, Offer, Receipt, Typed, Words
from storage.queries.replies import entries as stored


def meaning_of(attempt: Attempt, reading: Reading, draft_id: str | None = None) -> Meaning | Receipt:
    if only_thanks(attempt, reading):
        return Receipt("ignored")
    match reading.kind:
        case "emoji":
            raise attempt.ask_again("empty", "Emoji alone are not taken as an answer.")
        case "empty":
            raise attempt.ask_again("empty", "Your reply had no words of your own in it.")
        case "unclear" if attempt.prompt.talk.suggested is not None:
            asked = wording.did_you_mean(attempt.prompt, attempt.prompt.talk.suggested)
            raise attempt.ask_again("no_such_option", f"After “{asked}”, that reply does not name one option.")
        case "unclear":
            raise attempt.ask_again("no_such_option", "Your reply does not name one of the options.")
        case "options":
            reading = merge_stored_entries(attempt, reading)
            return Meaning(attempt, Choose(reading.choices, reading.text, reading.confirmed, reading.entries or ()))
        case "send":
            meaning = drafts.by_reply(attempt, reading, draft_id)
            return meaning or meaning_of(attempt, readings.as_words(reading.text, attempt.prompt))
        case "comment":
            return _comment_or_offer(attempt, reading)
    return Meaning(attempt, Words(reading.text, reading.confirmed))


def only_thanks(attempt: Attempt, reading: Reading) -> bool:
    """Say whether a reply only thanks for a receipt or a message. It must not undo a vote, or bring another note."""
    has_voted = vote_of(attempt.question, attempt.person) is not None
    if reading.kind == "empty":
        return has_voted or bool(attempt.prompt.exchange)
    is_courtesy = reading.kind == "comment" and readings.is_courtesy(reading.text)
    return has_voted and is_courtesy and not attempt.prompt.talk.has_open_question


def meaning_in_chat(attempt: Attempt, action: Typed) -> Meaning | Receipt:
    text = attempt.checked(action.text)
    reading = read_chat(text, attempt.prompt)
    if not reading.is_pick:
        second_thoughts.keep_doubt(attempt, text)
    if action.in_chat and not reading.is_pick:
        return drafts.offer_in_chat(attempt, reading, text.strip())
    if action.is_edit:
        return _meaning_of_edit(attempt, reading)
    return meaning_of(attempt, reading)


def _meaning_of_edit(attempt: Attempt, reading: Reading) -> Meaning | Receipt:
    """Give the meaning of a chat message that was edited. An edit closes nothing, since nobody expects it to."""
    if reading.kind == "unclear":
        return meaning_of(attempt, reading)
    if reading.kind != "options":
        return _comment_or_offer(attempt, reading)
    choice = second_thoughts.earlier_choice(attempt)
    if choice and second_thoughts.picks_the_same(attempt.prompt, reading, choice):
        return Receipt("ignored")
    why = "Editing a message chooses nothing. To choose, press a button or send a new message."
    if _withdraw_other_vote(attempt, reading.choices):
        why += " Your earlier vote no longer counts."
    suggested = reading.choices[0] if len(reading.choices) == 1 else None
    raise attempt.leave_open("edited", why, Offer(suggested=suggested))


def _comment_or_offer(attempt: Attempt, reading: Reading) -> Meaning | Receipt:
    """Make a comment of words, unless they only seem to pick and a comment would read as a refusal."""
    suggestion = reading.suggestion
    if suggestion is None:
        return Meaning(attempt, Comment(reading.text, sounds_automatic=reading.sounds_automatic))
    prompt = attempt.prompt
    only_picks = suggestion.is_all and not prompt.talk.has_open_question
    if not (only_picks and attempt.kind.traits.words_refuse):
        return Meaning(attempt, Comment(reading.text, suggestion.index))

    drafts.keep(attempt, reading.text, suggestion.index, is_comment=False)
    vote = vote_of(attempt.question, attempt.person)
    if vote and vote["value"] == prompt.options[suggestion.index].value:
        return Receipt("offer", f"Your vote on {prompt.ref} is counted already. {wording.tally(prompt)}", prompt)
    if not isinstance(attempt.reply.action, Typed):
        second_thoughts.keep_doubt(attempt, reading.text)
    message = f"{wording.suggestion(prompt, suggestion.index)} Nothing went to the agent. {prompt.ref} is still open."
    if _withdraw_other_vote(attempt, (suggestion.index,)):
        message += " Your earlier vote no longer counts."
    offer = Offer(suggested=suggestion.index)
    return Receipt("offer", message, prompt, offer=offer, most_notes=MOST_NOTES)


def _withdraw_other_vote(attempt: Attempt, choices: Collection[int]) -> bool:
    """Withdraw a person's vote if they now seem to want another option, and say whether there was one."""
    vote = vote_of(attempt.question, attempt.person)
    if vote is None or any(attempt.prompt.options[index].value == vote["value"] for index in choices):
        return False
    votes.withdraw(attempt.tx, attempt.question, attempt.person)
    return True


def merge_stored_entries(attempt: Attempt, reading: Reading, *, keep: bool = True) -> Reading:
    """Add the values of this person's earlier replies that were not taken, and with `keep` store all for the next.

    A correction gives only what was wrong.
    """
    if not attempt.prompt.is_form or reading.kind != "options":
        return reading
    conn = attempt.tx.conn
    question_id = attempt.question.id
    unproven = attempt.prompt.needs_proof and attempt.sender.unproven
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
