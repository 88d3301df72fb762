"""The op and the neutral element of each kind of reduction."""

import math

from conversion import FloatType, Type, element_of, width_of
from dialects.arith import ops
from dialects.arith.builder import BinaryKind

_COMBINERS: dict[str, BinaryKind] = {
    kind.name.removeprefix("arith."): kind
    for kind in ops.ARITH.ops.values()
    if issubclass(kind, ops.IntegerBinaryOp | ops.FloatBinaryOp)
}

# fmt: off
_NEUTRAL: dict[BinaryKind, float] = {
    ops.AddIOp: 0, ops.OrIOp: 0, ops.XOrIOp: 0, ops.MaxUIOp: 0,
    ops.MulIOp: 1, ops.MulFOp: 1, ops.AndIOp: -1, ops.MinUIOp: -1, ops.AddFOp: -0.0,
    ops.MaximumFOp: -math.inf, ops.MinimumFOp: math.inf,
    ops.MaxNumFOp: math.nan, ops.MinNumFOp: math.nan,
}
# fmt: on


def combiner(kind: str, type_: Type) -> BinaryKind | None:
    """The op for a kind as `vector` or `atomic_rmw` spells it, if there is one for that type."""
    suffix = "f" if isinstance(element_of(type_), FloatType) else "i"
    return _COMBINERS.get(kind.removesuffix(suffix) + suffix)


def neutral_element(kind: BinaryKind, type_: Type) -> float:
    """The number that an op of this kind combines with any other without changing that."""
    largest = (1 << width_of(element_of(type_)) - 1) - 1
    return {**_NEUTRAL, ops.MinSIOp: largest, ops.MaxSIOp: -largest - 1}[kind]
