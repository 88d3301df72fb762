"""The command: its inputs, its errors, and what it leaves on the disk."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import conversion as c
from tests.tblgen.conftest import INPUTS, generated, needs_mlir, needs_tblgen

LAB = INPUTS / "lab.json"


def fake_tool(path, script):
    path = Path(path)
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path.resolve()


def changed(record, **fields):
    """The dump, with other values in one record."""
    records = json.loads(LAB.read_text())
    records[record] |= fields
    Path("changed.json").write_text(json.dumps(records))
    return "changed.json"


def test_the_summary(tblgen):
    status, out, err = tblgen(LAB, "-o", "lab.py")
    assert (status, out, Path("lab.py").read_text()) == (0, "", generated(LAB))
    assert err.splitlines()[::2] == [
        "lab: 25 ops, 3 types, 2 attributes",
        "  custom_duration, ChillOp.syntax, ProtocolOp.syntax, RackType.syntax",
        "  WeighOp.infer_types",
        "  is_sterile",
        "  HeatOp.verifier, VialType.verifier",
    ]


def test_a_process_writes_the_same_whatever_the_hash_seed():
    for seed in "1", "2":
        command = [sys.executable, "-m", "conversion.tblgen", "-q", LAB]
        environment = os.environ | {"PYTHONHASHSEED": seed}
        assert subprocess.check_output(command, env=environment, text=True) == generated(LAB)


@needs_tblgen
def test_the_dump_is_up_to_date():
    assert generated(INPUTS / "lab.td", "-DSTAND_IN", "--tblgen=llvm-tblgen-22") == generated(LAB)


def test_several_files_make_one_module(tblgen, load):
    more = changed("Lab_AlarmOp", opName="siren")
    ops = load(tblgen(LAB, more, "-q").output).LAB.ops
    assert len(ops) == 26 and {"lab.alarm", "lab.siren"} <= ops.keys()


def test_the_newest_tool_gets_the_flags(tblgen, monkeypatch):
    fake_tool("bin/llvm-tblgen-9", "exit 1")
    tool = fake_tool("bin/llvm-tblgen-21", f'echo "$@" > called; exec /bin/cat "{LAB}"')
    monkeypatch.setenv("PATH", str(tool.parent))
    Path("in.td").touch()
    assert tblgen("-Ione", "in.td", "-I", "two", "-DX", "-q").output == generated(LAB)
    wanted = f"--dump-json -I=one -I=two -I=. -I={Path.cwd() / 'include'} -D=X -- in.td\n"
    assert Path("called").read_text() == wanted


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in.td"], "a .td file needs llvm-tblgen, which is not on the PATH"),
        (["in.td", "--tblgen=./absent"], "cannot run './absent'"),
        (["in.td", "--tblgen=./failing"], "failing could not read 'in.td'"),
        (["in.td", "--tblgen=./chatty"], "this is not JSON"),
        (["absent.td"], "cannot read 'absent.td'"),
        (["in.txt"], "cannot tell what 'in.txt' holds"),
        (["cut.json"], "cut.json:2:8: error: this is not JSON"),
        (["other.json"], "other.json:1:1: error: this JSON holds no TableGen records"),
        (["empty.json"], "this file defines no dialect"),
        (["empty.irdl"], "this file defines no dialect"),
        ([LAB, "empty.irdl"], "IRDL and TableGen files cannot go into one module"),
        ([LAB, "--dialect=lba"], "defines no dialect 'lba'"),
        ([LAB, "--dialect=lab=a.b"], "'a.b' is no name for a dialect"),
        ([LAB, "--dialect=lab=depot", "--dialect=depot"], "two dialects would have the same name"),
        ([LAB, "--dialects"], "unrecognized arguments: --dialects"),
        ([], "the following arguments are required: FILE"),
    ],
)
def test_an_error_leaves_the_output_alone(tblgen, monkeypatch, arguments, message):
    files = {
        "in.td": "",
        "cut.json": '{\n  "a": ',
        "other.json": "[1]",
        "empty.json": '{"!instanceof": {}}',
        "empty.irdl": "",
        "out.py": "earlier",
    }
    for name, text in files.items():
        Path(name).write_text(text)
    fake_tool("failing", "exit 1")
    fake_tool("chatty", "echo hello")
    monkeypatch.setenv("PATH", str(Path.cwd()))
    assert message in tblgen(*arguments, "-o", "out.py").error
    assert Path("out.py").read_text() == "earlier"


@needs_tblgen
def test_the_tool_reports_mistakes_in_the_language(tblgen):
    Path("in.td").write_text("def A : Absent;")
    status, _, err = tblgen("in.td", "--tblgen=llvm-tblgen-22")
    assert status == 1 and err.startswith("in.td:1:9: error: ")


def test_a_wrong_record_is_reported_at_its_line(tblgen):
    line = (INPUTS / "lab.td").read_text().partition("def Lab_MixOp")[0].count("\n") + 1
    error = tblgen(changed("Lab_MixOp", opName=3)).error
    assert error == f"lab.td:{line}:1: error: 'Lab_MixOp' needs a string as its field 'opName'\n"


@pytest.mark.parametrize(
    ("record", "format", "reason"),
    [
        ("Lab_MixOp", "$lhs `,` $rsh attr-dict", "names $rsh, which is no field"),
        ("Lab_MixOp", "$lhs attr-dict `:` type($result)", "leaves out $rhs"),
        ("Lab_MixOp", "($lhs", "a parenthesis is not closed"),
        ("Lab_SortOp", "operands attr-dict", "though they have segment sizes"),
        ("Lab_Vial", "`<` $size `>`", "must name each field once"),
    ],
)
def test_a_format_that_cannot_work_is_left_to_a_hook(tblgen, load, record, format, reason):
    status, out, err = tblgen(changed(record, assemblyFormat=format), "-q")
    assert status == 0 and f"warning: the format of '{record}' is left to a hook" in err
    assert reason in err
    name = record.removeprefix("Lab_").replace("Vial", "VialType")
    assert not getattr(load(out), name).syntax.is_defined


def test_an_edited_module_is_kept(tblgen):
    module = Path("lab.py")
    for _ in range(2):
        assert tblgen(LAB, "-q", "-o", module).output == ""
    module.write_text(edited := module.read_text() + "# Mine.\n")
    assert "lab.py:1:1: error: this module has been edited" in tblgen(LAB, "-o", module).error
    assert module.read_text() == edited
    assert tblgen(LAB, "-q", "-o", module, "--force").output == ""
    assert module.read_text() == generated(LAB)


def test_an_input_is_not_replaced(tblgen):
    dump = changed("Lab")
    assert "is an input" in tblgen(dump, "-o", f"./{dump}", "--force").error


def test_a_built_in_dialect_is_replaced_only_on_loading(load):
    built_in = c.REGISTRY.dialect("math")
    text = generated(LAB, "--dialect=lab=math")
    exec(compile(text, "generated.py", "exec"), {"__name__": __name__})
    assert c.REGISTRY.dialect("math") is built_in
    assert load(text).MATH is c.REGISTRY.dialect("math")


def test_an_open_hook_is_not_taken_for_older_text(tblgen, load):
    load(tblgen(changed("Lab_ProtocolOp", opName="copy"), "--dialect=lab=linalg", "-q").output)
    with pytest.raises(c.ParseError, match=r"the hook 'ProtocolOp\.syntax' is not filled in"):
        c.parse("linalg.copy(%a, %b) : memref<4xf32>, memref<4xf32>")


@pytest.mark.slow
@pytest.mark.parametrize("task", [pytest.param(t, marks=needs_mlir) for t in ("types", "forms")])
def test_mlirs_own_dialects(task):
    """All of them pass ruff and mypy, and mlir-opt agrees with the custom forms of some."""
    dialects = ["amdgpu", "arith", "emitc", "mpi", "tosa"] if task == "forms" else []
    command = [sys.executable, "-m", "benchmarks.tablegen", task, *dialects]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
