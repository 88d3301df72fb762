"""The values of attributes."""

from functools import lru_cache

import numpy as np

from conversion.interpret.data import Data
from conversion.interpret.faults import CannotRun
from conversion.interpret.numbers import Array, cast_elements, dtype_of
from conversion.ir.attributes import FloatAttr, IntegerAttr
from conversion.ir.base import Attribute
from conversion.ir.elements import (
    DenseElementsAttr,
    DenseResourceAttr,
    SparseElementsAttr,
    storage_bits,
)


def attribute_data(attribute: Attribute) -> Data:
    """The number or the elements that an attribute holds."""
    return Data(_values(attribute))


@lru_cache(maxsize=1 << 12)
def _values(attribute: Attribute) -> Array:
    if isinstance(attribute, IntegerAttr | FloatAttr):
        return cast_elements(np.asarray(attribute.value), attribute.type)
    if isinstance(attribute, DenseElementsAttr):
        return _dense(attribute)
    if isinstance(attribute, SparseElementsAttr):
        return _sparse(attribute)
    if not isinstance(attribute, DenseResourceAttr):
        raise CannotRun(f"{attribute} holds no numbers")
    if dense := attribute.dense():
        return _dense(dense)
    raise CannotRun(f"the file does not hold the data of the resource '{attribute.resource.name}'")


def _dense(attribute: DenseElementsAttr) -> Array:
    element, shape = attribute.type.element, [size or 0 for size in attribute.type.shape]
    dtype = dtype_of(element)
    if attribute.is_hex and storage_bits(element) == 8 * dtype.itemsize:
        flat = cast_elements(np.frombuffer(bytes.fromhex(attribute.literal[3:-1]), dtype), element)
    else:
        flat = np.array(attribute.stored_values(), dtype)
    return np.broadcast_to(flat[0], shape) if flat.size == 1 else flat.reshape(shape)


def _sparse(attribute: SparseElementsAttr) -> Array:
    type_ = attribute.type
    values = np.zeros([size or 0 for size in type_.shape], dtype_of(type_.element))
    values[tuple(_dense(attribute.indices).reshape(-1, type_.rank).T)] = _dense(attribute.values)
    return values
