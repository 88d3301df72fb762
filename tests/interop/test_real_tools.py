"""--with, against each real tool that is installed."""

import shutil
import subprocess
from pathlib import Path

import pytest

from conversion import parse
from conversion.interpret import call

pytestmark = pytest.mark.slow

SUM = """\
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %a = arith.constant dense<[2, 3, 4]> : tensor<3xi32>
  %b = arith.constant dense<[10, 20, 30]> : tensor<3xi32>
  %zero = arith.constant dense<0> : tensor<i32>
  %dot = linalg.dot ins(%a, %b : tensor<3xi32>, tensor<3xi32>)
    outs(%zero : tensor<i32>) -> tensor<i32>
  %sum = tensor.extract %dot[] : tensor<i32>
  return %sum : i32
}
"""


def installed(*names):
    missing = pytest.mark.skip(reason="the tool is not installed")
    tools = [pytest.param(name, marks=[] if shutil.which(name) else missing) for name in names]
    return pytest.mark.parametrize("tool", tools)


MLIR_OPTS = [f"mlir-opt-{release}" for release in (13, 14, 15, 19, 22)]


@installed(*MLIR_OPTS, "iree-opt")
def test_passes_on_both_sides_of_bufferize(opt, tool):
    before, after = "linalg-generalize-named-ops", "convert-linalg-to-affine-loops,lower-affine"
    pipeline = f"func.func({before}),bufferize,func.func({after})"
    output = opt(f"--with={tool}", "-p", pipeline, "--syntax=22", text=SUM).output
    assert "scf.for" in output and "linalg" not in output
    assert call(parse(output), check_leaks=True) == [200]


@installed(*MLIR_OPTS, "iree-opt")
def test_chunks_keep_their_lines(opt, tool):
    text = "// -----\n".join(["module {}\n", "\nwrong\n", 'module {\n  "t.op"() : () -> ()\n}\n'])
    flags = "--split-input-file", "--allow-unregistered-dialect", "--mlir-print-debuginfo"
    passes = "--linalg-generalize-named-ops", "--bufferize"
    status, out, err = opt(f"--with={tool}", *flags, *passes, text=text)
    assert status == 1 and err.startswith("in.mlir:4:1: error: custom op")
    assert '"in.mlir":7:3' in out.split("// -----\n")[2]


@installed("mlir-opt-19", "mlir-opt-22", "iree-opt", "torch-mlir-opt")
def test_bytecode_both_ways(opt, tool):
    assert opt(f"--with={tool}", "--emit-bytecode", "-o", "sum.mlirbc", text=SUM).output == ""
    assert Path("sum.mlirbc").read_bytes().startswith(b"ML\xefR")
    output = opt(f"--with={tool}", "sum.mlirbc", "--bufferize", "--syntax=22").output
    assert call(parse(output)) == [200]


@installed("mlir-opt-22")
def test_the_tools_passes_alone_give_its_very_output(opt, tool):
    flags = "--canonicalize", "--linalg-generalize-named-ops", "--mlir-print-debuginfo"
    output = opt(f"--with={tool}", *flags, text=SUM).output
    assert output == subprocess.check_output([tool, "in.mlir", *flags], text=True)


@installed("mlir-opt-15", "mlir-opt-19", "mlir-opt-22")
def test_expected_messages_are_in_the_tools_words(opt, tool):
    chunk = "func.func private @f(f33) // expected-error {{expected non-function type}}\n"
    flags = f"--with={tool}", "--split-input-file", "--verify-diagnostics"
    assert opt(*flags, text=f"{chunk}// -----\n{chunk}").output == "// -----\n"


@installed("mlir-opt-22")
def test_a_plugins_ops_go_through_the_tool(shell, given, tool):
    given.write_text(
        "func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {\n"
        "  %y = toy.flip %x : tensor<4xf32>\n"
        "  return %y : tensor<4xf32>\n}"
    )
    Path("toy.py").write_text(
        "from conversion import *\n"
        "class Flip(Op, name='toy.flip', format='$x attr-dict `:` type($x)'):\n"
        "    x: Operand[TensorType]\n"
        "    y: Result[TensorType] = same_type_as('x')\n"
        "PLUGIN = Plugin(dialects=[Dialect('toy', ops=[Flip])])\n"
    )
    line = "conversion-opt in.mlir --load-plugin=toy.py"
    assert shell(f"{line} --with={tool} --sccp").output == shell(line).output
