"""The ops that take a vector apart or rearrange it."""

from conversion import (
    INDEX,
    Attr,
    IndexType,
    IntegerType,
    Op,
    Operand,
    OpState,
    OptionalOperand,
    Parser,
    Printer,
    Result,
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
from dialects.arith.ops import IndexCastOp
from dialects.vector import lanes
from dialects.vector.shapes import axes, vector_or_scalar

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
    """The operand that gives the lane, as an integer if it was read as one."""
    return [
        index.owner.operands[0]
        if isinstance(index.owner, Op) and editor.is_implied(index.owner)
        else index
        for index in op.dynamic_position
    ]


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
