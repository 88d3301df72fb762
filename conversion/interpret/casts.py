"""Running unrealized casts, as the changes of type that they stand for."""

from collections.abc import Sequence

from conversion.interpret.buffers import Buffer
from conversion.interpret.data import Data
from conversion.interpret.encodings import Encoding, encoding_as
from conversion.interpret.heap import Storage
from conversion.interpret.interpreter import Interpreter
from conversion.interpret.meanings import meaning
from conversion.interpret.tensors import read_all
from conversion.interpret.type_meanings import from_parts, held_type, part_types, to_parts
from conversion.ir.base import Type
from conversion.ir.builtin import UnrealizedConversionCastOp
from conversion.ir.types import AnyMemRef


class _Opaque:
    """Values that were cast to types which mean nothing here, and wait to be cast back."""

    def __init__(self, types: tuple[Type, ...], held: list[object]) -> None:
        self.types, self.held = types, held


@meaning(UnrealizedConversionCastOp)
def _cast(op: UnrealizedConversionCastOp, run: Interpreter) -> list[object]:
    have, want = tuple(v.type for v in op.inputs), tuple(v.type for v in op.outputs)
    held = run.each(op.inputs)
    while have != want and held and isinstance(held[0], _Opaque):
        have, held = held[0].types, held[0].held
    if have == want or (_is_one_buffer(have) and _is_one_buffer(want)):
        return held
    encoding = _conversion(have, want)
    given = to_parts(held)
    parts = [part for part in given if isinstance(part, Data | Buffer)]
    if encoding is None or len(parts) != len(given):
        return [_Opaque(have, held)] * len(want)
    types = part_types(want)
    if not encoding.is_mapped and part_types(have) == types:
        return from_parts(iter(parts), want)  # the buffers among them stay the same buffers
    converted = (
        Buffer.holding(run.heap, type_, part, Storage.TENSOR, op.origin)
        if isinstance(type_, AnyMemRef)
        else part
        for part, type_ in zip(encoding.split(list(map(read_all, parts))), types, strict=True)
    )
    return from_parts(converted, want)


def _conversion(have: tuple[Type, ...], want: tuple[Type, ...]) -> Encoding | None:
    """An encoding whose `split` does the cast. It may go either way, and a mapping is preferred."""
    found = []
    if len(have) == 1 and (forward := encoding_as(have[0], want)):
        found.append(forward)
    if len(want) == 1 and (backward := encoding_as(want[0], have)):
        found.append(Encoding(want, backward.merge, backward.split, backward.is_mapped))
    return max(found, key=lambda encoding: encoding.is_mapped, default=None)


def _is_one_buffer(types: Sequence[Type]) -> bool:
    return len(types) == 1 and isinstance(held_type(types[0]), AnyMemRef)
