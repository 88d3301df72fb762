"""Folds that give constants, in both drivers."""

import pytest

from conversion import (
    I32,
    ConversionConfig,
    ConversionTarget,
    Dialect,
    Effect,
    IntegerAttr,
    IRError,
    Op,
    Operand,
    Result,
    RewritePatternSet,
    Type,
    apply_partial_conversion,
    constant_value,
    run_passes,
    same_type_as,
)
from dialects import arith
from tests.rewrite.plugins import registered
from tests.toy import flat, function, names


class PairOp(Op, name="fold.pair", effects=Effect.NONE, format="$x attr-dict `:` type($x)"):
    """Returns `x` and twice `x`."""

    x: Operand[Type]
    once: Result[Type] = same_type_as("x")
    twice: Result[Type] = same_type_as("x")

    def fold(self):
        known = constant_value(self.x)
        return known and [self.x, IntegerAttr(2 * known.value, I32)]


DIALECT = Dialect("fold", ops=[PairOp], materialize_constant=arith.materialize_constant)
fold = registered(DIALECT)


def program(type_="i32"):
    body = f"%c = arith.constant 21 : {type_}\n%a, %b = fold.pair %c : {type_}"
    return function(f"{body}\nreturn %a, %b : {type_}, {type_}", "", f"{type_}, {type_}")


def test_canonicalize_materializes_the_constant():
    run_passes(module := program(), "canonicalize")
    assert "return %c21_i32, %c42_i32" in flat(module) and "pair" not in flat(module)


def test_a_constant_that_the_dialect_declines_is_no_fold():
    run_passes(module := program("i64"), "canonicalize")
    assert names(module) == "constant pair"


@pytest.mark.parametrize(("is_legal", "left"), [(True, "constant"), (False, "pair")])
def test_a_conversion_folds_only_to_legal_constants(is_legal, left):
    module, target = program(), ConversionTarget()
    target.add_dynamically_legal_op(arith.ConstantOp, lambda op: is_legal or op.value.value == 21)
    apply_partial_conversion(module, target, RewritePatternSet(), ConversionConfig("before"))
    assert names(module) == f"constant {left}"


def test_a_dialect_that_cannot_materialize_is_told_so(monkeypatch):
    monkeypatch.setattr(DIALECT, "materialize_constant", None)
    with pytest.raises(IRError, match="its dialect has no materialize_constant"):
        run_passes(program(), "canonicalize")


@pytest.mark.parametrize(
    ("op", "results", "value"),
    [("apply", "d floordiv 2", -4), ("min", "d, 1", -7), ("max", "d mod 4, 0", 1)],
)
def test_affine_maps_of_constants_fold(op, results, value):
    body = f"%c = arith.constant -7 : index\n%0 = affine.{op} affine_map<(d) -> ({results})>(%c)"
    run_passes(module := function(f"{body}\nreturn %0 : index", "", "index"), "canonicalize")
    assert names(module) == "constant" and f"constant {value} :" in flat(module)


def test_a_symbol_that_folds_to_an_induction_variable_becomes_a_dimension():
    module = function("""%c0 = arith.constant 0 : index
        affine.for %i = 0 to 4 {
          %j = arith.addi %i, %c0 : index
          %k = affine.apply affine_map<()[s] -> (s + 1)>()[%j]
          vector.print %k : index
        }
        return""")
    run_passes(module, "canonicalize")
    assert "affine_map<(d0) -> (d0 + 1)>" in flat(module)
