"""The memref ops that speak to the hardware: atomics, DMA, prefetching and promises."""

from collections.abc import Sequence

from conversion import (
    I32,
    INDEX,
    AnyLayout,
    Attr,
    Effect,
    FloatType,
    IndexType,
    IntegerCodec,
    MemRefType,
    Op,
    Operand,
    Operands,
    OpState,
    OwnedRegion,
    Parser,
    Printer,
    Result,
    Results,
    ReturnLike,
    SingleBlock,
    TransferStartLike,
    TransferWaitLike,
    Type,
    Value,
    ViewLike,
    attr,
    check_types,
    effects_of,
    element_of,
    is_signless,
    numbered_keywords,
    operand,
    same_type_as,
)
from dialects.common.checks import check_alignment, check_body, check_indices, check_yield
from dialects.common.directives import parse_buffer_types

ATOMIC_KINDS = numbered_keywords(
    "addf addi andi assign maximumf maxnumf maxs maxu minimumf minnumf mins minu mulf muli ori xori"
)
HINT_FORMAT = "custom<hint>($is_write, $locality, $is_data_cache) attr-dict `:` type($memref)"


def combines(kind: str, type_: Type) -> bool:
    """Whether one of the `ATOMIC_KINDS` works on that type."""
    is_float = isinstance(type_, FloatType)
    return (is_float or is_signless(type_)) and (kind == "assign" or kind.endswith("f") == is_float)


class AssumeAlignmentOp(
    ViewLike,
    name="memref.assume_alignment",
    effects=Effect.NONE,
    format="$memref `,` $alignment attr-dict `:` type($memref)",
):
    """The same buffer, promised to be aligned."""

    result_name = "assume_align"

    memref: Operand[MemRefType]
    alignment: Attr[int] = attr(codec=IntegerCodec(I32))
    result: Result[MemRefType] = same_type_as("memref")

    def verify_signature(self) -> None:
        check_alignment(self, self.alignment)


class DistinctObjectsOp(
    Op,
    name="memref.distinct_objects",
    format="$memrefs attr-dict `:` custom<types>($memrefs, $outputs)",
):
    """The same buffers, promised not to overlap.

    Its effects are left unknown, since no trait says that each result is a view of its operand.
    """

    memrefs: Operands[MemRefType]
    outputs: Results[MemRefType]

    def verify_signature(self) -> None:
        self.require(self.operands, "needs at least one operand")
        check_types(self, "returns", self.results, [v.type for v in self.operands], "takes")

    @classmethod
    def parse_types(cls, parser: Parser, state: OpState) -> None:
        state.types["memrefs"] = state.types["outputs"] = parser.types()

    def print_types(self, printer: Printer) -> str:
        return f" {printer.types_of(self.operands)}"


class AtomicRMWOp(
    AnyLayout,
    name="memref.atomic_rmw",
    format="$kind $value `,` $memref `[` $indices `]` attr-dict `:`"
    " `(` type($value) `,` type($memref) `)` `->` type($result)",
):
    """Combines a value with one element in a single step, and returns the old element."""

    kind: Attr[str] = attr(codec=ATOMIC_KINDS)
    value: Operand[Type] = operand(like="memref", derive=element_of)
    memref: Operand[MemRefType] = operand(effects=Effect.READ | Effect.WRITE)
    indices: Operands[IndexType]
    result: Result[Type] = same_type_as("value")

    def verify_signature(self) -> None:
        check_indices(self, self.memref.type, self.indices)
        if not combines(self.kind, self.value.type):
            raise self.error(f"cannot apply '{self.kind}' to {self.value.type}")


class AtomicYieldOp(
    ReturnLike,
    name="memref.atomic_yield",
    effects=Effect.NONE,
    format="$value attr-dict `:` type($value)",
):
    """Ends a `generic_atomic_rmw` with the element to store."""

    value: Operand[Type]

    def verify(self) -> None:
        check_yield(self, GenericAtomicRMWOp.name)


class GenericAtomicRMWOp(
    AnyLayout,
    SingleBlock,
    name="memref.generic_atomic_rmw",
    format="$memref `[` $indices `]` `:` type($memref) $body attr-dict",
):
    """Replaces one element, in a single step, with what the region makes of it."""

    terminator = AtomicYieldOp

    memref: Operand[MemRefType] = operand(effects=Effect.READ | Effect.WRITE)
    indices: Operands[IndexType]
    body: OwnedRegion
    result: Result[Type] = same_type_as("memref", element_of)

    def verify(self) -> None:
        self.require(combines("assign", self.result.type), "needs integer or float elements")
        check_body(self, self.body, [self.result.type])
        is_pure = all(effects_of(op) is Effect.NONE for op in self.body.entry)
        self.require(is_pure, "expects a body without side effects")


class PrefetchHint(AnyLayout, effects=Effect.WRITE):
    """Asks for an element to be brought into a cache."""

    is_write: Attr[bool] = attr(key="isWrite", kw_only=True)
    locality: Attr[int] = attr(key="localityHint", codec=IntegerCodec(I32), kw_only=True)
    is_data_cache: Attr[bool] = attr(key="isDataCache", kw_only=True)

    def verify_signature(self) -> None:
        self.require(0 <= self.locality <= 3, "expects a locality from 0 to 3")

    @classmethod
    def parse_hint(cls, parser: Parser, state: OpState) -> None:
        parser.expect(",")
        state.set_attribute("is_write", parser.one_of(("read", "write")) == "write")
        parser.expect(",", "locality", "<")
        state.attributes["localityHint"] = parser.number(I32)
        parser.expect(">", ",")
        state.set_attribute("is_data_cache", parser.one_of(("data", "instr")) == "data")

    def print_hint(self, printer: Printer) -> str:
        access = "write" if self.is_write else "read"
        return f", {access}, locality<{self.locality}>, {'data' if self.is_data_cache else 'instr'}"


class PrefetchOp(
    PrefetchHint, name="memref.prefetch", format=f"$memref `[` $indices `]` {HINT_FORMAT}"
):
    """Asks for an element to be brought into a cache."""

    memref: Operand[MemRefType] = operand(effects=Effect.READ)
    indices: Operands[IndexType]

    def verify_signature(self) -> None:
        super().verify_signature()
        check_indices(self, self.memref.type, self.indices)


class DmaStartOp(TransferStartLike, name="memref.dma_start", format="custom<transfer>($arguments)"):
    """Starts a copy, which goes on until a `dma_wait` for its tag.

    Its effects are left unknown, since it uses its buffers after it has returned.
    """

    arguments: Operands[Type]
    """The source, the target, a length, the tag, and perhaps a stride and its length.

    Each buffer is followed by its indices.
    """

    def _places(self) -> Sequence[tuple[Value, Sequence[Value], Sequence[Value]]]:
        """Each buffer, its indices, and the other operands that follow those."""
        starts = [i for i, v in enumerate(self.operands) if isinstance(v.type, MemRefType)]
        places = []
        for start, end in zip(starts, [*starts[1:], None], strict=False):
            buffer, *rest = self.operands[start:end]
            assert isinstance(buffer.type, MemRefType)
            check_indices(self, buffer.type, rest[: buffer.type.rank])
            places.append((buffer, rest[: buffer.type.rank], rest[buffer.type.rank :]))
        return places

    @property
    def tag_element(self) -> tuple[Value, object]:
        tag, indices, _ = self._places()[-1]
        return tag, tuple(indices)

    def verify_signature(self) -> None:
        extras = [len(extra) for _, _, extra in self._places()]
        self.require(
            extras in ([0, 1, 0], [0, 1, 2])
            and isinstance(self.operands[0].type, MemRefType)
            and sum(value.type is not INDEX for value in self.operands) == 3,
            "expects a source, a target, a length, a tag, and a stride with its length or neither",
        )

    @classmethod
    def parse_transfer(cls, parser: Parser, state: OpState) -> None:
        def place() -> list[str]:
            return [parser.operand(), *parser.delimited("[", parser.operand, "]")]

        places = [place()]
        parser.expect(",")
        places.append(place())
        parser.expect(",")
        places[1].append(parser.operand())
        parser.expect(",")
        places.append(place() + (parser.operands() if parser.accept(",") else []))
        parse_buffer_types(parser, state, places)

    def print_transfer(self, printer: Printer) -> str:
        places, pieces = self._places(), []
        for buffer, indices, extra in places:
            pieces.append(f"{printer.value(buffer)}[{printer.values(indices)}]")
            pieces += map(printer.value, extra)
        types = printer.types_of(buffer for buffer, _, _ in places)
        return f" {', '.join(pieces)}{printer.attribute_dict(self)} : {types}"


class DmaWaitOp(
    TransferWaitLike,
    name="memref.dma_wait",
    format="$tag `[` $indices `]` `,` $length attr-dict `:` type($tag)",
):
    """Waits for the copy that was started with this tag. Its effects are left unknown."""

    tag: Operand[MemRefType]
    indices: Operands[IndexType]
    length: Operand[IndexType]

    @property
    def tag_element(self) -> tuple[Value, object]:
        return self.tag, tuple(self.indices)

    def verify_signature(self) -> None:
        check_indices(self, self.tag.type, self.indices)
