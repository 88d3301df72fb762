"""An external tool from Python."""

from pathlib import Path

import pytest

from conversion import (
    Canonicalize,
    ExternalTool,
    OptionError,
    PassManager,
    ToolError,
    parse,
    run_passes,
    to_text,
    transaction,
)
from conversion.interop.messages import read_messages
from tests.interop.test_command import DOUBLE
from tests.toy import snapshot


def test_a_module_is_read_transformed_in_place_and_written(runs):
    tool = ExternalTool("mock-opt", "--verbose")
    module = tool.parse(DOUBLE, "given.mlir")
    assert "mock.double %" in tool.to_text(module)
    pipeline = PassManager("bufferize", "tag{a}", tool=tool)
    pipeline.nest("func.func").add("lower-mock", Canonicalize(disable_patterns=("x", "y")))
    labels = []
    pipeline.after.append(lambda step, op: labels.append(step.label))
    pipeline.run(module)
    assert labels == ["bufferize", "tag,lower-mock,canonicalize"]
    assert "--verbose --pass-pipeline=builtin.module(tag{a},func.func(lower-mock," in runs()[-1]
    assert "canonicalize{disable-patterns=x,y}" in runs()[-1]
    add = module.walk()[-2]
    assert (add.name, add.origin.excerpt()) == ("arith.addi", ("  %y = mock.double %x : i32", 7))
    Path("f.mlirbc").write_bytes(tool.to_bytecode(module))
    assert to_text(tool.parse(Path("f.mlirbc"))) == to_text(module)


def test_a_failure_or_a_rollback_leaves_the_module_as_it_was():
    module = parse("func.func private @f() attributes {bad}", "given.mlir")
    before, file = snapshot(module), module.file
    with pytest.raises(ToolError, match=r"^given\.mlir:1:1: error: .* is bad\nfunc\.func private"):
        run_passes(module, "tag", "reject", tool="mock-opt")
    with pytest.raises(KeyError), transaction():
        run_passes(module, "tag", tool="mock-opt")
        raise KeyError(module.attributes["mock.tags"])
    assert (snapshot(module), module.file) == (before, file)


def test_the_tool_takes_whole_modules():
    function = parse("func.func private @f()").body.entry.first
    with pytest.raises(OptionError, match="on a whole module"):
        run_passes(function, "tag", tool="mock-opt")


def test_the_library_ignores_the_variable(monkeypatch):
    monkeypatch.setenv("CONVERSION_OPT_WITH", "mock-opt")
    with pytest.raises(OptionError, match="tool= in Python"):
        PassManager("tag")


def test_messages_are_told_from_other_text():
    said = (
        "hello\n"
        "a b.mlir:2:3: error: two\nlines\n  x y\n  ^~~\n"
        "a b.mlir:1:1: note: no excerpt\n"
        "// -----// IR Dump //\nmodule {}\n"
        'a.mlir:1:4: error: expected error "x" was not produced\n// expected-error {{x}}\n   ^\n'
        "<unknown>:0: remark: nowhere\n"
        'sent:9:2: error: unreadable\n "x"() loc("a.mlir":4:5)\n ^\n'
    )
    assert list(map(str, read_messages(said, "sent"))) == [
        "hello\n",
        "a b.mlir:2:3: error: two\nlines\n  x y\n  ^\na b.mlir:1:1: note: no excerpt",
        "// -----// IR Dump //\nmodule {}\n",
        "remark: nowhere",
        "a.mlir:4:5: error: unreadable",
    ]
