"""Views, whose layouts older releases computed differently."""

from conversion import (
    FIRST_RELEASE_WITH_STRIDED,
    OLDEST_RELEASE,
    AffineMap,
    MemRefType,
    Op,
    StridedLayout,
    Type,
    Value,
)
from conversion.releases import Editor, Spellings, misfit
from dialects.common.releases import apply_later_rules
from dialects.memref import ops as memref
from dialects.memref.releases.reshapes import MemRefExpandShapeOp
from dialects.memref.rules import may_have_same_layout
from dialects.memref.view_types import (
    collapsed_type,
    expanded_type,
    joined_type,
    permuted_type,
    subview_type,
)

SPELLINGS = Spellings()

_Rearrangement = memref.CollapseShapeOp | memref.ExpandShapeOp | memref.TransposeOp


def cast(buffer: Value, wanted: Type, editor: Editor) -> Value:
    """The buffer as another type."""
    if buffer.type is wanted:
        return buffer
    return editor.insert(memref.CastOp.create([buffer], [wanted])).result


def retype(op: Op, result: MemRefType, editor: Editor) -> None:
    """Makes a view return the type that the release wants, and casts that for its users."""
    view = editor.insert(op.create(op.operands, [result], op.attributes))
    editor.replace(op, [cast(view.results[0], op.results[0].type, editor)])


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
    """Later releases want exactly the layout that follows from the source's."""
    given, until = op.result.type, editor.file.spelled_until
    if until >= min(editor.release, FIRST_RELEASE_WITH_STRIDED):
        return
    exact = _exact_type(op)
    if exact is None or not may_have_same_layout(exact, given):
        raise editor.cannot(op, f"its result would not be a {given} there")
    has_both_spellings = editor.release >= FIRST_RELEASE_WITH_STRIDED
    if exact is not given and (has_both_spellings or exact.strided is not given.strided):
        retype(op, exact, editor)


SPELLINGS.writing(memref.CollapseShapeOp, since=15)(_cast_from_exact_type)
SPELLINGS.writing(memref.ExpandShapeOp, since=15)(_cast_from_exact_type)
SPELLINGS.writing(memref.TransposeOp, since=FIRST_RELEASE_WITH_STRIDED)(_cast_from_exact_type)


def _with_known_offset(op: memref.SubViewOp) -> MemRefType | None:
    """The result's type with its offset, if it leaves out one that follows from the window."""
    source, given = op.source.type, op.result.type
    window = op.static_window
    if (
        given.strided is None
        or given.strided.offset is not None
        or any(len(part) != source.rank for part in window)
    ):
        return None
    offsets, sizes, strides = window
    exact = subview_type(source, offsets, sizes, strides, sizes).strided
    if exact is None or exact.offset is None:
        return None
    return given.with_layout(StridedLayout(given.strided.strides, exact.offset))


@SPELLINGS.reading(memref.SubViewOp)
def _note_unknown_offset(op: memref.SubViewOp, editor: Editor) -> None:
    """Up to 15, an offset of 0 times an unknown stride was unknown."""
    if misfit(op, type(op)) is None and isinstance(op.result.type.layout, AffineMap):
        source = op.source.type.strided
        if source and None in source.strides and _with_known_offset(op):
            editor.file.spelled_in(OLDEST_RELEASE, FIRST_RELEASE_WITH_STRIDED - 1)


@SPELLINGS.writing(memref.SubViewOp, 15)
def _forget_offset(op: memref.SubViewOp, editor: Editor) -> None:
    source, exact = op.source.type.strided, op.result.type
    if source and None in source.strides and exact.strided and exact.strided.offset is not None:
        retype(op, exact.with_layout(StridedLayout(exact.strided.strides, None)), editor)


@SPELLINGS.writing(memref.SubViewOp, since=FIRST_RELEASE_WITH_STRIDED)
def _state_offset(op: memref.SubViewOp, editor: Editor) -> None:
    if editor.file.spelled_until < editor.release and (exact := _with_known_offset(op)):
        retype(op, exact, editor)


for windowed in memref.SubViewOp, memref.ReinterpretCastOp:
    SPELLINGS.writing(windowed)(apply_later_rules)


@SPELLINGS.writing(memref.ReinterpretCastOp, 13, 13)
def _state_listed_numbers(op: memref.ReinterpretCastOp, editor: Editor) -> None:
    """The result's type had to state each number that the op lists."""
    offsets, sizes, strides = op.static_window
    given, layout = op.result.type, StridedLayout(strides, offsets[0])
    if given.shape != sizes or (given.layout is not None and given.strided is not layout):
        retype(op, given.replace(shape=sizes, layout=layout), editor)


@SPELLINGS.writing(memref.CastOp, 21)
def _forget_unit_strides(op: memref.CastOp, editor: Editor) -> None:
    """Known strides had to agree even in a dimension of size 1."""
    source, result = op.source.type, op.result.type
    if (
        isinstance(source, MemRefType)
        and isinstance(result, MemRefType)
        and source.strided
        and result.strided
    ):
        pairs = list(zip(source.strided.strides, result.strided.strides, strict=True))
        if any(have != want and None not in (have, want) for have, want in pairs):
            op.assign_operands((cast(op.source, joined_type([source, result]), editor),))
