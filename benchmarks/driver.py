"""Times the conversion driver on ever longer chains of ops: `python -m benchmarks.driver`.

It reports CPU time per op, the least of three runs, without parsing or verifying. It fails if an
op of the longest chain takes more than twice as long as one of the shortest.
"""

import gc
import sys
from collections.abc import Callable
from time import process_time

import conversion as c
from dialects import complex, index

SIZES = (10_000, 30_000, 100_000)
RUNS = 3
MOST_GROWTH = 2


def chain(size: int, step: str, type_: str, end: str = "") -> c.ModuleOp:
    """A function in which each of `size` ops uses the one before it."""
    steps = "\n".join(f"%v{i + 1} = {step} %v{i}, %v0 : {type_}" for i in range(size))
    body = f"{steps}\n{end}\nreturn %v{size} : {type_}"
    return c.parse(f"func.func @f(%v0: {type_}) -> {type_} {{\n{body}\n}}")


def seconds(step: c.Pass, module: c.ModuleOp, fails: bool = False) -> float:
    """How long the pass takes."""
    gc.collect()
    start = process_time()
    try:
        step.run(module)
    except c.ConversionError:
        if not fails:
            raise
    else:
        assert not fails, "the conversion was meant to be undone"
    return process_time() - start


def one_to_one(size: int) -> float:
    return seconds(index.ConvertIndexToInteger(), chain(size, "arith.addi", "index"))


def one_to_two(size: int) -> float:
    return seconds(complex.ConvertComplexToPairs(), chain(size, "complex.add", "complex<f32>"))


def undone(size: int) -> float:
    module = chain(size, "arith.addi", "index", end="%too_large = arith.constant 1000 : index")
    return seconds(index.ConvertIndexToInteger(bits=8), module, fails=True)


CASES: dict[str, Callable[[int], float]] = {
    "1:1": one_to_one,
    "1:2": one_to_two,
    "1:1, undone": undone,
}


def main() -> int:
    """Prints the table, and returns the exit status."""
    print(f"{'µs per op':<12}", *(f"{size:>8,}" for size in SIZES), "  growth")
    growths = []
    for name, case in CASES.items():
        times = [min(case(size) for _ in range(RUNS)) / size * 1e6 for size in SIZES]
        growths.append(times[-1] / times[0])
        print(f"{name:<12}", *(f"{time:8.1f}" for time in times), f"{growths[-1]:7.2f}x")
    return int(max(growths) > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
