"""What very large programs cost, through the command and under a cap on memory.

    python -m benchmarks.size [--scale FRACTION] [CASE...]

Each case is written to a scratch file and bufferized into another. The cap is on the address
space, so a run that needs more fails, and the benchmark with it. Linux only.
"""

import argparse
import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.timing import COMMAND, Cost, measure

MB = 10**6
WEIGHTS, OPS = 400 * MB, 10**6
BYTES_AN_OP = 2000
"""Of address space, of which a few percent are never touched."""
SMALL_PROGRAM = 60 * MB
"""The cap for a program whose text is small, and the least cap for any."""

COPY = "import sys; open(sys.argv[2], 'w').write(open(sys.argv[1]).read())"
ROW = 1000


def _updates(type_: str, *constant: str | Iterator[str]) -> Iterator[str]:
    """A function that writes one element of a constant matrix."""
    yield f"func.func @f(%x: f32, %i: index) -> {type_} {{\n  %w = arith.constant "
    for piece in constant:
        yield from [piece] if isinstance(piece, str) else piece
    yield f" : {type_}\n  %r = tensor.insert %x into %w[%i, %i] : {type_}\n"
    yield f"  return %r : {type_}\n}}\n"


def _matrix(size: int, row: str) -> tuple[str, Iterator[str]]:
    rows = size // len(row)
    return f"tensor<{rows}x{ROW}xf32>", (row for _ in range(rows))


def _hex_row() -> str:
    return random.Random(0).randbytes(4 * ROW).hex().upper()


def hex_string(size: int) -> Iterator[str]:
    type_, rows = _matrix(size, _hex_row())
    yield from _updates(type_, 'dense<"0x', rows, '">')


def resource_blob(size: int) -> Iterator[str]:
    type_, rows = _matrix(size, _hex_row())
    yield from _updates(type_, "dense_resource<weights>")
    yield '{-# dialect_resources: { builtin: { weights: "0x04000000'
    yield from rows
    yield '" } } #-}\n'


def decimal_list(size: int) -> Iterator[str]:
    numbers = random.Random(0)
    row = f", [{', '.join(f'{numbers.gauss(0, 1):e}' for _ in range(ROW))}]"
    type_, rows = _matrix(size, row)
    yield from _updates(type_, "dense<[", next(rows).removeprefix(", "), rows, "]>")


def splat(count: int) -> Iterator[str]:
    yield from _updates(f"tensor<{count // ROW}x{ROW}xf32>", "dense<1.0>")


def doubling_aliases(steps: int) -> Iterator[str]:
    yield "#a0 = [1]\n!t0 = tensor<4xf32>\n"
    for i in range(steps):
        yield f"#a{i + 1} = [#a{i}, #a{i}]\n!t{i + 1} = (!t{i}) -> !t{i}\n"
    yield f"func.func private @f(!t{steps}) attributes {{a = #a{steps}}}\n"


def scalar_ops(count: int) -> Iterator[str]:
    """An unrolled loop, in which no two constants are alike."""
    type_, steps = "tensor<?xi32>", count // 4
    yield f"func.func @f(%t0: {type_}) -> {type_} {{\n"
    for i in range(steps):
        yield f"  %i{i} = arith.constant {i} : index\n"
        yield f"  %a{i} = tensor.extract %t{i}[%i{i // 2}] : {type_}\n"
        yield f"  %b{i} = arith.muli %a{i}, %a{i // 2} : i32\n"
        yield f"  %t{i + 1} = tensor.insert %b{i} into %t{i}[%i{i}] : {type_}\n"
    yield f"  return %t{steps} : {type_}\n}}\n"


def layer_ops(count: int) -> Iterator[str]:
    """A very deep network: a matmul and an activation a layer, with the ops of its body."""
    type_, layers = "tensor<8x8xf32>", count // 6
    yield f"func.func @f(%x0: {type_}, %w: {type_}, %zero: f32) -> {type_} {{\n"
    for i in range(layers):
        yield f"""\
  %e{i} = tensor.empty() : {type_}
  %z{i} = linalg.fill ins(%zero : f32) outs(%e{i} : {type_}) -> {type_}
  %m{i} = linalg.matmul ins(%x{i}, %w : {type_}, {type_}) outs(%z{i} : {type_}) -> {type_}
  %x{i + 1} = linalg.map ins(%m{i} : {type_}) outs(%e{i} : {type_}) (%in: f32, %out: f32) {{
    %relu = arith.maximumf %in, %zero : f32
    linalg.yield %relu : f32
  }}
"""
    yield f"  return %x{layers} : {type_}\n}}\n"


class Case(NamedTuple):
    program: Callable[[int], Iterator[str]]
    size: int
    unit: str
    cap_per_unit: int = 0


CASES = {
    case.program.__name__: case
    for case in (
        Case(splat, 10**12, "elements"),
        Case(doubling_aliases, 200, "steps"),
        Case(hex_string, WEIGHTS, "bytes", 3),
        Case(resource_blob, WEIGHTS, "bytes", 3),
        Case(decimal_list, WEIGHTS, "bytes", 3),
        Case(scalar_ops, OPS, "ops", BYTES_AN_OP),
        Case(layer_ops, OPS, "ops", BYTES_AN_OP),
    )
}


def run_case(case: Case, size: int, folder: Path, runs: int = 1) -> tuple[Cost, str]:
    """The cost of bufferizing a program of that size, and a remark that puts it in proportion."""
    given, written = folder / "in.mlir", folder / "out.mlir"
    with given.open("w") as stream:
        stream.writelines(case.program(size))
    cap = max(case.cap_per_unit * size, SMALL_PROGRAM)

    def fastest(*command: str | Path) -> Cost:
        costs = [measure(list(map(str, command)), cap) for _ in range(runs)]
        return min(costs, key=lambda cost: (cost.holds, cost.seconds))  # a failure counts first

    cost = fastest(*COMMAND, given, "--bufferize", "-o", written)
    if not cost.holds:
        return cost, f"FAILED under {cap // MB} MB"
    if case.unit == "ops":
        return cost, f"{cost.peak / size:.0f} bytes and {cost.seconds / size * 1e6:.0f} us an op"
    if case.unit == "bytes":
        copy = fastest(sys.executable, "-c", COPY, given, folder / "copy.mlir")
        return cost, f"{cost.peak / size:.2f} times the file; to copy it: {copy.seconds:.2f} s"
    return cost, f"{given.stat().st_size} bytes in, {written.stat().st_size} out"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}")
    parser.add_argument("--scale", type=float, default=1, help="shrinks the cases")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"unknown case {unknown.pop()}")
    failures = 0
    for name in options.cases or CASES:
        case = CASES[name]
        size = round(case.size * options.scale)
        with TemporaryDirectory() as folder:
            cost, remark = run_case(case, size, Path(folder), 1 if case.unit == "ops" else 3)
        figures = f"{cost.seconds:6.2f} s {cost.peak // MB:5} MB"
        print(f"{name:17}{size:18,} {case.unit:9}{figures}  {remark}", flush=True)
        failures += not cost.holds
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
