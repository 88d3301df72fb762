"""Blocks, uses, order, clones and dominance."""

from itertools import pairwise

from hypothesis import given, settings, strategies as st

from conversion import (
    F32,
    Block,
    Dominance,
    Effect,
    MemRefType,
    StridedLayout,
    TensorType,
    effects_of,
    parse,
    to_text,
    verify,
)
from dialects import arith, func

DIAMOND = """
func.func @f(%c: i1, %x: f32) -> f32 {
  %top = arith.negf %x : f32
  cf.cond_br %c, ^left, ^join(%top : f32)
^left:
  %left = arith.negf %top : f32
  cf.br ^join(%left : f32)
^join(%y: f32):
  %last = arith.negf %y : f32
  return %last : f32
}
"""


@settings(max_examples=30)
@given(st.lists(st.integers(0, 3), min_size=1, max_size=80))
def test_the_order_of_ops_holds_however_they_are_inserted(places):
    block, ops = Block(), []
    for place in places:  # crowding the first few gaps forces the ops to be numbered anew
        ops.insert(place, op := arith.ConstantOp.of(0))
        block.insert(op, next(iter(ops[place + 1 :]), None))
        assert all(a.is_before(b) and not b.is_before(a) for a, b in pairwise(ops))
    assert list(block) == ops


def test_an_op_uses_its_operands_while_it_is_in_a_block():
    block = Block([F32])
    (value,) = block.arguments
    op = arith.AddFOp(value, value)
    assert not value.users
    block.insert(op)
    assert list(value.users) == [op]
    block.remove(op)
    assert not value.users


def test_a_clone_shares_no_value_or_block_with_its_original():
    module = parse(DIAMOND)
    copy = module.clone()
    verify(copy)
    assert to_text(copy) == to_text(module)
    ours, theirs = (
        {x for op in m.walk() for x in op.operands + op.successors} for m in (module, copy)
    )
    assert ours.isdisjoint(theirs)


def test_only_what_lies_on_every_path_dominates():
    top, left, last = parse(DIAMOND).find(arith.NegFOp)
    dominance = Dominance()
    assert dominance.is_available(top.result, left) and dominance.is_available(top.result, last)
    assert not dominance.is_available(left.result, last)
    assert not dominance.is_available(last.result, top)


def test_equal_types_are_one_object():
    (function,) = parse("func.func private @f(tensor<? x 2 x f32>)").find(func.FuncOp)
    assert function.function_type.inputs[0] is TensorType((None, 2), F32)


def test_a_layout_has_the_same_strides_however_it_is_spelled():
    layout = StridedLayout((None, 3), 5)
    assert MemRefType((2, 2), F32, layout.to_map()).strided is layout
    assert MemRefType((4, None, 2), F32).strided is StridedLayout((None, 2, 1), 0)


def test_the_effects_of_an_op_include_those_inside_it():
    module = parse("""
    func.func @f(%c: i1, %m: memref<f32>, %t: tensor<f32>, %x: f32) {
      %0 = linalg.fill ins(%x : f32) outs(%t : tensor<f32>) -> tensor<f32>
      linalg.fill ins(%x : f32) outs(%m : memref<f32>)
      scf.if %c { %1 = memref.load %m[] : memref<f32> }
      scf.if %c { func.call @f(%c, %m, %t, %x) : (i1, memref<f32>, tensor<f32>, f32) -> () }
      return
    }""")
    *ops, _ = module.find(func.FuncOp)[0].body.entry
    assert list(map(effects_of, ops)) == [Effect.NONE, Effect.WRITE, Effect.READ, None]
