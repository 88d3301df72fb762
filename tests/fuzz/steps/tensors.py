"""Steps that make, read, write and reshape tensors."""

from dataclasses import replace
from math import prod

from tests.fuzz.values import Shaped, commas, static


def make(scope):
    scope.made(scope.shape())


def from_elements(scope):
    like = static(*scope.dice.pick([(2,), (4,), (2, 2), ()]))
    elements = commas(scope.scalar() for _ in range(prod(like.sizes)))
    scope.define(like, f"tensor.from_elements {elements} : {like.type}")


def splat(scope):
    like = static(*scope.shape().sizes)
    scope.define(like, f"tensor.splat {scope.scalar()} : {like.type}")


def element_body(scope, like):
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
    element_body(scope, result)
    scope.write(f"}} : {result.type}")
    scope.values.append(result)


def duplicate(scope):
    source = scope.tensor()
    scope.define(source, f"bufferization.alloc_tensor() copy({source}) : {source.type}")


def materialize(scope):
    """The destination is new, since it is an error if the source cannot land in it."""
    source = scope.tensor()
    target = scope.empty(source)
    scope.values.remove(target)
    materialized(scope, source, target)


def materialized(scope, source, target):
    op = f"bufferization.materialize_in_destination {source} in {target}"
    return scope.define(target, f"{op} : ({source.type}, {target.type}) -> {target.type}")


def extract(scope):
    source = scope.tensor()
    scope.scalars.append(scope.let(f"tensor.extract {scope.element(source)} : {source.type}"))
    return scope.scalars[-1]


def insert(scope):
    inserted(scope, scope.tensor())


def inserted(scope, target):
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
    selected(scope, scope.tensor())


def selected(scope, a):
    b = scope.passed_for(a)
    return scope.define(a.renewed(), f"arith.select {scope.condition()}, {a}, {b} : {a.type}")


def elementwise(scope):
    combined(scope, scope.tensor())


def combined(scope, a):
    b = scope.cast(scope.sized(a.sizes), a)
    return scope.define(a, f"arith.{scope.dice.pick(['addi', 'subi', 'xori'])} {a}, {b} : {a.type}")


def change_width(scope):
    """Buffers with other element sizes, for whatever reuses or packs memory."""
    source = scope.tensor()
    there, back, element = scope.dice.pick([("extsi", "trunci", "i64"), ("trunci", "extsi", "i8")])
    other = source.type.replace("i32", element)
    changed = scope.let(f"arith.{there} {source.typed} to {other}")
    scope.define(source, f"arith.{back} {changed} : {other} to {source.type}")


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


# fmt: off
TENSORS = {
    insert: 8, show: 5, extract: 3, make: 2, select: 2, elementwise: 2, collapse: 2, expand: 2,
    cast: 2, reshape: 1, from_elements: 1, splat: 1, generate: 1, duplicate: 1, materialize: 1,
    write_vector: 1, change_width: 1,
}
# fmt: on
