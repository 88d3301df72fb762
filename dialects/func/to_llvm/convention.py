"""How values cross a call.

A memref argument is passed as the fields of its descriptor, one by one. Several results are
returned as one struct. The ranked descriptor behind an unranked result would die with the callee's
stack, so the callee copies it to the heap, and the caller takes it back to its own stack.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

from conversion import (
    NO_ATTRIBUTES,
    TRUE,
    AnyMemRef,
    DictAttr,
    FunctionType,
    MatchFailure,
    MemRefType,
    Op,
    Type,
    UnrankedMemRefType,
    Value,
)
from dialects import llvm

_BARE_POINTERS = "llvm.bareptr"
_VARIADIC = "func.varargs"


class CallingConvention:
    """The convention of one function, or for None, of one that is called by its address."""

    def __init__(self, adaptor: llvm.LLVMAdaptor, function: Op | None) -> None:
        self.build, self.converter = adaptor.build, adaptor.converter
        marks = NO_ATTRIBUTES if function is None else function.attributes
        is_default = self.converter.options.use_bare_ptr_memref_call_conv
        self.has_bare_pointers = is_default or _BARE_POINTERS in marks
        self.is_variadic = marks.get(_VARIADIC) is TRUE
        if isinstance(function, llvm.LLVMFuncOp):
            self.is_variadic = function.function_type.is_variadic

    # Types

    def argument_types(self, type_: Type) -> Sequence[Type]:
        """What a function takes for an argument of that type."""
        if not isinstance(type_, AnyMemRef) or self.has_bare_pointers:
            return self._whole_types(type_)
        struct = self.converter.convert_type(type_)
        return [llvm.member_type(struct, at) or struct for at in _field_positions(type_)]

    def _whole_types(self, type_: Type) -> Sequence[Type]:
        if isinstance(type_, AnyMemRef) and self.has_bare_pointers:
            _static_fields(type_)
            return [self.converter.pointer_to(type_)]
        return self.converter.convert(type_)

    def result_type(self, results: Sequence[Type]) -> Type:
        """What a function returns for those results."""
        types = [part for type_ in results for part in self._whole_types(type_)]
        return llvm.struct_of(*types) if len(types) > 1 else types[0] if types else llvm.VOID

    def signature(self, type_: FunctionType) -> llvm.LLVMFunctionType:
        """What a function type becomes."""
        inputs = tuple([part for each in type_.inputs for part in self.argument_types(each)])
        return llvm.LLVMFunctionType(self.result_type(type_.results), inputs, self.is_variadic)

    def argument_attributes(
        self, types: Sequence[Type], given: Sequence[DictAttr] | None
    ) -> tuple[DictAttr, ...] | None:
        """An argument keeps its attributes if it stays one argument."""
        counts = (len(self.argument_types(type_)) for type_ in types)
        spread = [
            attributes if count == 1 else NO_ATTRIBUTES
            for attributes, count in zip(given or (), counts, strict=False)
            for _ in range(count)
        ]
        return tuple(spread) if any(spread) else None

    # Values. Each method is given the original types.

    def pass_argument(self, type_: Type, converted: Sequence[Value]) -> Sequence[Value]:
        """What a caller passes for an argument."""
        if not isinstance(type_, AnyMemRef):
            return converted
        if self.has_bare_pointers:
            return [self.build.extract(converted[0], llvm.ALIGNED)]
        return [self.build.extract(converted[0], *at) for at in _field_positions(type_)]

    def receive_argument(self, type_: Type, arguments: Iterator[Value]) -> Sequence[Value]:
        """Takes what was passed for one argument off `arguments`, and puts it together again."""
        passed = list(islice(arguments, len(self.argument_types(type_))))
        if not isinstance(type_, AnyMemRef):
            return passed
        struct = self.converter.convert_type(type_)
        if self.has_bare_pointers:
            return [llvm.pack_descriptor(self.build, struct, [*passed * 2, *_static_fields(type_)])]
        if isinstance(type_, UnrankedMemRefType):
            return [self.build.pack(struct, passed)]
        return [llvm.pack_descriptor(self.build, struct, passed)]

    def pass_results(
        self, types: Sequence[Type], converted: Sequence[Sequence[Value]]
    ) -> Value | None:
        """What a function returns."""
        build, values = self.build, list[Value]()
        for type_, parts in zip(types, converted, strict=True):
            if isinstance(type_, MemRefType) and self.has_bare_pointers:
                parts = self.pass_argument(type_, parts)
            elif isinstance(type_, UnrankedMemRefType):
                descriptor = self._unranked(type_, parts[0])
                size = descriptor.byte_size()
                (on_heap,) = build.call("malloc", [size], llvm.POINTER)
                parts = [descriptor.moved_to(on_heap, size).value]
            values += parts
        if len(values) > 1:
            return build.pack(self.result_type(types), values)
        return values[0] if values else None

    def receive_results(
        self, types: Sequence[Type], returned: Value | None
    ) -> list[Sequence[Value]]:
        """What each result of a call has become."""
        count = sum(len(self._whole_types(type_)) for type_ in types)
        values = [returned] if returned else []
        if returned and count > 1:
            values = [self.build.extract(returned, position) for position in range(count)]
        remaining = iter(values)
        return [self._receive_result(type_, remaining) for type_ in types]

    def _receive_result(self, type_: Type, values: Iterator[Value]) -> Sequence[Value]:
        if self.has_bare_pointers or not isinstance(type_, AnyMemRef):
            return self.receive_argument(type_, values)
        if isinstance(type_, MemRefType):
            return [next(values)]
        on_heap = self._unranked(type_, next(values))
        size = on_heap.byte_size()
        on_stack = on_heap.moved_to(llvm.descriptor_on_stack(self.build, size), size)
        self.build.call("free", [on_heap.ranked()])
        return [on_stack.value]

    def _unranked(self, type_: UnrankedMemRefType, value: Value) -> llvm.UnrankedMemRefDescriptor:
        return llvm.UnrankedMemRefDescriptor(self.build, value, self.converter.pointer_to(type_))


def _field_positions(type_: AnyMemRef) -> Sequence[tuple[int, ...]]:
    return llvm.field_positions(type_.rank) if isinstance(type_, MemRefType) else [(0,), (1,)]


def _static_fields(type_: AnyMemRef) -> list[int]:
    """The offset, sizes and strides, which a bare pointer leaves to the type."""
    if isinstance(type_, MemRefType) and type_.strided is not None:
        fields = [type_.strided.offset, *type_.shape, *type_.strided.strides]
        if None not in fields:
            return [field or 0 for field in fields]
    raise MatchFailure(f"a bare pointer cannot stand for {type_}, which is not all static")
