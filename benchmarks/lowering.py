"""What going to LLVM costs: `python -m benchmarks.lowering [PART] [INPUT...]`.

time     `--lower-to-llvm` beside mlir-opt-22's passes, on the same bufferized programs
scaling  its time for each op that it makes, on programs of two sizes
code     the run time of what `jit` makes, beside the same buffers through mlir-opt-22 and -O2
weights  `jit` on 400 MB of weights

`time` takes files of tensor programs, and by default the networks of this folder. `code` takes the
names of workloads, and by default all. They need Debian's mlir-22-tools and llvm-22, and `code` a C
compiler to link. A part fails if it misses its bound.
"""

import gc
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from time import process_time, thread_time
from unittest.mock import patch

import numpy as np

import conversion
from benchmarks import size
from benchmarks.native import Compiled, random_arguments
from benchmarks.networks import MODELS
from benchmarks.runtime import scheduled
from benchmarks.shapes import SHAPES
from benchmarks.timing import COMMAND, command_seconds, measure
from benchmarks.workloads import WORKLOADS, Workload
from dialects import llvm

UPSTREAM = """
    mlir-opt-22 --mlir-disable-threading --convert-bufferization-to-memref --convert-linalg-to-loops
    --scf-forall-to-for --lower-vector-mask --lower-vector-multi-reduction
    --convert-vector-to-scf=full-unroll --expand-strided-metadata --lower-affine --arith-expand
    --convert-scf-to-cf --convert-vector-to-llvm --convert-math-to-llvm --convert-math-to-libm
    --convert-to-llvm --reconcile-unrealized-casts
"""
STEPS = 300, 3000
COMPILE = "import pathlib, sys; from dialects import llvm; llvm.jit(pathlib.Path(sys.argv[1]))"
MOST_GROWTH, MOST_RUN_TIME, ROUNDS = 2.0, 1.1, 25


def bufferized(text: str) -> conversion.ModuleOp:
    """The program after `--bufferize`."""
    module = conversion.parse(text)
    conversion.run_passes(module, "bufferize")
    return module


def programs(files: Sequence[str]) -> Iterator[tuple[str, conversion.ModuleOp]]:
    """The files, or else the networks, bufferized."""
    for path in map(Path, files):
        yield path.stem, bufferized(path.read_text(encoding="utf-8"))
    for name, model in () if files else MODELS.items():
        yield name, bufferized(model.program(is_dynamic=False))


def time_lowering(files: Sequence[str], folder: Path) -> bool:
    """Both are timed as whole processes, from text to text."""
    print(f"{'':24}{'seconds: ours':>14}{'upstream':>10}{'ratio':>8}")
    ratios, path = [], folder / "buffers.mlir"
    for name, module in programs(files):
        path.write_text(conversion.to_text(module), encoding="utf-8")
        ours = command_seconds([*COMMAND, "--lower-to-llvm", path])
        theirs = command_seconds([*UPSTREAM.split(), path])
        ratios.append(ours / theirs)
        print(f"{name:24}{ours:14.2f}{theirs:10.2f}{ratios[-1]:8.2f}", flush=True)
    print(f"time: {geometric_mean(ratios):.2f} times upstream's, as a geometric mean")
    return True


def assertions(steps: int) -> str:
    """Each has a message of its own, and splits the block."""
    lines = (f'cf.assert %holds, "check {n}"' for n in range(steps))
    return "\n".join(["func.func @f(%holds: i1) {", *lines, "return }"])


def rows(steps: int) -> str:
    """One op, which is unrolled."""
    type_ = f"vector<{steps}x4xf32>"
    body = f"%0 = math.exp %v : {type_} return %0 : {type_}"
    return f"func.func @f(%v: {type_}) -> {type_} {{ {body} }}"


def time_scaling(files: Sequence[str], folder: Path) -> bool:
    """The pass alone, in this process."""

    def microseconds(text: str) -> float:
        module = bufferized(text)
        gc.collect()
        start = process_time()
        conversion.run_passes(module, "lower-to-llvm")
        return 1e6 * (process_time() - start) / len(module.walk())

    microseconds(rows(2))  # loads the patterns
    print(f"{'µs an op made, at steps':24}", *(f"{steps:>8,}" for steps in STEPS))
    worst = 0.0
    for name, write in (SHAPES | {"assertions": assertions, "rows": rows}).items():
        small, large = (microseconds(write(steps)) for steps in STEPS)
        worst = max(worst, large / small)
        print(f"{name:24} {small:8.1f} {large:8.1f}", flush=True)
    print(f"scaling: in ten times the steps, an op takes at most {worst:.2f} times as long")
    return worst <= MOST_GROWTH


def race(workload: Workload, folder: Path) -> tuple[float, float]:
    """The least seconds of `@forward`, ours and upstream's, taken in turns.

    Neither counts the time in which Python turns arrays into descriptors and back.
    """
    module = bufferized(scheduled(workload, folder).decode())
    signature = conversion.SymbolTable(module)["forward"].signature_type
    arguments = random_arguments(signature, workload.batch)
    ours, text = llvm.jit(module).forward, conversion.to_text(module).encode()
    theirs = Compiled(text, [type_.rank for type_ in signature.results], folder / "upstream.so")
    for result, wanted in zip(ours.results(*arguments), theirs(arguments).results, strict=True):
        np.testing.assert_allclose(result, wanted, 1e-3, 1e-4 * abs(wanted).max())

    run, our_seconds, their_seconds = ours.executable.run, [], []

    def timed_run(name: str, words: int) -> None:
        start = thread_time()
        run(name, words)
        our_seconds.append(thread_time() - start)

    with patch.object(ours.executable, "run", timed_run):
        for _ in range(ROUNDS):
            ours(*arguments)
            their_seconds.append(theirs(arguments).seconds)
    return min(our_seconds), min(their_seconds)


def time_code(names: Sequence[str], folder: Path) -> bool:
    """The results must agree."""
    print(f"{'':26}{'ms: ours':>12}{'upstream':>10}{'ratio':>8}")
    ratios = []
    for name in names or WORKLOADS:
        with TemporaryDirectory(dir=folder) as own:  # the loader knows a library by its path
            ours, theirs = race(WORKLOADS[name], Path(own))
        ratios.append(ours / theirs)
        print(f"{name:26}{1e3 * ours:12.2f}{1e3 * theirs:10.2f}{ratios[-1]:8.2f}", flush=True)
    print(f"code: {geometric_mean(ratios):.2f} of upstream's time, and at most {max(ratios):.2f}")
    return max(ratios) <= MOST_RUN_TIME


def time_weights(files: Sequence[str], folder: Path) -> bool:
    """From the start of the process to its end, in each way of writing weights."""
    holds, path = True, folder / "weights.mlir"
    for write in size.hex_string, size.resource_blob, size.decimal_list:
        pieces = write(400 * size.MB)
        with path.open("w", encoding="utf-8") as file:
            file.writelines(pieces)
        cost = measure([sys.executable, "-c", COMPILE, path])
        print(f"{write.__name__:24}{cost.seconds:6.1f} s{cost.peak / size.MB:8.0f} MB", flush=True)
        holds &= cost.holds
    return holds


PARTS = {"time": time_lowering, "scaling": time_scaling, "code": time_code, "weights": time_weights}


def main(arguments: list[str]) -> int:
    """Runs the part that is named, or all."""
    if arguments and arguments[0] not in PARTS:
        sys.exit(__doc__)
    with TemporaryDirectory() as folder:
        held = [PARTS[name](arguments[1:], Path(folder)) for name in arguments[:1] or PARTS]
    return not all(held)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
