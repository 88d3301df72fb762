"""What going to LLVM costs: `python -m benchmarks.lowering [PART] [FILE...]`.

time     `--lower-to-llvm` beside mlir-opt-22's passes, on the same bufferized programs
scaling  its time for each op that it makes, on programs of two sizes
code     the run time of what `jit` makes, beside the same buffers through mlir-opt-22 and -O2
weights  `jit` on 400 MB of weights

`time` takes tensor programs, and `code` those whose public `@forward` has static float arguments;
by default both take the networks of this folder. They need Debian's mlir-22-tools and llvm-22, and
`code` a C compiler to link. A part fails if it misses its bound.
"""

import ctypes
import gc
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np

import conversion
from benchmarks import size
from benchmarks.networks import MODELS
from benchmarks.shapes import SHAPES
from benchmarks.timing import COMMAND, command_seconds, measure
from dialects import llvm

UPSTREAM = """
    mlir-opt-22 --mlir-disable-threading --convert-bufferization-to-memref --convert-linalg-to-loops
    --scf-forall-to-for --lower-vector-mask --lower-vector-multi-reduction
    --convert-vector-to-scf=full-unroll --expand-strided-metadata --lower-affine --arith-expand
    --convert-scf-to-cf --convert-vector-to-llvm --convert-math-to-llvm --convert-math-to-libm
    --convert-to-llvm --reconcile-unrealized-casts
"""
SUPPORT = Path("/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1")
STEPS = 300, 3000
COMPILE = "import pathlib, sys; from dialects import llvm; llvm.jit(pathlib.Path(sys.argv[1]))"
FLOATS = ctypes.POINTER(ctypes.c_float)
MOST_GROWTH, MOST_RUN_TIME, ROUNDS = 2.0, 1.1, 7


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


def through_mlir(module: conversion.ModuleOp, folder: Path) -> ctypes.CDLL:
    """A library of the module, with C interfaces, optimized for this processor."""
    triple = subprocess.check_output(["cc", "-dumpmachine"], text=True).strip()
    target = ["-O2", "-mcpu=native", f"-mtriple={triple}"]
    tool, *passes = UPSTREAM.split()
    data = conversion.to_text(module).encode()
    for command in (
        [tool, "--pass-pipeline=builtin.module(func.func(llvm-request-c-wrappers))"],
        [tool, *passes],
        ["mlir-translate-22", "--mlir-to-llvmir"],
        ["opt-22", *target],
        ["llc-22", *target, "-filetype=obj", "-relocation-model=pic"],
    ):
        data = subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout
    code = folder / f"{len(list(folder.iterdir()))}.o"
    code.write_bytes(data)
    link = "cc", "-shared", code, SUPPORT, "-lm", f"-Wl,-rpath,{SUPPORT.parent}"
    subprocess.run([*link, "-o", code.with_suffix(".so")], check=True)
    return ctypes.CDLL(str(code.with_suffix(".so")))


def race(module: conversion.ModuleOp, folder: Path) -> list[float]:
    """The least seconds of a call of `@forward`, ours and upstream's, taken in turns."""
    signature = conversion.SymbolTable(module)["forward"].signature_type
    (result,), random = signature.results, np.random.default_rng(0)
    inputs = [random.random(type_.shape, np.float32) / 4 for type_ in signature.inputs]
    ours, library = llvm.jit(module).forward, through_mlir(module, folder)
    returned = np.zeros(3 + 2 * result.rank, np.int64)
    descriptors = [
        np.array([*[x.ctypes.data] * 2, 0, *x.shape, *np.floor_divide(x.strides, x.itemsize)])
        for x in inputs
    ]

    def theirs() -> None:
        library._mlir_ciface_forward(*(each.ctypes for each in (returned, *descriptors)))

    def seconds(call: Callable[[], object]) -> float:
        start = process_time()
        call()
        return process_time() - start

    def theirs_and_free() -> None:
        theirs()
        library.free(ctypes.c_void_p(int(returned[0])))

    theirs()
    wanted = np.ctypeslib.as_array(ctypes.cast(int(returned[1]), FLOATS), result.shape)
    np.testing.assert_allclose(ours(*inputs), wanted, 1e-4)
    rounds = [(seconds(lambda: ours(*inputs)), seconds(theirs_and_free)) for _ in range(ROUNDS)]
    return [min(column) for column in zip(*rounds, strict=True)]


def time_code(files: Sequence[str], folder: Path) -> bool:
    """The results must agree."""
    print(f"{'':24}{'seconds: ours':>14}{'upstream':>10}{'ratio':>8}")
    worst = 0.0
    for name, module in programs(files):
        ours, theirs = race(module, folder)
        worst = max(worst, ours / theirs)
        print(f"{name:24}{ours:14.3f}{theirs:10.3f}{ours / theirs:8.2f}", flush=True)
    print(f"code: at most {worst:.2f} of upstream's time")
    return worst <= MOST_RUN_TIME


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
