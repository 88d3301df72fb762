"""Passes tensors to kernels as buffers. Those that a `gpu.launch` only uses need no pattern."""

from collections.abc import Callable

from conversion import UNIT, ModuleOp, Op, Rewriter, Value, types_of
from dialects.bufferization import (
    BufferizePass,
    BufferizeTypeConverter,
    ToBufferOp,
    ToTensorOp,
    is_tensor,
)
from dialects.gpu.launches import LaunchFuncOp
from dialects.gpu.modules import FuncOp


def _take_buffers(op: FuncOp, converter: BufferizeTypeConverter, rewriter: Rewriter) -> None:
    """All threads get the same buffer, so none may write it."""
    entry = op.body.entry
    arguments = list(entry.arguments)
    rewriter.at(op).at_start(entry)
    for old in filter(is_tensor, entry.arguments):
        new = arguments[old.index] = Value(converter.convert_type(old.type), entry, old.index)
        tensor = rewriter.insert(ToTensorOp.create([new], [old.type], {"restrict": UNIT}))
        rewriter.replace_all_uses(old, tensor.result)
    rewriter.set_arguments(entry, arguments)
    inputs = types_of(arguments[: op.parameter_count])
    rewriter.modify(op, function_type=op.function_type.replace(inputs=inputs))


def _pass_buffers(op: LaunchFuncOp, converter: BufferizeTypeConverter, rewriter: Rewriter) -> None:
    for index, value in enumerate(op.operands):
        if is_tensor(value):
            type_ = converter.convert_type(value.type)
            buffer = ToBufferOp.create([value], [type_], {"read_only": UNIT})
            rewriter.set_operand(op, index, rewriter.at(op).insert(buffer).result)


class GpuBufferize(BufferizePass, name="gpu-bufferize"):
    """Bufferize the arguments of gpu.func and gpu.launch_func."""

    def prepare(
        self, root: Op, converter: BufferizeTypeConverter, skips: Callable[[Op], bool]
    ) -> None:
        if not isinstance(root, ModuleOp):  # a kernel and its launches must change together
            return
        rewriter = Rewriter()
        for op in root.walk():
            if isinstance(op, FuncOp) and any(map(is_tensor, op.body.entry.arguments)):
                if not skips(op):
                    _take_buffers(op, converter, rewriter)
            elif isinstance(op, LaunchFuncOp) and not skips(op):
                _pass_buffers(op, converter, rewriter)
