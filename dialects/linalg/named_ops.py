"""The structured ops whose body follows from their name."""

from collections.abc import Sequence
from typing import ClassVar

from conversion import (
    I64,
    AffineMap,
    ArrayAttr,
    Attr,
    DenseElementsAttr,
    DialectEnumCodec,
    Op,
    OpState,
    Parser,
    Printer,
    TensorType,
    attr,
    cacheable,
    pluralize,
)
from dialects.common.checks import check_type
from dialects.linalg import named_table, rules
from dialects.linalg.rules import rank_of, scalar_type
from dialects.linalg.structured import OPERANDS_FORMAT, SegmentedOp, maps_from_letters

CASTS = DialectEnumCodec("linalg.type_fn", "cast_signed cast_unsigned")
_NAMED = f"attr-dict {OPERANDS_FORMAT} custom<results>($tensors)"


class NamedOp(SegmentedOp, format=_NAMED):
    """A structured op whose body follows from its name. By default it is elementwise."""

    function: ClassVar[str] = ""
    """The scalar function that an elementwise op applies, or that a pooling op combines with."""
    indexing: ClassVar[str] = ""
    """The row of `named_classes`, if the op has one."""

    def maps(self) -> Sequence[AffineMap]:
        rank = rank_of(self.operands[-1])
        whole, scalar = AffineMap.identity(rank), AffineMap(rank, 0, ())
        return [whole if rank_of(value) else scalar for value in self.operands]

    def arity(self) -> int:
        """How many inputs the op takes."""
        if self.indexing:
            return self.indexing.count(",") + 1
        return named_table.ARITIES.get(self.function, 1)

    def verify_signature(self) -> None:
        if (self.input_count, len(self.outs)) != (self.arity(), 1):
            raise self.error(f"needs {pluralize(self.arity(), 'input')} and 1 output")
        super().verify_signature()
        rules.check_named_body(self)
        rules.UNSIGNED_INTEGERS.check(self)


class FillOp(NamedOp, name="linalg.fill"):
    """Writes one value everywhere."""

    def verify_signature(self) -> None:
        super().verify_signature()
        value, output = self.operands
        check_type(self, "the value", value.type, scalar_type(output.type))


class FillRng2DOp(NamedOp, name="linalg.fill_rng_2d"):
    """Fills a matrix with pseudo-random numbers, given their bounds and a seed."""

    function = "random"

    def maps(self) -> Sequence[AffineMap]:
        return maps_from_letters("-,-,-->mn")

    def arity(self) -> int:
        return 3


class CopyOp(NamedOp, name="linalg.copy"):
    """Copies elements, converting their type."""

    cast: Attr[str | None] = attr(default=None, codec=CASTS)


class _WithMaps(NamedOp, format=f"custom<maps>($indexing_maps) {_NAMED}"):
    indexing_maps: Attr[tuple[AffineMap, ...] | None] = attr(default=None, kw_only=True)

    def default_maps(self) -> Sequence[AffineMap]:
        """The maps that go without saying."""
        return NamedOp.maps(self)

    def maps(self) -> Sequence[AffineMap]:
        return self.default_maps() if self.indexing_maps is None else self.indexing_maps

    def to_generic(self) -> Op:
        shown = super().to_generic()
        maps = ArrayAttr(tuple(self.maps()))
        shown.attributes = shown.attributes.updated({"indexing_maps": maps})
        return shown

    def from_generic(self) -> None:
        super().from_generic()
        given = self.attributes.get("indexing_maps")
        if self.operands and given is ArrayAttr(tuple(self.default_maps())):
            self.attributes = self.attributes.updated({"indexing_maps": None})

    @classmethod
    def parse_maps(cls, parser: Parser, state: OpState) -> None:
        if parser.accept("indexing_maps"):
            parser.expect("=")
            state.attributes["indexing_maps"] = parser.attribute()

    @cacheable
    def print_maps(self, printer: Printer) -> str:
        if list(self.maps()) == list(self.default_maps()):
            return ""
        return f" indexing_maps = {printer.attribute(self.attributes['indexing_maps'])}"


class ElementwiseOp(
    _WithMaps,
    name="linalg.elementwise",
    format=f"custom<kind>($kind) custom<maps>($indexing_maps) {_NAMED}",
):
    """Applies a named scalar function; the maps may broadcast or transpose the inputs."""

    kind: Attr[str] = attr(
        codec=DialectEnumCodec("linalg.elementwise_kind", " ".join(named_table.FUNCTIONS))
    )

    def default_maps(self) -> Sequence[AffineMap]:
        return [AffineMap.identity(rank_of(self.operands[-1]))] * len(self.operands)

    @classmethod
    def parse_kind(cls, parser: Parser, state: OpState) -> None:
        parser.expect("kind", "=")
        state.attributes["kind"] = parser.attribute()

    @cacheable
    def print_kind(self, printer: Printer) -> str:
        return f" kind={printer.attribute(self.attributes['kind'])}"

    def arity(self) -> int:
        return named_table.FUNCTIONS[self.kind]


class ContractOp(_WithMaps, name="linalg.contract"):
    """Adds products of two inputs to the output, as its indexing maps say."""

    accumulates = True

    cast: Attr[str | None] = attr(default=None, codec=CASTS)

    def default_maps(self) -> Sequence[AffineMap]:
        return maps_from_letters(self.indexing) if self.indexing else ()

    def arity(self) -> int:
        return 2

    def verify_signature(self) -> None:
        super().verify_signature()
        rules.check_contraction(self)
        rules.check_complex_factors(self)


class FixedContractionOp(NamedOp):
    """Adds products of two inputs, less their zero points if it has those, to the output."""

    accumulates = True

    def maps(self) -> Sequence[AffineMap]:
        return maps_from_letters(self.indexing)

    def verify_signature(self) -> None:
        super().verify_signature()
        if self.indexing.islower() and self.arity() == 2:  # no window and no zero points
            rules.check_complex_factors(self)


class ConvolutionOp(FixedContractionOp):
    """A contraction over a sliding window."""

    strides: Attr[DenseElementsAttr | None] = attr(default=None)
    dilations: Attr[DenseElementsAttr | None] = attr(default=None)

    @property
    def window_rank(self) -> int:
        """How many dimensions the window slides along."""
        return sum(map(str.isupper, self.indexing))

    def maps(self) -> Sequence[AffineMap]:
        factors = (
            tuple(given.values()) if given else () for given in (self.strides, self.dilations)
        )
        return maps_from_letters(self.indexing, *factors)

    def verify_signature(self) -> None:
        wanted = (self.window_rank,), I64
        for factors in filter(None, (self.strides, self.dilations)):
            if (factors.type.shape, factors.type.element) != wanted:
                raise self.error(f"expects strides and dilations of type {TensorType(*wanted)}")
            self.require(all(factors.integers()), "expects strides and dilations other than 0")
        super().verify_signature()


class PoolingOp(ConvolutionOp):
    """Combines the elements under a sliding window, whose shape the second input gives."""

    def uses_element(self, index: int) -> bool:
        return index != 1
