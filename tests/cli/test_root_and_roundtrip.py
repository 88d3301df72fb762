"""--no-implicit-module and --verify-roundtrip."""

from pathlib import Path

import pytest

BARE = "--no-implicit-module"
CALLER = """\
func.func @f(%a: i32) -> i32 {
  %unused = arith.addi %a, %a : i32
  %0 = call @elsewhere(%a) : (i32) -> i32
  return %0 : i32
}
"""
LOSSY = """\
from conversion import *
class Tag(Op, name="toy.tag", format="custom<level>($level) attr-dict"):
    level: Attr[int]
    @classmethod
    def parse_level(cls, parser, state):
        state.set_attribute("level", parser.integer())
    def print_level(self, printer):
        return {2: " 20", 3: " three"}.get(self.level, f" {self.level}")
PLUGIN = Plugin(dialects=[Dialect("toy", ops=[Tag])])
"""


@pytest.mark.parametrize("passes", ["--cse", "-p=func.func(cse)", "-p=any(cse)"])
def test_the_one_op_is_the_root_and_may_name_symbols_outside(opt, passes):
    output = opt(BARE, passes, text=CALLER).output
    assert output.startswith("func.func @f(") and "arith.addi" not in output


def test_a_module_in_the_text_stays(opt):
    text = "module {\n  func.func private @f()\n}\n"
    assert opt(BARE, text=text).output == text
    assert "elsewhere" in opt(BARE, text=f"module {{\n{CALLER}}}").error


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("", [], "a single top-level op, but there are 0"),
        (CALLER + "func.func private @g()", [], "in.mlir:6:1: error: --no-implicit-module needs"),
        (CALLER, ["-p=builtin.module(cse)"], "cannot run on 'func.func'"),
        (CALLER.replace("return %0 : i32", "return"), [], "in.mlir:4:3: error: "),
    ],
)
def test_what_cannot_be_the_root(opt, text, flags, message):
    assert message in opt(BARE, *flags, text=text).error


def test_a_global_that_a_pass_makes_is_not_dropped(opt):
    text = "func.func @f() -> tensor<2xi8> {\n%0 = arith.constant dense<[1, 2]> : tensor<2xi8>\n"
    error = opt(BARE, "--arith-bufferize", text=text + "return %0 : tensor<2xi8>\n}").error
    assert "put the ops in a module" in error


@pytest.mark.parametrize("flags", [[], ["--syntax=14"]])
def test_a_sound_round_trip_changes_nothing(opt, flags):
    assert opt("in.mlir", "--verify-roundtrip", *flags).output == opt("in.mlir", *flags).output


def test_a_printer_that_its_parser_misreads_is_caught(shell, given):
    Path("toy.py").write_text(LOSSY)
    given.write_text("toy.tag 1\ntoy.tag 2\n// -----\ntoy.tag 3")
    errors = shell(
        "conversion-opt in.mlir --load-plugin=toy.py -verify-roundtrip -split-input-file"
    )
    assert "in.mlir:2:1: error: 'toy.tag' op changes on a round trip" in errors.err
    assert "in.mlir:4:1: error: the custom form of the input cannot be read back" in errors.err
