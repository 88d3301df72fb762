"""How `--bufferize` grows with the program: `python -m benchmarks.scaling [SHAPE...]`.

It reports the CPU time to parse, bufferize and print in one process, so that start-up hides
nothing, and fails if ten times the steps take more than twenty times as long.
"""

import sys
from itertools import pairwise

from benchmarks.shapes import SHAPES
from benchmarks.timing import library_seconds

SIZES = (1000, 10_000)
MOST_GROWTH = 20


def main(names: list[str]) -> int:
    """Prints a row for each shape."""
    library_seconds(SHAPES["nests"](SIZES[0]), "bufferize")  # loads the passes
    print(f"{'steps':11}", *(f"{size:>8,}" for size in SIZES), "  growth")
    worst = 0.0
    for name in names or SHAPES:
        times = [library_seconds(SHAPES[name](size), "bufferize") for size in SIZES]
        growths = [larger / smaller for smaller, larger in pairwise(times)]
        worst = max(worst, *growths)
        columns = *(f"{seconds:6.2f} s" for seconds in times), *(f"{g:6.1f}" for g in growths)
        print(f"{name:11}", *columns, flush=True)
    print(f"scaling: ten times the steps take at most {worst:.1f} times the time")
    return worst > MOST_GROWTH


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
