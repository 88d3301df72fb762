"""Lanes, reductions and transfers."""

from conversion import (
    INDEX,
    OLDEST_RELEASE,
    AffineMap,
    ArrayCodec,
    Attr,
    Attribute,
    AttributePrinter,
    BoolCodec,
    DialectEnumCodec,
    IndexType,
    IntegerType,
    KeywordCodec,
    Op,
    OpaqueAttr,
    Operand,
    OpState,
    OptionalOperand,
    Parser,
    Printer,
    Result,
    StringAttr,
    Type,
    Value,
    VectorType,
    attr,
    element_of,
    expect,
    operand,
    same_type_as,
)
from conversion.releases.editor import Editor
from conversion.releases.table import OlderForm, Use
from dialects.arith.ops import IndexCastOp
from dialects.releases.table import SPELLINGS
from dialects.vector import arithmetic, lanes
from dialects.vector.ops import TransferOp
from dialects.vector.shapes import axes, vector_or_scalar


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


_KINDS = arithmetic.COMBINING_KINDS.by_word
_WORDS_UNTIL_17 = {word: word for word in _KINDS if not word.endswith("f")}
_WORDS_UNTIL_17 |= {"minf": "minimumf", "maxf": "maximumf"}
"""How each kind of reduction was called, and how it is today."""


class _ShortKinds(DialectEnumCodec):
    """The older words, stored as today's."""

    def __init__(self) -> None:
        KeywordCodec.__init__(
            self, {old: (new, _KINDS[new]) for old, new in _WORDS_UNTIL_17.items()}
        )


class _QuotedKinds(KeywordCodec[str]):
    """The older words in quotes, stored as today's."""

    def __init__(self) -> None:
        super().__init__({old: (new, _KINDS[new]) for old, new in _WORDS_UNTIL_17.items()})

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        return f'"{self.words[attribute]}"'


_STORED_AS_STRINGS = KeywordCodec(
    {old: (new, StringAttr(old)) for old, new in _WORDS_UNTIL_17.items()}
)
_STORED_UNTIL_17 = KeywordCodec(
    {old: (new, OpaqueAttr(f"vector.kind<{old}>")) for old, new in _WORDS_UNTIL_17.items()}
)
recode = SPELLINGS.recode
recode("vector.reduction", "kind", 14, codec=_STORED_AS_STRINGS)
recode("vector.*reduction vector.scan", "kind", 17, codec=_STORED_UNTIL_17)
recode(
    "vector.contract vector.outerproduct", "kind", 17, codec=_STORED_UNTIL_17, in_custom_form=True
)


# fmt: off
@SPELLINGS.form("vector.reduction", 14, use=Use.LOOKALIKE)
class QuotedReductionOp(arithmetic.ReductionOp, OlderForm, name="vector.reduction"):
    kind: Attr[str] = attr(codec=_QuotedKinds())
@SPELLINGS.form("vector.reduction", 17, 15, Use.LOOKALIKE)
class ReductionOp(arithmetic.ReductionOp, OlderForm, name="vector.reduction"):
    kind: Attr[str] = attr(codec=_ShortKinds())
@SPELLINGS.form("vector.multi_reduction", 17, 15, Use.LOOKALIKE)
class MultiDimReductionOp(arithmetic.MultiDimReductionOp, OlderForm, name="vector.multi_reduction"):
    kind: Attr[str] = attr(codec=_ShortKinds())
@SPELLINGS.form("vector.scan", 17, 14, Use.LOOKALIKE)
class ScanOp(arithmetic.ScanOp, OlderForm, name="vector.scan"):
    kind: Attr[str] = attr(codec=_ShortKinds())
# fmt: on


SPELLINGS.introduce(15, "vector", "multi_reduction")


@SPELLINGS.reading(TransferOp)
def _state_bounds(op: TransferOp, editor: Editor) -> None:
    """Up to 19, the generic form could leave out that no dimension is known to be in bounds."""
    order = op.attributes.get("permutation_map")
    if "in_bounds" not in op.attributes and isinstance(order, AffineMap):
        editor.file.spelled_in(OLDEST_RELEASE, 19)
        unknown = ArrayCodec(BoolCodec()).encode([False] * len(order.results))
        editor.set_attributes(op, {"in_bounds": unknown})


@SPELLINGS.writing(TransferOp, 19)
def _leave_bounds_unsaid(op: TransferOp, editor: Editor) -> None:
    if editor.is_generic and not any(op.in_bounds):
        editor.set_attributes(op, {"in_bounds": None})
