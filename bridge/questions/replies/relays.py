"""Relays: an agent passes on what its user said, and that takes the same way as a person's own reply."""

from bridge.core.agents import Agent
from bridge.core.errors import invalid
from bridge.core.transaction import Tx
from bridge.questions import asking
from bridge.questions.arguments import RelayArguments
from bridge.questions.replies import answering
from bridge.questions.views import prompt_of
from channels.text.replies import read_chat
from channels.values import Choose, Entry, Prompt, Receipt, Reply, Sender, Words


def relay(tx: Tx, agent: Agent, arguments: RelayArguments) -> Receipt:
    question = asking.own(tx, agent, arguments.question_id)
    action = _action_of(prompt_of(tx, question), arguments)
    return answering.apply_reply(tx, Reply(question.id, Sender("relayed", agent.name), action))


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
