"""Functions, calls and branches."""

from collections.abc import Sequence

from conversion import (
    NO_ATTRIBUTES,
    Attr,
    CallLike,
    DictAttr,
    Effect,
    FunctionLike,
    FunctionType,
    OperandGroups,
    Operands,
    OpState,
    OptionalOperand,
    OptionalResult,
    OwnedRegion,
    Parser,
    Printer,
    RegionArgument,
    ReturnLike,
    SymbolNameCodec,
    SymbolRefCodec,
    Symbols,
    Terminator,
    Type,
    attr,
    cacheable,
    check_types,
    flag,
    operand,
    result,
    types_of,
)
from dialects.cf.ops import ConditionalBranch, MultiwayBranch, UnconditionalBranch
from dialects.llvm.attributes import (
    CONVENTION,
    FASTMATH,
    LINKAGE,
    TAIL_CALL,
    UNNAMED_ADDRESS,
    VISIBILITY,
)
from dialects.llvm.base import LLVMOp
from dialects.llvm.types import COMPATIBLE, VOID, LLVMFunctionType, is_compatible

_IN_HEADER = "linkage visibility_ unnamed_addr CConv sym_name function_type arg_attrs res_attrs"
_Dictionaries = tuple[DictAttr, ...] | None


def _parse_signature(
    parser: Parser, state: OpState
) -> tuple[LLVMFunctionType, list[RegionArgument]]:
    """Reads `(%a: i8 {attributes}, ...) -> i32`, in which the names may be left out."""
    arguments: list[RegionArgument] = []

    def parameter() -> tuple[Type | None, DictAttr]:
        if parser.accept("..."):
            return None, NO_ATTRIBUTES
        name = parser.argument_name() if parser.peek("%") else ""
        if name:
            parser.expect(":")
        typed = parser.type(), parser.dictionary() if parser.peek("{") else NO_ATTRIBUTES
        location = parser.optional_location()
        if name:
            arguments.append((name, typed[0], location))
        return typed

    inputs, start = parser.delimited("(", parameter, ")"), parser.position
    results: list[tuple[Type | None, DictAttr]] = []
    if parser.accept("->"):
        is_listed = parser.peek("(")
        results = (
            parser.delimited("(", parameter, ")") if is_listed else [(parser.type(), NO_ATTRIBUTES)]
        )
    if len(results) > 1 or any(type_ is None for type_, _ in inputs[:-1] + results):
        raise parser.error("expected at most one result, and '...' only as the last input", start)
    for field, items in ("arg_attrs", inputs), ("res_attrs", results):
        if any(attributes for _, attributes in items):
            state.set_attribute(field, [attributes for type_, attributes in items if type_])
    types = tuple(type_ for type_, _ in inputs if type_)
    returned = next((type_ for type_, _ in results if type_), VOID)
    return LLVMFunctionType(returned, types, len(types) < len(inputs)), arguments


def _suffixes(printer: Printer, given: _Dictionaries, count: int) -> list[str]:
    """The attributes that are written after each of `count` types."""
    padded = [*(given or ()), *[NO_ATTRIBUTES] * count][:count]
    return [f" {printer.dictionary(entries)}" if entries else "" for entries in padded]


def _print_types(printer: Printer, types: Sequence[Type], given: _Dictionaries) -> list[str]:
    suffixes = _suffixes(printer, given, len(types))
    return [printer.type(type_) + suffix for type_, suffix in zip(types, suffixes, strict=True)]


def _print_results(printer: Printer, types: Sequence[Type], given: _Dictionaries) -> str:
    text = "".join(_print_types(printer, types, given))
    return text if types and not any(given or ()) else f"({text})"


class LLVMFuncOp(
    LLVMOp,
    FunctionLike,
    name="llvm.func",
    format="($linkage^)? ($visibility^)? ($unnamed_addr^)? ($convention^)? $sym_name"
    " custom<function>($function_type, $arg_attrs, $res_attrs, $body)",
):
    """A function. One without a body is declared here and defined elsewhere."""

    sym_name: Attr[str] = attr(codec=SymbolNameCodec())
    function_type: Attr[LLVMFunctionType]
    body: OwnedRegion
    linkage: Attr[str] = attr(default="external", codec=LINKAGE)
    sym_visibility: Attr[str | None] = attr(default=None)
    arg_attrs: Attr[_Dictionaries] = attr(default=None)
    res_attrs: Attr[_Dictionaries] = attr(default=None)
    no_inline: Attr[bool] = flag(default=False)
    convention: Attr[str] = attr(default="ccc", key="CConv", codec=CONVENTION)
    visibility: Attr[str] = attr(default="default", key="visibility_", codec=VISIBILITY)
    unnamed_addr: Attr[str] = attr(default="none", codec=UNNAMED_ADDRESS)

    @property
    def signature_type(self) -> FunctionType:
        return FunctionType(self.function_type.inputs, self.function_type.results)

    def verify(self) -> None:
        inputs, results = self.function_type.inputs, self.function_type.results
        self.require(all(map(is_compatible, inputs + results)), "needs types that LLVM has")
        if not self.is_declaration:
            check_types(self, "body takes", self.body.entry.arguments, inputs, "it takes")

    @classmethod
    def parse_function(cls, parser: Parser, state: OpState) -> None:
        signature, arguments = _parse_signature(parser, state)
        state.set_attribute("function_type", signature)
        parser.attribute_dict(state, keyword=True)
        if parser.peek("{") and not parser.peek("{-#"):
            state.regions["body"] = [parser.region(state, arguments)]

    def print_function(self, printer: Printer) -> str:
        signature = self.function_type
        if self.is_declaration:
            inputs = _print_types(printer, signature.inputs, self.arg_attrs)
        else:
            suffixes = _suffixes(printer, self.arg_attrs, len(signature.inputs))
            inputs = list(map(printer.argument, self.body.entry.arguments, suffixes))
        text = f"({', '.join(inputs + ['...'] * signature.is_variadic)})"
        if signature.results:
            text += f" -> {_print_results(printer, signature.results, self.res_attrs)}"
        text += printer.attribute_dict(self, _IN_HEADER.split(), keyword=True)
        return text if self.is_declaration else f"{text} {printer.region(self.body, False)}"


class CallOp(
    LLVMOp,
    CallLike,
    name="llvm.call",
    format="($convention^)? ($tail^)? custom<callee>($callee, $arguments)"
    " (`vararg` `(` $var_callee_type^ `)`)? attr-dict `:`"
    " custom<types>($arguments, $result, $arg_attrs, $res_attrs, $bundles)",
):
    """Calls a function by name, or else the one whose address is its first operand."""

    callee: Attr[str | None] = attr(codec=SymbolRefCodec())
    arguments: Operands[Type] = operand(where=COMPATIBLE)
    result: OptionalResult[Type] = result(where=COMPATIBLE, default=None)
    var_callee_type: Attr[LLVMFunctionType | None] = attr(default=None)
    arg_attrs: Attr[_Dictionaries] = attr(default=None)
    res_attrs: Attr[_Dictionaries] = attr(default=None)
    bundles: OperandGroups[Type] = operand(default=(), key="op_bundle_sizes")
    tail: Attr[str] = attr(default="none", key="TailCallKind", codec=TAIL_CALL)
    convention: Attr[str] = attr(default="ccc", key="CConv", codec=CONVENTION)
    fastmath: Attr[str] = attr(default="none", key="fastmathFlags", codec=FASTMATH)

    @property
    def callee_name(self) -> str | None:
        return self.callee

    def has_custom_form(self) -> bool:
        return not self.bundles

    def verify_signature(self) -> None:
        self.require(self.callee is not None or self.arguments, "needs a function to call")

    def verify_symbols(self, symbols: Symbols) -> None:
        if self.callee is None:
            return
        function = symbols.lookup(self, self.callee)
        if function is None or function.dialect != "llvm":
            raise self.error(f"'{self.callee}' does not reference a valid LLVM function")
        if isinstance(function, LLVMFuncOp):
            signature = function.function_type
            fixed = self.arguments[: len(signature.inputs) if signature.is_variadic else None]
            check_types(self, "passes", fixed, signature.inputs, "the callee takes")
            check_types(self, "returns", self.results, signature.results, "the callee returns")

    @classmethod
    def parse_callee(cls, parser: Parser, state: OpState) -> None:
        if parser.peek("@"):
            state.set_attribute("callee", parser.symbol())
        address = [] if "callee" in state.attributes else [parser.operand()]
        state.operands["arguments"] = address + parser.delimited("(", parser.operand, ")")

    @cacheable
    def print_callee(self, printer: Printer) -> str:
        name = self.callee
        callee = printer.value(self.operands[0]) if name is None else printer.symbol(name)
        return f" {callee}({printer.values(self.call_arguments)})"

    @classmethod
    def parse_types(cls, parser: Parser, state: OpState) -> None:
        address = [] if "callee" in state.attributes else [parser.type()]
        if address:
            parser.expect(",")
        signature, _ = _parse_signature(parser, state)
        state.types |= {"arguments": [*address, *signature.inputs], "result": [*signature.results]}
        state.set_operands("bundles", [], [])

    @cacheable
    def print_types(self, printer: Printer) -> str:
        address = f" {printer.type(self.operands[0].type)}," if self.callee is None else ""
        inputs = _print_types(printer, types_of(self.call_arguments), self.arg_attrs)
        results = _print_results(printer, types_of(self.results), self.res_attrs)
        return f"{address} ({', '.join(inputs)}) -> {results}"


class ReturnOp(
    LLVMOp,
    ReturnLike,
    name="llvm.return",
    effects=Effect.NONE,
    format="attr-dict ($value^ `:` type($value))?",
):
    """Leaves the function, or gives a global its first value."""

    value: OptionalOperand[Type] = operand(where=COMPATIBLE, default=None)

    def verify(self) -> None:
        if isinstance(function := self.parent_op, LLVMFuncOp):
            wanted = function.function_type.results
            check_types(self, "returns", self.operands, wanted, f"@{function.sym_name} returns")


# fmt: off
class BrOp(LLVMOp, UnconditionalBranch, name="llvm.br"): "Goes to a block."
class CondBrOp(LLVMOp, ConditionalBranch, name="llvm.cond_br"): "Goes to one of two blocks."
# fmt: on


class UnreachableOp(LLVMOp, Terminator, name="llvm.unreachable", format="attr-dict"):
    """Ends a block whose end is never reached."""


class SwitchOp(
    LLVMOp,
    MultiwayBranch,
    name="llvm.switch",
    format="$flag `:` type($flag) `,` $default_dest"
    " (`(` $default_values^ `:` type($default_values) `)`)?"
    " custom<cases>($case_dests, $case_operands, $case_values, $case_operand_segments) attr-dict",
):
    """Goes to the block of the case that equals the flag, or to the default."""

    lists_default = False
