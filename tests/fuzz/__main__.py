"""Checks many random programs: each with --bufferize, and with one other pipeline in turn."""

import gc
import io
import sys
from argparse import ArgumentParser
from collections import defaultdict
from functools import partial
from pathlib import Path

from tqdm import tqdm

from conversion.interpret import call
from tests.fuzz.families import FAMILIES
from tests.fuzz.oracle import InvalidProgram, Oracle, read
from tests.fuzz.pipelines import PIPELINES, in_turn, invocations
from tests.fuzz.programs import seeded_program
from tests.fuzz.shrinking import shrunk

SHRUNK_OF_EACH_KIND = 3
UNDEFINED = "the program is undefined, by a fault of the generator or the interpreter"


def _options(arguments):
    parser = ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("count", type=int, help="how many programs")
    parser.add_argument("--seed", type=int, default=0, help="that of the first program")
    parser.add_argument(
        "--pipelines", nargs="+", choices=PIPELINES, help="check every program with all of these"
    )
    named = {"nargs": "+", "choices": FAMILIES, "metavar": "FAMILY"}
    families = parser.add_mutually_exclusive_group()
    families.add_argument("--only", **named, help="give every program these steps: %(choices)s")
    families.add_argument("--without", **named, default=(), help="give no program these steps")
    parser.add_argument(
        "--failures", type=Path, default=Path("build/fuzz"), metavar="DIR", help="where they go"
    )
    parser.add_argument(
        "--native",
        type=Path,
        metavar="DIR",
        help="check nothing, but write programs with a @main, and what each must print",
    )
    return parser.parse_args(arguments)


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _write_for_native(program, seeds, folder):
    for seed in seeds:
        text, printed = program(seed, for_native=True), io.StringIO()
        call(read(text), output=printed)
        _write(folder / f"{seed}.mlir", text)
        _write(folder / f"{seed}.expected", printed.getvalue())


def _check(program, seeds, names, folder):
    """Returns the files written for each kind of failure, and the number of checks."""
    files, checks = defaultdict(list), 0
    for seed in seeds:
        try:
            oracle = Oracle(text := program(seed), seed)
        except InvalidProgram as error:
            files[UNDEFINED].append(path := folder / f"{seed}-undefined.txt")
            _write(path, str(error))
            continue
        for name in names or in_turn(seed):
            checks += 1
            if failure := oracle.judge(invocations(name, text, seed)):
                same = files[failure.kind]
                same.append(folder / f"{seed}-{name}.mlir")
                if len(same) <= SHRUNK_OF_EACH_KIND:
                    failure = shrunk(failure, seed)
                    seeds.write(f"{same[-1]}: {failure.kind}")
                _write(same[-1], failure.as_test())
                seeds.set_postfix(failures=sum(map(len, files.values())), refresh=False)
    return files, checks


def main(arguments):
    options = _options(arguments)
    seeds = tqdm(range(options.seed, options.seed + options.count), disable=None, unit=" programs")
    program = partial(seeded_program, families=options.only, without=options.without)
    if options.native:
        _write_for_native(program, seeds, options.native)
        return 0
    files, checks = _check(program, seeds, options.pipelines, options.failures)
    for kind, paths in files.items():
        print(f"{len(paths):5} times, as in {paths[0]}: {kind}")
    failed = sum(map(len, files.values()))
    print(f"{options.count} programs, {checks} checks, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    gc.set_threshold(100_000)  # IR is cyclic, and collecting it often takes longer than making it
    sys.exit(main(sys.argv[1:]))
