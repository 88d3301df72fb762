"""Gives a lowered module's symbols their addresses: weights, runner utilities and C functions."""

import ctypes
from collections.abc import Collection, Mapping
from typing import Any

from conversion import (
    IRError,
    Op,
    Rewriter,
    StringAttr,
    SymbolRefAttr,
    Symbols,
    SymbolTable,
)
from conversion.interpret import CannotRun
from dialects import llvm, memref
from dialects.llvm.export.functions import locate
from dialects.llvm.export.module import Weights
from dialects.llvm.native.arrays import aligned_bytes
from dialects.llvm.native.runtime import Write, callback, process_symbol, utility

Symbol = Any  # Any: ctypes has no name for its objects' base
"""An address, or a function, a pointer or an array of `ctypes`."""

PREFIX = "mlir."
_RESERVED = "_mlir_"
"""Starts the names that only a lowering refers to, such as those of C interfaces."""
_WEIGHT_ALIGNMENT = 64


def _is_defined(op: Op) -> bool:
    if isinstance(op, memref.GlobalOp):
        return op.initial_value is not None
    return bool(op.regions and op.regions[0].blocks) or "value" in op.attributes


def drop_unused(module: Op, names: Collection[str]) -> None:
    """Erases what the functions called `names` cannot reach, so that it need not be lowered."""
    symbols, table = Symbols(), SymbolTable(module)
    used = [op for name, op in table.items() if name in names or name.startswith(_RESERVED)]
    seen = set(used)
    for op in used:
        named = (symbol for inner in op.walk() for symbol in symbols.named_by(inner))
        for symbol in dict.fromkeys(named).keys() - seen:
            seen.add(symbol)
            used.append(symbol)
    for op in list(reversed(module.regions[0].entry)):
        if op not in seen:
            Rewriter().erase_op(op)


def rename_definitions(module: Op) -> None:
    """Puts `PREFIX` before the names that the module defines, so that none hides the C library's.

    A function called `@tanh` would else be what `math.tanh` calls.
    """
    table, rewriter = SymbolTable(module), Rewriter()
    renamed = {
        name for name, op in table.items() if _is_defined(op) and not name.startswith(_RESERVED)
    }
    for name in renamed:
        rewriter.set_attributes(table[name], {"sym_name": StringAttr(PREFIX + name)})
    for op in module.walk():
        for key, value in op.attributes.items():
            if isinstance(value, SymbolRefAttr) and value.name in renamed:
                rewriter.set_attributes(op, {key: value.replace(name=PREFIX + value.name)})


def internalize(module: Op) -> None:
    """Lets LLVM inline or drop whatever the module defines so far."""
    for op in module.regions[0].entry:
        if isinstance(op, llvm.LLVMFuncOp | llvm.GlobalOp) and _is_defined(op):
            Rewriter().modify(op, linkage="internal", visibility="default")


class Imports:
    """The addresses that a module is linked with. They hold for as long as this is kept."""

    def __init__(self) -> None:
        self.addresses: dict[str, int] = {}
        self._kept: list[object] = []

    def add(self, name: str, target: Symbol) -> None:
        """Adds one name."""
        self._kept.append(target)
        self.addresses[name] = ctypes.cast(target, ctypes.c_void_p).value or 0

    def take_weights(self, module: Op) -> None:
        """Moves the elements of each large global into memory of ours, and leaves a declaration."""
        for op in module.regions[0].entry:
            if isinstance(op, llvm.GlobalOp) and (weights := Weights.of(op)):
                alignment = max(weights.alignment, _WEIGHT_ALIGNMENT)
                memory, end = aligned_bytes(weights.size, alignment), 0
                try:
                    for piece in () if weights.is_zero else weights.pieces():
                        memory.data[end : end + len(piece)] = piece
                        end += len(piece)
                except IRError as error:
                    raise locate(error, op) from None
                self._kept.append(memory)
                self.addresses[op.sym_name] = memory.ctypes.data
                Rewriter().modify(op, value=None, linkage="external", alignment=alignment)

    def resolve(
        self, declaration: Op, name: str, given: Mapping[str, Symbol], write: Write
    ) -> None:
        """Adds what a declaration stands for: what was `given`, a utility, or a C function."""
        found = given.get(name)
        if found is None and (known := utility(name, write)):
            signature, function = known
            if getattr(declaration, "function_type", None) is not signature:
                problem = f"@{name} is declared with other types than MLIR's runner utility has"
                raise CannotRun(problem, declaration.origin)
            found = callback(signature, function)
        if (found := process_symbol(name) if found is None else found) is None:
            help = "define it in the module, or pass it to dialects.llvm.jit in `symbols`"
            raise CannotRun(f"@{name} is only declared", declaration.origin, help=help)
        self.add(name, found)
