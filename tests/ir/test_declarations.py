"""What follows from declaring an op once."""

import pytest

from conversion import (
    F32,
    I32,
    INDEX,
    Attr,
    Block,
    FloatType,
    IndexType,
    Op,
    Operand,
    Operands,
    OptionalOperand,
    Result,
    VerifyError,
    attr,
    operand,
    same_type_as,
    verify,
)


class PickOp(
    Op,
    name="sample.pick",
    format="$input `[` $places `]` (`or` $fallback^)? attr-dict `:` type($input)",
):
    input: Operand[FloatType]
    places: Operands[IndexType]
    fallback: OptionalOperand[FloatType] = operand(like="input", default=None)
    weight: Attr[int] = attr(default=1)
    result: Result[FloatType] = same_type_as("input")


def values(*types):
    return Block(types).arguments


def test_each_field_reads_back_what_the_constructor_took():
    x, i, j, y = values(F32, INDEX, INDEX, F32)
    op = PickOp(x, [i, j], y, weight=3)
    assert (op.input, tuple(op.places), op.fallback, op.weight) == (x, (i, j), y, 3)
    assert op.result.type is F32
    assert (PickOp(x, []).fallback, PickOp(x, []).weight) == (None, 1)


def test_a_field_cannot_be_assigned():
    with pytest.raises(AttributeError, match="rewriter"):
        PickOp(*values(F32), []).weight = 2


def test_the_verifier_checks_the_declared_types():
    block = Block([F32, I32])
    block.insert(op := PickOp(block.arguments[0], block.arguments[1:]))
    with pytest.raises(VerifyError, match="operand 'places' must be index, but is i32"):
        verify(op)


@pytest.mark.parametrize(
    ("format", "problem"),
    [
        ("$input `:` type($input)", "has no attr-dict"),
        ("$input attr-dict", r"gives no way to know the type of \$input"),
        ("attr-dict `:` type($input)", r"leaves out \$input"),
        ("$inptu attr-dict", r"names \$inptu, which is no field"),
        ("($input)? attr-dict", "needs a variable marked with"),
    ],
)
def test_a_faulty_format_is_refused_when_the_class_is_made(format, problem):
    with pytest.raises(TypeError, match=problem):

        class FaultyOp(Op, name="sample.faulty", format=format):
            input: Operand[FloatType]
