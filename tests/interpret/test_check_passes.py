import numpy as np
import pytest

from conversion import Diagnostic, Pass, Rewriter
from conversion.testing import CheckFailure, check_passes, filecheck
from dialects.memref import CopyOp, DeallocOp

DIFFERENCE = """
func.func @difference(%t: tensor<?xi32>, %i: index, %x: i32) -> i32 {
  %twice = arith.addi %t, %t : tensor<?xi32>
  %new = tensor.insert %x into %twice[%i] : tensor<?xi32>
  %before = tensor.extract %twice[%i] : tensor<?xi32>
  %after = tensor.extract %new[%i] : tensor<?xi32>
  %change = arith.subi %after, %before : i32
  return %change : i32
}
"""
UPDATE = """
func.func @update(%t: tensor<4xi32> {MARK}, %x: i32) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %new = tensor.insert %x into %t[%c0] : tensor<4xi32>
  // CHECK: memref.store
  return %new : tensor<4xi32>
}
"""


def update(mark=""):
    return UPDATE.replace("{MARK}", mark)


class SkipCopies(Pass, name="skip-copies"):
    def run(self, root):
        for op in root.find(CopyOp):
            Rewriter().replace_all_uses(op.target, op.source)


class ForgetFrees(Pass, name="forget-frees"):
    def run(self, root):
        for op in root.find(DeallocOp):
            Rewriter().erase_op(op)


class FreeEarly(Pass, name="free-early"):
    def run(self, root):
        for op in root.find(DeallocOp):
            Rewriter().at(op.memref.owner.next).move(op)


def test_inputs_on_which_the_original_is_undefined_are_skipped_and_counted():
    report = check_passes(DIFFERENCE, "cse", "bufferize", inputs=20)
    assert report.compared == 40
    assert report.skipped > 0  # indices beyond the size


def test_the_first_pass_that_changes_a_result_is_named_with_its_inputs():
    with pytest.raises(CheckFailure) as caught:
        check_passes(DIFFERENCE, "arith-bufferize", "tensor-bufferize", SkipCopies(), "cse")
    failure = caught.value
    assert (failure.pass_name, failure.function) == ("skip-copies", "@difference")
    tensor, index, x = failure.inputs
    assert f"result 0: it is 0, but was {x - 2 * tensor[index]}" in str(failure)
    assert f"note: argument 1 is {index}" in str(failure)


def test_each_input_of_a_failure_takes_one_line():
    large, small = np.arange(60).reshape(3, 4, 5), np.array([[1, 20], [3, 4]])
    failure = CheckFailure("p", "@f", [large, small], Diagnostic("error", "fails"), ["a", "b"])
    assert str(failure).splitlines()[1:] == [
        "note: a is [0, 1, 2, 3, 4, 5, 6, 7, ...], of shape 3x4x5",
        "note: b is [[1, 20], [3, 4]]",
    ]


@pytest.mark.parametrize(
    ("step", "fault"), [(ForgetFrees(), "leak"), (FreeEarly(), "use after free")]
)
def test_a_pass_that_breaks_the_heap_is_named(step, fault):
    with pytest.raises(CheckFailure, match=f"pass '{step.name}' breaks @difference: {fault}"):
        check_passes(DIFFERENCE, "bufferize", step)


def test_a_leak_is_no_fault_before_a_pass_has_freed_memory():
    assert check_passes(DIFFERENCE, "arith-bufferize", "tensor-bufferize", "cse").compared == 16


def test_a_public_function_must_not_write_its_tensor_argument():
    with pytest.raises(CheckFailure, match="an argument is written"):
        check_passes(update(), "func-bufferize", "tensor-bufferize", SkipCopies())


@pytest.mark.parametrize(
    ("mark", "step"),
    [
        ("{bufferization.writable = true}", "bufferize"),
        ("{linalg.inplaceable = true}", "linalg-comprehensive-module-bufferize"),
        ("", "one-shot-bufferize{bufferize-function-boundaries}"),
    ],
)
def test_a_mark_or_the_calling_convention_allows_that(mark, step):
    assert check_passes(update(mark), step).compared == 8


def test_a_result_is_followed_into_an_argument():
    out_params = "buffer-results-to-out-params{modify-public-functions}"
    assert check_passes(update(), "bufferize", out_params).compared == 16


@pytest.mark.parametrize("element", ["vector<2x3xi32>", "complex<f64>"])
def test_elements_may_be_vectors_or_complex(element):
    program = update().replace("i32", element)
    out_params = "buffer-results-to-out-params{modify-public-functions}"
    assert check_passes(program, "bufferize", out_params).compared == 16
    with pytest.raises(CheckFailure, match="an argument is written"):
        check_passes(program, "func-bufferize", "tensor-bufferize", SkipCopies())


def test_each_run_may_deallocate_its_tensor_argument():
    program = update().replace("// CHECK", "bufferization.dealloc_tensor %t : tensor<4xi32> //")
    assert check_passes(program, "cse", "cse").compared == 16


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        ('@f() { "some.op"() : () -> ()\n return }', "'some.op' has no meaning"),
        ("@f(%x: !some.thing) { return }", "no array can stand for a value of type !some.thing"),
        ("@f() -> i8 { %x = ub.poison : i8\n return %x : i8 }", "it is undefined on every input"),
    ],
)
def test_what_cannot_be_checked_is_said(function, reason):
    program = f"func.func {function}\n{update()}"
    with pytest.raises(AssertionError, match=f"@f is not checked: {reason}"):
        check_passes(program, "cse")
    report = check_passes(program, "cse", allow_unchecked=True)
    assert (report.compared, len(report.unchecked)) == (8, 1)


def test_filecheck_holds_the_output_against_the_check_lines():
    filecheck(update(), "bufferize")
    with pytest.raises(AssertionError, match=r"(?s)memref\.store.*The output was:.*tensor\.insert"):
        filecheck(update(), "cse")
