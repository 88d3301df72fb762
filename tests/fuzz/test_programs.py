"""The generator: its programs are valid and defined, and have the ops that they are meant to."""

import shutil
import subprocess

import pytest

from tests.fuzz.families import FAMILIES
from tests.fuzz.oracle import Oracle, read
from tests.fuzz.programs import seeded_program
from tests.fuzz.promises import keeps_promises

EXPECTED_OPS = """
    tensor.extract_slice tensor.insert_slice tensor.reshape tensor.expand_shape tensor.pad
    tensor.concat tensor.dim tensor.rank linalg.transpose linalg.broadcast linalg.matmul
    scf.for scf.while scf.if scf.forall scf.reduce cf.cond_br func.call
    bufferization.to_tensor bufferization.to_buffer bufferization.materialize_in_destination
    bufferization.dealloc_tensor bufferization.clone builtin.unrealized_conversion_cast
    memref.store memref.dealloc memref.realloc memref.cast memref.reinterpret_cast memref.view
    memref.assume_alignment memref.transpose memref.extract_strided_metadata
    fuzz.flip fuzz.alloc fuzz.once fuzz.hold fuzz.lend fuzz.defer fuzz.use fuzz.br fuzz.cond_br
"""


@pytest.fixture(scope="module")
def texts():
    return [seeded_program(seed) for seed in range(400)]


def test_the_programs_use_every_kind_of_op(texts):
    whole = "".join(texts)
    assert [name for name in EXPECTED_OPS.split() if name not in whole] == []


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="mlir-opt-22 is not installed")
def test_mlir_accepts_the_programs(texts):
    command = ["mlir-opt-22", "--split-input-file", "--allow-unregistered-dialect"]
    # It knows all the attributes of its own dialects, and `bufferization.result` is ours.
    whole = "// -----\n".join(texts).replace("bufferization.result", "iree.abi.output")
    done = subprocess.run(command, input=whole, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_is_defined_and_keeps_its_promises(family):
    for seed in range(100, 110):
        assert keeps_promises(Oracle(seeded_program(seed, families=[family]), seed).module)


def test_a_family_can_be_left_out(texts):
    seeds = [seed for seed, text in enumerate(texts) if "scf.reduce" in text]
    assert seeds
    assert not any("scf.reduce" in seeded_program(s, without=["reductions"]) for s in seeds)


MANUAL = "%m = memref.alloc() {bufferization.manual_deallocation} : memref<2xi32>"
GROWN = "%n = memref.realloc %m : memref<2xi32> to memref<4xi32>"
NEW = "%new = bufferization.alloc_tensor() copy(%t) : !t"
MATERIALIZE = "%r = bufferization.materialize_in_destination %t in {} : (!t, !t) -> !t"
FREE = "bufferization.dealloc_tensor {} : !t"
DOUBLE = "%twice = arith.addi %new, %new : !t"
SQUARE = "%square = arith.muli %twice, %twice : !t"


@pytest.mark.parametrize(
    ("kept", "broken"),
    [
        ([MANUAL, GROWN, "memref.dealloc %n : memref<4xi32>"], [MANUAL, GROWN]),
        ([NEW, MATERIALIZE.format("%new")], [NEW, MATERIALIZE.format("%new"), DOUBLE]),
        ([NEW, MATERIALIZE.format("%new")], [MATERIALIZE.format("%t")]),
        ([NEW, FREE.format("%new")], [FREE.format("%t")]),
        ([NEW, DOUBLE, SQUARE, FREE.format("%new")], [NEW, DOUBLE, FREE.format("%new"), SQUARE]),
    ],
)
def test_a_broken_promise_is_seen(kept, broken):
    def module(lines):
        return read("\n".join(["!t = tensor<2xi32>", "func.func @f(%t: !t) {", *lines, "return }"]))

    assert keeps_promises(module(kept))
    assert not keeps_promises(module(broken))
