"""Making, reading and reshaping tensors."""

from collections.abc import Sequence

from conversion import (
    INDEX,
    STATIC,
    AnyTensor,
    Attr,
    Builder,
    Dialect,
    Effect,
    Elementwise,
    IndexType,
    IntegerType,
    Op,
    Operand,
    Operands,
    OwnedRegion,
    Result,
    ReturnLike,
    Shape,
    SingleBlock,
    TensorType,
    Type,
    UnrealizedConversionCastOp,
    Value,
    always,
    attr,
    bit_width,
    element_of,
    flag,
    operand,
    ops_in,
    result,
    same_type_as,
)
from conversion.support import deferred
from dialects.common.checks import (
    check_dynamic,
    check_has_dimensions,
    check_indices,
    check_parent,
    check_same_element,
    check_same_shape,
)
from dialects.common.directives import FUNCTIONAL_TYPES, SOURCE_TO_RESULT
from dialects.common.reshapes import (
    OUTPUT_SHAPE,
    REASSOCIATION,
    RESHAPE_TYPES,
    check_groups,
    check_output_shape,
    check_reshape,
)
from dialects.memref.view_types import Reassociation
from dialects.tensor import rules
from dialects.tensor.slices import (
    ExtractSliceOp as ExtractSliceOp,
    GatherOp as GatherOp,
    InsertSliceOp as InsertSliceOp,
    ParallelInsertSliceOp as ParallelInsertSliceOp,
    ScatterOp as ScatterOp,
    SliceInsertion as SliceInsertion,
)


class _Pure(Op, effects=Effect.NONE):
    pass


class EmptyOp(
    _Pure, name="tensor.empty", format="`(` $dynamic_sizes `)` attr-dict `:` type($result)"
):
    """A tensor whose elements are undefined."""

    result: Result[TensorType]
    dynamic_sizes: Operands[IndexType] = operand(default=())

    def verify_signature(self) -> None:
        check_dynamic(self, "sizes", self.result.type.shape, self.dynamic_sizes)


class FromElementsOp(
    _Pure, name="tensor.from_elements", format="$elements attr-dict `:` type($result)"
):
    """A tensor of the given elements, in row-major order."""

    result_name = "from_elements"

    elements: Operands[Type] = operand(like="result", derive=element_of)
    result: Result[TensorType] = result(where=STATIC)

    def verify_signature(self) -> None:
        self.require(len(self.operands) == self.result.type.count, "needs each of its elements")


class SplatOp(
    _Pure,
    name="tensor.splat",
    format="$input (`[` $dynamic_sizes^ `]`)? attr-dict `:` type($result)",
):
    """A tensor with one value everywhere."""

    result_name = "splat"

    input: Operand[Type] = operand(like="result", derive=element_of)
    result: Result[TensorType]
    dynamic_sizes: Operands[IndexType] = operand(default=())

    def verify_signature(self) -> None:
        check_dynamic(self, "sizes", self.result.type.shape, self.dynamic_sizes)


class YieldOp(
    ReturnLike, name="tensor.yield", effects=Effect.NONE, format="$value attr-dict `:` type($value)"
):
    """Gives one element of a `generate` or a `pad`."""

    value: Operand[Type]

    def verify(self) -> None:
        check_parent(self, GenerateOp.name, PadOp.name)


class GenerateOp(
    _Pure,
    SingleBlock,
    name="tensor.generate",
    format="$dynamic_sizes $body attr-dict `:` type($result)",
):
    """A tensor whose region computes each element from its indices."""

    result_name = "generated"
    terminator = YieldOp
    has_recursive_effects = True

    dynamic_sizes: Operands[IndexType]
    body: OwnedRegion
    result: Result[TensorType]

    def verify_signature(self) -> None:
        check_dynamic(self, "sizes", self.result.type.shape, self.dynamic_sizes)

    def verify(self) -> None:
        rules.check_element_body(self, self.body, self.result.type)


class PadOp(
    _Pure,
    SingleBlock,
    name="tensor.pad",
    format="$source (`nofold` $nofold^)? `low` `` mixed($low, $static_low)"
    f" `high` `` mixed($high, $static_high) $body {SOURCE_TO_RESULT}",
):
    """The source with a border, whose elements the region computes from their indices."""

    result_name = "padded"
    terminator = YieldOp
    has_recursive_effects = True

    source: Operand[TensorType]
    low: Operands[IndexType]
    high: Operands[IndexType]
    static_low: Attr[Shape]
    static_high: Attr[Shape]
    body: OwnedRegion
    result: Result[TensorType]
    nofold: Attr[bool] = flag(default=False)

    def verify(self) -> None:
        rules.check_element_body(self, self.body, self.result.type)

    def verify_signature(self) -> None:
        rules.check_pad(self)


class ConcatOp(
    _Pure, name="tensor.concat", format=f"`dim` `(` $dim `)` $inputs {FUNCTIONAL_TYPES}"
):
    """The inputs, one after another along a dimension."""

    result_name = "concat"

    dim: Attr[int]
    inputs: Operands[TensorType]
    result: Result[TensorType]

    def verify_signature(self) -> None:
        rules.check_concat(self)


class DimOp(_Pure, name="tensor.dim", format="attr-dict $source `,` $index `:` type($source)"):
    """The size of one dimension."""

    result_name = "dim"

    source: Operand[AnyTensor]
    index: Operand[IndexType]
    result: Result[IndexType] = always(INDEX)

    def verify_signature(self) -> None:
        check_has_dimensions(self, self.source.type)


class RankOp(_Pure, name="tensor.rank", format="$tensor attr-dict `:` type($tensor)"):
    """The number of dimensions."""

    result_name = "rank"

    tensor: Operand[AnyTensor]
    result: Result[IndexType] = always(INDEX)


class ExtractOp(
    _Pure, name="tensor.extract", format="$tensor `[` $indices `]` attr-dict `:` type($tensor)"
):
    """One element."""

    result_name = "extracted"
    is_speculatable = False

    tensor: Operand[TensorType]
    indices: Operands[IndexType]
    result: Result[Type] = result(like="tensor", derive=element_of)

    def verify_signature(self) -> None:
        check_indices(self, self.tensor.type, self.indices)


class InsertOp(
    _Pure,
    name="tensor.insert",
    format="$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)",
):
    """The destination with one element replaced."""

    result_name = "inserted"

    scalar: Operand[Type] = operand(like="dest", derive=element_of)
    dest: Operand[TensorType]
    indices: Operands[IndexType]
    result: Result[TensorType] = same_type_as("dest")

    def verify_signature(self) -> None:
        check_indices(self, self.dest.type, self.indices)


class CastOp(_Pure, name="tensor.cast", format=f"$source {SOURCE_TO_RESULT}"):
    """The same tensor, with more or less known of its shape."""

    result_name = "cast"

    source: Operand[AnyTensor]
    result: Result[AnyTensor]

    def fold(self) -> Sequence[Value] | None:
        return [self.source] if self.source.type is self.result.type else None

    def verify_signature(self) -> None:
        check_same_element(self, self.source.type, self.result.type)
        check_same_shape(self, self.source.type, self.result.type)


class BitcastOp(_Pure, Elementwise, name="tensor.bitcast", format=f"$source {SOURCE_TO_RESULT}"):
    """The same bits as another element type."""

    source: Operand[AnyTensor]
    result: Result[AnyTensor]

    def verify_signature(self) -> None:
        check_same_shape(self, self.source.type, self.result.type)
        width = bit_width(self.source.type)
        self.require(width and width == bit_width(self.result.type), "needs numbers of one width")

    def build_on_scalars(
        self, builder: Builder, operands: Sequence[Value], result_types: Sequence[Type]
    ) -> Sequence[Value]:
        from dialects.arith.ops import BitcastOp as ScalarBitcastOp

        def signless(type_: Type) -> Type:  # arith knows no other integers
            return IntegerType(type_.width) if isinstance(type_, IntegerType) else type_

        def cast(value: Value, type_: Type) -> Value:
            if value.type is type_:
                return value
            return builder.insert(UnrealizedConversionCastOp([value], [type_])).results[0]

        bits = cast(operands[0], signless(operands[0].type))
        result = builder.insert(ScalarBitcastOp(bits, signless(result_types[0]))).result
        return [cast(result, result_types[0])]


class CollapseShapeOp(
    _Pure, name="tensor.collapse_shape", format=f"$source $reassociation {RESHAPE_TYPES}"
):
    """The same elements, with each group of dimensions as one."""

    result_name = "collapsed"

    source: Operand[TensorType]
    reassociation: Attr[Reassociation] = attr(codec=REASSOCIATION)
    result: Result[TensorType]

    def verify_signature(self) -> None:
        check_groups(self, self.reassociation, self.result.type, self.source.type)


class ExpandShapeOp(
    _Pure,
    name="tensor.expand_shape",
    format=f"$source $reassociation {OUTPUT_SHAPE} {RESHAPE_TYPES}",
):
    """The same elements, with each dimension split into a group."""

    result_name = "expanded"

    source: Operand[TensorType]
    reassociation: Attr[Reassociation] = attr(codec=REASSOCIATION)
    output_shape: Operands[IndexType]
    static_output_shape: Attr[Shape]
    result: Result[TensorType]

    def verify_signature(self) -> None:
        check_groups(self, self.reassociation, self.source.type, self.result.type)
        check_output_shape(self, self.static_output_shape, self.output_shape, self.result.type)


class ReshapeOp(_Pure, name="tensor.reshape", format=f"$source `(` $shape `)` {FUNCTIONAL_TYPES}"):
    """The same elements, with the sizes that another tensor holds."""

    result_name = "reshape"

    source: Operand[AnyTensor]
    shape: Operand[TensorType]
    result: Result[AnyTensor]

    def verify_signature(self) -> None:
        check_reshape(self, self.source.type, self.shape.type, self.result.type)
        counts = {getattr(value.type, "count", None) for value in (self.source, self.result)}
        self.require(len(counts - {None}) <= 1, "must keep the number of elements")


TENSOR = Dialect(
    "tensor",
    ops=ops_in(globals(), "tensor"),
    canonicalize=deferred("dialects.tensor.canonicalize:populate"),
    interpret="dialects.tensor.interpret",
    bufferize="tensor-bufferize",
)
