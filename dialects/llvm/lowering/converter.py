"""How MLIR's types become LLVM's, and the adaptor that the patterns get.

index                 i64, or another width
si8, ui8, f8E5M2      i8
complex<f32>          !llvm.struct<(f32, f32)>
vector<2x4xf32>       !llvm.array<2 x vector<4xf32>>
(i32) -> i32          !llvm.ptr
memref<?x?xf32>       !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)>
memref<*xf32>         !llvm.struct<(i64, ptr)>
"""

from __future__ import annotations

from collections.abc import Sequence

from conversion import (
    Adaptor,
    AnyMemRef,
    ComplexType,
    ConversionPatternRewriter,
    FloatType,
    FunctionType,
    IndexType,
    IntegerAttr,
    IntegerType,
    MatchFailure,
    MemRefType,
    Op,
    TensorLike,
    Type,
    TypeConverter,
    UnrankedMemRefType,
    Value,
    VectorType,
    constant_int,
)
from conversion.support import Record
from dialects.common.windows import Index
from dialects.llvm.lowering.builder import LLVMBuilder, SharedOps
from dialects.llvm.lowering.descriptors import MemRefDescriptor, UnrankedMemRefDescriptor
from dialects.llvm.types import (
    POINTER,
    LLVMArrayType,
    LLVMPointerType,
    is_compatible,
    struct_of,
)


class LowerToLLVMOptions(Record):
    """The choices on which all conversions of one program must agree."""

    index_bitwidth: int = 64
    use_bare_ptr_memref_call_conv: bool = False
    """Passes a memref as its aligned pointer alone, which needs a static shape and layout."""
    use_aligned_alloc: bool = False
    """Allocates with `aligned_alloc`, in place of `malloc` with room to spare."""
    use_generic_functions: bool = False
    """Calls `_mlir_memref_to_llvm_alloc` and its kin, in place of the C library's functions."""


class LLVMAdaptor(Adaptor):
    """An adaptor that also builds llvm ops, and sees a converted memref as its descriptor."""

    converter: LLVMTypeConverter

    def __init__(
        self, op: Op, rewriter: ConversionPatternRewriter, converter: LLVMTypeConverter
    ) -> None:
        super().__init__(op, rewriter, converter)
        self.build = LLVMBuilder(rewriter, converter.index_type, converter.shared)

    def type_of(self, subject: Value | Type) -> Type:
        """The one type that a type, or the type of a value, becomes."""
        return self.converter.convert_type(subject)

    def index(self, old: Index) -> Index:
        """What an index has become; the integer, if it is a constant."""
        known = old if isinstance(old, int) else constant_int(old)
        if known is not None:
            return known
        assert isinstance(old, Value)
        return self[old]

    def indices(self, old: Sequence[Index]) -> list[Index]:
        """`index` of each."""
        return [self.index(index) for index in old]

    def descriptor(self, old: Value[MemRefType]) -> MemRefDescriptor:
        """What a ranked memref has become."""
        return MemRefDescriptor(self.build, self[old], old.type, self.type_of(old.type.element))

    def any_descriptor(self, old: Value[AnyMemRef]) -> MemRefDescriptor | UnrankedMemRefDescriptor:
        """What a memref has become, ranked or not."""
        if isinstance(old.type, MemRefType):
            return MemRefDescriptor(self.build, self[old], old.type, self.type_of(old.type.element))
        return UnrankedMemRefDescriptor(self.build, self[old], self.converter.pointer_to(old.type))


class LLVMTypeConverter(TypeConverter[LLVMAdaptor]):
    """Converts the builtin types as MLIR does. It refuses any other that has no rule of yours."""

    def __init__(self, options: LowerToLLVMOptions | None = None) -> None:
        super().__init__(LLVMAdaptor)
        self.options = options or LowerToLLVMOptions()
        self.index_type = IntegerType(self.options.index_bitwidth)
        self.shared = SharedOps()
        self.add_conversion(Type, _keep_if_compatible)
        self.add_conversion(IndexType, lambda _: self.index_type)
        self.add_conversion(IntegerType, lambda type_: IntegerType(type_.width))
        self.add_conversion(FloatType, _small_float_as_integer)
        self.add_conversion(FunctionType, lambda _: POINTER)
        self.add_conversion(ComplexType, self._convert_complex)
        self.add_conversion(VectorType, self._convert_vector)
        self.add_conversion(MemRefType, self._convert_memref)
        self.add_conversion(UnrankedMemRefType, lambda _: struct_of(self.index_type, POINTER))

    def pointer_to(self, memref: AnyMemRef) -> LLVMPointerType:
        """The type of the address of a memref's elements."""
        if memref.memory_space is None:
            return POINTER
        space = self.convert_attribute(memref, memref.memory_space)
        if not isinstance(space, IntegerAttr):
            raise MatchFailure(f"the memory space of {memref} is not a number")
        return LLVMPointerType(space.value)

    def _convert_complex(self, type_: ComplexType) -> Type:
        part = self.convert_type(type_.element)
        return struct_of(part, part)

    def _convert_vector(self, type_: VectorType) -> Type:
        *leading, lanes = type_.shape or (1,)
        if type_.scalable not in ((), (len(leading),)):
            raise MatchFailure(f"only the last dimension of {type_} may be scalable")
        element = self.convert_type(type_.element)
        converted: Type = VectorType((lanes,), element, (0,) if type_.scalable else ())
        for size in reversed(leading):
            converted = LLVMArrayType(size or 0, converted)
        return converted

    def _convert_memref(self, type_: MemRefType) -> Type:
        if type_.strided is None:
            raise MatchFailure(f"the layout of {type_} has no strides")
        self.convert_type(type_.element)
        pointer, per_dimension = self.pointer_to(type_), LLVMArrayType(type_.rank, self.index_type)
        sizes_and_strides = (per_dimension, per_dimension) if type_.rank else ()
        return struct_of(pointer, pointer, self.index_type, *sizes_and_strides)


def _keep_if_compatible(type_: Type) -> Type:
    if isinstance(type_, TensorLike):
        raise MatchFailure(f"LLVM has no {type_}; run --bufferize first")
    if not is_compatible(type_):
        raise MatchFailure(f"no rule converts {type_} to a type that LLVM has")
    return type_


def _small_float_as_integer(type_: FloatType) -> Type | None:
    """LLVM cannot compute with these, but it can move their bits."""
    return IntegerType(type_.width) if type_.width <= 8 else None
