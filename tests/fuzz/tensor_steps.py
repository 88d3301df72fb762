"""Steps that make, read, write and view tensors."""

from dataclasses import replace
from math import prod

from tests.fuzz.values import AnySize, Shaped, commas, operands, static

LONGEST = 8


def make(scope):
    scope.made(scope.shape())


def from_elements(scope):
    like = static(*scope.dice.pick([(2,), (4,), (2, 2), ()]))
    elements = commas(scope.scalar() for _ in range(prod(like.sizes)))
    scope.define(like, f"tensor.from_elements {elements} : {like.type}")


def splat(scope):
    like = static(*scope.shape().sizes)
    scope.define(like, f"tensor.splat {scope.scalar()} : {like.type}")


def _element_body(scope, like):
    """The region of an op that computes each element from its position."""
    inner = scope.nested(is_parallel=True)
    position = [scope.fresh() for _ in like.sizes]
    scope.write(f"^bb0({commas(f'{index}: index' for index in position)}):")
    inner.indices += position
    if scope.dice.one_in(4):
        insert(inner)
    scope.write(f"tensor.yield {extract(inner) if scope.dice.one_in(2) else inner.scalar()} : i32")


def generate(scope):
    result = scope.named(scope.shape(scope.dice.pick([(4,), (2,), (2, 2)])))
    scope.write(f"{result} = tensor.generate {scope.dynamic_sizes(result)} {{")
    _element_body(scope, result)
    scope.write(f"}} : {result.type}")
    scope.values.append(result)


def duplicate(scope):
    source = scope.tensor()
    scope.define(source, f"bufferization.alloc_tensor() copy({source}) : {source.type}")


def materialize(scope):
    source = scope.tensor()
    target = scope.cast(scope.destination(source.sizes), source)
    op = f"bufferization.materialize_in_destination {source} in {target}"
    scope.define(target, f"{op} : ({source.type}, {target.type}) -> {target.type}")


def extract(scope):
    source = scope.tensor()
    scope.scalars.append(scope.let(f"tensor.extract {scope.element(source)} : {source.type}"))
    return scope.scalars[-1]


def insert(scope):
    _inserted(scope, scope.tensor())


def _inserted(scope, target):
    return scope.define(
        target, f"tensor.insert {scope.scalar()} into {scope.element(target)} : {target.type}"
    )


def write_vector(scope):
    """The vector may reach past the end."""
    target, vector = scope.tensor(lambda value: value.rank), "vector<2xi32>"
    lanes = scope.let(f"vector.broadcast {scope.scalar()} : i32 to {vector}")
    write = f"vector.transfer_write {lanes}, {scope.element(target)} : {vector}, {target.type}"
    scope.define(target, write)


def show(scope):
    scope.show(scope.tensor())


def select(scope):
    a = scope.tensor()
    b = scope.passed_for(a)
    scope.define(a.renewed(), f"arith.select {scope.condition()}, {a}, {b} : {a.type}")


def elementwise(scope):
    a = scope.tensor()
    b = scope.cast(scope.sized(a.sizes), a)
    scope.define(a, f"arith.{scope.dice.pick(['addi', 'subi', 'xori'])} {a}, {b} : {a.type}")


def change_width(scope):
    """Buffers with other element sizes, for whatever reuses or packs memory."""
    source = scope.tensor()
    there, back, element = scope.dice.pick([("extsi", "trunci", "i64"), ("trunci", "extsi", "i8")])
    other = source.type.replace("i32", element)
    changed = scope.let(f"arith.{there} {source.typed} to {other}")
    scope.define(source, f"arith.{back} {changed} : {other} to {source.type}")


# Windows


def window(scope, whole, part=None):
    """As in `[0, %i] [2, 1] [1, 1]`, and the tensor that fits it, which may be given."""
    dice, offsets, sizes, strides, taken = scope.dice, [], [], [], []
    for dimension, size in enumerate(whole.sizes):
        room = size if isinstance(size, int) else 1
        length = part.sizes[dimension] if part else min(dice.pick([2, room, 1, 3]), room)
        stride = 2 if 2 * length - 1 <= room and dice.one_in(4) else 1
        starts = room - (length - 1) * stride
        offsets.append(scope.index(starts) if dice.one_in(4) else dice.below(starts))
        is_dynamic = part.dynamic[dimension] if part else dice.one_in(6)
        sizes.append(scope.hidden(length) if is_dynamic else length)
        strides.append(stride)
        taken.append(length)
    text = " ".join(f"[{commas(numbers)}]" for numbers in (offsets, sizes, strides))
    part = part or Shaped(tuple(taken), tuple(isinstance(size, str) for size in sizes))
    return text, part


def _slice(scope, whole):
    place, part = window(scope, whole)
    if scope.dice.one_in(2):
        part = part.picking([d for d in range(part.rank) if part.sizes[d] > 1 or part.dynamic[d]])
    op = f"tensor.extract_slice {whole}{place} : {whole.type} to {part.type}"
    return place, scope.define(part, op, is_defined=whole.is_defined)


def _put(scope, part, whole, place, **facts):
    op = f"tensor.insert_slice {part} into {whole}{place} : {part.type} into {whole.type}"
    return scope.define(whole, op, **facts)


def extract_slice(scope):
    _slice(scope, scope.find(lambda value: value.rank, is_defined=False) or scope.made(static(4)))


def insert_slice(scope):
    whole = scope.tensor(lambda value: value.rank and value.is_known)

    def fits(value):
        sizes = zip(value.sizes, whole.sizes, strict=False)
        return value.is_known and value.rank == whole.rank and all(a <= b for a, b in sizes)

    part = (
        scope.tensor(fits)
        if scope.dice.one_in(2)
        else scope.sized([min(n, 2) for n in whole.sizes])
    )
    _put(scope, part, whole, window(scope, whole, part)[0])


def update_slice(scope):
    """What tiling makes, but anything may happen before the slice goes back."""
    whole = scope.tensor(lambda value: value.rank)
    place, part = _slice(scope, whole)
    scope.dice.pick([insert, fill, generic])(scope)
    scope.populate(0, scope.dice.one_in(3))
    target = scope.sized(whole.sizes) if scope.dice.one_in(4) else whole
    _put(scope, scope.cast(scope.sized(part.sizes), part), target, place)


def assemble(scope):
    """Writes an empty tensor in two halves."""
    halves = [scope.sized([2]), scope.sized([2])]
    whole = scope.destination([4])
    for step, (start, half) in enumerate(zip(scope.dice.shuffled([0, 2]), halves, strict=True)):
        half = scope.cast(half, static(2))
        whole = _put(scope, half, whole, f"[{start}] [2] [1]", is_defined=whole.is_defined or step)


def update_slices(scope):
    """Takes several slices, which may overlap, before it puts any back."""
    whole = scope.tensor(lambda value: value.rank and value.is_known)
    updates = []
    for place, part in [_slice(scope, whole), _slice(scope, whole)]:
        if not scope.dice.one_in(4):
            part = _inserted(scope, part)
        updates.append((place, part))
    for place, part in scope.dice.shuffled(updates):
        whole = _put(scope, part, whole, place)


def _longer(size, more):
    return size + more if isinstance(size, int) else AnySize()


def _is_short(value):
    return value.rank and all(not isinstance(n, int) or n <= LONGEST - 2 for n in value.sizes)


def pad(scope):
    source, dice = scope.tensor(_is_short), scope.dice
    low, high = ([dice.below(2) for _ in source.sizes] for _ in "lh")
    sizes = tuple(_longer(n, a + b) for n, a, b in zip(source.sizes, low, high, strict=True))
    result = scope.named(replace(source, sizes=sizes))
    high = [
        scope.hidden(n) if hidden else n for n, hidden in zip(high, source.dynamic, strict=True)
    ]
    scope.write(f"{result} = tensor.pad {source} low[{commas(low)}] high[{commas(high)}] {{")
    _element_body(scope, result)
    scope.write(f"}} : {source.type} to {result.type}")
    scope.values.append(result)


def concat(scope):
    first = scope.tensor(_is_short)
    axis = scope.dice.below(first.rank)
    before, size, after = first.sizes[:axis], first.sizes[axis], first.sizes[axis + 1 :]
    more = size if size in (1, 2, 3, 4) else 2
    parts = scope.dice.shuffled([first, scope.sized([*before, more, *after])])
    hidden = tuple(a or b for a, b in zip(*(part.dynamic for part in parts), strict=True))
    result = Shaped((*before, _longer(size, more), *after), hidden)
    signature = f"({commas(part.type for part in parts)}) -> {result.type}"
    scope.define(result, f"tensor.concat dim({axis}) {commas(parts)} : {signature}")


# Changes of shape


def _groups(rank, joined):
    """The reassociation in which dimension `joined` and the next are one."""
    rest = [[d] for d in range(rank)]
    return [*rest[:joined], [joined, joined + 1], *rest[joined + 2 :]]


def collapse(scope):
    source = scope.tensor(
        lambda value: value.rank > 1 and value.is_known and prod(value.sizes) <= 32
    )
    groups = _groups(source.rank, scope.dice.below(source.rank - 1))
    result = Shaped(
        tuple(prod(source.sizes[d] for d in group) for group in groups),
        tuple(any(source.dynamic[d] for d in group) for group in groups),
    )
    scope.define(
        result, f"tensor.collapse_shape {source} {groups} : {source.type} into {result.type}"
    )


def expand(scope):
    source = scope.tensor(lambda value: value.rank in (1, 2) and value.is_known)
    axis = scope.dice.below(source.rank)
    inner = 1 if source.sizes[axis] % 2 else 2
    result = Shaped(
        (*source.sizes[:axis], source.sizes[axis] // inner, inner, *source.sizes[axis + 1 :]),
        (*source.dynamic[: axis + 1], False, *source.dynamic[axis + 1 :]),
    )
    pairs = zip(result.sizes, result.dynamic, strict=True)
    shape = commas(scope.hidden(size) if hidden else size for size, hidden in pairs)
    op = f"tensor.expand_shape {source} {_groups(result.rank, axis)} output_shape [{shape}]"
    scope.define(result, f"{op} : {source.type} into {result.type}")


def reshape(scope):
    source = scope.tensor(lambda value: value.rank and value.is_known and prod(value.sizes) <= 32)
    result = scope.shape(scope.dice.pick([source.sizes[::-1], [prod(source.sizes)]]))
    shape_type = f"tensor<{result.rank}xindex>"
    shape = scope.let(
        f"tensor.from_elements {commas(map(scope.constant, result.sizes))} : {shape_type}"
    )
    signature = f"({source.type}, {shape_type}) -> {result.type}"
    scope.define(result, f"tensor.reshape {source}({shape}) : {signature}")


def cast(scope):
    source = scope.tensor()
    if scope.dice.one_in(3):
        unranked = scope.let(f"tensor.cast {source.typed} to tensor<*xi32>")
        scope.define(source, f"tensor.cast {unranked} : tensor<*xi32> to {source.type}")
    else:
        scope.cast(source, replace(source, dynamic=(True,) * source.rank))


# Linalg


def fill(scope):
    scope.filled(scope.destination(scope.tensor().sizes))


def _named(scope, name, inputs, output, suffix=""):
    op = f"linalg.{name} ins({operands(inputs)}) outs({output.typed})"
    scope.define(output, f"{op} {suffix or f'-> {output.type}'}")


def named_elementwise(scope):
    first = scope.tensor()
    name, more = scope.dice.pick([("add", 1), ("copy", 0), ("mul", 1)])
    inputs = [first, *(scope.sized(first.sizes) for _ in range(more))]
    _named(scope, name, inputs, scope.destination(first.sizes))


def transpose(scope):
    source = scope.tensor(lambda value: value.rank > 1)
    order = scope.dice.shuffled(reversed(range(source.rank)))
    like = source.picking(order)
    output = scope.cast(scope.destination(like.sizes), like)
    _named(scope, "transpose", [source], output, f"permutation = {order}")


def broadcast(scope):
    source = scope.tensor(lambda value: value.rank < 2, [2])
    axis = scope.dice.below(source.rank + 1)
    like = Shaped(
        (*source.sizes[:axis], scope.dice.pick([2, 4]), *source.sizes[axis:]),
        (*source.dynamic[:axis], False, *source.dynamic[axis:]),
    )
    output = scope.cast(scope.destination(like.sizes), like)
    _named(scope, "broadcast", [source], output, f"dimensions = [{axis}]")


def matmul(scope):
    left = scope.tensor(lambda value: value.rank == 2 and value.is_known)
    (rows, inner), columns = left.sizes, scope.dice.pick([2, 4])
    _named(scope, "matmul", [left, scope.sized([inner, columns])], scope.sized([rows, columns]))


def generic(scope):
    """Inputs may be permuted or broadcast, outputs reduced, and the body may look at any tensor."""
    dice, first = scope.dice, scope.tensor()
    loops = list(range(first.rank))
    kept = loops[:-1] if dice.one_in(5) else loops
    reads_outputs = kept != loops or dice.one_in(3)
    maps = [loops] + [
        dice.pick([loops, loops[::-1], loops[::-1], loops[1:]]) for _ in range(dice.below(2))
    ]
    inputs = [first, *(scope.sized(first.picking(map_).sizes) for map_ in maps[1:])]
    choose = scope.sized if reads_outputs else scope.destination
    outputs = [choose(first.picking(kept).sizes) for _ in range(1 + dice.one_in(5))]
    results = [scope.named(output) for output in outputs]

    def affine_map(map_):
        return (
            f"affine_map<({commas(f'd{d}' for d in loops)}) -> ({commas(f'd{d}' for d in map_)})>"
        )

    indexing = commas(map(affine_map, maps + [kept] * len(outputs)))
    iterators = commas('"parallel"' if loop in kept else '"reduction"' for loop in loops)
    traits = f"{{indexing_maps = [{indexing}], iterator_types = [{iterators}]}}"
    scope.open(
        results, f"linalg.generic {traits} ins({operands(inputs)}) outs({operands(outputs)}) {{"
    )
    elements = [scope.fresh() for _ in inputs + outputs]
    scope.write(f"^bb0({commas(f'{element}: i32' for element in elements)}):")
    terms = elements if reads_outputs else elements[: len(inputs)]
    if dice.one_in(5):
        source = scope.find(lambda value: value.rank) or first
        terms = [*terms, scope.let(f"tensor.extract {scope.element(source)} : {source.type}")]
    totals = [scope.scalar()]
    for term in terms:
        totals.append(scope.let(f"arith.{dice.pick(['addi', 'subi'])} {term}, {totals[-1]} : i32"))
    yielded = totals[::-1][: len(outputs)]
    scope.write(f"linalg.yield {commas(yielded)} : {commas('i32' for _ in yielded)}")
    scope.write(f"}} -> ({commas(result.type for result in results)})")
    scope.values += results


# fmt: off
WEIGHTS = {
    insert: 8, show: 5, fill: 4, generic: 5, update_slice: 5, update_slices: 3, extract_slice: 4,
    extract: 3, make: 2, named_elementwise: 2, transpose: 2, broadcast: 2, select: 2, pad: 2,
    concat: 2, elementwise: 2, collapse: 2, expand: 2, cast: 2, reshape: 1, matmul: 1, assemble: 1,
    from_elements: 1, splat: 1, generate: 1, duplicate: 1, materialize: 1, write_vector: 1,
    insert_slice: 4, change_width: 1,
}
# fmt: on
