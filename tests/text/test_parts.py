"""Reading and writing a part of a program."""

import pytest

import conversion as c

PROGRAM = """
func.func @first() {
  return
}
func.func @second(%n: index, %p: i1) -> index {
  %one = arith.constant 1 : index
  scf.if %p {
    %unused = arith.subi %n, %one : index
  }
  %sum = scf.for %i = %one to %n step %one iter_args(%acc = %n) -> index {
    %two = arith.constant 1 : index
    %next = arith.addi %acc, %two : index
    scf.yield %next : index
  }
  cf.br ^exit(%sum : index)
^exit(%result: index):
  return %result : index
}"""


def lines(item):
    return [line.strip() for line in str(item).splitlines()]


def test_each_op_is_written_as_in_the_module():
    module = c.parse(PROGRAM)
    whole = "\n".join(["", *lines(module), ""])
    for op in module.walk():
        if op.name != "scf.yield" or op.operands:
            assert "\n".join(["", *lines(op), ""]) in whole


def test_a_block_has_its_label_and_its_terminator():
    module = c.parse(PROGRAM)
    branch, function = (next(o for o in module.walk() if o.name == n) for n in ("scf.if", "cf.br"))
    body = ["^bb0:", "%2 = arith.subi %arg0, %c1 : index", "scf.yield"]
    assert lines(branch.regions[0].entry) == lines(branch.regions[0]) == body
    assert lines(function.successors[0]) == ["^bb1(%1: index):", "return %1 : index"]


def test_a_block_outside_any_op():
    block = c.Block([c.I8])
    block.insert(cast := c.UnrealizedConversionCastOp(block.arguments, [c.F32]))
    line = "%0 = builtin.unrealized_conversion_cast %arg0 : i8 to f32"
    assert lines(block) == ["^bb0(%arg0: i8):", line]
    assert "cast %arg0 :" in str(cast)


def test_a_part_of_older_text_is_written_as_patterns_see_it():
    module = c.parse("func @f(%x: f32) {\n %y = addf %x, %x : f32\n return\n}")
    _, function, add, _ = module.walk()
    assert lines(function)[:2] == ["func @f(%arg0: f32) {", "%0 = addf %arg0, %arg0 : f32"]
    assert lines(add) == ["%0 = arith.addf %arg0, %arg0 : f32"]


def test_a_notebook_shows_the_text():
    module = c.parse(PROGRAM)
    for item in module, module.body, module.body.entry:
        assert "func.func @second" in item._repr_mimebundle_(include=None)["text/plain"]


def test_a_type_or_an_attribute_is_read_alone():
    assert c.parse_type(" tensor<?xf32> ") is c.TensorType((None,), c.F32)
    assert c.parse_attribute("affine_map<(i) -> (i)>") is c.AffineMap.identity(1)
    with pytest.raises(c.ParseError, match="1:4: error: expected the end of the text"):
        c.parse_type("i32, i64")
    with pytest.raises(c.ParseError, match="expected an attribute"):
        c.parse_attribute("")
