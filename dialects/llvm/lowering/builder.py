"""Building llvm ops, with no op where the answer is known.

A lowering makes dozens of ops for each that it is given, so each one saved counts. Arithmetic on
integers that are known is done at once, a member that was just inserted in a struct is not
extracted again, and a function has each constant once.
"""

from collections.abc import Iterable, Sequence

from conversion import (
    I8,
    I32,
    Attribute,
    Block,
    DenseElementsAttr,
    FloatType,
    FunctionLike,
    FunctionType,
    IntegerAttr,
    IntegerType,
    MatchFailure,
    Op,
    Region,
    Rewriter,
    StringAttr,
    Symbols,
    SymbolTable,
    Type,
    Value,
    VectorType,
    byte_size,
    element_of,
    insert_symbol,
    number_attribute,
    types_of,
    width_of,
)
from dialects.common.windows import Index
from dialects.func import ops as func
from dialects.llvm import control, instructions as ops, memory
from dialects.llvm.attributes import NoWrap, Overflow
from dialects.llvm.types import POINTER, VOID, LLVMArrayType, LLVMFunctionType, member_type

_LONGEST_LOOK_BACK = 32
"""How many `insertvalue` ops `extract` looks through. Without a limit it would be quadratic."""
_CONSTANT_INDICES = range(-(1 << 28), 1 << 28)
"""What a `getelementptr` can hold as an attribute."""


class SharedOps:
    """The constants, strings and declarations that the patterns of one conversion share.

    A rollback may erase any of them, so each is checked before it is used again.
    """

    def __init__(self) -> None:
        self.symbols = Symbols()
        self.constants: dict[Block, dict[object, Op]] = {}
        self.strings: dict[tuple[Op, str], memory.GlobalOp] = {}
        self.functions: dict[tuple[Op, str], Op] = {}


class LLVMBuilder:
    """Builds llvm ops at a rewriter's insertion point. An `Index` is an integer or a value."""

    def __init__(self, rewriter: Rewriter, index_type: IntegerType, shared: SharedOps) -> None:
        self.rewriter, self.index_type, self.shared = rewriter, index_type, shared

    def emit(self, op: Op) -> Value:
        """Inserts an op, and returns its result."""
        return self.rewriter.insert(op).results[0]

    @property
    def block(self) -> Block:
        """The block that new ops go to."""
        anchor = self.rewriter.anchor
        block = self.rewriter.block if anchor is None else anchor.parent
        assert block is not None, "the rewriter has no insertion point"
        return block

    @property
    def region(self) -> Region:
        """The region that new ops go to."""
        region = self.block.parent
        assert region is not None, "the insertion point is in no region"
        return region

    # Constants

    def constant(self, value: float | Attribute, type_: Type) -> Value:
        """A constant, at the start of the region. A number goes into each lane of a vector."""
        entry = self.region.entry
        pool = self.shared.constants.setdefault(entry, {})
        key = repr(value) if isinstance(value, float) else value, type_  # -0.0 == 0.0
        known = pool.get(key)
        if known is None or not self._is_visible(known, entry):
            last = next(reversed(pool.values()), None)
            is_in_use = last is not None and self._is_visible(last, entry)
            pool.pop(key, None)
            with self.rewriter.excursion():
                self.rewriter.after(last) if last and is_in_use else self.rewriter.at_start(entry)
                constant = ops.ConstantOp(_attribute(value, type_), type_)
                known = pool[key] = self.rewriter.insert(constant)
        return known.results[0]

    def _is_visible(self, constant: Op, entry: Block) -> bool:
        anchor = self.rewriter.anchor
        if not constant.is_live or constant.parent is not entry:
            return False
        return anchor is None or anchor.parent is not entry or constant.is_before(anchor)

    def index(self, index: Index) -> Value:
        """`index` as an SSA value."""
        return self.constant(index, self.index_type) if isinstance(index, int) else index

    def poison(self, type_: Type) -> Value:
        """A value that must not be relied on."""
        return self.emit(ops.PoisonOp(type_))

    # Arithmetic

    def add(self, a: Index, b: Index, overflow: Overflow = Overflow.NONE) -> Index:
        """`a + b`."""
        if isinstance(a, int) and isinstance(b, int):
            return a + b
        if a == 0 or b == 0:
            return b if a == 0 else a
        return self.emit(ops.AddOp(self.index(a), self.index(b), overflow))

    def multiply(self, a: Index, b: Index, overflow: Overflow = Overflow.NONE) -> Index:
        """`a * b`."""
        if isinstance(a, int) and isinstance(b, int):
            return a * b
        if a == 0 or b == 0:
            return 0
        if a == 1 or b == 1:
            return b if a == 1 else a
        return self.emit(ops.MulOp(self.index(a), self.index(b), overflow))

    def resize(self, value: Value, type_: Type, *, is_signed: bool) -> Value:
        """Integers as ones of another width."""
        growth = width_of(element_of(type_)) - width_of(element_of(value.type))
        extension = ops.SExtOp if is_signed else ops.ZExtOp
        return self.cast(extension if growth > 0 else ops.TruncOp, value, type_)

    def cast(self, kind: type[ops.CastOp], value: Value, type_: Type) -> Value:
        """`value` as another type; itself, if it has that one."""
        return value if value.type is type_ else self.emit(kind(value, type_))

    def splat(self, scalar: Value, type_: VectorType) -> Value:
        """A vector with `scalar` in each lane."""
        poison = self.poison(type_)
        first = self.emit(ops.InsertElementOp(poison, scalar, self.constant(0, I32)))
        return self.emit(ops.ShuffleVectorOp(first, poison, (0,) * (type_.count or 0), type_))

    # Structs and arrays

    def extract(self, aggregate: Value, *position: int) -> Value:
        """The member at a position; for none, the whole."""
        if not position:
            return aggregate
        source = aggregate.owner
        for _ in range(_LONGEST_LOOK_BACK):
            if not isinstance(source, ops.InsertValueOp):
                break
            inserted = source.position
            if inserted == position:
                return source.value
            if inserted[: len(position)] == position[: len(inserted)]:  # one holds the other
                break
            source = source.aggregate.owner
        type_ = member_type(aggregate.type, position)
        assert type_ is not None, f"{aggregate.type} has nothing at {position}"
        return self.emit(ops.ExtractValueOp(aggregate, position, type_))

    def insert(self, aggregate: Value, member: Value, *position: int) -> Value:
        """`aggregate` with the member at a position replaced; for none, the member itself."""
        return self.emit(ops.InsertValueOp(aggregate, member, position)) if position else member

    def pack(self, type_: Type, members: Iterable[Value]) -> Value:
        """The struct or array of these members."""
        aggregate = self.poison(type_)
        for position, member in enumerate(members):
            aggregate = self.insert(aggregate, member, position)
        return aggregate

    # Memory

    def address(
        self, base: Value, element: Type, *indices: Index, no_wrap: NoWrap = NoWrap.NONE
    ) -> Value:
        """A `getelementptr`: the first index counts `element`s, and the others go into one."""
        if indices == (0,):
            return base
        held = [
            i if isinstance(i, int) and i in _CONSTANT_INDICES else self.index(i) for i in indices
        ]
        return self.emit(memory.GEPOp.of(base, held, element, no_wrap))

    def size_of(self, element: Type, count: Index = 1) -> Index:
        """The bytes that `count` values take in memory."""
        if isinstance(element, IntegerType | FloatType) and element.width <= 64:
            return self.multiply(count, byte_size(element) or 0)
        # Only the target knows the padding, and it tells where the next value would start.
        end = self.address(self.emit(ops.ZeroOp(POINTER)), element, count)
        return self.emit(ops.PtrToIntOp(end, self.index_type))

    def load(self, address: Value, type_: Type) -> Value:
        """The value at an address."""
        return self.emit(memory.LoadOp(address, type_))

    def store(self, value: Value, address: Value) -> None:
        """Writes a value to an address."""
        self.rewriter.insert(memory.StoreOp(value, address))

    def alloca(self, element: Type, count: Index = 1) -> Value:
        """The address of room on the stack."""
        return self.emit(memory.AllocaOp(self.index(count), element, POINTER))

    # Symbols

    @property
    def symbol_table(self) -> SymbolTable:
        """The names in the nearest module, as they were when it was first asked for."""
        assert self.region.parent is not None, "the insertion point is in no op"
        return self.shared.symbols.table(self.region.parent)

    def string(self, text: str, stem: str = "string") -> Value:
        """The address of a constant C string, in a global whose name starts with `stem`."""
        table = self.symbol_table
        known = self.shared.strings.get((table.owner, text))
        if known is None or not known.is_live:
            type_ = LLVMArrayType(len(text.encode(errors="surrogateescape")) + 1, I8)
            known = memory.GlobalOp(stem, type_, Region(), StringAttr(f"{text}\0"), "private", True)
            insert_symbol(known, table, self.rewriter)
            self.shared.strings[table.owner, text] = known
        return self.emit(memory.AddressOfOp(known.sym_name, POINTER))

    def call(self, name: str, arguments: Sequence[Value], result: Type = VOID) -> Sequence[Value]:
        """Calls a C function, which is declared if the module lacks it. Returns its results."""
        signature = LLVMFunctionType(result, types_of(arguments))
        function = self.declare(name, signature)
        if isinstance(function, control.LLVMFuncOp):
            call: Op = control.CallOp(name, arguments, signature.returned)
        else:  # the program has it, and its `func.func` is yet to be converted
            call = func.CallOp(name, arguments, signature.results)
        return self.rewriter.insert(call).results

    def declare(self, name: str, signature: LLVMFunctionType) -> FunctionLike:
        """The module's function of that name, or a new declaration."""
        module = self.symbol_table.owner
        known = self.shared.functions.get((module, name))
        if known is None or not known.is_live:
            known = SymbolTable(module).get(name)
        if known is None:
            with self.rewriter.excursion():
                self.rewriter.at_start(module.regions[0].entry)
                known = self.rewriter.insert(control.LLVMFuncOp(name, signature, Region()))
        self.shared.functions[module, name] = known
        wanted = FunctionType(signature.inputs, signature.results)
        if not isinstance(known, FunctionLike) or known.signature_type is not wanted:
            raise MatchFailure(f"it calls @{name} as {wanted}, but the module has another @{name}")
        return known


def _attribute(value: float | Attribute, type_: Type) -> Attribute:
    if isinstance(value, Attribute):
        return value
    if isinstance(type_, VectorType):
        return DenseElementsAttr.of(type_, [value])
    if isinstance(value, int) and isinstance(type_, IntegerType):
        return IntegerAttr.wrapping(value, type_)
    return number_attribute(value, type_)
