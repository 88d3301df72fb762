"""A learner's mistake gets a message that names it."""

import pytest

import conversion as c
from dialects import arith, func, scf, tensor
from tests.builds import IS_COMPILED
from tests.toy import find, function, narrowing, snapshot, target_of

ONE = arith.ConstantOp.of(1, c.I32)
PAIR = c.TensorType((2,), c.I32)


class Blur(c.Op, name="image.blur"):
    pass


def naming(mistake):
    """A compiled function checks its arguments' classes itself, and names both."""
    return f"{mistake}|object expected; got" if IS_COMPILED else mistake


def verify(op):
    c.verify(c.ModuleOp(c.Region(c.Block([], [op]))))


def rule(function):
    converter = c.TypeConverter()
    converter.add_conversion(c.IntegerType, function)
    converter.convert(c.I64)


# fmt: off
MISTAKES = [
    (lambda: arith.AddIOp(ONE, ONE), "operand 'lhs' of 'arith.addi' .* pass its result"),
    (lambda: verify(arith.AddIOp(ONE.result, 1)), "operand #1 of 'arith.addi' must be a value"),
    (lambda: c.Origin.of("layer"), "an origin is made of a Location"),
    (lambda: func.ReturnOp(ONE.result), "'values' of 'func.return' must be a list of Values"),
    (lambda: arith.CmpIOp("lt", ONE.result, ONE.result), "one of eq, ne, slt, .* but is 'lt'"),
    (lambda: scf.IfOp(ONE.result, [], c.Block(), c.Region()), "must be a Region, but is a Block"),
    (lambda: arith.ConstantOp.of(300, c.I8), "300 does not fit in i8"),
    (lambda: verify(arith.ConstantOp(c.FloatAttr(1.5))), "build it with FloatAttr.of"),
    (lambda: verify(tensor.EmptyOp(c.TensorType((-1,), c.F32))), "a dynamic size is None"),
    (lambda: verify(tensor.EmptyOp(c.TensorType((), c.IndexType))), "got the class IndexType"),
    (lambda: c.DenseElementsAttr.of(PAIR, [1.5, 2]), "needs an int, but got 1.5"),
    (lambda: c.DenseElementsAttr.of(PAIR, [1, 2, 3]), "1 or 2 values, but got 3"),
    (lambda: c.DenseElementsAttr.from_array([[1, 2]], PAIR), r"shape \(1, 2\) is not a tensor"),
    (lambda: c.Region([c.Block()]), "takes blocks, one by one"),
    (lambda: c.Builder(c.Region()), "not in a Region; pass its entry"),
    (lambda: c.AffineMap.of(lambda i, j: i * j), r"d0 \* d1 is not affine"),
    (lambda: c.IntegerSet.of(lambda i: [i == 0]), r"write a.equals\(b\)"),
    (lambda: c.IntegerSet.of(lambda i: [0 <= i < 8]), "list `a <= b < c` as two"),
    (lambda: c.Plugin(dialects=[c.Dialect("audio", ops=[Blur])]), "'audio' lists 'image.blur'"),
    (lambda: c.TypeConverter().add_conversion(c.I64, str), "such as IntegerType, but got the type"),
    (lambda: c.TypeConverter().add_conversion(c.Type, c.I32), "takes a function after the class"),
    (lambda: rule(lambda _: c.IndexType), "the rule for i64 returned the class IndexType"),
    (lambda: rule(lambda _: "i32"), "the rule for i64 returned 'i32'"),
    (lambda: c.ConversionTarget().add_legal_op("arith"), "has the form 'dialect.op'"),
    (lambda: c.ConversionTarget().add_legal_op(ONE), "expected an op class"),
    (lambda: c.ConversionTarget().add_legal_dialect("arith.addi"), "names an op, not a dialect"),
    (lambda: c.RewritePatternSet(verify), "decorate it with @rewrite_pattern"),
    (lambda: c.apply_full_conversion(ONE, c.RewritePatternSet(), target_of()), "the target must"),
    (
        lambda: c.apply_patterns_greedily(ONE, c.RewritePatternSet(c.RetypeOp(narrowing()))),
        "RetypeOp is a conversion pattern",
    ),
]
IN_PATTERNS = [
    (lambda op, a, r: arith.SubIOp(op.lhs, op.rhs), "pass that to rewriter.replace_op"),
    (lambda op, a, r: a.lhs, r"write adaptor\[op.lhs\]"),
    (lambda op, a, r: a[op.operands], "adaptor.each"),
    (lambda op, a, r: r.replace_op(op, [r.insert(op.clone())]), "pass its result"),
    (lambda op, a, r: r.replace_op(op.result, op.lhs), "replace_op takes an op"),
    (lambda op, a, r: r.replace_op(op, op), "cannot replace itself"),
    (lambda op, a, r: r.insert([op.clone()]), "insert takes one op"),
    (lambda op, a, r: r.insert(arith.SubIOp(op.lhs, op)), "operand #1 of 'arith.subi'"),
    (lambda op, a, r: r.set_operand(op, 2, op.lhs), "has no operand #2"),
]
IN_MATERIALIZATIONS = [
    (lambda b, t, v: b.insert(arith.ExtSIOp(v[0], t)), "must return one value"),
    (lambda b, t, v: arith.ExtSIOp(v[0], t).result, "did not insert the op that it made"),
]
# fmt: on


@pytest.mark.parametrize(("mistake", "message"), MISTAKES)
def test_in_building(mistake, message):
    with pytest.raises((TypeError, ValueError, c.VerifyError), match=naming(message)):
        mistake()


def test_a_misspelt_op_name_is_a_warning():
    with pytest.warns(match="no op 'arith.constnat'; did you mean 'arith.constant'") as warnings:
        c.ConversionTarget().add_illegal_op("arith.constnat", "arith.addi", "acme.anything")
    assert [warning.filename for warning in warnings] == [__file__]


def fails(rewrite, converter, message):
    @c.conversion_pattern
    def pattern(op: arith.AddIOp, adaptor, rewriter):
        return rewrite(op, adaptor, rewriter)

    module = function("%0 = arith.addi %x, %x : i64\nreturn %0 : i64", "%x: i64", "i64")
    before, target = snapshot(module), target_of()
    target.add_dynamically_legal_dialect("arith", lambda op: op is not find(module, "addi"))
    target.add_legal_op(arith.SubIOp)
    with pytest.raises(c.IRError, match=naming(message)):
        c.apply_partial_conversion(module, target, c.RewritePatternSet(pattern(converter)))
    assert snapshot(module) == before


@pytest.mark.parametrize(("rewrite", "message"), IN_PATTERNS)
def test_in_a_pattern(rewrite, message):
    fails(rewrite, narrowing(), message)


@pytest.mark.parametrize(("build", "message"), IN_MATERIALIZATIONS)
def test_in_a_materialization(build, message):
    (converter := narrowing()).add_source_materialization(c.IntegerType, build)
    fails(lambda op, a, r: r.replace_op(op, arith.SubIOp(*a.each(op.operands))), converter, message)
