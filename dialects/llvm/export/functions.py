"""LLVM IR's text for a function.

Block arguments become phi nodes, and constants become operands. A phi tells edges apart only by
the block that they leave, so a second edge to the same block gets a block of its own.
"""

from collections.abc import Iterator, Sequence

from conversion import Block, BranchLike, IRError, Op, Type, Value, reachable_blocks
from dialects.llvm import control, instructions as ops, intrinsics, memory
from dialects.llvm.export.instructions import Writer, convention, writer_of
from dialects.llvm.export.spelling import Spelling, symbol, words

_PLACEHOLDERS: dict[type[Op], str] = {
    ops.PoisonOp: "poison",
    ops.UndefOp: "undef",
    ops.ZeroOp: "zeroinitializer",
}
_FUNCTION_FLAGS = {
    "no_inline": "noinline",
    "always_inline": "alwaysinline",
    "no_unwind": "nounwind",
    "convergent": "convergent",
}


def untranslatable(op: Op) -> IRError:
    """The error for an op that has no text here."""
    advice = {
        "llvm": "mlir-translate knows all of the llvm dialect",
        "builtin": "LLVM IR has neither nested modules nor unrealized casts",
    }.get(op.dialect, "run --lower-to-llvm first")
    return IRError(f"'{op.name}' cannot be translated to LLVM IR", op.origin, help=advice)


def locate(error: IRError, op: Op) -> IRError:
    """Gives an error about a type or a constant the place of the op that has it."""
    if error.diagnostic.origin.position is None:
        error.diagnostic = error.diagnostic.replace(origin=op.origin)
    return error


def constant_text(op: Op, spelling: Spelling) -> str | None:
    """What an op's result is written as, if it is a constant."""
    if isinstance(op, ops.ConstantOp):
        return spelling.constant(op.value, op.result.type)
    if isinstance(op, memory.AddressOfOp):
        return symbol(op.global_name)
    if isinstance(op, intrinsics.VScaleOp) and not spelling.is_scalable:
        return "1"
    return _PLACEHOLDERS.get(type(op))


def linkage(op: control.LLVMFuncOp | memory.GlobalOp) -> str:
    """The linkage and the visibility, unless they are the default."""
    return words(
        op.linkage != "external" and op.linkage, op.visibility != "default" and op.visibility
    )


class FunctionWriter:
    """Writes the functions of one module, and collects the intrinsics that they call."""

    def __init__(self, spelling: Spelling) -> None:
        self.spelling = spelling
        self.declarations: dict[str, str] = {}
        self._writers: dict[type[Op], Writer | None] = {}
        self._names: dict[Value, str] = {}
        self._labels: dict[Block, str] = {}
        self._incoming: dict[Block, list[tuple[str, Sequence[Value]]]] = {}
        self._detours: list[str] = []

    def write(self, function: control.LLVMFuncOp) -> str:
        """The definition of a function, or its declaration."""
        blocks = reachable_blocks(function.body)
        self._labels = {block: f"bb{number}" for number, block in enumerate(blocks)}
        self._incoming = {block: [] for block in blocks}
        self._names = {}
        for block in blocks:
            for argument in block.arguments:
                self._define(argument)
        if not blocks:
            return f"declare {self._header(function)}\n"
        bodies = [self._instructions(block) for block in blocks]
        lines = [f"define {self._header(function)} {{"]
        for block, body in zip(blocks, bodies, strict=True):
            lines += [f"{self._labels[block]}:", *self._phis(block), *body]
        return "\n".join([*lines, "}\n"])

    def _header(self, function: control.LLVMFuncOp) -> str:
        spelling, signature = self.spelling, function.function_type
        said = spelling.parameter_attributes
        names = [
            self._names[value] for block in function.body.blocks[:1] for value in block.arguments
        ]
        inputs = [
            words(spelling.type(type_), said(function.arg_attrs, n), names and names[n])
            for n, type_ in enumerate(signature.inputs)
        ]
        return words(
            linkage(function),
            convention(function),
            said(function.res_attrs, 0),
            spelling.type(signature.result),
            f"{symbol(function.sym_name)}({', '.join(inputs + ['...'] * signature.is_variadic)})",
            function.unnamed_addr != "none" and function.unnamed_addr,
            *(word for key, word in _FUNCTION_FLAGS.items() if key in function.attributes),
        )

    def _define(self, value: Value) -> str:
        name = self._names[value] = f"%v{len(self._names)}"
        return name

    def _instructions(self, block: Block) -> list[str]:
        lines = []
        for op in block:
            try:
                if not op.operands and (constant := constant_text(op, self.spelling)):
                    self._names[op.results[0]] = constant
                else:
                    lines.append(self._instruction(op))
            except IRError as error:
                raise locate(error, op) from None
        lines, self._detours = lines + self._detours, []
        return lines

    def _instruction(self, op: Op) -> str:
        kind = type(op)
        if kind not in self._writers:
            self._writers[kind] = writer_of(kind)
        if (writer := self._writers[kind]) is None:
            raise untranslatable(op)
        text = writer(op, self)
        return f"  {self._define(op.results[0])} = {text}" if op.results else f"  {text}"

    def _phis(self, block: Block) -> Iterator[str]:
        edges = self._incoming[block]
        for position, argument in enumerate(block.arguments if edges else ()):
            sources = (f"[ {self._names[values[position]]}, %{label} ]" for label, values in edges)
            type_ = self.spelling.type(argument.type)
            yield f"  {self._names[argument]} = phi {type_} {', '.join(sources)}"

    # What an instruction may ask

    def name(self, value: Value) -> str:
        return self._names[value]

    def typed(self, *values: Value) -> str:
        return ", ".join([f"{self.spelling.type(v.type)} {self._names[v]}" for v in values])

    def label(self, branch: Op, successor: int) -> str:
        assert isinstance(branch, BranchLike)
        block, source = branch.successors[successor], self._labels[branch.block]
        target, edges = self._labels[block], self._incoming[block]
        if not block.arguments:
            return f"label %{target}"
        if edges and edges[-1][0].partition(".")[0] == source:
            source = f"{source}.{successor}"
            self._detours += [f"{source}:", f"  br label %{target}"]
            target = source
        edges.append((source, branch.successor_operands()[successor]))
        return f"label %{target}"

    def declare(self, name: str, result: Type, inputs: Sequence[Type]) -> None:
        if name not in self.declarations:
            result_text, listed = (
                self.spelling.type(result),
                ", ".join(map(self.spelling.type, inputs)),
            )
            self.declarations[name] = f"declare {result_text} @{name}({listed})\n"
