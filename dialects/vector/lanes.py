"""Making vectors and masks, and rearranging their lanes."""

from collections.abc import Sequence

from conversion import (
    INDEX,
    ArrayCodec,
    Attr,
    Constraint,
    Effect,
    IndexType,
    IntegerCodec,
    Op,
    Operand,
    Operands,
    OpState,
    Parser,
    Printer,
    Result,
    Results,
    Shape,
    Type,
    VectorType,
    always,
    attr,
    element_of,
    of_rank,
    operand,
    result,
    same_type_as,
    width_of,
)
from conversion.support import MAX_RESULTS
from dialects.common.checks import check_dynamic, check_permutation, check_same_element, check_type
from dialects.common.directives import SOURCE_TO_RESULT
from dialects.vector.shapes import MASK, NOT_RANK_0, Axis, axes, vector_of, vector_or_scalar

POISON = -1
"""A position that stands for a lane whose value must not be relied on."""

_FIXED = Constraint("of fixed length", lambda t: isinstance(t, VectorType) and not t.scalable)
_SCALABLE_ROW = Constraint(
    "scalable, of rank 1", lambda t: isinstance(t, VectorType) and t.rank == len(t.scalable) == 1
)
_INTEGERS = ArrayCodec(IntegerCodec())
_POSITION = "mixed($dynamic_position, $static_position)"


class _Pure(Op, effects=Effect.NONE):
    pass


class VectorScaleOp(_Pure, name="vector.vscale", format="attr-dict"):
    """What the size of a scalable dimension is multiplied by."""

    result_name = "vscale"

    result: Result[IndexType] = always(INDEX)


class StepOp(_Pure, name="vector.step", format="attr-dict `:` type($result)"):
    """0, 1, 2 and so on."""

    result: Result[VectorType] = result(where=of_rank(1))

    def verify_signature(self) -> None:
        self.require(self.result.type.element is INDEX, "returns a vector of index")


class CreateMaskOp(_Pure, name="vector.create_mask", format="$sizes attr-dict `:` type($result)"):
    """A mask that is set in a box at its origin."""

    sizes: Operands[IndexType]
    result: Result[VectorType] = result(where=MASK)

    def verify_signature(self) -> None:
        self.require(len(self.sizes) == max(self.result.type.rank, 1), "needs a size per dimension")


class ConstantMaskOp(
    _Pure, name="vector.constant_mask", format="$sizes attr-dict `:` type($result)"
):
    """A mask that is set in a known box at its origin."""

    sizes: Attr[tuple[int, ...]] = attr(key="mask_dim_sizes")
    result: Result[VectorType] = result(where=MASK)

    def verify_signature(self) -> None:
        whole = axes(self.result.type) or [Axis(1)]
        self.require(len(self.sizes) == len(whole), "needs a size per dimension")
        for size, axis in zip(self.sizes, whole, strict=True):
            self.require(0 <= size <= axis.size, "has a size that is out of bounds")
            is_part = 0 < size < axis.size
            self.require(not (is_part and axis.scalable), "cannot split a scalable dimension")
        self.require(all(self.sizes) or not any(self.sizes), "expects all sizes to be 0 if one is")


class FromElementsOp(
    _Pure, name="vector.from_elements", format="$elements attr-dict `:` type($result)"
):
    """A vector of the given elements, in row-major order."""

    elements: Operands[Type] = operand(like="result", derive=element_of)
    result: Result[VectorType] = result(where=_FIXED)

    def verify_signature(self) -> None:
        self.require(len(self.operands) == self.result.type.count, "needs an operand for each lane")


class ToElementsOp(
    _Pure,
    name="vector.to_elements",
    format="$source attr-dict `:` custom<type>($source, $elements)",
):
    """Each element, in row-major order."""

    source: Operand[VectorType]
    elements: Results[Type] = result(like="source", derive=element_of)

    def verify_signature(self) -> None:
        self.require(len(self.results) == self.source.type.count, "needs a result for each lane")

    @classmethod
    def parse_type(cls, parser: Parser, state: OpState) -> None:
        start, source = parser.position, parser.type()
        if not isinstance(source, VectorType) or (lanes := source.count or 0) > MAX_RESULTS:
            raise parser.error(f"expected a vector of at most {MAX_RESULTS} lanes", start)
        state.types |= {"source": [source], "elements": [source.element] * lanes}

    def print_type(self, printer: Printer) -> str:
        return f" {printer.type(self.source.type)}"


class BroadcastOp(_Pure, name="vector.broadcast", format=f"$source {SOURCE_TO_RESULT}"):
    """Repeats a scalar or a vector along new leading dimensions, and those of size 1."""

    source: Operand[Type]
    result: Result[VectorType]

    def verify_signature(self) -> None:
        source, target = self.source.type, self.result.type
        have, want = axes(source), axes(target)
        pairs = zip(reversed(have), reversed(want), strict=False)
        if (
            (source.element if isinstance(source, VectorType) else source) is not target.element
            or len(have) > len(want)
            or any(given not in (wanted, Axis(1)) for given, wanted in pairs)
        ):
            raise self.error(f"cannot broadcast {source} to {target}")


class _Recast(_Pure, format=f"$source {SOURCE_TO_RESULT}"):
    source: Operand[VectorType]
    result: Result[VectorType]


class ShapeCastOp(_Recast, name="vector.shape_cast"):
    """The same lanes in another shape."""

    def verify_signature(self) -> None:
        source, target = self.source.type, self.result.type
        check_same_element(self, source, target)
        if (source.count, len(source.scalable)) != (target.count, len(target.scalable)):
            raise self.error(f"needs as many lanes in {source} as in {target}")


class BitCastOp(_Recast, name="vector.bitcast"):
    """The same bits as other elements; the last dimension makes up for their width."""

    def verify_signature(self) -> None:
        def rows(vector: VectorType) -> tuple[Shape, int, int]:
            last = (axes(vector) or [Axis(1)])[-1]
            return vector.shape[:-1], vector.rank, width_of(vector.element) * last.size

        if rows(self.source.type) != rows(self.result.type):
            raise self.error(f"cannot take the bits of {self.source.type} as {self.result.type}")


class TransposeOp(
    _Pure, name="vector.transpose", format=f"$source `,` $permutation {SOURCE_TO_RESULT}"
):
    """Dimension `i` of the result is dimension `permutation[i]` of the source."""

    source: Operand[VectorType]
    permutation: Attr[tuple[int, ...]]
    result: Result[VectorType]

    def verify_signature(self) -> None:
        source = axes(self.source.type)
        check_permutation(self, "its list", self.permutation, len(source))
        wanted = vector_of([source[d] for d in self.permutation], self.source.type.element)
        check_type(self, "the result", self.result.type, wanted)


def _check_position(
    op: Op, whole: VectorType, part: Type, static: Shape, dynamic: Sequence[object]
) -> None:
    check_dynamic(op, "position", static, dynamic)
    op.require(len(static) <= whole.rank, "has a longer position than the vector has dimensions")
    for position, axis in zip(static, axes(whole), strict=False):
        op.require(position is None or POISON <= position < axis.size, "position is out of bounds")
    check_same_element(op, whole, part)


class ExtractOp(
    _Pure,
    name="vector.extract",
    format=f"$source `` {_POSITION} attr-dict `:` type($result) `from` type($source)",
):
    """The element or the vector at a position in the leading dimensions."""

    source: Operand[VectorType]
    dynamic_position: Operands[IndexType]
    static_position: Attr[Shape]
    result: Result[Type]

    def verify_signature(self) -> None:
        source, part = self.source.type, self.result.type
        _check_position(self, source, part, self.static_position, self.dynamic_position)
        rest = axes(source)[len(self.static_position) :]
        if rest or part is not VectorType((1,), source.element):
            check_type(self, "the result", part, vector_or_scalar(rest, source.element))


class InsertOp(
    _Pure,
    name="vector.insert",
    format=f"$source `,` $dest {_POSITION} attr-dict `:` type($source) `into` type($dest)",
):
    """The destination with the element or the vector at a position replaced."""

    source: Operand[Type]
    dest: Operand[VectorType]
    dynamic_position: Operands[IndexType]
    static_position: Attr[Shape]
    result: Result[VectorType] = same_type_as("dest")

    def verify_signature(self) -> None:
        dest, part = self.dest.type, self.source.type
        _check_position(self, dest, part, self.static_position, self.dynamic_position)
        rank = len(axes(part))
        self.require(rank or part is dest.element, "cannot insert a vector of rank 0")
        self.require(
            rank + len(self.static_position) == dest.rank, "needs one index per outer rank"
        )


def _check_slice(op: Op, whole: Sequence[Axis], offsets: Sequence[int], part: list[Axis]) -> None:
    for axis, offset, size in zip(whole, offsets, part, strict=False):
        op.require(offset >= 0 and 0 < size.size <= axis.size - offset, "slice is out of bounds")
        is_fixed = not axis.scalable and not size.scalable
        op.require(is_fixed or size == axis, "cannot split a scalable dimension")


class ExtractStridedSliceOp(
    _Pure, name="vector.extract_strided_slice", format=f"$source {SOURCE_TO_RESULT}"
):
    """A box of lanes, cut from the leading dimensions."""

    source: Operand[VectorType] = operand(where=NOT_RANK_0)
    offsets: Attr[tuple[int, ...]] = attr(codec=_INTEGERS)
    sizes: Attr[tuple[int, ...]] = attr(codec=_INTEGERS)
    strides: Attr[tuple[int, ...]] = attr(codec=_INTEGERS)
    result: Result[VectorType]

    def verify_signature(self) -> None:
        whole, cut = axes(self.source.type), len(self.sizes)
        self.require(
            len(self.offsets) == cut <= len(whole) and self.strides == (1,) * cut,
            "needs an offset, a size and a stride of 1 for each dimension that it cuts",
        )
        part = [Axis(size, axis.scalable) for size, axis in zip(self.sizes, whole, strict=False)]
        _check_slice(self, whole, self.offsets, part)
        wanted = vector_of(part + whole[cut:], self.source.type.element)
        check_type(self, "the result", self.result.type, wanted)


class InsertStridedSliceOp(
    _Pure,
    name="vector.insert_strided_slice",
    format="$source `,` $dest attr-dict `:` type($source) `into` type($dest)",
):
    """The destination with a box of lanes replaced."""

    source: Operand[VectorType] = operand(where=NOT_RANK_0)
    dest: Operand[VectorType]
    offsets: Attr[tuple[int, ...]] = attr(codec=_INTEGERS)
    strides: Attr[tuple[int, ...]] = attr(codec=_INTEGERS)
    result: Result[VectorType] = same_type_as("dest")

    def verify_signature(self) -> None:
        whole, part = axes(self.dest.type), axes(self.source.type)
        check_same_element(self, self.source.type, self.dest.type)
        self.require(
            len(self.offsets) == len(whole) >= len(part) and self.strides == (1,) * len(part),
            "needs an offset per dimension of `dest`, and a stride of 1 per dimension of `source`",
        )
        leading = [axis if axis.scalable else Axis(1) for axis in whole[: -len(part)]]
        _check_slice(self, whole, self.offsets, leading + part)


class ScalableExtractOp(
    _Pure,
    name="vector.scalable.extract",
    format="$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)",
):
    """A run of lanes of a scalable vector."""

    source: Operand[VectorType] = operand(where=_SCALABLE_ROW)
    pos: Attr[int]
    result: Result[VectorType] = result(where=of_rank(1))

    def verify_signature(self) -> None:
        _check_run(self, self.source.type, self.result.type, self.pos)


class ScalableInsertOp(
    _Pure,
    name="vector.scalable.insert",
    format="$source `,` $dest `[` $pos `]` attr-dict `:` type($source) `into` type($dest)",
):
    """A scalable vector with a run of lanes replaced."""

    source: Operand[VectorType] = operand(where=of_rank(1))
    dest: Operand[VectorType] = operand(where=_SCALABLE_ROW)
    pos: Attr[int]
    result: Result[VectorType] = same_type_as("dest")

    def verify_signature(self) -> None:
        _check_run(self, self.dest.type, self.source.type, self.pos)


def _check_run(op: Op, whole: VectorType, run: VectorType, position: int) -> None:
    check_same_element(op, whole, run)
    op.require(position % (run.count or 1) == 0, "position must be a multiple of the run's length")


def _shuffled(first: VectorType, rows: int) -> VectorType:
    return VectorType((rows, *first.shape[1:]), first.element)


class ShuffleOp(
    _Pure,
    name="vector.shuffle",
    format="$v1 `,` $v2 $mask attr-dict `:` custom<types>($v1, $v2, $result)",
):
    """Picks rows from two vectors, numbered through both."""

    v1: Operand[VectorType] = operand(where=_FIXED)
    v2: Operand[VectorType] = operand(where=_FIXED)
    mask: Attr[tuple[int, ...]]
    result: Result[VectorType]

    def verify_signature(self) -> None:
        first, second = self.v1.type, self.v2.type
        is_alike = first.rank == second.rank and _shuffled(first, 1) is _shuffled(second, 1)
        self.require(is_alike, "expects vectors that differ only in their first dimension")
        rows = sum((axes(vector) or [Axis(1)])[0].size for vector in (first, second))
        is_within = self.mask and all(POISON <= row < rows for row in self.mask)
        self.require(is_within, "needs a mask of rows that its operands have")
        check_type(self, "the result", self.result.type, _shuffled(first, len(self.mask)))

    @classmethod
    def parse_types(cls, parser: Parser, state: OpState) -> None:
        first = parser.type_of(VectorType)
        parser.expect(",")
        shuffled = _shuffled(first, len(state.attribute("mask")))
        state.types |= {"v1": [first], "v2": [parser.type()], "result": [shuffled]}

    def print_types(self, printer: Printer) -> str:
        return f" {printer.types_of(self.operands)}"


def _doubled(half: VectorType) -> VectorType:
    *leading, last = axes(half) or [Axis(1)]
    return vector_of([*leading, Axis(2 * last.size, last.scalable)], half.element)


class InterleaveOp(
    _Pure,
    name="vector.interleave",
    format="$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)",
):
    """The lanes of two vectors in turn, along the last dimension."""

    lhs: Operand[VectorType]
    rhs: Operand[VectorType] = operand(like="lhs")
    result: Result[VectorType] = same_type_as("lhs", _doubled)


class DeinterleaveOp(
    _Pure, name="vector.deinterleave", format="$source attr-dict `:` type($source) `->` type($even)"
):
    """The even and the odd lanes of the last dimension."""

    source: Operand[VectorType] = operand(like="even", derive=_doubled)
    even: Result[VectorType] = result(where=NOT_RANK_0)
    odd: Result[VectorType] = same_type_as("even")
