"""The passes that change signatures give those of mlir-opt 22, or an error."""

import shutil
import subprocess

import pytest

import conversion as c
from dialects.func import FuncOp
from tests.dialects.bufferization.outcomes import ALIASES, FREE, parsed

DROP, OUT = "drop-equivalent-buffer-results", "buffer-results-to-out-params"
FLAGS = f"{FREE}{{private-function-dynamic-ownership}}"
SAME = "@f(%m: !m) -> !m { return %m : !m }"
CALLS_G = "@f(%m: !m) -> !m { %r = call @g(%m) : (!m) -> !m return %r : !m }"
G = f"func.func private {SAME.replace('@f', '@g')}"
SCRIPT = """transform.sequence failures(propagate) {
  ^start(%root: !transform.any_op): transform.print %root {of = @f} : !transform.any_op
}"""

# fmt: off
CASES = [
    (DROP, "func.func private @f(%x: i32) -> i32 { return %x : i32 }", "(i32) -> ()"),
    (DROP, f"{G} func.func private {CALLS_G}", "(!m) -> ()"),
    (DROP, f"func.func private {CALLS_G} {G}", "(!m) -> !m"),
    (DROP, f"module {{}} module {{ func.func private {SAME} }}", "(!m) -> !m"),
    (DROP, f"func.func private {SAME} {SCRIPT}", "(!m) -> ()"),
    (OUT, f"func.func private {CALLS_G} {G}", "(!m, !m) -> ()"),
    (OUT, f"module {{}} module {{ func.func private {SAME} }}", "(!m) -> !m"),
    (OUT, f"func.func private {SAME} {SCRIPT}", "(!m, !m) -> ()"),
    (FLAGS, f"func.func private {SAME}", "(!m) -> (!m, i1)"),
    (FLAGS, f"func.func nested {SAME}", "(!m) -> !m"),
    (FLAGS, f"func.func {CALLS_G} {G}", "(!m) -> !m"),
]
# fmt: on


def signature(module):
    function = next(op for op in module.find(FuncOp) if op.symbol == "f")
    return str(function.function_type).replace("memref<4xi32>", "!m")


@pytest.mark.parametrize(("name", "text", "wanted"), CASES)
def test_the_signature(name, text, wanted):
    module = parsed(text)
    c.run_passes(module, name)
    assert signature(module) == wanted


@pytest.mark.parametrize(("name", "text", "wanted"), CASES)
def test_mlir_gives_that_signature(name, text, wanted):
    command = shutil.which("mlir-opt-22") or pytest.skip("needs mlir-opt-22")
    flags = [command, f"--pass-pipeline=builtin.module({name})"]
    done = subprocess.run(flags, input=ALIASES + text, capture_output=True, text=True)
    assert signature(c.parse(done.stdout)) == wanted


@pytest.mark.parametrize("name", [DROP, OUT, FLAGS])
def test_a_function_that_an_unknown_op_names_is_an_error(name):
    module = parsed(f'func.func private {SAME} "t.table"() {{entry = @f}} : () -> ()')
    with pytest.raises(c.IRError, match=r"the signature of @f cannot change: 't\.table' names it"):
        c.run_passes(module, name)


def test_flags_need_the_callers_in_sight():
    with pytest.raises(c.IRError, match="callers out of sight"):
        c.run_passes(parsed(f"func.func private {SAME}"), f"func.func({FLAGS})")


def test_a_wrapper_that_nothing_calls_warns_of_no_leak():
    module = parsed("""
    func.func private @f() -> !async.value<!m> {
      %token, %value = async.execute -> !async.value<!m> {
        %m = memref.alloc() : !m
        async.yield %m : !m
      }
      return %value : !async.value<!m>
    }
    func.func @main() {
      %value = call @f() : () -> !async.value<!m>
      %m = async.await %value : !async.value<!m>
      return
    }""")
    manager, remarks = c.PassManager(FREE), []
    manager.on_remark = remarks.append
    manager.run(module)
    assert remarks == [] and signature(module) == "() -> !async.value<!m>"
