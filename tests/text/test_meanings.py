"""A program returns the same number, whichever release it is written for."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from conversion import parse, to_text
from conversion.interpret import call

BEFORE_15 = "--convert-vector-to-scf --lower-affine --convert-scf-to-std --convert-vector-to-llvm"
SINCE_15 = BEFORE_15.replace("to-std", "to-cf")
SINCE_19 = (
    f"--lower-vector-multi-reduction --expand-strided-metadata {SINCE_15} --convert-to-llvm"
    " --reconcile-unrealized-casts"
)
LOWERINGS = {
    13: f"--std-expand {BEFORE_15} --convert-memref-to-llvm --convert-std-to-llvm",
    14: f"--memref-expand --arith-expand {BEFORE_15} --convert-memref-to-llvm"
    " --convert-arith-to-llvm --convert-std-to-llvm --reconcile-unrealized-casts",
    15: f"--memref-expand --arith-expand {SINCE_15} --convert-memref-to-llvm"
    " --convert-arith-to-llvm --convert-func-to-llvm --reconcile-unrealized-casts",
    19: f"--memref-expand {SINCE_19}",
    22: SINCE_19,
}


def programs(name):
    """Each program of a file, with its name and the number that it gives."""
    chunks = (Path(__file__).parent / "meanings" / name).read_text().split("// -----\n")
    headed = (re.search(r"^// (\w+) gives (-?\d+)", chunk, re.M) for chunk in chunks)
    return [pytest.param(head.string, int(head[2]), id=head[1]) for head in headed]


NEWEST, OLDER = programs("newest.mlir"), programs("older.mlir")


def run_with_mlir(release, text):
    runner = shutil.which(f"mlir-runner-{release}") or shutil.which(f"mlir-cpu-runner-{release}")
    if runner is None:
        pytest.skip(f"needs the tools of MLIR {release}")
    lower = [f"mlir-opt-{release}", "--convert-linalg-to-loops", *LOWERINGS[release].split()]
    for command in lower, [runner, "-e", "main", "-entry-point-result=i32"]:
        done = subprocess.run(command, input=text, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        text = done.stdout
    return int(text)


@pytest.mark.parametrize(("text", "number"), NEWEST + OLDER)
@pytest.mark.parametrize("release", [13, 14, 15, 17, 19, 22])
def test_a_program_keeps_its_result_when_it_is_read_back(text, number, release):
    assert call(parse(to_text(parse(text), syntax=release)), "main") == [number]


@pytest.mark.parametrize(("text", "number"), [each for each in OLDER if "outer" not in each.id])
def test_older_text_is_written_back_with_the_ops_that_it_had(text, number):
    assert set(parse(to_text(parse(text))).file.op_names) - {"module"} == set(
        parse(text).file.op_names
    )


@pytest.mark.slow
@pytest.mark.parametrize(("text", "number"), NEWEST + OLDER)
@pytest.mark.parametrize("release", LOWERINGS)
def test_mlir_gives_the_same_result_in_each_release(text, number, release):
    assert run_with_mlir(release, to_text(parse(text), syntax=release)) == number


@pytest.mark.slow
@pytest.mark.parametrize(("text", "number"), OLDER)
def test_mlir_gives_the_stated_result_for_the_older_text(text, number):
    assert run_with_mlir(int(re.search(r"_of_(\d+) gives", text)[1]), text) == number
