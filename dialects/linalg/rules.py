"""The longer rules of the structured ops' verifiers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from conversion import (
    I1,
    AffineMap,
    Attribute,
    ComplexType,
    FloatType,
    IntegerType,
    MemRefType,
    Op,
    Shape,
    Size,
    TensorType,
    Type,
    UnrankedMemRefType,
    UnrankedTensorType,
    Value,
    VerifyError,
    check_declared,
    check_types,
    element_of,
    evaluate_affine,
    predates,
)
from dialects.common.checks import check_body
from dialects.common.later_rules import LaterRule

if TYPE_CHECKING:
    from dialects.linalg.named_ops import ContractOp, NamedOp
    from dialects.linalg.structured import StructuredOp

_RANKED = (TensorType, MemRefType)
_FIRST_RELEASE_WITHOUT_MIXING = 18
_FIRST_RELEASE_WITH_ONE_OP_ATTRIBUTE = 15
_NOT_ON_FLOATS = ("select", "div_unsigned", "random")

CACHED_MAPS = "linalg.memoized_indexing_maps"


def _shape(value: Value) -> Shape:
    return value.type.shape if isinstance(value.type, _RANKED) else ()


def rank_of(value: Value) -> int:
    """The rank of a tensor or buffer; 0 for a scalar."""
    return value.type.rank if isinstance(value.type, _RANKED) else 0


def scalar_type(type_: Type) -> Type:
    """What the body gets for an operand of that type. A vector counts as a scalar."""
    return type_.element if isinstance(type_, _RANKED) else type_


def check_scalar_body(op: Op, written: int) -> None:
    """Checks that a body takes an element of each operand, and yields the last ones."""
    body, elements = op.regions[0], [scalar_type(value.type) for value in op.operands]
    check_body(op, body, elements)
    yielded = body.entry.last.operands if body.entry.last else ()
    check_types(op, "yields", yielded, elements[len(elements) - written :], "writes")


def check_results(op: Op, outputs: Sequence[Value]) -> None:
    """Checks that the op writes tensors or buffers, and returns each of the tensors."""
    types = [value.type for value in outputs]
    is_ranked = all(isinstance(type_, _RANKED) for type_ in types)
    op.require(is_ranked, "must write ranked tensors or buffers")
    tensors = [type_ for type_ in types if isinstance(type_, TensorType)]
    check_types(op, "returns", op.results, tensors, "writes")


def check_structured(op: StructuredOp) -> None:
    """Checks the operands against each other, through the indexing maps."""
    check_results(op, op.outs)
    kinds = {type(value.type) for value in op.operands}
    op.require(kinds.isdisjoint((UnrankedTensorType, UnrankedMemRefType)), "needs ranked operands")
    if kinds >= {TensorType, MemRefType} and not predates(op, _FIRST_RELEASE_WITHOUT_MIXING):
        raise op.error("expects all tensors or all buffers")
    maps, shapes = op.maps(), [_shape(value) for value in op.operands]
    op.require(len(maps) == len(shapes), "needs an indexing map for each operand")
    extents: dict[int | None, Size] = {}
    for index, (indexing, shape) in enumerate(zip(maps, shapes, strict=True)):
        if indexing.symbols or indexing.dims != maps[0].dims:
            raise op.error("needs indexing maps over the same loops, without symbols")
        if len(indexing.results) != len(shape):
            wanted = len(indexing.results)
            raise op.error(f"expects operand #{index} to have rank {wanted}, not {len(shape)}")
        for loop, size in zip(indexing.positions, shape, strict=True):
            extents.setdefault(loop, size)
    loops = range(maps[0].dims if maps else 0)
    op.require(extents.keys() >= set(loops), "has a loop whose size no operand gives")
    last = [size - 1 for loop in loops if (size := extents[loop]) is not None]
    if len(last) == len(loops):
        for index, (indexing, shape) in enumerate(zip(maps, shapes, strict=True)):
            _check_reach(op, index, indexing, shape, last)


def _check_reach(op: Op, index: int, indexing: AffineMap, shape: Shape, last: list[int]) -> None:
    """Checks an operand's sizes against what the first and the last iteration access."""
    for dimension, (loop, size) in enumerate(zip(indexing.positions, shape, strict=True)):
        if not size or (loop is not None and size == last[loop] + 1):
            continue
        try:
            ends = [
                evaluate_affine(indexing.results[dimension], at) for at in ([0] * len(last), last)
            ]
        except ZeroDivisionError:
            raise op.error("has an indexing map that divides by 0") from None
        op.require(min(ends) >= 0, "has an indexing map with a negative result")
        if loop is not None or max(ends) >= size:
            place = f"dimension {dimension} of operand #{index}"
            raise op.error(f"needs the size {max(ends) + 1} in {place}, but it is {size}")


def check_exact_sizes(op: StructuredOp) -> None:
    """Checks that the operands that a loop indexes all state its size, or all leave it open."""
    extents: dict[int | None, Size] = {}
    for value, indexing in zip(op.operands, op.maps(), strict=True):
        op.require(isinstance(value.type, _RANKED), "needs tensors or buffers")
        for loop, size in zip(indexing.positions, _shape(value), strict=True):
            if extents.setdefault(loop, size) != size:
                raise op.error(f"has operands whose sizes differ in loop {loop}")


def check_named_body(op: NamedOp) -> None:
    """Checks that the op's function applies to its elements."""
    first, *others = {element_of(value.type) for value in op.operands}
    if others or not isinstance(first, FloatType) or op.function in _NOT_ON_FLOATS:
        body = op.scalar_body().entry
        for step in body:
            try:
                check_declared(step)
            except VerifyError as error:
                problem = f"cannot compute with these element types: {error.diagnostic.message}"
                raise op.error(problem) from None
        written = [body.arguments[-1].type]
        check_types(op, "computes", body.terminator.operands, written, "writes")


def check_contraction(op: ContractOp) -> None:
    """Checks the maps that an op states, which for a named op may only transpose or broadcast."""
    maps = op.maps()
    op.require(all(each.is_projection for each in maps), "needs maps that only pick loops")
    left, right, kept = (set(each.positions) for each in maps)
    if op.indexing:
        for given, usual in zip(maps, op.default_maps(), strict=True):
            fits = given.dims == usual.dims and set(given.positions) <= set(usual.positions)
            op.require(fits, "has an indexing map with a loop that its operand does not have")
    else:
        summed = (left | right) - kept
        op.require(summed and summed <= left & right, "needs to sum over loops of both inputs")


def _compares_others_unsigned(op: NamedOp) -> bool:
    if getattr(op, "kind", op.function) not in ("max_unsigned", "min_unsigned"):
        return False
    written = (element_of(value.type) for value in op.outs)
    return any(not isinstance(element, IntegerType) or element is I1 for element in written)


UNSIGNED_INTEGERS = LaterRule(
    22, "compares only integers wider than i1 as unsigned", _compares_others_unsigned
)


def check_complex_factors(op: NamedOp) -> None:
    """MLIR finds the product in a contraction only behind casts that are one op."""
    written = element_of(op.operands[-1].type)
    if isinstance(written, ComplexType):
        is_alike = all(element_of(value.type) is written for value in op.ins)
        op.require(is_alike, f"needs factors of {written}, which it writes")


def verify_attribute(op: Op, name: str, _: Attribute) -> None:
    """Any name will do on a function's argument, but only one on an op."""
    is_unknown = name != CACHED_MAPS and name in op.attributes
    if is_unknown and not predates(op, _FIRST_RELEASE_WITH_ONE_OP_ATTRIBUTE):
        raise op.error(f"has the unknown attribute '{name}'")
