"""The type converter of bufferization, and what the patterns of one run share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from conversion import (
    AnyMemRef,
    BufferLike,
    Builder,
    FunctionType,
    Op,
    Symbols,
    TensorLike,
    TensorType,
    Type,
    TypeConverter,
    Value,
    expect,
)
from conversion.support import mypyc_attr
from dialects.bufferization.interface.adaptor import BufferAdaptor
from dialects.bufferization.interface.builder.buffers import with_dynamic_layout
from dialects.bufferization.interface.options import BufferizationOptions, current_options
from dialects.bufferization.interface.plan import BufferPlan
from dialects.bufferization.interface.tensors import holds_tensors
from dialects.bufferization.ops import ToBufferOp, ToTensorOp


class RunState:
    """What the patterns of one conversion leave for each other, and for the passes after it."""

    def __init__(self, plan: BufferPlan | None = None) -> None:
        self.plan = plan or BufferPlan()
        self.symbols = Symbols()
        self.returned_arguments: dict[Op, dict[int, int]] = {}
        """For each converted function, the results that are just one of its arguments."""
        self.globals: dict[object, Op] = {}
        """The globals that were made for constants."""
        self.has_function_values = False
        """Whether any value that is a function of tensors was converted."""
        self.pieces: set[Value] = set()
        """The subviews that a pad or a concat copies its inputs to. Nothing uses them earlier."""
        self.to_deallocate: list[Value] = []
        """The buffers of the operands of `dealloc_tensor`."""
        self.source_materializations: list[ToTensorOp] = []
        """The `to_tensor` ops that the converter has built."""


@mypyc_attr(allow_interpreted_subclasses=True)
class BufferizeTypeConverter(TypeConverter[BufferAdaptor]):
    """Converts tensors to memrefs, and materializes with `to_tensor` and `to_buffer`.

    On its own it has no plan, and so every write goes to a copy.
    """

    def __init__(self, options: BufferizationOptions | None = None) -> None:
        super().__init__(BufferAdaptor)
        self.options = options or current_options()
        self.state = RunState()
        self.add_conversion(TensorLike, self._buffer_type)
        self.add_conversion(FunctionType, self._function_type)
        self.add_source_materialization(TensorLike, self._to_tensor)
        self.add_target_materialization(TensorLike, self._to_buffer)

    def _buffer_type(self, type_: TensorLike[Any]) -> Type:  # Any: whichever kind of buffer
        buffer: Type = type_.buffer_type()
        encoding = type_.encoding if isinstance(type_, TensorType) else None
        space = encoding if self.options.encoding_is_memory_space else None
        space = space or self.options.memory_space
        return (
            buffer.replace(memory_space=space)
            if space and isinstance(buffer, AnyMemRef)
            else buffer
        )

    def boundary_type(self, type_: Type, layout: str) -> Type:
        """What a type becomes where buffers have that layout; any but "identity" is dynamic."""
        converted = self.convert_type(type_)
        is_dynamic = layout != "identity" and isinstance(type_, TensorLike)
        return with_dynamic_layout(converted) if is_dynamic else converted

    def _function_type(self, type_: FunctionType) -> FunctionType | None:
        if not holds_tensors(type_):
            return None
        return FunctionType(
            tuple(self.boundary_type(t, self.options.argument_layout) for t in type_.inputs),
            tuple(self.boundary_type(t, self.options.result_layout) for t in type_.results),
        )

    def accepts(self, values: Sequence[Value], wanted: Sequence[Type]) -> bool:
        """A buffer of any layout and memory space will do for a tensor."""
        if len(values) == len(wanted) == 1 and isinstance(wanted[0], AnyMemRef):
            return isinstance(values[0].type, BufferLike)
        return super().accepts(values, wanted)

    def _to_buffer(
        self,
        builder: Builder,
        tensor: Value[TensorLike[Any]],  # Any: as above
        wanted: Sequence[Type],
    ) -> Sequence[Value] | None:
        type_ = self.boundary_type(tensor.type, self.options.unknown_layout)
        if not isinstance(type_, BufferLike):
            return None
        return builder.insert(ToBufferOp(tensor, type_, read_only=True)).results

    def materialize_source(
        self, builder: Builder, old: Value, new: Sequence[Value]
    ) -> Value | None:
        """Rebuilds a `to_tensor` of the input that was converted with no copy, with its attributes.

        It loses `writable`, because converted ops now use its buffer too.
        """
        original = old.owner
        if isinstance(original, ToTensorOp) and not self.state.plan.snapshots.get(original, True):
            promises = original.attributes.updated({"writable": None})
            return builder.insert(ToTensorOp.create(new, [old.type], promises)).result
        return super().materialize_source(builder, old, new)

    def _to_tensor(
        self,
        builder: Builder,
        type_: TensorLike[Any],  # Any: as above
        buffers: Sequence[Value],
    ) -> Value[TensorLike[Any]] | None:
        if len(buffers) != 1 or not isinstance(buffers[0].type, BufferLike):
            return None
        op = builder.insert(ToTensorOp(expect(buffers[0], BufferLike), type_))
        self.state.source_materializations.append(op)
        return op.result
