"""The ops that have a combining kind.

Up to 17, `maxf` and `minf` named two things. Among the lanes of a reduction they skipped a NaN, as
`maxnumf` does. With an accumulator, and in the other ops, they gave the NaN, as `maximumf` does.
Up to 13 there were only `max` and `min`, and the element type said the rest.
"""

from collections.abc import Sequence
from math import nan

from conversion import (
    INDEX,
    Attr,
    DenseElementsAttr,
    DialectEnumCodec,
    FloatType,
    IntegerType,
    KeywordCodec,
    Op,
    OpaqueAttr,
    Operand,
    Result,
    StringAttr,
    Type,
    Value,
    VectorType,
    attr,
    element_of,
    expect,
)
from conversion.releases import Editor, OlderForm, Spellings, Use, class_named
from dialects.arith import ops as arith
from dialects.arith.releases import EXTREMA, combine, compare_and_select
from dialects.common.releases import Quoted
from dialects.vector import arithmetic, lanes
from dialects.vector.arithmetic import (
    ContractionOp,
    MultiDimReductionOp,
    OuterProductOp,
    ReductionOp,
)
from dialects.vector.ops import MaskOp
from dialects.vector.shapes import Axis, axes, vector_of

SPELLINGS = Spellings()

_Reduction = ReductionOp | MultiDimReductionOp
_KINDS = arithmetic.COMBINING_KINDS.by_word
_GIVING_NAN = {"maxnumf": "maximumf", "minnumf": "minimumf"}

# Each maps an older word to today's.
_UNCHANGED = {word: word for word in _KINDS if not word.endswith("f")}
_ACROSS_LANES = _UNCHANGED | {"minf": "minnumf", "maxf": "maxnumf"}
_LANE_BY_LANE = _UNCHANGED | {"minf": "minimumf", "maxf": "maximumf"}
_UNTIL_13 = {word: word for word in _UNCHANGED if word not in EXTREMA}
_UNTIL_13 |= {"min": "minsi", "max": "maxsi"}


class _OlderWords(DialectEnumCodec):
    """Older words in the custom form, stored as today's."""

    def __init__(self, words: dict[str, str]) -> None:
        KeywordCodec.__init__(self, {old: (new, _KINDS[new]) for old, new in words.items()})


def _stored(words: dict[str, str]) -> KeywordCodec[str]:
    """Older words, as they were stored."""
    return KeywordCodec(
        {old: (new, OpaqueAttr(f"vector.kind<{old}>")) for old, new in words.items()}
    )


_STRINGS = KeywordCodec({old: (new, StringAttr(old)) for old, new in _ACROSS_LANES.items()})
_PRODUCTS = "vector.contract vector.outerproduct"

SPELLINGS.recode("vector.reduction", "kind", 14, codec=_STRINGS)
SPELLINGS.recode("vector.*reduction", "kind", 17, codec=_stored(_ACROSS_LANES))
SPELLINGS.recode("vector.scan", "kind", 17, codec=_stored(_LANE_BY_LANE))
SPELLINGS.recode(_PRODUCTS, "kind", 17, codec=_stored(_LANE_BY_LANE), in_custom_form=True)
SPELLINGS.recode(_PRODUCTS, "kind", 13, codec=_stored(_UNTIL_13), in_custom_form=True)
SPELLINGS.introduce(15, "vector", "multi_reduction")


# fmt: off
@SPELLINGS.form("vector.reduction", 14, use=Use.LOOKALIKE)
class QuotedReductionOp(ReductionOp, OlderForm, name="vector.reduction"):
    kind: Attr[str] = attr(codec=Quoted(_OlderWords(_ACROSS_LANES), 14))
@SPELLINGS.form("vector.reduction", 17, 15, Use.LOOKALIKE)
class ShortKindReductionOp(ReductionOp, OlderForm, name="vector.reduction"):
    kind: Attr[str] = attr(codec=_OlderWords(_ACROSS_LANES))
@SPELLINGS.form("vector.multi_reduction", 17, 15, Use.LOOKALIKE)
class ShortKindMultiReductionOp(MultiDimReductionOp, OlderForm, name="vector.multi_reduction"):
    kind: Attr[str] = attr(codec=_OlderWords(_ACROSS_LANES))
@SPELLINGS.form("vector.scan", 17, 14, Use.LOOKALIKE)
class ScanOp(arithmetic.ScanOp, OlderForm, name="vector.scan"):
    kind: Attr[str] = attr(codec=_OlderWords(_LANE_BY_LANE))
# fmt: on


def _typed_kind(word: str, element: Type) -> str:
    """What a reduction's `max` or `min` meant for such elements, up to 13."""
    if isinstance(element, FloatType):
        return f"{word}numf"
    is_unsigned = element is INDEX or (
        isinstance(element, IntegerType) and element.signedness == "u"
    )
    return f"{word}ui" if is_unsigned else f"{word}si"


@SPELLINGS.form("vector.reduction", 13, use=Use.AS_READ)
class UntypedReductionOp(
    OlderForm,
    name="vector.reduction",
    format="$kind `,` $vector attr-dict `:` type($vector) `into` type($result)",
):
    """A `max` or a `min`, of any elements."""

    kind: Attr[str]
    vector: Operand[VectorType]
    result: Result[Type]

    def fits(self) -> bool:
        return self.kind in ("max", "min")

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        kind = _KINDS[_typed_kind(self.kind, self.result.type)]
        editor.become(self, today, **today.declaration.defaults, kind=kind)


def _is_masked(op: Op) -> bool:
    return isinstance(op.parent_op, MaskOp)


def _read_accumulator(op: _Reduction, editor: Editor) -> None:
    """Combines the accumulator in an op of its own, where its NaN is not skipped."""
    if op.kind in _GIVING_NAN and op.acc is not None and not _is_masked(op):
        op.verify_signature()
        acc, operands = op.acc, [op.operands[0]]
        if isinstance(op, MultiDimReductionOp):
            operands.append(editor.implied(_nan(acc.type)))
        reduced = editor.insert(op.create(operands, [acc.type], op.attributes)).result
        combining = class_named(f"arith.{_GIVING_NAN[op.kind]}")
        combined = combining.create([reduced, acc], [acc.type], combining.declaration.defaults)
        editor.replace(op, [editor.implied(combined)])


def _nan(type_: Type) -> arith.ConstantOp:
    if isinstance(type_, VectorType):
        return arith.ConstantOp(DenseElementsAttr.of(type_, [nan]))
    return arith.ConstantOp.of(nan, type_)


SPELLINGS.reinterpreting(ReductionOp, 17, 15)(_read_accumulator)
SPELLINGS.reinterpreting(MultiDimReductionOp, 17, 15)(_read_accumulator)


def _restore_accumulator(op: _Reduction, editor: Editor) -> bool:
    """Undoes `_read_accumulator`, if that made the op."""
    user, *others = op.result.users or [op]
    is_split = isinstance(user, arith.MaximumFOp | arith.MinimumFOp) and editor.is_implied(user)
    if others or not is_split or user.operands[0] is not op.result or editor.release < 15:
        return False
    op.block.remove(op)  # the accumulator may be defined later, once two reductions were merged
    editor.before(user).insert(op)
    op.assign_operands((op.operands[0], user.operands[1]))
    editor.replace(user, op.results)
    return True


def _combine(op: _Reduction | OuterProductOp, lhs: Value, rhs: Value, editor: Editor) -> Value:
    """Two values, combined as the op's kind says."""
    element = element_of(lhs.type)
    if _is_masked(op) or (isinstance(element, IntegerType) and element.signedness):
        raise editor.cannot(op, f"it had no '{op.kind}' then")
    suffix = "" if op.kind in EXTREMA else "f" if isinstance(element, FloatType) else "i"
    return combine(op.kind + suffix, lhs, rhs, editor)


def _reduce_by_halves(op: _Reduction, dimensions: Sequence[int], editor: Editor) -> None:
    """Replaces a maximum or a minimum. Neither minds that the halves of an odd size overlap."""
    rest, wanted = expect(op.operands[0], VectorType), op.result.type
    if set(rest.type.scalable) & set(dimensions):
        raise editor.cannot(op, f"it had no '{op.kind}' of a scalable vector then")
    for dimension in dimensions:
        while (size := axes(rest.type)[dimension].size) > 1:
            half = (size + 1) // 2
            low, high = (_slice(rest, dimension, at, half, editor) for at in (0, size - half))
            rest = expect(_combine(op, low, high, editor), VectorType)
    reduced: Value = rest
    if not isinstance(wanted, VectorType):
        reduced = editor.insert(lanes.ExtractOp(rest, (), (0,) * rest.type.rank, wanted)).result
    elif wanted is not rest.type:
        reduced = editor.insert(lanes.ShapeCastOp(rest, wanted)).result
    editor.replace(op, [reduced if op.acc is None else _combine(op, reduced, op.acc, editor)])


def _slice(
    vector: Value[VectorType], dimension: int, start: int, size: int, editor: Editor
) -> Value:
    whole = axes(vector.type)
    sizes = (*(axis.size for axis in whole[:dimension]), size)
    part = vector_of([*whole[:dimension], Axis(size), *whole[dimension + 1 :]], vector.type.element)
    offsets, strides = (0,) * dimension + (start,), (1,) * len(sizes)
    return editor.insert(lanes.ExtractStridedSliceOp(vector, offsets, sizes, strides, part)).result


def _split_accumulator(op: ReductionOp | OuterProductOp, editor: Editor) -> None:
    *operands, acc = op.operands
    attributes = op.attributes if isinstance(op, ReductionOp) else op.declaration.defaults
    alone = editor.insert(op.create(operands, [acc.type], attributes)).result
    editor.replace(op, [_combine(op, alone, acc, editor)])


@SPELLINGS.writing(ReductionOp, 17)
def _write_reduction(op: ReductionOp, editor: Editor) -> None:
    if _restore_accumulator(op, editor):
        return
    release, vector, word = editor.release, op.vector.type, op.kind[:3]
    is_untyped = release <= 13 and op.kind in EXTREMA
    is_lacking = op.kind in _GIVING_NAN.values() or (
        is_untyped and op.kind != _typed_kind(word, vector.element)
    )
    if release <= 14:
        takes_accumulator = op.kind in ("add", "mul") and isinstance(vector.element, FloatType)
    else:
        takes_accumulator = op.kind not in _GIVING_NAN or _is_masked(op)
    if is_lacking or (release <= 15 and not vector.rank):
        _reduce_by_halves(op, range(vector.rank), editor)
    elif op.acc is not None and not takes_accumulator:
        _split_accumulator(op, editor)
    elif is_untyped:
        editor.become(op, UntypedReductionOp, kind=StringAttr(word), fastmath=None)


@SPELLINGS.writing(MultiDimReductionOp, 17)
def _write_multi_reduction(op: MultiDimReductionOp, editor: Editor) -> None:
    """What its `maxf` made of a NaN depended on the lowering, so only one that was read stays."""
    if _restore_accumulator(op, editor) or (op.kind in _GIVING_NAN and _is_masked(op)):
        return
    if op.kind in EXTREMA and (op.kind.endswith("f") or editor.release <= 14):
        _reduce_by_halves(op, op.reduction_dims, editor)


@SPELLINGS.reinterpreting(OuterProductOp, 13)
def _read_untyped_product(op: OuterProductOp, editor: Editor) -> None:
    """On floats, `max` and `min` kept the accumulator unless the product compared better."""
    if op.kind in ("maxsi", "minsi") and isinstance(op.lhs.type.element, FloatType):
        product: Value = editor.insert(OuterProductOp(op.lhs, op.rhs, op.result.type)).result
        if op.acc is not None:
            predicate = "ogt" if op.kind == "maxsi" else "ole"
            product = compare_and_select(predicate, product, op.acc, editor)
        editor.replace(op, [product])


@SPELLINGS.reinterpreting(ContractionOp, 13)
def _refuse_untyped_contraction(op: ContractionOp, editor: Editor) -> None:
    is_untyped = op.kind in ("maxsi", "minsi") and isinstance(op.lhs.type.element, FloatType)
    op.require(not is_untyped, "takes the 'max' or 'min' of floats, which no later kind means")


@SPELLINGS.writing(OuterProductOp, 17)
def _write_outer_product(op: OuterProductOp, editor: Editor) -> None:
    if op.kind not in (_UNTIL_13 if editor.release <= 13 else _LANE_BY_LANE).values():
        if op.acc is None:
            editor.set_attributes(op, op.declaration.defaults)
        else:
            _split_accumulator(op, editor)


SPELLINGS.refuse(
    ContractionOp,
    16,
    "scalable contraction",
    lambda op: op.lhs.type.scalable or op.rhs.type.scalable,
)
