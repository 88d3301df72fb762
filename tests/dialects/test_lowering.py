"""The stock conversions together."""

import re
import shutil
import subprocess

import pytest
from hypothesis import given, settings, strategies as st

import conversion as c
from conversion.testing import check_passes
from dialects import arith, func, scf
from tests.dialects.lowered import (
    LowerAll,
    check_lowering,
    configure_all,
    maps_to_llvm,
    populate_all,
)

NESTED = """
!row = memref<4xi32, strided<[1], offset: ?>>
!column = memref<2xi32, strided<[4], offset: ?>>
func.func @f(%m: memref<2x4xi32>, %out: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : i32
  affine.for %i = 0 to 2 {
    %row = memref.subview %m[%i, 0] [1, 4] [1, 1] : memref<2x4xi32> to !row
    linalg.map ins(%row : !row) outs(%row : !row) (%x: i32, %old: i32) {
      %j = linalg.index 0 : index
      %is_first = arith.cmpi eq, %j, %c0 : index
      %y = scf.if %is_first -> i32 {
        %third = arith.floordivsi %x, %c3 : i32
        scf.yield %third : i32
      } else {
        scf.yield %x : i32
      }
      linalg.yield %y : i32
    }
  }
  scf.forall (%j) in (2) {
    %column = memref.subview %m[0, %j] [2, 1] [1, 1] : memref<2x4xi32> to !column
    %local = memref.alloca() : memref<2xi32>
    memref.copy %column, %local : !column to memref<2xi32>
    %v = vector.transfer_read %m[%j, %j], %c3 : memref<2x4xi32>, vector<2x4xi32>
    %first = memref.load %local[%c0] : memref<2xi32>
    %sum = vector.multi_reduction <add>, %v, %first [0, 1] : vector<2x4xi32> to i32
    memref.store %sum, %out[%j] : memref<2xi32>
  }
  return
}
"""
PASSES = [
    "convert-linalg-to-loops",
    "lower-affine",
    "lower-vector",
    "expand-strided-metadata",
    "expand-memref-copy",
    "arith-expand",
    "scf-forall-to-for",
    "convert-scf-to-cf",
]


def test_one_conversion_lowers_all():
    check_lowering(NESTED, inputs=2)


@settings(max_examples=5)
@given(st.permutations(PASSES))
def test_the_passes_run_in_any_order(order):
    module = c.parse(NESTED)
    check_passes(module, *order, "convert-scf-to-cf", inputs=1)
    assert all(map(maps_to_llvm, module.walk()))


def test_a_failure_undoes_all():
    module = c.parse(
        NESTED.replace("  return", '  "foreign.op"() : () -> ()\n  return'), allow_unregistered=True
    )
    before = c.to_text(module)
    with pytest.raises(c.ConversionError, match=r"foreign\.op"):
        LowerAll().run(module)
    assert c.to_text(module) == before
    c.verify(module)


def test_the_error_names_the_op_inside_a_body():
    program = NESTED.replace(
        "      linalg.yield", '      "foreign.op"() : () -> ()\n      linalg.yield'
    )
    with pytest.raises(c.ConversionError) as caught:
        LowerAll().run(c.parse(program, allow_unregistered=True))
    assert caught.value.op.name == "foreign.op"


@c.conversion_pattern
def retype_destinations(
    op: c.BranchLike, adaptor: c.Adaptor, rewriter: c.ConversionPatternRewriter
):
    """The blocks that loops become are newer than the conversion of their function's signature."""
    edges = [adaptor.each(values) for values in op.successor_operands()]
    for block in op.successors:
        rewriter.apply_signature_conversion(block, adaptor.converter.convert_block_signature(block))
    rewriter.replace_op(op, op.redirected(op.successors, edges))


def test_beside_patterns_that_change_types():
    module = c.parse("""
    func.func @f(%x: f32, %n: index) -> f32 {
      %r = affine.for %i = 0 to %n iter_args(%old = %x) -> f32 {
        %v = vector.broadcast %old : f32 to vector<2x2xf32>
        %square = arith.mulf %v, %v : vector<2x2xf32>
        %new = vector.multi_reduction <add>, %square, %x [0, 1] : vector<2x2xf32> to f32
        affine.yield %new : f32
      }
      return %r : f32
    }""")
    converter, patterns, target = c.TypeConverter(), c.RewritePatternSet(), c.ConversionTarget()
    converter.add_conversion(c.FloatType, lambda _: c.F64)
    converter.add_conversion(c.VectorType, lambda t: t.replace(element=c.F64))
    populate_all(patterns)
    configure_all(target)
    c.populate_structural_patterns(converter, patterns, target, only=[func.FuncOp])
    patterns.add(retype_destinations(converter, benefit=2), c.RetypeOp(converter))
    target.add_dynamically_legal_op(c.BranchLike, converter.is_legal)
    for dialect in "arith", "vector", "ub":
        target.add_dynamically_legal_dialect(dialect, converter.is_legal)
    c.apply_full_conversion(module, target, patterns)
    c.verify(module)
    assert "f32" not in c.to_text(module) and all(map(maps_to_llvm, module.walk()))
    assert c.call(module, "f", 0.5, 2) == [9.5]


def test_a_body_may_be_built_before_its_loop():
    @c.rewrite_pattern
    def negate_in_branches(op: arith.NegFOp, rewriter):
        """Builds the inner `scf.if` first, so the driver lowers it while the outer one stands."""
        true = rewriter.insert(arith.ConstantOp(c.TRUE)).result

        def branch(build_value):
            arms = c.Block(), c.Block()
            with rewriter.excursion():
                rewriter.at_end(arms[0]).insert(scf.YieldOp([build_value()]))
                rewriter.at_end(arms[1]).insert(scf.YieldOp([op.operand]))
            return rewriter.insert(scf.IfOp(true, [c.F32], *map(c.Region, arms))).results[0]

        zero = rewriter.insert(arith.ConstantOp.of(0, c.F32)).result
        negated = rewriter.insert(arith.SubFOp(zero, op.operand)).result
        rewriter.replace_op(op, branch(lambda: branch(lambda: negated)))

    module = c.parse("func.func @f(%x: f32) -> f32 { %r = arith.negf %x : f32 return %r : f32 }")
    patterns, target = c.RewritePatternSet(negate_in_branches), c.ConversionTarget()
    populate_all(patterns)
    configure_all(target)
    target.add_illegal_op(arith.NegFOp)
    c.apply_full_conversion(module, target, patterns)
    assert all(map(maps_to_llvm, module.walk())) and c.call(module, "f", 2) == [-2]


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")
def test_what_is_left_goes_to_llvm_directly():
    module = c.parse(NESTED)
    LowerAll().run(module)
    passes = "--convert-vector-to-llvm", "--convert-to-llvm", "--reconcile-unrealized-casts"
    command = ["mlir-opt-22", *passes, "--mlir-print-op-generic"]
    done = subprocess.run(command, input=c.to_text(module), capture_output=True, text=True)
    assert set(re.findall(r'"(?!llvm\.)([\w.]+)"\(', done.stdout)) == {"builtin.module"}
