"""Making masks, and running an op under one."""

import numpy as np

from conversion import Op, Value
from conversion.interpret import Array, Data, Interpreter, meaning
from dialects.vector import lanes, ops


def selected(mask: Value, run: Interpreter) -> Array:
    """The lanes that a mask selects."""
    return run.data(mask).defined("is used as a mask")


def mask_around(op: Op) -> Value | None:
    """The mask of the `vector.mask` that holds the op."""
    parent = op.parent_op
    return parent.mask if isinstance(parent, ops.MaskOp) else None


@meaning(ops.MaskOp)
def _mask(op: ops.MaskOp, run: Interpreter) -> list[object]:
    """The op inside finds the mask by itself."""
    results = run.region(op.body)
    if op.passthru is not None:
        masked = run.data(op.body.entry.terminator.operands[0])
        results[0] = run.data(op.mask).chosen(masked, run.data(op.passthru))
    return results


@meaning(lanes.CreateMaskOp, lanes.ConstantMaskOp)
def _box(op: lanes.CreateMaskOp | lanes.ConstantMaskOp, run: Interpreter) -> Data:
    shape = run.sizes(op.result.type.shape)
    mask = np.zeros(shape or (1,), bool)
    mask[tuple(slice(max(size, 0)) for size in run.integers(op.sizes))] = True
    return Data(mask.reshape(shape))
