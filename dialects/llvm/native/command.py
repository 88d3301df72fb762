"""`--jit`: runs a function in a child process, so that a crash is reported as an error is."""

import ctypes
import mmap
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from tempfile import TemporaryFile

from conversion import IRError, ModuleOp, did_you_mean
from conversion.interpret import CannotRun, vector_text
from dialects.llvm.native.engine import PROCESS
from dialects.llvm.native.functions import CompiledFunction
from dialects.llvm.native.module import CompiledModule
from dialects.llvm.native.signatures import defined_functions
from dialects.llvm.native.traps import Trapped

_STANDARD_OUTPUT = 1
_NO_TRAP = -1


def run_main(module: ModuleOp, name: str, write: Callable[[str], object]) -> None:
    """Writes what a function prints and then what it returns, as `--run` does."""
    functions = defined_functions(module)
    if name not in functions:
        help = did_you_mean(name, functions) or f"it defines: {', '.join(functions) or 'none'}"
        raise CannotRun(f"the module defines no function @{name}", help=help)
    origin = functions[name].origin
    if functions[name].signature_type.inputs:
        help = "call it from a function that takes none, or with dialects.llvm.jit"
        raise CannotRun(f"--jit cannot pass arguments to @{name}", origin, help=help)
    function = CompiledModule(module, [name], {}, _write_in_child)[name]
    trap = ctypes.c_int64.from_buffer(mmap.mmap(-1, 8))
    trap.value = _NO_TRAP
    with TemporaryFile() as printed:
        arguments = function, printed.fileno(), trap
        child = multiprocessing.get_context("fork").Process(target=_run_in_child, args=arguments)
        child.start()
        child.join()
        printed.seek(0)
        write(printed.read().decode(errors="surrogateescape"))
    if trap.value != _NO_TRAP:
        raise Trapped(function.executable.traps.all[trap.value], trap.value)
    if (status := child.exitcode or 0) < 0:
        problem = f"@{name} was ended by {signal.Signals(-status).name}"
        raise IRError(problem, origin, help="--run checks each access, and says which op is wrong")
    if status:
        raise IRError(f"@{name} exited with the status {status}", origin)


def _write_in_child(text: str) -> None:
    """The program may also print through the C library, whose buffer is emptied first."""
    PROCESS.fflush(None)
    os.write(_STANDARD_OUTPUT, text.encode(errors="surrogateescape"))


def _run_in_child(function: CompiledFunction, output: int, trap: ctypes.c_int64) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler would wait for the call to end
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.dup2(output, _STANDARD_OUTPUT)
    try:
        for array, type_ in zip(function.results(), function.result_types, strict=True):
            _write_in_child(f"{vector_text(array, type_)}\n")
    except Trapped as failure:
        trap.value = failure.number
    PROCESS.fflush(None)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
