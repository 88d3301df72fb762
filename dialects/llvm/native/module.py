"""From a module on tensors or buffers to functions that Python can call."""

import sys
from collections.abc import Collection, Iterator, Mapping
from copy import copy
from os import PathLike
from typing import TextIO

from conversion import NEWEST_RELEASE, ModuleOp, did_you_mean, parse
from conversion.interpret import CannotRun
from dialects.llvm.native.executable import Executable
from dialects.llvm.native.functions import CompiledFunction as CompiledFunction
from dialects.llvm.native.linking import drop_unused
from dialects.llvm.native.runtime import Write
from dialects.llvm.native.signatures import Signature, bufferize_for_python, defined_functions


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


class CompiledModule:
    """What `jit` returns. Each public function is an attribute, and an item by its name.

    Iterating gives the names.
    """

    def __init__(
        self, module: ModuleOp, names: Collection[str], symbols: Mapping[str, object], write: Write
    ) -> None:
        """Compiles the functions called `names`, and uses the module up."""
        module.file.release = NEWEST_RELEASE
        drop_unused(module, names)
        signatures = bufferize_for_python(module, names)
        callable_names = [name for name in names if isinstance(signatures[name], Signature)]
        executable = Executable(module, callable_names, symbols, write)
        self._functions = {
            name: CompiledFunction(name, each, executable) if isinstance(each, Signature) else each
            for name, each in signatures.items()
        }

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

    def __iter__(self) -> Iterator[str]:
        return iter(self._functions)

    def __dir__(self) -> list[str]:
        return list(self._functions)
