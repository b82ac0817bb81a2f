"""The sentences that every surface shares, as plain text."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

import channels
from channels.text import fields, form_lines
from channels.text.picks import markers
from channels.text.plain import one_line, shorten
from channels.values import BY_SERVER, MEGABYTE, OUT_OF_REACH, Attachment, Field, Option, Outcome, Prompt, ReadBack

IS_IT_YOURS = "Did you write this?"
_PLACES = {"web": "in the inbox", "client": "in the agent's own window"}
_WITHDRAWN = {BY_SERVER: "Withdrawn by askbridge", OUT_OF_REACH: "No longer yours"}


@dataclass(frozen=True, slots=True)
class ReadBackButton:
    action: str  # as a form posts it
    word: str  # as a person types it
    label: str
    effect: str


def when(at: float, timezone: str = "UTC") -> str:
    moment = datetime.fromtimestamp(at, ZoneInfo(timezone))
    return f"{moment.day} {moment:%b %Y, %H:%M %Z}"


def asker(prompt: Prompt) -> str:
    """Who asks, and about what."""
    parts = [f"{prompt.agent} {prompt.asks}"]
    labelled = (("project", prompt.project), ("task", prompt.task), ("session", prompt.session))
    parts += [f"{name} {shorten(one_line(value), 60)}" for name, value in labelled if value]
    return " · ".join(parts)


def tags(prompt: Prompt, option: Option) -> list[str]:
    marks = (("recommended", option.value == prompt.recommended), ("veto", option.veto and prompt.quorum > 1))
    return [name for name, applies in marks if applies]


def how_closed(outcome: Outcome, by: str | None = None) -> str:
    """Who closed a question and where. `by` replaces the name, for a surface that links to people."""
    by = by or outcome.by
    if outcome.status == "expired":
        return "Expired with no answer"
    if outcome.status == "cancelled":
        return _WITHDRAWN.get(outcome.via or "", "Withdrawn by the agent")
    if outcome.via == "default":
        return "Nobody answered in time, so the default was applied"
    if outcome.via == "relayed":
        return f"Relayed by the agent {by}, not given by a person here"
    verb = "Dismissed" if outcome.status == "declined" else "Denied" if outcome.denies else "Answered"
    via = outcome.via or ""
    place = channels.traits(via).place if via in channels.CHANNELS else _PLACES.get(via, "")
    return f"{verb} by {by} {place}".rstrip()


def what_was_said(outcome: Outcome) -> list[str]:
    """The lines that head a closed card."""
    if outcome.taken_back:
        return ["Taken back"]
    return [part for part in (outcome.text, outcome.note) if part]


def outcome_line(outcome: Outcome) -> str:
    said = " — ".join(map(one_line, what_was_said(outcome)))
    return f"{how_closed(outcome)}: {shorten(said, 300)}" if said else how_closed(outcome)


def since_closing(prompt: Prompt, timezone: str = "UTC") -> str:
    """What has become of an approval, and of its grant."""
    parts = [prompt.afterword] if prompt.afterword else []
    if prompt.granted_until:
        parts.append(f"Its grant is in force until {when(prompt.granted_until, timezone)}. {grant_uses(prompt)}")
    return " ".join(parts)


def grant_uses(prompt: Prompt) -> str:
    count = prompt.grant_uses
    return f"Used {count} time{'s' * (count != 1)} since."


def too_late(prompt: Prompt) -> str:
    assert prompt.outcome
    text = f"{prompt.ref} is already closed, so nothing was changed. {outcome_line(prompt.outcome)}"
    way_back = "Nothing has run yet: to stop it, press “Take back” on its card or its page."
    return f"{text}. {way_back}" if prompt.can_take_back else text


def tally(prompt: Prompt) -> str:
    """The votes so far, for a question that needs several people."""
    lines = [f"Needs {prompt.quorum} people to {prompt.quorum_goal}."]
    for label in dict.fromkeys(vote.text for vote in prompt.votes):
        voters = [vote.by for vote in prompt.votes if vote.text == label]
        lines.append(f"{shorten(one_line(label), 60)}: {len(voters)} of {prompt.quorum} ({', '.join(voters)}).")
    return " ".join(lines)


def how_to_reply(prompt: Prompt) -> str:
    if prompt.is_form:
        return _how_to_fill_in(prompt)
    if not prompt.options:
        return "Reply with your answer" + (", and end it with the word “confirm”." if prompt.irreversible else ".")
    marks = markers(prompt)
    kind = "number" if marks[0].isdigit() else "letter"
    several = prompt.multiple and len(marks) > 1
    example = ", ".join(marks[:2]) if several else marks[0]
    text = f"Reply with the {kind}{'s' * several} of your choice"
    text += f" and the word “confirm”, like “{example} confirm”." if prompt.irreversible else f", like “{example}”."
    for mark, option in zip(marks, prompt.options, strict=True):
        if option.veto and prompt.irreversible:
            text += f" For {shorten(one_line(option.label), 40)}, “{mark}” is enough."
        if option.needs_note:
            text += f" {option.label} takes a note, like “{mark}: what to change”."
    if prompt.allow_text:
        text += " Anything else is passed on as " + ("a comment." if prompt.words_are_comments else "your own words.")
    return text


def _how_to_fill_in(prompt: Prompt) -> str:
    first = prompt.fields[0]
    text = f"Reply with a line for each field that you fill in or change, like “{first.name}: …”"
    if prompt.options:
        mark = next(mark for mark, option in zip(markers(prompt), prompt.options, strict=True) if not option.veto)
        text += f", and a line with your choice, like “{mark}”"
    elif fields.have_defaults(prompt.fields):
        text += f", or with “{form_lines.ACCEPT}” to change nothing"
    text += ". Add a line with the word “confirm”." if prompt.irreversible else "."
    return f"{text} A value from an earlier reply of yours is kept."


def field_hint(field: Field) -> str:
    hint = fields.hint(field)
    return f"{hint[:1].upper()}{hint[1:]}." if hint else ""


def proposed(field: Field) -> str:
    """A field's value as a card shows it."""
    return fields.as_typed(field, field.default) or ("(to fill in)" if field.required else "(empty)")


def size(file: Attachment) -> str:
    units = (("MB", MEGABYTE), ("KB", 1_024))
    return next((f"{file.size / n:.1f} {unit}" for unit, n in units if file.size >= n), f"{file.size} bytes")


def voters(prompt: Prompt) -> str:
    """Who made the quorum of a closed question, or who vetoed it."""
    outcome = prompt.outcome
    vetoes = [option for option in prompt.options if option.veto and outcome and outcome.values == (option.value,)]
    if outcome and vetoes and prompt.quorum > 1:
        return f"{outcome.by} gave a veto, “{shorten(one_line(vetoes[0].label), 60)}”, which needs no second vote."
    agreed = [vote.by for vote in prompt.votes if outcome and vote.text == outcome.text]
    return f"Chosen by {', '.join(agreed)}." if len(agreed) > 1 else ""


def terms(prompt: Prompt, timezone: str, by_reply: bool = False) -> list[str]:
    """The small print of an open question."""
    lines = ["You can choose more than one."] if prompt.multiple else []
    if prompt.quorum > 1:
        lines.append(tally(prompt))
    if prompt.expires_at:
        lines.append(deadline(prompt, timezone))
    return [*lines, how_to_reply(prompt)] if by_reply else lines


def deadline(prompt: Prompt, timezone: str) -> str:
    default = f" With no answer by then, the default is: {shorten(one_line(prompt.default or ''), 80)}"
    return f"Expires {when(prompt.expires_at or 0, timezone)}.{default if prompt.default else ''}"


def handed(giver: str, prompt: Prompt) -> str:
    return f"{giver} handed {prompt.ref} to you."


def dismissing(prompt: Prompt) -> str:
    """What Dismiss does."""
    effect = "The agent's request is denied" if prompt.is_approval else "The agent gets no answer, and is told to stop"
    votes = ", and no vote counts" if prompt.quorum > 1 else ""
    return f"Dismiss closes {prompt.ref} for everyone{votes}. {effect}. It cannot be opened again."


def words_label(prompt: Prompt) -> str:
    if prompt.takes_notes:
        needs = [option.label for option in prompt.options if option.needs_note]
        return f"A note (needed for {', '.join(needs)})" if needs else "A note"
    if prompt.words_are_comments:
        return "A comment"
    return "Your own words" if prompt.options or prompt.fields else "Your answer"


def words_effect(prompt: Prompt) -> str:
    """What becomes of words that are written beside a choice."""
    if prompt.takes_notes:
        return "It goes to the agent with your choice."
    if prompt.is_form:
        how = "a comment, and the question stays open" if prompt.words_are_comments else "your own words"
        return f"With words here, the form is not sent: the agent gets them, and what you changed, as {how}."
    if prompt.words_are_comments:
        counts = "is no vote" if prompt.quorum > 1 else "is not an answer"
        text = f"With words here, your choice {counts}: both go to the agent as a comment, and the question stays open."
        if prompt.own_vote:
            text += " Your earlier vote then no longer counts. To keep it, send the comment with no choice."
        return " ".join(filter(None, [text, how_to_veto(prompt)]))
    denied = " The request is then denied." if prompt.is_approval else ""
    return f"With words here, the agent gets your choice and your words together, and not a plain choice.{denied}"


def how_to_veto(prompt: Prompt) -> str:
    vetoes = [shorten(one_line(option.label), 40) for option in prompt.options if option.veto and prompt.quorum > 1]
    return f"A comment stops nothing: only “{vetoes[0]}” with no words does." if vetoes else ""


def read_back_question(read_back: ReadBack) -> str:
    if read_back.chosen is None:
        return "This may be an automatic reply. Did you write it as your answer?"
    return f"You chose {one_line(read_back.chosen).removesuffix('.')}. Is the rest only your signature?"


def read_back_buttons(read_back: ReadBack, prompt: Prompt) -> list[ReadBackButton]:
    buttons = []
    if read_back.signature_word:
        effect = "Your choice counts. These lines are remembered, so that your next reply is taken at once."
        buttons.append(ReadBackButton("signature", read_back.signature_word, "Yes, it is only my signature", effect))
    if read_back.send_word:
        label = "No, send it all as my words" if read_back.chosen else "Yes, send it as my words"
        effect = "The agent gets all that you wrote, " + (
            "as a comment." if prompt.words_are_comments else "and no option is chosen." if prompt.options else "whole."
        )
        buttons.append(ReadBackButton("send", read_back.send_word, label, effect))
    return buttons


def how_to_confirm(read_back: ReadBack, prompt: Prompt) -> str:
    words = " or ".join(f"“{button.word}”" for button in read_back_buttons(read_back, prompt))
    return f"Press a button, or reply with just {words}. Any other answer replaces this one."


def how_to_prove(prompt: Prompt) -> str:
    if_not = "give your vote again by a button" if prompt.own_vote else "do nothing"
    return (
        f"{prompt.ref} cannot be undone, and nothing shows that this reply is yours, so it does not count yet. "
        f"If you wrote it, answer this mail with the same reply, word for word. If you did not, {if_not}."
    )
