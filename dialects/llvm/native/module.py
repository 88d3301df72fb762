"""From a module on tensors or buffers to functions that Python can call."""

import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from functools import partial
from os import PathLike
from typing import TextIO

from conversion import (
    NEWEST_RELEASE,
    AnyMemRef,
    FunctionLike,
    ModuleOp,
    Op,
    RewritePatternSet,
    Rewriter,
    SymbolTable,
    Type,
    did_you_mean,
    parse,
    run_passes,
)
from conversion.analysis import BufferUses, CalleeEffects, CallGraph
from conversion.interpret import CannotRun
from dialects import llvm
from dialects.llvm.lowering.pipeline import bufferize_if_needed
from dialects.llvm.native import entries, linking, traps
from dialects.llvm.native.engine import Code
from dialects.llvm.native.functions import CompiledFunction as CompiledFunction
from dialects.llvm.native.parameters import Parameter, check_passable
from dialects.llvm.native.runtime import Write


def jit(
    program: ModuleOp | str | PathLike[str],
    *,
    symbols: Mapping[str, object] | None = None,
    output: TextIO | None = None,
) -> "CompiledModule":
    """Compiles a module, its text or its file for this processor. Needs the extra `[jit]`.

    A copy of the module is bufferized and lowered as far as it needs to be. `symbols` gives what it
    only declares, as addresses or `ctypes` objects. What it prints goes to `output`.
    """
    if isinstance(program, ModuleOp):
        module = program.clone()
        module.file = copy(program.file)
    else:
        module = parse(program)
    public = [name for name, op in defined_functions(module).items() if op.is_public]
    return CompiledModule(
        module, public, symbols or {}, lambda text: (output or sys.stdout).write(text)
    )


def defined_functions(module: Op) -> dict[str, FunctionLike]:
    """The functions that have a body, by name."""
    named = SymbolTable(module).items()
    return {
        name: op for name, op in named if isinstance(op, FunctionLike) and not op.is_declaration
    }


class _LowerWithTraps(llvm.LowerToLLVM):
    traps: traps.Traps

    def populate(self, converter: llvm.LLVMTypeConverter, patterns: RewritePatternSet) -> None:
        patterns.add(traps.LowerAssertToTrap(converter, self.traps))


class CompiledModule:
    """What `jit` returns. Each public function is an attribute, and an item by its name."""

    def __init__(
        self, module: ModuleOp, names: Collection[str], symbols: Mapping[str, object], write: Write
    ) -> None:
        """Compiles the functions called `names`, and uses the module up."""
        self.traps, self._imports = traps.Traps(), linking.Imports()
        self._functions: dict[str, CompiledFunction | CannotRun] = {}
        signatures = self._bufferize(module, names)
        self._lower(module, signatures)
        addresses = self._load(module, signatures, symbols, write)
        for name, (parameters, results) in signatures.items():
            run = partial(_run, addresses, self._imports, self.traps, name)
            self._functions[name] = CompiledFunction(name, parameters, results, run)

    def _bufferize(
        self, module: ModuleOp, names: Collection[str]
    ) -> Mapping[str, tuple[list[Parameter], Sequence[Type]]]:
        """Returns what each function takes and returns, if Python can call it."""
        module.file.release = NEWEST_RELEASE
        linking.drop_unused(module, names)
        functions, declared = defined_functions(module), {}
        for name in names:
            function = functions[name]
            Rewriter().set_attributes(function, {"sym_visibility": None})  # its signature must stay
            inputs = enumerate(function.signature_type.inputs)
            declared[name] = [
                (type_, bool(function.is_argument_writable(n))) for n, type_ in inputs
            ]
        bufferize_if_needed(module)
        functions, callees, signatures = (
            defined_functions(module),
            CalleeEffects(CallGraph(module)),
            {},
        )
        for name in names:
            try:
                parameters = list(_parameters(functions[name], declared[name], callees))
                signatures[name] = parameters, functions[name].signature_type.results
            except CannotRun as error:
                error.locate(functions[name].origin)
                self._functions[name] = error
        return signatures

    def _lower(self, module: ModuleOp, names: Collection[str]) -> None:
        functions = defined_functions(module)
        linking.rename_definitions(module)
        for name in names:
            entries.add_adapter(functions[name], _ADAPTER + name)
        self.traps.check_sizes(module)
        self.traps.replace_aborts(module)
        run_passes(module, _LowerWithTraps(traps=self.traps))
        linking.internalize(module)
        lowered = SymbolTable(module)
        for name in names:
            adapter = lowered[_ADAPTER + name]
            assert isinstance(adapter, llvm.LLVMFuncOp)
            entries.add_entry(adapter, _ENTRY + name)

    def _load(
        self, module: ModuleOp, names: Collection[str], symbols: Mapping[str, object], write: Write
    ) -> Mapping[str, int]:
        imports, table = self._imports, SymbolTable(module)
        imports.take_weights(module)
        imports.add(traps.RECORD_TRAP, traps.record_trap)
        Rewriter().set_attributes(module, dict.fromkeys(module.attributes))  # it may name a target
        text = llvm.translate_to_llvm_ir(module, is_scalable=False)
        code = Code(text)
        for name in code.undefined():
            if name in table and name not in imports.addresses and name != traps.TRAP:
                imports.resolve(table[name], name, symbols, write)
        return code.load(imports.addresses, [traps.GUARD, *(_ENTRY + name for name in names)])

    def __getitem__(self, name: str) -> CompiledFunction:
        """The function of that name. Raises `CannotRun` if arrays cannot stand for its types."""
        if name not in self._functions:
            nearest = did_you_mean(name, self._functions)
            raise KeyError(f"the module has no public function @{name}{nearest and '; '}{nearest}")
        function = self._functions[name]
        if isinstance(function, CannotRun):
            raise function
        return function

    def __getattr__(self, name: str) -> CompiledFunction:
        if name not in vars(self).get("_functions", ()):
            raise AttributeError(f"the module has no public function @{name}")
        return self[name]

    def __dir__(self) -> list[str]:
        return list(self._functions)


_ADAPTER, _ENTRY = "jit.adapter.", "jit.entry."


def _run(
    addresses: Mapping[str, int],
    imports: linking.Imports,
    known: traps.Traps,
    name: str,
    words: int,
) -> None:
    """A function holds this call, and so keeps the code and its `imports` alive."""
    traps.call_guarded(addresses[traps.GUARD], addresses[_ENTRY + name], words, known)


def _parameters(
    function: FunctionLike, declared: Sequence[tuple[Type, bool]], callees: CalleeEffects
) -> Iterator[Parameter]:
    """`declared` has each argument's type before bufferization, and its mark as writable."""
    for type_ in *function.signature_type.inputs, *function.signature_type.results:
        check_passable(type_)
    buffers = BufferUses(function, callees)
    for argument, (type_, is_written) in zip(
        function.regions[0].entry.arguments, declared, strict=True
    ):
        name = f"argument {argument.index} of @{function.symbol}"
        if isinstance(type_, AnyMemRef):
            uses = buffers.of(argument)
            if uses.frees:
                raise CannotRun(f"{name} is freed there, so it cannot be an array")
            is_written = bool(uses.writes or uses.escapes or uses.captures)
        yield Parameter(name, type_, argument.type, is_written)
