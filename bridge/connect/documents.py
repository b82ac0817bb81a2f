"""Configuration files that are edited in place, so that their comments, order and layout stay."""

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple, Protocol

import tomlkit
from tomlkit.exceptions import TOMLKitError

Keys = tuple[str | int, ...]


class Document(Protocol):
    """Making one from text that its client could not read raises ValueError."""

    @property
    def text(self) -> str: ...

    @property
    def data(self) -> dict[str, Any]: ...

    def put(self, keys: Keys, value: Any) -> None:
        """Set a value in an object or a list that exists. The index after a list's last appends to it."""

    def remove(self, keys: Keys) -> None: ...


def value_at(data: Any, keys: Keys) -> Any:
    """The value at these keys, or None."""
    for depth, key in enumerate(keys):
        if data is not None and not isinstance(data, dict):
            raise ValueError(f"`{'.'.join(map(str, keys[:depth]))}` should be an object")
        data = None if data is None else data.get(key)
    return data


class Toml:
    """TOML, edited through tomlkit."""

    def __init__(self, text: str) -> None:
        try:
            self.text, self.data = text, tomlkit.parse(text).unwrap()
        except TOMLKitError as error:
            raise ValueError(str(error)) from None

    def put(self, keys: Keys, value: Any) -> None:
        inline = tomlkit.inline_table()
        inline["value"] = value
        # A [table] among dotted keys would take in the keys after it. There, the value goes on one line.
        if not (self._change(keys, value) or self._change(keys, inline["value"])):
            raise ValueError("its layout leaves no safe place to add to")

    def remove(self, keys: Keys) -> None:
        if not self._change(keys, None):
            raise ValueError("its layout leaves no safe way to remove from it")

    def _change(self, keys: Keys, value: Any) -> bool:
        """Set a value, or remove it with None. Nothing is kept unless the new text reads back as meant."""
        document = tomlkit.parse(self.text)
        parent: Any = document
        for key in keys[:-1]:
            parent = parent[key]
        if value is None:
            del parent[keys[-1]]
        elif isinstance(parent, list) and keys[-1] == len(parent):
            parent.append(value)
        else:
            parent[keys[-1]] = value
        changed = Toml(_with_comments_of(self.text, document.as_string()))
        if _without_empty_tables(changed.data) != _without_empty_tables(document.unwrap()):
            return False
        self.text, self.data = changed.text, changed.data
        return True


def _with_comments_of(before: str, after: str) -> str:
    """To tomlkit, a comment above a table belongs to the table before, and goes when that does. Put it back."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    for _, start, end, _, at in reversed(SequenceMatcher(None, old, new, autojunk=False).get_opcodes()):
        lost = [line.rstrip("\n") + "\n" for line in old[start:end] if line.lstrip().startswith("#")]
        new[at:at] = [line for line in lost if line.strip() not in after]
    return "".join(new)


def _without_empty_tables(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    return {key: kept for key, value in data.items() if (kept := _without_empty_tables(value)) != {}}


_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{,]\s*,|(,)(?=\s*[\]}}])")
_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int
    start: int  # of its name, in an object
    value_start: int
    end: int


class Json:
    """JSON, perhaps with comments and trailing commas.

    Those are blanked out, so that the standard parser reads the rest and its positions hold for the real text.
    """

    def __init__(self, text: str, *, comments: bool = False, trailing_commas: bool = False) -> None:
        self._extras = [_COMMENT] * comments + [_TRAILING_COMMA] * trailing_commas
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._step = indented[1] if (indented := re.search(r'\n([ \t]+)"', text)) else "  "
        self._read(text)

    def _read(self, text: str) -> None:
        plain = text
        for extra in self._extras:
            plain = _blank(extra, plain)
        if not plain.strip():
            start = self._newline if text.strip() and not text.endswith("\n") else ""
            return self._read(f"{text}{start}{{}}{self._newline}")
        self.text, self._plain, self.data = text, plain, json.loads(plain)
        if not isinstance(self.data, dict):
            raise ValueError("it should hold an object")
        return None

    def put(self, keys: Keys, value: Any) -> None:
        start = self._start_of(keys[:-1])
        members, closing = self._members(start)
        if found := [member for member in members if member.key == keys[-1]]:
            old = found[-1]
            return self._splice(old.value_start, old.end, self._dump(value, self._indent_at(old.start)))
        outer = self._indent_at(start)
        on_own_lines = members and "\n" in self.text[start : members[-1].start]
        indent = self._indent_at(members[-1].start) if on_own_lines else outer + self._step
        name = f"{json.dumps(keys[-1])}: " if isinstance(keys[-1], str) else ""
        end = len(self.text[:closing].rstrip())  # after any comment
        last_line = "" if "\n" in self.text[end:closing] else self._newline + outer
        added = f"{self._newline}{indent}{name}{self._dump(value, indent)}{last_line}"
        if members and self._comma_after(members[-1]) is None:
            return self._splice(members[-1].end, end, f",{self.text[members[-1].end : end]}{added}")
        return self._splice(end, end, added)

    def remove(self, keys: Keys) -> None:
        members, _ = self._members(self._start_of(keys[:-1]))
        index = max(index for index, member in enumerate(members) if member.key == keys[-1])
        gone, text = members[index], self.text
        cuts = [(len(text[: gone.start].rstrip()), gone.end)]
        if "//" in text[: cuts[0][0]].rpartition("\n")[2]:  # the line above may end in a comment, so it stays a line
            cuts = [(gone.start, gone.end)]
        comma = self._comma_after(gone) or (self._comma_after(members[index - 1]) if index else None)
        for start, end in sorted(cuts + ([(comma, comma + 1)] if comma else []), reverse=True):
            text = text[:start] + text[end:]
        self._read(text)

    def _start_of(self, keys: Keys) -> int:
        start = self._plain.index("{")
        for key in keys:
            start = [member.value_start for member in self._members(start)[0] if member.key == key][-1]
        return start

    def _members(self, start: int) -> tuple[list[_Member], int]:
        """The members of the object or list that opens here, and where it closes."""
        members = list(self._scan(start))
        return members, self._skip(members[-1].end if members else start + 1)

    def _scan(self, start: int) -> Iterator[_Member]:
        at, index = self._skip(start + 1), 0
        while self._plain[at] not in "]}":
            key, value_start = index, at
            if self._plain[start] == "{":
                key, after_name = _DECODER.raw_decode(self._plain, at)
                value_start = self._skip(after_name)
            end = _DECODER.raw_decode(self._plain, value_start)[1]
            yield _Member(key, at, value_start, end)
            at, index = self._skip(end), index + 1

    def _skip(self, at: int) -> int:
        gap = _GAP.match(self._plain, at)
        return gap.end() if gap else at

    def _comma_after(self, member: _Member) -> int | None:
        gap = _blank(_COMMENT, self.text[member.end : self._skip(member.end)])
        return member.end + gap.index(",") if "," in gap else None

    def _indent_at(self, at: int) -> str:
        line = self.text[:at].rpartition("\n")[2]
        return line[: len(line) - len(line.lstrip())]

    def _dump(self, value: Any, indent: str) -> str:
        return json.dumps(value, indent=self._step).replace("\n", self._newline + indent)

    def _splice(self, start: int, end: int, text: str) -> None:
        self._read(self.text[:start] + text + self.text[end:])


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Put spaces where the pattern's first group matches. Lines stay lines."""
    return pattern.sub(lambda match: re.sub(r"[^\r\n]", " ", match[0]) if match[1] else match[0], text)
