"""Launching a kernel: one in a region, or a function of a `gpu.module`."""

from collections.abc import Sequence

from conversion import (
    I32,
    I64,
    INDEX,
    UNIT,
    AffineScope,
    Attr,
    Constraint,
    Effect,
    IndexType,
    IntegerType,
    ModuleOp,
    Op,
    Operand,
    Operands,
    OpState,
    OptionalOperand,
    OwnedRegion,
    Parser,
    Printer,
    SymbolRefAttr,
    SymbolRefCodec,
    Symbols,
    Terminator,
    Type,
    UnregisteredOp,
    Value,
    attr,
    check_types,
    operand,
)
from dialects.common.checks import check_parent
from dialects.gpu import modules
from dialects.gpu.attributions import KernelBody
from dialects.gpu.tokens import ORDERING, StreamOp

CONTAINER_MODULE = "gpu.container_module"

_LEVELS = {"clusters": ("cluster", 12, 15), "blocks": ("grid", 0, 6), "threads": ("block", 3, 9)}
"""For each keyword: whose sizes it gives, and where its ids and its sizes are in the arguments."""

_SIZE = Constraint("index, i32 or i64", lambda type_: type_ in (INDEX, I32, I64))


def _fields(level: str) -> list[str]:
    return [f"{level}_{axis}" for axis in "xyz"]


class LaunchBase(StreamOp):
    """Runs a kernel on a grid of blocks of threads. The blocks may be grouped in clusters."""

    def sizes(self, level: str) -> Sequence[Value]:
        """The sizes along x, y and z of the "grid", a "block" or, if it has them, a "cluster"."""
        return [size for field in _fields(level) if (size := getattr(self, field))]

    def verify_signature(self) -> None:
        self.require(len(self.sizes("cluster")) in (0, 3), "needs all three sizes of a cluster")


class LaunchOp(
    LaunchBase,
    KernelBody,
    AffineScope,
    name="gpu.launch",
    effects=Effect.NONE,
    format=f"{ORDERING} custom<kernel>($grid_x, $grid_y, $grid_z, $block_x, $block_y, $block_z,"
    " $cluster_x, $cluster_y, $cluster_z, $shared_memory_size, $module, $function,"
    " $workgroup_attributions, $body) attr-dict",
):
    """Runs its region on each thread.

    The region takes the block's and the thread's ids, the grid's and the block's sizes, then any
    cluster's ids and sizes, each along x, y and z, and last the attributions.
    """

    has_recursive_effects = True

    grid_x: Operand[IndexType]
    grid_y: Operand[IndexType]
    grid_z: Operand[IndexType]
    block_x: Operand[IndexType]
    block_y: Operand[IndexType]
    block_z: Operand[IndexType]
    body: OwnedRegion
    cluster_x: OptionalOperand[IndexType] = operand(default=None)
    cluster_y: OptionalOperand[IndexType] = operand(default=None)
    cluster_z: OptionalOperand[IndexType] = operand(default=None)
    shared_memory_size: OptionalOperand[IntegerType] = operand(where=I32, default=None)
    module: Attr[str | None] = attr(default=None, codec=SymbolRefCodec())
    function: Attr[str | None] = attr(default=None, codec=SymbolRefCodec())

    @property
    def parameter_count(self) -> int:
        return 18 if self.cluster_x else 12

    @classmethod
    def parse_kernel(cls, parser: Parser, state: OpState) -> None:
        names: dict[int, str] = {}
        for keyword, (level, first_id, first_size) in _LEVELS.items():
            if keyword == "clusters" and not parser.is_next(keyword):
                continue
            parser.expect(keyword)
            start, ids = parser.position, parser.delimited("(", parser.argument_name, ")")
            parser.expect("in")
            sizes, operands = parser.assignments()
            if not len(ids) == len(sizes) == 3:
                raise parser.error("expected three ids and three sizes", start)
            names.update([*enumerate(ids, first_id), *enumerate(sizes, first_size)])
            state.operands |= {f: [name] for f, name in zip(_fields(level), operands, strict=True)}
        if parser.accept("dynamic_shared_memory_size"):
            state.operands["shared_memory_size"] = [parser.operand()]
        for keyword in filter(parser.accept, ("module", "function")):
            parser.expect("(")
            state.set_attribute(keyword, parser.symbol())
            parser.expect(")")
        indices = parser.named_arguments([names[i] for i in sorted(names)], [INDEX] * len(names))
        arguments = [*indices, *cls.read_attributions(parser, state)]
        state.regions["body"] = [parser.region(state, arguments)]

    def print_kernel(self, printer: Printer) -> str:
        text, arguments = "", self.body.entry.arguments
        for keyword, (level, first_id, first_size) in _LEVELS.items():
            if sizes := self.sizes(level):
                text += f" {keyword}({printer.values(arguments[first_id : first_id + 3])})"
                text += f" in {printer.assignments(arguments[first_size : first_size + 3], sizes)}"
        if self.shared_memory_size:
            text += f" dynamic_shared_memory_size {printer.value(self.shared_memory_size)}"
        for keyword, name in ("module", self.module), ("function", self.function):
            text += "" if name is None else f" {keyword}({printer.symbol(name)})"
        text += self.write_attributions(printer)
        return f"{text} {printer.region(self.body, arguments=False)}"

    def verify(self) -> None:
        self.require(self.body.blocks, "needs a body")
        self.verify_attributions()
        indices = self.body.entry.arguments[: self.parameter_count]
        check_types(self, "has a region that takes", indices, [INDEX] * len(indices), "needs")
        for end in (block.terminator for block in self.body.blocks if not block.successors):
            if not isinstance(end, TerminatorOp):
                raise end.error(f"cannot end a kernel, as only '{TerminatorOp.name}' can")


class TerminatorOp(Terminator, name="gpu.terminator", effects=Effect.NONE, format="attr-dict"):
    """Ends a thread of a `gpu.launch`."""

    def verify(self) -> None:
        check_parent(self, LaunchOp.name)


def _in(level: str, anchor: str = "") -> str:
    return f"`in` ` ` `(` ${level}_x{anchor} `,` ${level}_y `,` ${level}_z `)`"


class LaunchFuncOp(
    LaunchBase,
    name="gpu.launch_func",
    effects=Effect.READ | Effect.WRITE,
    format=f"{ORDERING} (`<` $stream^ `:` type($stream) `>`)? $kernel"
    f" (`clusters` {_in('cluster', '^')})? `blocks` {_in('grid')} `threads` {_in('block')}"
    " custom<size_type>(type($grid_x))"
    " (`dynamic_shared_memory_size` $shared_memory_size^)?"
    " custom<arguments>($arguments, type($arguments)) attr-dict",
):
    """Runs the kernel `@module::@function` on each thread. With a `stream`, it is queued there."""

    kernel: Attr[SymbolRefAttr]
    grid_x: Operand[Type] = operand(where=_SIZE)
    grid_y: Operand[Type] = operand(like="grid_x")
    grid_z: Operand[Type] = operand(like="grid_x")
    block_x: Operand[Type] = operand(like="grid_x")
    block_y: Operand[Type] = operand(like="grid_x")
    block_z: Operand[Type] = operand(like="grid_x")
    cluster_x: OptionalOperand[Type] = operand(like="grid_x", default=None, kw_only=True)
    cluster_y: OptionalOperand[Type] = operand(like="grid_x", default=None, kw_only=True)
    cluster_z: OptionalOperand[Type] = operand(like="grid_x", default=None, kw_only=True)
    shared_memory_size: OptionalOperand[IntegerType] = operand(
        where=I32, default=None, kw_only=True
    )
    arguments: Operands[Type] = operand(
        effects=Effect.READ | Effect.WRITE | Effect.CAPTURE, default=()
    )
    stream: OptionalOperand[Type] = operand(effects=Effect.WRITE, default=None, kw_only=True)

    @property
    def awaited(self) -> Sequence[Value]:
        return () if self.stream else self.dependencies

    def operand_effects(self) -> Sequence[Effect] | None:
        return Op.operand_effects(self) if self.stream else super().operand_effects()

    @classmethod
    def parse_size_type(cls, parser: Parser, state: OpState) -> None:
        state.types["grid_x"] = [parser.type() if parser.accept(":") else INDEX]

    def print_size_type(self, printer: Printer) -> str:
        return "" if self.grid_x.type is INDEX else f" : {printer.type(self.grid_x.type)}"

    @classmethod
    def parse_arguments(cls, parser: Parser, state: OpState) -> None:
        def argument() -> tuple[str, Type]:
            name = parser.operand()
            parser.expect(":")
            return name, parser.type()

        pairs = parser.delimited("(", argument, ")") if parser.accept("args") else []
        state.set_operands("arguments", [name for name, _ in pairs], [type_ for _, type_ in pairs])

    def print_arguments(self, printer: Printer) -> str:
        listed = ", ".join(printer.typed_values([value]) for value in self.arguments)
        return f" args({listed})" if listed else ""

    def launched(self, symbols: Symbols) -> Op | None:
        """The function that the op names, or the `gpu.binary` that holds it."""
        module = self.enclosing(ModuleOp)
        holder = module and symbols.lookup(module, self.kernel.name)
        if isinstance(holder, modules.ModuleOp) and self.kernel.nested:
            return symbols.lookup(holder, self.kernel.nested[-1])
        return holder if isinstance(holder, modules.BinaryOp | UnregisteredOp) else None

    def verify_symbols(self, symbols: Symbols) -> None:
        module, kernel = self.enclosing(ModuleOp), self.launched(symbols)
        is_in_container = module and module.attributes.get(CONTAINER_MODULE) is UNIT
        self.require(is_in_container, f"must be in a module with the attribute {CONTAINER_MODULE}")
        if self.parent_op is None or self.parent_op.parent_op is not module:
            return  # MLIR checks only the launches that stand directly in a function of the module
        if kernel is None:
            raise self.error(f"launches {self.kernel}, which is no function of a gpu.module")
        if not isinstance(kernel, modules.BinaryOp | UnregisteredOp):
            self.require("gpu.kernel" in kernel.attributes, f"launches {self.kernel}, no kernel")
        if isinstance(kernel, modules.FuncOp):
            wanted = kernel.function_type.inputs
            check_types(self, "passes", self.arguments, wanted, "the kernel takes")
