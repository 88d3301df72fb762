"""Steps in which it matters when a `to_tensor` looks at its buffer."""

from tests.fuzz.functions import here_or_in_callee
from tests.fuzz.steps.control import branch, loop
from tests.fuzz.steps.memrefs import as_buffer, as_tensor, copy_into, store_in, writable
from tests.fuzz.steps.slices import rows, take
from tests.fuzz.steps.tensors import inserted, materialized
from tests.fuzz.values import static


def _somewhere(scope, action, *values):
    """Does `action(scope, *values)` here, in a callee, in a loop or on one path."""

    def body(inner, *given):
        action(inner, *(given or values))
        return []

    where = scope.dice.below(5)
    if where == 4:
        loop(scope, [], [], body)
    elif where == 3:
        branch(scope, [], body, lambda inner: [])
    elif where == 2:
        here_or_in_callee(scope, body, *values)
    else:
        body(scope)


def _restore(scope, saved, buffer):
    if scope.dice.one_in(4):
        copy_into(scope, as_buffer(scope, saved, is_writable=False), buffer)
    else:
        scope.materialize(saved, buffer)


def save_and_restore(scope):
    """Saves a buffer, changes it and writes a saved tensor back, in any order."""
    dice, buffer = scope.dice, writable(scope)
    saved = [as_tensor(scope, buffer)]
    for _ in range(dice.between(1, 3)):
        if not dice.one_in(4):
            _somewhere(scope, store_in, buffer)
        if not dice.one_in(3):
            saved.append(as_tensor(scope, buffer))
        if dice.one_in(5):
            saved.append(inserted(scope, dice.pick(saved)))
        if dice.one_in(4):
            scope.interlude()
        if not dice.one_in(3):
            _somewhere(scope, _restore, dice.pick(saved), buffer)
    for value in [buffer, *saved]:
        if dice.one_in(2):
            scope.show(value)


def to_tensor_before_write(scope):
    """A tensor of a buffer that nothing has written sees the writes before each of its uses."""
    buffer = scope.unwritten(scope.shape())
    tensor = as_tensor(scope, buffer)
    scope.values.remove(tensor)
    scope.interlude()

    def initialize(inner, target):
        inner.initialize(target)
        return []

    here_or_in_callee(scope, initialize, buffer)
    for _ in range(scope.dice.between(0, 2)):
        if scope.dice.one_in(2):
            scope.show(tensor)
        _somewhere(scope, store_in, buffer)
    scope.values += [tensor, buffer] if scope.dice.one_in(2) else [tensor]


def materialize_behind_tensor(scope):
    """What is materialized in a writable tensor of a buffer, or in a slice, reaches the buffer."""
    buffer = scope.initialize(scope.unwritten(static(4)))
    target = as_tensor(scope, buffer, "restrict writable ")
    scope.values.remove(target)
    if scope.dice.one_in(2):
        target = take(scope, target, *rows(target, 0, scope.index(3), 2))
        scope.values.remove(target)
    result = materialized(scope, scope.cast(scope.sized(target.sizes), target), target)
    scope.values.remove(result)
    scope.show(result)  # or the op is dead, to --canonicalize
    scope.show(buffer)


SNAPSHOTS = {save_and_restore: 20}
LATE_WRITES = {to_tensor_before_write: 20}
MATERIALIZATIONS = {materialize_behind_tensor: 10}
