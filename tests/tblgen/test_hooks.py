"""Filling in what a definition says in C++."""

import pickle

import pytest

import conversion as c
from conversion.tblgen import ods

HEAT = """func.func @f(%row: tensor<4xf32>) {
  %0 = lab.heat %row [9, 1] : tensor<4xf32> -> tensor<4xf32>
  return
}"""


def inside(arguments, text):
    """The op as it is printed."""
    module = c.parse(f"func.func @f({arguments}) {{ {text} return }}")
    return str(module.walk()[2]).strip()


def test_a_directive(lab):
    generic = '"lab.spin"(%arg0) <{seconds = 120 : i32}> : (i32) -> ()'
    assert inside("%arg0: i32", generic) == generic

    def parse(parser, state, field):
        state.set_attribute(field, parser.integer() * 60)
        parser.expect("min")

    lab.custom_duration.fill(parse, lambda printer, op, field: f"{getattr(op, field) // 60} min")
    assert inside("%arg0: i32", generic) == "lab.spin %arg0 for 2 min"
    assert inside("%arg0: i32", "lab.spin %arg0 for 3 min") == "lab.spin %arg0 for 3 min"


def test_all_the_syntax_of_a_function(lab):
    lab.ProtocolOp.syntax.fill(ods.parse_function, ods.print_function)
    text = """\
lab.protocol private @stir(%arg0: i32) attributes {lab.safe} {
  spin %arg0
  goto ^bb1
^bb1:
  goto ^bb1
}
"""
    (protocol,) = c.parse(text).find(lab.ProtocolOp)
    assert str(protocol) == text
    assert (protocol.sym_name, protocol.function_type) == ("stir", c.FunctionType((c.I32,), ()))


CHILLED = "%arg0: tensor<4xf32>, %arg1: i32"


def chill(dictionary, operands="%arg0, %arg1"):
    return f"%0 = lab.chill {operands} {dictionary} : (tensor<4xf32>, i32) -> tensor<4xf32>"


def test_all_the_syntax_as_a_format(lab):
    with pytest.raises(c.ParseError, match=r"(?s)'ChillOp\.syntax' is not filled in.*--with"):
        inside(CHILLED, chill("{hours = 2 : i32}"))
    with pytest.raises(TypeError, match=r"names \$days"):
        lab.ChillOp.syntax.fill_format("$days attr-dict")
    for hook in lab.custom_duration, lab.RackType.syntax:
        with pytest.raises(TypeError, match="is not the syntax of an op"):
            hook.fill_format("attr-dict")

    lab.ChillOp.syntax.fill_format(
        "$samples `by` $degrees `for` $hours attr-dict `:` type($samples) `to` type($chilled)"
    )
    text = "%0 = lab.chill %arg0 by %arg1 for 2 : tensor<4xf32> to tensor<4xf32>"
    assert inside(CHILLED, text) == text

    lab.ChillOp.syntax.fill(ods.parse_with_keywords, ods.print_with_keywords)
    assert inside(CHILLED, chill("{hours = 2 : i32}")) == chill("{hours = 2 : i32}")


def test_enums_as_keywords_in_the_dictionary(lab):
    lab.ChillOp.syntax.fill(ods.parse_with_keywords, ods.print_with_keywords)
    for given, shown in [
        ("untilPhase = liquid", ", untilPhase = liquid"),
        ("untilPhase = #lab.phase<liquid>", ", untilPhase = liquid"),
        ("untilPhase = solid", ""),
        ("lab.twice", ", lab.twice"),
    ]:
        written = inside(CHILLED, chill(f"{{{given}, hours = 2 : i32}}"))
        assert written == chill(f"{{hours = 2 : i32{shown}}}")
    for text, problem in [
        (chill("{untilPhase = gas}"), "solid, liquid"),
        (chill("{hours = 1, hours = 2}"), "duplicate key 'hours'"),
        (chill("", "%arg0"), "expected 2 operands, but there are 1"),
    ]:
        with pytest.raises(c.ParseError, match=problem):
            inside(CHILLED, text)


def test_a_type_is_text_until_its_syntax_is_filled_in(lab):
    rack = c.parse_type("!lab.rack<2  by 3>")
    assert isinstance(rack, lab.RackType) and str(rack) == "!lab.rack<2  by 3>"
    assert pickle.loads(pickle.dumps(rack)) is rack
    with pytest.raises(c.IRError, match="is kept as text"):
        _ = rack.rows
    with pytest.raises(c.IRError, match=r"the hook 'RackType\.syntax' is not filled in"):
        str(lab.RackType(2, 3))

    def parse(parser):
        parser.expect("<")
        rows, _, columns = parser.integer(), parser.expect("by"), parser.integer()
        parser.expect(">")
        return rows, columns

    lab.RackType.syntax.fill(parse, lambda printer, rows, columns: f"<{rows} by {columns}>")
    assert c.parse_type("!lab.rack<2  by 3>") is lab.RackType(2, 3)
    assert str(lab.RackType(4, 5)) == "!lab.rack<4 by 5>"


def test_inference(lab):
    weigh = "%0 = lab.weigh %arg0 : tensor<4xf16>"
    lab.WeighOp.infer_types.fill(lambda state: None)
    with pytest.raises(c.ParseError, match="gave 'weight' no type"):
        inside("%arg0: tensor<4xf16>", weigh)

    @lab.WeighOp.infer_types.fill
    def infer(state):
        state.types["weight"] = [state.types["samples"][0].element]

    assert inside("%arg0: tensor<4xf16>", f"{weigh} %1 = arith.negf %0 : f16") == weigh


def test_a_predicate(lab):
    c.parse(HEAT)
    lab.is_sterile.fill(lambda type_: type_.element is c.F64)
    with pytest.raises(c.VerifyError, match=r"2:8: .* 'samples' must be sterile, but is tensor<4x"):
        c.parse(HEAT)


def test_verifiers(lab):
    lab.HeatOp.verifier.fill(lambda op: op.require(op.range[0] < op.range[1], "must get warmer"))
    with pytest.raises(c.VerifyError, match=r"2:8: error: 'lab\.heat' op must get warmer"):
        c.parse(HEAT)

    lab.VialType.verifier.fill(lambda vial: vial.require(vial.size, "needs room"))
    with pytest.raises(c.ParseError, match=r"1:1: error: '!lab\.vial' needs room"):
        c.parse_type("!lab.vial<i8, 0>")
