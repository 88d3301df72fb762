"""The ops that the threads of a block or of a subgroup run together."""

from math import prod

from conversion import (
    I1,
    I32,
    Attr,
    BarrierLike,
    Constraint,
    Effect,
    FloatType,
    IndexType,
    IntegerCodec,
    IntegerType,
    IsolatedFromAbove,
    Op,
    Operand,
    Operands,
    OptionalOperand,
    OwnedRegion,
    Result,
    Results,
    ReturnLike,
    SingleBlock,
    Type,
    Value,
    VectorType,
    always,
    attr,
    check_types,
    element_of,
    flag,
    is_signless,
    operand,
    same_type_as,
)
from dialects.common.checks import check_body
from dialects.common.directives import FUNCTIONAL_TYPES, VALUES_FORMAT
from dialects.gpu.attributes import keywords

_ON_INTEGERS, _ON_FLOATS = "minui minsi maxui maxsi and or xor", "minnumf maxnumf minimumf maximumf"
_REDUCTIONS = keywords("all_reduce_op", f"add mul {_ON_INTEGERS} {_ON_FLOATS}")


def _is_number(type_: Type) -> bool:
    return is_signless(type_) or isinstance(type_, FloatType)


def _is_row(type_: Type) -> bool:
    is_fixed = isinstance(type_, VectorType) and type_.rank == 1 and not type_.scalable
    return _is_number(element_of(type_) if is_fixed else type_)


_NUMBER = Constraint("a signless integer or a float", _is_number)
_ROW = Constraint("a signless integer, a float, or a fixed vector of one dimension", _is_row)


def _check_reduction(op: Op, kind: str, type_: Type) -> None:
    refused = _ON_INTEGERS if isinstance(element_of(type_), FloatType) else _ON_FLOATS
    op.require(kind not in refused.split(), f"cannot reduce {type_} with '{kind}'")


def _check_power_of_two(op: Op, what: str, number: int) -> None:
    op.require(number > 0 and number.bit_count() == 1, f"needs a {what} that is a power of two")


class BarrierOp(BarrierLike, name="gpu.barrier", format="attr-dict"):
    """Waits for all threads of the block.

    Its effects are unknown: whatever those threads wrote, to any memory, shows after it.
    """


class YieldOp(ReturnLike, name="gpu.yield", effects=Effect.NONE, format=VALUES_FORMAT):
    """Ends the region of an `all_reduce` or a `warp_execute_on_lane_0`."""

    values: Operands[Type]


class CollectiveOp(Op, effects=Effect.NONE):
    """Its result depends on which other threads run it, so it must not be speculated."""

    is_speculatable = False


class AllReduceOp(
    CollectiveOp,
    IsolatedFromAbove,
    name="gpu.all_reduce",
    effects=Effect.WRITE,
    format=f"($kind^)? $value (`uniform` $uniform^)? $body {FUNCTIONAL_TYPES}",
):
    """Combines a value of each thread of the block, by `kind` or else by the region."""

    value: Operand[Type] = operand(where=_NUMBER)
    body: OwnedRegion
    kind: Attr[str | None] = attr(default=None, key="op", codec=_REDUCTIONS)
    uniform: Attr[bool] = flag(default=False)
    result: Result[Type] = same_type_as("value")

    def verify(self) -> None:
        type_ = self.value.type
        self.require(bool(self.kind) != bool(self.body.blocks), "needs either a kind or a body")
        if self.kind:
            _check_reduction(self, self.kind, type_)
            return
        check_body(self, self.body, [type_, type_])
        exits = [block.last for block in self.body.blocks if isinstance(block.last, YieldOp)]
        self.require(exits, f"expects '{YieldOp.name}' in its region")
        for end in exits:
            check_types(self, "yields", end.operands, [type_], "it reduces")


class SubgroupReduceOp(
    CollectiveOp,
    name="gpu.subgroup_reduce",
    effects=Effect.WRITE,
    format="$kind $value (`uniform` $uniform^)?"
    " (`cluster` `(` `size` `=` $cluster_size^ (`,` `stride` `=` $cluster_stride^)? `)`)?"
    f" {FUNCTIONAL_TYPES}",
):
    """Combines a value of each lane of the subgroup, or of each cluster of lanes in it."""

    kind: Attr[str] = attr(key="op", codec=_REDUCTIONS)
    value: Operand[Type] = operand(where=_ROW)
    uniform: Attr[bool] = flag(default=False)
    cluster_size: Attr[int | None] = attr(default=None, codec=IntegerCodec(I32))
    cluster_stride: Attr[int] = attr(default=1, codec=IntegerCodec(I32))
    result: Result[Type] = same_type_as("value")

    def verify_signature(self) -> None:
        _check_reduction(self, self.kind, self.value.type)
        _check_power_of_two(self, "cluster stride", self.cluster_stride)
        if self.cluster_size is None:
            self.require(self.cluster_stride == 1, "has a cluster stride, but no cluster size")
        else:
            _check_power_of_two(self, "cluster size", self.cluster_size)


class ExchangeOp(CollectiveOp):
    """Gives the `value` of another lane, and whether that lane is among the first `width`."""

    value: Operand[Type] = operand(where=_ROW)
    result: Result[Type] = same_type_as("value")
    valid: Result[IntegerType] = always(I1)


_EXCHANGE = "$value `,` $offset `,` $width attr-dict `:` type($value)"


class ShuffleOp(ExchangeOp, name="gpu.shuffle", format=f"$mode {_EXCHANGE}"):
    """The other lane is this one "xor", "up" or "down" by `offset`, or for "idx" that itself."""

    offset: Operand[IntegerType] = operand(where=I32)
    width: Operand[IntegerType] = operand(where=I32)
    mode: Attr[str] = attr(codec=keywords("shuffle_mode", "xor up down idx"))


class RotateOp(ExchangeOp, name="gpu.rotate", format=_EXCHANGE):
    """The other lane is `offset` further on, in a ring of `width` lanes."""

    offset: Attr[int] = attr(codec=IntegerCodec(I32))
    width: Attr[int] = attr(codec=IntegerCodec(I32))

    def verify_signature(self) -> None:
        _check_power_of_two(self, "width", self.width)
        self.require(0 <= self.offset < self.width, "needs an offset from 0 to below its width")


class SubgroupBroadcastOp(
    CollectiveOp,
    name="gpu.subgroup_broadcast",
    format="$value `,` $kind ($lane^)? attr-dict `:` type($result)",
):
    """The `value` of the "first_active_lane", or of a "specific_lane"."""

    value: Operand[Type] = operand(like="result")
    kind: Attr[str] = attr(
        key="broadcast_type", codec=keywords("broadcast", "first_active_lane specific_lane")
    )
    result: Result[Type]
    lane: OptionalOperand[IntegerType] = operand(where=I32, default=None)

    def verify_signature(self) -> None:
        fits = (self.kind == "specific_lane") == (self.lane is not None)
        self.require(fits, "needs a lane for 'specific_lane', and only for that")


class WarpExecuteOnLane0Op(
    CollectiveOp,
    SingleBlock,
    name="gpu.warp_execute_on_lane_0",
    format="`(` $lane `)` `` `[` $warp_size `]` (`args` `(` $arguments^ `:` type($arguments) `)`)?"
    " (`->` ` ` `(` type($outputs)^ `)`)? $body attr-dict",
):
    """Runs its region on lane 0, with whole vectors of which each lane has a part."""

    has_recursive_effects = True
    terminator = YieldOp
    implicit_terminator = True

    lane: Operand[IndexType]
    warp_size: Attr[int]
    arguments: Operands[Type]
    outputs: Results[Type]
    body: OwnedRegion

    def verify(self) -> None:
        self.require(self.body.blocks, "expects a region with one block")
        block = self.body.entry
        self.require(len(block.arguments) == len(self.arguments), "must pass each argument")
        self.require(len(block.terminator.operands) == len(self.results), "must yield each result")
        wholes = (*block.arguments, *block.terminator.operands)
        for whole, part in zip(wholes, (*self.arguments, *self.results), strict=True):
            if whole.type is not part.type and prod(lanes_along(whole, part)) != self.warp_size:
                lanes = f"{self.warp_size} lanes"
                raise self.error(f"cannot distribute {whole.type} as a {part.type} on {lanes}")


def lanes_along(whole: Value, part: Value) -> list[int]:
    """Over how many lanes each dimension of a vector is distributed; 0 if it cannot be."""
    a, b = whole.type, part.type
    if not isinstance(a, VectorType) or not isinstance(b, VectorType):
        return [0]
    if a.rank != b.rank or a.element is not b.element:
        return [0]
    pairs = zip(a.shape, b.shape, strict=True)
    return [all_ // each if all_ and each and not all_ % each else 0 for all_, each in pairs]
