"""Steps on memrefs, and between them and tensors."""

from tests.fuzz.steps.tensors import selected
from tests.fuzz.values import Layout, Shaped, place


def writable(scope):
    return scope.buffer(lambda value: value.is_writable)


def allocate(scope):
    if scope.dice.one_in(3):
        scope.allocated(scope.shape(), "memref.alloca", may_escape=False)
    else:
        scope.allocated(scope.shape())


def as_buffer(scope, source, is_writable=True, layout=Layout.IDENTITY):
    like = source.as_kind("memref", layout=layout)
    promise = "" if is_writable else "read_only "
    op = f"bufferization.to_buffer {source} {promise}: {source.type} to {like.type}"
    return scope.define(like, op, is_writable=is_writable)


def to_buffer(scope):
    layout = Layout.STRIDED if scope.dice.one_in(3) else Layout.IDENTITY
    as_buffer(scope, scope.tensor(), not scope.dice.one_in(3), layout)


def as_tensor(scope, source, promise=""):
    like = source.as_kind("tensor")
    op = f"bufferization.to_tensor {source} {promise}: {source.type} to {like.type}"
    return scope.define(like, op)


def to_tensor(scope):
    as_tensor(scope, scope.buffer())


def hand_over(scope):
    """A buffer that nothing else will touch, so that `restrict` and `writable` are true."""
    buffer = scope.initialize(scope.unwritten(scope.shape()))
    as_tensor(scope, buffer, scope.dice.pick(["restrict ", "restrict writable "]))


def materialize(scope):
    target = writable(scope)
    scope.materialize(scope.cast(scope.sized(target.sizes), target.as_kind("tensor")), target)


def window_of(scope, source, sizes):
    """A subview with those sizes, at any offsets."""
    offsets = [scope.index(n - size + 1) for n, size in zip(source.sizes, sizes, strict=True)]
    like = Shaped(tuple(sizes), (False,) * source.rank, "memref", Layout.STRIDED)
    op = f"memref.subview {source}{place(offsets, sizes, [scope.constant(1)] * source.rank)}"
    return scope.define(like, f"{op} : {source.type} to {like.type}", **source.access)


def subview(scope):
    source = scope.buffer(lambda value: value.rank and value.is_known)
    window_of(scope, source, [min(size, 2) for size in source.sizes])


def store_in(scope, target):
    scope.write(f"memref.store {scope.scalar()}, {scope.element(target)} : {target.type}")


def store(scope):
    store_in(scope, writable(scope))


def load(scope):
    source = scope.buffer()
    scope.scalars.append(scope.let(f"memref.load {scope.element(source)} : {source.type}"))


def copy_into(scope, source, target):
    scope.write(f"memref.copy {source}, {target} : {source.type} to {target.type}")


def copy(scope):
    source = scope.buffer()
    copy_into(scope, source, scope.allocated(source))


def select(scope):
    selected(scope, scope.buffer(lambda value: value.may_travel))


def show(scope):
    scope.show(scope.buffer())


# fmt: off
MEMREFS = {
    store: 6, to_buffer: 5, to_tensor: 6, show: 3, materialize: 3, subview: 2, allocate: 2,
    hand_over: 2, load: 1, copy: 1, select: 1,
}
# fmt: on
