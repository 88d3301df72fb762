"""Steps on memrefs, and between them and tensors."""

from dataclasses import replace

from tests.fuzz.values import Shaped, commas


def _buffer(scope, wanted=lambda value: True):
    return scope.find(wanted, "memref") or scope.allocated(scope.shape([2, 4]))


def _writable(scope):
    return _buffer(scope, lambda value: value.is_writable)


def allocate(scope):
    if scope.dice.one_in(3):
        scope.allocated(scope.shape(), "memref.alloca", may_escape=False)
    else:
        scope.allocated(scope.shape())


def allocate_and_free(scope):
    """The program frees this one itself."""
    buffer = scope.allocated(scope.shape(), may_escape=False)
    to_tensor(scope)
    scope.populate(0, 1)
    scope.write(f"memref.dealloc {buffer.typed}")
    scope.values[:] = [value for value in scope.values if value.may_escape]


def to_buffer(scope):
    source, is_writable = scope.tensor(), not scope.dice.one_in(3)
    like = replace(source.as_kind("memref"), is_strided=scope.dice.one_in(3))
    promise = "" if is_writable else "read_only "
    op = f"bufferization.to_buffer {source} {promise}: {source.type} to {like.type}"
    scope.define(like, op, is_writable=is_writable)


def _as_tensor(scope, source, promise=""):
    like = source.as_kind("tensor")
    scope.define(like, f"bufferization.to_tensor {source} {promise}: {source.type} to {like.type}")


def to_tensor(scope):
    _as_tensor(scope, _buffer(scope))


def hand_over(scope):
    """A buffer that nothing else will touch, so that `restrict` and `writable` are true."""
    buffer = scope.allocated(scope.shape())
    scope.values.remove(buffer)
    _as_tensor(scope, buffer, scope.dice.pick(["restrict ", "restrict writable "]))


def materialize(scope):
    target = _writable(scope)
    source = scope.cast(scope.sized(target.sizes), target.as_kind("tensor"))
    op = f"bufferization.materialize_in_destination {source} in writable {target}"
    scope.write(f"{op} : ({source.type}, {target.type}) -> ()")


def subview(scope):
    source = _buffer(scope, lambda value: value.rank and value.is_known)
    sizes = tuple(min(size, 2) for size in source.sizes)
    offsets = commas(scope.index(n - size + 1) for n, size in zip(source.sizes, sizes, strict=True))
    strides = commas([scope.constant(1)] * source.rank)
    like = Shaped(sizes, (False,) * source.rank, "memref", is_strided=True)
    op = f"memref.subview {source}[{offsets}] [{commas(sizes)}] [{strides}]"
    facts = {"is_writable": source.is_writable, "may_escape": source.may_escape}
    scope.define(like, f"{op} : {source.type} to {like.type}", **facts)


def store(scope):
    target = _writable(scope)
    scope.write(f"memref.store {scope.scalar()}, {scope.element(target)} : {target.type}")


def load(scope):
    source = _buffer(scope)
    scope.scalars.append(scope.let(f"memref.load {scope.element(source)} : {source.type}"))


def copy(scope):
    source = _buffer(scope)
    target = scope.allocated(source)
    scope.write(f"memref.copy {source}, {target} : {source.type} to {target.type}")


def show(scope):
    scope.show(_buffer(scope))


# fmt: off
WEIGHTS = {
    store: 6, to_buffer: 5, to_tensor: 6, show: 3, materialize: 3, subview: 2, allocate: 2,
    hand_over: 2, load: 1, copy: 1, allocate_and_free: 1,
}
# fmt: on
