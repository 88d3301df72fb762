"""A cache: ops whose text follows from their `signature()` share a template.

A template is an op's text with holes for its values and regions, so most ops are written by one
string formatting.
"""

from collections.abc import Sequence
from operator import itemgetter

from conversion.ir.core import Op, Value

VALUE, REGION = "\x00", "\x01"
"""The holes."""

_MOST_REMEMBERED = 1 << 12

Key = tuple[object, ...]


class Template:
    """An op's text in pieces, between which its regions go."""

    __slots__ = ("last", "pick", "sections")

    def __init__(self, text: str, regions: list[tuple[int, bool]]) -> None:
        text = text.replace("%", "%%").replace(VALUE, "%s")
        self.sections: list[tuple[str, int, int, bool]] = []
        """Each piece, how many holes it has, and what `Printer.region` was told of the next."""
        for index, has_arguments in regions:
            piece, _, text = text.partition(REGION)
            self.sections.append((piece, piece.replace("%%", "").count("%s"), index, has_arguments))
        self.last = text
        self.pick: itemgetter[tuple[int, ...]] | None = None
        """Puts the operands in the order of the holes, if that is not their own."""


def share(
    templates: dict[Key, Template], key: Key, template: Template, op: Op, holes: Sequence[Value]
) -> None:
    """Keeps the template that was made for `op`, if its holes are the op's operands."""
    operands = op.operands
    if len(holes) != len(operands):
        return
    if tuple(holes) != operands:
        positions = {value: index for index, value in enumerate(operands)}
        if not positions.keys() >= set(holes):
            return
        template.pick = itemgetter(*map(positions.__getitem__, holes))
    if len(templates) > _MOST_REMEMBERED:
        templates.clear()
    has_repeats = len(operands) > 1 and len(set(operands)) < len(operands)
    templates[with_repeats(key, op) if has_repeats else key] = template


def with_repeats(key: Key, op: Op) -> Key:
    """The key for an op that uses a value twice. Its template fits only ops that do so alike."""
    return key, *map({value: i for i, value in enumerate(op.operands)}.get, op.operands)
