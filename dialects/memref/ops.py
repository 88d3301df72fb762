"""Allocating, reading and writing memory."""

from conversion import (
    INDEX,
    STATIC,
    UNIT,
    AllocationScope,
    AnyLayout,
    AnyMemRef,
    Attr,
    Attribute,
    BufferSource,
    ChoiceLike,
    CopyLike,
    Dialect,
    Effect,
    FunctionLike,
    IndexType,
    MemoryResource,
    MemRefType,
    Op,
    Operand,
    Operands,
    OpState,
    OptionalOperand,
    OwnedRegion,
    Parser,
    Printer,
    Result,
    Results,
    ReturnLike,
    SingleBlock,
    SymbolNameCodec,
    SymbolOp,
    SymbolRefCodec,
    Symbols,
    Type,
    UnregisteredOp,
    always,
    attr,
    element_of,
    flag,
    operand,
    ops_in,
    result,
)
from conversion.support import deferred
from dialects.common.checks import (
    check_alignment,
    check_body,
    check_has_dimensions,
    check_indices,
    check_same_element,
    check_same_shape,
    check_yield,
    is_alignment,
)
from dialects.common.directives import SOURCE_TO_RESULT, VALUES_FORMAT
from dialects.common.later_rules import LaterRule
from dialects.memref import rules
from dialects.memref.views import (
    CastOp as CastOp,
    CollapseShapeOp as CollapseShapeOp,
    ExpandShapeOp as ExpandShapeOp,
    ExtractStridedMetadataOp as ExtractStridedMetadataOp,
    MemorySpaceCastOp as MemorySpaceCastOp,
    ReinterpretCastOp as ReinterpretCastOp,
    ReshapeOp as ReshapeOp,
    SubViewOp as SubViewOp,
    TransposeOp as TransposeOp,
    ViewOp as ViewOp,
)


class _Allocation(
    BufferSource,
    effects=Effect.ALLOCATE,
    format="`(` $dynamic_sizes `)` (`` `[` $symbols^ `]`)? attr-dict `:` type($result)",
):
    is_uninitialized = True

    result: Result[MemRefType]
    alignment: Attr[int | None] = attr(default=None)
    dynamic_sizes: Operands[IndexType] = operand(default=())
    symbols: Operands[IndexType] = operand(default=())

    def verify_signature(self) -> None:
        rules.check_allocation(self, self.result.type, self.dynamic_sizes, self.symbols)
        ALIGNED_ALLOCATION.check(self)


ALIGNED_ALLOCATION = LaterRule[_Allocation](
    22, "expects an alignment that is a power of two", lambda op: not is_alignment(op.alignment)
)


class AllocOp(_Allocation, name="memref.alloc"):
    """A new buffer on the heap."""

    result_name = "alloc"


class AllocaOp(_Allocation, name="memref.alloca"):
    """A new buffer on the stack, which lives until the function or `alloca_scope` ends."""

    result_name = "alloca"
    resource = MemoryResource.STACK

    def verify(self) -> None:
        is_scoped = any(
            isinstance(op, FunctionLike | AllocationScope | UnregisteredOp)
            or (op.has_recursive_effects and not isinstance(op, ChoiceLike))
            for op in self.ancestors()
        )
        self.require(is_scoped, "must be in a function")


class ReallocOp(
    Op,
    name="memref.realloc",
    effects=Effect.ALLOCATE,
    format=f"$source (`(` $size^ `)`)? {SOURCE_TO_RESULT}",
):
    """Frees a buffer of one dimension, and gives one of another size that starts alike."""

    source: Operand[MemRefType] = operand(effects=Effect.READ | Effect.FREE)
    result: Result[MemRefType]
    size: OptionalOperand[IndexType] = operand(default=None)
    alignment: Attr[int | None] = attr(default=None)

    def verify_signature(self) -> None:
        rules.check_realloc(self)


class DeallocOp(Op, name="memref.dealloc", format="$memref attr-dict `:` type($memref)"):
    """Frees a buffer."""

    memref: Operand[AnyMemRef] = operand(effects=Effect.FREE)


class LoadOp(
    AnyLayout, name="memref.load", format="$memref `[` $indices `]` attr-dict `:` type($memref)"
):
    """Reads one element."""

    memref: Operand[MemRefType] = operand(effects=Effect.READ)
    indices: Operands[IndexType]
    result: Result[Type] = result(like="memref", derive=element_of)
    nontemporal: Attr[bool | None] = attr(default=None)
    alignment: Attr[int | None] = attr(default=None)

    def verify_signature(self) -> None:
        check_indices(self, self.memref.type, self.indices)
        check_alignment(self, self.alignment)


class StoreOp(
    AnyLayout,
    name="memref.store",
    format="$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)",
):
    """Writes one element."""

    value: Operand[Type] = operand(like="memref", derive=element_of, effects=Effect.CAPTURE)
    memref: Operand[MemRefType] = operand(effects=Effect.WRITE)
    indices: Operands[IndexType]
    nontemporal: Attr[bool | None] = attr(default=None)
    alignment: Attr[int | None] = attr(default=None)

    def verify_signature(self) -> None:
        check_indices(self, self.memref.type, self.indices)
        check_alignment(self, self.alignment)


class CopyOp(
    CopyLike,
    AnyLayout,
    name="memref.copy",
    format="$source `,` $target attr-dict `:` type($source) `to` type($target)",
):
    """Copies all elements to a buffer of the same shape."""

    source: Operand[AnyMemRef] = operand(effects=Effect.READ)
    target: Operand[AnyMemRef] = operand(effects=Effect.WRITE)

    def verify_signature(self) -> None:
        check_same_element(self, self.source.type, self.target.type)
        check_same_shape(self, self.source.type, self.target.type)


class DimOp(
    AnyLayout,
    name="memref.dim",
    effects=Effect.NONE,
    format="attr-dict $source `,` $index `:` type($source)",
):
    """The size of one dimension."""

    result_name = "dim"

    source: Operand[AnyMemRef]
    index: Operand[IndexType]
    result: Result[IndexType] = always(INDEX)

    def verify_signature(self) -> None:
        check_has_dimensions(self, self.source.type)


class RankOp(
    AnyLayout, name="memref.rank", effects=Effect.NONE, format="$memref attr-dict `:` type($memref)"
):
    """The number of dimensions."""

    memref: Operand[AnyMemRef]
    result: Result[IndexType] = always(INDEX)


class ExtractAlignedPointerAsIndexOp(
    Op,
    name="memref.extract_aligned_pointer_as_index",
    effects=Effect.NONE,
    format="$source `:` type($source) `->` type($result) attr-dict",
):
    """The address of a buffer's memory."""

    result_name = "intptr"

    source: Operand[AnyMemRef] = operand(effects=Effect.CAPTURE)
    result: Result[IndexType] = always(INDEX)


class GlobalOp(
    SymbolOp,
    name="memref.global",
    format="($sym_visibility^)? (`constant` $constant^)? $sym_name `:` $type"
    " custom<contents>($initial_value) attr-dict",
):
    """A buffer that lives as long as the program."""

    sym_name: Attr[str] = attr(codec=SymbolNameCodec())
    type: Attr[MemRefType]
    initial_value: Attr[Attribute | None] = attr(default=None)
    """Elements; a unit attribute if uninitialized; None if it is defined elsewhere."""
    sym_visibility: Attr[str | None] = attr(default=None)
    constant: Attr[bool] = flag(default=False)
    alignment: Attr[int | None] = attr(default=None)

    @classmethod
    def parse_contents(cls, parser: Parser, state: OpState) -> None:
        if parser.accept("="):
            tensor = state.attribute("type").tensor_type()
            contents = UNIT if parser.accept("uninitialized") else parser.elements(tensor)
            state.set_attribute("initial_value", contents)

    def print_contents(self, printer: Printer) -> str:
        if (contents := self.initial_value) is None:
            return ""
        return " = uninitialized" if contents is UNIT else f" = {printer.untyped(contents)}"

    def verify_signature(self) -> None:
        rules.check_global(self)


class GetGlobalOp(
    BufferSource,
    name="memref.get_global",
    effects=Effect.NONE,
    format="$global_name `:` type($result) attr-dict",
):
    """The buffer of a global."""

    resource = MemoryResource.GLOBAL

    global_name: Attr[str] = attr(key="name", codec=SymbolRefCodec())
    result: Result[MemRefType] = result(where=STATIC)

    def is_constant(self, symbols: Symbols) -> bool:
        definition = symbols.lookup(self, self.global_name)
        return isinstance(definition, GlobalOp) and definition.constant

    def verify_symbols(self, symbols: Symbols) -> None:
        found = symbols.lookup(self, self.global_name)
        if not isinstance(found, GlobalOp):
            raise self.error(f"'{self.global_name}' does not reference a valid global memref")
        if found.type is not self.result.type:
            raise self.error(f"has another type than @{self.global_name}, which is {found.type}")


class AllocaScopeReturnOp(
    ReturnLike, name="memref.alloca_scope.return", effects=Effect.NONE, format=VALUES_FORMAT
):
    """Ends an `alloca_scope` with its results."""

    values: Operands[Type]

    def verify(self) -> None:
        check_yield(self, AllocaScopeOp.name)


class AllocaScopeOp(
    ChoiceLike,
    AllocationScope,
    SingleBlock,
    name="memref.alloca_scope",
    effects=Effect.NONE,
    format="(`->` ` ` `(` type($outputs)^ `)`)? $body attr-dict",
):
    """Runs its region, and then releases the stack buffers made in it."""

    terminator = AllocaScopeReturnOp
    implicit_terminator = True

    outputs: Results[Type]
    body: OwnedRegion

    def verify(self) -> None:
        check_body(self, self.body, ())


MEMREF = Dialect(
    "memref",
    ops=ops_in(globals(), "memref"),
    on_demand=["dialects.memref.hardware"],
    canonicalize=deferred("dialects.memref.canonicalize:populate"),
    interpret="dialects.memref.interpret",
    bufferize="scf-bufferize",
)
