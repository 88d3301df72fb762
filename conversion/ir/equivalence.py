"""Whether two pieces of IR are the same but for their locations and the identity of their parts."""

from collections.abc import Iterator
from functools import cache

from conversion.ir.attributes import DistinctAttr, FloatAttr
from conversion.ir.base import Attribute, Type
from conversion.ir.core import Block, Op, Region, Value
from conversion.ir.elements import DenseElementsAttr, DenseResourceAttr, is_numeric
from conversion.ir.floats import canonical_literal
from conversion.ir.nesting import map_children


def structurally_equal(a: Op | Block | Region, b: Op | Block | Region) -> bool:
    """Whether both have the same ops, attributes and types, wired up in the same way.

    What they use from outside must be the very same. Constants compare by value, not by spelling.
    """
    left, right = _outline(a), _outline(b)
    if len(left) != len(right):
        return False
    left_key, right_key = _Canonicalizer().canonical, _Canonicalizer().canonical
    return all(
        x is y or left_key(x) is right_key(y)
        if isinstance(x, Type | Attribute) and isinstance(y, Type | Attribute)
        else x == y
        for x, y in zip(left, right, strict=True)
    )


def _outline(root: Op | Block | Region) -> list[object]:
    """All that matters of `root` as one list, with numbers for its own values and blocks."""
    items = list(_items(root))
    ops = root.walk()
    blocks = (
        [root] if isinstance(root, Block) else [*root.blocks] if isinstance(root, Region) else []
    )
    blocks += (block for op in ops for region in op.regions for block in region.blocks)
    values = [v for op in ops for v in op.results] + [v for b in blocks for v in b.arguments]
    numbers: dict[object, int] = {part: number for number, part in enumerate([*blocks, *values])}
    return [numbers.get(item, item) if isinstance(item, Value | Block) else item for item in items]


def _items(part: Op | Block | Region) -> Iterator[object]:
    if isinstance(part, Op):
        yield part.name, len(part.operands), len(part.results), len(part.successors)
        yield from (part.attributes, *part.operands, *part.successors)
        yield from (value.type for value in part.results)
    elif isinstance(part, Block):
        yield "block", len(part.arguments)
        yield from (value.type for value in part.arguments)
    else:
        yield "region"
    inside = (
        part.regions if isinstance(part, Op) else part if isinstance(part, Block) else part.blocks
    )
    for inner in inside:
        yield from _items(inner)
    yield "end"


class _Canonicalizer:
    """Gives equal constants one spelling, and numbers distinct attributes as they appear."""

    def __init__(self) -> None:
        self.canonical = cache(self._canonical)
        self._distinct = 0

    def _canonical(self, item: Type | Attribute) -> Type | Attribute:
        if isinstance(item, DenseResourceAttr):
            item = item.dense() or DenseElementsAttr(item.type, f'"{item.resource.name}"')
            if not item.is_hex:
                return item
        if isinstance(item, DenseElementsAttr) and is_numeric(item.type.element):
            return DenseElementsAttr.of(item.type, item.stored_values())
        if isinstance(item, FloatAttr):
            return FloatAttr(canonical_literal(item.literal, item.type), item.type)
        if isinstance(item, DistinctAttr):
            self._distinct += 1
            item = DistinctAttr(self._distinct, item.value)
        return map_children(item, self.canonical)
