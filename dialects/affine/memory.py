"""Reading and writing buffers at positions that affine maps give."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from conversion import (
    INDEX,
    AffineMap,
    AnyLayout,
    Attr,
    Effect,
    IndexType,
    MemRefType,
    Operand,
    Operands,
    OpState,
    Parser,
    Printer,
    Result,
    TagUser,
    TransferStartLike,
    TransferWaitLike,
    Type,
    Value,
    VectorType,
    attr,
    element_of,
    operand,
    result,
)
from dialects.affine.scopes import DIMENSION, Application, AppliesMaps
from dialects.affine.subscripts import can_be_subscripts, parse_subscripts, print_subscripts
from dialects.common.checks import check_indices, check_same_element
from dialects.common.directives import parse_buffer_types
from dialects.memref.hardware import HINT_FORMAT, PrefetchHint
from dialects.vector.shapes import NOT_RANK_0

_PLACE = "$memref custom<subscripts>($map, $indices)"


class Access(AppliesMaps):
    """An op on one place of its `memref`: where its `map` takes its `indices`."""

    def _place(self) -> tuple[MemRefType, AffineMap, Sequence[Value]]:
        assert isinstance(self, _Read | _Write)
        return self.memref.type, self.map, self.indices

    def applications(self) -> Sequence[Application]:
        return [self._place()[1:]]

    def verify_signature(self) -> None:
        super().verify_signature()
        buffer, function, _ = self._place()
        check_indices(self, buffer, function.results)

    def has_custom_form(self) -> bool:
        return can_be_subscripts(*self._place()[1:])

    @classmethod
    def parse_subscripts(cls, parser: Parser, state: OpState) -> None:
        state.attributes["map"], names = parse_subscripts(parser)
        state.set_operands("indices", names, [INDEX] * len(names))

    def print_subscripts(self, printer: Printer) -> str:
        return print_subscripts(printer, *self._place()[1:])


class _Read(Access):
    memref: Operand[MemRefType] = operand(effects=Effect.READ)
    map: Attr[AffineMap]
    indices: Operands[IndexType]


class _Write(Access):
    value: Operand[Type]
    memref: Operand[MemRefType] = operand(effects=Effect.WRITE)
    map: Attr[AffineMap]
    indices: Operands[IndexType]


class LoadOp(_Read, AnyLayout, name="affine.load", format=f"{_PLACE} attr-dict `:` type($memref)"):
    """Reads one element."""

    result: Result[Type] = result(like="memref", derive=element_of)


class StoreOp(
    _Write,
    AnyLayout,
    name="affine.store",
    format=f"$value `,` {_PLACE} attr-dict `:` type($memref)",
):
    """Writes one element."""

    value: Operand[Type] = operand(like="memref", derive=element_of)


class VectorLoadOp(
    _Read,
    name="affine.vector_load",
    format=f"{_PLACE} attr-dict `:` type($memref) `,` type($result)",
):
    """Reads a vector."""

    result: Result[VectorType] = result(where=NOT_RANK_0)

    def verify_signature(self) -> None:
        super().verify_signature()
        check_same_element(self, self.memref.type, self.result.type)


class VectorStoreOp(
    _Write,
    name="affine.vector_store",
    format=f"$value `,` {_PLACE} attr-dict `:` type($memref) `,` type($value)",
):
    """Writes a vector."""

    value: Operand[Type] = operand(where=NOT_RANK_0)

    def verify_signature(self) -> None:
        super().verify_signature()
        check_same_element(self, self.memref.type, self.value.type)


class PrefetchOp(
    _Read,
    PrefetchHint,
    name="affine.prefetch",
    effects=Effect.WRITE,
    format=f"{_PLACE} {HINT_FORMAT}",
):
    """Asks for an element to be brought into a cache."""


class _Dma(AppliesMaps, TagUser, format="custom<transfer>($arguments)"):
    """Its effects are left unknown, since a copy goes on between its start and the wait for it."""

    has_properties = False
    map_keys: ClassVar[tuple[str, ...]] = ()
    trailing: ClassVar[tuple[int, ...]] = ()
    """How many operands may follow the last place."""

    arguments: Operands[Type]
    """Each buffer and the operands of its map, then a length, and perhaps a stride and its own."""

    def _places(self) -> Iterator[tuple[Value, AffineMap, Sequence[Value]]]:
        start = 0
        for key in self.map_keys:
            function = self.attributes[key]
            assert isinstance(function, AffineMap)
            end = start + 1 + function.dims + function.symbols
            self.require(end < len(self.operands), "has too few operands for its maps")
            yield self.operands[start], function, self.operands[start + 1 : end]
            start = end

    @property
    def tag_element(self) -> tuple[Value, object]:
        tag, function, indices = list(self._places())[-1]
        return tag, (function, *indices)

    def _rest(self) -> Sequence[Value]:
        return self.operands[sum(1 + len(indices) for _, _, indices in self._places()) :]

    def applications(self) -> Sequence[Application]:
        return [place[1:] for place in self._places()]

    def roles(self) -> Iterator[tuple[Value, str]]:
        """A dimension will do even in the place of a symbol."""
        return ((value, DIMENSION) for _, values in self.applications() for value in values)

    def verify_signature(self) -> None:
        super().verify_signature()
        self.require(
            all(isinstance(buffer.type, MemRefType) for buffer, _, _ in self._places())
            and sum(value.type is not INDEX for value in self.operands) == len(self.map_keys)
            and len(self._rest()) in self.trailing,
            "expects buffers, each with the operands of its map, and then indices",
        )

    @classmethod
    def parse_transfer(cls, parser: Parser, state: OpState) -> None:
        places = []
        for key in cls.map_keys:
            buffer = parser.operand()
            state.attributes[key], indices = parse_subscripts(parser)
            places.append([buffer, *indices])
            parser.expect(",")
        places[-1] += parser.operands()
        parse_buffer_types(parser, state, places)

    def print_transfer(self, printer: Printer) -> str:
        places = list(self._places())
        text = ", ".join(printer.value(b) + print_subscripts(printer, m, i) for b, m, i in places)
        text += f", {printer.values(self._rest())}{printer.attribute_dict(self, self.map_keys)}"
        return f" {text} : {printer.types_of(buffer for buffer, _, _ in places)}"


class DmaStartOp(_Dma, TransferStartLike, name="affine.dma_start"):
    """Starts a copy, which goes on until a `dma_wait` for its tag."""

    map_keys = "src_map", "dst_map", "tag_map"
    trailing = 1, 3

    source_map: Attr[AffineMap] = attr(key="src_map")
    target_map: Attr[AffineMap] = attr(key="dst_map")
    tag_map: Attr[AffineMap]


class DmaWaitOp(_Dma, TransferWaitLike, name="affine.dma_wait"):
    """Waits for the copy that was started with this tag."""

    map_keys = ("tag_map",)
    trailing = (1,)

    tag_map: Attr[AffineMap]
