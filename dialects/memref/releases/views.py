"""Views, whose layouts older releases computed differently."""

from conversion import (
    FIRST_RELEASE_WITH_STRIDED,
    OLDEST_RELEASE,
    AffineMap,
    MemRefType,
    Op,
    StridedLayout,
)
from conversion.releases import Editor, Spellings
from dialects.common.releases import apply_later_rules
from dialects.memref import ops as memref
from dialects.memref.releases.reshapes import MemRefExpandShapeOp
from dialects.memref.rules import may_have_same_layout
from dialects.memref.view_types import collapsed_type, expanded_type, permuted_type

SPELLINGS = Spellings()

_Rearrangement = memref.CollapseShapeOp | memref.ExpandShapeOp | memref.TransposeOp


def _note_maps(op: Op, editor: Editor) -> None:
    """Since strided layouts came, a reshape of a buffer with a layout has returned one."""
    layouts = [getattr(value.type, "layout", None) for value in (*op.operands[:1], *op.results)]
    has_map = any(isinstance(layout, AffineMap) for layout in layouts)
    if has_map and not isinstance(layouts[-1], StridedLayout):
        editor.file.spelled_in(OLDEST_RELEASE, FIRST_RELEASE_WITH_STRIDED - 1)


for reshape in memref.CollapseShapeOp, memref.ExpandShapeOp, MemRefExpandShapeOp:
    SPELLINGS.reading(reshape)(_note_maps)


def _exact_type(op: _Rearrangement) -> MemRefType | None:
    source, shape = op.source.type, op.result.type.shape
    if isinstance(op, memref.TransposeOp):
        return permuted_type(source, [d or 0 for d in op.permutation.positions])
    if isinstance(op, memref.ExpandShapeOp):
        return expanded_type(source, op.reassociation, shape)
    return collapsed_type(source, op.reassociation, shape, strict=False)


def _cast_from_exact_type(op: _Rearrangement, editor: Editor) -> None:
    """Later releases want one type as the result, and its users still want the one it had."""
    if editor.file.spelled_until >= FIRST_RELEASE_WITH_STRIDED:
        return
    exact = _exact_type(op)
    if exact is None or not may_have_same_layout(exact, op.result.type):
        raise editor.cannot(op, f"its result would not be a {op.result.type} there")
    if exact is not op.result.type:
        view = editor.insert(op.create(op.operands, [exact], op.attributes))
        editor.replace(op, editor.insert(memref.CastOp(view.result, op.result.type)).results)


SPELLINGS.writing(memref.CollapseShapeOp, since=FIRST_RELEASE_WITH_STRIDED)(_cast_from_exact_type)
SPELLINGS.writing(memref.ExpandShapeOp, since=FIRST_RELEASE_WITH_STRIDED)(_cast_from_exact_type)
SPELLINGS.writing(memref.TransposeOp, since=FIRST_RELEASE_WITH_STRIDED)(_cast_from_exact_type)


for windowed in memref.SubViewOp, memref.ReinterpretCastOp:
    SPELLINGS.writing(windowed)(apply_later_rules)


@SPELLINGS.writing(memref.SubViewOp, 15)
def _forget_offset(op: memref.SubViewOp, editor: Editor) -> None:
    """Those releases took 0 times an unknown stride for unknown."""
    source, exact = op.source.type.strided, op.result.type
    if source and None in source.strides and exact.strided and exact.strided.offset is not None:
        vague = exact.with_layout(StridedLayout(exact.strided.strides, None))
        view = editor.insert(op.create(op.operands, [vague], op.attributes))
        editor.replace(op, editor.insert(memref.CastOp(view.result, exact)).results)
