"""What a person's own words do: they answer, or they are a comment where words can be neither counted nor confirmed."""

from bridge.questions.replies import comments, outcomes
from bridge.questions.replies.attempts import OPTIONS_ONLY, Attempt
from channels.values import Comment, Receipt, Words


def take(attempt: Attempt, action: Words) -> Receipt:
    text = attempt.checked(action.text).strip()
    if not attempt.prompt.allow_text:
        raise attempt.ask_again("options_only", OPTIONS_ONLY)
    if not text:
        raise attempt.ask_again("empty", "The answer was empty.")
    if attempt.prompt.words_are_comments:
        return comments.take(attempt, Comment(text))
    attempt.require_confirmation(action.confirmed)
    return outcomes.answer(attempt, text, [])
