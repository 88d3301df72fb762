"""The ops that move vectors to and from memory."""

from conversion import OLDEST_RELEASE, AffineMap, ArrayCodec, BoolCodec
from conversion.releases import Editor, Spellings
from dialects.vector.ops import TransferOp

SPELLINGS = Spellings()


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
