"""The adaptor through which patterns follow the plan."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, overload

from conversion import (
    Adaptor,
    AnyMemRef,
    Attribute,
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    IRError,
    MemRefType,
    Op,
    TensorLike,
    TensorType,
    Type,
    Value,
    VectorType,
    expect,
    insertion_anchor,
)
from conversion.support import TypeVar
from dialects.bufferization.interface.builder.buffers import BufferBuilder, as_buffer
from dialects.bufferization.interface.copies import UNANALYZED
from dialects.bufferization.interface.effects import Recipe, declared_effects
from dialects.bufferization.interface.plan import BufferPlan, Decision, Placement
from dialects.bufferization.interface.tensors import is_opaque
from dialects.common.windows import Index
from dialects.tensor.ops import DimOp

if TYPE_CHECKING:
    from dialects.bufferization.interface.converter import BufferizeTypeConverter

_T = TypeVar("_T", bound=Type)
_Kept = TypeVar(
    "_Kept", bound=IndexType | IntegerType | FloatType | ComplexType | VectorType | AnyMemRef
)


class BufferAdaptor(Adaptor):
    """`adaptor[tensor]` is the buffer to read, and `adaptor.writable(tensor)` the one to write."""

    converter: BufferizeTypeConverter
    _writes_left: dict[Value, list[Decision]] | None = None
    """For each tensor, the decisions whose buffers were not asked for yet, last first."""
    _last_written: dict[Value, Value]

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
        return self.converter.state.plan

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
        if self._writes_left is None:
            self._writes_left, self._last_written = {}, {}
            for decision in reversed(self._decisions()):
                self._writes_left.setdefault(decision.write.tensor, []).append(decision)
        tensor = old if old in self._writes_left else self._declared_as(old, self._writes_left)
        if left := self._writes_left[tensor]:
            decision = left.pop()
            is_in_place = decision.placement is Placement.IN_PLACE
            self._last_written[tensor] = (
                self[old] if is_in_place else self._out_of_place(decision, old)
            )
        return self._last_written[tensor]

    def _decisions(self) -> Sequence[Decision]:
        """Without a plan, each write goes to a copy or a new buffer."""
        if (planned := self.plan.decisions(self.op)) is not None:
            return planned
        declared = declared_effects(self.op)
        writes = declared.writes if declared else ()
        return [Decision(w, Placement.COPY if w.reads else Placement.NEW) for w in writes]

    def _declared_as(self, old: Value, written: Iterable[Value]) -> Value:
        """Another pattern may have replaced the operand since it was analysed."""
        lookup = self.rewriter.lookup
        for tensor in written:
            if lookup(tensor) == lookup(old):
                return tensor
        raise IRError(
            f"a pattern asks to write an operand of '{self.op.name}' that it declares no write of",
            self.op.origin,
            help="declare it with effects.writes(...) in a @tensor_effects function",
        )

    def _out_of_place(self, decision: Decision, old: Value) -> Value:
        if decision.reused is not None:
            return self[decision.reused]
        rewriter, buffers, recipe = self.rewriter, self.buffers, decision.recipe
        with rewriter.excursion():
            if rewriter.anchor is self.op:
                rewriter.before(insertion_anchor(self.op))
            if not isinstance(self.converter.convert_type(old.type), AnyMemRef):
                return self._clone_custom(old, decision)
            source = self[old] if decision.placement is Placement.COPY else None
            new = self._allocate_like(old, recipe)
            if source is not None:
                buffers.copy_into(as_buffer(source), as_buffer(new), decision.cause or UNANALYZED)
            elif decision.placement is Placement.REFILL and recipe and recipe.filler:
                buffers.fill(as_buffer(new), rewriter.lookup(recipe.filler)[0])
        return new

    def _clone_custom(self, old: Value, decision: Decision) -> Value:
        """An out-of-place write to a plugin's `AllocatableBuffer`."""
        source = self[old]
        new = self.buffers.allocate_custom(source)
        if decision.placement is not Placement.NEW:
            self.buffers.copy_custom(source, new, decision.cause or UNANALYZED)
        return new

    def _allocate_like(self, old: Value, recipe: Recipe | None) -> Value:
        """A new buffer for `old`, sized without its old buffer where that is possible."""
        rewriter, buffers = self.rewriter, self.buffers
        if recipe is not None and recipe.sizes is not None:
            sizes = [rewriter.lookup(size)[0] for size in recipe.sizes]
            return buffers.allocate(self._new_type(old, recipe.memory_space), sizes)
        if old not in rewriter.mapping and isinstance(old.type, TensorType):
            if None not in old.type.shape:
                return buffers.allocate(self._new_type(old, None))
            if is_opaque(old):
                dynamic = (d for d, size in enumerate(old.type.shape) if size is None)
                dims = (DimOp(expect(old, TensorType), buffers.value(d)) for d in dynamic)
                sizes = [rewriter.insert(dim).result for dim in dims]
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
        for decision in self.plan.decisions(self.op) or ():
            if decision.write.tensor is result and decision.reused is not None:
                return expect(self[decision.reused], MemRefType)
        buffers = self.buffers
        return buffers.allocate(
            self._new_type(result, memory_space), [*map(buffers.value, dynamic_sizes)]
        )
