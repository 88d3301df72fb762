"""Steps that take slices of tensors, and put them back."""

from tests.fuzz.steps.linalg import fill, generic
from tests.fuzz.steps.tensors import insert, inserted
from tests.fuzz.values import Shaped, place, static


def window(scope, whole, part=None, dynamic_steps_one_in=10):
    """As in `[0, %i] [2, 1] [1, 1]`, and the tensor that fits it, which may be given."""
    dice, offsets, sizes, strides, taken = scope.dice, [], [], [], []
    for dimension, size in enumerate(whole.sizes):
        if not part and not isinstance(size, int) and not dice.one_in(3):
            offset, length, stride, count = 0, size, 1, scope.size(whole, dimension)
        else:
            room = size if isinstance(size, int) else 1
            length = part.sizes[dimension] if part else min(dice.pick([2, room, 1, 3]), room)
            stride = 2 if 2 * length - 1 <= room and dice.one_in(4) else 1
            starts = room - (length - 1) * stride
            offset = scope.index(starts) if dice.one_in(4) else dice.below(starts)
            is_dynamic = part.dynamic[dimension] if part else scope.shape([length]).dynamic[0]
            count = scope.hidden(length) if is_dynamic else length
        offsets.append(offset)
        sizes.append(count)
        strides.append(scope.hidden(stride) if dice.one_in(dynamic_steps_one_in) else stride)
        taken.append(length)
    part = part or Shaped(tuple(taken), tuple(isinstance(size, str) for size in sizes))
    return place(offsets, sizes, strides), part


def rows(whole, axis, start, count):
    """The window of `count` positions along one axis, and the tensor that fits it."""
    sizes = [count if d == axis else size for d, size in enumerate(whole.sizes)]
    offsets = [start if d == axis else 0 for d in range(whole.rank)]
    return place(offsets, sizes, [1] * whole.rank), static(*sizes)


def take(scope, whole, where, part, **facts):
    op = f"tensor.extract_slice {whole}{where} : {whole.type} to {part.type}"
    return scope.define(part, op, **facts)


def sliced(scope, whole):
    """A random window and the slice in it, which may lack some of its unit dimensions."""
    where, part = window(scope, whole)
    if scope.dice.one_in(2):
        is_kept = [n != 1 or scope.dice.one_in(4) for n in part.sizes]
        part = part.picking([d for d in range(part.rank) if is_kept[d] or part.dynamic[d]])
    return where, take(scope, whole, where, part, is_defined=whole.is_defined)


def put(scope, part, whole, where, **facts):
    op = f"tensor.insert_slice {part} into {whole}{where} : {part.type} into {whole.type}"
    return scope.define(whole, op, **facts)


def extract_slice(scope):
    sliced(scope, scope.find(lambda value: value.rank, is_defined=False) or scope.made(static(4)))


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
    put(scope, part, whole, window(scope, whole, part)[0])


def update_slice(scope):
    """What tiling makes, but anything may happen before the slice goes back."""
    whole = scope.tensor(lambda value: value.rank)
    where, part = sliced(scope, whole)
    scope.dice.pick([insert, fill, generic])(scope)
    scope.populate(0, scope.dice.one_in(3))
    target = scope.sized(whole.sizes) if scope.dice.one_in(4) else whole
    put(scope, scope.cast(scope.sized(part.sizes), part), target, where)


def assemble(scope):
    """Writes an empty tensor in two halves."""
    halves = [scope.sized([2]), scope.sized([2])]
    whole = scope.destination([4])
    for step, (start, half) in enumerate(zip(scope.dice.shuffled([0, 2]), halves, strict=True)):
        half = scope.cast(half, static(2))
        whole = put(scope, half, whole, f"[{start}] [2] [1]", is_defined=whole.is_defined or step)


def update_slices(scope):
    """Takes several slices, which may overlap, before it puts any back."""
    whole = scope.tensor(lambda value: value.rank and value.is_known)
    updates = []
    for where, part in [sliced(scope, whole), sliced(scope, whole)]:
        if not scope.dice.one_in(4):
            part = inserted(scope, part)
        updates.append((where, part))
    for where, part in scope.dice.shuffled(updates):
        whole = put(scope, part, whole, where)


SLICES = {update_slice: 5, update_slices: 3, extract_slice: 4, insert_slice: 4, assemble: 1}
