"""Turns a failed assertion into a return to Python, where it would else end the process.

A trap is a call of `@jit.trap` with the number of what went wrong; see guard.ll.
"""

import ctypes
import threading
from collections.abc import Mapping
from typing import NamedTuple

from conversion import (
    I64,
    ConversionPatternRewriter,
    Op,
    OpConversionPattern,
    Origin,
    Rewriter,
)
from conversion.interpret import Fault, FaultKind
from dialects import cf, llvm
from dialects.llvm.native.runtime import callback

GUARD, TRAP, RECORD_TRAP = "jit.guard", "jit.trap", "jit.record_trap"
_JUMP_BUFFER_SIZE = 1024

_Guard = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)


class Trap(NamedTuple):
    """A way in which the program can fail."""

    kind: FaultKind
    detail: str
    origin: Origin


class Trapped(Fault):
    """The program reached the trap with this `number`."""

    def __init__(self, trap: Trap, number: int) -> None:
        super().__init__(*trap)
        self.number = number


class Traps:
    """The traps of one module. `checks` are the assertions that are not the program's own."""

    def __init__(self, checks: Mapping[Op, FaultKind]) -> None:
        self.all: list[Trap] = []
        self._checks = checks

    def build_trap(self, build: llvm.LLVMBuilder, op: Op, detail: str) -> None:
        """Builds the call that reports `op`."""
        build.call(TRAP, [build.constant(len(self.all), I64)])
        self.all.append(Trap(self._checks.get(op, FaultKind.ASSERTION), detail, op.origin))

    def replace_aborts(self, module: Op) -> None:
        """In a program that was lowered before, the assertions have become calls of `abort`."""
        shared = llvm.LLVMTypeConverter().shared
        for call in module.find(llvm.CallOp):
            if call.callee == "abort" and not call.results:
                rewriter = Rewriter().at(call)
                build = llvm.LLVMBuilder(rewriter, I64, shared)
                self.build_trap(build, call, "the program aborted")
                rewriter.erase_op(call)


class LowerAssertToTrap(OpConversionPattern[cf.AssertOp, llvm.LLVMAdaptor]):
    traps: Traps

    def match_and_rewrite(
        self, op: cf.AssertOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
    ) -> None:
        cf.replace_assert(op, adaptor, lambda build: self.traps.build_trap(build, op, op.msg))


class _Running(threading.local):
    """For each call that is under way in this thread, where a trap lands, and which trap did."""

    def __init__(self) -> None:
        self.landings: list[ctypes.Array[ctypes.c_char]] = []
        self.trap: int | None = None


_running = _Running()


def _record_trap(number: int) -> int:
    _running.trap = number
    return ctypes.addressof(_running.landings[-1])


record_trap = callback(llvm.LLVMFunctionType(llvm.POINTER, (I64,)), _record_trap)


def call_guarded(guard: int, function: int, words: int, traps: Traps) -> None:
    """Calls compiled code with the address of its arguments. Raises a `Fault` if it traps."""
    _running.landings.append(landing := ctypes.create_string_buffer(_JUMP_BUFFER_SIZE))
    try:
        _Guard(guard)(landing, function, words)
    finally:
        _running.landings.pop()
    number, _running.trap = _running.trap, None
    if number is not None:
        raise Trapped(traps.all[number], number)
