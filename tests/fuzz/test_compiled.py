"""Compiled runs of random programs, against the interpreter."""

import io
from contextlib import contextmanager
from random import Random

import pytest

import conversion as c
from dialects import arith, llvm
from dialects.arith import to_llvm
from tests.fuzz.compiled import disagreement, main, native_program
from tests.fuzz.oracle import REFUSALS
from tests.fuzz.programs import seeded_program

STOCK = ["convert-linalg-to-loops", "lower-affine", "convert-bufferization-to-memref"]
ANY_TIME = [
    "convert-complex-to-llvm",
    "convert-func-to-llvm",
    "convert-index-to-llvm",
    "convert-math-to-llvm",
    "convert-ub-to-llvm",
    "convert-vector-to-llvm",
    "finalize-memref-to-llvm",
]
AFTER_LOOPS = ["convert-arith-to-llvm", "convert-cf-to-llvm"]


def seeds(quick, slow):
    return [*range(quick), *(pytest.param(n, marks=pytest.mark.slow) for n in range(quick, slow))]


@contextmanager
def skipped_if_refused():
    try:
        yield
    except c.IRError as error:
        if REFUSALS.search(error.diagnostic.message):
            pytest.skip(error.diagnostic.message)
        raise


@pytest.mark.parametrize("seed", seeds(3, 100))
@skipped_if_refused()
def test_a_compiled_program_does_what_the_interpreter_does(seed):
    assert disagreement(native_program(seed), seed=seed) is None


@pytest.mark.parametrize("seed", seeds(1, 60))
@skipped_if_refused()
def test_the_passes_to_llvm_compose_in_any_valid_order(seed):
    module, random = c.parse(seeded_program(seed, for_native=True)), Random(seed)
    c.call(module, output=(expected := io.StringIO()))
    early = random.sample(ANY_TIME + AFTER_LOOPS, random.randint(0, 5))
    late = [name for name in ANY_TIME if name not in early] + AFTER_LOOPS
    random.shuffle(late)
    steps = "bufferize", *STOCK, *early, "convert-scf-to-cf", *late, "reconcile-unrealized-casts"
    c.run_passes(module, *steps)
    assert {op.dialect for op in module.walk()[1:]} == {"llvm"}
    llvm.jit(c.to_text(module), output=(printed := io.StringIO())).main()
    assert printed.getvalue() == expected.getvalue() != ""


def test_a_wrong_lowering_is_caught_and_written_down(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(to_llvm._INSTRUCTIONS, arith.XOrIOp, llvm.OrOp)
    program = """func.func @entry(%a: i32) -> i32 {
      %0 = arith.muli %a, %a : i32
      %1 = arith.xori %0, %0 : i32
      return %1 : i32
    }"""
    monkeypatch.setattr("tests.fuzz.compiled.native_program", lambda seed: program)
    assert main(["1", "--failures", str(tmp_path)]) == 1
    assert "1 programs, 1 failed" in capsys.readouterr().out
    assert "output 0 is" in (tmp_path / "0-compiled.mlir").read_text()
