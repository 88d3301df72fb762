"""Structured ops: loop nests over tensors or buffers."""

from collections.abc import Sequence
from typing import ClassVar

from conversion.ir.affine import AffineMap
from conversion.ir.attributes import ArrayAttr
from conversion.ir.base import Type
from conversion.ir.codecs import ArrayOf, DialectEnum
from conversion.ir.core import Block, Op, Region
from conversion.ir.declaration import SEGMENTS
from conversion.ir.diagnostics import count
from conversion.ir.dialect import Dialect, ops_in
from conversion.ir.elements import DenseElementsAttr
from conversion.ir.fields import (
    Attr,
    Effect,
    Operand,
    Operands,
    OwnedRegion,
    Result,
    Results,
    always,
    attr,
    operand,
    result,
)
from conversion.ir.traits import SingleBlock
from conversion.ir.types import I64, INDEX, IndexType, ShapedType, TensorType
from conversion.registry import REGISTRY
from conversion.text.parser import Parser
from conversion.text.printer import Printer
from conversion.text.state import OpState
from dialects.checks import (
    check_dimensions,
    check_permutation,
    check_same_element,
    check_same_shape,
    check_type,
)
from dialects.directives import parse_traits, print_traits
from dialects.linalg import named, rules
from dialects.linalg.relayout import PackOp as PackOp
from dialects.linalg.relayout import UnPackOp as UnPackOp
from dialects.linalg.structured import StructuredOp, maps_from_letters, rank_of, scalar_type
from dialects.linalg.structured import YieldOp as YieldOp
from dialects.linalg.tiled_loop import TiledLoopOp as TiledLoopOp

ITERATOR_TYPE = DialectEnum("linalg.iterator_type", "parallel reduction")
ITERATOR_TYPES = ArrayOf(ITERATOR_TYPE)
CASTS = DialectEnum("linalg.type_fn", "cast_signed cast_unsigned")
_OPERANDS = "custom<operands>($inputs, $outputs)"
_NAMED = f"attr-dict {_OPERANDS} custom<results>($tensors)"
_TRAIT_KEYS = ("doc", "indexing_maps", "iterator_types", "library_call")


class IndexOp(
    Op, name="linalg.index", effects=Effect.NONE, format="$dim attr-dict `:` type($result)"
):
    """The position of the iteration in one loop of the structured op around it."""

    dim: Attr[int]
    result: Result[IndexType] = always(INDEX)

    def verify(self) -> None:
        parent = self.parent_op
        if not isinstance(parent, StructuredOp):
            raise self.error("expects a structured op around it")
        check_dimensions(self, "its loop", [self.dim], parent.maps()[0].dims)


class _WithBody(StructuredOp, SingleBlock):
    terminator = YieldOp

    def verify(self) -> None:
        self.check_body(self.regions[0], len(self.outs))


class _Segmented(StructuredOp):
    inputs: Operands[Type]
    outputs: Operands[ShapedType]
    tensors: Results[TensorType] = result(default=(), kw_only=True)

    @property
    def input_count(self) -> int:
        count: int = self.attributes[SEGMENTS].values[0]  # type: ignore[attr-defined]  # verified
        return count


class GenericOp(
    _Segmented,
    _WithBody,
    name="linalg.generic",
    format=f"custom<traits>() {_OPERANDS} custom<attrs>() $body custom<results>($tensors)",
):
    """A loop nest given by its indexing maps and its scalar body."""

    indexing_maps: Attr[tuple[AffineMap, ...]]
    iterator_types: Attr[tuple[str, ...]] = attr(codec=ITERATOR_TYPES)
    body: OwnedRegion
    doc: Attr[str | None] = attr(default=None)
    library_call: Attr[str | None] = attr(default=None)

    def maps(self) -> Sequence[AffineMap]:
        return self.indexing_maps

    def argument_hints(self, region: Region) -> Sequence[str]:
        inputs = self.input_count
        return ["in"] * inputs + ["out"] * (len(region.entry.arguments) - inputs)

    @classmethod
    def parse_traits(cls, parser: Parser, state: OpState) -> None:
        parse_traits(parser, state)

    def print_traits(self, printer: Printer) -> str:
        return print_traits(printer, self, _TRAIT_KEYS, self.iterator_types)

    @classmethod
    def parse_attrs(cls, parser: Parser, state: OpState) -> None:
        if parser.accept("attrs"):
            parser.expect("=")
            parser.attribute_dict(state)

    def print_attrs(self, printer: Printer) -> str:
        rest = printer.attribute_dict(self, _TRAIT_KEYS)
        return rest and f" attrs = {rest}"

    def verify_signature(self) -> None:
        loops = len(self.iterator_types)
        self.require(
            all(m.dims == loops for m in self.maps()), "needs an iterator type for each loop"
        )
        super().verify_signature()


class _WithCombiner(_WithBody):
    """An op whose body, if it is one op, may be written as `{ dialect.op }` before the operands."""

    @classmethod
    def parse_short_body(cls, parser: Parser, state: OpState) -> None:
        if parser.accept("{"):
            start, kind = parser.position, REGISTRY.op(parser.word())
            if kind is None:
                raise parser.error("expected the name of an op", start)
            attributes = kind.declaration.defaults | dict(
                parser.dictionary() if parser.peek("{") else {}
            )
            parser.expect("}")
            cls.parse_operands(parser, state)
            block = Block(
                scalar_type(t) for f in cls.declaration.operands for t in state.types[f.name]
            )
            if not block.arguments:
                parser.expected("operands")
            *inputs, output = block.arguments
            operands = inputs if cls is MapOp else [output, *inputs]
            block.insert(payload := kind.create(operands, [output.type], attributes))
            block.insert(YieldOp(payload.results))
            for op in block:
                op.origin = parser.origin(start)
            state.regions["body"] = [Region(block)]
        else:
            cls.parse_operands(parser, state)

    def print_short_body(self, printer: Printer) -> str:
        return self.print_operands(printer)

    @classmethod
    def parse_body(cls, parser: Parser, state: OpState) -> None:
        if "body" not in state.regions:
            state.regions["body"] = [
                parser.region(state, parser.delimited("(", parser.argument, ")"))
            ]

    def print_body(self, printer: Printer) -> str:
        arguments = ", ".join(map(printer.argument, self.regions[0].entry.arguments))
        return f" ({arguments}) {printer.region(self.regions[0], arguments=False)}"

    def argument_hints(self, region: Region) -> Sequence[str]:
        return ["in"] * self.input_count + ["init"] * (
            len(region.entry.arguments) - self.input_count
        )


class MapOp(
    _WithCombiner,
    name="linalg.map",
    format="custom<short_body>($inputs, $init, $tensors) attr-dict custom<body>($body)",
):
    """Computes each element from the inputs' elements at the same place."""

    result_name = "mapped"

    inputs: Operands[ShapedType]
    init: Operand[ShapedType]
    body: OwnedRegion
    tensors: Results[TensorType] = result(default=())

    def maps(self) -> Sequence[AffineMap]:
        return [AffineMap.identity(rank_of(self.init))] * len(self.operands)

    def verify_signature(self) -> None:
        super().verify_signature()
        rules.check_exact_sizes(self)


class ReduceOp(
    _WithCombiner,
    name="linalg.reduce",
    format="custom<short_body>($inputs, $inits, $tensors) `dimensions` `=` $dimensions"
    " attr-dict custom<body>($body)",
):
    """Combines the inputs' elements along some dimensions."""

    result_name = "reduced"
    equal_variadics = True

    inputs: Operands[ShapedType]
    inits: Operands[ShapedType]
    dimensions: Attr[tuple[int, ...]]
    body: OwnedRegion
    tensors: Results[TensorType] = result(default=())

    @property
    def input_count(self) -> int:
        return len(self.operands) // 2

    def maps(self) -> Sequence[AffineMap]:
        rank, count = rank_of(self.operands[0]), self.input_count
        kept = AffineMap.projection(rank, [d for d in range(rank) if d not in self.dimensions])
        return [AffineMap.identity(rank)] * count + [kept] * count

    def verify_signature(self) -> None:
        self.require(self.operands, "needs an input")
        check_dimensions(self, "its list", self.dimensions, rank_of(self.operands[0]))
        self.require(sorted(self.dimensions) == list(self.dimensions), "needs dimensions in order")
        super().verify_signature()
        rules.check_exact_sizes(self)


class _Rearrangement(StructuredOp):
    input: Operand[ShapedType]
    init: Operand[ShapedType]
    tensors: Results[TensorType] = result(default=(), kw_only=True)

    def verify_signature(self) -> None:
        super().verify_signature()
        rules.check_exact_sizes(self)
        check_same_element(self, self.input.type, self.init.type)


class TransposeOp(
    _Rearrangement,
    name="linalg.transpose",
    format="custom<operands>($input, $init, $tensors) `permutation` `=` $permutation attr-dict",
):
    """Dimension `i` of the result is dimension `permutation[i]` of the input."""

    result_name = "transposed"

    permutation: Attr[tuple[int, ...]]

    def maps(self) -> Sequence[AffineMap]:
        order = self.permutation
        inverse = sorted(range(len(order)), key=order.__getitem__)
        return [AffineMap.projection(len(order), inverse), AffineMap.identity(len(order))]

    def verify_signature(self) -> None:
        check_permutation(self, "its list", self.permutation, rank_of(self.init))
        super().verify_signature()


class BroadcastOp(
    _Rearrangement,
    name="linalg.broadcast",
    format="custom<operands>($input, $init, $tensors) `dimensions` `=` $dimensions attr-dict",
):
    """Repeats the input along new dimensions."""

    result_name = "broadcasted"

    dimensions: Attr[tuple[int, ...]]

    def maps(self) -> Sequence[AffineMap]:
        rank = rank_of(self.init)
        kept = [d for d in range(rank) if d not in self.dimensions]
        return [AffineMap.projection(rank, kept), AffineMap.identity(rank)]

    def verify_signature(self) -> None:
        check_dimensions(self, "its list", self.dimensions, rank_of(self.init))
        super().verify_signature()


class NamedOp(_Segmented, format=_NAMED):
    """A structured op whose body follows from its name. By default it is elementwise."""

    function: ClassVar[str] = ""
    """The scalar function that an elementwise op applies, or that a pooling op combines with."""
    indexing: ClassVar[str] = ""
    """The row of the table in `named`, if the op has one."""

    def maps(self) -> Sequence[AffineMap]:
        rank = rank_of(self.operands[-1])
        whole, scalar = AffineMap.identity(rank), AffineMap(rank, 0, ())
        return [whole if rank_of(value) else scalar for value in self.operands]

    def arity(self) -> int:
        """How many inputs the op takes."""
        return (
            self.indexing.count(",") + 1 if self.indexing else named.ARITIES.get(self.function, 1)
        )

    def verify_signature(self) -> None:
        if (self.input_count, len(self.outs)) != (self.arity(), 1):
            raise self.error(f"needs {count(self.arity(), 'input')} and 1 output")
        super().verify_signature()
        rules.check_named_body(self)


class FillOp(NamedOp, name="linalg.fill"):
    """Writes one value everywhere."""

    def verify_signature(self) -> None:
        super().verify_signature()
        value, output = self.operands
        check_type(self, "the value", value.type, scalar_type(output.type))


class FillRng2DOp(NamedOp, name="linalg.fill_rng_2d"):
    """Fills a matrix with pseudo-random numbers, given their bounds and a seed."""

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
        return self.indexing_maps or self.default_maps()

    def to_generic(self) -> Op:
        shown = super().to_generic()
        shown.attributes = shown.attributes.updated(
            {"indexing_maps": ArrayAttr(tuple(self.maps()))}
        )
        return shown

    def from_generic(self) -> None:
        super().from_generic()
        if self.operands and self.attributes.get("indexing_maps") is ArrayAttr(
            tuple(self.default_maps())
        ):
            self.attributes = self.attributes.updated({"indexing_maps": None})

    @classmethod
    def parse_maps(cls, parser: Parser, state: OpState) -> None:
        if parser.accept("indexing_maps"):
            parser.expect("=")
            state.attributes["indexing_maps"] = parser.attribute()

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

    kind: Attr[str] = attr(codec=DialectEnum("linalg.elementwise_kind", " ".join(named.FUNCTIONS)))

    def default_maps(self) -> Sequence[AffineMap]:
        return [AffineMap.identity(rank_of(self.operands[-1]))] * len(self.operands)

    @classmethod
    def parse_kind(cls, parser: Parser, state: OpState) -> None:
        parser.expect("kind", "=")
        state.attributes["kind"] = parser.attribute()

    def print_kind(self, printer: Printer) -> str:
        return f" kind={printer.attribute(self.attributes['kind'])}"

    def arity(self) -> int:
        return named.FUNCTIONS[self.kind]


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


class FixedContractionOp(NamedOp):
    """Adds products of two inputs, less their zero points if it has those, to the output."""

    accumulates = True

    def maps(self) -> Sequence[AffineMap]:
        return maps_from_letters(self.indexing)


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
        super().verify_signature()


class PoolingOp(ConvolutionOp):
    """Combines the elements under a sliding window, whose shape the second input gives."""

    def uses_element(self, index: int) -> bool:
        return index != 1


def _rows() -> list[tuple[str, type[Op], dict[str, str]]]:
    rows: list[tuple[str, type[Op], dict[str, str]]] = [
        (name, NamedOp, {"function": name}) for name in named.ARITIES
    ]
    tables = (named.MATMULS, named.CONTRACTIONS, named.CONVOLUTIONS)
    for table, family in zip(tables, (ContractOp, FixedContractionOp, ConvolutionOp), strict=True):
        rows += ((name, family, {"indexing": indexing}) for name, indexing in table.items())
    for layout, (indexing, functions) in named.POOLINGS.items():
        for function in functions.split():
            members = {"indexing": indexing, "function": function}
            rows.append((f"pooling_{layout}_{function}", PoolingOp, members))
    return rows


NAMED_OPS: dict[str, type[NamedOp]] = {
    name: type(
        f"{name.title().replace('_', '')}Op", (family,), members | {"name": f"linalg.{name}"}
    )
    for name, family, members in _rows()
}
"""The classes of the ops in the table, by their name without the prefix."""


class SoftmaxOp(
    Op,
    name="linalg.softmax",
    format="attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)`"
    " `outs` `(` $output `:` type($output) `)` (`->` type($tensors)^)?",
):
    """The softmax along one dimension."""

    input: Operand[ShapedType] = operand(effects=Effect.READ)
    output: Operand[ShapedType] = operand(effects=Effect.WRITE)
    dimension: Attr[int]
    tensors: Results[TensorType] = result(default=())

    def verify_signature(self) -> None:
        check_same_shape(self, self.input.type, self.output.type)
        check_dimensions(self, "its dimension", [self.dimension], self.input.type.rank)
        rules.check_results(self, [self.output])


LINALG = Dialect(
    "linalg",
    ops=[*ops_in(globals(), "linalg"), *NAMED_OPS.values()],
    on_demand=["dialects.linalg.winograd"],
    interpret="dialects.linalg.interpret",
)
