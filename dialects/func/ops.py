"""Functions and calls."""

from collections.abc import Sequence

from conversion import (
    NO_ATTRIBUTES,
    OLDEST_RELEASE,
    Attr,
    CallLike,
    Dialect,
    DictAttr,
    Effect,
    FunctionLike,
    FunctionType,
    Op,
    Operand,
    Operands,
    OpState,
    OwnedRegion,
    Parser,
    Printer,
    RegionArgument,
    Result,
    Results,
    ReturnLike,
    SymbolNameCodec,
    SymbolRefCodec,
    Symbols,
    Type,
    attr,
    check_types,
    flag,
    ops_in,
)
from dialects.common.checks import VISIBILITIES, check_visibility
from dialects.common.directives import VALUES_FORMAT

_IN_SIGNATURE = ("sym_name", "function_type", "arg_attrs", "res_attrs")


class FuncOp(FunctionLike, name="func.func", format="custom<function>($body)"):
    """A function. One without a body is declared here and defined elsewhere."""

    default_dialect = "func"

    sym_name: Attr[str] = attr(codec=SymbolNameCodec())
    function_type: Attr[FunctionType]
    body: OwnedRegion
    sym_visibility: Attr[str | None] = attr(default=None)
    arg_attrs: Attr[tuple[DictAttr, ...] | None] = attr(default=None)
    res_attrs: Attr[tuple[DictAttr, ...] | None] = attr(default=None)
    no_inline: Attr[bool] = flag(default=False)

    def is_argument_writable(self, index: int) -> bool | None:
        from dialects.bufferization.attributes import marked_writable

        return marked_writable(self, index)

    def verify(self) -> None:
        signature = self.function_type
        check_visibility(self, self.sym_visibility)
        for given, types in (self.arg_attrs, signature.inputs), (self.res_attrs, signature.results):
            if given is not None and len(given) != len(types):
                raise self.error("needs one attribute dictionary for each argument and result")
            for key in (key for attributes in given or () for key in attributes if "." not in key):
                raise self.error(f"has the attribute '{key}', which lacks a dialect's prefix")
        if self.is_declaration:
            self.require(not self.is_public, "has no body, so it must be private")
        else:
            check_types(self, "body takes", self.body.entry.arguments, signature.inputs, "it takes")

    @classmethod
    def parse_function(cls, parser: Parser, state: OpState) -> None:
        if parser.next_word() in VISIBILITIES:
            state.set_attribute("sym_visibility", parser.word())
        state.set_attribute("sym_name", parser.symbol())
        arguments: list[RegionArgument] = []

        def attributed_type() -> tuple[Type, DictAttr]:
            return parser.type(), parser.dictionary() if parser.peek("{") else NO_ATTRIBUTES

        def parameter() -> tuple[Type, DictAttr]:
            name = parser.argument_name() if parser.peek("%") else None
            if name is not None:
                parser.expect(":")
            type_, attributes = attributed_type()
            location = parser.optional_location()
            if name is not None:
                arguments.append((name, type_, location))
            return type_, attributes

        inputs = parser.delimited("(", parameter, ")")
        results: list[tuple[Type, DictAttr]] = []
        if parser.accept("->"):
            if parser.peek("("):
                results = parser.delimited("(", attributed_type, ")")
            else:
                results = [(parser.type(), NO_ATTRIBUTES)]
        signature = FunctionType(tuple(t for t, _ in inputs), tuple(t for t, _ in results))
        state.set_attribute("function_type", signature)
        for field, items in ("arg_attrs", inputs), ("res_attrs", results):
            if any(attributes for _, attributes in items):
                state.set_attribute(field, tuple(attributes for _, attributes in items))
        parser.attribute_dict(state, keyword=True)
        if parser.peek("{") and not parser.peek("{-#"):
            start, body = parser.position, parser.region(state, arguments)
            if not body.blocks:
                raise parser.error("expected a function body that is not empty", start)
            state.regions["body"] = [body]

    def print_function(self, printer: Printer) -> str:
        def suffixes(given: Sequence[DictAttr] | None, types: Sequence[Type]) -> list[str]:
            given = given or [NO_ATTRIBUTES] * len(types)
            return [f" {printer.dictionary(entries)}" if entries else "" for entries in given]

        inputs, results = self.function_type.inputs, self.function_type.results
        after_inputs = suffixes(self.arg_attrs, inputs)
        after_results = suffixes(self.res_attrs, results)
        if self.is_declaration:
            parameters = [printer.type(t) + s for t, s in zip(inputs, after_inputs, strict=True)]
        else:
            parameters = list(map(printer.argument, self.body.entry.arguments, after_inputs))
        has_keyword = self.sym_visibility and printer.release > OLDEST_RELEASE
        text = f" {self.sym_visibility}" if has_keyword else ""
        text += f" {printer.symbol(self.sym_name)}({', '.join(parameters)})"
        if any(after_results):
            listed = (printer.type(t) + s for t, s in zip(results, after_results, strict=True))
            text += f" -> ({', '.join(listed)})"
        elif results:
            text += f" -> {printer.result_types(results)}"
        elided = [*_IN_SIGNATURE, *(["sym_visibility"] if has_keyword else [])]
        text += printer.attribute_dict(self, elided, keyword=True)
        if self.is_declaration:
            return text
        return f"{text} {printer.region(self.body, arguments=False)}"


class ReturnOp(ReturnLike, name="func.return", effects=Effect.NONE, format=VALUES_FORMAT):
    """Leaves the function with its results."""

    values: Operands[Type]

    def verify(self) -> None:
        function = self.parent_op
        if not isinstance(function, FuncOp):
            raise self.error("expects parent op 'func.func'")
        wanted = function.function_type.results
        check_types(self, "returns", self.operands, wanted, f"@{function.sym_name} returns")


def _function_named(user: Op, name: str, symbols: Symbols) -> FunctionType:
    function = symbols.lookup(user, name)
    if not isinstance(function, FuncOp):
        raise user.error(f"'{name}' does not reference a valid function")
    return function.function_type


def _check_call(call: CallLike, signature: FunctionType) -> None:
    check_types(call, "passes", call.call_arguments, signature.inputs, "the callee takes")
    check_types(call, "has the results", call.results, signature.results, "the callee returns")


class CallOp(
    CallLike,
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

    def verify_symbols(self, symbols: Symbols) -> None:
        _check_call(self, _function_named(self, self.callee, symbols))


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
        _check_call(self, self.callee.type)

    @classmethod
    def parse_signature(cls, parser: Parser, state: OpState) -> None:
        signature = parser.function_type()
        state.types |= {"callee": [signature], "arguments": [*signature.inputs]}
        state.types["outputs"] = [*signature.results]

    def print_signature(self, printer: Printer) -> str:
        return f" {printer.type(self.callee.type)}"


class ConstantOp(
    Op, name="func.constant", effects=Effect.NONE, format="attr-dict $value `:` type($result)"
):
    """A function, as a value."""

    result_name = "f"

    value: Attr[str] = attr(codec=SymbolRefCodec())
    result: Result[FunctionType]

    def verify_symbols(self, symbols: Symbols) -> None:
        if _function_named(self, self.value, symbols) is not self.result.type:
            raise self.error(f"has another type than @{self.value}")


FUNC = Dialect("func", ops=ops_in(globals(), "func"), interpret="dialects.func.interpret")
