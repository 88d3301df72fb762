"""The type converter of bufferization, and the adaptor through which patterns follow the plan."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, overload

from conversion import (
    Adaptor,
    AnyMemRef,
    Attribute,
    BufferLike,
    Builder,
    ComplexType,
    FloatType,
    FunctionType,
    IndexType,
    IntegerType,
    IRError,
    MemRefType,
    Op,
    Symbols,
    TensorLike,
    TensorType,
    Type,
    TypeConverter,
    Value,
    VectorType,
    expect,
    insertion_anchor,
)
from conversion.support import TypeVar
from dialects.bufferization.interface.builder.buffers import (
    BufferBuilder,
    as_buffer,
    with_dynamic_layout,
)
from dialects.bufferization.interface.copies import UNANALYZED
from dialects.bufferization.interface.effects import Cure, TensorEffects, Write, declaration_for
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.bufferization.interface.plan import BufferPlan
from dialects.bufferization.interface.tensors import holds_tensors, is_opaque
from dialects.bufferization.ops import ToBufferOp, ToTensorOp
from dialects.common.windows import Index
from dialects.tensor.ops import DimOp

_T = TypeVar("_T", bound=Type)
_Kept = TypeVar(
    "_Kept", bound=IndexType | IntegerType | FloatType | ComplexType | VectorType | AnyMemRef
)


class BufferAdaptor(Adaptor):
    """`adaptor[tensor]` is the buffer to read, and `adaptor.writable(tensor)` the one to write."""

    converter: BufferizeTypeConverter
    _handed_out: dict[Write, Value] | None = None

    @overload
    def __getitem__(self, old: Value[TensorLike[_T]], /) -> Value[_T]: ...
    @overload
    def __getitem__(self, old: Value[_Kept], /) -> Value[_Kept]: ...
    @overload
    def __getitem__(self, old: Value, /) -> Value: ...
    def __getitem__(self, old: Value, /) -> Value:
        new = self.rewriter.mapping.get(old)
        if new and len(new) == 1 and self.op in old.users and new[0] not in self.rewriter.mapping:
            return new[0]
        if new is None and isinstance(old.owner, Op) and not old.owner.is_live:
            raise IRError(
                f"a pattern asks to read an operand that '{self.op.name}' declares it overwrites",
                self.op.origin,
                help="get its buffer with adaptor.writable(...)",
            )
        return super().__getitem__(old)

    @overload
    def each(self, old: Sequence[Value[TensorLike[_T]]], /) -> Sequence[Value[_T]]: ...
    @overload
    def each(self, old: Sequence[Value[_Kept]], /) -> Sequence[Value[_Kept]]: ...
    @overload
    def each(self, old: Sequence[Value], /) -> Sequence[Value]: ...
    def each(self, old: Sequence[Value], /) -> Sequence[Value]:
        return [self[value] for value in old]

    @property
    def plan(self) -> BufferPlan:
        """The analysis's decisions."""
        return self.converter.plan

    @property
    def buffers(self) -> BufferBuilder:
        """Allocates, copies and casts at the insertion point, as the options say."""
        return BufferBuilder(self.rewriter, self.converter.options, self.op.name)

    def of(self, op: Op) -> BufferAdaptor:
        """The adaptor of an op inside the matched one. New ops then go before that op."""
        return BufferAdaptor(op, self.rewriter.at(op), self.converter)

    @overload
    def writable(self, old: Value[TensorLike[_T]], /) -> Value[_T]: ...
    @overload
    def writable(self, old: Value, /) -> Value: ...
    def writable(self, old: Value, /) -> Value:
        """The buffer to write for an operand: its own, a copy, or a new one.

        The op must declare the write. If it declares several of one tensor, each call gives the
        next.
        """
        if not isinstance(old.type, TensorLike):
            return self[old]
        if self._handed_out is None:
            self._handed_out = {}
        handed_out, writes = self._handed_out, self._writes_of(old)
        write = next((write for write in writes if write not in handed_out), writes[-1])
        if write not in handed_out:
            handed_out[write] = self[old] if write.cure is Cure.IN_PLACE else self._cure(write, old)
        return handed_out[write]

    def _writes_of(self, old: Value) -> list[Write]:
        declared = self.plan.writes.get(self.op)
        if declared is None:
            effects = TensorEffects(self.op)
            if declare := declaration_for(type(self.op)):
                declare(self.op, effects)
            declared = self.plan.writes[self.op] = effects.all_writes
            for write in declared:
                write.cure, write.recipe = Cure.COPY if write.reads else Cure.NEW, None
        lookup = self.rewriter.lookup
        writes = [write for write in declared if write.tensor is old]
        if writes := writes or [w for w in declared if lookup(w.tensor) == lookup(old)]:
            return writes
        raise IRError(
            f"a pattern asks to write an operand of '{self.op.name}' that it declares no write of",
            self.op.origin,
            help="declare it with effects.writes(...) in a @tensor_effects function",
        )

    def _cure(self, write: Write, old: Value) -> Value:
        if write.reused is not None:
            return self[write.reused]
        rewriter, buffers = self.rewriter, self.buffers
        if not isinstance(self.converter.convert_type(old.type), AnyMemRef):
            raise IRError(f"a buffer for {old.type} cannot be allocated or copied", self.op.origin)
        with rewriter.excursion():
            if rewriter.anchor is self.op:
                rewriter.before(insertion_anchor(self.op))
            source = self[old] if write.cure is Cure.COPY else None
            new = self._allocate_like(old, write)
            if source is not None:
                buffers.copy_into(as_buffer(source), as_buffer(new), write.cause or UNANALYZED)
            elif write.cure is Cure.REFILL and write.recipe and write.recipe.filler:
                buffers.fill(as_buffer(new), rewriter.lookup(write.recipe.filler)[0])
        return new

    def _allocate_like(self, old: Value, write: Write) -> Value:
        rewriter, buffers, recipe = self.rewriter, self.buffers, write.recipe
        if recipe is not None and recipe.sizes is not None:
            sizes = [rewriter.lookup(size)[0] for size in recipe.sizes]
            return buffers.allocate(self._new_type(old, recipe.memory_space), sizes)
        if old not in rewriter.mapping and isinstance(old.type, TensorType):
            if None not in old.type.shape:
                return buffers.allocate(self._new_type(old, None))
            if is_opaque(old):
                dynamic = (d for d, size in enumerate(old.type.shape) if size is None)
                sizes = [
                    rewriter.insert(DimOp(expect(old, TensorType), buffers.value(d))).result
                    for d in dynamic
                ]
                return buffers.allocate(self._new_type(old, None), sizes)
        buffer = as_buffer(self[old])
        return buffers.allocate_like(buffer, buffer.type.memory_space)

    def _new_type(self, tensor: Value, space: Attribute | None) -> MemRefType:
        type_ = self.converter.convert_type(tensor.type)
        assert isinstance(type_, MemRefType)
        space = space or type_.memory_space
        if space is None and self.converter.options.must_infer_memory_space:
            raise IRError("could not infer memory space", self.op.origin)
        return type_ if space is type_.memory_space else type_.replace(memory_space=space)

    def allocate(
        self,
        result: Value[TensorType],
        dynamic_sizes: Sequence[Index] = (),
        memory_space: Attribute | None = None,
    ) -> Value[MemRefType]:
        """The buffer for a result that the op `creates`."""
        for write in self.plan.writes_of(self.op):
            if write.tensor is result and write.reused is not None:
                return expect(self[write.reused], MemRefType)
        buffers = self.buffers
        return buffers.allocate(
            self._new_type(result, memory_space), [*map(buffers.value, dynamic_sizes)]
        )


class BufferizeTypeConverter(TypeConverter[BufferAdaptor]):
    """Converts tensors to memrefs, and materializes with `to_tensor` and `to_buffer`.

    On its own it has no plan, and so every write goes to a copy.
    """

    def __init__(self, options: BufferizationOptions | None = None) -> None:
        super().__init__(BufferAdaptor)
        self.options = options or BufferizationOptions()
        self.plan = BufferPlan()
        self.returned_arguments: dict[Op, dict[int, int]] = {}
        """For each converted function, the results that are just one of its arguments."""
        self.globals: dict[object, Op] = {}
        """The globals that were made for constants."""
        self.symbols = Symbols()
        self.has_function_values = False
        """Whether any value that is a function of tensors was converted."""
        self.add_conversion(TensorLike, self._buffer_type)
        self.add_conversion(FunctionType, self._function_type)
        self.add_source_materialization(TensorLike, _to_tensor)
        self.add_target_materialization(TensorLike, self._to_buffer)

    def _buffer_type(self, type_: TensorLike[Any]) -> Type:  # Any: whichever kind of buffer
        buffer: Type = type_.buffer_type()
        encoding = type_.encoding if isinstance(type_, TensorType) else None
        if encoding is not None and self.options.encoding_is_memory_space:
            return buffer.replace(memory_space=encoding)
        return buffer

    def boundary_type(self, type_: Type, layout: str) -> Type:
        """What a type becomes where buffers have that layout; any but "identity" is dynamic."""
        converted = self.convert_type(type_)
        is_free = layout != "identity" and isinstance(type_, TensorLike)
        return with_dynamic_layout(converted) if is_free else converted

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
        """A `to_tensor` that is made again is not writable: converted ops now use its buffer."""
        original = old.owner
        if isinstance(original, ToTensorOp) and self.plan.snapshots.get(original, True) is None:
            promises = original.attributes.updated({"writable": None})
            return builder.insert(ToTensorOp.create(new, [old.type], promises)).result
        return super().materialize_source(builder, old, new)


def _to_tensor(
    builder: Builder,
    type_: TensorLike[Any],  # Any: as above
    buffers: Sequence[Value],
) -> Value[TensorLike[Any]] | None:
    if len(buffers) != 1 or not isinstance(buffers[0].type, BufferLike):
        return None
    return builder.insert(ToTensorOp(expect(buffers[0], BufferLike), type_)).result
