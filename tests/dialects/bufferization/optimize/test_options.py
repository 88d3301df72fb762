"""The options of `--bufferize` and donation, from Python."""

import numpy as np
import pytest

import conversion as c
from dialects.bufferization import Bufferize, ToTensorOp
from dialects.memref import AllocOp, GlobalOp
from tests.dialects.bufferization.outcomes import FREE, ONE_SHOT, Outcome, parsed

POWERS = """
func.func @f(%x: !square) -> !square {
  %k = arith.constant dense<[[1, 0, 0, 0], [0, 2, 0, 0], [0, 0, 3, 0], [0, 0, 0, 4]]> : !square
  %a = linalg.matmul ins(%x, %x : !square, !square) outs(%k : !square) -> !square
  %b = linalg.matmul ins(%a, %x : !square, !square) outs(%k : !square) -> !square
  %c = linalg.matmul ins(%b, %x : !square, !square) outs(%k : !square) -> !square
  %d = linalg.matmul ins(%c, %x : !square, !square) outs(%k : !square) -> !square
  return %d : !square
}"""
X, K = np.arange(16, dtype=np.int32).reshape(4, 4), np.diag([1, 2, 3, 4])
EXPECTED = (((X @ X + K) @ X + K) @ X + K) @ X + K
OUT_PARAMS = "buffer-results-to-out-params{hoist-static-allocs modify-public-functions}"


def bufferized(text, *later, **options):
    module = parsed(text)
    c.run_passes(module, Bufferize(**options), *later)
    return module


def test_the_workspace_comes_after_the_arguments_and_before_the_out_params():
    module = bufferized(POWERS, OUT_PARAMS, workspace="argument")
    size = module.find(c.FunctionLike)[0].attributes["workspace_size"].value
    out = np.zeros_like(X)
    assert c.call(module, "f", X, np.zeros(size, np.int8), out) == []
    assert (size, out.tolist(), module.find(AllocOp)) == (128, EXPECTED.tolist(), [])


def test_main_without_arguments_keeps_its_signature_and_allocates_the_workspace():
    main = """
    func.func @main() -> i32 {
      %c0 = arith.constant 0 : index
      %x = arith.constant dense<1> : !square
      %y = call @f(%x) : (!square) -> !square
      %r = tensor.extract %y[%c0, %c0] : !square
      return %r : i32
    }"""
    module = bufferized(POWERS.replace("@f", "private @f") + main, workspace="argument")
    assert c.call(module, "main", check_leaks=True) == [278]
    assert len(module.find(AllocOp)) == 1


@pytest.mark.parametrize("workspace", ["argument", "global"])
def test_a_second_run_adds_no_second_workspace(workspace):
    once = c.to_text(bufferized(POWERS, workspace=workspace))
    assert c.to_text(bufferized(once, workspace=workspace)) == once


def test_the_copy_op():
    outcome = Outcome(POWERS, Bufferize(copy_op="linalg.copy"))
    assert (outcome.copies, outcome.count["linalg.copy"]) == (0, 4)


@pytest.mark.parametrize("options", [{}, {"prefer": "memory"}, {"workspace": "global"}])
def test_the_alignment_is_that_of_every_buffer(options):
    module = bufferized(POWERS, alignment=256, **options)
    assert {op.alignment for op in (*module.find(AllocOp), *module.find(GlobalOp))} == {256}
    shifts = [c.constant_int(op.byte_shift) for op in module.walk() if op.name == "memref.view"]
    assert set(shifts) <= {0, 256}
    assert c.call(module, "f", X)[0].tolist() == EXPECTED.tolist()


@pytest.mark.parametrize("space", ["2", '"sram"', "#board.sram"])
@pytest.mark.parametrize(("workspace", "allocations"), [("heap", 2), ("global", 1)])
def test_buffers_are_reused_in_any_memory_space(space, workspace, allocations):
    module = bufferized(POWERS, memory_space=space, workspace=workspace)
    types = {
        v.type for op in module.walk() for v in op.operands if isinstance(v.type, c.MemRefType)
    }
    assert {str(type_).rpartition(", ")[2] for type_ in types} == {f"{space}>"}
    assert len(module.find(AllocOp)) == allocations


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"alignment": 48}, "power of two"),
        ({"memory_space": "sram"}, "'memory-space' cannot be 'sram'"),
        ({"workspace": "global", "memory_space": "3"}, "other threads may see it"),
    ],
)
def test_what_cannot_be_done_is_an_error(options, problem):
    with pytest.raises(c.IRError, match=problem):
        bufferized(POWERS, **options)


ROTATE = """
func.func @f(%a: !t {bufferization.result = 0}, %b: !t {bufferization.result = 1},
             %c: !t {bufferization.result = 3}, %x: i32) -> (!t, !t, i32, !t) {
  %c0 = arith.constant 0 : index
  %old = tensor.extract %a[%c0] : !t
  %new = tensor.insert %x into %a[%c0] : !t
  return %b, %c, %old, %new : !t, !t, i32, !t
}"""


@pytest.mark.parametrize(
    "passes",
    [
        ["bufferize"],
        ["bufferize{workspace=global}"],
        [ONE_SHOT, FREE],
        ["tensor-bufferize", "func-bufferize", "finalizing-bufferize", FREE],
        ["func-bufferize", "cse", "tensor-bufferize", "finalizing-bufferize", FREE],
        ["linalg-comprehensive-module-bufferize"],
    ],
    ids=" ".join,
)
def test_every_pipeline_leaves_donated_results_in_their_arguments(passes):
    module = parsed(ROTATE)
    c.run_passes(module, *passes)
    arrays = [np.full(4, n, np.int32) for n in (1, 2, 3)]
    assert c.call(module, "f", *arrays, 9, check_leaks=True) == [1]
    assert [array.tolist() for array in arrays] == [[2] * 4, [3] * 4, [9, 1, 1, 1]]
    assert not module.find(ToTensorOp)


@pytest.mark.parametrize("step", ["bufferize", ONE_SHOT])
def test_a_declaration_updates_its_donated_argument_with_no_copy(step):
    module = parsed("""
    func.func private @update(!t {bufferization.result = 0}) -> !t
    func.func @f(%t: !t {bufferization.result = 0}) -> !t {
      %r = call @update(%t) : (!t) -> !t
      return %r : !t
    }""")
    c.run_passes(module, step)
    declaration, function = module.find(c.FunctionLike)
    assert not declaration.signature_type.results
    assert [op.name for op in function.regions[0].entry] == ["func.call", "func.return"]


def test_a_result_of_other_sizes_than_its_argument_fails_at_run_time():
    module = bufferized("""
    func.func @f(%t: tensor<?xi32> {bufferization.result = 0}, %x: i32, %n: index)
        -> tensor<?xi32> {
      %r = tensor.splat %x[%n] : tensor<?xi32>
      return %r : tensor<?xi32>
    }""")
    array = np.zeros(3, np.int32)
    c.call(module, "f", array, 7, 3)
    assert array.tolist() == [7, 7, 7]
    with pytest.raises(c.Fault, match="does not fit its donated argument"):
        c.call(module, "f", array, 7, 4)
