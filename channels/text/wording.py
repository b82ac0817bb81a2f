"""The sentences that every surface shares, as plain text."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

import channels
from channels.text import fields, form_lines, session_words
from channels.text.picks import Picker, markers, submit_markers
from channels.text.plain import one_line, shorten
from channels.text.readings import is_about_sending
from channels.values import (
    BY_SERVER,
    MEGABYTE,
    OUT_OF_REACH,
    Attachment,
    Field,
    Option,
    Outcome,
    Prompt,
    ReadBack,
    Remark,
)

SEND_AS_ANSWER = "Send as the answer"
IS_IT_YOURS = "Did you write this?"
_KILOBYTE = 1_024
_PLACES = {"web": "in the inbox", "client": "in the agent's own window"}


@dataclass(frozen=True, slots=True)
class ReadBackButton:
    """One way to answer a read-back."""

    action: str  # as a form posts it
    word: str  # as a person types it
    label: str
    effect: str


def format_time(at: float, timezone: str = "UTC") -> str:
    """Format a time, as in `3 Mar 2027, 14:05 CET`."""
    moment = datetime.fromtimestamp(at, ZoneInfo(timezone))
    return f"{moment.day} {moment:%b %Y, %H:%M %Z}"


def counted(count: int, noun: str) -> str:
    """Put a number before a noun, as in `1 question` or `2 questions`."""
    if count == 1:
        return f"1 {noun}"
    return f"{count} {noun}s"


def _excerpt(text: str, width: int) -> str:
    return shorten(one_line(text), width)


# An open question


def asker(prompt: Prompt) -> str:
    """Say who asks, and about what."""
    if prompt.is_for_owner and prompt.agent_session:
        return session_words.notice_heading(prompt, prompt.agent_session)
    parts = [f"{prompt.agent} {prompt.asks}"]
    if started := started_by(prompt):
        parts.append(started)
    about = {"project": prompt.project, "task": prompt.task, "session": prompt.session}
    if prompt.agent_session:
        parts.append(f"in {session_words.title(prompt.agent_session)}")
    for name, value in about.items():
        if value:
            parts.append(f"{name} {_excerpt(value, 60)}")
    return " · ".join(parts)


def started_by(prompt: Prompt) -> str | None:
    """Say who started a question. askbridge knows whose key it was, and the rest is the caller's word."""
    if prompt.requested_by is None:
        return prompt.key_owner and f"started by {prompt.key_owner}"
    claim = f"started by {_excerpt(prompt.requested_by, 60)} (the caller's claim)"
    if prompt.key_owner:
        return f"{claim}, with {prompt.key_owner}'s key"
    return claim


def own_request(ref: str) -> str:
    return f"You started {ref}, and its route forbids self-approval, so you cannot answer it. Someone else must."


def own_closed_request(prompt: Prompt) -> str:
    text = f"You started {prompt.ref}, and its route forbids self-approval, so nothing went to the agent. It is closed."
    if prompt.can_take_back:
        text += " Nothing has run yet: to stop it, press “Take back” on its card or its page."
    return text


def tags(prompt: Prompt, option: Option) -> list[str]:
    """List the words that are shown beside an option's label."""
    found = []
    if option.value == prompt.recommended:
        found.append("recommended")
    if option.veto and prompt.quorum > 1:
        found.append("veto")
    return found


def small_print(prompt: Prompt, timezone: str, by_reply: bool = False) -> list[str]:
    """List the small print of an open question."""
    if prompt.is_for_owner:
        how = "Reply to this mail" if by_reply else "Follow the link above"
        return list(filter(None, [session_words.pickup_line(prompt), session_words.notice_hint(prompt, how)]))
    lines = []
    if prompt.execution_note and not prompt.outcome:
        lines.append(prompt.execution_note)
    if prompt.is_notice:
        lines.append(how_it_stands(prompt))
    if prompt.multiple:
        lines.append("You can choose more than one.")
    if prompt.quorum > 1:
        lines.append(tally(prompt))
    if prompt.expires_at:
        lines.append(deadline(prompt, timezone))
    if by_reply:
        lines.append(how_to_reply(prompt))
    return lines


def tally(prompt: Prompt) -> str:
    """Count the votes so far, for a question that needs several people."""
    voters_by_label: dict[str, list[str]] = {}
    for vote in prompt.votes:
        voters_by_label.setdefault(vote.text, []).append(vote.by)
    lines = [f"Needs {prompt.quorum} people to {prompt.quorum_goal}."]
    for label, names in voters_by_label.items():
        lines.append(f"{_excerpt(label, 60)}: {len(names)} of {prompt.quorum} ({', '.join(names)}).")
    for vote in prompt.votes:
        if vote.by in prompt.on_hold:
            lines.append(f"The vote of {vote.by} is on hold, since they may have changed it.")
    return " ".join(lines)


def deadline(prompt: Prompt, timezone: str) -> str:
    """Say when a question expires, and what its default is."""
    text = f"Expires {format_time(prompt.expires_at or 0, timezone)}."
    if prompt.default:
        text += f" With no answer by then, the default is: {_excerpt(prompt.default, 80)}"
    return text


def handed_over_line(giver: str, prompt: Prompt) -> str:
    """Tell someone who handed a question to them."""
    return f"{giver} handed {prompt.ref} to you."


def field_hint(field: Field) -> str:
    """Say what a field takes, as a sentence."""
    hint = fields.hint(field)
    if not hint:
        return ""
    return f"{hint[0].upper()}{hint[1:]}."


def shown_default(field: Field) -> str:
    """Give a field's default as a card shows it."""
    if default := fields.as_typed(field, field.default):
        return default
    return "(to fill in)" if field.required else "(empty)"


def file_size(file: Attachment) -> str:
    """Format a file's size, as in `1.5 MB`."""
    if file.size >= MEGABYTE:
        return f"{file.size / MEGABYTE:.1f} MB"
    if file.size >= _KILOBYTE:
        return f"{file.size / _KILOBYTE:.1f} KB"
    return f"{file.size} bytes"


# How to answer


def how_to_reply(prompt: Prompt) -> str:
    """Explain how to answer by a typed reply."""
    if prompt.outcome:
        return "A reply goes to the agent."
    if prompt.is_form:
        return _how_to_fill_in(prompt)
    if prompt.options:
        return _how_to_pick(prompt)
    if prompt.irreversible:
        return "Reply with your answer, and end it with the word “confirm”."
    return "Reply with your answer."


def _how_to_pick(prompt: Prompt) -> str:
    marks = markers(prompt)
    sentences = [_what_to_type(prompt, marks)]
    for mark, option in zip(marks, prompt.options, strict=True):
        if option.veto and prompt.irreversible:
            sentences.append(f"For {_excerpt(option.label, 40)}, “{mark}” is enough.")
        if option.needs_note:
            sentences.append(f"{option.label} takes a note, like “{mark}: what to change”.")
    sentences.append("Anything else goes to the agent as a comment.")
    return " ".join(sentences)


def _what_to_type(prompt: Prompt, marks: list[str]) -> str:
    example = marks[0]
    noun = "number" if example.isdigit() else "letter"
    if prompt.multiple and len(marks) > 1:
        example = ", ".join(marks[:2])
        noun += "s"
    if prompt.irreversible:
        return f"Reply with the {noun} of your choice and the word “confirm”, like “{example} confirm”."
    return f"Reply with the {noun} of your choice, like “{example}”."


def _words_count_as(prompt: Prompt) -> str:
    return "a comment" if prompt.words_are_comments else "your own words"


def _how_to_fill_in(prompt: Prompt) -> str:
    first = prompt.fields[0]
    text = f"Reply with a line for each field that you fill in or change, like “{first.name}: …”"
    if prompt.options:
        text += f", and a line with your choice, like “{submit_markers(prompt)[0]}”"
    elif fields.have_defaults(prompt.fields):
        text += f", or with “{form_lines.ACCEPT}” to change nothing"
    if prompt.irreversible:
        text += ". Add a line with the word “confirm”"
    return f"{text}. A value from an earlier reply of yours is kept."


def words_label(prompt: Prompt) -> str:
    """Label the text box in which a person writes their own words."""
    if prompt.takes_notes:
        return _note_label(prompt)
    if prompt.words_are_comments:
        return "A comment"
    if prompt.options or prompt.fields:
        return "Your own words"
    return "Your answer"


def _note_label(prompt: Prompt) -> str:
    needed_for = [option.label for option in prompt.options if option.needs_note]
    if needed_for:
        return f"A note (needed for {', '.join(needed_for)})"
    return "A note"


def words_effect(prompt: Prompt) -> str:
    """Explain what becomes of words that are written beside a choice."""
    if prompt.takes_notes:
        return "It goes to the agent with your choice."
    if prompt.is_form:
        return _words_effect_on_form(prompt)
    if prompt.words_are_comments:
        return _comment_effect(prompt)
    text = "With words here, the agent gets your choice and your words together, and not a plain choice."
    if prompt.is_approval:
        text += " The request is then denied."
    return text


def _words_effect_on_form(prompt: Prompt) -> str:
    text = "With words here, the form is not sent: the agent gets them, and what you changed, as "
    text += _words_count_as(prompt)
    if prompt.words_are_comments:
        text += ", and the question stays open"
    return f"{text}."


def _comment_effect(prompt: Prompt) -> str:
    counts = "is no vote" if prompt.quorum > 1 else "is not an answer"
    text = f"With words here, your choice {counts}: both go to the agent as a comment, and the question stays open."
    if prompt.own_vote:
        text += " Your earlier vote then no longer counts."
    if veto_hint := how_to_veto(prompt):
        text += f" {veto_hint}"
    return text


def how_to_veto(prompt: Prompt) -> str:
    """Warn a voter that a comment is not a veto. Empty if the question has no veto."""
    vetoes = _vetoes(prompt)
    if not vetoes:
        return ""
    return f"A comment stops nothing: only “{_excerpt(vetoes[0].label, 40)}” with no words does."


def _vetoes(prompt: Prompt) -> list[Option]:
    """List the options by which one person closes a question that otherwise needs several."""
    return [option for option in prompt.options if option.veto and prompt.quorum > 1]


def dismiss_warning(prompt: Prompt) -> str:
    """Explain what Dismiss does."""
    closes = f"Dismiss closes {prompt.ref} for everyone"
    if prompt.quorum > 1:
        closes += ", and no vote counts"
    effect = "The agent's request is denied" if prompt.is_approval else "The agent gets no answer, and is told to stop"
    return f"{closes}. {effect}. It cannot be opened again."


# A closed question


def closed_as(outcome: Outcome) -> str:
    """Say how a question closed, without who closed it."""
    if outcome.status == "sent":
        return "No answer is needed"
    if outcome.status == "expired":
        return "Expired with no answer"
    if outcome.status == "cancelled":
        return "No longer yours" if outcome.via == OUT_OF_REACH else "Withdrawn"
    if outcome.via == "default":
        return "Nobody answered in time, so the default was applied"
    if outcome.via == "relayed":
        return "Relayed"
    if outcome.status == "declined":
        return "Dismissed"
    if outcome.denies:
        return "Denied"
    return "Answered"


def how_closed(outcome: Outcome, by: str | None = None) -> str:
    """Say who closed a question and where. `by` replaces the name, for a surface that links to people."""
    closed = closed_as(outcome)
    if outcome.status == "cancelled":
        if outcome.via == OUT_OF_REACH:
            return closed
        withdrawer = "askbridge" if outcome.via == BY_SERVER else "the agent"
        return f"{closed} by {withdrawer}"
    if outcome.status in ("expired", "sent") or outcome.via == "default":
        return closed
    by = by or outcome.by
    if outcome.via == "relayed":
        return f"{closed} by the agent {by}, not given by a person here"
    if outcome.was_a_comment:
        return f"{closed} with a comment by {by}, which the agent took as the answer"
    return f"{closed} by {by} {_place(outcome.via or '')}".rstrip()


def _place(via: str) -> str:
    if via in channels.CHANNELS:
        return channels.traits(via).place
    return _PLACES.get(via, "")


def what_was_said(outcome: Outcome) -> list[str]:
    """List the lines that head a closed card."""
    if outcome.taken_back:
        return ["Taken back"]
    return [part for part in (outcome.text, outcome.note) if part]


def outcome_line(outcome: Outcome) -> str:
    """Say in one line how a question closed, and with what answer."""
    said = " — ".join(map(one_line, what_was_said(outcome)))
    if not said:
        return how_closed(outcome)
    return f"{how_closed(outcome)}: {shorten(said, 300)}"


def voters(prompt: Prompt) -> str:
    """Say who made the quorum of a closed question, or who vetoed it."""
    outcome = prompt.outcome
    if outcome is None:
        return ""
    for veto in _vetoes(prompt):
        if outcome.values == (veto.value,):
            return f"{outcome.by} gave a veto, “{_excerpt(veto.label, 60)}”, which needs no second vote."
    agreed = [vote.by for vote in prompt.votes if vote.text == outcome.text]
    if len(agreed) > 1:
        return f"Chosen by {', '.join(agreed)}."
    return ""


def approval_status(prompt: Prompt, timezone: str = "UTC") -> str:
    """Say what has become of an approval, and of its grant."""
    parts = []
    if prompt.execution_note:
        parts.append(prompt.execution_note)
    if prompt.granted_until:
        parts.append(f"Its grant is in force until {format_time(prompt.granted_until, timezone)}. {grant_uses(prompt)}")
    return " ".join(parts)


def what_sending_undoes(prompt: Prompt) -> str:
    """Tell someone whose words were not sent what an approval still allows, and that sending them would end it."""
    if prompt.can_take_back and prompt.agent_session:
        return "The call may run at any moment. Until it does, sending this takes the Allow back."
    if prompt.can_take_back:
        return "Nothing has run yet, and sending it takes the Allow back."
    if prompt.granted_until:
        return f"The grant of {prompt.ref} is still in force, and sending your words ends it."
    return ""


def grant_uses(prompt: Prompt) -> str:
    """Say how often an approval's grant has been used."""
    return f"Used {counted(prompt.grant_uses, 'time')} since."


def too_late(prompt: Prompt) -> str:
    """Tell someone that the question which they answered had already closed."""
    assert prompt.outcome
    if prompt.is_notice:
        return f"{prompt.ref} is a notice, and needs no answer."
    text = f"{prompt.ref} is already closed, so nothing was changed. {outcome_line(prompt.outcome)}"
    if prompt.can_take_back:
        text += ". Nothing has run yet: to stop it, reply “stop”, or press “Take back” on its card or its page."
    return text


# After words that were no answer


def did_you_mean(prompt: Prompt, index: int) -> str:
    return f"Did you mean {_excerpt(prompt.options[index].label, 80)}?"


def suggestion(prompt: Prompt, index: int) -> str:
    """Ask whether an option was meant, and say how to choose it in a way that nothing else could mean."""
    typed = markers(prompt)[index]
    if prompt.needs_confirming([index]):
        typed += " confirm"
    if prompt.options[index].needs_note:
        typed += ": what to change"
    return f"{did_you_mean(prompt, index)} If so, reply “{typed}”."


def send_word(prompt: Prompt) -> str:
    """Give the reply that sends earlier words as the answer."""
    return SEND_AS_ANSWER.lower() if is_about_sending(prompt) else "send"


def free_word(prompt: Prompt, usual: str, other: str) -> str:
    """Give a word for confirming that picks no option."""
    return other if Picker(prompt).pick(usual) else usual


def effect_of_sending(prompt: Prompt) -> str:
    """Explain what "Send as the answer" does."""
    if prompt.is_approval:
        return f"“{SEND_AS_ANSWER}” denies the request, whatever your words say."
    if prompt.options:
        return f"“{SEND_AS_ANSWER}” closes {prompt.ref} with your words, and no option."
    return f"“{SEND_AS_ANSWER}” closes {prompt.ref} with your words."


def how_it_stands(prompt: Prompt) -> str:
    """Say, under an agent's message, whether an answer is still needed."""
    if prompt.outcome is None:
        return f"{prompt.ref} is still open."
    if prompt.is_notice:
        return "No answer is needed."
    return f"{prompt.ref} is closed. {outcome_line(prompt.outcome)}"


def comment_line(comment: Remark, width: int) -> str:
    return f"{comment.by}: {_excerpt(comment.text, width)}"


def message_heading(prompt: Prompt) -> str:
    """Head an agent's message."""
    return f"{prompt.agent} writes about {prompt.ref}"


# Read-backs


def read_back_question(read_back: ReadBack) -> str:
    """Ask the writer of a mail what they meant by it."""
    return f"You chose {one_line(read_back.chosen).removesuffix('.')}. Is the rest only your signature?"


def read_back_buttons(read_back: ReadBack, prompt: Prompt) -> list[ReadBackButton]:
    """List the ways to answer a read-back."""
    effect = "Your choice counts. These lines are remembered, so that your next reply is taken at once."
    return [
        ReadBackButton("signature", read_back.signature_word, "Yes, it is only my signature", effect),
        ReadBackButton("send", read_back.send_word, "No, send it all as my words", _send_all_effect(prompt)),
    ]


def _send_all_effect(prompt: Prompt) -> str:
    if not prompt.takes_own_words:
        return "The agent gets all that you wrote, as a comment."
    if prompt.options:
        return "The agent gets all that you wrote, and no option is chosen."
    return "The agent gets all that you wrote, whole."


def how_to_confirm(read_back: ReadBack, prompt: Prompt) -> str:
    """Explain how to answer a read-back."""
    words = " or ".join(f"“{button.word}”" for button in read_back_buttons(read_back, prompt))
    return f"Press a button, or reply with just {words}. Any other answer replaces this one."


def why_proof(prompt: Prompt) -> str:
    """Begin the sentence that asks for proof of who is answering."""
    if prompt.verified:
        return f"{prompt.ref} takes nothing by mail without proof"
    return f"{prompt.ref} cannot be undone"


def how_to_prove(prompt: Prompt) -> str:
    """Explain how to show that a reply by mail is one's own."""
    if_not = "give your vote again by a button" if prompt.own_vote else "do nothing"
    return (
        f"{why_proof(prompt)}, and nothing shows that this reply is yours, so it does not count yet. "
        f"If you wrote it, answer this mail with the same reply, word for word. If you did not, {if_not}."
    )
