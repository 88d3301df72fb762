"""From a module on buffers to machine code in this process."""

from collections.abc import Collection, Mapping

from conversion import ModuleOp, RewritePatternSet, Rewriter, SymbolTable, run_passes
from dialects import llvm
from dialects.llvm.native import carried, entries, linking, traps
from dialects.llvm.native.checks import insert_checks
from dialects.llvm.native.engine import Code
from dialects.llvm.native.runtime import Write
from dialects.llvm.native.signatures import defined_functions

_ADAPTER, _ENTRY = "jit.adapter.", "jit.entry."


class _LowerWithTraps(llvm.LowerToLLVM):
    traps: traps.Traps

    def populate(self, converter: llvm.LLVMTypeConverter, patterns: RewritePatternSet) -> None:
        patterns.add(traps.LowerAssertToTrap(converter, self.traps))


class Executable:
    """The loaded code of a module. It keeps alive the weights and callbacks that the code uses."""

    def __init__(
        self, module: ModuleOp, names: Collection[str], symbols: Mapping[str, object], write: Write
    ) -> None:
        """Makes an entry for each function in `names`, and uses the module up."""
        self.traps, self._imports = traps.Traps(insert_checks(module)), linking.Imports()
        self._lower(module, names)
        code = self._link(module, symbols, write)
        exported = [traps.GUARD, *(_ENTRY + name for name in names)]
        self._addresses = code.load(self._imports.addresses, exported)

    def run(self, name: str, words: int) -> None:
        """Calls a function on the words at that address. Raises a `Fault` if it traps."""
        guard, entry = self._addresses[traps.GUARD], self._addresses[_ENTRY + name]
        traps.call_guarded(guard, entry, words, self.traps)

    def _lower(self, module: ModuleOp, names: Collection[str]) -> None:
        functions = defined_functions(module)
        linking.rename_definitions(module)
        for name in names:
            entries.add_adapter(functions[name], _ADAPTER + name)
        self.traps.replace_aborts(module)
        run_passes(module, _LowerWithTraps(traps=self.traps))
        linking.internalize(module)
        lowered = SymbolTable(module)
        for name in names:
            adapter = lowered[_ADAPTER + name]
            assert isinstance(adapter, llvm.LLVMFuncOp)
            entries.add_entry(adapter, _ENTRY + name)

    def _link(self, module: ModuleOp, symbols: Mapping[str, object], write: Write) -> Code:
        imports, table = self._imports, SymbolTable(module)
        imports.take_weights(module)
        imports.add(traps.RECORD_TRAP, traps.record_trap)
        Rewriter().set_attributes(module, dict.fromkeys(module.attributes))  # it may name a target
        carried.hide_carried_buffers(module)
        code = Code(carried.DECLARATION + llvm.translate_to_llvm_ir(module, is_scalable=False))
        for name in code.undefined():
            if name in table and name not in imports.addresses and name != traps.TRAP:
                imports.resolve(table[name], name, symbols, write)
        return code
