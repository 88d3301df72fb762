"""The types of views, given the type of what they view."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from conversion import (
    AnyMemRef,
    DictAttr,
    IntegerAttr,
    MemRefType,
    Shape,
    Size,
    StridedLayout,
    StringAttr,
    Type,
    VectorType,
    add_sizes,
    byte_size,
    compatible_shapes,
    multiply_sizes,
)
from dialects.common.reshapes import Reassociation as Reassociation
from dialects.common.windows import dropped_dimensions

IDENTITIES = (None, StridedLayout((1,), 0))  # the second is the map (d0) -> (d0), too
_remembered = lru_cache(maxsize=1 << 10)


def _strided(type_: MemRefType) -> StridedLayout:
    return type_.strided or StridedLayout.dynamic(type_.rank)


def _view(source: MemRefType, shape: Shape, layout: StridedLayout | None) -> MemRefType:
    return MemRefType(shape, source.element, layout, source.memory_space)


@_remembered
def subview_type(
    source: MemRefType, offsets: Shape, sizes: Shape, strides: Shape, shape: Shape
) -> MemRefType:
    """The type of a window of `source`, reduced in rank to `shape`."""
    layout = _strided(source)
    offset = layout.offset
    for start, stride in zip(offsets, layout.strides, strict=True):
        offset = add_sizes(offset, multiply_sizes(start, stride))
    dropped = dropped_dimensions(sizes, shape) or ()
    steps = enumerate(zip(layout.strides, strides, strict=True))
    kept = tuple(multiply_sizes(outer, inner) for d, (outer, inner) in steps if d not in dropped)
    return _view(source, shape, StridedLayout(kept, offset))


@_remembered
def expanded_type(source: MemRefType, groups: Reassociation, shape: Shape) -> MemRefType:
    """The type of `source` with each dimension split into a group."""
    if source.layout in IDENTITIES:
        return _view(source, shape, None)
    layout = _strided(source)
    strides: list[Size] = [1] * len(shape)
    for group, stride in zip(groups, layout.strides, strict=True):
        for dimension in reversed(group):
            strides[dimension], stride = stride, multiply_sizes(stride, shape[dimension])
    return _view(source, shape, StridedLayout(tuple(strides), layout.offset))


@_remembered
def collapsed_type(
    source: MemRefType, groups: Reassociation, shape: Shape, strict: bool = True
) -> MemRefType | None:
    """The type of `source` with each group merged, or None if a group may have gaps.

    Without `strict`, a group whose strides are unknown is taken to have none.
    """
    if source.layout in IDENTITIES:
        return _view(source, shape, None)
    layout = _strided(source)
    strides: list[Size] = []
    for group in groups:
        wide = [d for d in group if source.shape[d] != 1] or [group[0]]
        is_known = wide[-1] == group[0] or source.shape[wide[-1]] is not None
        strides.append(layout.strides[wide[-1]] if is_known else None)
        for outer, inner in pairwise(wide):
            actual = layout.strides[outer]
            wanted = multiply_sizes(layout.strides[inner], source.shape[inner])
            may_have_gap = strict if None in (actual, wanted) else actual != wanted
            if may_have_gap:
                return None
    return _view(source, shape, StridedLayout(tuple(strides), layout.offset))


def permuted_type(source: MemRefType, permutation: Sequence[int]) -> MemRefType:
    """The type of a view whose dimension `i` is dimension `permutation[i]` of `source`."""
    layout = _strided(source)
    strides = StridedLayout(tuple(layout.strides[d] for d in permutation), layout.offset)
    return _view(source, tuple(source.shape[d] for d in permutation), strides)


def is_gapless(type_: MemRefType) -> bool:
    """Whether the elements certainly follow each other in row-major order, at any offset."""
    if type_.layout is None or type_.strided is None:
        return type_.layout is None
    dense = StridedLayout.contiguous(type_.shape).strides
    steps = zip(type_.shape, type_.strided.strides, dense, strict=True)
    if dense[-1:] != type_.strided.strides[-1:]:
        return False
    return all(size == 1 or (have is not None and have == want) for size, have, want in steps)


def is_safe_cast(source: AnyMemRef, target: AnyMemRef) -> bool:
    """Whether every buffer of type `source` has the layout and memory space that `target` says."""
    if source.memory_space is not target.memory_space or not compatible_shapes(source, target):
        return False
    if not isinstance(target, MemRefType):
        return True
    if not isinstance(source, MemRefType):
        return target.layout is not None and target.strided is StridedLayout.dynamic(target.rank)
    if source.layout is target.layout:
        return True
    have, want = source.strided, target.strided
    if have is None or want is None:
        return False
    # An identity layout's unknown strides are not free: they follow from the sizes.
    is_free = target.layout is not None
    pairs = zip((have.offset, *have.strides), (want.offset, *want.strides), strict=True)
    return all(is_free if wanted is None else given == wanted for given, wanted in pairs)


def joined_type(types: Sequence[AnyMemRef]) -> AnyMemRef:
    """The most exact type that buffers of all these types, of one shape, can be cast to."""
    first = types[0]
    ranked = [type_ for type_ in types if isinstance(type_, MemRefType)]
    if not isinstance(first, MemRefType) or all(type_.layout is first.layout for type_ in ranked):
        return first

    def agreed(*sizes: Size) -> Size:
        return sizes[0] if len(set(sizes)) == 1 else None

    layouts = [_strided(type_) for type_ in ranked]
    strides = tuple(map(agreed, *(layout.strides for layout in layouts)))
    return first.with_layout(StridedLayout(strides, agreed(*(each.offset for each in layouts))))


_ADDRESS_SPACES = (".address_space<", ".memory_space<", ".storage_class<", ".descriptor_type<")


def is_row_major(type_: MemRefType) -> bool:
    """Whether the layout is certainly the identity.

    An attribute of another dialect is read as a memory space, but it may be a layout.
    """
    space = type_.memory_space
    is_builtin = space is None or isinstance(space, IntegerAttr | StringAttr | DictAttr)
    return type_.layout is None and (
        is_builtin or any(word in str(space) for word in _ADDRESS_SPACES)
    )


def element_size(element: Type) -> int:
    """About how many bytes one element takes: a pointer's worth, if that is not known."""
    if isinstance(element, VectorType):
        return (element.count or 1) * element_size(element.element)
    return byte_size(element) or 8
