"""LLVM's types. Integers, floats and 1-D vectors are the builtin ones."""

import re
from collections.abc import Sequence

from conversion import (
    AttributeParser,
    AttributePrinter,
    Constraint,
    FloatType,
    OpaqueType,
    Type,
    VectorType,
    byte_size,
    is_signless,
    quote,
)
from conversion.support import Self

FLOAT_NAMES = {
    "f16": "half",
    "bf16": "bfloat",
    "f32": "float",
    "f64": "double",
    "f80": "x86_fp80",
    "f128": "fp128",
}
"""The float types that LLVM has, and its names for them."""

_UNDECLARED = "label metadata ppc_fp128 target token vec x86_amx x86_mmx"
"""Keywords of types that are kept as text, as are release 12's names of floats."""


class LLVMVoidType(Type, name="llvm.void"):
    """What a function without a result returns."""


class LLVMPointerType(Type, name="llvm.ptr"):
    """An address. Before LLVM 17, a pointer named the type that it points to."""

    address_space: int = 0
    pointee: Type | None = None

    @classmethod
    def parse_parameters(cls, parser: AttributeParser) -> Self:
        if not parser.accept("<"):
            return cls()
        pointee = None if parser.is_number_next() else _parse_nested(parser)
        space = parser.integer() if pointee is None or parser.accept(",") else 0
        parser.expect(">")
        return cls(space, pointee)

    def print_parameters(self, printer: AttributePrinter) -> str:
        parts = [_print_nested(printer, self.pointee)] if self.pointee else []
        parts += [str(self.address_space)] if self.address_space else []
        return f"<{', '.join(parts)}>" if parts else ""


class LLVMArrayType(Type, name="llvm.array"):
    """A fixed number of values of one type."""

    size: int
    element: Type

    def verify(self) -> None:
        self.require(self.size >= 0, "cannot have a negative size")

    @classmethod
    def parse_parameters(cls, parser: AttributeParser) -> Self:
        parser.expect("<")
        start, sizes = parser.position, parser.dimensions()
        if len(sizes) != 1 or sizes[0] is None:
            raise parser.error("expected a size and 'x'", start)
        element = _parse_nested(parser)
        parser.expect(">")
        return cls(sizes[0], element)

    def print_parameters(self, printer: AttributePrinter) -> str:
        return f"<{self.size} x {_print_nested(printer, self.element)}>"


class LLVMStructType(Type, name="llvm.struct"):
    """A fixed list of values. One with a name may leave them out, or call them `opaque`."""

    members: tuple[Type, ...] | None
    is_packed: bool = False
    identifier: str | None = None
    is_opaque: bool = False

    @classmethod
    def parse_parameters(cls, parser: AttributeParser) -> Self:
        parser.expect("<")
        identifier = parser.string() if parser.peek('"') else None
        has_body = identifier is None or parser.accept(",")
        is_opaque = identifier is not None and parser.accept("opaque")
        is_packed, members = parser.accept("packed"), None
        if has_body and not is_opaque:
            members = tuple(parser.delimited("(", lambda: _parse_nested(parser), ")"))
        parser.expect(">")
        return cls(members, is_packed, identifier, is_opaque)

    def print_parameters(self, printer: AttributePrinter) -> str:
        parts = [] if self.identifier is None else [quote(self.identifier)]
        if self.members is not None:
            members = ", ".join(_print_nested(printer, member) for member in self.members)
            parts.append(f"{'packed ' * self.is_packed}({members})")
        return f"<{', '.join(parts + ['opaque'] * self.is_opaque)}>"


class LLVMFunctionType(Type, name="llvm.func"):
    """The signature of a function, which has one result or returns `void`."""

    result: Type
    inputs: tuple[Type, ...]
    is_variadic: bool = False

    @property
    def results(self) -> tuple[Type, ...]:
        """The result, or nothing for `void`."""
        return () if self.result is VOID else (self.result,)

    @property
    def returned(self) -> Type | None:
        """The result, or None for `void`: the type that a call takes."""
        return None if self.result is VOID else self.result

    @classmethod
    def parse_parameters(cls, parser: AttributeParser) -> Self:
        def parameter() -> Type | None:
            return None if parser.accept("...") else _parse_nested(parser)

        parser.expect("<")
        result, inputs = _parse_nested(parser), parser.delimited("(", parameter, ")")
        if None in inputs[:-1]:
            raise parser.error("expected '...' only after the last parameter")
        parser.expect(">")
        return cls(result, tuple(filter(None, inputs)), None in inputs)

    def print_parameters(self, printer: AttributePrinter) -> str:
        inputs = [_print_nested(printer, type_) for type_ in self.inputs]
        listed = ", ".join(inputs + ["..."] * self.is_variadic)
        return f"<{_print_nested(printer, self.result)} ({listed})>"


KEYWORDS: dict[str, type[Type]] = {
    kind.mnemonic.removeprefix("llvm."): kind
    for kind in (LLVMVoidType, LLVMPointerType, LLVMArrayType, LLVMStructType, LLVMFunctionType)
}
VOID, POINTER = LLVMVoidType(), LLVMPointerType()


def _parse_nested(parser: AttributeParser) -> Type:
    """Inside one of the dialect's types, another goes without its `!llvm.`."""
    keyword = parser.next_word()
    if keyword in KEYWORDS:
        parser.word()
        kind = KEYWORDS[keyword]
        return (
            VOID if kind is LLVMVoidType else parser.nested(lambda: kind.parse_parameters(parser))
        )
    if keyword in _UNDECLARED.split() or keyword in FLOAT_NAMES.values():
        return OpaqueType(f"llvm.{parser.word()}{_take_brackets(parser)}")
    return parser.type()


def _take_brackets(parser: AttributeParser) -> str:
    """Reads `<...>` as text, if it comes next."""
    start, depth = parser.position, 0
    if not parser.peek("<"):
        return ""
    for mark in re.compile(r'"[^"]*"|[<>]').finditer(parser.text, start):
        depth += (mark[0] == "<") - (mark[0] == ">")
        if not depth:
            parser.skip_to(mark.end())
            return parser.text[start : mark.end()]
    raise parser.error("expected '>'", len(parser.text))


def _print_nested(printer: AttributePrinter, type_: Type) -> str:
    return printer.type(type_).removeprefix("!llvm.")


def struct_of(*members: Type) -> LLVMStructType:
    """The plain struct of these members."""
    return LLVMStructType(members)


def member_type(aggregate: Type, position: Sequence[int]) -> Type | None:
    """The type at a position in nested structs and arrays; None if there is no such position."""
    for index in position:
        if isinstance(aggregate, LLVMArrayType) and 0 <= index < aggregate.size:
            aggregate = aggregate.element
        elif isinstance(aggregate, LLVMStructType) and 0 <= index < len(aggregate.members or ()):
            aggregate = (aggregate.members or ())[index]
        else:
            return None
    return aggregate


def is_float(type_: Type) -> bool:
    """Whether the type is one of LLVM's floats."""
    return isinstance(type_, FloatType) and type_.name in FLOAT_NAMES


def is_compatible(type_: Type) -> bool:
    """Whether LLVM has the type, so that it needs no conversion."""
    if isinstance(type_, VectorType):
        return type_.rank == 1 and is_compatible(type_.element)
    name = type_.text if isinstance(type_, OpaqueType) else type_.mnemonic
    return is_signless(type_) or is_float(type_) or name.startswith(("llvm.", "llvm<"))


def scalar_alignment(type_: Type) -> int:
    """The alignment that an array of such numbers has on any target."""
    return min(byte_size(type_) or 1, 8)


def lane_type(type_: Type) -> Type:
    """The element of a 1-D vector; any other type itself."""
    return type_.element if isinstance(type_, VectorType) and type_.rank == 1 else type_


COMPATIBLE = Constraint("a type that LLVM has", is_compatible)
A_POINTER = Constraint("a pointer", lambda t: isinstance(t, LLVMPointerType))
AN_INTEGER = Constraint("a signless integer", is_signless)
A_VECTOR = Constraint("a 1-D vector", lambda t: isinstance(t, VectorType) and is_compatible(t))
INTEGERS = Constraint(
    "a signless integer, or a vector of them", lambda t: is_signless(lane_type(t))
)
FLOATS = Constraint("one of LLVM's floats, or a vector of them", lambda t: is_float(lane_type(t)))
POINTERS = Constraint("a pointer, or a vector of them", lambda t: A_POINTER.holds(lane_type(t)))
