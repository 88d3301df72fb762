"""Immutable sets of values, stored as sparse bit vectors.

Liveness needs a set for each block. With thousands of values live across thousands of blocks, hash
sets would take quadratic time and memory. Here a union or a difference takes one integer operation
for each 1,024 values.
"""

from __future__ import annotations

from collections.abc import Iterable

from conversion.ir.core import Value

_WORD = 1024


class ValueSet:
    """A set of values. Only sets that derive from the same `ValueSet()` can be combined."""

    __slots__ = ("_numbers", "_values", "_words")

    def __init__(self, like: ValueSet | None = None, words: dict[int, int] | None = None) -> None:
        self._values: list[Value] = [] if like is None else like._values
        """The values by number, shared by all related sets."""
        self._numbers: dict[Value, int] = {} if like is None else like._numbers
        self._words: dict[int, int] = words or {}
        """The nonzero words of the bit vector, by index."""

    def __len__(self) -> int:
        return sum(word.bit_count() for word in self._words.values())

    def __contains__(self, value: Value) -> bool:
        number = self._numbers.get(value)
        if number is None:
            return False
        return bool(self._words.get(number // _WORD, 0) >> (number % _WORD) & 1)

    def members(self) -> list[Value]:
        """The values, in the order in which any related set first got them."""
        found = []
        for index, word in sorted(self._words.items()):
            while word:
                lowest = word & -word
                found.append(self._values[index * _WORD + lowest.bit_length() - 1])
                word ^= lowest
        return found

    def of(self, values: Iterable[Value]) -> ValueSet:
        """A related set of just these values."""
        words: dict[int, int] = {}
        for value in values:
            number = self._numbers.setdefault(value, len(self._values))
            if number == len(self._values):
                self._values.append(value)
            words[number // _WORD] = words.get(number // _WORD, 0) | 1 << (number % _WORD)
        return ValueSet(self, words)

    def union(self, other: ValueSet) -> ValueSet:
        """The values that are in either set."""
        if other is self or not other._words:
            return self
        if not self._words:
            return other
        words = dict(self._words)
        for index, word in other._words.items():
            words[index] = words[index] | word if index in words else word
        return ValueSet(self, words)

    def difference(self, other: ValueSet) -> ValueSet:
        """The values that are not in `other`."""
        if not other._words:
            return self
        words = dict(self._words)
        for index, word in other._words.items():
            if left := words.pop(index, 0) & ~word:
                words[index] = left
        return ValueSet(self, words)

    def intersection(self, other: ValueSet) -> ValueSet:
        """The values that are in both sets."""
        return self.difference(self.difference(other))
