"""Addresses, globals, and the instructions that access memory."""

from collections.abc import Sequence

from conversion import (
    I1,
    I8,
    I32,
    Attr,
    Attribute,
    IntegerCodec,
    IsolatedFromAbove,
    Operand,
    Operands,
    OpState,
    OwnedRegion,
    Parser,
    Printer,
    Result,
    SizesCodec,
    StringAttr,
    SymbolNameCodec,
    SymbolOp,
    SymbolRefCodec,
    Symbols,
    Type,
    Value,
    VectorType,
    attr,
    cacheable,
    flag,
    operand,
    result,
    same_type_as,
    with_element,
)
from dialects.common.windows import Index, dynamic_part, mix
from dialects.llvm.attributes import (
    ATOMIC_OPERATION,
    LINKAGE,
    NO_WRAP,
    ORDERING,
    UNNAMED_ADDRESS,
    VISIBILITY,
    NoWrap,
)
from dialects.llvm.base import LLVMOp
from dialects.llvm.instructions import PureOp
from dialects.llvm.types import (
    A_POINTER,
    AN_INTEGER,
    COMPATIBLE,
    INTEGERS,
    POINTERS,
    LLVMArrayType,
    struct_of,
)

_OPERAND = -(1 << 31)
"""Stands among a `getelementptr`'s constant indices for one that is an operand."""
_VOLATILE = "(`volatile` $volatile^)?"
_SCOPE = "(`syncscope` `(` $syncscope^ `)`)?"
_ATOMIC = f"(`atomic` {_SCOPE} $ordering^)?"


class GlobalOp(
    LLVMOp,
    SymbolOp,
    IsolatedFromAbove,
    name="llvm.mlir.global",
    format="($linkage^)? ($visibility^)? (`thread_local` $thread_local^)? ($unnamed_addr^)?"
    " (`constant` $constant^)? $sym_name `(` ($value^)? `)` attr-dict"
    " custom<type>($global_type) ($initializer^)?",
):
    """Memory that lives as long as the program. It starts as `value`, or as its region returns."""

    sym_name: Attr[str] = attr(codec=SymbolNameCodec())
    global_type: Attr[Type]
    initializer: OwnedRegion
    value: Attr[Attribute | None] = attr(default=None)
    linkage: Attr[str | None] = attr(default="external", codec=LINKAGE)
    constant: Attr[bool] = flag(default=False)
    alignment: Attr[int | None] = attr(default=None)
    addr_space: Attr[int] = attr(default=0, codec=IntegerCodec(I32))
    thread_local: Attr[bool] = flag(default=False, key="thread_local_")
    visibility: Attr[str] = attr(default="default", key="visibility_", codec=VISIBILITY)
    unnamed_addr: Attr[str] = attr(default="none", codec=UNNAMED_ADDRESS)

    @classmethod
    def parse_type(cls, parser: Parser, state: OpState) -> None:
        text = state.attribute("value")
        if isinstance(text, StringAttr) and not parser.peek(":"):
            type_: Type = LLVMArrayType(len(text.value.encode(errors="surrogateescape")), I8)
        else:
            parser.expect(":")
            type_ = parser.type()
        state.set_attribute("global_type", type_)
        state.set_attribute("linkage", state.attribute("linkage") or "external")

    def print_type(self, printer: Printer) -> str:
        return f" : {printer.type(self.global_type)}"

    def verify(self) -> None:
        has_both = self.value is not None and self.initializer.blocks
        self.require(not has_both, "cannot have both a value and a region")


class AddressOfOp(
    PureOp, name="llvm.mlir.addressof", format="$global_name attr-dict `:` type($result)"
):
    """The address of a global or a function."""

    global_name: Attr[str] = attr(codec=SymbolRefCodec())
    result: Result[Type] = result(where=A_POINTER)

    def verify_symbols(self, symbols: Symbols) -> None:
        if symbols.lookup(self, self.global_name) is None:
            raise self.error(f"'{self.global_name}' does not reference a global or a function")


class AllocaOp(
    LLVMOp,
    name="llvm.alloca",
    format="$count `x` $elem_type attr-dict `:` functional-type(operands, results)",
):
    """Room on the stack for `count` values."""

    count: Operand[Type] = operand(where=AN_INTEGER)
    elem_type: Attr[Type]
    result: Result[Type] = result(where=A_POINTER)
    alignment: Attr[int | None] = attr(default=None)


class GEPOp(
    PureOp,
    name="llvm.getelementptr",
    format="($no_wrap^)? $base `` custom<indices>($dynamic_indices, $constant_indices) attr-dict"
    " `:` functional-type(operands, results) `,` $elem_type",
):
    """An address: the first index counts values of `elem_type`, and the others go into one."""

    base: Operand[Type] = operand(where=POINTERS)
    dynamic_indices: Operands[Type] = operand(where=INTEGERS)
    constant_indices: Attr[tuple[int, ...]] = attr(key="rawConstantIndices", codec=SizesCodec(I32))
    elem_type: Attr[Type]
    result: Result[Type] = result(where=POINTERS)
    no_wrap: Attr[NoWrap] = attr(default=NoWrap.NONE, key="noWrapFlags", codec=NO_WRAP)

    @staticmethod
    def of(
        base: Value, indices: Sequence[Index], element: Type, no_wrap: NoWrap = NoWrap.NONE
    ) -> "GEPOp":
        """The op with its result's type. An index that is an integer must fit in 29 bits."""
        constants = tuple([index if isinstance(index, int) else _OPERAND for index in indices])
        operands, type_ = dynamic_part(indices), base.type
        for index in operands:
            type_ = (
                with_element(index.type, base.type) if isinstance(index.type, VectorType) else type_
            )
        return GEPOp(base, operands, constants, element, type_, no_wrap)

    @property
    def indices(self) -> Sequence[Index]:
        """All indices, in order."""
        return mix(self._static_indices, self.dynamic_indices)

    @property
    def _static_indices(self) -> tuple[int | None, ...]:
        return tuple([None if index == _OPERAND else index for index in self.constant_indices])

    def verify_signature(self) -> None:
        fits = self._static_indices.count(None) == len(self.dynamic_indices)
        self.require(fits, "needs an operand for each index that is not constant")

    @classmethod
    def parse_indices(cls, parser: Parser, state: OpState) -> None:
        names = state.operands["dynamic_indices"] = []

        def index() -> int:
            if not parser.peek("%"):
                return parser.integer()
            names.append(parser.operand())
            return _OPERAND

        state.set_attribute("constant_indices", parser.delimited("[", index, "]"))

    @cacheable
    def print_indices(self, printer: Printer) -> str:
        return printer.mixed(self.dynamic_indices, self._static_indices, "[", "]")


class Access(LLVMOp):
    """Reads or writes memory at an address."""

    alignment: Attr[int | None] = attr(default=None, kw_only=True)
    volatile: Attr[bool] = flag(default=False, key="volatile_", kw_only=True)
    syncscope: Attr[str | None] = attr(default=None, kw_only=True)


class _PlainAccess(Access):
    nontemporal: Attr[bool] = flag(default=False, kw_only=True)
    ordering: Attr[str] = attr(default="not_atomic", codec=ORDERING, kw_only=True)


class LoadOp(
    _PlainAccess,
    name="llvm.load",
    format=f"{_VOLATILE} $address {_ATOMIC} (`invariant` $invariant^)? attr-dict"
    " `:` type($address) `->` type($result)",
):
    """Reads a value."""

    address: Operand[Type] = operand(where=A_POINTER)
    result: Result[Type] = result(where=COMPATIBLE)
    invariant: Attr[bool] = flag(default=False)


class StoreOp(
    _PlainAccess,
    name="llvm.store",
    format=f"{_VOLATILE} $value `,` $address {_ATOMIC} attr-dict"
    " `:` type($value) `,` type($address)",
):
    """Writes a value."""

    value: Operand[Type] = operand(where=COMPATIBLE)
    address: Operand[Type] = operand(where=A_POINTER)


class AtomicRMWOp(
    Access,
    name="llvm.atomicrmw",
    format=f"{_VOLATILE} $operation $address `,` $value {_SCOPE} $ordering attr-dict"
    " `:` type($address) `,` type($value)",
):
    """Combines a value with the one in memory in a single step, and returns the old one."""

    operation: Attr[str] = attr(key="bin_op", codec=ATOMIC_OPERATION)
    address: Operand[Type] = operand(where=A_POINTER)
    value: Operand[Type] = operand(where=COMPATIBLE)
    ordering: Attr[str] = attr(codec=ORDERING)
    result: Result[Type] = same_type_as("value")


class AtomicCmpXchgOp(
    Access,
    name="llvm.cmpxchg",
    format=f"(`weak` $weak^)? {_VOLATILE} $address `,` $expected `,` $value {_SCOPE}"
    " $success_ordering $failure_ordering attr-dict `:` type($address) `,` type($value)",
):
    """Writes `value` if memory holds `expected`. Returns what it held, and whether it wrote."""

    address: Operand[Type] = operand(where=A_POINTER)
    expected: Operand[Type] = operand(like="value")
    value: Operand[Type] = operand(where=COMPATIBLE)
    success_ordering: Attr[str] = attr(codec=ORDERING)
    failure_ordering: Attr[str] = attr(codec=ORDERING)
    result: Result[Type] = same_type_as("value", lambda type_: struct_of(type_, I1))
    weak: Attr[bool] = flag(default=False)
