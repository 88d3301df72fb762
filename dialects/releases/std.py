"""Functions, comparisons and atomics."""

from conversion import (
    I32,
    OLDEST_RELEASE,
    ArrayCodec,
    Attr,
    Attribute,
    AttributePrinter,
    IntegerCodec,
    KeywordCodec,
    MemRefType,
    ModuleOp,
    Op,
    Operand,
    StringAttr,
    attr,
    numbered_keywords,
)
from conversion.releases.editor import Editor
from conversion.releases.table import OlderForm, Use
from dialects.affine import parallel
from dialects.arith import ops as arith
from dialects.func.ops import FuncOp
from dialects.memref.hardware import ATOMIC_KINDS, AssumeAlignmentOp, AtomicRMWOp
from dialects.releases.table import SPELLINGS

SPELLINGS.rename("func.func", "builtin.func", 14, 14)
SPELLINGS.rename("memref.dma_start", "std.dma_start", 12)
SPELLINGS.rename("memref.dma_wait", "std.dma_wait", 12)


@SPELLINGS.form("func.func", 14)
class BareFuncOp(FuncOp, OlderForm, name="func"):
    """In 12, visibility was an attribute like any other, and a declaration could be public."""

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        if self.is_declaration and self.sym_visibility is None:
            editor.file.spelled_in(OLDEST_RELEASE, OLDEST_RELEASE)
            editor.set_attributes(self, {"sym_visibility": StringAttr("private")})
        super().upgrade(editor, today)

    @classmethod
    def downgrade(cls, op: FuncOp, editor: Editor) -> Op:
        if editor.release == OLDEST_RELEASE and op.is_declaration:
            editor.set_attributes(op, {"sym_visibility": None})
        return op


@SPELLINGS.form("builtin.module", 12, use=Use.AS_READ)
class ModuleTerminatorOp(OlderForm, name="module_terminator"):
    """What ended a module, and showed in its generic form."""

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        self.require(isinstance(self.parent_op, ModuleOp), "must end a module")
        editor.replace(self, ())


class _Quoted(KeywordCodec[str]):
    """Words that were written in quotes up to some release."""

    def __init__(self, words: KeywordCodec[str], until: int) -> None:
        super().__init__({word: (word, stored) for word, stored in words.by_word.items()})
        self.until = until

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        word = self.words[attribute]
        return f'"{word}"' if printer.release <= self.until else word


@SPELLINGS.form("arith.cmpi", 13)
class CmpIOp(arith.CmpIOp, OlderForm, name="std.cmpi"):
    predicate: Attr[str] = attr(codec=_Quoted(numbered_keywords(arith.PREDICATES), 12))


@SPELLINGS.form("arith.cmpf", 13)
class CmpFOp(arith.CmpFOp, OlderForm, name="std.cmpf"):
    predicate: Attr[str] = attr(codec=_Quoted(numbered_keywords(arith.FLOAT_PREDICATES), 12))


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


_SHORTER = {"maximumf": "maxf", "minimumf": "minf"}
_KINDS_UNTIL_17 = KeywordCodec(
    {
        _SHORTER.get(word, word): (word, stored)
        for word, stored in ATOMIC_KINDS.by_word.items()
        if word not in ("maxnumf", "minnumf", "xori")
    }
)
_NUMBERS_UNTIL_21 = numbered_keywords(
    "addf addi assign maximumf maxs maxu minimumf mins minu mulf muli ori andi maxnumf minnumf"
)
SPELLINGS.recode("*.atomic_rmw", "kind", 21, codec=_NUMBERS_UNTIL_21, is_ambiguous=True)
SPELLINGS.recode(
    "affine.parallel", "reductions", 21, codec=ArrayCodec(_NUMBERS_UNTIL_21), is_ambiguous=True
)


@SPELLINGS.form("memref.atomic_rmw", 17, 14, use=Use.LOOKALIKE)
class ShortKindAtomicRMWOp(AtomicRMWOp, OlderForm, name="memref.atomic_rmw"):
    kind: Attr[str] = attr(codec=_KINDS_UNTIL_17)


@SPELLINGS.form("memref.atomic_rmw", 13)
class StdAtomicRMWOp(ShortKindAtomicRMWOp, name="std.atomic_rmw"):
    kind: Attr[str] = attr(codec=_Quoted(_KINDS_UNTIL_17, 12))


@SPELLINGS.form("affine.parallel", 17, use=Use.LOOKALIKE)
class ParallelOp(parallel.ParallelOp, OlderForm, name="affine.parallel"):
    kinds = _KINDS_UNTIL_17

    reductions: Attr[tuple[str, ...]] = attr(codec=ArrayCodec(_KINDS_UNTIL_17))


@SPELLINGS.form("memref.assume_alignment", 20, 13, use=Use.LOOKALIKE)
class AssumeAlignedOp(
    OlderForm,
    name="memref.assume_alignment",
    format="$memref `,` $alignment attr-dict `:` type($memref)",
):
    """Without a result."""

    memref: Operand[MemRefType]
    alignment: Attr[int] = attr(codec=IntegerCodec(I32))

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        editor.insert(AssumeAlignmentOp(self.memref, self.alignment))
        editor.replace(self, ())

    @classmethod
    def downgrade(cls, op: AssumeAlignmentOp, editor: Editor) -> Op:
        editor.replace_uses(op.result, op.memref)
        op.results = ()
        return op


@SPELLINGS.form("memref.assume_alignment", 12)
class StdAssumeAlignedOp(AssumeAlignedOp, name="std.assume_alignment"):
    pass
