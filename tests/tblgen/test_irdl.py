"""Dialects that are defined in IRDL."""

import re
import shutil
import subprocess
from itertools import product
from pathlib import Path

import pytest

import conversion as c
from tests.tblgen.conftest import INPUTS, generated

POINT, WIDE = "!shapes.point<f32, f32>", "!shapes.point<f64, f64>"


def program(op, inputs, results, rest=""):
    arguments = ", ".join(f"%a{n}: {type_}" for n, type_ in enumerate(inputs))
    operands = ", ".join(f"%a{n}" for n in range(len(inputs)))
    signature = f"({', '.join(inputs)}) -> ({', '.join(results)})"
    return f'func.func @f({arguments}) {{ "shapes.{op}"({operands}) {rest} : {signature} return }}'


def body(*types):
    arguments = ", ".join(f"%b{n}: {type_}" for n, type_ in enumerate(types))
    return f'({{ ^entry({arguments}): "other.end"() : () -> () }})'


def segments(*sizes):
    return f"{{operandSegmentSizes = array<i32: {', '.join(map(str, sizes))}>}}"


def error_in(text):
    try:
        c.parse(text, allow_unregistered=True)
    except c.IRError as error:
        return error.diagnostic.message
    return None


@pytest.fixture
def shapes(load):
    return load(generated(INPUTS / "shapes.irdl"))


CASES = [
    (program("x_of", [POINT], ["f32"]), None),
    (program("x_of", [POINT], ["f64"]), "cannot have f64 as 'x'"),
    (program("x_of", ["!shapes.origin"], ["f32"]), "'point' must be a PointType"),
    (program("x_of", ["!shapes.point<i8, i8>"], ["i8"]), "expected FloatType"),
    (program("x_of", ["!shapes.point<f16, f16>"], ["f16"]), "needs 'x' to be f32 or f64"),
    (program("x_of", ["!shapes.point<f32, f64>"], ["f32"]), "cannot have f64 as 'y'"),
    (program("add", [WIDE, WIDE], [WIDE]), None),
    (program("add", [WIDE, POINT], [WIDE]), f"'rhs' must be {WIDE} to match 'lhs'"),
    (program("path", ["i8", "i8", "index"], [], segments(2, 1)), None),
    (program("path", ["i8", "i16"], [], segments(2, 0)), "'steps' must be i8"),
    (program("path", ["i8"], []), "requires attribute 'operandSegmentSizes'"),
    (program("count", ["vector<2xf32>"], ["i64"]), None),
    (program("count", ["vector<2xf32>"], ["i8"]), "'count' must be"),
    (program("count", ["vector<3xf32>"], ["i32"]), "'in_' must be vector<2xf32>"),
    (program("label", [], ["i8"], '{label.text = "a", type = i8}'), None),
    (program("label", [], ["i8"], '{label.text = "a", type = i16}'), "cannot have i8 as 'out'"),
    (program("label", [], ["i8"], "{label.text = 1, type = i8}"), "'label.text' must be"),
    (program("each", ["i8"], [], body("i8")), None),
    (program("each", ["i8"], [], body("f32")), "argument #0 of region 'body' cannot be"),
    (program("each", ["i8"], [], body()), "region 'body' must have 1 argument"),
]


@pytest.mark.parametrize(("text", "error"), CASES)
def test_constraints(shapes, text, error):
    found = error_in(text)
    assert found is None if error is None else error in found


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")
def test_mlir_accepts_the_same_programs(shapes):
    types = "f32", "i32", "index", "vector<2xf32>", POINT, WIDE
    texts = [text for text, _ in CASES]
    for a, b in product(types, types):
        texts += [program(op, [a], [b]) for op in ("x_of", "count")]
        texts += [program("add", [a, b], [a]), program("each", [a], [], body(b))]
        texts += [program("path", [a, b], [], segments(*sizes)) for sizes in ((2, 0), (1, 1))]
    flags = f"--irdl-file={INPUTS / 'shapes.irdl'}", "--split-input-file"
    command = ["mlir-opt-22", *flags, "--allow-unregistered-dialect"]
    done = subprocess.run(command, input="\n// -----\n".join(texts), capture_output=True, text=True)
    theirs = [bool(chunk.strip()) for chunk in done.stdout.split("// -----")]
    assert [error_in(text) is None for text in texts] == theirs
    assert 10 < sum(theirs) < len(texts) / 2


def test_classes(shapes):
    point = shapes.PointType(c.F32, c.F32)
    assert c.parse_type(POINT) is point
    assert c.parse_attribute("#shapes.tag<i8>") is shapes.TagAttr(c.I8)
    assert c.parse_attribute('#shapes.tag<"a">') is shapes.TagAttr(c.StringAttr("a"))
    (value,) = c.Block([point]).arguments
    assert shapes.AddOp(value, value).sum.type is point
    assert shapes.AddOp.effects is None
    assert '{label.text = "a", type = i8} :' in str(shapes.LabelOp(c.StringAttr("a"), c.I8, c.I8))


def test_the_generic_form_and_the_older_one(tblgen, load):
    Path("generic.mlir").write_text("""
    "irdl.dialect"() <{sym_name = "d"}> ({
      "irdl.operation"() <{sym_name = "op"}> ({
        %0 = "irdl.is"() <{expected = i8}> : () -> !irdl.attribute
        "irdl.operands"(%0, %0) <{names = ["a", "b"],
            variadicity = #irdl<variadicity_array[single, variadic]>}>
            : (!irdl.attribute, !irdl.attribute) -> ()
      }) : () -> ()
    }) : () -> ()""")
    Path("older.irdl").write_text("""
    irdl.dialect @d { irdl.operation @op { %0 = irdl.is i8 irdl.operands(%0, variadic %0) } }""")
    for file, names in ("generic.mlir", ["a", "b"]), ("older.irdl", ["operand0", "operand1"]):
        (op,) = load(tblgen(file, "-q").output).D.ops.values()
        found = [(f.name, f.arity, f.fixed_type) for f in op.declaration.operands]
        assert found == [(names[0], "one", c.I8), (names[1], "many", c.I8)]


def test_predicates_in_cpp(tblgen, load):
    Path("d.irdl").write_text("""irdl.dialect @d { irdl.operation @op {
      %known = irdl.c_pred "::llvm::isa<::mlir::IntegerAttr>($_self)"
      %unknown = irdl.c_pred "isPrime($_self)"
      %both = irdl.all_of(%known, %unknown)
      irdl.attributes {"n" = %both}
    } }""")
    status, text, summary = tblgen("d.irdl")
    assert status == 0 and "they hold:\n  is_prime\n" in summary
    load(text).is_prime.fill(lambda number: number.value in (2, 3, 5))
    errors = [error_in(f'"d.op"() {{n = {n}}} : () -> ()') for n in ("5", "4", '"five"')]
    assert errors[0] is None and "but it is 4" in errors[1] and "must be IntegerAttr" in errors[2]


def test_shared_constraints_are_not_written_out_again(tblgen):
    steps = (f"%{n + 1} = irdl.parametric @pair<%{n}, %{n}>" for n in range(40))
    Path("d.irdl").write_text(f"""irdl.dialect @d {{
      irdl.type @pair {{ %0 = irdl.any %1 = irdl.any irdl.parameters(a: %0, b: %1) }}
      irdl.operation @op {{ %0 = irdl.is i8 {" ".join(steps)} irdl.operands(deep: %40) }}
    }}""")
    assert len(tblgen("d.irdl", "-q").output) < 50_000


@pytest.mark.parametrize(
    ("members", "error"),
    [
        ("irdl.type @a { %0 = irdl.base @d::@b }", "1:39: error: @d::@b is no type or attribute"),
        ('irdl.type @a { %0 = irdl.base "integer" }', "1:39: error: 'irdl.base' op needs a symbol"),
        ("irdl.type @a { %0 = irdl.parametric @a<> }", "1:39: error: .* needs 1 parameter"),
        ("irdl.type @a { %0 = irdl.any_of(%0) }", "1:39: error: .* before it is defined"),
        ("irdl.type @a { %0 = irdl.ayn }", "1:39: error: unknown op 'irdl.ayn'"),
        ("irdl.type @a irdl.type @a { %0 = irdl.any }", "redefinition of symbol named 'a'"),
        ('irdl.type @"a b" { %0 = irdl.any }', "1:19: error: 'a b' is no name"),
        ("irdl.type @a { %0 = irdl.any irdl.parameters() }", "can appear only once"),
    ],
)
def test_mistakes(tblgen, members, error):
    members = members.removesuffix("}") + "irdl.parameters(p: %0) }"
    Path("d.irdl").write_text(f"irdl.dialect @d {{ {members} }}")
    assert re.search(error, tblgen("d.irdl").error)
