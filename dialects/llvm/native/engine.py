"""Optimizes LLVM IR for this processor and loads it. Nothing else knows llvmlite."""

import ctypes
import re
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import count
from typing import Any

import llvmlite.binding as llvm

from conversion import IRError

_OPTIMIZATION_LEVEL = 2
_library_numbers = count()

PROCESS = ctypes.CDLL(None)
"""The C library, and whatever else the process has loaded for all to see."""


@cache
def _linker() -> Any:  # Any: llvmlite has no types
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    if sys.platform == "linux":  # LLVM calls it for what has no instruction, as 128-bit division
        ctypes.CDLL("libgcc_s.so.1", ctypes.RTLD_GLOBAL)
    return llvm.create_lljit_compiler(suppress_errors=True, use_jit_link=True)


def _with_aligned_stack(text: str) -> str:
    """Else each vector register that a loop spills may straddle two cache lines."""
    return re.sub(r"(?m)^(define .*) \{$", r"\1 alignstack(64) {", text)


class Code:
    """Optimized LLVM IR."""

    def __init__(self, text: str) -> None:
        _linker()
        features = llvm.get_host_cpu_features()
        if features.get("avx512f"):
            # LLVM would vectorize with scatters, which cost more than it estimates.
            features["prefer-no-scatter"] = True
        self._machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
            llvm.get_host_cpu_name(), features.flatten(), _OPTIMIZATION_LEVEL, "pic", "small"
        )
        self._module = self._parse(_with_aligned_stack(text))
        options = llvm.create_pipeline_tuning_options(_OPTIMIZATION_LEVEL)
        options.loop_vectorization = options.slp_vectorization = True
        builder = llvm.create_pass_builder(self._machine, options)
        builder.getModulePassManager().run(self._module, builder)

    def _parse(self, text: str) -> Any:  # Any: as above
        """The parser takes each default alignment from the data layout, so that comes first."""
        machine = self._machine
        target = (
            f'target datalayout = "{machine.target_data}"\ntarget triple = "{machine.triple}"\n'
        )
        try:
            module = llvm.parse_assembly(target + text, llvm.create_context())
            module.verify()
        except RuntimeError as error:
            raise IRError(f"LLVM refuses the module: {str(error).strip()}") from None
        return module

    def undefined(self) -> list[str]:
        """The functions and globals that the code uses, but does not define."""
        symbols = *self._module.functions, *self._module.global_variables
        return [symbol.name for symbol in symbols if symbol.is_declaration]

    def load(self, imports: Mapping[str, int], exports: Sequence[str]) -> Mapping[str, int]:
        """The addresses of `exports`. The code is unloaded when they are collected."""
        guard = self._parse(files(__package__).joinpath("guard.ll").read_text())
        library = llvm.JITLibraryBuilder().add_current_process()
        for module in self._module, guard:
            library.add_object_img(self._machine.emit_object(module))
        for name, address in imports.items():
            library.import_symbol(name, address)
        for name in exports:
            library.export_symbol(name)
        try:
            addresses: Mapping[str, int] = library.link(_linker(), f"m{next(_library_numbers)}")
        except RuntimeError as error:
            raise IRError(f"the code cannot be linked: {error}") from None
        return addresses
