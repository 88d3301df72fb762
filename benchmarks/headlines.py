"""The README's compile-time figures: `python -m benchmarks.headlines [PART...]`.

long     functions of 1,000 steps in a row, in each shape, beside mlir-opt-22
deep     as many steps in nests of regions, or in chains of calls
models   networks through the command, beside mlir-opt-22
library  the same in a warm process; neither side's start-up counts
text     reading and writing the networks in generic form, beside xdsl-opt

A ratio is the peer's CPU time over ours. Without the peer on the path, only our times are printed.
"""

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from shutil import which
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import conversion as c
from benchmarks.networks import MODELS
from benchmarks.shapes import SHAPES
from benchmarks.timing import COMMAND, UPSTREAM, command_seconds, library_seconds, patient_seconds
from conversion import verifier

STEPS = 1000
DEEP = "nests", "calls", "recursion"
BLOCKS = 8, 24, 72
"""The depths of the networks, for about 400 to 6,000 ops."""
PATIENCE = 120
"""A peer is stopped after so many seconds. The ratio is then a lower bound."""

BUFFERIZE = [*COMMAND, "--bufferize"]
XDSL = ["xdsl-opt", "--allow-unregistered-dialect", "--print-op-generic"]

Programs = Iterator[tuple[str, str]]


def long_programs() -> Programs:
    return ((name, write(STEPS)) for name, write in SHAPES.items() if name not in DEEP)


def deep_programs() -> Programs:
    return ((name, SHAPES[name](STEPS)) for name in DEEP)


def networks() -> Programs:
    for name, model in MODELS.items():
        for blocks in BLOCKS:
            for batch in "static", "dynamic":
                text = model._replace(blocks=blocks).program(batch == "dynamic")
                yield f"{name}, {blocks} blocks, {batch}", _without_weights(text)


def _without_weights(text: str) -> str:
    """As exporters write it: maps have aliases, and each weight is a resource, here left out."""
    module, rewriter = c.parse(text), c.Rewriter()
    for number, op in enumerate(module.walk()):
        if isinstance(weights := op.attributes.get("value"), c.DenseElementsAttr):
            resource = c.parse_attribute(f"dense_resource<weights{number}> : {weights.type}")
            rewriter.set_attributes(op, {"value": resource})
    return c.to_text(module)


def generic_networks() -> Programs:
    return ((name, c.to_text(c.parse(text), generic=True)) for name, text in networks())


class Part(NamedTuple):
    """One comparison."""

    programs: Callable[[], Programs]
    ours: Callable[[Path], float]
    peer: Sequence[str]
    counts_start_up: bool = True


def _command(*words: str) -> Callable[[Path], float]:
    return lambda file: command_seconds([*words, file])


PARTS = {
    "long": Part(long_programs, _command(*BUFFERIZE), UPSTREAM),
    "deep": Part(deep_programs, _command(*BUFFERIZE), UPSTREAM),
    "models": Part(networks, _command(*BUFFERIZE), UPSTREAM),
    "library": Part(
        networks, lambda f: library_seconds(f.read_text(), "bufferize"), UPSTREAM, False
    ),
    "text": Part(generic_networks, _command(*COMMAND, "--mlir-print-op-generic"), XDSL),
}


def compare(title: str, part: Part, file: Path) -> None:
    """Prints a row for each program, and then the mean and the worst case."""
    peer, start_up, ratios = part.peer[0], 0.0, []
    if which(peer) and not part.counts_start_up:
        file.write_text("")
        start_up = command_seconds([*part.peer, file])
    for name, text in part.programs():
        file.write_text(text)
        ours = part.ours(file)
        if not which(peer):
            verdict = "is not installed"
        elif (theirs := patient_seconds([*part.peer, file], PATIENCE)) is None:
            verdict = "refuses it"
        else:
            ratios.append((theirs - start_up) / ours)
            verdict = f"{theirs - start_up:7.3f} s {ratios[-1]:7.1f}x"
        print(f"{name:34} ours {ours:6.3f} s   {peer} {verdict}", flush=True)
    if ratios:
        mean, worst = geometric_mean(ratios), min(ratios)
        print(
            f"{title}: {mean:.2f}x {peer} (geometric mean of {len(ratios)}), worst {worst:.2f}x\n"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    titles = parser.parse_args().parts or list(PARTS)
    if unknown := set(titles) - set(PARTS):
        parser.error(f"unknown part {unknown.pop()}")
    build = "pure Python" if verifier.__file__.endswith(".py") else "compiled"
    print(f"The {build} build, on Python {sys.version}\n")
    with TemporaryDirectory() as folder:
        for title in titles:
            compare(title, PARTS[title], Path(folder, "input.mlir"))


if __name__ == "__main__":
    main()
