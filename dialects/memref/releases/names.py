"""When the memref ops and their attributes came, and what they were called before."""

from conversion import I32, Attr, IntegerCodec, MemRefType, Op, Operand, attr
from conversion.releases import Editor, OlderForm, Spellings, Use
from dialects.common.releases import read_as_older, recode_window
from dialects.memref.hardware import AssumeAlignmentOp
from dialects.memref.ops import ALIGNED_ALLOCATION, AllocaOp, AllocOp

SPELLINGS = Spellings()

SPELLINGS.introduce(13, "memref", "alloca_scope alloca_scope.return copy")
SPELLINGS.introduce(
    16, "memref", "extract_aligned_pointer_as_index extract_strided_metadata realloc"
)
SPELLINGS.introduce(17, "memref", "memory_space_cast")
SPELLINGS.introduce(22, "memref", "distinct_objects")

SPELLINGS.move_from_std(
    13,
    "memref",
    "alloc alloca dealloc dim load prefetch store subview transpose view cast=memref_cast"
    " global=global_memref get_global=get_global_memref reinterpret_cast=memref_reinterpret_cast"
    " reshape=memref_reshape",
)
SPELLINGS.move_from_std(14, "memref", "atomic_yield generic_atomic_rmw rank")

SPELLINGS.move_from_std(13, "memref", "dma_start dma_wait")
SPELLINGS.add_attribute(22, "alignment", "memref.load memref.store")

recode_window(SPELLINGS, "*subview *reinterpret_cast")
read_as_older(SPELLINGS, AllocOp, ALIGNED_ALLOCATION)
read_as_older(SPELLINGS, AllocaOp, ALIGNED_ALLOCATION)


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
