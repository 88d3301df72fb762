"""How older releases wrote the arith dialect."""

from collections.abc import Sequence

from conversion import (
    Attr,
    FloatType,
    IndexType,
    Op,
    TensorLike,
    TensorType,
    Value,
    attr,
    element_of,
    expect,
    numbered_keywords,
)
from conversion.releases import Editor, OlderForm, Spellings, class_named
from dialects.arith import ops as arith
from dialects.common.releases import Quoted, read_as_older
from dialects.common.windows import Index

SPELLINGS = Spellings()

SPELLINGS.introduce(14, "arith", "bitcast ceildivui maxsi maxui minsi minui")
SPELLINGS.introduce(16, "arith", "addui_extended index_castui mulsi_extended mului_extended")
SPELLINGS.introduce(18, "arith", "maxnumf minnumf")
SPELLINGS.introduce(21, "arith", "scaling_extf scaling_truncf")

SPELLINGS.move_from_std(
    14,
    "arith",
    "addf addi constant divf fptosi fptoui index_cast mulf muli negf remf sitofp subf subi trunci"
    " uitofp andi=and ori=or xori=xor divsi=divi_signed divui=divi_unsigned"
    " ceildivsi=ceildivi_signed floordivsi=floordivi_signed remsi=remi_signed remui=remi_unsigned"
    " shli=shift_left shrsi=shift_right_signed shrui=shift_right_unsigned extf=fpext"
    " truncf=fptrunc extsi=sexti extui=zexti",
)
SPELLINGS.move_from_std(15, "arith", "select")

SPELLINGS.rename("arith.maximumf", "arith.maxf", 17, since=14)
SPELLINGS.rename("arith.minimumf", "arith.minf", 17, since=14)

SPELLINGS.add_attribute(16, "fastmath", "arith.*")
SPELLINGS.add_attribute(18, "fastmath", "arith.cmpf")
SPELLINGS.add_attribute(19, "fastmath", "arith.extf arith.truncf")
SPELLINGS.add_attribute(18, "overflowFlags", "arith.addi arith.subi arith.muli")
SPELLINGS.add_attribute(19, "overflowFlags", "arith.shli")
SPELLINGS.add_attribute(21, "overflowFlags", "arith.trunci")
SPELLINGS.add_attribute(22, "isExact", "arith.*")
SPELLINGS.add_attribute(19, "roundingmode", "arith.truncf", promise=False)

read_as_older(SPELLINGS, arith.ConstantOp, arith.SCALABLE_SPLAT)
read_as_older(SPELLINGS, arith.CastOp, arith.RANKED_CAST)


def as_values(indices: Sequence[Index], editor: Editor) -> list[Value[IndexType]]:
    """The indices as operands, with a constant for each integer."""
    values = (
        editor.insert(arith.ConstantOp.of(n)).result if isinstance(n, int) else n for n in indices
    )
    return [expect(value, IndexType) for value in values]


@SPELLINGS.form("arith.cmpi", 13)
class CmpIOp(arith.CmpIOp, OlderForm, name="std.cmpi"):
    predicate: Attr[str] = attr(codec=Quoted(numbered_keywords(arith.PREDICATES), 12))


@SPELLINGS.form("arith.cmpf", 13)
class CmpFOp(arith.CmpFOp, OlderForm, name="std.cmpf"):
    predicate: Attr[str] = attr(codec=Quoted(numbered_keywords(arith.FLOAT_PREDICATES), 12))


_INTEGER_PREDICATES = {"maxsi": "sgt", "minsi": "slt", "maxui": "ugt", "minui": "ult"}
EXTREMA = {*_INTEGER_PREDICATES, "maximumf", "minimumf", "maxnumf", "minnumf"}
"""The names of the ops that pick the larger or the smaller operand."""


def compare_and_select(predicate: str, lhs: Value, rhs: Value, editor: Editor) -> Value:
    """`lhs` where the floats compare so, and otherwise `rhs`."""
    wins = editor.insert(arith.CmpFOp(predicate, lhs, rhs)).result
    return editor.insert(arith.SelectOp(wins, lhs, rhs)).result


def combine(kind: str, lhs: Value, rhs: Value, editor: Editor) -> Value:
    """What the binary op `arith.KIND` gives, from ops that every release has and lowers alike."""
    if kind not in EXTREMA:
        plain = class_named(f"arith.{kind}")
        combined = plain.create([lhs, rhs], [lhs.type], plain.declaration.defaults)
        return editor.insert(combined).results[0]
    if kind in _INTEGER_PREDICATES:
        wins = editor.insert(arith.CmpIOp(_INTEGER_PREDICATES[kind], lhs, rhs)).result
        return editor.insert(arith.SelectOp(wins, lhs, rhs)).result
    is_max, skips_nan = kind.startswith("max"), kind.endswith("numf")
    # The first comparison is right unless `rhs` is NaN.
    predicate = ("o" if skips_nan else "u") + ("gt" if is_max else "lt")
    picked = compare_and_select(predicate, lhs, rhs, editor)
    is_nan = editor.insert(arith.CmpFOp("uno", rhs, rhs)).result
    picked = editor.insert(arith.SelectOp(is_nan, lhs if skips_nan else rhs, picked)).result
    if skips_nan:
        return picked
    return compare_and_select("oeq", _sum_of_zeros(lhs, rhs, is_max, editor), picked, editor)


def _sum_of_zeros(lhs: Value, rhs: Value, is_max: bool, editor: Editor) -> Value:
    """The sum, which for two zeros is the larger or the smaller one: no comparison can tell."""
    if is_max:
        return editor.insert(arith.AddFOp(lhs, rhs)).result
    negated = editor.insert(arith.SubFOp(editor.insert(arith.NegFOp(lhs)).result, rhs)).result
    return editor.insert(arith.NegFOp(negated)).result


def _expand_extremum(op: Op, editor: Editor) -> None:
    if (kind := op.name.removeprefix("arith.")) in EXTREMA:
        editor.replace(op, [combine(kind, op.operands[0], op.operands[1], editor)])


for binary in arith.IntegerBinaryOp, arith.FloatBinaryOp:
    SPELLINGS.fallback(binary)(_expand_extremum)


def _casts_tensor_of_floats(op: arith.CastOp) -> bool:
    has_floats = any(isinstance(element_of(v.type), FloatType) for v in (op.input, op.result))
    return has_floats and isinstance(op.result.type, TensorLike)


SPELLINGS.refuse(arith.CastOp, 13, "casts of tensors of floats", _casts_tensor_of_floats)
SPELLINGS.refuse(
    arith.SelectOp,
    16,
    "condition with an encoding",
    lambda op: isinstance(op.condition.type, TensorType) and op.condition.type.encoding is not None,
)
