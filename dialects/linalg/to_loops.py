"""Lowers linalg ops on buffers to loops of loads, arithmetic and stores.

A structured op says all that its loop nest needs: its indexing maps give the loops' sizes and the
element that an iteration accesses in each operand, and its body gives the arithmetic. So one
pattern lowers `linalg.generic` and every named op.
"""

import math
from collections.abc import Mapping, Sequence

from conversion import (
    AffineMap,
    Block,
    ConversionTarget,
    FloatType,
    IndexType,
    MatchFailure,
    MemRefType,
    Op,
    Pass,
    RewritePatternSet,
    Rewriter,
    Value,
    expect,
    rewrite_pattern,
)
from dialects.affine.expressions import expand_map
from dialects.arith import ops as arith
from dialects.arith.builder import BinaryKind
from dialects.common.lowering import apply_lowering, has_tensors, inline_body, require_no_tensors
from dialects.common.windows import Index
from dialects.linalg import ops
from dialects.linalg.structured import StructuredOp
from dialects.math.ops import ExpOp
from dialects.memref.ops import LoadOp, StoreOp
from dialects.scf.builder import LoopBuilder, Range, Values

_Positions = Mapping[ops.IndexOp, Value]
"""What each `linalg.index` of a body gives in one iteration."""


class ConvertLinalgToLoops(Pass, name="convert-linalg-to-loops"):
    """Turn linalg ops on buffers into nests of `scf.for`. Those on tensors are left."""

    def run(self, root: Op) -> None:
        apply_lowering(root, populate_linalg_to_loops_patterns, configure_linalg_to_loops_legality)


def populate_linalg_to_loops_patterns(patterns: RewritePatternSet) -> None:
    """Adds patterns for linalg on buffers. They make `scf`, `memref` and scalar ops."""
    patterns.add(lower_structured, lower_softmax, lower_tiled_loop)


def configure_linalg_to_loops_legality(target: ConversionTarget) -> None:
    """Marks linalg legal only on tensors."""
    target.add_dynamically_legal_dialect(ops.LINALG, has_tensors)
    target.add_legal_op(ops.IndexOp, ops.YieldOp)  # they go with the op around them


@rewrite_pattern
def lower_structured(op: StructuredOp, rewriter: Rewriter) -> None:
    """The loops are in the order of the op's dimensions, and only used elements are loaded."""
    require_no_tensors(op)
    build, maps, body = LoopBuilder(rewriter), op.maps(), op.scalar_body().entry

    def iteration(point: Sequence[Index]) -> None:
        places: dict[AffineMap, Sequence[Value[IndexType]]] = {}

        def indices(indexing: AffineMap) -> Sequence[Value[IndexType]]:
            if indexing not in places:
                places[indexing] = build.values(expand_map(build, indexing, point))
            return places[indexing]

        def element(operand: Value, indexing: AffineMap, argument: Value) -> Value:
            if not argument.users:
                return argument
            if not isinstance(operand.type, MemRefType):
                return operand
            buffer = expect(operand, MemRefType)
            return rewriter.insert(LoadOp(buffer, indices(indexing), argument.type)).result

        elements = list(map(element, op.operands, maps, body.arguments))
        positions = {
            inner: build.value(point[inner.dim]) for inner in body if isinstance(inner, ops.IndexOp)
        }
        results = (_move_body if op.regions else _clone_body)(rewriter, body, elements, positions)
        for result, output, indexing in zip(results, op.outs, maps[op.input_count :], strict=True):
            rewriter.insert(StoreOp(result, expect(output, MemRefType), indices(indexing)))

    build.for_each(_loop_ranges(op, maps, build), iteration)
    rewriter.erase_op(op)


def _loop_ranges(op: StructuredOp, maps: Sequence[AffineMap], build: LoopBuilder) -> list[Range]:
    """A loop runs along each dimension that it indexes alone. One of static size is preferred."""
    sources: dict[int | None, tuple[Value[MemRefType], int]] = {}
    for operand, indexing in zip(op.operands, maps, strict=True):
        for dimension, loop in enumerate(indexing.positions):
            buffer = expect(operand, MemRefType)
            if loop not in sources or buffer.type.shape[dimension] is not None:
                sources[loop] = buffer, dimension
    return [Range(0, build.size(*sources[loop])) for loop in range(maps[0].dims if maps else 0)]


def _move_body(rewriter: Rewriter, body: Block, elements: Values, positions: _Positions) -> Values:
    for index, position in positions.items():
        rewriter.replace_op(index, position)
    return inline_body(rewriter, body, elements)


def _clone_body(rewriter: Rewriter, body: Block, elements: Values, positions: _Positions) -> Values:
    """A named op's body is not in the IR. Its ops are new, so the driver must see them made."""
    mapping: dict[Value, Value] = dict(zip(body.arguments, elements, strict=True))
    mapping |= {index.result: position for index, position in positions.items()}
    *computation, end = body
    for inner in computation:
        if not isinstance(inner, ops.IndexOp):
            rewriter.insert(inner.clone(mapping))
    return [mapping.get(value, value) for value in end.operands]


@rewrite_pattern
def lower_softmax(op: ops.SoftmaxOp, rewriter: Rewriter) -> None:
    """Three loops along each line: for its maximum, for the exponentials, and to divide them.

    No loop reads an input element after it has written that output, so the two may be one buffer.
    """
    require_no_tensors(op)
    source, target = expect(op.input, MemRefType), expect(op.output, MemRefType)
    element = source.type.element
    if not isinstance(element, FloatType) or element is not target.type.element:
        raise MatchFailure("it needs floats of one type")
    build = LoopBuilder(rewriter)
    ranges = [Range(0, size) for size in build.sizes(source)]
    along = ranges.pop(op.dimension)

    def line(point: Sequence[Index]) -> None:
        def at(i: Index) -> Sequence[Value[IndexType]]:
            return build.values([*point[: op.dimension], i, *point[op.dimension :]])

        def combine(kind: BinaryKind, buffer: Value[MemRefType], i: Index, other: Value) -> Value:
            return build.arith.binary(kind, build.arith.emit(LoadOp(buffer, at(i), element)), other)

        def find_largest(i: Index, largest: Values) -> Values:
            return [combine(arith.MaxNumFOp, source, i, largest[0])]

        def exponentiate(i: Index, total: Values) -> Values:
            power = build.arith.emit(ExpOp(combine(arith.SubFOp, source, i, largest[0])))
            rewriter.insert(StoreOp(power, target, at(i)))
            return [build.arith.binary(arith.AddFOp, total[0], power)]

        def normalize(i: Index, _: Values) -> Values:
            rewriter.insert(StoreOp(combine(arith.DivFOp, target, i, total[0]), target, at(i)))
            return ()

        largest = build.loop(along, [build.arith.constant(-math.inf, element)], find_largest)
        total = build.loop(along, [build.arith.constant(0, element)], exponentiate)
        build.loop(along, (), normalize)

    build.for_each(ranges, line)
    rewriter.erase_op(op)


@rewrite_pattern
def lower_tiled_loop(op: ops.TiledLoopOp, rewriter: Rewriter) -> None:
    require_no_tensors(op)
    build, operands = LoopBuilder(rewriter), [*op.inputs, *op.outputs]
    build.for_each(
        list(map(Range, op.lower_bounds, op.upper_bounds, op.steps)),
        lambda point: inline_body(rewriter, op.body.entry, [*build.values(point), *operands]),
    )
    rewriter.erase_op(op)
