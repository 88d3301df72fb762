"""Making and reshaping tensors, and reshaping buffers."""

from collections.abc import Sequence
from math import prod

from conversion import (
    INDEX,
    SEGMENTS,
    STATIC,
    AffineMap,
    Attr,
    Block,
    IndexType,
    Op,
    Operand,
    Operands,
    OptionalOperand,
    Region,
    Result,
    Shape,
    ShapedType,
    SizesCodec,
    TensorType,
    Type,
    Value,
    VectorType,
    attr,
    element_of,
    expect,
    operand,
    result,
    segment_sizes,
)
from conversion.releases.editor import Editor, class_named
from conversion.releases.table import OlderForm, Use
from dialects.arith.ops import ConstantOp, DivSIOp
from dialects.common.directives import SOURCE_TO_RESULT
from dialects.common.reshapes import REASSOCIATION, RESHAPE_TYPES, check_groups
from dialects.common.windows import Index
from dialects.linalg.ops import YieldOp
from dialects.memref import ops as memref
from dialects.memref.view_types import Reassociation
from dialects.releases.table import SPELLINGS
from dialects.tensor import ops as tensor


def size_of(value: Value, dimension: int, editor: Editor) -> Value[IndexType]:
    """The size of a tensor or buffer, from ops that older text implies."""
    index = editor.implied(ConstantOp.of(dimension))
    kind = tensor.DimOp if isinstance(value.type, TensorType) else memref.DimOp
    return expect(editor.implied(kind.create([value, index], [INDEX])), IndexType)


def as_values(indices: Sequence[Index], editor: Editor) -> list[Value[IndexType]]:
    """The indices as operands, with a constant for each integer."""
    values = (editor.insert(ConstantOp.of(n)).result if isinstance(n, int) else n for n in indices)
    return [expect(value, IndexType) for value in values]


@SPELLINGS.form("tensor.empty", 15)
class InitTensorOp(
    OlderForm,
    name="linalg.init_tensor",
    format="mixed($sizes, $static_sizes) attr-dict `:` type($result)",
):
    """It listed the static sizes too."""

    sizes: Operands[IndexType]
    static_sizes: Attr[Shape]
    result: Result[TensorType]

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        self.require(self.static_sizes == self.result.type.shape, "must list its result's sizes")
        editor.become(self, today, static_sizes=None)

    @classmethod
    def downgrade(cls, op: tensor.EmptyOp, editor: Editor) -> Op:
        return cls(op.dynamic_sizes, op.result.type.shape, op.result.type)


@SPELLINGS.form("tensor.pad", 13)
class PadTensorOp(
    tensor.PadOp,
    OlderForm,
    name="linalg.pad_tensor",
    format="$source `low` `` mixed($low, $static_low) `high` `` mixed($high, $static_high)"
    f" (`into` $output^)? $body {SOURCE_TO_RESULT}",
):
    """It ended with `linalg.yield`, and could name a tensor to reuse."""

    output: OptionalOperand[TensorType] = operand(like="result", default=None)

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        _end_with(self, tensor.YieldOp, editor)
        sizes = 1, len(self.low), len(self.high)
        self.assign_operands(self.operands[: sum(sizes)])
        editor.become(self, today, **{SEGMENTS: segment_sizes(sizes)})

    @classmethod
    def downgrade(cls, op: tensor.PadOp, editor: Editor) -> Op:
        _end_with(op, YieldOp, editor)
        editor.set_attributes(op, {SEGMENTS: segment_sizes((1, len(op.low), len(op.high), 0))})
        return op


def _end_with(op: tensor.PadOp, kind: type[Op], editor: Editor) -> None:
    for block in op.body.blocks:
        if isinstance(block.last, YieldOp | tensor.YieldOp):
            editor.become(block.last, kind)


@SPELLINGS.form("tensor.splat vector.broadcast", 14, use=Use.BESIDES)
class SplatOp(OlderForm, name="std.splat", format="$input attr-dict `:` type($result)"):
    """It made vectors as well."""

    input: Operand[Type] = operand(like="result", derive=element_of)
    result: Result[TensorType | VectorType] = result(where=STATIC)

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        is_tensor = isinstance(self.result.type, TensorType)
        editor.become(self, "tensor.splat" if is_tensor else "vector.broadcast")


SPELLINGS.introduce(15, "tensor", "splat")


@SPELLINGS.writing(tensor.SplatOp, 17)
def _static_splat(op: tensor.SplatOp, editor: Editor) -> None:
    if op.dynamic_sizes:
        body = Block([INDEX] * op.result.type.rank, [tensor.YieldOp(op.input)])
        editor.replace(op, tensor.GenerateOp(op.dynamic_sizes, Region(body), op.result.type))


@SPELLINGS.writing(tensor.FromElementsOp, 13)
def _row_of_elements(op: tensor.FromElementsOp, editor: Editor) -> None:
    whole = op.result.type
    if whole.rank != 1:
        row = editor.insert(tensor.FromElementsOp(op.elements, whole.replace(shape=(whole.count,))))
        if whole.rank:
            groups = (tuple(range(whole.rank)),)
            editor.replace(op, tensor.ExpandShapeOp(row.result, groups, (), whole.shape, whole))
        else:
            editor.replace(op, tensor.CollapseShapeOp(row.result, (), whole))


class _Expansion(OlderForm, format=f"$source $reassociation {RESHAPE_TYPES}"):
    """It had no `output_shape`, so each group could have only one dynamic size."""

    source: Operand[ShapedType]
    reassociation: Attr[Reassociation] = attr(codec=REASSOCIATION)
    result: Result[ShapedType]

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        shape, sizes = self.result.type.shape, []
        check_groups(self, self.reassociation, self.source.type, self.result.type)
        self.require(
            _has_plain_groups(self.reassociation, shape), "has two dynamic sizes in a group"
        )
        for dimension, group in enumerate(self.reassociation):
            known = [n for d in group if (n := shape[d]) is not None]
            if len(known) < len(group):
                size: Value = size_of(self.source, dimension, editor)
                if prod(known) > 1:
                    size = editor.implied(DivSIOp(size, editor.implied(ConstantOp.of(prod(known)))))
                sizes.append(size)
        self.assign_operands((self.source, *sizes))
        editor.become(self, today, static_output_shape=SizesCodec(dynamic=True).encode(shape))

    @classmethod
    def downgrade(
        cls, op: memref.ExpandShapeOp | tensor.ExpandShapeOp, editor: Editor
    ) -> Op | None:
        if not _has_plain_groups(op.reassociation, op.result.type.shape):
            return None
        return cls(op.source, op.reassociation, op.result.type)


def _has_plain_groups(groups: Reassociation, shape: Shape) -> bool:
    return all(sum(shape[d] is None for d in group) <= 1 for group in groups)


# fmt: off
@SPELLINGS.form("memref.expand_shape", 18, 13)
class MemRefExpandShapeOp(_Expansion, name="memref.expand_shape"): pass
@SPELLINGS.form("tensor.expand_shape", 18, 14)
class TensorExpandShapeOp(_Expansion, name="tensor.expand_shape"): pass
@SPELLINGS.form("tensor.expand_shape", 13, 13)
class LinalgExpandShapeOp(_Expansion, name="linalg.tensor_expand_shape"): pass
# fmt: on


class _Reshape(OlderForm, format=f"$source $maps {RESHAPE_TYPES}"):
    """One op went both ways, and each group was a map."""

    source: Operand[ShapedType]
    maps: Attr[tuple[AffineMap, ...]] = attr(key="reassociation")
    result: Result[ShapedType]

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        self.require(
            all(each.is_projection for each in self.maps), "needs maps that list dimensions"
        )
        groups = tuple(tuple(d or 0 for d in each.positions) for each in self.maps)
        editor.set_attributes(self, {"reassociation": REASSOCIATION.encode(groups)})
        dialect = today.name.partition(".")[0]
        if self.result.type.rank > self.source.type.rank:
            editor.become(self, _Expansion)
            self.upgrade(editor, class_named(f"{dialect}.expand_shape"))
        else:
            editor.become(self, f"{dialect}.collapse_shape")

    @classmethod
    def downgrade(cls, op: memref.CollapseShapeOp, editor: Editor) -> Op:
        rank = max(op.source.type.rank, op.result.type.rank)
        maps = tuple(AffineMap.projection(rank, group) for group in op.reassociation)
        return cls(op.source, maps, op.result.type)


# fmt: off
@SPELLINGS.form("memref.collapse_shape memref.expand_shape", 12)
class ReshapeOp(_Reshape, name="linalg.reshape"): pass
@SPELLINGS.form("tensor.collapse_shape tensor.expand_shape", 12)
class TensorReshapeOp(_Reshape, name="linalg.tensor_reshape"): pass
# fmt: on
