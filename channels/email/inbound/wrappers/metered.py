"""Bytes that can be read only so often.

The parsers of binary formats trust the counts in their input, so a few broken bytes could keep one busy for hours.
"""

from collections.abc import Iterator
from typing import Any


class Metered(bytes):
    """Raises `ValueError` once it and its slices have been read too often."""

    _reads: Iterator[int]

    @classmethod
    def of(cls, data: bytes, most_reads: int) -> "Metered":
        metered = cls(data)
        metered._reads = iter(range(most_reads))
        return metered

    def __getitem__(self, key: Any) -> Any:
        if next(self._reads, None) is None:
            raise ValueError("too many pieces")
        if not isinstance(key, slice):
            return super().__getitem__(key)
        piece = Metered(memoryview(self)[key])
        piece._reads = self._reads
        return piece
