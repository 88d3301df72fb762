"""Unrealized casts, and the changes of type that they commonly stand for."""

from collections.abc import Sequence
from typing import NamedTuple

from conversion.interpret.buffers import Buffer
from conversion.interpret.data import Data
from conversion.interpret.heap import Storage
from conversion.interpret.interpreter import Interpreter
from conversion.interpret.meanings import meaning
from conversion.interpret.numbers import NumberType, cast_elements, make_complex
from conversion.interpret.tensors import read_all
from conversion.ir.base import Type
from conversion.ir.builtin import UnrealizedConversionCastOp
from conversion.ir.types import (
    AnyMemRef,
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    VectorType,
    compatible_shapes,
    element_of,
)

_FAMILIES = (IntegerType | IndexType, FloatType, ComplexType, VectorType)


def can_stand_for(new: Sequence[Type], old: Type) -> bool:
    """Whether values of the `new` types can hold the numbers of an `old` one.

    They can in another container or width, and a complex number can as its two parts.
    """
    element = element_of(old)
    if len(new) == 2 and isinstance(element, ComplexType):
        element = element.element
    elif len(new) != 1:
        return False
    return all(
        (
            isinstance(type_, NumberType) == isinstance(old, NumberType)
            and compatible_shapes(type_, old)
        )
        and any(isinstance(element, f) and isinstance(element_of(type_), f) for f in _FAMILIES)
        for type_ in new
    )


def split(data: Data, types: Sequence[Type]) -> list[Data]:
    """The values of those `types` that stand for `data`."""
    parts = [data.values] if len(types) == 1 else [data.values.real, data.values.imag]
    pairs = zip(parts, types, strict=True)
    return [Data.computed(cast_elements(part, element_of(type_)), data) for part, type_ in pairs]


def merge(parts: Sequence[Data], type_: Type) -> Data:
    """Undoes `split`."""
    values = parts[0].values if len(parts) == 1 else make_complex(parts[0].values, parts[1].values)
    return Data.computed(cast_elements(values, element_of(type_)), *parts)


class _Disguised(NamedTuple):
    """Values that were cast to types which mean nothing here, and wait to be cast back."""

    types: list[Type]
    held: list[object]


@meaning(UnrealizedConversionCastOp)
def _cast(op: UnrealizedConversionCastOp, run: Interpreter) -> list[object]:
    have, want = [v.type for v in op.inputs], [v.type for v in op.outputs]
    held = run.each(op.inputs)
    while have != want and held and isinstance(held[0], _Disguised):
        have, held = held[0]
    if have == want or (_is_one_buffer(have) and _is_one_buffer(want)):
        return held
    parts = [read_all(each) for each in held if isinstance(each, Data | Buffer)]
    if len(parts) == len(have) == 1 and can_stand_for(want, have[0]):
        parts = split(parts[0], want)
    elif len(parts) == len(have) and len(want) == 1 and can_stand_for(have, want[0]):
        parts = [merge(parts, want[0])]
    else:
        return [_Disguised(have, held)] * len(want)
    return [
        Buffer.holding(run.heap, type_, part, Storage.TENSOR, op.origin)
        if isinstance(type_, AnyMemRef)
        else part
        for part, type_ in zip(parts, want, strict=True)
    ]


def _is_one_buffer(types: Sequence[Type]) -> bool:
    return len(types) == 1 and isinstance(types[0], AnyMemRef)
