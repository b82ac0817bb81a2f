"""What of a quote is still ours, once its edits are known."""

from collections.abc import Sequence
from dataclasses import dataclass

from channels.email.inbound.edits import removals, signs
from channels.email.inbound.edits.agent_text import AgentText
from channels.email.inbound.lines import Line
from channels.email.inbound.ours import Match


@dataclass(frozen=True, slots=True)
class Edits:
    changed: set[int]  # the numbers of the lines in which a sign was changed
    removed: list[str]


def find(mails: Sequence[Sequence[Match]], agent_text: AgentText, lines: Sequence[Line]) -> Edits:
    """Give the edits to all quoted mails. Of the forms that fit a mail, the one with the fewest was quoted."""
    changed: set[int] = set()
    removed: list[str] = []
    for matches in mails:
        fewest = _fewest(matches, agent_text, lines)
        changed |= fewest.changed
        removed += fewest.removed
    return Edits(changed, list(dict.fromkeys(removed)))


def _fewest(matches: Sequence[Match], agent_text: AgentText, lines: Sequence[Line]) -> Edits:
    tried = []
    for match in matches:
        kinds = [agent_text.kind(line) for line in match.form.written]
        changed = {number for run in signs.changed_runs(match, kinds) for number in run.lines}
        edits = Edits(changed, removals.removed(match, kinds, lines))
        if not (edits.changed or edits.removed):
            return edits
        tried.append(edits)
    return min(tried, key=lambda edits: len(edits.changed) + len(edits.removed))
