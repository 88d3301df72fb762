"""Steps shaped like the layers and loops of real models, which tempt a pass to reuse memory."""

from tests.fuzz.steps.control import branch, loop
from tests.fuzz.steps.linalg import named, transposed
from tests.fuzz.steps.pieces import concatenated, padded
from tests.fuzz.steps.slices import put, rows, take
from tests.fuzz.steps.tensors import combined, inserted
from tests.fuzz.values import static

WIDTHS = [4, 8, 2, 12]
"""Packed buffers are aligned to 16 elements, so their sizes must differ by more than that."""


# Each layer takes a matrix, and returns another.


def _residual(scope, source):
    """Adds a tensor that may be much older."""
    other = scope.dice.pick([value for value in scope.values if _is_like(value, source)])
    return named(scope, scope.dice.pick(["add", "sub"]), [source, other], scope.empty(source))


def _is_like(value, other):
    return value.kind == "tensor" and value.is_defined and value.sizes == other.sizes


def _dense(scope, source):
    """The weights are a constant, which may be transposed."""
    (height, depth), width = source.sizes, scope.dice.pick(WIDTHS)
    if scope.dice.one_in(2):
        stored, target = scope.literal([width, depth]), scope.empty(static(depth, width))
        weights = named(scope, "transpose", [stored], target, "permutation = [1, 0]")
    else:
        weights = scope.literal([depth, width])
    zeros = scope.filled(scope.empty(scope.shape([height, width])))
    return named(scope, "matmul", [source, weights], zeros)


def _pooled(scope, source):
    """Pads, and takes a window of the old size."""
    wider = padded(scope, source, [0, 1], [0, 1])
    return take(scope, wider, *rows(wider, 1, scope.dice.below(3), source.sizes[1]))


def _side_branch(scope, source):
    """Starts a tensor that is not needed until later, so that it could be made then."""
    combined(scope, source)
    return source


_LAYERS = [_residual] * 3 + [_dense] * 2 + [transposed, combined, inserted, _pooled, _side_branch]


def long_chain(scope):
    """Straight-line code with many temporaries, of equal and of different sizes."""
    inner = scope.nested(keep=lambda value: False)
    chain = inner.made(inner.shape([scope.dice.pick(WIDTHS) for _ in range(2)]))
    for _ in range(scope.dice.between(6, 20)):
        chain = scope.dice.pick(_LAYERS)(inner, chain)
    inner.show_unused([])
    scope.values.append(chain)


# Loops


def _updated(scope, source):
    return scope.dice.pick([inserted, combined, _residual])(scope, source)


def pass_on_unchanged(scope):
    """A loop that yields some tensors as it got them, perhaps in each other's place."""
    like = scope.shape()
    initial = [scope.passed_for(like) for _ in range(scope.dice.between(2, 3))]

    def body(inner, first, *others):
        passed = [_updated(inner, first), *others]
        inner.populate(0, 1)
        inner.show_unused(passed)
        return inner.dice.shuffled(passed) if inner.dice.one_in(3) else passed

    loop(scope, initial, [like] * len(initial), body)


def _long_tensor(scope):
    return scope.sized(scope.dice.pick([(4,), (6,), (4, 2), (4, 4)]))


def tiles_in_branches(scope):
    """Each trip gets a tile from one of two arms, and inserts it."""
    whole = _long_tensor(scope)

    def body(inner, carried):
        start = inner.let(f"arith.muli {inner.indices[-1]}, {inner.constant(2)} : index")
        where, tile = rows(whole, 0, start, 2)

        def arm(scope):
            source = scope.dice.pick([carried, carried, whole, None])
            made = take(scope, source, where, tile) if source else scope.made(tile)
            return [made if scope.dice.one_in(3) else _updated(scope, made)]

        return [put(inner, *branch(inner, [tile], arm, arm), carried, where)]

    loop(scope, [whole], [whole], body, trips=whole.sizes[0] // 2)


def _split_and_joined(scope, whole):
    dice, axis = scope.dice, scope.dice.below(whole.rank)
    length = whole.sizes[axis]
    cut = dice.between(1, length - 1)
    spans = [(0, cut), (cut, length - cut)]
    parts = [take(scope, whole, *rows(whole, axis, *span)) for span in spans]
    parts = [part if dice.one_in(3) else _updated(scope, part) for part in parts]
    joined = concatenated(scope, parts[::-1] if dice.one_in(3) else parts, axis)
    return [scope.cast(joined, whole)]


def split_update_concat(scope):
    """Once, or on each trip of a loop, as a cache or a state is updated."""
    whole = _long_tensor(scope)
    if scope.dice.one_in(3):
        _split_and_joined(scope, whole)
    else:
        loop(scope, [whole], [whole], _split_and_joined)


def join_of_three(scope):
    """Thirds of a tensor, some updated or replaced, joined by two concats or by insertions."""
    dice = scope.dice
    whole = scope.cast(scope.sized(sizes := dice.pick([(6,), (6, 2)])), static(*sizes))
    windows = [rows(whole, 0, start, 2) for start in (0, 2, 4)]
    if dice.one_in(2):
        whole = scope.cast(inserted(scope, whole), whole)
        scope.values.remove(whole)
    parts = [
        scope.made(window[1]) if dice.one_in(5) else take(scope, whole, *window)
        for window in windows
    ]
    parts = [part if dice.one_in(3) else _updated(scope, part) for part in parts]
    parts = dice.shuffled(parts) if dice.one_in(5) else parts
    if dice.one_in(2):
        scope.values.remove(inner := concatenated(scope, parts[:2], 0))
        concatenated(scope, [inner, parts[2]], 0)
        return
    joined = scope.define_private(whole, f"tensor.empty() : {whole.type}")
    for part, (where, like) in zip(parts, windows, strict=True):
        scope.values.remove(joined := put(scope, scope.cast(part, like), joined, where))
    scope.values.append(joined)


def partial_tiles(scope):
    """A loop that needs a temporary for each tile. The last tile is the smallest, or the first."""
    whole, tile = scope.cast(scope.sized((6,)), static(6)), "tensor<?xi32>"

    def body(inner, carried):
        start = inner.let(f"arith.muli {inner.indices[-1]}, {inner.constant(4)} : index")
        bound = inner.dice.pick(["4, 6 - i", "4, 6 - i", "2, i + 1"])
        size = inner.let(f"affine.min affine_map<(i) -> ({bound})>({start})")
        window = f"[{start}] [{size}] [1]"
        old = inner.let(f"tensor.extract_slice {carried.name}{window} : {whole.type} to {tile}")
        squares = inner.let(f"arith.muli {old}, {old} : {tile}")
        inner.interlude()
        new = inner.let(f"arith.addi {squares}, {old} : {tile}")
        insertion = f"tensor.insert_slice {new} into {carried.name}{window}"
        return [inner.define(whole, f"{insertion} : {tile} into {whole.type}")]

    loop(scope, [whole], [whole], body, trips=2)


LONG_CHAINS = {long_chain: 15}
MODEL_LOOPS = {
    pass_on_unchanged: 8,
    tiles_in_branches: 8,
    split_update_concat: 8,
    join_of_three: 8,
    partial_tiles: 4,
}
