"""Telling the agent's lines in our mail from our own small print, which clients may drop as they like."""

import re
from typing import Literal

from channels.email.card_items import CONTEXT_CHARS
from channels.email.inbound import html
from channels.email.inbound.addresses import without_targets
from channels.email.inbound.lines import squeeze
from channels.text import markup, markup_html, wording
from channels.text.picks import markers
from channels.text.plain import escape_controls, one_line
from channels.values import Prompt

Kind = Literal["question", "text", "cell", "button", "description"]

_COMPARED = 40  # characters at the start of a line, since a mail may cut its end off
_TABLE = re.compile(r"(?s)<table.*?</table>")


class AgentText:
    """The lines that an agent wrote, in each form in which a mail draws them."""

    def __init__(self, prompt: Prompt) -> None:
        self._kinds: dict[str, Kind] = {}
        self._starts: dict[str, Kind] = {}
        self._add_markdown(prompt.context or "")
        for remark in prompt.exchange:
            if remark.from_agent:
                self._add_markdown(remark.text)
        self._add("question", escape_controls(prompt.question), html.in_pieces(markup_html.linked(prompt.question)))
        self._add_options(prompt)
        self._add_fields(prompt)

    def kind(self, line: str) -> Kind | None:
        """Say what of the agent's a line of our mail is, if anything."""
        key = squeeze(line)[:_COMPARED]
        if not key:
            return None
        if key in self._kinds:
            return self._kinds[key]
        return next((kind for start, kind in self._starts.items() if key.startswith(start)), None)

    def _add(self, kind: Kind, *texts: str) -> None:
        for text in texts:
            for line in without_targets(text.split("\n")):
                self._kinds.setdefault(squeeze(line)[:_COMPARED], kind)

    def _add_markdown(self, whole: str) -> None:
        shown = markup.as_shown(whole[:CONTEXT_CHARS])[:CONTEXT_CHARS]
        drawn = str(markup_html.to_html(shown, inline_styles=True))
        self._add("text", shown, html.in_pieces(_TABLE.sub("<br>", drawn)))
        self._add("cell", html.in_pieces("".join(_TABLE.findall(drawn))))

    def _add_options(self, prompt: Prompt) -> None:
        for mark, option in zip(markers(prompt), prompt.options, strict=True):
            label = one_line(option.label)
            tags = " ".join(wording.tags(prompt, option))
            self._add("button", f"{mark}. {label}", f"{mark}. {label} {tags}")
            if option.description:
                description = one_line(option.description)
                self._add("description", description, f"{tags} {description}")

    def _add_fields(self, prompt: Prompt) -> None:
        for field in prompt.fields if prompt.is_form else ():
            default = wording.shown_default(field)
            self._add("text", default, f"{field.name}: {default}")
            if label := squeeze(field.label)[:_COMPARED]:
                self._starts[label] = "text"
