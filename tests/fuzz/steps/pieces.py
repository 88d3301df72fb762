"""Steps that build a tensor from pieces, by pads and concats."""

from dataclasses import replace
from itertools import groupby

from tests.fuzz.scope import Scope
from tests.fuzz.steps.control import branch
from tests.fuzz.steps.slices import put, rows, take
from tests.fuzz.steps.tensors import element_body, extract, inserted
from tests.fuzz.values import AnySize, Shaped, commas, static, types

LONGEST = 8
DESTINATION_LENGTH = 12


def _sum(sizes):
    return sum(sizes) if all(isinstance(size, int) for size in sizes) else AnySize()


def _is_short(value):
    return value.rank and all(not isinstance(n, int) or n <= LONGEST - 2 for n in value.sizes)


def padded(scope, source, low, high):
    sizes = tuple(map(_sum, zip(source.sizes, low, high, strict=True)))
    result = replace(source, name=scope.fresh(), sizes=sizes)
    high = [
        scope.hidden(n) if hidden else n for n, hidden in zip(high, source.dynamic, strict=True)
    ]
    scope.write(f"{result} = tensor.pad {source} low[{commas(low)}] high[{commas(high)}] {{")
    element_body(scope, result)
    scope.write(f"}} : {source.type} to {result.type}")
    scope.values.append(result)
    return result


def pad(scope):
    source = scope.tensor(_is_short)
    padded(scope, source, *([scope.dice.below(2) for _ in source.sizes] for _ in range(2)))


def concatenated(scope, parts, axis):
    sizes, length = parts[0].sizes, _sum([part.sizes[axis] for part in parts])
    hidden = tuple(map(any, zip(*(part.dynamic for part in parts), strict=True)))
    result = Shaped((*sizes[:axis], length, *sizes[axis + 1 :]), hidden)
    op = f"tensor.concat dim({axis}) {commas(parts)} : ({types(parts)}) -> {result.type}"
    return scope.define(result, op, is_defined=all(part.is_defined for part in parts))


def _with_length(value, axis, length):
    return [length if d == axis else size for d, size in enumerate(value.sizes)]


def concat(scope):
    first = scope.tensor(_is_short)
    axis = scope.dice.below(first.rank)
    length = first.sizes[axis] if first.sizes[axis] in (1, 2, 3, 4) else 2
    second = scope.sized(_with_length(first, axis, length))
    concatenated(scope, scope.dice.shuffled([first, second]), axis)


# In a chain, a list of booleans says which positions along the axis are defined.


def _piece(scope, like, axis):
    """A defined tensor, an undefined one, or one with no elements."""
    length, is_defined = scope.dice.pick([(1, True), (2, True), (1, False), (2, False), (0, False)])
    sizes = _with_length(like, axis, length)
    if is_defined:
        return scope.sized(sizes), [True] * length
    piece = scope.empty(scope.shape(sizes))
    if not length:
        scope.values.remove(piece)
    return replace(piece, is_defined=not length), [False] * length


def _concat_link(scope, chain, defined, axis):
    pairs = scope.dice.shuffled([(chain, defined), _piece(scope, chain, axis)])
    return concatenated(scope, [part for part, _ in pairs], axis), pairs[0][1] + pairs[1][1]


def _pad_link(scope, chain, defined, axis):
    before, after = scope.dice.below(2), scope.dice.below(2)
    low, high = ([n if d == axis else 0 for d in range(chain.rank)] for n in (before, after))
    return padded(scope, chain, low, high), [True] * before + defined + [True] * after


def _show_defined(scope, value, defined, axis):
    start = 0
    for is_defined, run in groupby(defined):
        count = len(list(run))
        if is_defined:
            scope.show(take(scope, value, *rows(value, axis, start, count)))
        start += count


def chain_of_pieces(scope):
    """Pads and concats, inserted into a destination that is used before, among and after them."""
    dice = scope.dice
    axis, sizes = dice.pick([(0, [2]), (0, [1]), (0, [2, 2]), (1, [2, 1]), (1, [3, 2])])
    chain, defined = scope.sized(sizes), [True] * sizes[axis]
    whole = scope.sized(_with_length(chain, axis, DESTINATION_LENGTH))

    def disturb():
        use = dice.pick([scope.show, scope.show, lambda value: inserted(scope, value), None])
        if use and dice.one_in(2):
            use(whole)
        elif dice.one_in(3):
            dice.pick([extract, Scope.interlude])(scope)

    for _ in range(dice.between(1, 4)):
        link = dice.pick([_concat_link, _concat_link, _pad_link])
        chain, defined = link(scope, chain, defined, axis)
        disturb()
    start = dice.below(DESTINATION_LENGTH - len(defined) + 1)
    where, part = rows(whole, axis, start, len(defined))
    result = put(scope, scope.cast(chain, part), whole, where, is_defined=all(defined))
    if dice.one_in(3):
        disturb()
    rest = DESTINATION_LENGTH - start - len(defined)
    _show_defined(scope, result, [True] * start + defined + [True] * rest, axis)


def split_and_join(scope):
    """Parts of a tensor are updated and put together again, perhaps in another order."""
    dice = scope.dice
    whole = scope.cast(scope.sized(sizes := dice.pick([(4,), (4, 2), (6,)])), static(*sizes))
    windows = [rows(whole, 0, start, 2) for start in range(0, sizes[0], 2)]
    parts = [take(scope, whole, *window) for window in windows]
    parts = [part if dice.one_in(4) else inserted(scope, part) for part in parts]
    scope.interlude()
    parts = dice.shuffled(parts) if dice.one_in(4) else parts
    if dice.one_in(2):
        concatenated(scope, parts, 0)
        return
    for part, (where, _) in list(zip(parts, windows, strict=True))[dice.below(2) :]:
        whole = put(scope, part, whole, where)
        if dice.one_in(2):
            scope.values.remove(whole)
    scope.show(whole)


def tile_from_branch(scope):
    """Each arm makes a tile, or passes one on, which is then inserted."""
    whole, like = scope.sized((6,)), static(4)

    def arm(inner):
        inner.interlude()
        tile = padded(inner, inner.sized((2,)), [1], [1]) if scope.dice.one_in(2) else None
        return [inner.cast(tile, like) if tile else inner.passed_for(like)]

    (tile,) = branch(scope, [like], arm, arm)
    scope.values.remove(tile)
    put(scope, tile, whole, rows(whole, 0, scope.dice.below(3), 4)[0])


SPLITS = {split_and_join: 12, tile_from_branch: 12}
PIECES = {pad: 2, concat: 2}
CHAINS_OF_PIECES = {chain_of_pieces: 20}
