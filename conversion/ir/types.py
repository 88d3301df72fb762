"""The builtin types."""

from functools import cached_property

from conversion.ir.affine import AffineMap
from conversion.ir.base import Attribute, Type
from conversion.ir.layouts import Shape, StridedLayout, product_of_sizes
from conversion.support.generics import Generic, TypeVar

_Buffer_co = TypeVar("_Buffer_co", bound=Type, covariant=True, default=Type)


class IntegerType(Type):
    """`i32`, or with the prefix "s" or "u", `si32` or `ui32`."""

    width: int
    signedness: str = ""


class IndexType(Type):
    """The integer type of sizes and positions."""


class FloatType(Type):
    """`f32` and its kin. A `variant` names any format but IEEE's for that width, as "bf16"."""

    width: int
    variant: str = ""

    @property
    def name(self) -> str:
        """The type as it is written."""
        return self.variant or f"f{self.width}"


class NoneType(Type):
    """The unit type, `none`."""


class ComplexType(Type):
    """A real and an imaginary part."""

    element: Type


class TupleType(Type):
    """A fixed list of types."""

    elements: tuple[Type, ...]


class FunctionType(Type):
    """`(inputs) -> results`."""

    inputs: tuple[Type, ...]
    results: tuple[Type, ...]


class OpaqueType(Type):
    """A type of a dialect that is not loaded, kept as its text after the `!`."""

    text: str


class ShapedType(Type):
    """A vector, or a tensor or memref of known rank. A size of None is dynamic."""

    shape: Shape
    element: Type

    @property
    def rank(self) -> int:
        """The number of dimensions."""
        return len(self.shape)

    @cached_property
    def count(self) -> int | None:
        """The number of elements, if the shape is static."""
        return product_of_sizes(self.shape)


class VectorType(ShapedType):
    """A register-like value. `scalable` lists the dimensions that are multiples of vscale."""

    scalable: tuple[int, ...] = ()


class TensorLike(Type, Generic[_Buffer_co]):
    """A type that bufferizes, and the kind of type that it turns into."""

    def buffer_type(self) -> _Buffer_co:
        """The plainest buffer that holds such a value."""
        raise NotImplementedError(f"{type(self).__name__} does not define buffer_type()")


class BufferLike(Type):
    """A type that refers to memory."""

    def tensor_type(self) -> Type:
        """The type of the value that such a buffer holds."""
        raise NotImplementedError(f"{type(self).__name__} does not define tensor_type()")


class MemRefType(ShapedType, BufferLike):
    """A reference to memory. Without a layout, the elements are contiguous and row-major."""

    layout: Attribute | None = None
    memory_space: Attribute | None = None

    def tensor_type(self) -> "TensorType":
        """The tensor of the same shape and element type."""
        return TensorType(self.shape, self.element, None)

    @cached_property
    def strided(self) -> StridedLayout | None:
        """The layout as strides and an offset, however it is spelled; None if it has none."""
        if self.layout is None:
            return StridedLayout.contiguous(self.shape)
        if isinstance(self.layout, AffineMap):
            return StridedLayout.from_map(self.layout)
        return self.layout if isinstance(self.layout, StridedLayout) else None

    def with_layout(self, layout: Attribute | None) -> "MemRefType":
        """The same type with another layout."""
        return MemRefType(self.shape, self.element, layout, self.memory_space)


class UnrankedMemRefType(BufferLike):
    """A reference to memory whose rank is known only at run time."""

    element: Type
    memory_space: Attribute | None = None

    def tensor_type(self) -> "UnrankedTensorType":
        """The unranked tensor of the same element type."""
        return UnrankedTensorType(self.element)


class TensorType(ShapedType, TensorLike[MemRefType]):
    """An immutable array of known rank."""

    encoding: Attribute | None = None

    def buffer_type(self) -> MemRefType:
        """The contiguous memref of the same shape and element type."""
        return MemRefType(self.shape, self.element, None, None)


class UnrankedTensorType(TensorLike[UnrankedMemRefType]):
    """An immutable array whose rank is known only at run time."""

    element: Type

    def buffer_type(self) -> UnrankedMemRefType:
        """The unranked memref of the same element type."""
        return UnrankedMemRefType(self.element, None)


AnyTensor = TensorType | UnrankedTensorType
AnyMemRef = MemRefType | UnrankedMemRefType
Container = ShapedType | UnrankedTensorType | UnrankedMemRefType

INDEX = IndexType()
I1, I8, I16, I32, I64 = (IntegerType(width) for width in (1, 8, 16, 32, 64))
F16, F32, F64 = (FloatType(width) for width in (16, 32, 64))
BF16 = FloatType(16, "bf16")


def element_of(type_: Type) -> Type:
    """The element type of a vector, tensor or memref; any other type is its own element."""
    return type_.element if isinstance(type_, Container) else type_


def with_element(type_: Type, element: Type) -> Type:
    """The same container of another element type; `element` itself for a scalar."""
    return type_.replace(element=element) if isinstance(type_, Container) else element


def bool_like(type_: Type) -> Type:
    """`i1`, in the shape of `type_`."""
    return with_element(type_, I1)


def compatible_shapes(a: Type, b: Type) -> bool:
    """Whether two containers can have the same shape at run time."""
    if not isinstance(a, ShapedType) or not isinstance(b, ShapedType):
        return True
    pairs = zip(a.shape, b.shape, strict=False)
    return a.rank == b.rank and all(x == y or None in (x, y) for x, y in pairs)


def width_of(element: Type) -> int:
    """The bits of an integer, an index or a float."""
    return element.width if isinstance(element, (IntegerType, FloatType)) else 64


def byte_size(type_: Type) -> int | None:
    """The bytes that a value's elements take in memory, or None if that is not known."""
    if isinstance(type_, IndexType):
        return 8
    if isinstance(type_, IntegerType | FloatType):
        return _power_of_two(-(-type_.width // 8))
    if isinstance(type_, ComplexType):
        return product_of_sizes((2, byte_size(type_.element)))
    if isinstance(type_, ShapedType) and not isinstance(type_.element, BufferLike):
        if isinstance(type_, VectorType):
            return None  # padded as the target sees fit
        return product_of_sizes((type_.count, byte_size(type_.element)))
    return None


def _power_of_two(size: int) -> int:
    return 1 << max(size - 1, 0).bit_length()
