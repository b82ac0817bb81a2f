"""Whether CSS strikes an element's text out, or hides it.

Selectors are matched generously, and a rule that would undo another is passed over. Either can only make a reply
wait for its writer.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import tinycss2

from channels.email.inbound.mime import TooComplex

MAX_CSS_CHARS = 400_000  # each distinct `style` counts once
MOST_COMPARISONS = 500_000  # of a selector with an element
_DEEPEST_AT_RULE = 5

_SHEET = re.compile(r"(?is)<style\b[^<>]*+>(.*?)(?:</style|\Z)")
_STRUCK_TAGS = {"s", "del", "strike"}
_NOTHING = re.compile(r"0*\.?0+[a-z%]*")
_TINY = re.compile(r"0*\.?0+[a-z%]*|(?:0?\.\d+|1(?:\.0+)?)p[xt]")
_CLEAR = re.compile(r"transparent|rgba\(.*, ?0*\.?0+\)")
_ONLY_SOMETIMES = re.compile(r":(?:hover|focus|active|:?before|:?after)", re.IGNORECASE)
_NOT_COMPARED = re.compile(r"::?[\w-]+(?:\([^()]*\))?|\[[^\[\]]*\]")
_CLASS_ATTRIBUTE = re.compile(r"""\[class~?=["']?([\w-]+)["']?\]""")
_NAME = re.compile(r"[.#]?[\w-]+")

# What a block of declarations turns on or off, each with whether it is `!important`.
_Effects = Mapping[str, tuple[bool, bool]]
_UNDONE_BY_A_CHILD = {"invisible", "tiny", "clear"}


@dataclass(frozen=True, slots=True)
class Look:
    """What is in force on an element, by its own style or by inheritance."""

    effects: frozenset[str] = frozenset()
    rules_begun: frozenset[tuple[int, int]] = frozenset()  # a rule, and how many of its steps the ancestors matched

    @property
    def is_struck(self) -> bool:
        return "struck" in self.effects

    @property
    def is_hidden(self) -> bool:
        return bool(self.effects - {"struck"})


@dataclass(frozen=True, slots=True)
class _Rule:
    steps: Sequence[frozenset[str]]  # the tag, classes and id of some ancestors, and last of the element
    effects: _Effects


class Styles:
    """The styles of one document."""

    def __init__(self, html: str) -> None:
        self._chars = 0
        self._comparisons = 0
        self._inline: dict[str, _Effects] = {"": {}}
        self._rules: list[_Rule] = []
        for sheet in dict.fromkeys(_SHEET.findall(html)):
            self._count(sheet)
            self._rules += _rules(tinycss2.parse_stylesheet(sheet, skip_comments=True))

    def look(self, parent: Look, tag: str, attributes: Mapping[str, str]) -> Look:
        blocks, begun = self._matching(parent, _names(tag, attributes))
        own: dict[str, tuple[bool, bool]] = {}
        for block in [*blocks, self._of_attribute(attributes.get("style", ""))]:
            _cascade(own, block)
        turned_on = {effect for effect, (is_on, _) in own.items() if is_on}
        if tag in _STRUCK_TAGS:
            turned_on.add("struck")
        if "hidden" in attributes:
            turned_on.add("gone")
        inherited = parent.effects - _UNDONE_BY_A_CHILD.intersection(own)
        return Look(inherited | turned_on, begun)

    def _matching(self, parent: Look, names: set[str]) -> tuple[list[_Effects], frozenset[tuple[int, int]]]:
        self._comparisons += len(self._rules) + len(parent.rules_begun)
        if self._comparisons > MOST_COMPARISONS:
            raise TooComplex("too many styles")
        blocks = []
        begun = set()
        for number, step in [*((number, 0) for number in range(len(self._rules))), *parent.rules_begun]:
            rule = self._rules[number]
            if not rule.steps[step] <= names:
                continue
            if step + 1 == len(rule.steps):
                blocks.append(rule.effects)
            else:
                begun.add((number, step + 1))
        if begun <= parent.rules_begun:
            return blocks, parent.rules_begun
        return blocks, parent.rules_begun | begun

    def _of_attribute(self, style: str) -> _Effects:
        if style not in self._inline:
            self._count(style)
            self._inline[style] = _effects(style)
        return self._inline[style]

    def _count(self, css: str) -> None:
        self._chars += len(css)
        if self._chars > MAX_CSS_CHARS:
            raise TooComplex("too many styles")


def _names(tag: str, attributes: Mapping[str, str]) -> set[str]:
    classes = attributes.get("class", "").lower().split()
    return {tag, f"#{attributes.get('id', '').lower()}", *(f".{name}" for name in classes)}


def _rules(nodes: Sequence[Any], depth: int = 0, *, on_any_screen: bool = True) -> Iterator[_Rule]:
    """Give the rules that strike or hide. Text that only some screens hide is taken as seen."""
    for node in nodes:
        if node.type == "at-rule" and node.content and depth < _DEEPEST_AT_RULE:
            is_general = not re.search(r"\(|print", tinycss2.serialize(node.prelude))
            inner = tinycss2.parse_rule_list(node.content, skip_comments=True)
            yield from _rules(inner, depth + 1, on_any_screen=on_any_screen and is_general)
        elif node.type == "qualified-rule":
            effects = {effect: state for effect, state in _effects(node.content).items() if state[0]}
            if not on_any_screen:
                effects = {effect: state for effect, state in effects.items() if effect == "struck"}
            if effects:
                yield from (_Rule(steps, effects) for steps in _selectors(tinycss2.serialize(node.prelude), effects))


def _selectors(prelude: str, effects: _Effects) -> Iterator[list[frozenset[str]]]:
    """Read each selector as a chain of ancestors. One that says more than that may only strike, and not hide."""
    for selector in _CLASS_ATTRIBUTE.sub(r".\1", prelude.lower()).split(","):
        is_exact = not re.search(r"[:\[+~]", selector)
        if _ONLY_SOMETIMES.search(selector) or not (is_exact or "struck" in effects):
            continue
        after_siblings = re.split(r"[+~]", _NOT_COMPARED.sub("*", selector))[-1]
        if compounds := after_siblings.replace(">", " ").split():
            yield [frozenset(_NAME.findall(compound)) - {"html"} for compound in compounds]


def _effects(block: Any) -> _Effects:
    effects: dict[str, tuple[bool, bool]] = {}
    values = {}
    for node in tinycss2.parse_blocks_contents(block, skip_comments=True, skip_whitespace=True):
        if node.type != "declaration":
            continue
        value = tinycss2.serialize(token for token in node.value if token.type != "comment").strip().lower()
        values[node.lower_name] = value
        if effect := _effect(node.lower_name, value):
            _cascade(effects, {effect[0]: (effect[1], node.important)})
    is_flat = any(_NOTHING.fullmatch(values.get(side, "")) for side in ("height", "max-height", "width", "max-width"))
    if is_flat and values.get("overflow") == "hidden":
        effects["clipped"] = (True, False)
    colour = values.get("color", "inherit")
    backgrounds = (values.get("background"), values.get("background-color"))
    if colour in backgrounds and colour not in ("inherit", "initial", "unset"):
        effects["clear"] = (True, False)
    return effects


def _effect(name: str, value: str) -> tuple[str, bool] | None:
    """Say what one declaration turns on or off."""
    if "line-through" in value:  # under any name, which may be a vendor's or a variable's
        return "struck", True
    match name:
        case "text-decoration" | "text-decoration-line" if value == "none":
            return "struck", False
        case "text-line-through":  # Word's double strike
            return "struck", value != "none"
        case "display":
            return "gone", value == "none"
        case "mso-hide":
            return "gone in Outlook", value == "all"
        case "opacity":
            return "faded", bool(_NOTHING.fullmatch(value))
        case "visibility":
            return "invisible", value in ("hidden", "collapse")
        case "font-size":
            return "tiny", bool(_TINY.fullmatch(value))
        case "font":
            return "tiny", bool(_TINY.fullmatch(re.split(r"[ /]", value)[0]))
        case "color":
            return "clear", bool(_CLEAR.fullmatch(value))
    return None


def _cascade(effects: dict[str, tuple[bool, bool]], later: _Effects) -> None:
    for effect, (is_on, is_important) in later.items():
        _, was_important = effects.get(effect, (False, False))
        if is_important or not was_important:
            effects[effect] = (is_on, is_important)
