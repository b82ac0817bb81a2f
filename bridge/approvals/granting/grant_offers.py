"""Which grants could cover a call: one for the call itself, and a wider one, for a preset or for any input."""

import posixpath
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from bridge.approvals import identity, options, scopes
from bridge.approvals.arguments import ApprovalArguments
from bridge.approvals.granting import grants
from bridge.approvals.rules import presets
from bridge.approvals.ruling import Ruling
from bridge.core.transaction import Tx
from channels.text.plain import shorten
from channels.values import LONGEST_BUTTON, Option
from storage.models import Question
from storage.types import Starter

_SHORTEST_NAME = 12


class Offer(NamedTuple):
    option: Option
    scope: str  # a hash that the calls which it covers share
    covers: str  # in words, for a list of grants


@dataclass(frozen=True)
class Grantable:
    """A call for which grants are offered and used."""

    tx: Tx
    given: ApprovalArguments
    own: scopes.Scope
    ruling: Ruling
    starters: list[Starter]  # no grant of theirs covers it

    @classmethod
    def of(
        cls, tx: Tx, given: ApprovalArguments, own: scopes.Scope, ruling: Ruling, starters: list[Starter]
    ) -> "Grantable | None":
        route = ruling.routed.route
        needs_a_person = given.irreversible or route.irreversible or route.quorum > 1 or ruling.verdict.needs_a_person
        if needs_a_person or not given.session or not tx.policy.grant_seconds:
            return None
        return cls(tx, given, own, ruling, starters)

    @property
    def all_scopes(self) -> list[str]:
        """List every scope whose grant could have a part in allowing it."""
        return [*self._whole_scopes, *self._preset_scopes.values()]

    def whole_grant(self) -> Question | None:
        """Find a grant in force that covers all of the call."""
        return next(
            filter(None, (grants.covering(self.tx, scope, self.starters) for scope in self._whole_scopes)), None
        )

    def preset_grants(self) -> list[Question]:
        """Find the grants in force that cover all that no rule allows of it. Empty if some of that is left."""
        if self._uncovered:
            return []
        names = {next(name for name in self._granted if name in part) for part in self.ruling.verdict.lacking}
        return [grant for name, grant in self._granted.items() if name in names]

    def own_offer(self) -> Offer:
        option = Option(self.own.label, options.ALLOW_SESSION, self._lasts)
        return Offer(option, self._scope(self.own.key), self.own.covers)

    def wider_offer(self) -> Offer | None:
        verdict = self.ruling.verdict
        if verdict.rule and not verdict.is_doubtful:
            return self._any_input_offer()
        enough = [name for name in self._preset_scopes if all(name in part for part in self._uncovered)]
        return self._preset_offer(presets.named(enough[0])) if enough else None

    def _any_input_offer(self) -> Offer:
        label = _fitted(f"{scopes.LABEL}{{}} with any input", self.given.tool)
        tool = scopes.short(self.given.tool) + (f" on {scopes.short(self.given.server)}" if self.given.server else "")
        covers = f"{tool} with any input{self.own.sharers}"
        option = Option(label, options.ALLOW_ANY_INPUT, f"It covers {covers}. {self._lasts}")
        return Offer(option, self._any_input_scope, covers)

    def _preset_offer(self, preset: presets.Preset) -> Offer:
        root = self.ruling.call.root or ""
        label = _fitted(f"Allow {preset.allows} in {{}} for this session", posixpath.basename(root.rstrip("/")) or root)
        covers = f"{preset.allows} in {scopes.short(root)}{self.own.sharers}"
        option = Option(label, options.ALLOW_PRESET, f"It covers {covers}. {preset.means} {self._lasts}")
        return Offer(option, self._preset_scopes[preset.name], covers)

    @cached_property
    def _whole_scopes(self) -> list[str]:
        found = [self._scope(self.own.key)]
        book = self.tx.team.rules
        if book and book.offers_any_input and not self.ruling.verdict.is_doubtful:
            found.append(self._any_input_scope)
        return found

    @property
    def _any_input_scope(self) -> str:
        return self._scope(["any input", self.given.tool, self.given.server, self.given.receiver])

    @cached_property
    def _preset_scopes(self) -> dict[str, str]:
        lacking = self.ruling.verdict.lacking
        if not all(lacking):
            return {}
        names = [name for name in presets.NAMES if any(name in part for part in lacking)]
        return {name: self._scope(["preset", name, self.ruling.call.root]) for name in names}

    @cached_property
    def _granted(self) -> dict[str, Question]:
        found = {name: grants.covering(self.tx, scope, self.starters) for name, scope in self._preset_scopes.items()}
        return {name: grant for name, grant in found.items() if grant}

    @property
    def _uncovered(self) -> list[presets.Covering]:
        return [part for part in self.ruling.verdict.lacking if part.isdisjoint(self._granted)]

    @property
    def _lasts(self) -> str:
        return f"For {_duration(self.tx.policy.grant_seconds)}, that runs with no card. You can revoke it."

    def _scope(self, key: list[object]) -> str:
        given = self.given
        where = [self.ruling.call.agent, given.session, self.ruling.routed.route.name, given.project, given.to]
        if given.requested_by:
            where.append(given.requested_by)
        return identity.hash_of([*where, key])


def _fitted(label: str, name: str) -> str:
    room = max(_SHORTEST_NAME, LONGEST_BUTTON - len(label.format("")))
    return label.format(shorten(scopes.short(name), room))


def _duration(seconds: float) -> str:
    if seconds % 3_600 == 0:
        return _counted(seconds / 3_600, "hour")
    if seconds % 60 == 0:
        return _counted(seconds / 60, "minute")
    return _counted(seconds, "second")


def _counted(count: float, unit: str) -> str:
    if count == 1:
        return f"1 {unit}"
    return f"{count:g} {unit}s"
