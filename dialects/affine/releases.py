"""How older releases wrote the affine dialect."""

from conversion import (
    OLDEST_RELEASE,
    SEGMENTS,
    AffineMap,
    ArrayCodec,
    Attr,
    IndexType,
    Op,
    Operand,
    Operands,
    Results,
    SizesCodec,
    attr,
    segment_sizes,
)
from conversion.releases import Editor, OlderForm, Spellings, Use
from dialects.affine import linearize, parallel
from dialects.affine.ops import ForOp
from dialects.arith.releases import as_values
from dialects.common.windows import mix
from dialects.memref.releases.atomics import KINDS_UNTIL_17, NUMBERS_UNTIL_21

SPELLINGS = Spellings()

SPELLINGS.introduce(16, "affine", "delinearize_index")
SPELLINGS.introduce(20, "affine", "linearize_index")


SPELLINGS.recode("affine.for", "lowerBoundMap", 17, was="lower_bound")
SPELLINGS.recode("affine.for", "upperBoundMap", 17, was="upper_bound")
SPELLINGS.recode(
    "affine.parallel", "reductions", 21, codec=ArrayCodec(NUMBERS_UNTIL_21), is_ambiguous=True
)


SPELLINGS.add_properties(18, "affine", "for load store vector_load vector_store prefetch")
SPELLINGS.add_properties(20, "affine", "if")


@SPELLINGS.reading(ForOp)
def _count_operands(op: ForOp, editor: Editor) -> None:
    """Up to 17, only the maps said how many operands each bound has."""
    bounds = [op.attributes.get(key) for key in ("lower_bound", "upper_bound")]
    sizes = [each.dims + each.symbols for each in bounds if isinstance(each, AffineMap)]
    if len(sizes) == 2 and SEGMENTS not in op.attributes:
        editor.file.spelled_in(OLDEST_RELEASE, 17)
        carried = len(op.operands) - sum(sizes)
        editor.set_attributes(op, {SEGMENTS: segment_sizes((*sizes, carried))})


@SPELLINGS.writing(ForOp, 17)
def _leave_operands_uncounted(op: ForOp, editor: Editor) -> None:
    if editor.is_generic:
        editor.set_attributes(op, {SEGMENTS: None})


@SPELLINGS.form("affine.delinearize_index", 19, 16, Use.LOOKALIKE)
class DelinearizeIndexOp(
    OlderForm,
    name="affine.delinearize_index",
    format="$linear_index `into` ` ` `(` $basis `)` attr-dict `:` type($multi_index)",
):
    """It had an operand as the basis of every digit."""

    linear_index: Operand[IndexType]
    basis: Operands[IndexType]
    multi_index: Results[IndexType]

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        unknown = SizesCodec(dynamic=True).encode([None] * len(self.basis))
        editor.become(self, today, static_basis=unknown)

    @classmethod
    def downgrade(cls, op: linearize.DelinearizeIndexOp, editor: Editor) -> Op | None:
        if len(op.static_basis) != len(op.results):
            return None
        basis = as_values(mix(op.static_basis, op.dynamic_basis), editor)
        return cls.create([op.linear_index, *basis], [value.type for value in op.results])


@SPELLINGS.form("affine.parallel", 17, use=Use.LOOKALIKE)
class ParallelOp(parallel.ParallelOp, OlderForm, name="affine.parallel"):
    kinds = KINDS_UNTIL_17

    reductions: Attr[tuple[str, ...]] = attr(codec=ArrayCodec(KINDS_UNTIL_17))


SPELLINGS.refuse(
    parallel.ParallelOp, 13, "bitwise reductions", lambda op: {"ori", "andi"} & {*op.reductions}
)
