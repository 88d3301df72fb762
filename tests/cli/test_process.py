"""The command among pipes, signals, terminals and locales; and conversions in threads."""

import gc
import os
import pty
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from benchmarks.size import layer_ops, scalar_ops
from conversion import IRError, parse, run_passes, to_text
from tests.fuzz.programs import seeded_program

HERE = Path(__file__).parent


def test_standard_input(opt, shell):
    line = "cat in.mlir | conversion-opt --tensor-bufferize | conversion-opt - --func-bufferize"
    assert "@update(%arg0: memref<4xf32>" in shell(line).output
    assert shell("echo foo | conversion-opt").error.startswith("<stdin>:1:1: error: ")


def test_empty_input_is_an_empty_module(opt):
    assert opt(text="").output == "module {\n}\n"


def test_a_closed_pipe_ends_it_quietly(shell, given):
    given.write_text("".join(scalar_ops(4000)))
    assert shell("conversion-opt in.mlir | head -1") == (141, "module {\n", "")


def test_closed_streams(shell):
    assert "cannot write '<stdout>'" in shell("conversion-opt in.mlir >&-").error
    assert "cannot read '<stdin>'" in shell("conversion-opt <&-").error


def test_ctrl_c_ends_it_quietly_and_writes_nothing():
    os.mkfifo("pipe")
    process = subprocess.Popen(
        ["conversion-opt", "pipe", "-o", "out.mlir"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # a background job's is off
    )
    with open("pipe", "w"):  # this returns once the command is reading
        process.send_signal(signal.SIGINT)
    assert (process.communicate()[1], process.returncode) == (b"", -signal.SIGINT)
    assert not os.path.exists("out.mlir")


@pytest.mark.parametrize(("no_color", "is_colored"), [("", True), ("1", False)])
def test_color_only_on_a_terminal(shell, no_color, is_colored):
    ours, theirs = pty.openpty()
    environment = os.environ | {"NO_COLOR": no_color}
    subprocess.run(["conversion-opt", "gone.mlir"], stderr=theirs, env=environment)
    shown = os.read(ours, 1000)
    os.close(ours), os.close(theirs)
    assert b"error:" in shown and (b"\x1b[" in shown) == is_colored
    assert "\x1b" not in shell("conversion-opt gone.mlir", NO_COLOR=no_color).error


def test_output_is_the_same_under_any_hash_seed(shell, given):
    programs = (seeded_program(seed, for_native=True, without=["donations"]) for seed in range(12))
    given.write_text("// -----\n".join(programs))  # a donation may be refused
    line = "conversion-opt in.mlir --split-input-file --bufferize --canonicalize --cse"
    [outcome] = {shell(line, PYTHONHASHSEED=seed) for seed in "012"}  # with its warnings
    assert outcome.status == 0 and "memref.alloc" in outcome.out


def test_output_and_messages_are_the_same_in_any_locale(shell):
    text = (HERE / "exported.mlir").read_bytes().replace(b"bold", '"é"'.encode())
    Path("é.mlir").write_bytes(text + "// -----\nwrong // é\n".encode())
    line = (
        "conversion-opt *é* --split-input-file --allow-unregistered-dialect -mlir-print-debuginfo"
    )
    usual = shell(line, LC_ALL="C.UTF-8")
    assert '"é"' in usual.out and "é.mlir:" in usual.err
    assert shell(line, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0") == usual
    assert shell(line, PYTHONIOENCODING="cp1252") == usual


def test_a_run_imports_nothing_slow(shell):
    err = shell("conversion-opt in.mlir --bufferize", PYTHONPROFILEIMPORTTIME="1").err
    imported = {
        line.rpartition("|")[2].strip() for line in err.rpartition("| site")[2].splitlines()
    }
    slow = "argparse dataclasses importlib.metadata inspect lark numpy pathlib typing_extensions"
    assert "conversion.ir.core" in imported
    on_demand = "conversion.releases.table", "conversion.interop", "conversion.passes.external"
    assert imported.isdisjoint([*slow.split(), *on_demand, "subprocess", "tempfile"])


def convert(text):
    try:
        module = parse(text)
        run_passes(module, "bufferize", "canonicalize")
    except IRError as error:
        return str(error)
    return to_text(module)


def test_conversions_in_separate_threads():
    texts = [
        *(seeded_program(seed, for_native=True) for seed in range(8)),
        "".join(layer_ops(300)),
        "module { wrong }",
    ] * 2
    settings, interval = (gc.isenabled(), sys.getrecursionlimit()), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            together = list(pool.map(convert, texts))
    finally:
        sys.setswitchinterval(interval)
    assert together == list(map(convert, texts))
    assert (gc.isenabled(), sys.getrecursionlimit()) == settings


def test_threads_that_are_the_first_to_load_everything(shell):
    Path("threads.py").write_text(
        "import sys\n"
        "from concurrent.futures import ThreadPoolExecutor\n"
        "import conversion\n"
        "def convert(path):\n"
        "    text = open(path, encoding='utf-8').read()\n"
        "    module = conversion.parse(text, allow_unregistered=True)\n"
        "    conversion.run_passes(module, 'bufferize')\n"
        "    return conversion.to_text(module)\n"
        "sys.setswitchinterval(1e-5)\n"
        "paths = sys.argv[1:] * 2\n"
        "print(list(ThreadPoolExecutor(8).map(convert, paths)) == list(map(convert, paths)))\n"
    )
    samples = 'in.mlir "$HERE"/*.mlir "$HERE/../../examples/network.mlir"'
    assert shell(f"python threads.py {samples}", HERE=str(HERE)).output == "True\n"
