"""What the output costs to run, beside upstream's: `python -m benchmarks.runtime [WORKLOAD...]`.

Each workload is bufferized in our two modes and by upstream's default and tuned pipelines, and all
four go through one back end. The time is the CPU time of one call, the least of many that are taken
in turns. The peak and the allocations are counted at `malloc`.

It fails if results differ, or if our default is worse in any of the three than the better of
upstream's two. It needs Debian's mlir-22-tools and llvm-22, and a C compiler.
"""

import sys
from collections.abc import Mapping
from pathlib import Path
from statistics import geometric_mean
from subprocess import CalledProcessError
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import conversion as c
from benchmarks.native import Compiled, random_arguments, through
from benchmarks.timing import COMMAND, UPSTREAM
from benchmarks.workloads import WORKLOADS, Workload

OURS = {
    "default": [*COMMAND, "--bufferize"],
    "prefer=memory": [*COMMAND, "--bufferize=prefer=memory"],
}
THEIRS = {
    "upstream": UPSTREAM,
    "tuned": [
        "mlir-opt-22",
        "--eliminate-empty-tensors",
        "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops"
        " function-boundary-type-conversion=identity-layout-map",
        "--canonicalize",
        "--cse",
        "--canonicalize",
        "--buffer-deallocation-pipeline",
        "--optimize-allocation-liveness",
    ],
}
ROUNDS = 40


class Cost(NamedTuple):
    """Of one call; or the ratios between two."""

    time: float
    peak: float
    allocations: float


TOLERATED = Cost(time=1.1, peak=1.01, allocations=1)
Costs = Mapping[str, Cost]


def scheduled(workload: Workload, folder: Path) -> bytes:
    """The workload's text, after its schedule."""
    text = workload.write().encode()
    if not workload.schedule:
        return text
    (script := folder / "schedule.mlir").write_text(workload.script)
    library = f"--transform-preload-library=transform-library-paths={script}"
    return through(["mlir-opt-22", library, "--transform-interpreter"], text)


def measure(workload: Workload, folder: Path) -> Costs:
    """The cost of each pipeline's output. Upstream's default has none if it refuses the program."""
    text = scheduled(workload, folder)
    signature = c.parse(text.decode()).find(c.FunctionLike)[0].signature_type
    ranks = [type_.rank for type_ in signature.results]
    arguments = random_arguments(signature, workload.batch)
    programs = {}
    for name, command in (OURS | THEIRS).items():
        try:
            programs[name] = Compiled(through(command, text), ranks, folder / f"{name}.so")
        except CalledProcessError as error:
            if name != "upstream" or error.cmd != command:
                sys.exit(error.stderr.decode())
    expected, costs = programs["tuned"](arguments).results, {}
    for name, program in programs.items():
        results, *cost = program(arguments)
        for result, wanted in zip(results, expected, strict=True):
            np.testing.assert_allclose(result, wanted, 1e-3, 1e-4 * abs(wanted).max(), False, name)
        costs[name] = Cost(*cost)
    for _ in range(ROUNDS):
        for name, program in programs.items():
            costs[name] = costs[name]._replace(
                time=min(costs[name].time, program(arguments).seconds)
            )
    return costs


def _ratios(ours: Cost, theirs: Cost) -> Cost:
    return Cost(*(a / b for a, b in zip(ours, theirs, strict=True)))


def _print_row(name: str, costs: Costs) -> None:
    row = [costs.get(pipeline) for pipeline in OURS | THEIRS]
    columns = (
        "".join(f"{each[field] * scale:8.{digits}f}" if each else f"{'-':>8}" for each in row)
        for field, (scale, digits) in enumerate([(1e3, 2), (2**-10, 0), (1, 0)])
    )
    print(f"{name:26}", *columns, sep=" |", flush=True)


def _print_means(table: list[Costs]) -> None:
    print("\nGeometric means of the ratios, with the worst case in brackets:")
    for ours in OURS:
        for theirs in THEIRS:
            ratios = [_ratios(costs[ours], costs[theirs]) for costs in table if theirs in costs]
            figures = (
                f"{field} {geometric_mean(column):.2f} ({max(column):.2f})"
                for field, column in zip(Cost._fields, zip(*ratios, strict=True), strict=False)
            )
            print(f"{ours:>13} / {theirs:9}", *figures, f"on {len(ratios)} workloads", sep="  ")


def _holds(costs: Costs) -> bool:
    best = Cost(*map(min, zip(*(costs[name] for name in THEIRS if name in costs), strict=True)))
    return all(a <= b for a, b in zip(_ratios(costs["default"], best), TOLERATED, strict=True))


def main(names: list[str]) -> int:
    """Prints a row for each workload, and then the means."""
    print(f"{'':26}", *(f"{unit:>32}" for unit in ("ms", "peak KiB", "allocations")), sep=" |")
    print(f"{'':26}", *[" default  memory upstream  tuned"] * 3, sep=" |")
    table = {}
    for name in names or WORKLOADS:
        with TemporaryDirectory() as folder:
            table[name] = measure(WORKLOADS[name], Path(folder))
        _print_row(name, table[name])
    _print_means(list(table.values()))
    if failed := [name for name, costs in table.items() if not _holds(costs)]:
        print(f"runtime: the default is worse than upstream's best on: {'; '.join(failed)}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
