"""What a program must hold to, though running it on tensors would not tell.

The steps keep these promises, and the shrinker must not break them: a pass may then fail by right.
"""

from conversion import IndexType, IntegerType
from tests.fuzz.steps.lifetimes import MANUAL

_SCALARS = IntegerType | IndexType


def _name_of_owner(value):
    return getattr(value.owner, "name", None)


def _is_freed(buffer):
    return any(
        user.name == "memref.dealloc" or (user.name == "memref.realloc" and _is_freed(user.result))
        for user in buffer.users
    )


def _frees_manual_buffer(op):
    return MANUAL not in op.attributes or _is_freed(op.result)


def _is_private(tensor):
    """Whether its one user may overwrite it."""
    name, op = _name_of_owner(tensor), tensor.owner
    return len(tensor.users) == 1 and (
        name in ("tensor.empty", "bufferization.alloc_tensor")
        or (name == "bufferization.to_tensor" and op.writable)
        or (name == "tensor.extract_slice" and _is_private(op.source))
    )


def _can_materialize(op):
    return op.result is None or _is_private(op.dest)


def _frees_dead_tensor(op):
    """It comes from an `alloc_tensor`, and no value that may share its buffer is used later."""
    tensor = op.tensor
    if _name_of_owner(tensor) == "linalg.fill" and _is_private(tensor.owner.operands[1]):
        tensor = tensor.owner.operands[1]
    if _name_of_owner(tensor) != "bufferization.alloc_tensor" or tensor.block is not op.block:
        return False
    since = [each for each in op.block if not each.is_before(tensor.owner) and each.is_before(op)]
    values = [v for each in since for v in each.results if not isinstance(v.type, _SCALARS)]
    users = [user.ancestor_in(op.block) for value in values for user in value.users]
    return all(user is not None and not op.is_before(user) for user in users)


_PROMISES = {
    "memref.alloc": _frees_manual_buffer,
    "bufferization.materialize_in_destination": _can_materialize,
    "bufferization.dealloc_tensor": _frees_dead_tensor,
}


def keeps_promises(module):
    return all(_PROMISES[op.name](op) for op in module.walk() if op.name in _PROMISES)
