"""Steps on unranked tensors. Loops, branches and calls pass them on like any other value."""

from tests.fuzz.steps.control import loop
from tests.fuzz.steps.memrefs import store_in
from tests.fuzz.steps.tensors import selected


def _without_rank(scope, source):
    return scope.cast(source, source.as_kind("unranked"))


def _unranked(scope):
    return scope.find(kind="unranked") or forget_rank(scope)


def forget_rank(scope):
    """A filled tensor may be filled again in place of a copy, which needs its sizes."""
    like = scope.shape()
    source = scope.dice.pick([scope.tensor, lambda: scope.filled(scope.empty(like))])()
    return _without_rank(scope, source)


def recall_rank(scope):
    source = _unranked(scope)
    scope.cast(source, scope.shape(source.sizes))


def _sum(scope, a, b):
    return scope.define(a, f"arith.addi {a}, {b} : {a.type}")


def add(scope):
    a = _unranked(scope)
    _sum(scope, a, _without_rank(scope, scope.sized(a.sizes)) if scope.dice.one_in(2) else a)


def accumulate(scope):
    """The tensor that starts the loop is read in it too."""
    first = _unranked(scope)
    if first.is_known:
        loop(scope, [first], [first], lambda inner, total: [_sum(inner, total, first)])


def select(scope):
    selected(scope, _unranked(scope))


def measure(scope):
    source = _unranked(scope)
    scope.write(f"vector.print {scope.let(f'tensor.rank {source.typed}')} : index")


def through_buffer(scope):
    """Writes an element of an unranked copy."""
    source = _unranked(scope)
    like = source.as_kind("memref")
    copy = scope.let(f"bufferization.to_buffer {source.typed} to memref<*xi32>")
    ranked = scope.define_private(like, f"memref.cast {copy} : memref<*xi32> to {like.type}")
    store_in(scope, ranked)
    scope.define(source, f"bufferization.to_tensor {copy} : memref<*xi32> to {source.type}")


UNRANKED = {forget_rank: 8, recall_rank: 4, add: 5, select: 2, measure: 1, through_buffer: 2}
UNRANKED_LOOPS = {accumulate: 4}
