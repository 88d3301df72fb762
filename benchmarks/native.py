"""Compiles a bufferized `@forward` with LLVM 22 for this CPU, and calls it on arrays of `f32`."""

import ctypes
import subprocess
from collections.abc import Sequence
from pathlib import Path
from time import thread_time
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conversion import FunctionType

Array = NDArray[np.float32]

_BACK_END = [
    """mlir-opt-22 --convert-bufferization-to-memref --convert-linalg-to-loops
    --lower-vector-multi-reduction --convert-vector-to-scf=full-unroll --expand-strided-metadata
    --lower-affine --convert-scf-to-cf --llvm-request-c-wrappers
    --convert-vector-to-llvm=vector-contract-lowering=outerproduct --convert-to-llvm
    --reconcile-unrealized-casts""",
    "mlir-translate-22 --mlir-to-llvmir",
    "opt-22 -O2 -mcpu=native -mtriple={triple}",
    # Aligned loops make the time independent of where the code falls.
    "llc-22 -O2 -mcpu=native -align-loops=64 -filetype=obj -relocation-model=pic",
]
_RUNNER_UTILS = Path("/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1")
_HEAP = Path(__file__).with_name("counting_heap.c")


def through(command: Sequence[str | Path], given: bytes = b"") -> bytes:
    """What a command prints. Raises `CalledProcessError` if it fails."""
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


def _aligned_random(shape: list[int], random: np.random.Generator) -> Array:
    """Starts at a cache line, as the buffers of a framework do."""
    count = int(np.prod(shape))
    numbers = random.uniform(-0.1, 0.1, count + 16).astype(np.float32)
    return numbers[-numbers.ctypes.data % 64 // 4 :][:count].reshape(shape)


def random_arguments(signature: FunctionType, batch: int) -> list[Array]:
    """An array for each argument. `batch` is the size of each dynamic dimension."""
    shapes = ([size or batch for size in type_.shape] for type_ in signature.inputs)
    random = np.random.default_rng(0)
    return [_aligned_random(shape, random) for shape in shapes]


class Call(NamedTuple):
    """What one call returned, and what it took."""

    results: list[Array]
    seconds: float
    peak: int
    """Bytes on the heap, with those of the results."""
    allocations: int


class Compiled:
    """`ranks` are those of the function's results. The library is written to `path`."""

    def __init__(self, text: bytes, ranks: Sequence[int], path: Path) -> None:
        triple = through(["cc", "-dumpmachine"]).decode().strip()
        for command in _BACK_END:
            text = through(command.format(triple=triple).split(), text)
        (code := path.with_suffix(".o")).write_bytes(text)
        linker = f"-Wl,--wrap=malloc,--wrap=calloc,--wrap=free,-rpath,{_RUNNER_UTILS.parent}"
        sources = code, _HEAP, _RUNNER_UTILS
        through(["cc", "-O2", "-shared", "-fPIC", *sources, "-lm", linker, "-o", path])
        self._library, self._ranks = ctypes.CDLL(str(path)), ranks

    def __call__(self, arguments: Sequence[Array]) -> Call:
        allocations, held, peak = (
            ctypes.c_long.in_dll(self._library, name)
            for name in ("allocations", "held_bytes", "peak_bytes")
        )
        allocations.value = peak.value = 0
        returned = np.zeros(sum(3 + 2 * rank for rank in self._ranks), np.int64)
        descriptors = [returned, *map(_descriptor, arguments)]
        pointers = [ctypes.c_void_p(each.ctypes.data) for each in descriptors]
        start = thread_time()
        self._library["_mlir_ciface_forward"](*pointers)
        seconds = thread_time() - start
        results = self._take_results(returned.tolist())
        if held.value:
            raise RuntimeError(f"{self._library} leaks {held.value} bytes")
        return Call(results, seconds, peak.value, allocations.value)

    def _take_results(self, fields: list[int]) -> list[Array]:
        """Copies each result, and frees it."""
        results = []
        for rank in self._ranks:
            allocated, aligned, offset, *fields = fields
            sizes, strides, fields = fields[:rank], fields[rank : 2 * rank], fields[2 * rank :]
            first = np.ctypeslib.as_array((ctypes.c_float * 1).from_address(aligned + 4 * offset))
            view = np.lib.stride_tricks.as_strided(first, sizes, [4 * n for n in strides])
            results.append(view.copy())
            self._library["__wrap_free"](ctypes.c_void_p(allocated))
        return results


def _descriptor(array: Array) -> NDArray[np.int64]:
    address, strides = array.ctypes.data, [n // array.itemsize for n in array.strides]
    return np.array([address, address, 0, *array.shape, *strides], np.int64)
