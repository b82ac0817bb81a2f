"""A rule, and what comes of judging a call."""

from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum
from typing import Literal, NamedTuple

Decision = Literal["allow", "ask", "deny"]
Scalar = str | bool | Decimal


class Match(IntEnum):
    """Whether something holds. Of several that must all hold, `min` says how they stand together."""

    NO = 0
    MAYBE = 1  # it cannot be judged
    YES = 2

    @classmethod
    def of(cls, holds: bool) -> "Match":
        return cls.YES if holds else cls.NO


@dataclass(frozen=True, slots=True, kw_only=True)
class Condition:
    """All that a rule asks of one argument."""

    argument: tuple[str, ...]  # the keys that lead to it
    one_of: tuple[Scalar, ...] | None = None
    like: tuple[str, ...] | None = None
    under: tuple[str, ...] | None = None
    min: Decimal | None = None
    max: Decimal | None = None
    above: Decimal | None = None
    below: Decimal | None = None


class Rate(NamedTuple):
    uses: int
    seconds: float
    written: str


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Rule:
    """An entry of the team file. A key that was left out is empty here, and holds for every call."""

    name: str
    then: Decision
    agents: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    commands: tuple[tuple[str, ...], ...] = ()  # each is the first words of one
    presets: tuple[str, ...] = ()
    conditions: tuple[Condition, ...] = ()
    route: str | None = None
    route_safeguards: int = 0
    offers_any_input: bool = False
    at_most: Rate | None = None
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Verdict:
    """What is to become of a call. With no rule, a person is asked."""

    decision: Decision
    rule: Rule | None = None
    allowing: tuple[Rule, ...] = ()  # the rules that allow the call, or some commands of its line
    left: tuple[int, ...] = ()  # the parts that none allows, by their place in the line
    lacking: tuple[frozenset[str], ...] = ()  # for each of those, the presets that would
    why: str = ""  # it is asked about, where a rule's name does not say that
    is_doubtful: bool = False  # a rule against it might match, so no wide grant covers it
    needs_a_person: bool = False  # no grant covers it at all
    route: str | None = None  # in place of the call's own
