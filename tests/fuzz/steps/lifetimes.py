"""Steps in which the program frees memory itself. No alias of it is used afterwards."""

from tests.fuzz.functions import here_or_in_callee
from tests.fuzz.steps.control import branch, loop
from tests.fuzz.steps.memrefs import as_buffer, as_tensor, store_in
from tests.fuzz.values import Shaped, static

MANUAL = "bufferization.manual_deallocation"


def _new(scope, like):
    return scope.initialize(scope.unwritten(like))


def _owned(scope, like):
    """A buffer with no other name, which the program may free."""
    inner, like, source = scope.nested(), like.as_kind("memref"), scope.dice.below(6)
    if source == 1:
        return as_buffer(inner, inner.cast(inner.sized(like.sizes), like.as_kind("tensor")))
    if source == 2:
        return here_or_in_callee(scope, lambda callee: [_new(callee, like)])[0]
    if source == 3:
        return branch(inner, [like], *[lambda arm: [_new(arm, like)]] * 2)[0]
    if source == 4:
        original = inner.passed_for(like)
        return inner.define(like, f"bufferization.clone {original.typed} to {like.type}")
    return _new(scope, like)


def _manual(scope, like):
    return scope.initialize(scope.unwritten(like, attributes=[MANUAL]))


def _use(scope, buffer):
    """Lets other steps use the buffer for a while. Only the tensors that they make outlast it."""
    inner = scope.nested(buffer, may_branch=scope.may_branch)
    if scope.dice.one_in(2):
        as_tensor(inner, buffer)
    inner.populate(0, 2)
    if scope.dice.one_in(2):
        inner.show(buffer)
    kept = [value for value in inner.own_values if value.dialect == "tensor"]
    inner.show_unused(kept)
    scope.values += kept


def _free(scope, buffer):
    scope.write(f"memref.dealloc {buffer.typed}")
    return []


def _free_on_one_path(scope, buffer):
    arms = [lambda arm: _free(arm, buffer), lambda arm: []]
    return branch(scope, [], *scope.dice.shuffled(arms))


def free(scope):
    """Here or in a callee, on every path or on one."""
    buffer = _owned(scope, scope.shape())
    _use(scope, buffer)
    here_or_in_callee(scope, scope.dice.pick([_free, _free_on_one_path]), buffer)


def free_by_hand(scope):
    """A buffer that is marked as the program's to free."""
    buffer = _manual(scope, scope.shape([scope.dice.between(1, 4)]))
    _use(scope, buffer)
    if scope.dice.one_in(2):
        buffer = _resized(scope, buffer, scope.shape([scope.dice.between(1, 6)]))
        _use(scope, buffer)
    _free(scope, buffer)


def _resized(scope, source, like):
    """A `realloc`, with the new elements written."""
    like = like.as_kind("memref")
    size = f"({scope.dynamic_sizes(like)})" if like.dynamic[0] else ""
    result = scope.define_private(
        like, f"memref.realloc {source}{size} : {source.type} to {like.type}"
    )
    for position in range(source.sizes[0], like.sizes[0]):
        element = f"{result}[{scope.constant(position)}]"
        scope.write(f"memref.store {scope.scalar()}, {element} : {result.type}")
    return result


def reallocate(scope):
    """To more or fewer elements, perhaps from none."""
    length, like = scope.dice.below(5), scope.shape([scope.dice.between(1, 6)])
    if length:
        _use(scope, source := _owned(scope, scope.shape([length])))
    else:
        source = scope.unwritten(scope.shape([0]))
    scope.values += here_or_in_callee(
        scope, lambda inner, old: [_resized(inner, old, like)], source
    )


def reallocate_in_loop(scope):
    """On each trip or on some, as a list grows. Only its first elements are read."""
    like = Shaped((2,), (True,), "memref")

    def grown(inner, old):
        size = inner.let(f"arith.addi {inner.indices[-1]}, {inner.constant(2)} : index")
        op = f"memref.realloc {old}({size}) : {like.type} to {like.type}"
        store_in(inner, new := inner.define(like, op))
        return [new]

    def grown_at_times(inner, old):
        return branch(inner, [like], lambda arm: grown(arm, old), lambda arm: [old])

    body = scope.dice.pick([grown, grown_at_times])
    (last,) = loop(scope.nested(), [_owned(scope, like)], [like], body)
    scope.values.append(_resized(scope, last, static(2)))


def free_tensor(scope):
    """Whatever is made from the tensor may share its buffer, and so is not used afterwards."""
    inner = scope.nested()
    if scope.dice.one_in(2):
        source = inner.tensor()
        tensor = inner.define(
            source, f"bufferization.alloc_tensor() copy({source}) : {source.type}"
        )
    else:
        like = inner.shape()
        op = f"bufferization.alloc_tensor({inner.dynamic_sizes(like)}) : {like.type}"
        tensor = inner.filled(inner.define_private(like, op))
    inner.populate(0, 2)
    inner.show_unused([])
    scope.write(f"bufferization.dealloc_tensor {tensor.typed}")


FREES = {free: 12, free_by_hand: 4, free_tensor: 6}
REALLOCS = {reallocate: 14, reallocate_in_loop: 6}
