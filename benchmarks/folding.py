"""What folding the relayouts of weights costs, beside passing the same file through.

    python -m benchmarks.folding [--scale FRACTION] [CASE...]

Each case is a file with 400 MB of weights, all of which are relaid. The command reads and writes
it once without a pass, and once with `--bufferize`. Times are CPU times, the least of three.
"""

import argparse
import random
import sys
from collections.abc import Iterator
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.size import MB, WEIGHTS
from benchmarks.timing import COMMAND, Cost, measure

DIGITS = {"i8": 2, "f16": 4, "f32": 8, "f64": 16}
DECIMAL_WIDTH = len("-1.000000e-01, ")


class Case(NamedTuple):
    shape: tuple[int, ...]
    permutation: tuple[int, ...] = (1, 0)
    tiles: tuple[int, int] | None = None
    """If given, the transposed matrix is then packed."""
    element: str = "f32"
    spelling: str = "blob"


CASES = {
    "square": Case((1024, 1024)),
    "square_inline": Case((1024, 1024), spelling="hex"),
    "square_decimal": Case((1024, 1024), spelling="decimal"),
    "square_i8": Case((1024, 1024), element="i8"),
    "square_f16": Case((1024, 1024), element="f16"),
    "square_f64": Case((1024, 1024), element="f64"),
    "one_matrix": Case((12207, 4096)),
    "tall": Case((250_000, 4)),
    "wide": Case((4, 250_000)),
    "filters": Case((256, 256, 3, 3), (2, 3, 1, 0)),
    "small_filters": Case((64, 64, 3, 3), (0, 2, 3, 1)),
    "tiles_8x2": Case((1024, 1024), tiles=(8, 2)),
    "tiles_32x32": Case((1024, 1024), tiles=(32, 32)),
    "padded_tiles": Case((1000, 1000), tiles=(16, 16)),
}


def _type(shape: tuple[int, ...], element: str) -> str:
    return f"tensor<{'x'.join(map(str, shape))}x{element}>"


def _relayout(case: Case) -> str:
    """The ops that turn `%w` into `%r`, and return an element of that."""
    shape = tuple(case.shape[d] for d in case.permutation)
    old, new = _type(case.shape, case.element), _type(shape, case.element)
    text = f"""
  %e = tensor.empty() : {new}
  {"%t" if case.tiles else "%r"} = linalg.transpose ins(%w : {old}) outs(%e : {new})
    permutation = {list(case.permutation)}"""
    if case.tiles:
        shape = (*(-(-n // tile) for n, tile in zip(shape, case.tiles, strict=True)), *case.tiles)
        old, new = new, _type(shape, case.element)
        text += f"""
  %zero = arith.constant 0.0 : {case.element}
  %p = tensor.empty() : {new}
  %r = linalg.pack %t padding_value(%zero : {case.element}) inner_dims_pos = [0, 1]
    inner_tiles = {list(case.tiles)} into %p : {old} -> {new}"""
    return f"""{text}
  %x = tensor.extract %r[{", ".join(["%i"] * len(shape))}] : {new}
  return %x : {case.element}
"""


def _elements(case: Case, numbers: random.Random) -> Iterator[str]:
    """The text of one constant, in pieces."""
    rows, count = case.shape[0], prod(case.shape)
    if case.spelling == "decimal":
        row = f"[{', '.join(f'{numbers.gauss(0, 0.1):e}' for _ in range(count // rows))}]"
        yield f"[{', '.join([row] * rows)}]"
        return
    yield '"0x40000000' if case.spelling == "blob" else '"0x'
    size = count * DIGITS[case.element] // 2
    yield from (numbers.randbytes(min(MB, size - at)).hex() for at in range(0, size, MB))
    yield '"'


def program(case: Case, size: int) -> Iterator[str]:
    """A function for each of as many constants as make `size` bytes of text."""
    width = DECIMAL_WIDTH if case.spelling == "decimal" else DIGITS[case.element]
    names = [f"w{i}" for i in range(max(1, round(size / width / prod(case.shape))))]
    numbers = random.Random(0)
    for name in names:
        yield f"func.func @{name}(%i: index) -> {case.element} {{\n  %w = arith.constant "
        if case.spelling == "blob":
            yield f"dense_resource<{name}>"
        else:
            yield from ("dense<", *_elements(case, numbers), ">")
        yield f" : {_type(case.shape, case.element)}{_relayout(case)}}}\n"
    if case.spelling == "blob":
        yield "{-# dialect_resources: { builtin: {"
        for name in names:
            yield f"{',' * (name != names[0])}\n  {name}: "
            yield from _elements(case, numbers)
        yield "\n} } #-}\n"


def run_case(case: Case, size: int, folder: Path, runs: int = 3) -> tuple[Cost, Cost]:
    """The costs of passing the file through, and of bufferizing it."""
    given, written = folder / "in.mlir", folder / "out.mlir"
    with given.open("w") as stream:
        stream.writelines(program(case, size))
    command = [*COMMAND, given, "-o", written]
    pairs = [(measure(command), measure([*command, "--bufferize"])) for _ in range(runs)]
    if not all(cost.holds for pair in pairs for cost in pair):
        sys.exit("the command failed")
    with written.open() as stream:
        if any(line.lstrip().startswith("%alloc") or "transpose" in line for line in stream):
            sys.exit("a relayout was not folded")
    plain, folded = map(min, zip(*pairs, strict=True))
    return plain, folded


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}")
    parser.add_argument("--scale", type=float, default=1, help="makes for fewer constants")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"unknown case {unknown.pop()}")
    print(f"{'':16}{'passed through':>17}{'folded':>17}")
    for name in options.cases or CASES:
        with TemporaryDirectory() as folder:
            plain, folded = run_case(CASES[name], round(WEIGHTS * options.scale), Path(folder))
        costs = "".join(f"{c.seconds:7.2f} s{c.peak // MB:5} MB" for c in (plain, folded))
        print(f"{name:16}{costs}{folded.seconds / plain.seconds:6.1f}x the time", flush=True)


if __name__ == "__main__":
    main()
