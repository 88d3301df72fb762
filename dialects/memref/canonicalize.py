"""Folding sizes and casts of buffers, and removing buffers that nothing reads."""

from collections.abc import Sequence

from conversion import (
    MemRefType,
    Op,
    RewritePatternSet,
    Rewriter,
    ShapedType,
    Value,
    constant_int,
    rewrite_pattern,
)
from dialects.arith.ops import ConstantOp
from dialects.common.windowed import Windowed
from dialects.common.windows import Index, dynamic_part, mix, static_part
from dialects.memref import ops
from dialects.memref.view_types import is_safe_cast


def replace_dim(op: Op, dynamic_sizes: Sequence[Value] | None, rewriter: Rewriter) -> None:
    """Replaces a `dim` by a constant, or by one of its source's dynamic sizes, if given."""
    type_, dimension = op.operands[0].type, constant_int(op.operands[1])
    if not isinstance(type_, ShapedType) or dimension is None or not 0 <= dimension < type_.rank:
        return
    if (size := type_.shape[dimension]) is not None:
        rewriter.replace_op(op, ConstantOp.of(size))
    elif dynamic_sizes is not None:
        rewriter.replace_op(op, [dynamic_sizes[type_.shape[:dimension].count(None)]])


def replace_rank(op: Op, rewriter: Rewriter) -> None:
    """Replaces a `rank` by a constant, if its operand has one."""
    if isinstance(type_ := op.operands[0].type, ShapedType):
        rewriter.replace_op(op, ConstantOp.of(type_.rank))


def window_sizes(op: Windowed) -> Sequence[Value] | None:
    """The dynamic sizes of a slice, if they are those that its type leaves open."""
    sizes, type_ = dynamic_part(op.window.sizes), op.results[0].type
    is_exact = isinstance(type_, ShapedType) and type_.shape.count(None) == len(sizes)
    return sizes if is_exact else None


def is_whole(op: Windowed, part: Value, whole: Value) -> bool:
    """Whether the window of `op`, which makes `part` of `whole`, is all of it."""
    if part.type is not whole.type or not isinstance(whole.type, ShapedType):
        return False
    offsets, sizes, strides = op.static_window
    is_dense = all(offset == 0 for offset in offsets) and all(step == 1 for step in strides)
    return is_dense and sizes == whole.type.shape and None not in sizes


def with_constants(type_: ShapedType, dynamic_sizes: Sequence[Value]) -> list[Index]:
    """The sizes of a new tensor or buffer, with an integer for each that is a constant."""

    def known(size: Index) -> Index:
        number = size if isinstance(size, int) else constant_int(size)
        return size if number is None or number < 0 else number

    return [known(size) for size in mix(type_.shape, dynamic_sizes)]


@rewrite_pattern
def fold_memref_dim(op: ops.DimOp, rewriter: Rewriter) -> None:
    maker = op.source.owner
    sizes = window_sizes(maker) if isinstance(maker, ops.SubViewOp) else None
    if isinstance(maker, ops.AllocOp | ops.AllocaOp):
        sizes = maker.dynamic_sizes
    elif isinstance(maker, ops.ViewOp):
        sizes = maker.sizes
    replace_dim(op, sizes, rewriter)


@rewrite_pattern
def fold_memref_rank(op: ops.RankOp, rewriter: Rewriter) -> None:
    replace_rank(op, rewriter)


@rewrite_pattern
def merge_memref_casts(op: ops.CastOp, rewriter: Rewriter) -> None:
    if isinstance(inner := op.source.owner, ops.CastOp):
        source, target = inner.source.type, op.result.type
        if source is target or (isinstance(source, MemRefType) and is_safe_cast(source, target)):
            rewriter.set_operand(op, 0, inner.source)


@rewrite_pattern
def look_through_memref_cast(
    op: ops.LoadOp | ops.StoreOp | ops.CopyOp | ops.DimOp | ops.DeallocOp, rewriter: Rewriter
) -> None:
    """These ops take any ranked buffer, so they need no cast that only forgets."""
    for index, operand in enumerate(op.operands[:2]):
        cast = operand.owner
        is_stored = isinstance(op, ops.StoreOp) and index == 0
        if isinstance(cast, ops.CastOp) and not is_stored:
            source, target = cast.source.type, cast.result.type
            if not isinstance(source, MemRefType) or not isinstance(target, MemRefType):
                continue
            keeps_sizes = not isinstance(op, ops.CopyOp) or source.shape == target.shape
            if keeps_sizes and is_safe_cast(source, target):
                rewriter.set_operand(op, index, cast.source)


@rewrite_pattern
def fold_whole_subview(op: ops.SubViewOp, rewriter: Rewriter) -> None:
    if is_whole(op, op.result, op.source):
        rewriter.replace_op(op, [op.source])


@rewrite_pattern
def erase_self_copy(op: ops.CopyOp, rewriter: Rewriter) -> None:
    if op.source is op.target:
        rewriter.erase_op(op)


@rewrite_pattern
def make_allocation_static(op: ops.AllocOp | ops.AllocaOp, rewriter: Rewriter) -> None:
    type_ = op.result.type
    sizes = with_constants(type_, op.dynamic_sizes)
    if type_.layout is None and static_part(sizes) != type_.shape:
        exact = type_.replace(shape=static_part(sizes))
        kept = [[size] if size in sizes else [] for size in op.operands]
        new = rewriter.insert(op.rebuilt(kept, [exact]))
        rewriter.replace_op(op, ops.CastOp(new.result, type_))


def erase_if_never_read(op: Op, rewriter: Rewriter) -> None:
    """Erases an op that makes a buffer, and its users, if they only write and free it."""
    buffer = op.results[0]

    def only_changes(user: Op) -> bool:
        is_write = isinstance(user, ops.StoreOp | ops.CopyOp) and user.operands[0] is not buffer
        return is_write or isinstance(user, ops.DeallocOp)

    if all(map(only_changes, buffer.users)):
        for dead in [*buffer.users, op]:
            rewriter.erase_op(dead)


@rewrite_pattern
def erase_dead_allocation(op: ops.AllocOp | ops.AllocaOp, rewriter: Rewriter) -> None:
    erase_if_never_read(op, rewriter)


def populate(patterns: RewritePatternSet) -> None:
    """Adds the dialect's canonicalizations."""
    patterns.add(fold_memref_dim, fold_memref_rank, merge_memref_casts, look_through_memref_cast)
    patterns.add(fold_whole_subview, erase_self_copy, erase_dead_allocation, make_allocation_static)
