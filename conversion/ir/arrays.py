"""Dense elements from and to NumPy arrays. Nothing else in the IR imports NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from conversion.ir.base import Type
from conversion.ir.constraints import is_signless
from conversion.ir.elements import DenseElementsAttr, check_holds_elements
from conversion.ir.types import (
    F16,
    F32,
    F64,
    I1,
    INDEX,
    ComplexType,
    FloatType,
    IntegerType,
    ShapedType,
    TensorType,
)

_LONGEST_LIST = 100
"""More elements are written as their bytes, as mlir-opt writes them."""

_ELEMENTS: dict[str, Type] = {
    "bool": I1,
    **{f"int{width}": IntegerType(width) for width in (8, 16, 32, 64)},
    **{f"uint{width}": IntegerType(width, "u") for width in (8, 16, 32, 64)},
    **{f"float{type_.width}": type_ for type_ in (F16, F32, F64)},
    **{f"complex{2 * type_.width}": ComplexType(type_) for type_ in (F32, F64)},
}
_DTYPES = {element: name for name, element in _ELEMENTS.items()} | {INDEX: "int64"}


def from_array(given: ArrayLike, type_: ShapedType | None) -> DenseElementsAttr:
    """See `DenseElementsAttr.from_array`."""
    array = np.asarray(given)
    if type_ is None:
        if array.dtype.name not in _ELEMENTS:
            raise TypeError(f"no element type matches the dtype {array.dtype}; pass a tensor type")
        type_ = TensorType(array.shape, _ELEMENTS[array.dtype.name])
    check_holds_elements(type_)
    if array.shape not in (type_.shape, ()):
        raise ValueError(f"an array of shape {array.shape} is not a {type_}")
    dtype = _DTYPES.get(type_.element)
    if dtype is not None and array.dtype.kind == np.dtype(dtype).kind in "fc":
        array = array.astype(dtype, copy=False)  # rounds, as `DenseElementsAttr.of` would
    elif is_signless(type_.element) and array.dtype.name == f"u{dtype}":
        array = array.astype(dtype)  # the same bits
    if array.size <= _LONGEST_LIST or array.dtype.name != dtype or type_.element is I1:
        return DenseElementsAttr.of(type_, array.ravel().tolist())
    data = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
    if data == data[: array.itemsize] * array.size:
        return DenseElementsAttr.of(type_, [array.flat[0].item()])
    return DenseElementsAttr(type_, f'"0x{data.hex().upper()}"')


def to_array(dense: DenseElementsAttr) -> NDArray[Any]:  # Any: the dtype follows from the type
    """See `DenseElementsAttr.to_array`."""
    element, shape = dense.type.element, [size or 0 for size in dense.type.shape]
    if element in _DTYPES and dense.is_hex and element is not I1:
        stored = np.frombuffer(bytes.fromhex(dense.literal[3:-1]), _little_endian(element))
    else:
        stored = np.array(dense.stored_values(), _DTYPES.get(element) or _wide_dtype(element))
    return np.full(shape, stored[0]) if stored.size == 1 else stored.reshape(shape).copy()


def _little_endian(element: Type) -> np.dtype[Any]:  # Any: as above
    return np.dtype(_DTYPES[element]).newbyteorder("<")


def _wide_dtype(element: Type) -> str:
    """A dtype that holds the values of a type that NumPy lacks, such as `bf16` or `i4`."""
    if isinstance(element, IntegerType):
        return "int64" if element.width <= 64 else "object"
    if isinstance(element, FloatType | ComplexType):
        return "float64" if isinstance(element, FloatType) else "complex128"
    raise TypeError(f"NumPy has no dtype for {element}")
