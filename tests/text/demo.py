"""A dialect that uses every part of the format language."""

import enum

import conversion as c
from conversion import Attr, Operand, Operands, OptionalOperand, Result, Results, attr


class Mode(enum.IntEnum):
    EXACT = 0
    FAST = 4
    GIVE_UP = 7


class Access(enum.Flag):
    NONE = 0
    READ = 1
    WRITE = 2
    RUN = 1 << 31
    UPDATE = READ | WRITE


class Pointer(c.Type, name="demo.ptr", format="(`<` $space^ `>`)?"):
    space: int = 0


class Token(c.Type, name="demo.async.token"): ...


class Record(c.Type, name="demo.record", format="`<` $members `>`"):
    members: tuple[c.Type, ...]

    def verify(self) -> None:
        self.require(c.NoneType() not in self.members, "cannot hold none")


class Row(c.Type, name="demo.row", format="`<` dimensions($size) $element `>`", stripped=True):
    size: int
    element: c.Type


class Grid(c.Type, name="demo.grid", format="`<` dimensions($shape) $element `>`"):
    shape: c.Shape
    element: c.Type


class Spaced(c.Type, name="demo.spaced", format="`<` $size `x` $element `>`"):
    size: int
    element: c.Type


class Plain(c.Type, name="demo.plain"):
    sizes: tuple[int, ...]
    rows: tuple[Row, ...]
    weight: int = 1


class Rows(c.Type, name="demo.rows", format="`<` $first `,` qualified($second) `,` $rest `>`"):
    first: Row
    second: Row
    rest: tuple[Row, ...]


class Range(c.Type, name="demo.range", format="`<` $low custom<high>(ref($low), $high) `>`"):
    low: int
    high: int

    @classmethod
    def parse_high(cls, parser: c.AttributeParser, low: int) -> int:
        return low + parser.integer() if parser.accept("+") else low

    def print_high(self, printer: c.AttributePrinter) -> str:
        return "" if self.high == self.low else f"+ {self.high - self.low}"


class Choice(c.Type, name="demo.choice"):
    options: tuple[c.Type, ...]

    @classmethod
    def parse_parameters(cls, parser: c.AttributeParser) -> "Choice":
        options: list[c.Type] = []
        while parser.accept("|" if options else "<"):
            options.append(parser.type())
        if options:
            parser.expect(">")
        return cls(tuple(options))

    def print_parameters(self, printer: c.AttributePrinter) -> str:
        return f"<{' | '.join(map(printer.type, self.options))}>" if self.options else ""

    def verify(self) -> None:
        self.require(len(set(self.options)) == len(self.options), "has an option twice")


class ModeAttr(c.Attribute, name="demo.mode", format="$value", stripped=True):
    value: Mode = c.parameter(codec=c.EnumCodec(Mode, keywords={Mode.GIVE_UP: "give-up"}))


class Port(c.Attribute, name="demo.port", format="`<` struct(params) `>`", stripped=True):
    number: int = c.parameter(codec=c.IntegerCodec(c.IntegerType(16, "u")))
    access: Access = c.parameter(default=Access.NONE, codec=c.BitEnumCodec(Access, separator=", "))
    peers: tuple[int, ...] = ()
    source: "Port | None" = c.parameter(default=None, key="from")
    label: str | None = None


class Tile(c.Attribute, name="demo.tile", format="`<` params `>`"):
    order: c.AffineMap = c.parameter(codec=c.AffineMapCodec())
    scale: float = 1.0
    is_padded: bool = False


class Lanes(
    c.Attribute, name="demo.lanes", format="`<` (`all`):(custom<DimensionList>($of)^)? `>`"
):
    of: c.Shape = ()


class Zero(c.Attribute, name="demo.zero"):
    type: c.Type = c.self_type()


class Address(c.Attribute, name="demo.address", stripped=True):
    offset: int
    type: Pointer = c.self_type()


class ClausesOp(
    c.Op,
    name="demo.clauses",
    format="oilist(`if` `(` $condition `)` | `on` $targets `:` type($targets) | `tile` $tile"
    " | `eager` $eager) attr-dict",
):
    condition: OptionalOperand = c.operand(where=c.I1, default=None)
    targets: Operands = c.operand(default=())
    tile: Attr[int] = attr(default=1)
    eager: Attr[bool] = c.flag(default=False)


class EitherOp(
    c.Op,
    name="demo.either",
    format="($value^):(`undef`)? (`cold`):(`hot` $is_hot^)? attr-dict (`:` type($value)^)?"
    " (`->` type($output)^)?",
):
    value: OptionalOperand
    is_hot: Attr[bool] = c.flag(default=False)
    output: c.OptionalResult = c.result(default=None)


class NamesOp(
    c.Op,
    name="demo.names",
    format="$mode `,` $port `,` qualified($spare) attr-dict `:` type($short) `,`"
    " qualified(type($long)) `,` type($pointer)",
):
    mode: Attr[Mode] = attr(codec=c.EnumAttrCodec(ModeAttr))
    port: Attr[Port]
    spare: Attr[Port]
    short: Result[Row]
    long: Result[Row]
    pointer: Result[Pointer]


class StoredOp(
    c.Op, name="demo.stored", format="$mode $access $byte $scale $shorts $mask $hint attr-dict"
):
    mode: Attr[Mode] = attr(codec=c.EnumCodec(Mode, c.I64))
    access: Attr[Access]
    byte: Attr[int] = attr(codec=c.IntegerCodec(c.I8))
    scale: Attr[float] = attr(codec=c.FloatCodec(c.F32))
    shorts: Attr[tuple[int, ...]] = attr(codec=c.SizesCodec(c.I16))
    mask: Attr[tuple[bool, ...]] = attr(codec=c.DenseArrayCodec(c.I1))
    hint: Attr[Port | None] = attr(default=None)
    retries: Attr[int] = attr(default=3, optional=True)


class PropertiesOp(c.Op, name="demo.properties", format="$lane prop-dict attr-dict"):
    lane: Attr[int]
    depth: Attr[int] = attr(default=2)
    label: Attr[str | None] = attr(default=None)


class GatherOp(c.Op, name="demo.gather", format="$rows `:` type($rows) attr-dict"):
    rows: c.OperandGroups = c.operand(key="row_sizes")


class SplitOp(
    c.Op, name="demo.split", format="attr-dict `[` type($left) `]` `` `[` type($right) `]`"
):
    has_result_segments = True

    left: Results
    right: Results


class PairsOp(c.Op, name="demo.pairs", format="operands attr-dict `:` type(operands)"):
    equal_variadics = True

    keys: Operands
    values: Operands


class SparseOp(
    c.Op,
    name="demo.sparse",
    format="$base (`[` $offset^ `]`)? (`,` $mask^)? attr-dict `:` type(operands)",
):
    base: Operand
    offset: OptionalOperand
    mask: OptionalOperand


class RaceOp(c.Op, name="demo.race", format="attr-dict-with-keyword regions `\\n` `end`"):
    has_graph_regions = True

    first: c.OwnedRegion
    others: c.OwnedRegions


class ForkOp(c.Terminator, name="demo.fork", format="attr-dict `->` successors"):
    first: c.Successor
    others: c.Successors


def parse_tokens(parser: c.Parser, state: c.OpState, field: str) -> None:
    if parser.peek("["):
        state.operands[field] = parser.delimited("[", parser.operand, "]")


@c.cacheable
def print_tokens(printer: c.Printer, op: c.Op, field: str) -> str:
    return f"[{printer.values(tokens)}]" if (tokens := getattr(op, field)) else ""


def parse_like(parser: c.Parser, state: c.OpState, source: str, result: str) -> None:
    state.types[result] = [c.element_of(state.types[source][0])]


class WindowOp(
    c.Op,
    name="demo.window",
    format="(custom<Tokens>($after)^)? $source ``"
    " custom<DynamicIndexList>($offsets, $static_offsets)"
    " (`by` custom<DimensionList>($sizes)^)? (`then` custom<Tokens>($before)^)? attr-dict `:`"
    " type($source) custom<Element>(ref(type($source)), type($result))",
):
    Tokens = c.Directive(parse_tokens, print_tokens)
    Element = c.Directive(parse_like, lambda *_: "")

    after: Operands[Token] = c.operand(where=Token())
    source: Operand[c.TensorType]
    offsets: Operands[c.IndexType]
    before: Operands[Token] = c.operand(where=Token())
    static_offsets: Attr[c.Shape]
    sizes: Attr[c.Shape | None]
    result: Result


DEMO = c.Dialect(
    "demo",
    ops=c.ops_in(globals(), "demo"),
    types=[Pointer, Token, Record, Row, Grid, Spaced, Plain, Rows, Range, Choice],
    attributes=[ModeAttr, Port, Tile, Lanes, Zero, Address],
)
PLUGIN = c.Plugin(dialects=[DEMO])
