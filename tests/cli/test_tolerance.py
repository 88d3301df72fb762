"""`--check-tolerance`, for passes that round differently."""

from pathlib import Path

import pytest

PLUGIN = """
import conversion as c
from dialects import arith

class Scale(c.Pass, name="scale-constants"):
    by: float = c.option(default=1.0, help="The factor.")

    def run(self, root):
        for op in root.find(arith.ConstantOp):
            scaled = arith.ConstantOp.of(op.value.value * self.by, op.result.type)
            c.Rewriter().before(op).replace_op(op, scaled)

PLUGIN = c.Plugin(passes=[Scale])
"""


@pytest.fixture
def check(opt):
    Path("scale.py").write_text(PLUGIN)

    def run(factor, *flags, constant="3.0", type_="f32"):
        body = f"%0 = arith.constant {constant} : {type_} return %0 : {type_}"
        text = f"func.func @f() -> {type_} {{ {body} }}"
        scale = f"--scale-constants=by={factor}"
        return opt("--load-plugin=scale.py", scale, "--check-passes", *flags, text=text)

    return run


def test_only_a_near_miss_gets_the_hint(check):
    assert "--check-tolerance" in check(1.00001).error.splitlines()[-1]
    assert "--check-tolerance" not in check(2).error


def test_floats_may_differ_by_the_tolerance(check):
    assert check(1.00001, "--check-tolerance=1e-4").status == 0
    assert "but was 3.0" in check(1.001, "--check-tolerance=1e-4").error


def test_integers_may_not(check):
    assert "but was 4" in check(1.25, "--check-tolerance=0.5", constant="4", type_="i32").error


def test_misuse(opt, check):
    assert "needs --check-passes" in opt("--check-tolerance=0.1", "in.mlir").error
    for value in "-1", "nan", "2":
        assert "takes a number from 0" in check(1, f"--check-tolerance={value}").error
