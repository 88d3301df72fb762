"""The ops that take a vector apart or rearrange it."""

from itertools import accumulate
from operator import mul

from conversion import (
    I64,
    INDEX,
    Attr,
    Elementwise,
    IndexType,
    IntegerType,
    Op,
    Operand,
    OpState,
    OptionalOperand,
    Parser,
    Printer,
    Result,
    SizesCodec,
    Type,
    Value,
    VectorType,
    attr,
    element_of,
    expect,
    operand,
    same_type_as,
)
from conversion.releases import Editor, OlderForm, Spellings, Use
from dialects.arith.ops import CmpIOp, IndexCastOp, SelectOp
from dialects.vector import lanes
from dialects.vector.memory import LoadOp, StoreOp
from dialects.vector.shapes import Axis, axes, vector_of, vector_or_scalar

SPELLINGS = Spellings()


@SPELLINGS.form("vector.extract", 17)
class ExtractOp(
    OlderForm,
    name="vector.extract",
    format="$source `` $position attr-dict `:` custom<type>($source, $result)",
):
    """Its position was static, and its result's type went without saying."""

    source: Operand[VectorType]
    position: Attr[tuple[int, ...]] = attr(key="static_position")
    result: Result[Type]

    @classmethod
    def downgrade(cls, op: lanes.ExtractOp, editor: Editor) -> Op | None:
        return op if op.static_position else None

    @classmethod
    def parse_type(cls, parser: Parser, state: OpState) -> None:
        source = parser.type_of(VectorType)
        rest = axes(source)[len(state.attribute("position")) :]
        part = vector_or_scalar(rest, source.element)
        state.types |= {"source": [source], "result": [part]}

    def print_type(self, printer: Printer) -> str:
        return f" {printer.type(self.source.type)}"


@SPELLINGS.form("vector.insert", 17, use=Use.LOOKALIKE)
class InsertOp(lanes.InsertOp, OlderForm, name="vector.insert"):
    """Its position was static."""

    def fits(self) -> bool:
        return bool(self.static_position) and not self.dynamic_position


_Position = IntegerType | IndexType
_POSITION = "`[` ($position^ `:` type($position))? `]` attr-dict `:` type($vector)"


def _indices(position: Value[_Position] | None, editor: Editor) -> list[Value[IndexType]]:
    if position is None:
        return []
    index = position if position.type is INDEX else editor.implied(IndexCastOp(position, INDEX))
    return [expect(index, IndexType)]


def _is_one_lane(op: lanes.ExtractOp | lanes.InsertOp, vector: VectorType) -> bool:
    return vector.rank <= 1 and op.static_position == (None,) * vector.rank


def _position(op: lanes.ExtractOp | lanes.InsertOp, editor: Editor) -> list[Value]:
    """The operand that gives the lane: an integer if it was read as one, and always up to 13."""
    for index in op.dynamic_position:
        if isinstance(index.owner, IndexCastOp) and editor.is_implied(index.owner):
            return [index.owner.input]
        return [editor.insert(IndexCastOp(index, I64)).result if editor.release <= 13 else index]
    return []


@SPELLINGS.form("vector.extract", 21, use=Use.BESIDES)
class ExtractElementOp(OlderForm, name="vector.extractelement", format=f"$vector `` {_POSITION}"):
    """One lane of a vector of rank 0 or 1, at a position of any integer type."""

    vector: Operand[VectorType]
    position: OptionalOperand[_Position]
    result: Result[Type] = same_type_as("vector", element_of)

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        indices = _indices(self.position, editor)
        static = (None,) * len(indices)
        editor.replace(self, lanes.ExtractOp(self.vector, indices, static, self.result.type))

    @classmethod
    def downgrade(cls, op: lanes.ExtractOp, editor: Editor) -> Op | None:
        if not _is_one_lane(op, op.source.type):
            return None
        return cls.create([op.source, *_position(op, editor)], [op.result.type])


@SPELLINGS.form("vector.insert", 21, use=Use.BESIDES)
class InsertElementOp(
    OlderForm, name="vector.insertelement", format=f"$source `,` $vector `` {_POSITION}"
):
    """A vector of rank 0 or 1 with one lane replaced, at a position of any integer type."""

    source: Operand[Type] = operand(like="vector", derive=element_of)
    vector: Operand[VectorType]
    position: OptionalOperand[_Position]
    result: Result[VectorType] = same_type_as("vector")

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        indices = _indices(self.position, editor)
        static = (None,) * len(indices)
        editor.replace(self, lanes.InsertOp(self.source, self.vector, indices, static))

    @classmethod
    def downgrade(cls, op: lanes.InsertOp, editor: Editor) -> Op | None:
        if not _is_one_lane(op, op.dest.type):
            return None
        return cls.create([op.source, op.dest, *_position(op, editor)], [op.result.type])


@SPELLINGS.form("vector.broadcast", 21, 15, Use.BESIDES)
class SplatOp(OlderForm, name="vector.splat", format="$input attr-dict `:` type($result)"):
    """A broadcast of a scalar."""

    input: Operand[Type] = operand(like="result", derive=element_of)
    result: Result[VectorType]


def _avoid_poison(op: Op, editor: Editor) -> None:
    """Up to 19, no position stood for poison. Any lane may take its place."""
    key = "mask" if isinstance(op, lanes.ShuffleOp) else "static_position"
    codec = SizesCodec(dynamic=True)
    valid = [0 if each == lanes.POISON else each for each in codec.decode(op.attributes[key])]
    editor.set_attributes(op, {key: codec.encode(valid)})


for positioned in lanes.ExtractOp, lanes.InsertOp, lanes.ShuffleOp:
    SPELLINGS.writing(positioned, 19)(_avoid_poison)


@SPELLINGS.writing(lanes.ShapeCastOp, 20)
def _cast_through_row(op: lanes.ShapeCastOp, editor: Editor) -> None:
    """A cast to another rank could only merge neighbouring dimensions, or only split them."""
    narrow, wide = sorted((op.source.type, op.result.type), key=lambda vector: vector.rank)
    narrow_ends, wide_ends = (
        {1, *accumulate((axis.size for axis in axes(vector)), mul)} for vector in (narrow, wide)
    )
    if narrow.rank < wide.rank and not narrow_ends <= wide_ends:
        row = vector_of([Axis(max(wide_ends), bool(wide.scalable))], wide.element)
        op.assign_operands((editor.insert(lanes.ShapeCastOp(op.source, row)).result,))


def _has_rank_0(op: Op) -> bool:
    types = (value.type for value in (*op.operands, *op.results))
    return any(isinstance(each, VectorType) and not each.rank for each in types)


for ranked in lanes.ShapeCastOp, lanes.ShuffleOp, lanes.TransposeOp, LoadOp, StoreOp:
    SPELLINGS.refuse(ranked, 15, "vector of rank 0", _has_rank_0)
SPELLINGS.refuse(
    Elementwise,
    15,
    "vector of rank 0",
    lambda op: not isinstance(op, CmpIOp | SelectOp) and _has_rank_0(op),
)
SPELLINGS.refuse(
    lanes.ExtractStridedSliceOp, 16, "scalable slice", lambda op: op.source.type.scalable
)
