"""What an agent submits as an answer: what its user said, which goes the way of any reply, or a person's comment."""

import math

from bridge.core import access
from bridge.core.agents import Agent
from bridge.core.errors import invalid
from bridge.core.transaction import Tx
from bridge.questions import asking, closing
from bridge.questions.arguments import RelayArguments
from bridge.questions.replies import answering
from bridge.questions.views import awaiting_confirmation, prompt_of, takes_a_comment_as_answer
from channels.text.replies import read_chat
from channels.values import Choose, Entry, Prompt, Receipt, Reply, Sender, Words
from storage.models import Comment, Question
from storage.queries.replies import comments
from storage.types import Status


def relay(tx: Tx, agent: Agent, arguments: RelayArguments) -> Receipt:
    question = asking.own(tx, agent, arguments.question_id)
    if arguments.comment_id:
        return _take_comment(tx, question, arguments.comment_id)
    action = _action_of(prompt_of(tx, question), arguments)
    return answering.apply_reply(tx, Reply(question.id, Sender("relayed", agent.name), action))


def _take_comment(tx: Tx, question: Question, comment_id: str) -> Receipt:
    """Close a question with a comment, word for word, as its writer's own words."""
    written = comments.of_question(tx.conn, question)
    comment = next((each for each in written if each.id == comment_id), None)
    if comment is None:
        raise invalid("`commentId` must be the id of one of this question's `comments`.")
    if question.closed_at is not None or (question.expires_at or math.inf) < tx.now:
        return Receipt("closed")
    if why_not := _why_no_answer(
        tx, question, comment, later=[each for each in written if each.number > comment.number]
    ):
        raise invalid(f"This comment cannot be the answer: {why_not}")
    closing.close(
        tx, question, Status.ANSWERED, text=comment.text, by=comment.by, via=comment.via, comment_id=comment_id
    )
    return Receipt("accepted")


def _why_no_answer(tx: Tx, question: Question, comment: Comment, later: list[Comment]) -> str | None:
    if not takes_a_comment_as_answer(question):
        return "this question takes only a person's own choice or confirmation. Wait for that."
    if comment.sounds_automatic:
        return "it may be an automatic reply. Its writer can send it as the answer themselves."
    if access.has_started(question, tx.team.find(comment.by)):
        return f"{comment.by} started the question, and its route forbids self-approval."
    if not access.counts(tx.team, question, comment.by):
        return f"{comment.by} is no longer on the question's route."
    if any(each.returned_at is None for each in later):
        return "a newer one has come. Read it with wait_for_answer first."
    if names := ", ".join(awaiting_confirmation(question)):
        return f"a reply from {names} waits for them to confirm it."
    return None


def _action_of(prompt: Prompt, arguments: RelayArguments) -> Choose | Words:
    if arguments.fields and not prompt.fields:
        raise invalid("`fields` is for a form, and this question has none.")
    if prompt.outcome:  # whatever it says, it is too late
        return Words("")
    choices = _choices_named(prompt, arguments.value or arguments.answer)
    if arguments.value and not choices:
        listed = ", ".join(repr(option.value[:60]) for option in prompt.options) or "it has none"
        raise invalid(f"`value` must be the value of one of the question's options ({listed}).")
    text = arguments.answer
    if choices and not arguments.value:  # the answer only named them
        text = ""
    entries = _entries_of(prompt, arguments)
    is_form = bool(prompt.fields) and entries is not None
    if choices or is_form:
        return Choose(choices, text, entries=entries or ())
    return Words(text)


def _choices_named(prompt: Prompt, named: str) -> tuple[int, ...]:
    values = [option.value for option in prompt.options]
    if named in values:
        return (values.index(named),)
    parts = [part.strip() for part in named.split(",")]
    if prompt.multiple and all(part in values for part in parts):
        return tuple(values.index(part) for part in parts)
    return read_chat(named, prompt).choices


def _entries_of(prompt: Prompt, arguments: RelayArguments) -> tuple[Entry, ...] | None:
    if arguments.fields is None:
        return read_chat(arguments.answer, prompt).entries
    return tuple(arguments.fields.items())
