"""Structured ops: loop nests over tensors or buffers."""

from collections.abc import Sequence

from conversion import (
    INDEX,
    REGISTRY,
    AffineMap,
    ArrayCodec,
    Attr,
    Block,
    Dialect,
    DialectEnumCodec,
    Effect,
    IndexType,
    Op,
    Operand,
    Operands,
    OpState,
    OwnedRegion,
    Parser,
    Printer,
    Region,
    Result,
    Results,
    ShapedType,
    SingleBlock,
    TensorType,
    always,
    attr,
    cacheable,
    operand,
    ops_in,
    result,
)
from dialects.common.checks import (
    check_dimensions,
    check_permutation,
    check_same_element,
    check_same_shape,
)
from dialects.common.directives import parse_traits, print_traits
from dialects.linalg import rules
from dialects.linalg.named_classes import NAMED_OPS as NAMED_OPS
from dialects.linalg.named_ops import (
    CASTS as CASTS,
    ContractOp as ContractOp,
    ConvolutionOp as ConvolutionOp,
    CopyOp as CopyOp,
    ElementwiseOp as ElementwiseOp,
    FillOp as FillOp,
    FillRng2DOp as FillRng2DOp,
    FixedContractionOp as FixedContractionOp,
    NamedOp as NamedOp,
    PoolingOp as PoolingOp,
)
from dialects.linalg.relayout import PackOp as PackOp, UnPackOp as UnPackOp
from dialects.linalg.rules import rank_of, scalar_type
from dialects.linalg.structured import (
    OPERANDS_FORMAT,
    SegmentedOp,
    StructuredOp,
    YieldOp as YieldOp,
)
from dialects.linalg.tiled_loop import TiledLoopOp as TiledLoopOp

ITERATOR_TYPE = DialectEnumCodec("linalg.iterator_type", "parallel reduction")
ITERATOR_TYPES = ArrayCodec(ITERATOR_TYPE)
_TRAIT_KEYS = ("doc", "indexing_maps", "iterator_types", "library_call")


class IndexOp(
    Op, name="linalg.index", effects=Effect.NONE, format="$dim attr-dict `:` type($result)"
):
    """The position of the iteration in one loop of the structured op around it."""

    depends_on_parent = True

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
        rules.check_scalar_body(self, len(self.operands) - self.input_count)


class GenericOp(
    SegmentedOp,
    _WithBody,
    name="linalg.generic",
    format=f"custom<traits>() {OPERANDS_FORMAT} custom<attrs>() $body custom<results>($tensors)",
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

    @cacheable
    def print_traits(self, printer: Printer) -> str:
        return print_traits(printer, self, _TRAIT_KEYS, self.iterator_types)

    @classmethod
    def parse_attrs(cls, parser: Parser, state: OpState) -> None:
        if parser.accept("attrs"):
            parser.expect("=")
            parser.attribute_dict(state)

    @cacheable
    def print_attrs(self, printer: Printer) -> str:
        rest = printer.attribute_dict(self, _TRAIT_KEYS)
        return rest and f" attrs = {rest}"

    def verify_signature(self) -> None:
        loops = len(self.iterator_types)
        fits = all(indexing.dims == loops for indexing in self.maps())
        self.require(fits, "needs an iterator type for each loop")
        super().verify_signature()


class _WithCombiner(_WithBody):
    """An op whose body, if it is one op, may be written as `{ dialect.op }` before the operands."""

    @classmethod
    def parse_short_body(cls, parser: Parser, state: OpState) -> None:
        if not parser.accept("{"):
            cls.parse_operands(parser, state)
            return
        start, kind = parser.position, REGISTRY.op(parser.word())
        if kind is None:
            raise parser.error("expected the name of an op", start)
        attributes = dict(kind.declaration.defaults)
        if parser.peek("{"):
            attributes.update(parser.dictionary())
        parser.expect("}")
        cls.parse_operands(parser, state)
        _, types = state.flat_operands()
        block = Block(map(scalar_type, types))
        if not block.arguments:
            parser.expected("operands")
        *inputs, output = block.arguments
        operands = inputs if cls is MapOp else [output, *inputs]
        block.insert(payload := kind.create(operands, [output.type], attributes))
        block.insert(YieldOp(payload.results))
        for op in block:
            op.origin = parser.origin(start)
        state.regions["body"] = [Region(block)]

    def print_short_body(self, printer: Printer) -> str:
        return self.print_operands(printer)

    @classmethod
    def parse_body(cls, parser: Parser, state: OpState) -> None:
        if "body" not in state.regions:
            arguments = parser.delimited("(", parser.argument, ")")
            state.regions["body"] = [parser.region(state, arguments)]

    def print_body(self, printer: Printer) -> str:
        arguments = ", ".join(map(printer.argument, self.regions[0].entry.arguments))
        return f" ({arguments}) {printer.region(self.regions[0], arguments=False)}"

    def argument_hints(self, region: Region) -> Sequence[str]:
        inputs = self.input_count
        return ["in"] * inputs + ["init"] * (len(region.entry.arguments) - inputs)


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
        check_same_element(self, self.input.type, self.output.type)
        check_same_shape(self, self.input.type, self.output.type)
        check_dimensions(self, "its dimension", [self.dimension], self.input.type.rank)
        rules.check_results(self, [self.output])


LINALG = Dialect(
    "linalg",
    ops=[*ops_in(globals(), "linalg"), *NAMED_OPS.values()],
    on_demand=["dialects.linalg.winograd"],
    interpret="dialects.linalg.interpret",
    bufferize="linalg-bufferize",
    verify_attribute=rules.verify_attribute,
)
