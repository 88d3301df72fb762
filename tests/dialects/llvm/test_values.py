"""Each op, compiled and run, against its known values and against the interpreter."""

import io
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given, settings

import conversion as c
from dialects import llvm
from tests.dialects.lowered import function
from tests.dialects.vector import programs
from tests.fuzz.compiled import disagreement
from tests.interpret.tables import _RUNNER_FLAGS
from tests.interpret.test_meanings import TABLES, wrong_rows

NOT_LOWERED = {"other_formats", "shapes", "tiled_loop", "unrealized_casts"}
"""They need arithmetic on 8-bit floats, `shape`, older syntax, and casts of tensors."""
LOWERED_TABLES = [t for t in TABLES if t.name not in ("neighbours.mlir", "materializations.mlir")]
QUICK = "arith.mlir", "math.mlir", "memref.mlir", "control.mlir", "vector.mlir"


def slow_unless(is_quick, *values, **named):
    return pytest.param(*values, marks=[] if is_quick else [pytest.mark.slow], **named)


def name_of(table):
    return f"{table.name}-{table.element}"


def printing(table, skipped=()):
    return table.printing(lambda op: op.symbol in NOT_LOWERED or op.symbol in skipped)


@pytest.mark.parametrize(
    "table",
    [slow_unless(t.name in QUICK and t.element == "i16", t, id=name_of(t)) for t in LOWERED_TABLES],
)
def test_compiled_ops_give_the_known_values(table):
    text, rows = printing(table)
    llvm.jit(text, output=(printed := io.StringIO())).main()
    assert not wrong_rows(table.outcome(rows, printed.getvalue()), wildcards=("*", "?"))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("mlir-runner-22"), reason="needs MLIR 22's tools")
@pytest.mark.parametrize("table", LOWERED_TABLES, ids=name_of)
def test_mlir_runs_the_lowered_ops_with_its_own_utilities(table):
    text, rows = printing(table, skipped=["scalable"])
    c.run_passes(module := c.parse(text), "bufferize", "lower-to-llvm")
    command = ["mlir-runner-22", *_RUNNER_FLAGS]
    done = subprocess.run(command, input=c.to_text(module), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert not wrong_rows(table.outcome(rows, done.stdout), wildcards=("*", "?"))


@pytest.mark.parametrize(
    ("strategy", "examples"),
    [
        *((strategy, 2) for strategy in (programs.transfer, programs.gather, programs.reduction)),
        *(slow_unless(False, strategy, 25) for strategy in programs.PROGRAMS),
    ],
)
def test_a_vector_op_gives_what_the_interpreter_does(strategy, examples):
    @settings(max_examples=examples)
    @given(strategy())
    def check(program):
        assert disagreement(program, "f") is None

    check()


def compiled_and_interpreted(text, *arguments):
    return llvm.jit(text).f.results(*arguments), c.call(c.parse(text), "f", *arguments)


def test_each_rounding_mode_rounds_as_the_interpreter_does():
    modes = "downward", "upward", "toward_zero", "to_nearest_away", "to_nearest_even"
    edges = [0, 1, 1 + 2**-11, 1 + 3 * 2**-11, 0.1, 1e-9, 2**-25, 65504, 65519, 65520, 1e9, np.inf]
    numbers = np.array([*edges, *np.negative(edges), np.nan, -0.0], np.float32)
    wide, narrow = "tensor<26xf32>", "tensor<26xf16>"
    lines = [f"%r{n} = arith.truncf %x {mode} : {wide} to {narrow}" for n, mode in enumerate(modes)]
    types = ", ".join([narrow] * len(modes))
    body = "\n".join([*lines, f"return %r0, %r1, %r2, %r3, %r4 : {types}"])
    text = f"func.func @f(%x: {wide}) -> ({types}) {{ {body} }}"
    for ours, theirs in zip(*compiled_and_interpreted(text, numbers), strict=True):
        assert list(map(repr, ours)) == list(map(repr, theirs))


def test_a_double_is_rounded_once_on_its_way_to_bf16():
    text = function(
        ["tensor<4xf64>"], "arith.truncf %a0 : tensor<4xf64> to tensor<4xbf16>", ["tensor<4xbf16>"]
    )
    numbers = np.array([1 + 2**-8 + 2**-40, 1 + 2**-8, -1 - 3 * 2**-8 + 2**-40, 1e300])
    assert llvm.jit(text).f(numbers).tolist() == [1 + 2**-7, 1, -1 - 2**-7, np.inf]


def test_complex_functions_keep_their_digits():
    names = "exp expm1 log log1p sin cos tan tanh sqrt rsqrt sign".split()  # noqa: SIM905
    type_ = "complex<f64>"
    lines = [f"%{name} = complex.{name} %z : {type_}" for name in names]
    types = ", ".join([type_] * len(names))
    body = "\n".join([*lines, f"return %{', %'.join(names)} : {types}"])
    compiled = llvm.jit(f"func.func @f(%z: {type_}) -> ({types}) {{ {body} }}").f
    for z in 0.3 - 2j, -4 + 1e-9j, -4 - 1e-9j, 300 + 0.5j, 0.25 + 300j, 3 + 0j:
        wanted = [np.exp(z), np.exp(z) - 1, np.log(z), np.log(1 + z), np.sin(z), np.cos(z)]
        wanted += [np.tan(z), np.tanh(z), np.sqrt(z), 1 / np.sqrt(z), z / abs(z)]
        np.testing.assert_allclose(compiled(z), wanted, rtol=1e-13)
    tiny = 1e-20 + 2e-20j
    results = dict(zip(names, compiled(tiny), strict=True))
    np.testing.assert_allclose([results["expm1"], results["log1p"]], tiny, rtol=1e-15)
    results = dict(zip(names, compiled(0), strict=True))
    assert results["sqrt"] == results["sign"] == 0


@pytest.mark.parametrize(
    ("arguments", "body", "result"),
    [
        (["vector<3xf16>"], "math.erf %a0 : vector<3xf16>", "vector<3xf16>"),
        (["vector<2x2xi8>"] * 2, "math.ipowi %a0, %a1 : vector<2x2xi8>", "vector<2x2xi8>"),
        (["f32", "i64"], "math.fpowi %a0, %a1 : f32, i64", "f32"),
        (["f32", "i32"], "math.fpowi %a0, %a1 : f32, i32", "f32"),
        (["vector<f32>"] * 2, "arith.mulf %a0, %a1 : vector<f32>", "vector<f32>"),
        (["i4", "i4"], "arith.maxui %a0, %a1 : i4", "i4"),
        (["i4"], "arith.extui %a0 : i4 to i32", "i32"),
        (["memref<?x?x?xi8>", "index"], "memref.dim %a0, %a1 : memref<?x?x?xi8>", "index"),
        (
            ["memref<f32>", "f32"],
            "memref.atomic_rmw mulf %a1, %a0[] : (f32, memref<f32>) -> f32",
            "f32",
        ),
    ],
)
def test_a_rarer_form_gives_what_the_interpreter_does(arguments, body, result):
    assert disagreement(function(arguments, body, [result]), "f", inputs=6) is None


CONSTANTS = [
    ("dense<[0.1, -0.0, 0x7F800000, 1.0e-40]>", "4xf32"),
    ("dense<[0.1, 65504.0, -6.0e-8]>", "3xf16"),
    ("dense<[0.1, -448.0]>", "2xf8E4M3FN"),
    ("dense<[(1.0, 2.5), (0.0, -1.0)]>", "2xcomplex<f32>"),
    ("dense<[true, false, true]>", "3xi1"),
    ("dense<[-8, 7, -1]>", "3xi4"),
    ("dense<[-1, 70000]>", "2xi24"),
    ("dense<[255, 0]>", "2xui8"),
    ("dense<-3>", "2x2xindex"),
    ("dense<2.5>", "f64"),
    ('dense<"0x0100FFFF">', "2xi16"),
    ('dense<"0x0000C03F">', "3xf32"),
    ('dense<"0x05">', "3xi1"),
    ("sparse<[[0, 1], [1, 0]], [1.5, 2.5]>", "2x2xf32"),
]


def test_a_global_holds_its_elements_whether_it_is_listed_or_linked():
    """Each constant stands once as it is, and once among enough elements to count as weights."""
    constants = [*CONSTANTS, ("dense<0.0>", "300xf32"), ("dense<(1.0, 2.0)>", "300xcomplex<f64>")]
    for literal, shape in CONSTANTS:
        if literal.startswith("dense<["):
            constants.append((f"dense<[{', '.join([literal[6:-1]] * 150)}]>", f"150x{shape}"))
    constants += [(f'dense<"0x{bytes(range(200)).hex() * 3}">', s) for s in ("300xi16", "200xi24")]
    types = ", ".join(f"tensor<{shape}>" for _, shape in constants)
    lines = [f"%{n} = arith.constant {v} : tensor<{s}>" for n, (v, s) in enumerate(constants)]
    names = ", ".join(f"%{n}" for n in range(len(constants)))
    text = f"func.func @f() -> ({types}) {{ {' '.join(lines)} return {names} : {types} }}"
    for ours, theirs in zip(*compiled_and_interpreted(text), strict=True):
        assert (ours.shape, ours.tobytes()) == (theirs.shape, theirs.tobytes())
