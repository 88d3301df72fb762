"""How older releases wrote the arith dialect."""

from collections.abc import Sequence

from conversion import Attr, IndexType, Value, attr, expect, numbered_keywords
from conversion.releases import Editor, OlderForm, Spellings
from dialects.arith import ops as arith
from dialects.common.releases import Quoted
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


@SPELLINGS.fallback(arith.IntegerBinaryOp)
def _compare_and_select(op: arith.IntegerBinaryOp, editor: Editor) -> None:
    predicates = {"maxsi": "sgt", "minsi": "slt", "maxui": "ugt", "minui": "ult"}
    if predicate := predicates.get(op.name.removeprefix("arith.")):
        wins = editor.insert(arith.CmpIOp(predicate, op.lhs, op.rhs)).result
        editor.replace(op, arith.SelectOp(wins, op.lhs, op.rhs))


@SPELLINGS.fallback(arith.FloatBinaryOp)
def _compare_floats_and_select(op: arith.FloatBinaryOp, editor: Editor) -> None:
    if isinstance(op, arith.MaximumFOp | arith.MinimumFOp):
        # An unordered predicate picks `lhs` if either is NaN, so a NaN `rhs` needs a second look.
        predicate = "ugt" if isinstance(op, arith.MaximumFOp) else "ult"
        wins = editor.insert(arith.CmpFOp(predicate, op.lhs, op.rhs)).result
        picked = editor.insert(arith.SelectOp(wins, op.lhs, op.rhs)).result
        is_nan = editor.insert(arith.CmpFOp("uno", op.rhs, op.rhs)).result
        editor.replace(op, arith.SelectOp(is_nan, op.rhs, picked))
