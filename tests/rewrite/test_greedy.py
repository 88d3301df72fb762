import pytest

from conversion import (
    IRError,
    MatchFailure,
    PatternError,
    Sweep,
    apply_patterns_greedily,
    rewrite_pattern,
)
from dialects import arith
from tests.toy import function, kind, names, patterns, snapshot


def program():
    return function(
        """%0 = arith.addi %x, %x : i32
           %1 = arith.addi %0, %0 : i32
           return %1 : i32""",
        "%x: i32",
        "i32",
    )


def swap(old, new, benefit=1):
    def rewrite(op: old, rewriter):
        rewriter.replace_op(op, new(op.lhs, op.rhs))

    return rewrite_pattern(rewrite, benefit)


def test_patterns_apply_until_none_does():
    module = program()
    rules = patterns(swap(arith.MulIOp, arith.SubIOp), swap(arith.AddIOp, arith.MulIOp))
    assert apply_patterns_greedily(module, rules)
    assert names(module) == "subi subi"
    assert not apply_patterns_greedily(module, rules)


def test_the_highest_benefit_that_does_not_decline_wins():
    def hesitate(op: arith.AddIOp, rewriter):
        rewriter.insert(kind("litter").create())
        raise MatchFailure("no")

    module = program()
    rules = [swap(arith.AddIOp, arith.MulIOp), swap(arith.AddIOp, arith.SubIOp, benefit=2)]
    apply_patterns_greedily(module, patterns(*rules, rewrite_pattern(hesitate, benefit=3)))
    assert names(module) == "subi subi"


def test_ops_fold_and_dead_ones_go_unless_they_have_effects():
    module = function(
        """%0 = arith.addi %x, %x : i32
           %1 = arith.select %c, %0, %0 : i32
           %2 = arith.select %c, %x, %x : i32
           %3 = "t.unknown"(%2) : (i32) -> i32
           %4 = memref.load %m[] : memref<i32>
           scf.if %c { memref.store %x, %m[] : memref<i32> }
           return""",
        "%x: i32, %c: i1, %m: memref<i32>",
    )
    apply_patterns_greedily(module, patterns())
    assert names(module) == "unknown if store yield"


def test_an_op_that_loses_its_last_user_to_a_modification_goes():
    @rewrite_pattern
    def skip(op: arith.AddIOp, rewriter):
        if isinstance(inner := op.lhs.owner, arith.AddIOp):
            rewriter.set_operands(op, inner.operands)

    module = program()
    apply_patterns_greedily(module, patterns(skip))
    assert names(module) == "addi"


def test_a_sweep_runs_between_rounds_of_the_other_patterns():
    seen = []

    class FirstProduct(Sweep):
        def apply(self, op, rewriter):
            seen.append(names(op))
            for product in op.find(arith.MulIOp)[:1]:
                rewriter.at(product).replace_op(product, arith.SubIOp(*product.operands))

    rules = patterns(
        FirstProduct(), swap(arith.AddIOp, arith.MulIOp), swap(arith.SubIOp, arith.OrIOp)
    )
    apply_patterns_greedily(program(), rules)
    assert seen == ["muli muli", "ori muli", "ori ori"]


@rewrite_pattern
def crash(op: arith.MulIOp, rewriter):
    raise KeyError("size")


@pytest.mark.parametrize(
    ("second", "error", "message"),
    [
        (swap(arith.MulIOp, arith.AddIOp), IRError, "rewriting does not converge"),
        (crash, PatternError, "pattern 'crash' failed on 'arith.muli': KeyError"),
    ],
)
def test_a_failure_changes_nothing(second, error, message):
    module = program()
    before = snapshot(module)
    with pytest.raises(error, match=message):
        apply_patterns_greedily(module, patterns(swap(arith.AddIOp, arith.MulIOp), second))
    assert snapshot(module) == before
