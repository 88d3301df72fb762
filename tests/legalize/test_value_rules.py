"""Rules that see the value: what they see, and that the ops around still fit together."""

import pytest

from conversion import (
    F16,
    F32,
    I32,
    I64,
    Block,
    CallLike,
    ConversionError,
    FloatType,
    FunctionLike,
    IntegerType,
    RetypeOp,
    SignatureConversion,
    TypeConverter,
    apply_partial_conversion,
    conversion_pattern,
    is_retyped,
    populate_structural_patterns,
    retype_function,
    types_of,
)
from dialects import arith, func
from tests.legalize.test_structural import BODIES, convert, program
from tests.toy import becomes, find, flat, function, kind, narrowing, on, patterns, read, target_of

CALLER = """func.func @f(%x: f32) -> f32 {
  %0 = func.call @g(%x) : (f32) -> f32
  %p = func.constant @g : (f32) -> f32
  %1 = func.call_indirect %p(%0) : (f32) -> f32
  return %1 : f32
}"""
CALLEE = "func.func private @g(%x: f32) -> f32 attributes {narrow} { return %x : f32 }"
BRANCH = '"t.goto"(%x)[^next] : (i64) -> ()\n^next(%y: i64):\nreturn %y : i64'


def by_value(kind, rule):
    converter = TypeConverter()
    converter.add_value_conversion(kind, rule)
    return converter


def test_a_rule_is_never_asked_about_a_value_that_left_the_ir():
    def narrow(value):
        assert value.block.parent_op.enclosing(FunctionLike) is not None
        return I32 if any(user.name == "t.c" for user in value.users) else None

    def move_body(op, adaptor, rewriter):
        region = rewriter.take_region(op.regions[0])
        rewriter.convert_region_types(region, adaptor.converter)
        rewriter.replace_op(op, kind("b").create([], [I32], regions=[region]))

    module = function("""
        %0 = "t.a"() ({ ^entry(%p: i64): "t.c"(%p) : (i64) -> () }) : () -> i64
        "t.c"(%0) : (i64) -> ()
        return""")
    converter = by_value(IntegerType, narrow)
    rules = patterns(on("a", move_body, converter), on("c", becomes("b"), converter))
    apply_partial_conversion(module, target_of("b", "a c"), rules)
    assert "i64" not in flat(module)


@pytest.mark.parametrize("order", [CALLER + CALLEE, CALLEE + CALLER])
@pytest.mark.parametrize("types", [(F16,), (F16, F16), ()])
def test_calls_and_constants_follow_their_function(order, types):
    def narrow(value):
        is_argument = isinstance(value.owner, Block) and value.type is F32
        return types if is_argument and "narrow" in value.owner.parent_op.attributes else None

    module = convert(read(order), by_value(FloatType, narrow))
    assert [types_of(call.call_arguments) for call in module.find(CallLike)] == [types] * 2


@pytest.mark.parametrize("name", BODIES)
@pytest.mark.parametrize("of_arguments", [True, False])
def test_control_flow_stays_valid_if_only_some_values_convert(name, of_arguments):
    def narrow(value):
        is_chosen = isinstance(value.owner, Block) == of_arguments
        return (I32, I32) if is_chosen and value.type is I64 else None

    module = convert(program(BODIES[name]), by_value(IntegerType, narrow))
    assert module.find(func.FuncOp)[1].function_type.inputs[0] is (I32 if of_arguments else I64)


def test_operands_follow_a_result_of_their_type():
    module = function("%0 = arith.addi %x, %x : i64\nreturn %0 : i64", "%x: i64", "i64")
    converter = by_value(IntegerType, lambda v: None if isinstance(v.owner, Block) else I32)
    target = target_of()
    target.add_dynamically_legal_op(arith.AddIOp, lambda op: is_retyped(op, converter))
    apply_partial_conversion(module, target, patterns(RetypeOp(converter)))
    assert types_of(find(read(str(module)), "addi").operands) == (I32, I32)


def test_a_function_value_is_converted_without_a_rule_for_function_types():
    text = (CALLER + CALLEE).replace("f32", "tuple<i64, i1>")
    module = convert(read(text), narrowing(), only=[func.FuncOp])
    assert "tuple" not in flat(module) and "cast" not in flat(module)


def test_a_call_of_a_function_that_is_exempt_keeps_its_types():
    module, rules, target = program(BODIES["call"]), patterns(), target_of()
    populate_structural_patterns(narrowing(), rules, target)
    target.add_dynamically_legal_op(func.FuncOp, lambda op: op.is_declaration or None)
    apply_partial_conversion(module, target, rules)
    assert types_of(find(read(str(module)), "call").operands) == (I64,)
    assert module.find(func.FuncOp)[1].function_type.results == (I32,)


def test_a_block_keeps_its_types_for_an_unknown_branch_that_stays():
    module = convert(function(BRANCH, "%x: i64", "i64"), narrowing())
    branch = find(module, "goto")
    assert types_of(branch.operands) == types_of(branch.successors[0].arguments) == (I64,)


def test_an_unknown_branch_that_has_a_pattern_is_converted_with_its_block():
    module, rules, target = function(BRANCH, "%x: i64", "i64"), patterns(), target_of()
    populate_structural_patterns(converter := narrowing(), rules, target)
    rules.add(RetypeOp(converter).only(kind("goto")))
    target.add_dynamically_legal_dialect("t", converter.is_legal)
    apply_partial_conversion(module, target, rules)
    assert "i64" not in flat(module)


def test_converting_the_block_of_an_unknown_branch_by_hand_fails():
    def convert_body(op, adaptor, rewriter):
        rewriter.convert_region_types(op.regions[0], adaptor.converter)
        rewriter.replace_op(op, kind("b").create(regions=[rewriter.take_region(op.regions[0])]))

    body = BRANCH.replace("return %y : i64", '"t.end"() : () -> ()')
    module = function(f'"t.a"() ({{ {body} }}) : () -> ()\nreturn', "%x: i64")
    with pytest.raises(ConversionError, match=r"'t\.goto' branches to a block whose arguments"):
        apply_partial_conversion(
            module, target_of("b", "a"), patterns(on("a", convert_body, narrowing()))
        )


def test_a_signature_can_gain_and_lose_inputs():
    @conversion_pattern
    def resign(op: func.FuncOp, adaptor, rewriter):
        entry = SignatureConversion.to([(), (I32,)])
        entry.add_inputs(F32)
        retype_function(op, adaptor.converter, rewriter, entry)

    module, target = function("return", "%x: i1, %y: i64 {t.kept}"), target_of()
    target.add_dynamically_legal_op(func.FuncOp, lambda op: F32 in op.function_type.inputs)
    apply_partial_conversion(module, target, patterns(resign(narrowing())))
    assert "@f(%arg0: i32 {t.kept}, %arg1: f32)" in flat(read(str(module)))
