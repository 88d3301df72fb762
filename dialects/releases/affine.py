"""Affine loops and indices."""

from conversion import (
    OLDEST_RELEASE,
    SEGMENTS,
    AffineMap,
    IndexType,
    Op,
    Operand,
    Operands,
    Results,
    SizesCodec,
    segment_sizes,
)
from conversion.releases.editor import Editor
from conversion.releases.table import OlderForm, Use
from dialects.affine import linearize
from dialects.affine.ops import ForOp
from dialects.common.windows import mix
from dialects.releases.table import SPELLINGS
from dialects.releases.tensor import as_values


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
