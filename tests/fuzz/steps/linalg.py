"""Steps of the linalg dialect, on tensors."""

from dataclasses import replace

from tests.fuzz.scope import Scope
from tests.fuzz.values import AnySize, Shaped, commas, operands, types


def fill(scope):
    scope.filled(scope.destination(scope.tensor().sizes))


def named(scope, name, inputs, output, suffix=""):
    op = f"linalg.{name} ins({operands(inputs)}) outs({output.typed})"
    return scope.define(output, f"{op} {suffix or f'-> {output.type}'}")


def _output(scope, like):
    return scope.cast(scope.destination(like.sizes), like)


def named_elementwise(scope):
    first = scope.tensor()
    name, more = scope.dice.pick([("add", 1), ("copy", 0), ("mul", 1)])
    inputs = [first, *(scope.sized(first.sizes) for _ in range(more))]
    named(scope, name, inputs, scope.destination(first.sizes))


def transpose(scope):
    transposed(scope, scope.tensor(lambda value: value.rank > 1), _output)


def transposed(scope, source, output=Scope.empty):
    order = scope.dice.shuffled(reversed(range(source.rank)))
    target = output(scope, source.picking(order))
    return named(scope, "transpose", [source], target, f"permutation = {order}")


def _with_new_dimension(scope, source):
    """Its position, and the shape. The size may be one that only the running program knows."""
    axis, other = scope.dice.below(source.rank + 1), scope.tensor()
    unknown = [size for size in other.sizes if isinstance(size, AnySize)]
    added = scope.shape([scope.dice.pick([2, 4, 1, *unknown])])
    joined = Shaped(source.sizes + added.sizes, source.dynamic + added.dynamic)
    return axis, joined.picking([*range(axis), source.rank, *range(axis, source.rank)])


def broadcast(scope):
    broadcasted(scope, scope.tensor(lambda value: value.rank < 2, [2]), _output)


def broadcasted(scope, source, output=Scope.empty):
    axis, like = _with_new_dimension(scope, source)
    return named(scope, "broadcast", [source], output(scope, like), f"dimensions = [{axis}]")


def rearranged(scope, source):
    """A transpose and a broadcast as one `linalg.generic`. A unit dimension may be stretched."""
    order = scope.dice.shuffled(range(source.rank))
    like = source.picking(order)
    read = [order.index(dimension) for dimension in range(source.rank)]
    subscripts = [f"d{loop}" for loop in read]
    units = [d for d in range(source.rank) if source.sizes[d] == 1 and not source.dynamic[d]]
    if units:
        subscripts[units[0]], loop = 0, read[units[0]]
        like = replace(like, sizes=(*like.sizes[:loop], 3, *like.sizes[loop + 1 :]))
    loops = [f"d{loop}" for loop in range(like.rank)]
    (result,), (element, _) = _open_generic(
        scope, [source], [scope.empty(like)], [subscripts, loops], loops
    )
    _close_generic(scope, [result], [element])
    return result


def matmul(scope):
    left = scope.tensor(lambda value: value.rank == 2 and value.is_known)
    (rows, inner), columns = left.sizes, scope.dice.pick([2, 4])
    named(scope, "matmul", [left, scope.sized([inner, columns])], scope.sized([rows, columns]))


def _open_generic(scope, inputs, outputs, maps, loops):
    """Returns the results and the arguments of the body. The last of the `maps` is an output's."""
    results = [scope.named(output) for output in outputs]
    indexing = commas(f"affine_map<({commas(loops)}) -> ({commas(map_)})>" for map_ in maps)
    iterators = commas('"parallel"' if loop in maps[-1] else '"reduction"' for loop in loops)
    traits = f"{{indexing_maps = [{indexing}], iterator_types = [{iterators}]}}"
    scope.open(
        results, f"linalg.generic {traits} ins({operands(inputs)}) outs({operands(outputs)}) {{"
    )
    elements = [scope.fresh() for _ in inputs + outputs]
    scope.write(f"^bb0({commas(f'{element}: i32' for element in elements)}):")
    return results, elements


def _close_generic(scope, results, yielded):
    scope.write(f"linalg.yield {commas(yielded)} : {commas('i32' for _ in yielded)}")
    scope.write(f"}} -> ({types(results)})")
    scope.values += results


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
    *maps, names = ([f"d{d}" for d in map_] for map_ in [*maps, *[kept] * len(outputs), loops])
    results, elements = _open_generic(scope, inputs, outputs, maps, names)
    terms = elements if reads_outputs else elements[: len(inputs)]
    if dice.one_in(5):
        source = scope.find(lambda value: value.rank) or first
        terms = [*terms, scope.let(f"tensor.extract {scope.element(source)} : {source.type}")]
    totals = [scope.scalar()]
    for term in terms:
        totals.append(scope.let(f"arith.{dice.pick(['addi', 'subi'])} {term}, {totals[-1]} : i32"))
    _close_generic(scope, results, totals[::-1][: len(outputs)])


LINALG = {fill: 4, generic: 5, named_elementwise: 2, transpose: 2, broadcast: 2, matmul: 1}
