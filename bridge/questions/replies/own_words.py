"""What a person's own words do: they answer, or they are a comment where words can be neither counted nor confirmed."""

from bridge.questions.replies import comments, outcomes, read_backs, votes
from bridge.questions.replies.attempts import OPTIONS_ONLY, Attempt
from bridge.questions.views import prompt_of, vote_of
from channels.values import Receipt, Words

MAX_COMMENTS = 50


def take(attempt: Attempt, action: Words, *, withdraws_vote: bool = False) -> Receipt:
    text = attempt.checked(action.text).strip()
    if not attempt.prompt.allow_text:
        raise attempt.ask_again("options_only", OPTIONS_ONLY)
    if not text:
        raise attempt.ask_again("empty", "The answer was empty.")
    if attempt.prompt.words_are_comments:
        return _comment(attempt, text, withdraws_vote=withdraws_vote or attempt.kind.traits.words_refuse)
    attempt.require_confirmation(action.confirmed)
    return outcomes.answer(attempt, text, [])


def _comment(attempt: Attempt, text: str, *, withdraws_vote: bool) -> Receipt:
    tx = attempt.tx
    if len(attempt.prompt.comments) >= MAX_COMMENTS:
        raise attempt.ask_again("too_many_comments", f"It has {MAX_COMMENTS} comments, which is the limit.")
    question = read_backs.drop_unconfirmed(attempt)
    question = comments.add(tx, question, text, by=attempt.person.name, via=attempt.sender.via)

    until = "an option is chosen" if attempt.prompt.options else "the form is sent"
    message = f"Your words went to the agent as a comment. {attempt.prompt.ref} stays open until {until}."
    has_voted = vote_of(question, attempt.person) is not None
    if has_voted and withdraws_vote:
        question = votes.withdraw(tx, question, attempt.person)
        message += " Your earlier vote no longer counts."
    elif has_voted:
        message += " Your vote still counts: to change it, choose another option."
    return Receipt("noted", message, prompt_of(tx, question))
