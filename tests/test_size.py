"""Weights stay text, and large programs stay small. benchmarks/size.py has the full sizes."""

import subprocess
import sys
import tracemalloc

import pytest

from benchmarks.size import CASES, MB, run_case
from conversion import IRError, ParseError, parse, run_passes

ROWS = 600
LISTS = f"[{', '.join(['[1, -2, 3]'] * ROWS)}]"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it caps the address space")


def constant(literal, type_=f"tensor<{ROWS}x3xi8>"):
    return parse(f"%0 = arith.constant dense<{literal}> : {type_}").walk()[1].attributes["value"]


def test_long_lists_keep_their_text_and_give_their_values():
    assert constant(LISTS).literal == LISTS
    assert constant(LISTS).values() == [1, -2, 3] * ROWS
    pairs = f"[{', '.join(['(1.0, 2.0)'] * ROWS)}]"
    assert constant(pairs, f"tensor<{ROWS}xcomplex<f32>>").values() == [1 + 2j] * ROWS


@pytest.mark.parametrize("rows", [2, ROWS])
def test_lists_may_hold_comments(rows):
    literal = "[" + '[1, 2], // "a" > b\n' * (rows - 1) + "[3, 4]]"
    assert constant(literal, f"tensor<{rows}x2xi8>").values()[-3:] == [2, 3, 4]


@pytest.mark.parametrize(
    ("literal", "type_", "message"),
    [
        (LISTS, f"tensor<3x{ROWS}xi8>", r"has the shape \[600, 3\]"),
        (LISTS, "tensor<1000000x1000000xi8>", "has the shape"),
        (LISTS.replace("3], [1", "3, 1], [", 1), f"tensor<{ROWS}x3xi8>", "expected a number"),
        (LISTS.replace("-2", "NaN", 1), f"tensor<{ROWS}x3xi8>", "1:32: error: expected a number"),
        ("[" + "1, " * 100_000 + "1]", "tensor<7xi8>", "does not list the elements"),
        ('"0x' + "00" * 5000 + '"', "tensor<5001xi8>", "does not hold the elements"),
        ('"0x' + "00" * 4999 + 'zz"', "tensor<5000xi8>", "does not hold the elements"),
        ('"0x' + "00" * 4999 + '  "', "tensor<5000xi8>", "does not hold the elements"),
    ],
    ids=lambda value: value[:20],
)
def test_faulty_weights_are_refused(literal, type_, message):
    with pytest.raises(ParseError, match=message):
        constant(literal, type_)


def test_a_faulty_number_among_weights_is_an_error_once_it_is_needed():
    weights = constant(LISTS.replace("-2", "2-", 1))
    with pytest.raises(IRError, match="holds '2-', which is no i8"):
        weights.values()


@linux_only
@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.unit != "ops"])
def test_under_a_cap_on_memory(name, tmp_path):
    case = CASES[name]
    cost, remark = run_case(case, 50 * MB if case.unit == "bytes" else case.size, tmp_path)
    assert cost.holds, remark
    assert (tmp_path / "out.mlir").stat().st_size >= (tmp_path / "in.mlir").stat().st_size


@linux_only
def test_running_out_of_memory_is_one_line(tmp_path):
    with (tmp_path / "huge.mlir").open("w") as huge:
        huge.truncate(1000 * MB)
    capped = ["bash", "-c", 'ulimit -v 200000; conversion-opt "$0"', huge.name]
    done = subprocess.run(capped, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "conversion-opt: error: out of memory\n")


@pytest.mark.parametrize("name", ["scalar_ops", "layer_ops"])
def test_memory_for_each_op(name):
    def peak(count):
        tracemalloc.start()
        try:
            module = parse("".join(CASES[name].program(count)))
            run_passes(module, "bufferize")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(60)  # loads the dialects
    assert (peak(2400) - peak(1200)) / 1200 < 2000
