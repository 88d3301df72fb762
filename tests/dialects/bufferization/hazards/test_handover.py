"""What the passes leave for mlir-opt and for later passes."""

import shutil
import subprocess

import pytest

import conversion as c
from dialects.bufferization import ToTensorOp
from tests.dialects.bufferization.outcomes import ONE_SHOT, Outcome, parsed

HALF_CONVERTED = """
func.func @f(%t: !t, %x: i32, %i: index) -> i32 {
  %a = tensor.insert %x into %t[%i] : !t
  %b = linalg.add ins(%a, %a : !t, !t) outs(%t : !t) -> !t
  %r = tensor.extract %b[%i] : !t
  return %r : i32
}"""


def half_converted():
    module = parsed(HALF_CONVERTED)
    c.run_passes(module, "tensor-bufferize")
    return module


def test_a_to_tensor_of_the_output_is_restrict():
    assert [op.restrict for op in half_converted().find(ToTensorOp)] == [True]


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="mlir-opt-22 is not installed")
def test_mlir_opt_can_finish_the_job():
    command = ["mlir-opt-22", "--one-shot-bufferize=bufferize-function-boundaries"]
    finished = subprocess.check_output(command, input=c.to_text(half_converted()), text=True)
    assert c.call(c.parse(finished), "f", [1, 2, 3, 4], 21, 2) == [42]


def test_dealloc_tensor_frees_without_a_deallocation_pass():
    text = """
    func.func @f(%t: !t) -> i32 {
      %c0 = arith.constant 0 : index
      %new = bufferization.alloc_tensor() copy(%t) : !t
      %r = tensor.extract %new[%c0] : !t
      bufferization.dealloc_tensor %new : !t
      return %r : i32
    }"""
    assert Outcome(text, ONE_SHOT).frees == 1
    assert Outcome(text, ONE_SHOT, "buffer-deallocation-pipeline").frees == 1


def test_a_fill_of_a_memref_is_not_pure():
    module = parsed("""
    func.func @f(%x: i32, %m: !m) {
      %twice = arith.addi %x, %x : i32
      linalg.fill ins(%twice : i32) outs(%m : !m)
      return
    }""")
    addition, fill, _ = module.find(c.FunctionLike)[0].regions[0].entry
    assert c.is_pure(addition) and not c.is_pure(fill)
