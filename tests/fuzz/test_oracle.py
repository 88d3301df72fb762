"""The oracle and the shrinker, on programs and passes that are wrong on purpose."""

import subprocess
from pathlib import Path

import pytest

from conversion import CSE, Rewriter
from dialects.memref import DeallocOp
from tests.fuzz.oracle import Oracle, read
from tests.fuzz.programs import seeded_program
from tests.fuzz.promises import keeps_promises
from tests.fuzz.shrinking import shrunk

HARMLESS = [["--reconcile-unrealized-casts"]]

PROGRAM = """
func.func @entry() {{
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %m = memref.alloc() : memref<2xi32>
  linalg.fill ins(%one : i32) outs(%m : memref<2xi32>)
  %t = bufferization.to_tensor %m : memref<2xi32> to tensor<2xi32>
  {}
  {}
  {}
  return
}}
"""
STORE = "memref.store %two, %m[%c0] : memref<2xi32>"
FREE = "memref.dealloc %m : memref<2xi32>"
PRINT = "%x = tensor.extract {}[%c0] : tensor<2xi32>\n vector.print %x : i32"
USE = '"fuzz.use"(%token) : (!fuzz.token) -> ()'
READERS = {
    "direct": ("", PRINT.format("%t")),
    "alias": ('%u = "fuzz.same"(%t) : (tensor<2xi32>) -> tensor<2xi32>', PRINT.format("%u")),
    "token": ('%token = "fuzz.hold"(%t) : (tensor<2xi32>) -> !fuzz.token', USE),
    "region": (
        f'%token = "fuzz.defer"() ({{ {PRINT.format("%t")}\n "fuzz.end"() : () -> () }})'
        " : () -> !fuzz.token",
        USE,
    ),
}


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(("change", "kind"), [(STORE, "what is printed"), (FREE, "use after free")])
def test_an_output_must_not_rely_on_to_tensor_copying(reader, change, kind):
    start, use = READERS[reader]
    assert Oracle(PROGRAM.format(start, use, change)).judge(HARMLESS) is None

    failure = Oracle(PROGRAM.format(start, change, use)).judge(HARMLESS)
    assert failure.needs_aliasing
    assert kind in failure.kind


def test_the_run_line_of_a_failure_repeats_it(tmp_path):
    text = Oracle(PROGRAM.format("", FREE, PRINT.format("%t"))).judge(HARMLESS).as_test()
    (path := tmp_path / "failure.mlir").write_text(text)
    line = text.splitlines()[0].removeprefix("// RUN: ").replace("%s", str(path))
    root = Path(__file__).parents[2]
    done = subprocess.run(line, shell=True, cwd=root, capture_output=True, text=True)
    assert "pass 'alias-to-tensor' breaks @entry: use after free" in done.stderr


def erase_frees(self, root):
    for op in root.find(DeallocOp):
        Rewriter().erase_op(op)


def test_a_leak_is_a_failure(monkeypatch):
    oracle, pipeline = Oracle(PROGRAM.format("", "", STORE)), [["--bufferize", "--cse"]]
    assert oracle.judge(pipeline) is None
    monkeypatch.setattr(CSE, "run", erase_frees)
    assert "leak" in oracle.judge(pipeline).kind


@pytest.mark.parametrize(
    ("family", "culprit"),
    [
        ("frees", "bufferization.dealloc_tensor"),
        ("reallocs", "memref.realloc"),
        ("reductions", "scf.parallel"),
        ("layouts", "memref.view"),
        ("tokens", "fuzz.use"),
        ("unknown_branches", "fuzz.cond_br"),
    ],
)
def test_shrinking_keeps_the_op_that_a_pass_fails_on(monkeypatch, family, culprit):
    def refuse(self, root):
        for op in root.walk():
            op.require(op.name != culprit, "is refused")

    monkeypatch.setattr(CSE, "run", refuse)
    texts = (seeded_program(seed, families=[family]) for seed in range(100))
    text = next(text for text in texts if culprit in text and 50 < text.count("\n") < 90)

    small = read(shrunk(Oracle(text).judge([["--cse"]]), 0).text)

    assert culprit in {op.name for op in small.walk()}
    assert len(small.walk()) < len(read(text).walk()) * 2 / 3
    assert keeps_promises(small)
