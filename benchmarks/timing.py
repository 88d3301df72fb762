"""Measuring CPU time and memory, of a command and of the library."""

import gc
import os
import resource
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from time import process_time
from typing import NamedTuple

import conversion

COMMAND = [sys.executable, "-m", "conversion.cli"]
UPSTREAM = [
    "mlir-opt-22",
    "--one-shot-bufferize=bufferize-function-boundaries",
    "--buffer-deallocation-pipeline",
]
_SHORT = 1.0
"""A run that takes fewer seconds than this is repeated, and the least of three counts."""


class Cost(NamedTuple):
    """What a process took."""

    seconds: float
    """Of CPU, the user's and the system's."""
    peak: int
    """Resident bytes."""
    holds: bool


def measure(
    command: Sequence[str | Path], cap: int = resource.RLIM_INFINITY, of: int = resource.RLIMIT_AS
) -> Cost:
    """Runs a command with a `cap`, by default on bytes of address space. Drops what it prints."""
    child = subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: resource.setrlimit(of, (cap, cap)),
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, child.returncode == 0)


def _least(run: Callable[[], float]) -> float:
    first = run()
    return min(first, run(), run()) if first < _SHORT else first


def command_seconds(command: Sequence[str | Path]) -> float:
    """The CPU time of a command, which must succeed."""

    def run() -> float:
        cost = measure(command)
        if not cost.holds:
            sys.exit(f"failed: {' '.join(map(str, command))}")
        return cost.seconds

    return _least(run)


def patient_seconds(command: Sequence[str | Path], patience: int) -> float | None:
    """The CPU time of a command that is stopped after `patience` seconds. None if it fails."""
    cost = measure(command, patience, resource.RLIMIT_CPU)
    if cost.holds:
        return command_seconds(command) if cost.seconds < _SHORT else cost.seconds
    return cost.seconds if cost.seconds > 0.8 * patience else None  # the two clocks differ


def call_seconds(function: Callable[[], object]) -> float:
    """The CPU time of a call."""

    def run() -> float:
        gc.collect()
        start = process_time()
        function()
        return process_time() - start

    return _least(run)


def library_seconds(text: str, *steps: str) -> float:
    """The CPU time to parse `text`, run the passes and print the result."""

    def run() -> None:
        module = conversion.parse(text)
        conversion.run_passes(module, *steps)
        conversion.to_text(module)

    return call_seconds(run)
