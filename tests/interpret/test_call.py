import io
import subprocess
import sys

import numpy as np
import pytest

from conversion import CannotRun, Fault, FaultKind, call, meaning, parse, run_passes

PRODUCT = """
!t = tensor<?x?xf32>
func.func @product(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %r : !t
}
"""
CLEAR = """
func.func @clear(%m: memref<3xi32> {MARK}, %i: index) {
  %zero = arith.constant 0 : i32
  memref.store %zero, %m[%i] : memref<3xi32>
  return
}
"""


@pytest.mark.parametrize("passes", [[], ["linalg-bufferize"], ["bufferize"]])
def test_arrays_go_in_and_come_out(passes):
    module = parse(PRODUCT)
    run_passes(module, *passes)
    a, b, c = np.arange(6).reshape(2, 3), np.arange(12).reshape(3, 4), np.ones((2, 4))
    (result,) = call(module, "product", a, b, c)
    assert result.dtype == np.float32
    assert (result == a @ b + 1).all()
    assert (c == 1).all()


def test_a_memref_argument_is_written_through():
    array = np.array([1, 2, 3])
    call(parse(CLEAR.replace("{MARK}", "")), "clear", array, 1)
    assert array.tolist() == [1, 0, 3]


@pytest.mark.parametrize(
    ("mark", "is_writeable"),
    [
        ("", False),
        ("{bufferization.writable = false}", True),
        ('{bufferization.access = "read"}', True),
    ],
)
def test_writing_a_read_only_argument_is_a_fault(mark, is_writeable):
    array = np.array([1, 2, 3])
    array.flags.writeable = is_writeable
    with pytest.raises(Fault, match="an argument is written") as caught:
        call(parse(CLEAR.replace("{MARK}", mark)), "clear", array, 1)
    assert caught.value.kind is FaultKind.READ_ONLY
    assert caught.value.diagnostic.origin.position.line == 4


def test_arguments_must_suit_the_signature():
    module = parse(CLEAR.replace("{MARK}", ""))
    with pytest.raises(CannotRun, match="@clear takes 2 arguments, but got 1"):
        call(module, "clear", [1, 2, 3])
    with pytest.raises(Fault, match=r"the sizes \[2\] is no memref<3xi32>"):
        call(module, "clear", [1, 2], 0)


def test_a_leak_is_a_fault_on_request_and_a_result_is_no_leak():
    text = """
    func.func @main() -> memref<0xi8> {
      %lost = memref.alloc() : memref<4xi8>
      %kept = memref.alloc() : memref<0xi8>
      return %kept : memref<0xi8>
    }"""
    assert call(parse(text))[0].shape == (0,)
    with pytest.raises(Fault, match="leak: this buffer of 4 bytes is never freed\n"):
        call(parse(text), check_leaks=True)


def test_unregistered_ops_and_declarations_get_a_meaning_by_name():
    module = parse(
        """
        func.func private @test_log(tensor<3xi8>)
        func.func @main(%t: tensor<3xi8>) -> tensor<3xi8> {
          %sums = "test_call.running_sum"(%t) : (tensor<3xi8>) -> tensor<3xi8>
          call @test_log(%sums) : (tensor<3xi8>) -> ()
          return %sums : tensor<3xi8>
        }""",
        allow_unregistered=True,
    )
    with pytest.raises(CannotRun, match=r"'test_call\.running_sum' has no meaning"):
        call(module, "main", [1, 2, 3])

    meaning("test_call.running_sum")(lambda op, run: np.cumsum(run.array(op.operands[0])))
    meaning("@test_log")(lambda op, run: run.write(str(run.array(op.operands[0]))))
    printed = io.StringIO()
    assert call(module, "main", [100, 20, 10], output=printed)[0].tolist() == [100, 120, -126]
    assert printed.getvalue() == "[ 100  120 -126]"


def test_a_result_of_the_wrong_shape_is_laid_at_its_op():
    meaning("test_call.short")(lambda op, run: np.zeros(2))
    text = 'func.func @main() {\n %t = "test_call.short"() : () -> tensor<3xi8>\n return }'
    with pytest.raises(Fault, match=r":2:7: error: wrong shape"):
        call(parse(text, allow_unregistered=True))


def test_only_running_needs_numpy():
    script = f"""
import sys
sys.modules["numpy"] = None
from conversion import *
from conversion.cli.command import main
run_passes(parse({PRODUCT!r}), "bufferize", "explain-copies")
sys.exit(main(["--run"]))
"""
    done = subprocess.run([sys.executable, "-c", script], input="", capture_output=True, text=True)
    assert done.returncode == 1
    assert "remark: 1 copy" in done.stderr
    assert "pip install 'dialect-conversion[run]'" in done.stderr
    assert "Traceback" not in done.stderr
