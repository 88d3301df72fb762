"""Integers modulo a number: a type with parameters, lowered wherever it is nested."""

import numpy as np

import conversion as c
from conversion.interpret import TypeMeaning, type_meaning
from dialects import arith


class ModType(c.Type, name="mod.int", format="`<` $modulus `:` $storage `>`"):
    modulus: int
    storage: c.IntegerType

    def verify(self) -> None:
        self.require(1 < self.modulus < 2 ** (self.storage.width - 1), "needs a modulus that fits")


class ConstOp(
    c.Op, name="mod.const", effects=c.Effect.NONE, format="$value attr-dict `:` type($result)"
):
    value: c.Attr[int]
    result: c.Result[ModType]


class AddOp(
    c.Op, name="mod.add", effects=c.Effect.NONE, format="$lhs `,` $rhs attr-dict `:` type($result)"
):
    lhs: c.Operand[ModType]
    rhs: c.Operand[ModType] = c.operand(like="lhs")
    result: c.Result[ModType] = c.same_type_as("lhs")


MOD = c.Dialect("mod", ops=[ConstOp, AddOp], types=[ModType])


@c.conversion_pattern
def lower_const(op: ConstOp, adaptor: c.Adaptor, rewriter: c.ConversionPatternRewriter) -> None:
    rewriter.replace_op(
        op, arith.ConstantOp.of(op.value % op.result.type.modulus, op.result.type.storage)
    )


@c.conversion_pattern
def lower_add(op: AddOp, adaptor: c.Adaptor, rewriter: c.ConversionPatternRewriter) -> None:
    type_ = op.result.type
    total = rewriter.insert(arith.AddIOp(adaptor[op.lhs], adaptor[op.rhs])).result
    rewriter.replace_op(
        op,
        arith.RemUIOp(
            total, rewriter.insert(arith.ConstantOp.of(type_.modulus, type_.storage)).result
        ),
    )


class LowerMod(c.Pass, name="lower-mod"):
    def run(self, root: c.Op) -> None:
        converter = c.TypeConverter()
        converter.add_conversion(c.Type, converter.convert_nested)
        converter.add_conversion(ModType, lambda type_: type_.storage)
        target = c.ConversionTarget()
        target.add_illegal_dialect(MOD)
        target.mark_unknown_op_dynamically_legal(lambda op: c.is_retyped(op, converter))
        patterns = c.RewritePatternSet(
            lower_const(converter), lower_add(converter), c.RetypeOp(converter)
        )
        c.populate_structural_patterns(converter, patterns, target)
        c.apply_full_conversion(root, target, patterns)


@type_meaning(ModType)
def mod_int(type_: ModType) -> TypeMeaning:
    return TypeMeaning(
        type_.storage, sample=lambda random, shape: random.integers(0, type_.modulus, shape)
    )


@c.meaning(ConstOp)
def run_const(op: ConstOp, run: c.Interpreter) -> int:
    return op.value % op.result.type.modulus


@c.meaning(AddOp)
def run_add(op: AddOp, run: c.Interpreter) -> c.Array:
    return (run.array(op.lhs).astype(np.int64) + run.array(op.rhs)) % op.result.type.modulus


PLUGIN = c.Plugin(dialects=[MOD], passes=[LowerMod])
