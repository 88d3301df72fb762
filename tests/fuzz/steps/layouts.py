"""Steps that change the layout of a memref, or rely on it."""

from dataclasses import replace
from math import prod

from tests.fuzz.functions import here_or_in_callee
from tests.fuzz.scope import ALIGNMENT, Scope
from tests.fuzz.steps.memrefs import copy_into, store_in, window_of
from tests.fuzz.values import Layout, Shaped, commas, place, row_major, static, strided

ELEMENT_BYTES = 4


def _is_contiguous(value):
    return value.layout is not Layout.STRIDED and value.is_known and value.rank


def _with_layout(value, layout):
    """The type of a contiguous `value`, with the text of another layout."""
    return f"{value.as_kind('memref').type[:-1]}, {layout}>"


# Each of these takes a contiguous buffer, and returns a view of it.


def _hidden(scope, source):
    return scope.cast(source, replace(source, layout=Layout.HIDDEN_IDENTITY))


def _revealed(scope, source):
    return scope.cast(source, scope.shape(source.sizes).as_kind("memref"))


def _cast_twice(scope, source):
    """By way of an unranked type, or of a layout that is known in part."""
    partly_known = _with_layout(source, strided([*"?" * (source.rank - 1), 1], "?"))
    between = scope.dice.pick(["memref<*xi32>", partly_known])
    like = replace(source, layout=scope.dice.pick([Layout.IDENTITY, Layout.HIDDEN_IDENTITY]))
    cast = scope.let(f"memref.cast {source.typed} to {between}")
    return scope.define(like, f"memref.cast {cast} : {between} to {like.type}", **source.access)


def _reinterpret(scope, source, like, offset, strides):
    sizes = [scope.size(like, d) if like.dynamic[d] else like.sizes[d] for d in range(like.rank)]
    window = f"offset: [{offset}], sizes: [{commas(sizes)}], strides: [{commas(strides)}]"
    op = f"memref.reinterpret_cast {source} to {window} : {source.type} to {like.type}"
    return scope.define(like, op, **source.access)


def _reshaped(scope, source):
    sizes = scope.dice.pick([source.sizes[::-1], [prod(source.sizes)], [1, prod(source.sizes)]])
    return _reinterpret(scope, source, static(*sizes).as_kind("memref"), 0, row_major(sizes))


def _every_other(scope, source):
    count = prod(source.sizes)
    like = scope.shape([max(count // 2, 1)]).as_kind("memref", layout=Layout.STRIDED)
    offset = scope.hidden(scope.dice.below(min(count, 2)))
    return _reinterpret(scope, source, like, offset, [scope.hidden(2)])


def _promised_aligned(scope, source):
    alignment = ALIGNMENT if source.is_aligned else ELEMENT_BYTES
    op = f"memref.assume_alignment {source}, {alignment} : {source.type}"
    return scope.define(source, op, **source.access)


def _transposed(scope, source):
    source, order = _hidden(scope, source), scope.dice.shuffled(reversed(range(source.rank)))
    like = source.picking(order).as_kind("memref", layout=Layout.STRIDED)
    before, after = (commas(f"d{d}" for d in dimensions) for dimensions in (sorted(order), order))
    op = f"memref.transpose {source} ({before}) -> ({after}) : {source.type} to {like.type}"
    return scope.define(like, op, **source.access)


def _rebuilt(scope, source):
    """From its base buffer, its offset and its strides."""
    base = replace(source.picking([]).as_kind("memref"), name=scope.fresh(), **source.access)
    offset, *numbers = (scope.fresh() for _ in range(1 + 2 * source.rank))
    results = commas([base.type, *["index"] * (1 + 2 * source.rank)])
    op = f"memref.extract_strided_metadata {source.typed} -> {results}"
    scope.open([base, offset, *numbers], op)
    like = source.as_kind("memref", layout=Layout.STRIDED)
    return _reinterpret(scope, base, like, offset, numbers[source.rank :])


# fmt: off
_VIEWS = [
    _hidden, _hidden, _revealed, _cast_twice, _reshaped, _reshaped, _every_other,
    _promised_aligned, _promised_aligned, _transposed, _rebuilt,
]
# fmt: on


def _view_and_write(scope, view):
    for _ in range(scope.dice.between(1, 2)):
        if _is_contiguous(view):
            view = scope.dice.pick(_VIEWS)(scope, view)
    if view.is_writable and not scope.dice.one_in(4):
        scope.dice.pick([store_in, Scope.initialize])(scope, view)
    return [view] * scope.dice.one_in(2)


def _relayout(scope, source):
    source = _hidden(scope, source) if scope.dice.one_in(2) else source
    scope.values += here_or_in_callee(scope, _view_and_write, source)


def _new(scope, sizes=None):
    like = scope.shape(sizes or scope.dice.pick([(4,), (2, 2), (2, 3)]))
    return scope.allocated(replace(like, is_aligned=scope.dice.one_in(2)))


def relayout(scope):
    source = scope.find(_is_contiguous, "memref") or _new(scope)
    _relayout(scope, source)
    if scope.dice.one_in(2):
        scope.show(source)


def copy_into_window(scope):
    """The copy can go if its source may live in the window, where its layout is another."""
    sizes = scope.dice.pick([(4,), (2,), (2, 2)])
    whole = _new(scope, [size + scope.dice.between(0, 4) for size in sizes])
    source = _new(scope, sizes)
    for _ in range(scope.dice.between(0, 2)):
        _relayout(scope, source)
    if scope.dice.one_in(3):
        scope.interlude()
    copy_into(scope, source, window_of(scope, whole, sizes))
    scope.show(whole)


def reach_past_view(scope):
    """Gets a whole buffer back from a view of its first elements."""
    whole = static(4).as_kind("memref")
    head = static(2).as_kind("memref", layout=Layout.HIDDEN_IDENTITY)

    def first_half(inner):
        source = inner.allocated(whole)
        where = place([inner.constant(0)], head.sizes, [inner.constant(1)])
        return [inner.define(head, f"memref.subview {source}{where} : {whole.type} to {head.type}")]

    (view,) = here_or_in_callee(scope, first_half)
    _reinterpret(scope, view, whole, 0, [1])


def view_bytes(scope):
    """Several `memref.view`s of one allocation, which may overlap."""
    likes = [scope.shape().as_kind("memref") for _ in range(scope.dice.between(1, 3))]
    lengths = [prod(like.sizes) for like in likes]
    pool = Shaped((ELEMENT_BYTES * sum(lengths),), (False,), "bytes")
    pool = scope.define_private(pool, f"memref.alloc() : {pool.type}")

    def views(inner, pool):
        made = []
        for position, like in enumerate(likes):
            start = sum(lengths[:position])
            start = inner.dice.below(start + 1) if inner.dice.one_in(3) else start
            where = f"[{inner.hidden(ELEMENT_BYTES * start)}][{inner.dynamic_sizes(like)}]"
            op = f"memref.view {pool}{where} : {pool.type} to {like.type}"
            made.append(inner.initialize(inner.define(like, op)))
        return made

    scope.values += here_or_in_callee(scope, views, pool)


LAYOUTS = {relayout: 10, view_bytes: 6, reach_past_view: 2}
COPIES_INTO_WINDOWS = {copy_into_window: 12}
