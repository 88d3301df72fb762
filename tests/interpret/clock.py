"""A plugin with types, a 1:2 lowering and an allocator of its own, all of which can be checked."""

from collections.abc import Sequence

import conversion as c
from conversion import ConversionPatternRewriter, Effect, Operand, Operands, Result
from conversion.interpret import (
    Array,
    Buffer,
    Interpreter,
    TypeMeaning,
    ValueMapping,
    meaning,
    type_meaning,
    value_mapping,
)
from dialects import arith, bufferization, tensor


class TimeType(c.Type, name="clock.time"):
    """An hour on a dial."""

    hours: int


class ShiftType(c.Type, name="clock.shift"):
    """A first hour and a length."""


class AddOp(
    c.Op, name="clock.add", effects=Effect.NONE, format="$lhs `,` $rhs attr-dict `:` type($lhs)"
):
    lhs: Operand[TimeType]
    rhs: Operand[TimeType] = c.operand(like="lhs")
    result: Result[TimeType] = c.same_type_as("lhs")


class NextOp(c.Op, name="clock.next", effects=Effect.NONE, format="$shift attr-dict"):
    """The shift of the same length that follows."""

    shift: Operand[ShiftType] = c.operand(where=ShiftType())
    result: Result[ShiftType] = c.same_type_as("shift")


class AllocOp(
    c.Op,
    name="clock.alloc",
    effects=Effect.ALLOCATE,
    format="`(` $sizes `)` attr-dict `:` type($result)",
):
    sizes: Operands[c.IndexType]
    result: Result[c.MemRefType]


class FreeOp(c.Op, name="clock.free", format="$buffer attr-dict `:` type($buffer)"):
    buffer: Operand[c.AnyMemRef] = c.operand(effects=Effect.FREE)


@type_meaning(TimeType)
def time(type_: TimeType) -> TypeMeaning:
    return TypeMeaning(c.I32, sample=lambda random, shape: random.integers(0, type_.hours, shape))


@type_meaning(ShiftType)
def shift(type_: ShiftType) -> TypeMeaning:
    return TypeMeaning(c.TupleType((c.I32, c.I32)))


def _to_bounds(first: Array, length: Array) -> list[Array]:
    return [first, first + length]


def _from_bounds(first: Array, end: Array) -> list[Array]:
    return [first, end - first]


@value_mapping(ShiftType)
def bounds(type_: ShiftType) -> ValueMapping:
    return ValueMapping([c.I32, c.I32], split=_to_bounds, merge=_from_bounds)


@meaning(AddOp, lanewise=True)
def run_add(op: AddOp, run: Interpreter) -> Array:
    total: Array = run.array(op.lhs) + run.array(op.rhs)
    return total % op.result.type.hours


@meaning(NextOp)
def run_next(op: NextOp, run: Interpreter) -> tuple[Array, Array]:
    first, length = run.arrays(op.shift)
    return first + length, length


@meaning(AllocOp)
def run_alloc(op: AllocOp, run: Interpreter) -> Buffer:
    return run.allocate(op.result, op.sizes, allocator="clock")


@meaning(FreeOp)
def run_free(op: FreeOp, run: Interpreter) -> None:
    run.free(op.buffer, op, allocator="clock")


class LowerAdd(c.OpConversionPattern[AddOp]):
    is_careless: bool

    def match_and_rewrite(
        self, op: AddOp, adaptor: c.Adaptor, rewriter: ConversionPatternRewriter
    ) -> None:
        total = rewriter.insert(arith.AddIOp(adaptor[op.lhs], adaptor[op.rhs])).result
        hours = rewriter.insert(arith.ConstantOp(c.IntegerAttr(op.result.type.hours, c.I32))).result
        rewriter.replace_op(op, [total] if self.is_careless else arith.RemUIOp(total, hours))


class LowerNext(c.OpConversionPattern[NextOp]):
    is_careless: bool

    def match_and_rewrite(
        self, op: NextOp, adaptor: c.Adaptor, rewriter: ConversionPatternRewriter
    ) -> None:
        first, end = adaptor.all(op.shift)
        length = rewriter.insert(arith.SubIOp(end, first)).result
        next_end = length if self.is_careless else rewriter.insert(arith.AddIOp(end, length)).result
        rewriter.replace_op_with_multiple(op, [[end, next_end]])


class Lower(c.Pass, name="lower-clock"):
    """Turn times into integers, and shifts into their two bounds."""

    careless: bool = c.option(default=False, help="Get both ops wrong.")
    only_ops: bool = c.option(default=False, help="Leave casts to the other types.")

    def run(self, root: c.Op) -> None:
        converter, target = c.TypeConverter(), c.ConversionTarget()
        converter.add_conversion(TimeType, lambda _: c.I32)
        converter.add_conversion(ShiftType, lambda _: (c.I32, c.I32))
        converter.add_conversion(
            c.TensorType, lambda t: t.replace(element=converter.convert_type(t.element))
        )
        patterns = c.RewritePatternSet(
            LowerAdd(converter, self.careless), LowerNext(converter, self.careless)
        )
        target.add_legal_dialect("arith")
        target.add_illegal_op(AddOp, NextOp)
        if not self.only_ops:
            c.populate_structural_patterns(converter, patterns, target)
            patterns.add(
                c.RetypeOp(converter).only(tensor.DimOp, tensor.ExtractOp, tensor.InsertOp)
            )
            target.add_dynamically_legal_dialect("tensor", converter.is_legal)
        c.apply_partial_conversion(root, target, patterns)


def _allocate(
    builder: c.Builder, type_: c.MemRefType, sizes: Sequence[c.Value]
) -> c.Value[c.MemRefType]:
    indices = [c.expect(size, c.IndexType) for size in sizes]
    return builder.insert(AllocOp(indices, type_.replace(memory_space=c.IntegerAttr(1)))).result


def _free(builder: c.Builder, buffer: c.Value[c.AnyMemRef]) -> None:
    builder.insert(FreeOp(buffer))


class Bufferize(c.Pass, name="bufferize-on-clock"):
    """Bufferize into memory space 1."""

    def run(self, root: c.Op) -> None:
        options = bufferization.BufferizationOptions(allocate=_allocate, deallocate=_free)
        bufferization.bufferize_all(root, options)


PLUGIN = c.Plugin(
    dialects=[
        c.Dialect("clock", ops=[AddOp, NextOp, AllocOp, FreeOp], types=[TimeType, ShiftType])
    ],
    passes=[Lower, Bufferize],
)
