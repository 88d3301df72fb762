"""How older releases wrote the tensor dialect."""

from itertools import pairwise

from conversion import (
    INDEX,
    SEGMENTS,
    STATIC,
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
    TensorType,
    Type,
    VectorType,
    element_of,
    operand,
    result,
    segment_sizes,
)
from conversion.releases import Editor, OlderForm, Spellings, Use
from dialects.common.directives import SOURCE_TO_RESULT
from dialects.common.releases import IntegerList, apply_later_rules, recode_window
from dialects.common.windows import dropped_dimensions
from dialects.linalg.ops import YieldOp
from dialects.memref.releases.reshapes import Expansion, MappedReshape, skip_idle_reshape
from dialects.tensor import ops as tensor

SPELLINGS = Spellings()

SPELLINGS.introduce(13, "tensor", "insert reshape")
SPELLINGS.introduce(15, "tensor", "parallel_insert_slice")
SPELLINGS.introduce(16, "tensor", "gather scatter")
SPELLINGS.introduce(17, "tensor", "bitcast")
SPELLINGS.introduce(18, "tensor", "concat")

SPELLINGS.move_from_std(
    13,
    "tensor",
    "dim yield cast=tensor_cast extract=extract_element extract_slice=subtensor"
    " insert_slice=subtensor_insert from_elements=tensor_from_elements"
    " generate=dynamic_tensor_from_elements",
)
SPELLINGS.move_from_std(14, "tensor", "rank")

SPELLINGS.rename("tensor.collapse_shape", "linalg.tensor_collapse_shape", 13, since=13)

SPELLINGS.add_attribute(14, "nofold", "tensor.pad")

recode_window(SPELLINGS, "*slice std.subtensor*")
SPELLINGS.recode("linalg.init_tensor", "static_sizes", 15, codec=IntegerList(-1))
SPELLINGS.recode("tensor.pad linalg.pad_tensor", "static_low", 15, codec=IntegerList(-1))
SPELLINGS.recode("tensor.pad linalg.pad_tensor", "static_high", 15, codec=IntegerList(-1))

for windowed in tensor.ExtractSliceOp, tensor.InsertSliceOp, tensor.ParallelInsertSliceOp:
    SPELLINGS.writing(windowed)(apply_later_rules)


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


# fmt: off
@SPELLINGS.form("tensor.expand_shape", 18, 14)
class TensorExpandShapeOp(Expansion, name="tensor.expand_shape"): pass
@SPELLINGS.form("tensor.expand_shape", 13, 13)
class LinalgExpandShapeOp(Expansion, name="linalg.tensor_expand_shape"): pass
@SPELLINGS.form("tensor.collapse_shape tensor.expand_shape", 12)
class TensorReshapeOp(MappedReshape, name="linalg.tensor_reshape"): pass
# fmt: on


@SPELLINGS.writing(tensor.ExpandShapeOp, 18)
def _expand_scalar_to_ones(op: tensor.ExpandShapeOp, editor: Editor) -> None:
    """What came of rank 0 had to have static sizes."""
    wide = op.result.type
    if not op.reassociation and None in wide.shape:
        ones = wide.replace(shape=(1,) * wide.rank)
        expanded = editor.insert(tensor.ExpandShapeOp(op.source, (), (), ones.shape, ones))
        editor.replace(op, tensor.CastOp(expanded.result, wide))


@SPELLINGS.writing(tensor.CollapseShapeOp, 18)
def _collapse_ones_to_scalar(op: tensor.CollapseShapeOp, editor: Editor) -> None:
    """What went to rank 0 had to have static sizes."""
    wide = op.source.type
    if not op.reassociation and None in wide.shape:
        ones = wide.replace(shape=(1,) * wide.rank)
        op.assign_operands((editor.insert(tensor.CastOp(op.source, ones)).result,))


for reshape in tensor.ExpandShapeOp, tensor.CollapseShapeOp:
    SPELLINGS.writing(reshape, 18)(skip_idle_reshape)


@SPELLINGS.writing(tensor.InsertSliceOp, 14, 14)
def _insert_at_full_rank(op: tensor.InsertSliceOp, editor: Editor) -> None:
    """The dimensions that the source lacks had to be the first ones of size 1."""
    part, sizes = op.source.type, op.static_window[1]
    ones = [d for d, size in enumerate(sizes) if size == 1][: len(sizes) - part.rank]
    dropped = dropped_dimensions(sizes, part.shape)
    if dropped and part.shape != tuple(size for d, size in enumerate(sizes) if d not in ones):
        starts = [d for d in range(len(sizes)) if d not in dropped][1:]
        groups = tuple(tuple(range(*ends)) for ends in pairwise([0, *starts, len(sizes)]))
        whole = tensor.ExpandShapeOp(op.source, groups, op.sizes, sizes, part.replace(shape=sizes))
        op.assign_operands((editor.insert(whole).result, *op.operands[1:]))
