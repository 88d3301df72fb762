"""What an imported dialect reads, writes, checks and offers to Python."""

import subprocess
import sys
from pathlib import Path

import pytest

import conversion as c
from conversion.testing import filecheck
from tests.tblgen.conftest import INPUTS, generated

ROW = c.TensorType((4,), c.F32)
ARGUMENTS = """
    %row: tensor<4xf32>, %cube: tensor<2x2x2xf32>, %bytes: tensor<4xi8>, %three: tensor<3xf32>,
    %x: f32, %n: i32, %plate: memref<i32>, %rack: !lab.rack<>, %key: !depot.key
"""


def test_syntax(lab):
    filecheck(INPUTS / "lab.mlir")


def test_the_generic_form_and_the_custom_one_agree(lab):
    module = c.parse(INPUTS / "lab.mlir", allow_unregistered=True)
    generic = c.to_text(module, generic=True)
    for text in generic, str(module):
        assert c.to_text(c.parse(text, allow_unregistered=True), generic=True) == generic
    assert (
        "hazards = 9 : i32, range = array<i64: 20, 80>, untilPhase = #lab.phase<liquid>" in generic
    )
    assert "<{final, page = [3], phase = 0 : i32, readings = [1, 2]}>" in generic


def test_effects(lab):
    filecheck(INPUTS / "effects.mlir", "cse")
    filecheck(INPUTS / "effects.mlir", "buffer-deallocation-pipeline", prefix="FREE")
    assert [kind.effects for kind in (lab.SealOp, lab.AlarmOp, lab.ProbeOp)] == [None] * 3


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("lab.mix %cube, %cube : tensor<2x2x2xf32>", "'lhs' must be a row or a plate of samples"),
        ("lab.mix %bytes, %bytes : tensor<4xi8>", "'lhs' must be a row or a plate of samples"),
        (
            '"lab.mix"(%row, %three) : (tensor<4xf32>, tensor<3xf32>) -> tensor<4xf32>',
            "'rhs' must be tensor<4xf32> to match 'lhs'",
        ),
        (
            "lab.dilute %row, %three : (tensor<4xf32>, tensor<3xf32>) -> tensor<4xf32>",
            "has operands whose shapes do not broadcast",
        ),
        (
            "lab.dilute %row, %row : (tensor<4xf32>, tensor<4xf32>) -> tensor<1xf32>",
            "has a result whose shape is not what its operands broadcast to",
        ),
        (
            "lab.dilute %row, %bytes : (tensor<4xf32>, tensor<4xi8>) -> tensor<4xf32>",
            "requires the same element type for all operands and all results",
        ),
        ("lab.heat %row [1, 2] : tensor<4xf32> -> tensor<3xf32>", "requires the same shape"),
        ("lab.heat %row [1] : tensor<4xf32> -> tensor<4xf32>", "expected .*exactly 2"),
        ("lab.fill %x : <f32>", "'value' must be no float, but is f32"),
        ("lab.read %plate[] : memref<i32>", "result 'value' must be a FloatType, but is i32"),
        ("lab.spin %n for 1 min", "the hook 'custom_duration' is not filled in"),
        ("lab.weigh %row : tensor<4xf32>", "the hook 'WeighOp.infer_types' is not filled in"),
        ("lab.protocol @p()", "the hook 'ProtocolOp.syntax' is not filled in"),
        (
            "lab.store %rack on %key with %key as <1> : !lab.rack<>, !depot.key",
            "'shelf' must be !depot.shelf, but is !depot.key",
        ),
        ('"lab.batch"() ({}) : () -> ()', "region 'body' must have 1 block"),
        ("scf.execute_region { lab.done }", "expects its parent to be 'lab.batch'"),
    ],
)
def test_invalid(lab, text, error):
    with pytest.raises(c.IRError, match=f"<input>:5:.*{error}"):
        c.parse(f"func.func @f({ARGUMENTS}) {{\n{text}\nreturn }}", allow_unregistered=True)


def test_constructors_and_fields(lab):
    row, number = c.Block([ROW, c.I32]).arguments
    mix = lab.MixOp(row, row)
    assert (mix.result.type, mix.ratio) == (ROW, 0.5)

    heat = lab.HeatOp(row, (0, 9), ROW, is_covered=True)
    assert (heat.until_phase, heat.hazards) == (
        lab.Phase.LIQUID,
        lab.Hazards.ACID | lab.Hazards.FIRE,
    )
    assert (heat.minutes, heat.notes, heat.attributes["isCovered"]) == (3, None, c.UNIT)
    assert "minutes" not in heat.attributes

    fill = lab.FillOp(
        number, lab.VialType(c.I32), lab.RecipeAttr(phase=lab.Phase.SOLID, steps=(1,))
    )
    assert (fill.vial.type.size, fill.ticket.type) == (10, lab.TicketType())

    sort = lab.SortOp([], (4,), [[number], []], "a")
    assert (sort.name, sort.name_, sort.location_, sort.reversed) == ("lab.sort", "a", (4,), None)


def test_docstrings(lab):
    assert lab.MixOp.__doc__.replace("\n    ", "\n").strip() == (
        "Mixes two sets of samples.\n\nThe result has the type of both.\n\n"
        "  An indented line stays so."
    )
    assert "Samples and what is done to them." in lab.__doc__


def test_a_symbol_in_a_parameter_is_a_use(lab):
    module = c.parse("""
    func.func private @used()
    func.func private @unused()
    func.func @f() attributes {lab.by = #lab.recipe<phase = solid, protocol = @used, steps = 1>} {
      return
    }""")
    c.run_passes(module, "symbol-dce")
    assert "private @used" in str(module) and "@unused" not in str(module)


def test_another_dialect_gets_classes_if_it_is_selected(load):
    both = load(generated(INPUTS / "lab.json", "--dialect=lab", "--dialect=depot"))
    (store,) = c.parse(INPUTS / "lab.mlir").find(both.StoreOp)[:1]
    assert (store.shelf.type, store.label) == (both.ShelfType(1), both.LabelAttr(7))


def test_another_dialect_may_be_a_module_of_its_own(lab, load):
    depot = load(generated(INPUTS / "lab.json", "--dialect=depot"))
    for store in c.parse(INPUTS / "lab.mlir").find(lab.StoreOp):
        assert (store.shelf.type, store.key.type) == (depot.ShelfType(1), depot.KeyType())


def test_a_new_name(load):
    clinic = load(generated(INPUTS / "lab.json", "--dialect=lab=clinic"))
    assert str(c.parse_type("!clinic.vial<i8, 1>")) == str(clinic.VialType(c.I8, 1))
    assert "clinic.batch" in str(c.parse("clinic.batch { clinic.done }"))
    assert c.REGISTRY.dialect("lab") is None


USER = """\
import conversion as c
import lab
import shapes

def use(op: lab.HeatOp, row: c.Value[c.TensorType], plate: c.Value[c.MemRefType]) -> None:
    reveal_type(lab.MixOp(row, row, ratio=0.1).result.type)
    reveal_type(op.until_phase)
    lab.MixOp(row, plate)
    lab.HeatOp(row, "hot", row.type)

@lab.HeatOp.verifier.fill
def verify(op: lab.MixOp) -> None: ...
"""


@pytest.mark.slow
def test_mypy_checks_the_modules_and_their_users():
    Path("lab.py").write_text(generated(INPUTS / "lab.json"))
    Path("shapes.py").write_text(generated(INPUTS / "shapes.irdl"))
    Path("user.py").write_text(USER)
    command = [sys.executable, "-m", "mypy", "--strict", "user.py"]
    *report, last = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    assert 'TensorType"' in report[0] and '"lab.Phase"' in report[1]
    assert [line.split(":")[1] for line in report[2:]] == ["8", "9", "11"]
    assert last.startswith("Found 3 errors in 1 file")


def test_an_affine_scope_has_a_top_level_of_its_own(lab):
    text = """func.func @f(%plate: memref<index>, %row: memref<9xf32>) {
      "lab.hood"() ({
        %i = memref.load %plate[] : memref<index>
        %x = affine.load %row[symbol(%i)] : memref<9xf32>
        ub.unreachable
      }) : () -> ()
      return
    }"""
    assert c.parse(text).find(c.AffineScope)[-1].name == "lab.hood"
    with pytest.raises(c.VerifyError, match="symbol"):
        c.parse(text.replace("lab.hood", "scf.execute_region"))


def test_a_constant_whose_attribute_is_not_called_value(lab):
    module = c.parse("""func.func @f() -> tensor<2xi64> {
      %0 = "lab.blank"() <{samples = dense<[4, 5]> : tensor<2xi64>}> : () -> tensor<2xi64>
      return %0 : tensor<2xi64>
    }""")
    (blank,) = module.find(lab.BlankOp)
    assert c.constant_value(blank.result).values() == [4, 5]
    assert c.call(module, "f")[0].tolist() == [4, 5]
    assert c.constant_value(lab.StockOp(7).result) is None

    converter, target = c.TypeConverter(), c.ConversionTarget()
    converter.add_conversion(c.TensorType, lambda type_: type_.replace(element=c.I32))
    target.add_dynamically_legal_op(lab.BlankOp, lambda op: c.is_retyped(op, converter))
    c.apply_partial_conversion(module, target, c.RewritePatternSet(c.RetypeOp(converter)))
    assert str(module.find(lab.BlankOp)[0].samples) == "dense<[4, 5]> : tensor<2xi32>"
