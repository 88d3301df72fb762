"""Computing with shapes and sizes."""

from collections.abc import Sequence

from conversion import (
    I1,
    INDEX,
    AnyMemRef,
    AnyTensor,
    Attr,
    DenseElementsAttr,
    Effect,
    IndexType,
    IntegerCodec,
    IntegerType,
    Op,
    Operand,
    Operands,
    OpState,
    OwnedRegion,
    Parser,
    Printer,
    Result,
    Results,
    ShapedType,
    SingleBlock,
    TensorType,
    Type,
    VectorType,
    always,
    attr,
    check_types,
    compatible_shapes,
    operand,
    predates,
    result,
    types_of,
)
from dialects.common.checks import check_carried
from dialects.shape.functions import YieldOp
from dialects.shape.types import (
    ANY_SHAPE,
    EXTENT_TENSOR,
    SHAPE_TYPE,
    SIZE_TYPE,
    ShapeType,
    SizeType,
    ValueShapeType,
    can_hold_error,
    is_extent_tensor,
)

_TYPES = "attr-dict `:` type(operands) `->` type(results)"


class ShapeFunctionOp(Op, effects=Effect.NONE, format=f"operands {_TYPES}"):
    """Computes shapes or sizes from others. An error in an operand is one in each result."""


_FIRST_RELEASE_WITH_EXACT_CONSTANTS = 14


class _Propagating(ShapeFunctionOp):
    def verify_signature(self) -> None:
        if any(can_hold_error(value.type) for value in self.operands):
            holds = can_hold_error(self.results[0].type)
            self.require(holds, "has an operand that can hold an error, so its result must too")


def _elements(extents: Sequence[int]) -> DenseElementsAttr:
    return DenseElementsAttr.of(TensorType((len(extents),), INDEX), extents)


class ConstShapeOp(
    ShapeFunctionOp,
    name="shape.const_shape",
    format="attr-dict custom<extents>($shape) `:` type($result)",
):
    """A shape that is known."""

    shape: Attr[DenseElementsAttr]
    result: Result[Type] = result(where=ANY_SHAPE)

    @staticmethod
    def of(extents: Sequence[int], type_: Type) -> "ConstShapeOp":
        """The op for a list of extents."""
        return ConstShapeOp(_elements(extents), type_)

    @property
    def extents(self) -> list[int]:
        """The size of each dimension."""
        return self.shape.integers()

    @classmethod
    def parse_extents(cls, parser: Parser, state: OpState) -> None:
        state.set_attribute("shape", _elements(parser.delimited("[", parser.integer, "]")))

    def print_extents(self, printer: Printer) -> str:
        return f" {self.extents}"

    def verify_signature(self) -> None:
        self.require(is_extent_tensor(self.shape.type), "needs a list of indices as its shape")
        fits = self.result.type is SHAPE_TYPE or compatible_shapes(
            self.result.type, self.shape.type
        )
        self.require(fits, "has another number of extents than its type")
        is_exact = self.result.type in (SHAPE_TYPE, self.shape.type)
        if not is_exact and not predates(self, _FIRST_RELEASE_WITH_EXACT_CONSTANTS):
            raise self.error(f"expects its result to be {self.shape.type} or a shape")


class ConstSizeOp(ShapeFunctionOp, name="shape.const_size", format="$value attr-dict"):
    """A size that is known."""

    value: Attr[int] = attr(codec=IntegerCodec(INDEX))
    result: Result[SizeType] = always(SIZE_TYPE)


class SizeArithmeticOp(_Propagating):
    """Computes with two sizes."""

    lhs: Operand[SizeType | IndexType]
    rhs: Operand[SizeType | IndexType]
    result: Result[SizeType | IndexType]


class ExtremumOp(ShapeFunctionOp):
    """Compares two sizes, or two shapes of one rank extent by extent."""

    lhs: Operand[ShapeType | SizeType]
    rhs: Operand[ShapeType | SizeType]
    result: Result[ShapeType | SizeType]

    def verify_signature(self) -> None:
        wanted = self.lhs.type if self.lhs.type is self.rhs.type else SIZE_TYPE
        check_types(self, "gives", self.results, [wanted], "its operands make")


class ShapesOp(ShapeFunctionOp):
    """Makes one shape of several."""

    shapes: Operands[Type] = operand(where=ANY_SHAPE)
    result: Result[Type] = result(where=ANY_SHAPE)


class PredicateOp(ShapeFunctionOp, format="$shapes attr-dict `:` type($shapes)"):
    """Compares several shapes."""

    shapes: Operands[Type] = operand(where=ANY_SHAPE)
    result: Result[IntegerType] = always(I1)


class CountOp(_Propagating):
    """Measures a shape."""

    shape: Operand[Type] = operand(where=ANY_SHAPE)
    result: Result[SizeType | IndexType]


# fmt: off
class AddOp(SizeArithmeticOp, name="shape.add"): "The sum."
class MulOp(SizeArithmeticOp, name="shape.mul"): "The product."
class MaxOp(ExtremumOp, name="shape.max"): "The larger."
class MinOp(ExtremumOp, name="shape.min"): "The smaller."
class AnyOp(ShapesOp, name="shape.any"): "Any of them. They must be equal."
class ShapeEqOp(PredicateOp, name="shape.shape_eq"): "Whether they are equal."
class IsBroadcastableOp(PredicateOp, name="shape.is_broadcastable"): "Whether they broadcast."
class RankOp(CountOp, name="shape.rank"): "The number of extents."
class NumElementsOp(CountOp, name="shape.num_elements"): "The product of the extents."
# fmt: on


class DivOp(SizeArithmeticOp, name="shape.div"):
    """The quotient, rounded down."""

    is_speculatable = False


class BroadcastOp(ShapesOp, _Propagating, name="shape.broadcast"):
    """The shape that they broadcast to, by NumPy's rule."""

    message: Attr[str | None] = attr(default=None, key="error")


class MeetOp(
    ShapeFunctionOp,
    name="shape.meet",
    effects=Effect.WRITE,
    format=f"$lhs `,` $rhs (`,` `error` `=` $message^)? {_TYPES}",
):
    """One of two shapes or sizes that must be equal."""

    lhs: Operand[ShapeType | SizeType | IndexType | TensorType]
    rhs: Operand[ShapeType | SizeType | IndexType | TensorType]
    result: Result[ShapeType | SizeType | IndexType | TensorType]
    message: Attr[str | None] = attr(default=None, key="error")

    def verify_signature(self) -> None:
        types = types_of((*self.operands, self.result))
        are_sizes = all(type_ in (SIZE_TYPE, INDEX) for type_ in types)
        self.require(are_sizes or all(map(ANY_SHAPE.holds, types)), "needs all sizes or all shapes")


class ConcatOp(ShapeFunctionOp, name="shape.concat"):
    """The extents of one shape, and then those of another."""

    lhs: Operand[Type] = operand(where=ANY_SHAPE)
    rhs: Operand[Type] = operand(where=ANY_SHAPE)
    result: Result[Type] = result(where=ANY_SHAPE)


class SplitAtOp(Op, name="shape.split_at", effects=Effect.NONE):
    """The extents before `index`, and the others. A negative index counts from the end."""

    shape: Operand[Type] = operand(where=ANY_SHAPE)
    index: Operand[SizeType | IndexType]
    head: Result[Type] = result(where=ANY_SHAPE)
    tail: Result[Type] = result(where=ANY_SHAPE)


class GetExtentOp(_Propagating, name="shape.get_extent"):
    """One extent of a shape."""

    is_speculatable = False

    shape: Operand[Type] = operand(where=ANY_SHAPE)
    index: Operand[SizeType | IndexType]
    result: Result[SizeType | IndexType]


class DimOp(ShapeFunctionOp, name="shape.dim"):
    """The size of one dimension of a tensor, a buffer or a vector."""

    is_speculatable = False

    source: Operand[AnyTensor | AnyMemRef | VectorType]
    index: Operand[SizeType | IndexType]
    result: Result[SizeType | IndexType]


class ShapeOfOp(_Propagating, name="shape.shape_of"):
    """The sizes of a tensor, a buffer or a vector."""

    source: Operand[AnyTensor | AnyMemRef | VectorType | ValueShapeType]
    result: Result[Type] = result(where=ANY_SHAPE)

    def verify_signature(self) -> None:
        super().verify_signature()
        source, extents = self.source.type, self.result.type
        if isinstance(source, ShapedType) and isinstance(extents, TensorType):
            fits = extents.count in (None, source.rank)
            self.require(fits, f"needs a result with an extent for each dimension of {source}")


class FromExtentsOp(
    ShapeFunctionOp, name="shape.from_extents", format="$extents attr-dict `:` type($extents)"
):
    """The shape that has these extents."""

    extents: Operands[SizeType | IndexType]
    result: Result[ShapeType] = always(SHAPE_TYPE)

    def has_custom_form(self) -> bool:
        return bool(self.operands)  # MLIR cannot read an empty list of types


_SOURCE_TYPE = "$source attr-dict `:` type($source)"


class FromExtentTensorOp(ShapeFunctionOp, name="shape.from_extent_tensor", format=_SOURCE_TYPE):
    """The shape whose extents a tensor holds."""

    source: Operand[TensorType] = operand(where=EXTENT_TENSOR)
    result: Result[ShapeType] = always(SHAPE_TYPE)


class ToExtentTensorOp(ShapeFunctionOp, name="shape.to_extent_tensor"):
    """The extents of a shape that holds no error."""

    source: Operand[Type] = operand(where=ANY_SHAPE)
    result: Result[TensorType] = result(where=EXTENT_TENSOR)


class ValueAsShapeOp(ShapeFunctionOp, name="shape.value_as_shape"):
    """The shape whose extents a tensor of any integers holds."""

    source: Operand[TensorType | ValueShapeType]
    result: Result[Type] = result(where=ANY_SHAPE)

    def verify_signature(self) -> None:
        if isinstance(type_ := self.source.type, TensorType):
            fits = type_.rank == 1 and isinstance(type_.element, IntegerType | IndexType)
            self.require(fits, "needs a tensor of integers with one dimension")


class IndexToSizeOp(ShapeFunctionOp, name="shape.index_to_size", format="$source attr-dict"):
    """An index as a size."""

    source: Operand[IndexType]
    result: Result[SizeType] = always(SIZE_TYPE)


class SizeToIndexOp(ShapeFunctionOp, name="shape.size_to_index", format=_SOURCE_TYPE):
    """A size that holds no error, as an index."""

    source: Operand[SizeType | IndexType]
    result: Result[IndexType] = always(INDEX)


class WithShapeOp(
    ShapeFunctionOp, name="shape.with_shape", format="operands attr-dict `:` type(operands)"
):
    """A value together with a shape, which must be its own."""

    source: Operand[AnyTensor | AnyMemRef | VectorType | ValueShapeType] = operand(
        effects=Effect.CAPTURE
    )
    shape: Operand[Type] = operand(where=ANY_SHAPE)
    result: Result[ValueShapeType] = always(ValueShapeType())


class ValueOfOp(
    ShapeFunctionOp, name="shape.value_of", format="$source attr-dict `:` type($result)"
):
    """The value in a `!shape.value_shape`."""

    source: Operand[ValueShapeType] = operand(where=ValueShapeType())
    result: Result[AnyTensor | AnyMemRef | VectorType]


class DebugPrintOp(Op, name="shape.debug_print", effects=Effect.WRITE):
    """Prints a shape or a size, and gives it back."""

    source: Operand[ShapeType | SizeType]
    result: Result[ShapeType | SizeType]


class ReduceOp(
    SingleBlock,
    name="shape.reduce",
    effects=Effect.NONE,
    format="custom<header>($shape, $inits, type($shape), type($inits), type($outputs))"
    " $body attr-dict",
):
    """Runs its region for each extent. That takes the position, the extent and carried values."""

    has_recursive_effects = True
    terminator = YieldOp

    shape: Operand[Type] = operand(where=ANY_SHAPE)
    inits: Operands[Type]
    outputs: Results[Type]
    body: OwnedRegion

    @classmethod
    def parse_header(cls, parser: Parser, state: OpState) -> None:
        parser.expect("(")
        shape, *inits = parser.operands() or [parser.operand()]
        parser.expect(")")
        parser.expect(":")
        state.set_operands("shape", [shape], [parser.type()])
        state.types["outputs"] = parser.arrow_types()
        state.set_operands("inits", inits, state.types["outputs"])

    def print_header(self, printer: Printer) -> str:
        text = f"({printer.values(self.operands)}) : {printer.type(self.shape.type)}"
        return text + printer.arrow_types(self.results)

    def verify(self) -> None:
        extent = SIZE_TYPE if self.shape.type is SHAPE_TYPE else INDEX
        check_carried(self, self.body, [INDEX, extent], self.inits)
