"""A cache: an op that is spelled like an earlier one, but for the names of values, is its clone.

Generated programs repeat a few hundred spellings, so this saves most of the work of reading them.
The result, locations included, is what reading the op in full would give.
"""

import re
from bisect import bisect_left
from collections.abc import Callable
from itertools import accumulate

from conversion.ir.base import Type
from conversion.ir.core import Op, Value
from conversion.ir.origins import Origin
from conversion.text.scanner import SPACE, SUFFIX, Scanner
from conversion.text.scopes import ValueScope

_LONGEST = 2000
_MOST_REMEMBERED = 1 << 12
_NAMES = re.compile(rf"(%{SUFFIX}(?:#\d+)?)", re.ASCII)
_region_end = re.compile(r"\n[ \t]*\}[^\n]*(?=\n)").search
_what_follows = re.compile(rf"{SPACE}(\w+|.?)").match


_Prototype = tuple[Op, list[tuple[int, Value, Type]], list[int], list[tuple[int, int] | None]]
"""An op that was read in full, and three lists.

1. For each value from outside: the index of its name, the value, and its type.
2. The indices of the names that are defined inside.
3. For each op inside that has a place in the text: how many names precede it, and how much else.
"""


class Repeats:
    """The ops of one source, by spelling."""

    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._prototypes: dict[tuple[object, ...], _Prototype] = {}
        self.names_read = 0
        """The parser counts them, which tells a name from a `%` in a string or a comment."""

    def read(self, scope: ValueScope, read_in_full: Callable[[], Op]) -> Op:
        """Reads the next op, from its name on."""
        scanner = self._scanner
        start, text = scanner.position, scanner.text
        guessed_end = _guess_end(text, start)
        if guessed_end < 0:
            return read_in_full()
        pieces = _NAMES.split(text[start:guessed_end])
        names = pieces[1::2]
        following = _what_follows(text, guessed_end)
        assert following is not None  # it matches anywhere
        # The next token is in the key because it may continue the op.
        key = "%".join(pieces[::2]), following[1], *map(names.index, names)
        end, names_at_end = following.start(1), self.names_read + len(names)
        prototype = self._prototypes.get(key)
        if prototype and (clone := self._clone(prototype, names, scope, start)):
            scanner.position, self.names_read = end, names_at_end
            return clone
        op = read_in_full()
        is_as_guessed = scanner.position == end and self.names_read == names_at_end
        if is_as_guessed and not op.successors and not scope.awaited:
            self._remember(key, op, names, scope.values)
        return op

    def _clone(
        self, prototype: _Prototype, names: list[str], scope: ValueScope, start: int
    ) -> Op | None:
        """A clone of the prototype, if the names fit it as its own did."""
        original, captured, defined, places = prototype
        values, mapping = scope.values, {}
        for index, old, type_ in captured:
            new = mapping[old] = values.get(names[index], old)
            if new.type is not type_ or names[index] not in values:
                return None
        for index in defined:
            if (name := names[index]) in values or name in scope.awaited or "#" in name:
                return None
        op, source = original.clone(mapping), self._scanner.source
        op.origin = Origin(source, start, original.origin.stated)
        if places:
            after_names = list(accumulate(map(len, names), initial=start))
            for inner, place in zip(op.walk()[1:], places, strict=True):
                if place is not None:
                    offset = after_names[place[0]] + place[1]
                    inner.origin = Origin(source, offset, inner.origin.stated)
        return op

    def _remember(
        self, key: tuple[object, ...], op: Op, names: list[str], values: dict[str, Value]
    ) -> None:
        captured, defined = [], []
        for index, name in enumerate(names):
            if names.index(name) == index:
                if value := values.get(name):
                    captured.append((index, value, value.type))
                elif "#" not in name:
                    defined.append(index)
                else:
                    return
        if len(self._prototypes) > _MOST_REMEMBERED:
            self._prototypes.clear()
        places = self._places(op, names) if op.regions else []
        self._prototypes[key] = op, captured, defined, places

    def _places(self, op: Op, names: list[str]) -> list[tuple[int, int] | None]:
        scanner, start = self._scanner, op.origin.offset
        name_starts = [
            name.start() for name in _NAMES.finditer(scanner.text, start, scanner.position)
        ]
        after_names = list(accumulate(map(len, names), initial=start))
        places: list[tuple[int, int] | None] = []
        for inner in op.walk()[1:]:
            offset = inner.origin.offset
            count = bisect_left(name_starts, offset)
            was_read = inner.origin.source is scanner.source
            places.append((count, offset - after_names[count]) if was_read else None)
        return places


def _guess_end(text: str, start: int) -> int:
    """An op mostly ends with its line, or with the next line that starts with `}`; else -1."""
    end = text.find("\n", start, start + _LONGEST)
    if end < 0 or text[end - 1] != "{":
        return end
    closing = _region_end(text, end, start + _LONGEST)
    return -1 if closing is None else closing.end()
