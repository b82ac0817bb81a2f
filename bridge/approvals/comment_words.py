"""What a model is told of the comments on its call. That nothing ran comes first, or a "yes" might read as leave."""

from collections.abc import Iterable, Sequence

from bridge.questions import next_steps
from bridge.questions.shapes import Comment, QuestionResult
from storage.types import Status

_REPEAT = "make exactly the same call again"
REPEAT_TO_WAIT = (
    f"The call that this is about has not run, and still waits for approval. To go on waiting, {_REPEAT} now. "
    "Otherwise its card may be withdrawn."
)
REPEAT_TO_RUN = (
    f"The call that this is about has been allowed, and has not run. To run it, {_REPEAT} now, "
    "unless a comment is against that."
)


def for_an_approval(result: QuestionResult) -> str:
    """Word an interrupted wait for an approval that is open, or whose Allow no call has taken."""
    if result["status"] != Status.PENDING:
        lead = f"This call did not run yet. It has been allowed ({result['ref']}), but read this first."
        return _told(lead, [result], f"To run it, {_REPEAT}, unless the comment is against that.")
    lead = f"This call did not run: it still waits for approval ({result['ref']})."
    return _told(lead, [result], f"To go on waiting, {_REPEAT}. Do not work around it.")


def for_a_stopped_call(result: QuestionResult) -> str:
    """Word the denial of a call that was allowed, by its own card or by a grant, before a comment came."""
    lead = f"This call did not run: a comment came after the Allow ({result['ref']})."
    return _told(lead, [result], f"Heed it. Only if it is not against the call, {_REPEAT}.")


def for_questions(asked: Sequence[QuestionResult]) -> str:
    """Word an interrupted wait for the questions of one call."""
    lead = "This call did not run to its end, and has no answers for you yet."
    return _told(lead, asked, f"To get the answers, {_REPEAT}. Any that were given are kept.")


def after_running(result: QuestionResult) -> str:
    """Word the new comments on a call that has run. Empty if there is none."""
    if said := written(result["comments"]):
        return f"This call has run, and its card ({result['ref']}) has a comment. {said} {_how_to_reply(result)}"
    return ""


def _told(lead: str, asked: Sequence[QuestionResult], how_to_go_on: str) -> str:
    parts = [lead]
    for result in asked:
        if said := written(result["comments"]):
            parts += [said, _how_to_reply(result)]
    return " ".join([*parts, how_to_go_on])


def _how_to_reply(result: QuestionResult) -> str:
    return (
        f'That is a comment, and no answer. Reply with the tool send_message (questionId "{result["questionId"]}"). '
        "If you lack it, or it does not know that id, answer in your own reply."
    )


def written(comments: Iterable[Comment]) -> str:
    """Give each new comment whole, with its writer. Empty if there is none."""
    return " ".join(_sentence(comment) for comment in comments if comment["new"])


def with_comments(message: str, result: QuestionResult) -> str:
    return f"{message} {written(result['comments'])}".rstrip()


def leading(step: str, result: QuestionResult) -> str:
    """Put the latest new comment before the `next` of a result."""
    if news := next_steps.latest_comment(result["comments"]):
        return f"{news} Reply with send_message, if it needs a reply. {step}"
    return step


def _sentence(comment: Comment) -> str:
    quoted = next_steps.quoted(comment["text"])
    if comment.get("soundsAutomatic"):
        return f"{comment['by']} wrote, in what may be an automatic reply: {quoted}."
    if comment.get("unproven"):
        return f"A mail in the name of {comment['by']}, with no proof of its sender, says: {quoted}."
    return f"{comment['by']} wrote: {quoted}."
