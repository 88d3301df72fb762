"""Python identifiers for the names in a definition."""

import re
from collections.abc import Iterable
from functools import cache
from keyword import kwlist

_LONGEST = 48
_words = re.compile(
    r"(?:[A-Z][A-Z\d]*(?![a-z])|[A-Z]?[a-z\d]+)(?:(?<=\d)D(?![a-z]))?", re.A
).findall
_ALWAYS_TAKEN = frozenset([*kwlist, "c", "enum", "ods", "bool", "float", "int", "str", "tuple"])


def _identifier(text: str, prefix: str) -> str:
    return text if text[:1].isalpha() else prefix + text


def shortened(name: str) -> str:
    """As many of the first words of a name as fit in a line with its use."""
    return name if len(name) <= _LONGEST else name[:_LONGEST].rsplit("_", 1)[0]


@cache
def snake_case(name: str) -> str:
    """`indexOffset` as `index_offset`."""
    return _identifier("_".join(_words(name)).lower(), "n")


def upper_case(name: str) -> str:
    """`Tosa_Tensor` as `TOSA_TENSOR`."""
    return snake_case(name).upper()


def camel_case(name: str) -> str:
    """`avg_pool2d` as `AvgPool2d`. An underscore stays between two digits."""
    pieces = re.findall(r"[A-Za-z\d]+(?:(?<=\d)_\d[A-Za-z\d]*)*", name, re.ASCII)
    return _identifier("".join([piece[0].upper() + piece[1:] for piece in pieces]), "N")


class Namespace:
    """Hands out identifiers, each once."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._reserved = _ALWAYS_TAKEN.union(reserved)
        self._taken: set[str] = set()

    def nested(self) -> "Namespace":
        """An empty one with the same reserved names."""
        inner = object.__new__(Namespace)
        inner._reserved, inner._taken = self._reserved, set()
        return inner

    def __contains__(self, name: str) -> bool:
        return name in self._taken or name in self._reserved

    def take(self, wanted: str) -> str:
        """`wanted`, with an underscore after it if it is reserved, or a number if it is taken."""
        while wanted in self._reserved:
            wanted += "_"
        name, number = wanted, 1
        while name in self._taken:
            number += 1
            name = f"{wanted.rstrip('_')}_{number}"
        self._taken.add(name)
        return name
