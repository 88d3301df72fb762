"""Transposed views.

Up to 15, the layout and the lowering applied the inverse of the permutation. A swap of two
dimensions is its own inverse, so all releases agree on it.
"""

from conversion import FIRST_RELEASE_WITH_STRIDED, OLDEST_RELEASE, AffineDim, AffineMap, MemRefType
from conversion.releases import Editor, Spellings, misfit
from dialects.common.releases import sorting_order
from dialects.memref.ops import TransposeOp
from dialects.memref.releases.views import cast, retype
from dialects.memref.view_types import permuted_type

SPELLINGS = Spellings()

_INVERTED = object()
"""In `FileInfo.spelled_as`, marks a transpose whose text had the inverse permutation."""


def _positions(order: AffineMap) -> list[int]:
    return [d or 0 for d in order.positions]


def _inverse(order: AffineMap) -> AffineMap:
    return AffineMap.projection(order.dims, sorting_order(_positions(order)))


def _differs_from_inverse(op: TransposeOp) -> bool:
    order = op.permutation
    is_valid = order.is_permutation and order.dims == op.source.type.rank
    return is_valid and _inverse(order) is not order


def _result_type(source: MemRefType, order: AffineMap, release: int) -> MemRefType:
    """The type that the release wanted. Up to 15, it permuted the terms of the source's map."""
    view = permuted_type(source, _positions(order))
    if release >= FIRST_RELEASE_WITH_STRIDED or source.strided is None:
        return view
    layout = source.strided.to_map()
    address = layout.results[0].substitute(
        lambda leaf: order.results[leaf.position] if isinstance(leaf, AffineDim) else leaf
    )
    return view.with_layout(layout.replace(results=(address,)))


def _has_older_type(op: TransposeOp) -> bool:
    return op.result.type is _result_type(op.source.type, op.permutation, 15)


@SPELLINGS.reading(TransposeOp)
def _note_older_layout(op: TransposeOp, editor: Editor) -> None:
    if misfit(op, type(op)) is None and _differs_from_inverse(op) and _has_older_type(op):
        editor.file.spelled_in(OLDEST_RELEASE, 15)


@SPELLINGS.reinterpreting(TransposeOp, 15)
def _read_inverse(op: TransposeOp, editor: Editor) -> None:
    if _differs_from_inverse(op):
        inverse = _inverse(op.permutation)
        shape = permuted_type(op.source.type, _positions(inverse)).shape
        op.require(shape == op.result.type.shape, "permutes its sizes and its strides differently")
        editor.set_attributes(op, {"permutation": inverse})
        editor.file.spelled_as[op.origin] = _INVERTED


@SPELLINGS.writing(TransposeOp, 17)
def _write_transpose(op: TransposeOp, editor: Editor) -> None:
    if not _differs_from_inverse(op):
        wanted = _result_type(op.source.type, op.permutation, editor.release)
        if wanted is not op.result.type:
            retype(op, wanted, editor)
    elif (
        editor.file.spelled_as.get(op.origin) is _INVERTED and editor.release == editor.file.read_as
    ):
        editor.set_attributes(op, {"permutation": _inverse(op.permutation)})
    elif not (editor.release <= 15 and editor.input_may_be_release and _has_older_type(op)):
        _replace_with_swaps(op, editor)


def _replace_with_swaps(op: TransposeOp, editor: Editor) -> None:
    view, rank = op.source, op.source.type.rank
    reached = list(range(rank))
    for at, dimension in enumerate(_positions(op.permutation)):
        if (other := reached.index(dimension)) != at:
            swap = list(range(rank))
            swap[at], swap[other] = other, at
            reached = [reached[each] for each in swap]
            order = AffineMap.projection(rank, swap)
            view = editor.insert(
                TransposeOp(view, order, _result_type(view.type, order, editor.release))
            ).result
    editor.replace(op, [cast(view, op.result.type, editor)])
