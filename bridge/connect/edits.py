"""What a client's file must hold. The same edits print a set-up, write it, and tell whether it is there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from bridge.connect.documents import Document, Keys, value_at


class Edit(Protocol):
    """One thing that a file must hold."""

    def apply(self, document: Document) -> None:
        """Change the document, unless it is right already. Raises ValueError if its shape is in the way."""


@dataclass(frozen=True, slots=True)
class Value:
    """This value stands at these keys."""

    keys: Keys
    value: Any

    def apply(self, document: Document) -> None:
        if value_at(document.data, self.keys) == self.value:
            return
        keys, value = self.keys, self.value
        while value_at(document.data, keys[:-1]) is None:
            keys, value = keys[:-1], {keys[-1]: value}
        document.put(keys, value)


@dataclass(frozen=True, slots=True)
class Default:
    """This value stands at these keys, unless the user has chosen another."""

    keys: Keys
    value: Any

    def apply(self, document: Document) -> None:
        if value_at(document.data, self.keys) is None:
            Value(self.keys, self.value).apply(document)


@dataclass(frozen=True, slots=True)
class Entries:
    """This list holds these entries. Others stay, except those that `is_ours` finds: they are from an earlier run."""

    keys: Keys
    wanted: Sequence[Any]
    is_ours: Callable[[Any], bool] = lambda entry: False

    def apply(self, document: Document) -> None:
        present = value_at(document.data, self.keys)
        if present is not None and not isinstance(present, list):
            raise ValueError(f"`{'.'.join(map(str, self.keys))}` should be a list")
        if present is None:
            if self.wanted:
                Value(self.keys, list(self.wanted)).apply(document)
            return
        missing = [entry for entry in self.wanted if entry not in present]
        outdated = [index for index, entry in enumerate(present) if self.is_ours(entry) and entry not in self.wanted]
        # In place where it can be: Codex knows the hooks that a user trusts by their position.
        for index, entry in zip([*outdated, *range(len(present), len(present) + len(missing))], missing, strict=False):
            document.put((*self.keys, index), entry)
        unwanted = outdated[len(missing) :]
        for keys in [self.keys] if 0 < len(unwanted) == len(present) else [(*self.keys, i) for i in reversed(unwanted)]:
            document.remove(keys)
