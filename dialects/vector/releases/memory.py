"""The ops that move vectors to and from memory."""

from collections.abc import Sequence

from conversion import (
    I1,
    OLDEST_RELEASE,
    AffineMap,
    ArrayCodec,
    BoolCodec,
    TensorType,
    Value,
    VectorType,
)
from conversion.releases import Editor, Spellings, misfit
from dialects.common.checks import check_type
from dialects.common.releases import sorting_order
from dialects.vector import memory
from dialects.vector.lanes import TransposeOp
from dialects.vector.ops import GatherOp, ScatterOp, TransferOp, TransferReadOp, TransferWriteOp
from dialects.vector.shapes import axes, vector_of

SPELLINGS = Spellings()

_Transfer = TransferReadOp | TransferWriteOp
_IN_BOUNDS = ArrayCodec(BoolCodec())
_LAST_RELEASE_WITH_MASK_IN_VECTOR_ORDER = 15


@SPELLINGS.reading(TransferOp)
def _state_bounds(op: TransferOp, editor: Editor) -> None:
    """Up to 19, the generic form could leave out that no dimension is known to be in bounds."""
    order = op.attributes.get("permutation_map")
    if "in_bounds" not in op.attributes and isinstance(order, AffineMap):
        editor.file.spelled_in(OLDEST_RELEASE, 19)
        unknown = _IN_BOUNDS.encode([False] * len(order.results))
        editor.set_attributes(op, {"in_bounds": unknown})


def _dimensions(op: TransferOp) -> list[int]:
    """The dimensions of memory that the vector runs along, in the vector's order."""
    return [d for d in op.permutation_map.positions if d is not None]


def _has_transposed_mask(op: _Transfer) -> bool:
    is_valid = len(op.permutation_map.results) <= op.vector.type.rank
    return op.mask is not None and is_valid and _dimensions(op) != sorted(_dimensions(op))


def _older_mask_type(op: _Transfer) -> VectorType:
    """Up to 15, a mask's dimensions were in the order of the vector's, and not the memory's."""
    pairs = zip(axes(op.vector.type), op.permutation_map.positions, strict=False)
    return vector_of([axis for axis, d in pairs if d is not None], I1)


def _transposed(vector: Value[VectorType], permutation: Sequence[int]) -> TransposeOp:
    source = axes(vector.type)
    transposed = vector_of([source[d] for d in permutation], vector.type.element)
    return TransposeOp(vector, tuple(permutation), transposed)


def _note_older_mask(op: _Transfer, editor: Editor) -> None:
    is_transposed = misfit(op, type(op)) is None and _has_transposed_mask(op)
    if is_transposed and op.operands[-1].type is _older_mask_type(op) is not op.mask_type():
        editor.file.spelled_in(13, _LAST_RELEASE_WITH_MASK_IN_VECTOR_ORDER)


def _read_mask(op: _Transfer, editor: Editor) -> None:
    if op.mask is not None and _has_transposed_mask(op):
        check_type(op, "the mask", op.mask.type, _older_mask_type(op))
        mask = editor.implied(_transposed(op.mask, sorting_order(_dimensions(op))))
        op.assign_operands((*op.operands[:-1], mask))


def _write_mask(op: _Transfer, editor: Editor) -> None:
    if op.mask is None or not _has_transposed_mask(op):
        return
    owner = op.mask.owner
    as_read = owner.source if isinstance(owner, TransposeOp) and editor.is_implied(owner) else None
    if as_read and editor.file.read_as == editor.release:
        op.assign_operands((*op.operands[:-1], as_read))
    elif not as_read and editor.input_may_be_release and _older_mask_type(op) is op.mask_type():
        raise editor.ambiguous(op, "the order of a transposed mask's dimensions")
    else:
        _transpose_in_registers(op, editor)


def _transpose_in_registers(op: _Transfer, editor: Editor) -> None:
    """Makes the transfer follow the memory's order, so that all releases read its mask alike."""
    order, vector = op.permutation_map, op.vector.type
    sorted_lanes = sorting_order([-1 if d is None else d for d in order.positions])
    results = tuple(order.results[lane] for lane in sorted_lanes)
    attributes = op.attributes.updated(
        {
            "permutation_map": AffineMap(order.dims, 0, results),
            "in_bounds": _IN_BOUNDS.encode([op.in_bounds[lane] for lane in sorted_lanes]),
        }
    )
    sorted_lanes += range(len(sorted_lanes), vector.rank)
    if isinstance(op, TransferWriteOp):
        op.attributes = attributes
        op.assign_operands(
            (editor.insert(_transposed(op.vector, sorted_lanes)).result, *op.operands[1:])
        )
    else:
        in_order = vector_of([axes(vector)[lane] for lane in sorted_lanes], vector.element)
        read = editor.insert(op.create(op.operands, [in_order], attributes)).vector
        editor.replace(op, editor.insert(_transposed(read, sorting_order(sorted_lanes))).results)


def _add_transfer_rows(kind: type[_Transfer]) -> None:
    refuse, until = SPELLINGS.refuse, _LAST_RELEASE_WITH_MASK_IN_VECTOR_ORDER
    refuse(kind, 12, "mask", lambda op: op.mask)
    refuse(kind, 13, "transfer of rank 0", lambda op: not op.base.type.rank)
    refuse(kind, 15, "scalable mask", lambda op: op.mask and op.mask.type.scalable)
    refuse(kind, 20, "mask for a read of one element", lambda op: op.mask and not _dimensions(op))
    SPELLINGS.reading(kind)(_note_older_mask)
    SPELLINGS.reinterpreting(kind, until)(_read_mask)
    SPELLINGS.writing(kind, until)(_write_mask)


_add_transfer_rows(TransferReadOp)
_add_transfer_rows(TransferWriteOp)


@SPELLINGS.writing(TransferOp, 19)
def _write_bounds(op: TransferOp, editor: Editor) -> None:
    """A broadcast had to be in bounds. Before 19, that held only if the bounds were stated."""
    if editor.release == 19 or any(op.in_bounds):
        pairs = zip(op.in_bounds, op.permutation_map.positions, strict=True)
        stated = _IN_BOUNDS.encode([is_inside or d is None for is_inside, d in pairs])
        editor.set_attributes(op, {"in_bounds": stated})
    elif editor.is_generic:
        editor.set_attributes(op, {"in_bounds": None})


def _has_many_dimensions(op: GatherOp | ScatterOp | memory.MaskedRead | memory.MaskedWrite) -> bool:
    return op.mask.type.rank > 1


def _takes_tensor(op: GatherOp | ScatterOp) -> bool:
    return isinstance(op.base.type, TensorType)


def _has_gaps(op: memory.LoadOp | memory.StoreOp) -> bool:
    strided = op.base.type.strided
    return strided is None or strided.strides[-1:] not in ((), (1,))


SPELLINGS.refuse(GatherOp, 15, "mask of rank 2 or more", _has_many_dimensions)
SPELLINGS.refuse(ScatterOp, 20, "mask of rank 2 or more", _has_many_dimensions)
SPELLINGS.refuse(memory.MaskedRead, 19, "mask of rank 2 or more", _has_many_dimensions)
SPELLINGS.refuse(memory.MaskedWrite, 19, "mask of rank 2 or more", _has_many_dimensions)
SPELLINGS.refuse(GatherOp, 15, "form for tensors", _takes_tensor)
SPELLINGS.refuse(ScatterOp, 21, "form for tensors", _takes_tensor)
SPELLINGS.refuse(memory.LoadOp, 19, "last stride other than 1", _has_gaps)
SPELLINGS.refuse(memory.StoreOp, 19, "last stride other than 1", _has_gaps)
