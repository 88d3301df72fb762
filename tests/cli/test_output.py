"""-o replaces its file in one step and only on success."""

import os
from pathlib import Path

import pytest

from conversion.cli.files import write_output


def test_writes_what_it_would_print(opt):
    assert opt("in.mlir", "-o", "out.mlir").output == ""
    assert Path("out.mlir").read_text() == opt("in.mlir", "-o", "-").output
    assert sorted(os.listdir()) == ["in.mlir", "out.mlir"]


def test_the_output_may_be_the_input(opt, given):
    expected = opt("in.mlir", "--bufferize").output
    given.chmod(0o640)
    with given.open() as reader:
        assert opt("in.mlir", "--bufferize", "-o", "in.mlir").output == ""
        assert "tensor.insert" in reader.read()  # replaced, and never half written
    assert (given.read_text(), given.stat().st_mode & 0o777) == (expected, 0o640)


def test_a_failing_pass_leaves_the_file_as_it_was(opt, given):
    before = given.read_text()
    assert opt("in.mlir", "--finalizing-bufferize", "-o", "in.mlir").error
    assert (given.read_text(), os.listdir()) == (before, ["in.mlir"])


def test_an_interrupted_write_leaves_the_file_as_it_was(given):
    def pieces():
        yield "half"
        raise KeyboardInterrupt

    before = given.read_text()
    with pytest.raises(KeyboardInterrupt):
        write_output("in.mlir", pieces())
    assert (given.read_text(), os.listdir()) == (before, ["in.mlir"])


def test_a_failing_write_leaves_the_file_as_it_was(shell, given):
    before = given.read_text()
    line = "ulimit -f 0; conversion-opt in.mlir -o in.mlir"
    assert (
        "cannot write 'in.mlir': File too large" in shell(line, PYTHONDONTWRITEBYTECODE="1").error
    )
    assert (given.read_text(), os.listdir()) == (before, ["in.mlir"])


@pytest.mark.parametrize("exists", [True, False])
def test_a_symlink_stays_one(opt, exists):
    Path("link").symlink_to("target")
    if exists:
        Path("target").write_text("old")
    assert opt("in.mlir", "-o", "link").output == ""
    assert Path("link").is_symlink() and "@update" in Path("target").read_text()


def test_a_named_pipe_stays_one(shell):
    assert "@update" in shell("mkfifo p; cat p & conversion-opt in.mlir -o p; wait").output
    assert Path("p").is_fifo()


def test_standard_output_by_its_path_is_not_replaced(shell):
    line = "{ echo before; conversion-opt in.mlir -o /dev/stdout; echo after; } >> log; cat log"
    output = shell(line).output
    assert output.startswith("before\nmodule {") and output.endswith("}\nafter\n")


@pytest.mark.parametrize(("path", "reason"), [(".", "Is a directory"), ("no/out", "No such file")])
def test_a_path_that_cannot_be_written(opt, path, reason):
    assert f"cannot write '{path}': {reason}" in opt("in.mlir", "-o", path).error


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anything")
def test_a_read_only_file_is_kept(opt, given):
    given.chmod(0o444)
    assert "Permission denied" in opt("in.mlir", "--bufferize", "-o", "in.mlir").error
    assert "tensor.insert" in given.read_text()
