"""The older forms of `expand_shape` and `collapse_shape`, which tensors shared with buffers."""

from math import prod

from conversion import (
    INDEX,
    AffineMap,
    Attr,
    IndexType,
    Op,
    Operand,
    Result,
    Shape,
    ShapedType,
    SizesCodec,
    TensorType,
    Value,
    attr,
    expect,
)
from conversion.releases import Editor, OlderForm, Spellings, class_named
from dialects.arith.ops import ConstantOp, DivSIOp
from dialects.common.reshapes import REASSOCIATION, RESHAPE_TYPES, Reassociation, check_groups
from dialects.memref import ops as memref
from dialects.tensor import ops as tensor

SPELLINGS = Spellings()


def size_of(value: Value, dimension: int, editor: Editor) -> Value[IndexType]:
    """The size of a tensor or buffer, from ops that older text implies."""
    index = editor.implied(ConstantOp.of(dimension))
    kind = tensor.DimOp if isinstance(value.type, TensorType) else memref.DimOp
    return expect(editor.implied(kind.create([value, index], [INDEX])), IndexType)


def skip_idle_reshape(op: Op, editor: Editor) -> None:
    """Up to 18, a reshape had to change the rank."""
    source, result = expect(op.operands[0], ShapedType), expect(op.results[0], ShapedType)
    if source.type is result.type:
        editor.replace(op, [source])
    elif source.type.rank == result.type.rank:
        editor.replace(op, class_named(f"{op.dialect}.cast").create([source], [result.type]))


for reshape in memref.ExpandShapeOp, memref.CollapseShapeOp:
    SPELLINGS.writing(reshape, 18)(skip_idle_reshape)


class Expansion(OlderForm, format=f"$source $reassociation {RESHAPE_TYPES}"):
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


class MappedReshape(OlderForm, format=f"$source $maps {RESHAPE_TYPES}"):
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
            editor.become(self, Expansion)
            self.upgrade(editor, class_named(f"{dialect}.expand_shape"))
        else:
            editor.become(self, f"{dialect}.collapse_shape")

    @classmethod
    def downgrade(cls, op: memref.CollapseShapeOp, editor: Editor) -> Op:
        rank = max(op.source.type.rank, op.result.type.rank)
        maps = tuple(AffineMap.projection(rank, group) for group in op.reassociation)
        return cls(op.source, maps, op.result.type)


# fmt: off
@SPELLINGS.form("memref.expand_shape", 18, 13)
class MemRefExpandShapeOp(Expansion, name="memref.expand_shape"): pass
@SPELLINGS.form("memref.collapse_shape memref.expand_shape", 12)
class ReshapeOp(MappedReshape, name="linalg.reshape"): pass
# fmt: on
