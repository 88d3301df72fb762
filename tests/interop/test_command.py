"""--with, against a mock of mlir-opt."""

import os
from pathlib import Path

import pytest

WITH = "--with=mock-opt"
GENERIC = "--mlir-print-op-generic --mlir-print-debuginfo"
DOUBLE = """\
func.func @f(%t: tensor<4xi32>, %i: index) -> i32 {
  %x = tensor.extract %t[%i] : tensor<4xi32>
  %y = mock.double %x : i32
  return %y : i32
}
"""
STUBBORN = DOUBLE.replace("  return", '  "other.use"(%t) : (tensor<4xi32>) -> ()\n  return')


def chunks(*attributes):
    functions = (
        f"func.func private @f{i}() attributes {{{a}}}\n" for i, a in enumerate(attributes)
    )
    return "// -----\n".join(functions)


def test_the_tool_reads_and_writes_its_custom_forms(opt, runs):
    output = opt(WITH, "--bufferize", text=DOUBLE).output
    assert "memref.load" in output and "mock.double %0 : i32" in output
    assert runs() == [GENERIC, "--allow-unregistered-dialect"]


def test_the_tool_is_left_alone_if_it_is_not_needed(opt, runs):
    passes = "in.mlir", "--bufferize", "--canonicalize"
    assert opt(*passes, "--with", "mock-opt").output == opt(*passes).output
    assert runs() == []


def test_passes_run_in_their_place_and_neighbours_in_one_process(opt, runs):
    passes = "--tag=a --lower-mock --bufferize -tag=b --canonicalize --tag=c"
    output = opt(WITH, *passes.split(), text=DOUBLE).output
    assert 'mock.tags = "a b canonicalize c"' in output and "arith.addi" in output
    assert runs() == [
        f"--tag=a --lower-mock {GENERIC}",
        "--allow-unregistered-dialect --tag=b --canonicalize --tag=c",
    ]


def test_a_nested_pipeline_is_divided(opt, runs):
    pipeline = "builtin.module(tag{a={b{c} d}}, func.func(tag,tensor-bufferize,lower-mock),tag)"
    assert "memref.load" in opt(WITH, "-p", pipeline, text=DOUBLE).output
    assert runs() == [
        f"--pass-pipeline=builtin.module(tag{{a={{b{{c}} d}}}},func.func(tag)) {GENERIC}",
        "--allow-unregistered-dialect --pass-pipeline=builtin.module(func.func(lower-mock),tag)",
    ]


def test_canonicalize_runs_where_the_ops_are_known(opt):
    assert 'tags = "canonicalize"' in opt(WITH, "--canonicalize", text=DOUBLE).output
    assert 'tags = "only-there"' in opt(WITH, "--canonicalize=only-there", text="").output


def test_an_older_tool_gets_its_own_syntax_and_pipelines(opt, runs, monkeypatch):
    monkeypatch.setenv("MOCK_RELEASE", "14")
    assert "  func @update" in opt(WITH, "in.mlir", "--bufferize").output
    assert "func.func" in opt(WITH, "in.mlir", "-p", "func(tag)", "--tag", "--syntax=22").output
    assert runs() == [f"--pass-pipeline=builtin.func(tag) --tag {GENERIC}"]


def test_a_newer_tool_writes_the_output(opt, runs, monkeypatch):
    monkeypatch.setenv("MOCK_RELEASE", "24")
    assert opt(WITH, "in.mlir", "--bufferize", "--syntax=22").output and runs() == []
    assert opt(WITH, "in.mlir", "--bufferize").output and len(runs()) == 1


def test_the_tools_output_flags_go_to_the_last_run_and_others_to_each(opt, runs):
    flags = "--flavor", "mint", "--mlir-print-shouting", "-verbose"
    assert "MEMREF.LOAD" in opt(WITH, *flags, "--bufferize", text=DOUBLE).output
    assert runs() == [
        f"--flavor=mint --verbose {GENERIC}",
        "--allow-unregistered-dialect --flavor=mint --verbose --mlir-print-shouting",
    ]


def test_dumps_are_asked_of_the_side_that_runs_the_pass(opt, runs):
    flag = "--mlir-print-ir-after=tag,bufferize"
    assert "IR Dump After bufferize" in opt(WITH, "in.mlir", "--bufferize", "--tag", flag).err
    assert runs() == ["--allow-unregistered-dialect --tag --mlir-print-ir-after=tag"]


def test_bytecode_is_written_and_read_with_its_locations(opt, shell):
    assert opt(WITH, "in.mlir", "--emit-bytecode", "-o", "in.mlirbc").output == ""
    assert Path("in.mlirbc").read_bytes().startswith(b"ML\xefR")
    error = shell(f"cat in.mlirbc | conversion-opt {WITH} --finalizing-bufferize").error
    assert error.startswith("in.mlir:")


@pytest.mark.parametrize("prefix", ["", "\ufeff", "// -----\n"])
def test_our_message_cites_the_users_file_after_two_trips(opt, prefix):
    flags = ["--allow-unregistered-dialect", *(["--split-input-file"] * ("/" in prefix))]
    passes = "--tag", "--cse", "--tag", "--one-shot-bufferize"
    status, _, error = opt(WITH, *flags, *passes, text=prefix + STUBBORN)
    line = 4 + prefix.count("\n")
    assert status == 1 and error.startswith(f"in.mlir:{line}:3: error: op was not bufferized")
    assert '\n  "other.use"(%t) : (tensor<4xi32>) -> ()\n  ^\n' in error


def test_a_stated_location_is_cited_after_a_trip(opt):
    text = STUBBORN.replace("-> ()", '-> () loc("layer"("model.py":7:2))')
    assert opt(WITH, "--one-shot-bufferize", text=text).error.startswith("model.py:7:2: error: ")


def test_chunks_share_processes_and_fail_apart(opt, runs):
    text = chunks("a", "bad", "odd", "d")
    status, out, err = opt(
        WITH, "--split-input-file", "--reject", "--bufferize", "--tag", text=text
    )
    assert ["mock.tags" in part for part in out.split("// -----\n")] == [True, False, True, True]
    assert (status, len(runs())) == (1, 2)
    assert err.splitlines()[:2] == [
        "in.mlir:3:1: error: the mock says: this op is bad",
        "func.func private @f1() attributes {bad}",
    ]
    assert "in.mlir:5:1: warning: this op is odd" in err


def test_a_crash_costs_only_its_chunk(opt):
    status, out, err = opt(WITH, "--split-input-file", "--crash", text=chunks("a", "bad", "c"))
    assert (status, "@f0" in out, "@f1" in out, "@f2" in out) == (1, True, False, True)
    assert err.count("error: 'mock-opt' was ended by signal 9\nnote: Stack dump:") == 1


def test_the_tools_messages_are_matched_with_comments(opt):
    text = chunks("bad} // expected-error {{is bad}}", "odd} // expected-warning {{is odd}}")
    flags = WITH, "--split-input-file", "--verify-diagnostics", "--reject"
    assert "@f1" in opt(*flags, text=text.replace("}}}", "}}")).output
    assert "unexpected warning" in opt(*flags, text=chunks("odd")).err


def test_where_neither_side_can_read_the_input_both_say_why(opt):
    error = opt(WITH, text="func.func @f() -> i32 {\n  return\n}").error
    assert "error: the mock says" in error and "in.mlir:2:3: note: without the tool: " in error
    assert "without the tool" not in opt(WITH, text=DOUBLE + "wrong").error


def test_a_failing_tool_loses_nothing_and_leaves_nothing(opt, given, monkeypatch):
    os.mkdir("scratch")
    monkeypatch.setattr("tempfile.tempdir", "scratch")
    error = opt(WITH, "--bufferize", "--reject", "-o", "in.mlir", text=chunks("bad")).error
    assert "this op is bad" in error and "note: 'mock-opt' ended with status 1" in error
    assert (given.read_text(), os.listdir("scratch")) == (chunks("bad"), [])


def test_a_report_comes_before_the_tools_last_passes(opt):
    flags = WITH, "in.mlir", "--bufferize", "--explain-copies"
    assert opt(*flags, "--tag").err == opt(*flags).err != ""


def test_the_result_is_run_and_each_stage_is_checked(opt):
    text = "func.func @main() {\n%a = arith.constant 21 : i32\n%b = mock.double %a : i32\n"
    text += "vector.print %b : i32\nreturn\n}"
    assert opt(WITH, "--lower-mock", "--run", text=text).output == "42\n"
    passes = "--lower-mock", "--bufferize", "--tag", "--check-passes"
    assert "is not checked" in opt(WITH, *passes, text=text).err
    status, out, err = opt(WITH, *passes, text=text.replace("mock.double %a", "arith.muli %a, %a"))
    assert (status, "3 runs agreed" in err, "mock.tags" in out) == (0, True, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--with=no-such-opt"], "cannot run 'no-such-opt': No such file"),
        (["--with=mock-opt; touch x"], "cannot run 'mock-opt; touch x'"),
        (["--with=false"], "'false --version' ended with status 1"),
        (["--with=true", "--any-pass"], "'true' ended with status 0, but no output"),
        ([WITH, "--lower-mok"], "did you mean '--lower-mock'"),
        ([WITH, "--strictly"], "unknown pass or flag"),
        ([WITH, "-p", "func.func(lower-mok)"], "did you mean 'lower-mock'"),
        ([WITH, "--emit-bytecode", "--syntax=19"], "leave out --syntax"),
        (["--emit-bytecode"], "--with=mlir-opt"),
        (["--lower-mock"], "--with=mlir-opt"),
        (["-p", "lower-mock"], "--with=mlir-opt"),
    ],
)
def test_a_mistake(opt, arguments, message):
    assert message in opt("in.mlir", *arguments).error


def test_no_tool_is_run_unless_it_is_named(opt, monkeypatch):
    assert "--with=TOOL" in opt(text=DOUBLE).error
    monkeypatch.setenv("CONVERSION_OPT_WITH", "mock-opt")
    assert "--with=TOOL" in opt("--with=", text=DOUBLE).error
    assert not os.path.exists("calls.log")
    assert "mock.double" in opt(text=DOUBLE).output


def test_naming_the_command_itself_ends(shell):
    error = shell("conversion-opt in.mlir --tag", CONVERSION_OPT_WITH="conversion-opt").err
    assert "'conversion-opt --help-hidden' ended with status 1" in error
