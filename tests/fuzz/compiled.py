"""Checks compiled runs of random programs against the interpreter.

The two share no code below the parser, so each judges the other. A program gets the same random
arguments in both, and must return, print and leave in its buffers the same.
"""

import io
import sys
from argparse import ArgumentParser
from contextlib import redirect_stderr
from pathlib import Path

import numpy as np
from tqdm import tqdm

import conversion as c
from conversion.interpret.check.inputs import InputMaker
from dialects import llvm
from tests.fuzz.families import FAMILIES
from tests.fuzz.oracle import REFUSALS
from tests.fuzz.programs import seeded_program

NOT_NATIVE = [name for name, family in FAMILIES.items() if not family.is_native]


def _agree(wanted, given):
    """LLVM may fuse a product and a sum, and its C library rounds otherwise than NumPy."""
    if (wanted.shape, wanted.dtype) != (given.shape, given.dtype):
        return False
    if wanted.dtype.kind in "biu":
        return np.array_equal(wanted, given)
    return np.allclose(wanted.astype(complex), given.astype(complex), 1e-5, 1e-7, equal_nan=True)


def disagreement(text, name="entry", seed=0, inputs=2):
    """How the compiled function differs from the interpreted one, or None if it does not."""
    module, printed, compared = c.parse(text), io.StringIO(), 0
    with redirect_stderr(io.StringIO()):  # the warnings of --bufferize
        compiled = llvm.jit(module, output=printed)[name]
    types = c.SymbolTable(module)[name].signature_type.inputs
    random = np.random.default_rng(seed)
    for _ in range(8 * inputs):
        arguments = [data.values for data in InputMaker(types, random).inputs()]
        ours, theirs = ([np.array(each) for each in arguments] for _ in range(2))
        expected = io.StringIO()
        try:
            wanted = c.call(module, name, *theirs, output=expected)
        except c.Fault:
            continue  # the program is undefined on these
        printed.seek(printed.truncate(0))
        given = compiled.results(*ours)
        buffers = [n for n, type_ in enumerate(types) if isinstance(type_, c.AnyMemRef)]
        pairs = [*zip(wanted, given, strict=True), *((theirs[n], ours[n]) for n in buffers)]
        for position, (a, b) in enumerate(pairs):
            if not _agree(a, b):
                return f"on {arguments}, output {position} is {b!r}, not {a!r}"
        if printed.getvalue() != expected.getvalue():
            return f"on {arguments}, it prints {printed.getvalue()!r}, not {expected.getvalue()!r}"
        if (compared := compared + 1) == inputs:
            break
    return None if compared else "it is undefined on every input that was tried"


def native_program(seed):
    """A random program without the ops that only the interpreter knows."""
    return seeded_program(seed, without=NOT_NATIVE)


def main(arguments):
    parser = ArgumentParser(prog="python -m tests.fuzz.compiled", description=__doc__)
    parser.add_argument("count", type=int, help="how many programs")
    parser.add_argument("--seed", type=int, default=0, help="that of the first program")
    parser.add_argument(
        "--failures", type=Path, default=Path("build/fuzz"), metavar="DIR", help="where they go"
    )
    options, failed = parser.parse_args(arguments), 0
    for seed in (
        seeds := tqdm(range(options.seed, options.seed + options.count), unit=" programs")
    ):
        text = native_program(seed)
        try:
            complaint = disagreement(text, seed=seed)
        except c.IRError as error:
            complaint = None if REFUSALS.search(error.diagnostic.message) else str(error)
        if complaint:
            failed += 1
            options.failures.mkdir(parents=True, exist_ok=True)
            comment = "".join(f"// {line}\n" for line in complaint.splitlines())
            (path := options.failures / f"{seed}-compiled.mlir").write_text(comment + text)
            seeds.write(f"{path}: {complaint.splitlines()[0][:200]}")
    print(f"{options.count} programs, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
