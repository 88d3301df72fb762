"""The command among the tools that people use it with."""

import shutil
from pathlib import Path

import pytest

from conversion import parse
from conversion.interpret import call

HERE = Path(__file__).parent

SQUARES = """\
func.func @main() -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %given = arith.constant dense<[2, 3, 4]> : tensor<3xi32>
  %squares = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %given) -> (tensor<3xi32>) {
    %x = tensor.extract %t[%i] : tensor<3xi32>
    %square = arith.muli %x, %x : i32
    %next = tensor.insert %square into %t[%i] : tensor<3xi32>
    scf.yield %next : tensor<3xi32>
  }
  %old = tensor.extract %given[%c1] : tensor<3xi32>
  %new = tensor.extract %squares[%c1] : tensor<3xi32>
  return %old, %new : i32, i32
}
"""


def test_a_lit_suite_written_for_mlir_opt(shell):
    output = shell('lit -v -j1 -Dscratch="$PWD" "$SUITE"', SUITE=str(HERE / "lit")).output
    assert "Passed: 2" in output


@pytest.mark.skipif(not shutil.which("xdsl-opt"), reason="xDSL is not installed")
def test_from_xdsl_and_back_in_generic_form(shell, given):
    given.write_text(SQUARES)
    back = shell(
        "xdsl-opt in.mlir --print-op-generic"
        " | conversion-opt --bufferize --mlir-print-op-generic"
        " | xdsl-opt --print-op-generic"
    ).output
    assert '"memref.store"' in back and '"tensor.' not in back
    assert call(parse(back), check_leaks=True) == [3, 9]
