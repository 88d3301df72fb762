"""The checks that ODS's traits stand for.

They take the names of fields, or "operands" and "results" for all of those.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import Literal

from conversion.ir.base import Parametric, Type
from conversion.ir.core import Op, Region
from conversion.ir.diagnostics import pluralize
from conversion.ir.fields import Constraint
from conversion.ir.types import Container, ShapedType
from conversion.tblgen.ods import conditions
from conversion.tblgen.ods.conditions import UNKNOWN, Test, holds, is_dialect_type, unwrapped

Aspect = Literal["type", "element type", "shape", "rank", "element count"]

_ASPECTS: dict[Aspect, Callable[[Type], object]] = {
    "type": lambda type_: type_,
    "element type": conditions.element_type_of,
    "shape": conditions.shape_of,
    "rank": conditions.rank_of,
    "element count": conditions.count_of,
}


def _types(op: Op, names: Iterable[str]) -> list[Type]:
    fields = op.declaration.fields
    held = (
        item for n in names for item in (fields[n].items(op) if n in fields else getattr(op, n))
    )
    return [type_ for item in held if (type_ := getattr(item, "type", None))]


def _listed(op: Op, names: Sequence[str]) -> str:
    return " and ".join(f"'{n}'" if n in op.declaration.fields else f"all {n}" for n in names)


def check_same(op: Op, aspect: Aspect, *fields: str) -> None:
    """`AllElementTypesMatch`, `SameOperandsAndResultRank` and their kin."""
    if len(set(map(_ASPECTS[aspect], _types(op, fields))) - {UNKNOWN}) > 1:
        raise op.error(f"requires the same {aspect} for {_listed(op, fields)}")


def check_compatible_shapes(op: Op, *fields: str) -> None:
    """`SameOperandsAndResultShape`: the shapes may be equal at run time."""
    types = [type_ for type_ in _types(op, fields) if not is_dialect_type(type_)]
    shapes = [type_.shape for type_ in types if isinstance(type_, ShapedType)]
    if (
        len({isinstance(type_, Container) for type_ in types}) > 1
        or len(set(map(len, shapes))) > 1
        or any(len(set(sizes) - {None}) > 1 for sizes in zip(*shapes, strict=True))
    ):
        raise op.error(f"requires the same shape for {_listed(op, fields)}")


def check_broadcastable(op: Op) -> None:
    """`ResultsBroadcastableShape`: each result has the shape that the operands broadcast to."""

    def backwards(field: str) -> list[Sequence[int | None]]:
        return [t.shape[::-1] for t in _types(op, [field]) if isinstance(t, ShapedType)]

    common: list[int | None] = []
    for sizes in zip_longest(*backwards("operands"), fillvalue=1):
        static = set(sizes) - {1, None}
        op.require(len(static) <= 1, "has operands whose shapes do not broadcast")
        common.append(static.pop() if static else None if None in sizes else 1)
    for shape in backwards("results"):
        agree = (None in pair or pair[0] == pair[1] for pair in zip(shape, common, strict=False))
        fits = len(shape) >= len(common) and all(agree)
        op.require(fits, "has a result whose shape is not what its operands broadcast to")


def check_parent(op: Op, *names: str) -> None:
    """`HasParent` and `ParentOneOf`. An op that is not inserted yet passes."""
    if op.parent_op is not None and op.parent_op.name not in names:
        raise op.error(f"expects its parent to be {' or '.join(map(repr, names))}")


def _regions(op: Op, field: str) -> Sequence[Region]:
    return op.declaration.fields[field].items(op)


def check_blocks(op: Op, field: str, least: int, most: int | None) -> None:
    """`SizedRegion` and its kin."""
    for region in _regions(op, field):
        if len(region.blocks) < least or (most is not None and len(region.blocks) > most):
            bound = "" if least == most else "at least " if least else "at most "
            raise op.error(
                f"region '{field}' must have {bound}{pluralize(least or most or 0, 'block')}"
            )


def check_arguments(op: Op, field: str, *tests: Test) -> None:
    """That the entry block of a region has one argument for each test, which its type passes."""
    for region in _regions(op, field):
        arguments = region.entry.arguments if region.blocks else ()
        if len(arguments) != len(tests):
            raise op.error(f"region '{field}' must have {pluralize(len(tests), 'argument')}")
        for argument, test in zip(arguments, tests, strict=True):
            if not holds(test, argument.type):
                place = f"argument #{argument.index} of region '{field}'"
                raise op.error(f"{place} cannot be of type {argument.type}")


def check_field(owner: Op | Parametric, field: str, test: Test) -> None:
    """That a field passes a test: the type of each of its values, or else what it holds."""
    items: Sequence[object] = [getattr(owner, field)]
    if isinstance(owner, Op) and owner.declaration.fields[field].role != "attribute":
        items = _types(owner, [field])
    for item in map(unwrapped, items):
        if item is not None and not holds(test, item):
            if isinstance(test, Constraint):
                owner.require(False, f"needs '{field}' to be {test.description}, but it is {item}")
            owner.require(False, f"cannot have {item} as '{field}', given its other fields")
