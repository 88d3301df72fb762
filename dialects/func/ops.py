"""Functions and calls."""

from collections.abc import Mapping, Sequence

from conversion import (
    Attr,
    Block,
    CallLike,
    Dialect,
    DictAttr,
    Effect,
    FunctionConstant,
    FunctionOp,
    FunctionType,
    InlinableCall,
    Op,
    Operand,
    Operands,
    OpState,
    Parser,
    Printer,
    Result,
    Results,
    ReturnLike,
    SymbolRefCodec,
    Symbols,
    Type,
    Value,
    attr,
    flag,
    ops_in,
)
from dialects.common.checks import check_call, check_return
from dialects.common.directives import VALUES_FORMAT


class FuncOp(FunctionOp, name="func.func"):
    """A function. One without a body is declared here and defined elsewhere."""

    default_dialect = "func"

    no_inline: Attr[bool] = flag(default=False)

    def is_argument_writable(self, index: int) -> bool | None:
        from dialects.bufferization.attributes import marked_writable

        return marked_writable(self, index)

    def donated_results(self) -> Mapping[int, int]:
        from dialects.bufferization.attributes import IREE_OUTPUT, donations_of

        return donations_of(self) or donations_of(self, IREE_OUTPUT)


class ReturnOp(ReturnLike, name="func.return", effects=Effect.NONE, format=VALUES_FORMAT):
    """Leaves the function with its results."""

    values: Operands[Type]

    def verify(self) -> None:
        check_return(self, FuncOp)


def _function_named(user: Op, name: str, symbols: Symbols) -> FunctionType:
    function = symbols.lookup(user, name)
    if not isinstance(function, FuncOp):
        raise user.error(f"'{name}' does not reference a valid function")
    return function.function_type


class CallOp(
    InlinableCall,
    name="func.call",
    format="$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $outputs)",
):
    """Calls a function by name."""

    callee: Attr[str] = attr(codec=SymbolRefCodec())
    arguments: Operands[Type]
    outputs: Results[Type]
    arg_attrs: Attr[tuple[DictAttr, ...] | None] = attr(default=None)
    res_attrs: Attr[tuple[DictAttr, ...] | None] = attr(default=None)
    no_inline: Attr[bool] = flag(default=False)

    @property
    def callee_name(self) -> str:
        return self.callee

    def make_branch(self, block: Block, values: Sequence[Value]) -> Op:
        from dialects.cf.ops import BranchOp  # only the inliner needs it

        return BranchOp(block, values)

    def verify_symbols(self, symbols: Symbols) -> None:
        check_call(self, self.arguments, _function_named(self, self.callee, symbols))


class CallIndirectOp(
    CallLike,
    name="func.call_indirect",
    format="$callee `(` $arguments `)` attr-dict `:`"
    " custom<signature>($callee, $arguments, $outputs)",
):
    """Calls a function value."""

    callee: Operand[FunctionType]
    arguments: Operands[Type]
    outputs: Results[Type]
    arg_attrs: Attr[tuple[DictAttr, ...] | None] = attr(default=None)
    res_attrs: Attr[tuple[DictAttr, ...] | None] = attr(default=None)

    def verify_signature(self) -> None:
        check_call(self, self.arguments, self.callee.type)

    @classmethod
    def parse_signature(cls, parser: Parser, state: OpState) -> None:
        signature = parser.function_type()
        state.types |= {"callee": [signature], "arguments": [*signature.inputs]}
        state.types["outputs"] = [*signature.results]

    def print_signature(self, printer: Printer) -> str:
        return f" {printer.type(self.callee.type)}"


class ConstantOp(
    FunctionConstant,
    name="func.constant",
    effects=Effect.NONE,
    format="attr-dict $value `:` type($result)",
):
    """A function, as a value."""

    result_name = "f"

    value: Attr[str] = attr(codec=SymbolRefCodec())
    result: Result[FunctionType]

    def verify_symbols(self, symbols: Symbols) -> None:
        if _function_named(self, self.value, symbols) is not self.result.type:
            raise self.error(f"has another type than @{self.value}")


FUNC = Dialect(
    "func",
    ops=ops_in(globals(), "func"),
    interpret="dialects.func.interpret",
    bufferize="func-bufferize",
)
