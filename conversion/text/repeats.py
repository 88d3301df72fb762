"""Ops that are spelled like an earlier one, but for the names of values, are read by cloning it.

Generated programs repeat a few hundred spellings, so this saves most of the work of reading them.
"""

import re
from typing import NamedTuple

from conversion.ir.base import Type
from conversion.ir.core import Op, Value
from conversion.ir.locations import Origin, Source
from conversion.text.scanner import SPACE, SUFFIX

_LONGEST = 2000
_MOST_REMEMBERED = 1 << 12
_split_at_names = re.compile(rf"(%{SUFFIX}(?:#\d+)?)", re.ASCII).split
_region_end = re.compile(r"\n[ \t]*\}[^\n]*(?=\n)").search
_what_follows = re.compile(rf"{SPACE}(\w+|.?)").match


class _Prototype(NamedTuple):
    op: Op
    captured: list[tuple[int, Value, Type]]
    """For each value from outside: which of the names it has, and what it is in the prototype."""
    defined: list[int]
    """Which of the names are defined inside."""
    places: list[tuple[int, int]]
    """For each op inside, how many lines below it starts, and at which column."""


Spelling = tuple[tuple[object, ...], list[str], int]
"""The text around the names as a key, the names, and where the next op starts."""


class Repeats:
    """The ops of one source, by spelling."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._text = source.text
        self._prototypes: dict[tuple[object, ...], _Prototype] = {}

    def spelling(self, start: int) -> Spelling | None:
        """Guesses that the op at `start` is one line, or ends with the first line of a `}`."""
        text = self._text
        end = text.find("\n", start, start + _LONGEST)
        if end < 0:
            return None
        if text[end - 1] == "{":
            if (closing := _region_end(text, end, start + _LONGEST)) is None:
                return None
            end = closing.end()
        pieces = _split_at_names(text[start:end])
        names = pieces[1::2]
        following = _what_follows(text, end)
        assert following is not None  # it matches anywhere
        # The next token is in the key because it may continue the op.
        key = "%".join(pieces[::2]), following[1], *map(names.index, names)
        return key, names, following.start(1)

    def recall(self, spelling: Spelling, values: dict[str, Value], start: int) -> Op | None:
        """A clone of the op that was spelled so, if the names fit it as they did then."""
        key, names, _ = spelling
        prototype = self._prototypes.get(key)
        if prototype is None:
            return None
        original, captured, defined, places = prototype
        mapping = {}
        for index, old, type_ in captured:
            new = mapping[old] = values.get(names[index], old)
            if new.type is not type_ or names[index] not in values:
                return None
        for index in defined:
            if names[index] in values:
                return None
        op = original.clone(mapping)
        if places:
            for inner, (lines_below, column) in zip(op.walk()[1:], places, strict=True):
                inner.origin = Origin(self._source, start, lines_below, column, inner.origin.stated)
        return op

    def remember(self, spelling: Spelling, values: dict[str, Value], op: Op, start: int) -> None:
        """Keeps `op`, whose text was exactly the guess, as the prototype of that spelling."""
        key, names, _ = spelling
        captured, defined, places = [], [], []
        for index, name in enumerate(names):
            if names.index(name) == index:
                if value := values.get(name):
                    captured.append((index, value, value.type))
                elif "#" not in name:
                    defined.append(index)
                else:
                    return
        for inner in op.walk()[1:] if op.regions else ():
            origin = inner.origin
            lines_below = self._text.count("\n", start, origin.offset) + origin.lines_below
            line_start = self._text.rfind("\n", start, origin.offset) + 1
            places.append((lines_below, origin.column or origin.offset - line_start))
        if len(self._prototypes) > _MOST_REMEMBERED:
            self._prototypes.clear()
        self._prototypes[key] = _Prototype(op, captured, defined, places)
