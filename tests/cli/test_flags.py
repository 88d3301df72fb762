import re

import pytest

from conversion import __version__
from conversion.cli.flags import Flags
from conversion.passes.options import option_name
from conversion.registry import REGISTRY

TWICE = """\
func.func @f(%a: i32) -> (i32, i32) {
  %0 = arith.addi %a, %a : i32
  %1 = arith.addi %a, %a : i32
  return %0, %1 : i32, i32
}
"""
ONE_SHOT = "one-shot-bufferize"
CONSTANT = "%0 = arith.constant dense<{}> : tensor<3xi32>\n"


def test_flags_take_one_dash_or_two_and_stand_anywhere(opt):
    expected = opt("in.mlir", "--bufferize", "--syntax=19").output
    assert "memref.store" in expected
    assert opt("-bufferize", "-syntax", "19", "in.mlir").output == expected
    assert opt("--syntax", "19", "--bufferize", "--", "in.mlir").output == expected


def test_a_file_may_be_named_like_a_flag(opt, given):
    given.rename("--cse")
    assert "tensor.insert" in opt("--", "--cse").output


def test_options_of_a_pass_as_a_flag_and_in_a_pipeline(opt):
    options = "bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
    expected = opt("in.mlir", f"--{ONE_SHOT}={options}").output
    assert "@update(%arg0: memref<4xf32>," in expected
    pipeline = f"builtin.module({ONE_SHOT}{{{options}}})"
    assert opt("in.mlir", f"--pass-pipeline={pipeline}").output == expected
    assert opt("in.mlir", "-p", pipeline).output == expected


@pytest.mark.parametrize(
    "pipeline",
    ["builtin.module(func.func(cse))", "func.func(cse)", "builtin.func(cse)", "func(cse)", "cse"],
)
def test_pipelines_of_every_release(opt, pipeline):
    assert opt(f"--pass-pipeline={pipeline}", text=TWICE).output.count("arith.addi") == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--bufferise"], "unknown pass or flag '--bufferise'\nhelp: did you mean '--bufferize'"),
        (["--split-input"], "did you mean '--split-input-file'"),
        (["--zzz"], "see conversion-opt --help"),
        ([f"--{ONE_SHOT}=alow-unknown-ops"], "did you mean 'allow-unknown-ops'"),
        ([f"--{ONE_SHOT}=buffer-alignment=x"], "takes an integer, but got 'x'"),
        ([f"--{ONE_SHOT}=allow-unknown-ops", "copy-before-write"], "go in quotes"),
        (["-p", "builtin.module(canonicalise)"], "did you mean 'canonicalize'"),
        (["-p", "builtin.module(func.fun(cse))"], "did you mean 'func.func'"),
        (["-p", "builtin.module(cse"], "<pipeline>:1:19: error: the pipeline ends too early"),
        (["-p", "builtin.module(cse)", "--cse"], "cannot be combined"),
        (["--mlir-print-ir-after=csee"], "did you mean 'cse'"),
        (["--help=csee"], "did you mean 'cse'"),
        (["--syntax=11"], "a release from 12 to 22"),
        (["--verify-each=maybe"], "takes true or false"),
        (["-o"], "got nothing"),
        (["-o="], "needs the name of a file"),
        (["other.mlir"], "expected one input file"),
        (["--run", "f"], "--run=NAME"),
        (["--convert-scf-to-openmp"], "--with=mlir-opt"),
        (["--emit-llvm", "--emit-bytecode"], "--emit-llvm and --emit-bytecode cannot be combined"),
        (["--bufferize=workspace=arg"], "takes heap, argument or global, but got 'arg'"),
        (["--bufferize=prefer=memory,alignment=16"], "help: put spaces between options"),
    ],
)
def test_a_mistake_on_the_command_line(opt, arguments, message):
    assert message in opt("in.mlir", *arguments).error


def test_verify_each_can_be_turned_off(shell, given):
    given.with_name("plugin.py").write_text(
        "from conversion import *\n"
        "class Break(Pass, name='break'):\n"
        "    def run(self, root):\n"
        "        print('running')\n"
        "        Rewriter().erase_op(root.walk()[-1])\n"
        "PLUGIN = Plugin(passes=[Break])\n"
    )
    line = "conversion-opt in.mlir --load-plugin plugin.py --break"
    error = shell(f"{line} --mlir-print-ir-after-failure").err
    assert "pass 'break' left the IR so" in error
    assert '"tensor.insert"' in error and '"func.return"' not in error  # before it is undone
    output = shell(f"{line} --verify-each=0", PYTHONUNBUFFERED="").output
    assert output.startswith("running\nmodule") and "return" not in output


def test_generic_form(opt):
    assert '"tensor.insert"(%arg1, ' in opt("in.mlir", "--mlir-print-op-generic").output


def test_locations(opt):
    assert "loc(" not in opt("in.mlir").output
    assert '"in.mlir":2:8' in opt("in.mlir", "--mlir-print-debuginfo").output


def test_local_scope(opt):
    text = "func.func private @f() attributes {m = affine_map<(d0) -> (d0)>}"
    assert "{m = #map}" in opt(text=text).output
    assert "{m = affine_map<(d0) -> (d0)>}" in opt("--mlir-print-local-scope", text=text).output


def test_eliding_spares_small_constants_and_splats(opt):
    flag, listed = "--mlir-elide-elementsattrs-if-larger", CONSTANT.format("[1, 2, 3]")
    assert "dense_resource<__elided__>" in opt(f"{flag}=2", text=listed).output
    assert "dense<[1, 2, 3]>" in opt(flag, "3", text=listed).output
    assert "dense<7>" in opt(f"{flag}=2", text=CONSTANT.format(7)).output


@pytest.mark.parametrize(
    ("flags", "dumps"),
    [
        (["--mlir-print-ir-before-all"], ["Before cse", "Before canonicalize"]),
        (["--mlir-print-ir-after-all"], ["After cse", "After canonicalize"]),
        (["-print-ir-after-all"], ["After cse", "After canonicalize"]),
        (["--mlir-print-ir-before", "canonicalize"], ["Before canonicalize"]),
        (["--mlir-print-ir-after=cse", "--mlir-print-ir-after=bufferize"], ["After cse"]),
        (["--mlir-print-ir-after-change"], []),
        (["--mlir-print-ir-after-all", "--mlir-print-ir-after-change"], ["After cse"]),
        (["--mlir-print-ir-after-all", "--mlir-print-ir-after-failure"], []),
    ],
)
def test_dumps_go_to_standard_error(opt, flags, dumps):
    status, out, err = opt("--cse", "--canonicalize", *flags, text=TWICE)
    assert (status, "IR Dump" in out) == (0, False)
    _, *pieces = re.split(r"// -----// IR Dump (.*) //----- //\n", err)
    assert pieces[::2] == dumps
    for title, ir in zip(pieces[::2], pieces[1::2], strict=True):
        assert ir.count("arith.addi") == (2 if title == "Before cse" else 1)


@pytest.mark.parametrize("flag", ["-print-ir-after-failure", "--mlir-print-ir-after-all"])
def test_the_ir_is_dumped_after_a_pass_that_fails(opt, flag):
    error = opt("in.mlir", "--finalizing-bufferize", flag).error
    assert error.startswith(
        "// -----// IR Dump After finalizing-bufferize Failed //----- //\nmodule"
    )


def test_a_dump_may_show_the_module_around_a_nested_pass(opt):
    flags = "in.mlir", "-p", "func.func(cse)", "--mlir-print-ir-before-all"
    assert "module" not in opt(*flags).err
    assert "\nmodule {" in opt(*flags, "--mlir-print-ir-module-scope").err


def test_timing_has_a_line_for_each_stage(opt):
    report = opt("in.mlir", "--cse", "--bufferize", "--mlir-timing").err
    shares = {stage: float(share) for share, stage in re.findall(r"([\d.]+)%\)  (.*)", report)}
    assert list(shares) == ["Parser", "cse", "bufferize", "Output"]
    assert sum(shares.values()) == pytest.approx(100, abs=0.5)


def test_threading_is_accepted(opt):
    assert opt("in.mlir", "--mlir-disable-threading").output == opt("in.mlir").output


def test_version_and_dialects(opt):
    assert opt("--version").output == f"conversion-opt {__version__}, for MLIR 12 to 22\n"
    assert re.fullmatch(r"Available Dialects: .*arith,.*tensor.*\n", opt("--show-dialects").output)


def test_help_gives_each_pass_and_flag_one_line_under_a_heading(shell):
    _, _, *sections = shell("conversion-opt --help").output.strip().split("\n\n")
    listed = {}
    for heading, *rows in map(str.splitlines, sections):
        assert all(row.startswith("  -") and len(row) <= 120 for row in rows), heading
        listed |= {re.match(r" +-+([\w-]+\*?)", row)[1]: heading for row in rows}
    assert set(map(option_name, Flags.field_defaults)) <= listed.keys()
    assert listed["bufferize*"] == listed[f"{ONE_SHOT}*"] == "Bufferizing everything:"
    assert listed["cse"] == "Cleaning up:" and listed["o"] == "Flags for input and output:"


def test_help_on_a_pass_explains_each_option(opt):
    text = " ".join(opt(f"--help={ONE_SHOT}").output.split())
    assert all(line in text for line in REGISTRY.pass_(ONE_SHOT).option_help.values())
    assert "X is infer-layout-map, identity-layout-map or" in text
