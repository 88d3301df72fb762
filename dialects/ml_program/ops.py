"""Globals that hold values, and the functions that load and store them."""

from conversion import (
    Attr,
    Attribute,
    Dialect,
    Directive,
    Effect,
    FunctionOp,
    Op,
    Operand,
    Operands,
    OpState,
    Parser,
    Printer,
    Result,
    ReturnLike,
    SymbolNameCodec,
    SymbolOp,
    SymbolRefAttr,
    Symbols,
    Type,
    always,
    attr,
    cacheable,
    check_visibility,
    flag,
    operand,
    ops_in,
    self_type,
)
from dialects.common.checks import check_return, check_type
from dialects.common.directives import VALUES_FORMAT


class TokenType(Type, name="ml_program.token"):
    """Orders the loads and stores of a subgraph."""


TOKEN = TokenType()


class ExternAttr(Attribute, name="ml_program.extern", format=""):
    """The value of a global that is defined outside the program."""

    type: Type = self_type()


class FuncOp(FunctionOp, name="ml_program.func"):
    """A function whose ops run in order."""


class SubgraphOp(FunctionOp, name="ml_program.subgraph"):
    """A function whose ops are ordered only by the values and tokens that they use."""

    has_graph_regions = True

    def verify(self) -> None:
        super().verify()
        self.require(len(self.body.blocks) <= 1, "expects a region with one block")
        has_end = self.is_declaration or isinstance(self.body.entry.last, OutputOp)
        self.require(has_end, f"expects its region to end with '{OutputOp.name}'")


class ReturnOp(ReturnLike, name="ml_program.return", effects=Effect.NONE, format=VALUES_FORMAT):
    """Leaves an `ml_program.func` with its results."""

    values: Operands[Type]

    def verify(self) -> None:
        check_return(self, FuncOp)


class OutputOp(ReturnLike, name="ml_program.output", effects=Effect.NONE, format=VALUES_FORMAT):
    """Names the results of a subgraph."""

    values: Operands[Type]

    def verify(self) -> None:
        check_return(self, SubgraphOp)


class TokenOp(Op, name="ml_program.token", effects=Effect.NONE, format="attr-dict"):
    """A token that nothing comes before."""

    token: Result[TokenType] = always(TOKEN)


class GlobalOp(
    SymbolOp,
    name="ml_program.global",
    format="custom<visibility>($sym_visibility) (`mutable` $is_mutable^)? $sym_name"
    " custom<contents>($value) `:` $type attr-dict",
):
    """A value that lives as long as the program. A mutable one may start out undefined."""

    sym_name: Attr[str] = attr(codec=SymbolNameCodec())
    type: Attr[Type]
    value: Attr[Attribute | None] = attr(default=None)
    sym_visibility: Attr[str | None] = attr(default=None)
    is_mutable: Attr[bool] = flag(default=False)

    @classmethod
    def parse_visibility(cls, parser: Parser, state: OpState) -> None:
        state.set_attribute("sym_visibility", parser.one_of(("public", "private", "nested")))

    def print_visibility(self, printer: Printer) -> str:
        return f" {self.sym_visibility or 'public'}"

    @classmethod
    def parse_contents(cls, parser: Parser, state: OpState) -> None:
        if parser.accept("("):
            state.set_attribute("value", parser.attribute())
            parser.expect(")")

    def print_contents(self, printer: Printer) -> str:
        return "" if self.value is None else f"({printer.attribute(self.value)})"

    def verify_signature(self) -> None:
        check_visibility(self, self.sym_visibility)
        self.require(self.is_mutable or self.value is not None, "is immutable, but has no value")


class AccessOp(Op):
    """Loads or stores a global."""

    variable: Attr[SymbolRefAttr] = attr(key="global")

    def definition(self, symbols: Symbols) -> GlobalOp:
        """The global. Unlike other symbols, it may be in any symbol table around the op."""
        for scope in self.ancestors():
            path = symbols.resolve(scope, self.variable)
            if len(path) > len(self.variable.nested) and isinstance(path[-1], GlobalOp):
                return path[-1]
        raise self.error(f"names {self.variable}, which is no global")


class LoadOp(AccessOp, format="$variable `:` type($result) attr-dict"):
    """The value that a global has now. A later store does not change it."""

    result: Result[Type]

    def verify_symbols(self, symbols: Symbols) -> None:
        check_type(self, "its result", self.result.type, self.definition(symbols).type)


class StoreOp(AccessOp, effects=Effect.WRITE):
    """Gives a mutable global a new value."""

    value: Operand[Type] = operand(effects=Effect.CAPTURE)

    def verify_symbols(self, symbols: Symbols) -> None:
        definition = self.definition(symbols)
        self.require(definition.is_mutable, f"cannot store to the immutable {self.variable}")
        check_type(self, "its value", self.value.type, definition.type)


class GlobalLoadOp(LoadOp, name="ml_program.global_load", effects=Effect.READ):
    """The value that a global has now. A later store does not change it."""


class GlobalLoadConstOp(LoadOp, name="ml_program.global_load_const", effects=Effect.NONE):
    """The value of an immutable global."""

    def verify_symbols(self, symbols: Symbols) -> None:
        is_mutable = self.definition(symbols).is_mutable
        self.require(not is_mutable, f"cannot load the mutable {self.variable} as a constant")
        super().verify_symbols(symbols)


class GlobalStoreOp(
    StoreOp,
    name="ml_program.global_store",
    format="$variable `=` $value `:` type($value) attr-dict",
):
    """Gives a mutable global a new value."""


def _parse_ordering(parser: Parser, state: OpState, after: str, token: str) -> None:
    parser.expect("ordering")
    parser.expect("(")
    is_empty = parser.peek("(")
    state.operands[after] = (
        parser.delimited("(", parser.operand, ")") if is_empty else parser.operands()
    )
    parser.expect("->")
    state.types[token] = [parser.type()]
    parser.expect(")")


@cacheable
def _print_ordering(printer: Printer, op: Op, after: str, token: str) -> str:
    return f"ordering({printer.values(getattr(op, after)) or '()'} -> {printer.type(TOKEN)})"


class _Ordered(Op):
    Ordering = Directive(_parse_ordering, _print_ordering)


_ORDERING = "custom<Ordering>($after, type($token))"


class GlobalLoadGraphOp(
    LoadOp,
    _Ordered,
    name="ml_program.global_load_graph",
    effects=Effect.READ,
    format=f"$variable {_ORDERING} `:` type($result) attr-dict",
):
    """A load in a subgraph, which comes `after` some tokens and before its own."""

    after: Operands[TokenType] = operand(where=TOKEN, default=())
    token: Result[TokenType] = always(TOKEN)


class GlobalStoreGraphOp(
    StoreOp,
    _Ordered,
    name="ml_program.global_store_graph",
    format=f"$variable `=` $value {_ORDERING} `:` type($value) attr-dict",
):
    """A store in a subgraph, which comes `after` some tokens and before its own."""

    after: Operands[TokenType] = operand(where=TOKEN, default=())
    token: Result[TokenType] = always(TOKEN)


ML_PROGRAM = Dialect(
    "ml_program",
    ops=ops_in(globals(), "ml_program"),
    types=[TokenType],
    attributes=[ExternAttr],
    interpret="dialects.ml_program.interpret",
    bufferize="ml-program-bufferize",
)
