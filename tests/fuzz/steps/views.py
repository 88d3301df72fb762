"""Steps whose results can be views: slices, transposes and broadcasts, stacked on each other."""

from tests.fuzz.functions import here_or_in_callee
from tests.fuzz.steps.linalg import broadcasted, named, rearranged, transposed
from tests.fuzz.steps.slices import sliced, take, window
from tests.fuzz.steps.tensors import combined, inserted
from tests.fuzz.values import Shaped, place, static

BOXES = [(2, 2, 2), (3, 3, 2), (3, 3), (2, 3, 2), (2, 1, 3), (1, 3), (3,)]


def _any_slice(scope, whole):
    return sliced(scope, whole)[1]


def _dynamic_slice(scope, whole):
    """Its type says nothing of its sizes, and so may equal that of its transpose."""
    sizes = tuple(min(n, scope.dice.pick([2, 3])) if isinstance(n, int) else 1 for n in whole.sizes)
    part = Shaped(sizes, (True,) * whole.rank)
    return take(scope, whole, *window(scope, whole, part, dynamic_steps_one_in=2))


def _viewed(scope, source):
    choices = [_any_slice, _dynamic_slice, transposed, transposed, rearranged] * bool(source.rank)
    return scope.dice.pick(choices + [broadcasted] * (source.rank < 3))(scope, source)


def _stacked(scope, source):
    scope.values.append(source)
    view = _dynamic_slice(scope, source) if scope.dice.one_in(3) else source
    for _ in range(scope.dice.between(1, 3)):
        view = _viewed(scope, view)
    if scope.dice.one_in(4):
        inserted(scope, scope.dice.pick([source, view]))
    if scope.dice.one_in(2):
        return [view]
    scope.show(view)
    return []


def stack_views(scope):
    """In a callee, dynamic sizes make the strides dynamic too."""
    if scope.dice.one_in(3):
        source = scope.tensor(lambda value: value.rank)
    else:
        sizes = scope.dice.pick(BOXES)
        source = scope.made(Shaped(sizes, tuple(not scope.dice.one_in(4) for _ in sizes)))
    scope.values += here_or_in_callee(scope, _stacked, source)


def transpose_constant(scope):
    """Other steps may read or write the constant, and each view of it."""
    view = scope.literal(scope.dice.pick([sizes for sizes in BOXES if len(sizes) > 1]))
    view = transposed(scope, view)
    if scope.dice.one_in(2):
        view = _viewed(scope, view)
    scope.dice.pick([combined, inserted])(scope, view)


def repeat_by_slice(scope):
    """A slice with a step of 0 has one element at several positions, and they may be written."""
    dice, whole = scope.dice, scope.tensor(lambda value: value.rank and value.is_known)
    axis = dice.below(whole.rank)
    sizes, offsets, strides = list(whole.sizes), [0] * whole.rank, [1] * whole.rank
    sizes[axis], offsets[axis] = dice.between(1, 4), dice.below(whole.sizes[axis])
    strides[axis] = scope.hidden(0) if dice.one_in(3) else 0
    part = take(scope, whole, place(offsets, sizes, strides), static(*sizes))
    if dice.one_in(2):
        named(scope, "add", [part, scope.literal(part.sizes)], part)


VIEWS = {stack_views: 20, transpose_constant: 8}
ZERO_STEPS = {repeat_by_slice: 15}
