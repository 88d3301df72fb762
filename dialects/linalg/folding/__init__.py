"""Folds transposes and other relayouts of constants.

`--bufferize` always loads this module, so it only looks for a relayout of a constant. The work is
in `rewrite`.
"""

from conversion import (
    DenseElementsAttr,
    DenseResourceAttr,
    Op,
    Pass,
    ShapedType,
    Symbols,
    Value,
)
from conversion.analysis import index_ops
from dialects.arith.ops import ConstantOp
from dialects.bufferization.ops import ToTensorOp
from dialects.linalg.relayout import PackOp, UnPackOp
from dialects.linalg.structured import StructuredOp, yields_first_input
from dialects.memref.ops import GetGlobalOp
from dialects.tensor import ops as tensor

RESHAPES = tensor.CastOp, tensor.CollapseShapeOp, tensor.ExpandShapeOp, tensor.ReshapeOp


class FoldConstantRelayouts(Pass, name="fold-constant-relayouts"):
    """Transpose, pack and unpack constants at compile time.

    A constant is left alone if it would be needed in two layouts, or if its blob is not in the
    file. Resources and globals are folded only when the pass runs on the outermost op, from which
    all their uses can be seen.
    """

    def run(self, root: Op) -> None:
        fold_constant_relayouts(root)


def fold_constant_relayouts(root: Op) -> None:
    """Replaces the relayouts of constants in `root` by constants, where the file does not grow."""
    symbols = Symbols()
    for op in index_ops(root).find(ConstantOp, GetGlobalOp):
        contents = op.attributes.get("value")
        if isinstance(op, GetGlobalOp):
            definition = symbols.lookup(op, op.global_name)
            contents = definition.attributes.get("initial_value") if definition else None
        if isinstance(contents, DenseElementsAttr):
            is_found = _has_relayout(op.results[0], contents.is_splat)
        else:
            is_found = isinstance(contents, DenseResourceAttr) and (
                contents.resource.data is not None and _has_relayout(op.results[0], False)
            )
        if is_found:
            from dialects.linalg.folding.rewrite import fold_all

            fold_all(root)
            return


def only_moves_elements(op: Op) -> bool:
    """Whether the op is a loop nest that writes each element of its one input as it is."""
    if not isinstance(op, StructuredOp) or len(op.operands) != 2 or len(op.results) != 1:
        return False
    from dialects.linalg import ops

    kinds = ops.BroadcastOp, ops.CopyOp, ops.GenericOp, ops.MapOp, ops.TransposeOp
    return isinstance(op, kinds) and yields_first_input(op)


def _has_relayout(constant: Value, is_splat: bool) -> bool:
    values = [constant]
    for value in values:
        for user in value.users:
            if user.operands[0] is not value:
                continue
            if isinstance(user, (*RESHAPES, ToTensorOp)):
                values.append(user.results[0])
            elif isinstance(user, PackOp | UnPackOp) or (
                only_moves_elements(user) and (is_splat or not _broadcasts(user))
            ):
                return True
    return False


def _broadcasts(op: Op) -> bool:
    old, new = (v.type.count if isinstance(v.type, ShapedType) else None for v in op.operands)
    return old is not None and new is not None and new > old
