"""LLVM's intrinsic functions. Where MLIR has no custom form for one, neither have we."""

from typing import ClassVar

from conversion import (
    I1,
    I32,
    Attr,
    DictAttr,
    Effect,
    IntegerCodec,
    Operand,
    OperandGroups,
    OpState,
    OptionalOperand,
    Parser,
    Printer,
    Result,
    Type,
    attr,
    bool_like,
    element_of,
    operand,
    quote,
    result,
    same_type_as,
)
from dialects.llvm.attributes import FASTMATH
from dialects.llvm.base import LLVMOp
from dialects.llvm.types import (
    A_POINTER,
    A_VECTOR,
    AN_INTEGER,
    FLOATS,
    INTEGERS,
    POINTERS,
    struct_of,
)

_TYPES = "attr-dict `:` functional-type(operands, results)"
_CALL = f"`(` operands `)` {_TYPES}"
_I32 = IntegerCodec(I32)


class Intrinsic(LLVMOp):
    """A call of an intrinsic, whose last arguments are the integer attributes but `alignment`."""

    overloads: ClassVar[tuple[int, ...]] = (0,)
    """The operands whose types are part of the function's name. -1 stands for the result."""


class _Pure(Intrinsic, effects=Effect.NONE):
    pass


class _FastMath(_Pure):
    fastmath: Attr[str] = attr(default="none", key="fastmathFlags", codec=FASTMATH, kw_only=True)


class _FloatUnary(_FastMath, format=_CALL):
    input: Operand[Type] = operand(where=FLOATS)
    result: Result[Type] = same_type_as("input")


class _FloatBinary(_FloatUnary):
    other: Operand[Type] = operand(like="input")


class _FloatTernary(_FloatBinary):
    addend: Operand[Type] = operand(like="input")


class _OfInteger(_Pure):
    input: Operand[Type] = operand(where=INTEGERS)
    result: Result[Type] = same_type_as("input")


class _IntegerBinary(_OfInteger, format=_CALL):
    other: Operand[Type] = operand(like="input")


class _CountZeros(_OfInteger):
    is_zero_poison: Attr[bool] = attr(default=False)


class _IntegerReduction(_Pure):
    vector: Operand[Type] = operand(where=A_VECTOR)
    result: Result[Type] = same_type_as("vector", element_of)


class _FloatReduction(_FastMath, format=_CALL):
    vector: Operand[Type] = operand(where=A_VECTOR)
    result: Result[Type] = same_type_as("vector", element_of)


class _OrderedReduction(_FastMath):
    overloads = (1,)

    start: Operand[Type] = operand(like="vector", derive=element_of)
    vector: Operand[Type] = operand(where=A_VECTOR)
    result: Result[Type] = same_type_as("start")


# fmt: off
class ACosOp(_FloatUnary, name="llvm.intr.acos"): "The inverse cosine."
class ASinOp(_FloatUnary, name="llvm.intr.asin"): "The inverse sine."
class ATanOp(_FloatUnary, name="llvm.intr.atan"): "The inverse tangent."
class CosOp(_FloatUnary, name="llvm.intr.cos"): "The cosine."
class CoshOp(_FloatUnary, name="llvm.intr.cosh"): "The hyperbolic cosine."
class ExpOp(_FloatUnary, name="llvm.intr.exp"): "The exponential."
class Exp2Op(_FloatUnary, name="llvm.intr.exp2"): "Two to the given power."
class FAbsOp(_FloatUnary, name="llvm.intr.fabs"): "The absolute value."
class FCeilOp(_FloatUnary, name="llvm.intr.ceil"): "Rounds up."
class FFloorOp(_FloatUnary, name="llvm.intr.floor"): "Rounds down."
class FTruncOp(_FloatUnary, name="llvm.intr.trunc"): "Rounds toward zero."
class LogOp(_FloatUnary, name="llvm.intr.log"): "The natural logarithm."
class Log10Op(_FloatUnary, name="llvm.intr.log10"): "The logarithm to base 10."
class Log2Op(_FloatUnary, name="llvm.intr.log2"): "The logarithm to base 2."
class RoundOp(_FloatUnary, name="llvm.intr.round"): "Rounds to nearest, ties away from zero."
class RoundEvenOp(_FloatUnary, name="llvm.intr.roundeven"): "Rounds to nearest, ties to even."
class SinOp(_FloatUnary, name="llvm.intr.sin"): "The sine."
class SinhOp(_FloatUnary, name="llvm.intr.sinh"): "The hyperbolic sine."
class SqrtOp(_FloatUnary, name="llvm.intr.sqrt"): "The square root."
class TanOp(_FloatUnary, name="llvm.intr.tan"): "The tangent."
class TanhOp(_FloatUnary, name="llvm.intr.tanh"): "The hyperbolic tangent."
class ATan2Op(_FloatBinary, name="llvm.intr.atan2"): "The angle of the point (`other`, `input`)."
class CopySignOp(_FloatBinary, name="llvm.intr.copysign"): "`input` with the sign of `other`."
class MaximumOp(_FloatBinary, name="llvm.intr.maximum"): "The larger float; NaN if either is."
class MinimumOp(_FloatBinary, name="llvm.intr.minimum"): "The smaller float; NaN if either is."
class MaxNumOp(_FloatBinary, name="llvm.intr.maxnum"): "The larger float, ignoring a NaN."
class MinNumOp(_FloatBinary, name="llvm.intr.minnum"): "The smaller float, ignoring a NaN."
class PowOp(_FloatBinary, name="llvm.intr.pow"): "`input` to the power `other`."
class FMAOp(_FloatTernary, name="llvm.intr.fma"): "A product and a sum, rounded once."
class FMulAddOp(_FloatTernary, name="llvm.intr.fmuladd"): "A product and a sum, fused if fast."
class SMaxOp(_IntegerBinary, name="llvm.intr.smax"): "The signed maximum."
class SMinOp(_IntegerBinary, name="llvm.intr.smin"): "The signed minimum."
class UMaxOp(_IntegerBinary, name="llvm.intr.umax"): "The unsigned maximum."
class UMinOp(_IntegerBinary, name="llvm.intr.umin"): "The unsigned minimum."
class CtPopOp(_OfInteger, name="llvm.intr.ctpop", format=_CALL): "Counts ones."
class CountLeadingZerosOp(_CountZeros, name="llvm.intr.ctlz"): "Counts leading zeros."
class CountTrailingZerosOp(_CountZeros, name="llvm.intr.cttz"): "Counts trailing zeros."
class ReduceAddOp(_IntegerReduction, name="llvm.intr.vector.reduce.add"): "The sum of the lanes."
class ReduceMulOp(_IntegerReduction, name="llvm.intr.vector.reduce.mul"): "Their product."
class ReduceAndOp(_IntegerReduction, name="llvm.intr.vector.reduce.and"): "Their bitwise and."
class ReduceOrOp(_IntegerReduction, name="llvm.intr.vector.reduce.or"): "Their bitwise or."
class ReduceXOrOp(_IntegerReduction, name="llvm.intr.vector.reduce.xor"): "Their exclusive or."
class ReduceSMaxOp(_IntegerReduction, name="llvm.intr.vector.reduce.smax"): "`smax` of the lanes."
class ReduceSMinOp(_IntegerReduction, name="llvm.intr.vector.reduce.smin"): "`smin` of the lanes."
class ReduceUMaxOp(_IntegerReduction, name="llvm.intr.vector.reduce.umax"): "`umax` of the lanes."
class ReduceUMinOp(_IntegerReduction, name="llvm.intr.vector.reduce.umin"): "`umin` of the lanes."
class ReduceFMaxOp(_FloatReduction, name="llvm.intr.vector.reduce.fmax"): "`maxnum` of the lanes."
class ReduceFMinOp(_FloatReduction, name="llvm.intr.vector.reduce.fmin"): "`minnum` of the lanes."
class ReduceFMaximumOp(_FloatReduction, name="llvm.intr.vector.reduce.fmaximum"): "Their `maximum`."
class ReduceFMinimumOp(_FloatReduction, name="llvm.intr.vector.reduce.fminimum"): "Their `minimum`."
class ReduceFAddOp(_OrderedReduction, name="llvm.intr.vector.reduce.fadd"): "Adds lanes in order."
class ReduceFMulOp(_OrderedReduction, name="llvm.intr.vector.reduce.fmul"): "Multiplies them so."
# fmt: on


class AbsOp(_OfInteger, name="llvm.intr.abs"):
    """The absolute value of an integer."""

    is_int_min_poison: Attr[bool] = attr(default=False)


class PowIOp(_FloatUnary, name="llvm.intr.powi"):
    """A float to an integer power."""

    overloads = (0, 1)

    power: Operand[Type] = operand(where=AN_INTEGER)


class SincosOp(_FloatUnary, name="llvm.intr.sincos"):
    """A struct of the sine and the cosine."""

    result: Result[Type] = same_type_as("input", lambda type_: struct_of(type_, type_))


class IsFPClassOp(_Pure, name="llvm.intr.is.fpclass"):
    """Whether a float is in one of the classes that have their bit set, such as the NaNs."""

    input: Operand[Type] = operand(where=FLOATS)
    classes: Attr[int] = attr(key="bit", codec=_I32)
    result: Result[Type] = same_type_as("input", bool_like)


class UAddWithOverflowOp(_OfInteger, name="llvm.intr.uadd.with.overflow"):
    """A struct of an unsigned sum, and whether it overflowed."""

    other: Operand[Type] = operand(like="input")
    result: Result[Type] = same_type_as("input", lambda type_: struct_of(type_, bool_like(type_)))


class VScaleOp(_Pure, name="llvm.intr.vscale"):
    """What the length of a scalable vector is multiplied by."""

    overloads = (-1,)

    result: Result[Type] = result(where=AN_INTEGER)


class StepVectorOp(_Pure, name="llvm.intr.stepvector", format="attr-dict `:` type($result)"):
    """0, 1, 2 and so on."""

    overloads = (-1,)

    result: Result[Type] = result(where=A_VECTOR)


class VectorExtractOp(
    _Pure,
    name="llvm.intr.vector.extract",
    format="$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)",
):
    """A run of lanes of a vector."""

    overloads = (-1, 0)

    source: Operand[Type] = operand(where=A_VECTOR)
    pos: Attr[int]
    result: Result[Type] = result(where=A_VECTOR)


class VectorInsertOp(
    _Pure,
    name="llvm.intr.vector.insert",
    format="$source `,` $dest `[` $pos `]` attr-dict `:` type($source) `into` type($result)",
):
    """A vector with a run of lanes replaced."""

    overloads = (0, 1)

    dest: Operand[Type] = operand(where=A_VECTOR)
    source: Operand[Type] = operand(where=A_VECTOR)
    pos: Attr[int]
    result: Result[Type] = same_type_as("dest")


class InterleaveOp(_Pure, name="llvm.intr.vector.interleave2"):
    """The lanes of two vectors in turn."""

    overloads = (-1,)

    lhs: Operand[Type] = operand(where=A_VECTOR)
    rhs: Operand[Type] = operand(like="lhs")
    result: Result[Type] = result(where=A_VECTOR)


class DeinterleaveOp(_Pure, name="llvm.intr.vector.deinterleave2"):
    """A struct of the even and the odd lanes."""

    source: Operand[Type] = operand(where=A_VECTOR)
    result: Result[Type]


class MaskedRead(Intrinsic, format=f"operands {_TYPES}"):
    """Reads the lanes that the mask selects; the others come from `pass_thru`, or are poison."""

    overloads = (-1, 0)

    address: Operand[Type] = operand(where=POINTERS)
    mask: Operand[Type] = operand(like="result", derive=bool_like)
    pass_thru: OptionalOperand[Type] = operand(like="result")
    alignment: Attr[int] = attr(codec=_I32)
    result: Result[Type] = result(where=A_VECTOR)


class MaskedWrite(
    Intrinsic,
    format="$value `,` $address `,` $mask attr-dict"
    " `:` type($value) `,` type($mask) `into` type($address)",
):
    """Writes the lanes that the mask selects."""

    overloads = (0, 1)

    value: Operand[Type] = operand(where=A_VECTOR)
    address: Operand[Type] = operand(where=POINTERS)
    mask: Operand[Type] = operand(like="value", derive=bool_like)
    alignment: Attr[int] = attr(codec=_I32)


# fmt: off
class MaskedLoadOp(MaskedRead, name="llvm.intr.masked.load"): "Reads lanes that lie side by side."
class GatherOp(MaskedRead, name="llvm.intr.masked.gather"): "Reads each lane at its own address."
class MaskedStoreOp(MaskedWrite, name="llvm.intr.masked.store"): "Writes lanes side by side."
class ScatterOp(MaskedWrite, name="llvm.intr.masked.scatter"): "Writes each at its own address."
# fmt: on


class ExpandLoadOp(Intrinsic, name="llvm.intr.masked.expandload"):
    """Reads the selected lanes from consecutive places."""

    overloads = (-1,)

    address: Operand[Type] = operand(where=A_POINTER)
    mask: Operand[Type] = operand(like="pass_thru", derive=bool_like)
    pass_thru: Operand[Type] = operand(where=A_VECTOR)
    result: Result[Type] = same_type_as("pass_thru")
    arg_attrs: Attr[tuple[DictAttr, ...] | None] = attr(default=None)


class CompressStoreOp(Intrinsic, name="llvm.intr.masked.compressstore"):
    """Writes the selected lanes to consecutive places."""

    value: Operand[Type] = operand(where=A_VECTOR)
    address: Operand[Type] = operand(where=A_POINTER)
    mask: Operand[Type] = operand(like="value", derive=bool_like)
    arg_attrs: Attr[tuple[DictAttr, ...] | None] = attr(default=None)


class MemcpyOp(Intrinsic, name="llvm.intr.memcpy"):
    """Copies bytes between ranges that are the same or do not overlap."""

    overloads = (0, 1, 2)

    target: Operand[Type] = operand(where=A_POINTER)
    source: Operand[Type] = operand(where=A_POINTER)
    size: Operand[Type] = operand(where=AN_INTEGER)
    volatile: Attr[bool] = attr(default=False, key="isVolatile")


class PrefetchOp(Intrinsic, name="llvm.intr.prefetch"):
    """Asks for an address to be brought into a cache."""

    address: Operand[Type] = operand(where=A_POINTER)
    is_write: Attr[int] = attr(key="rw", codec=_I32)
    locality: Attr[int] = attr(key="hint", codec=_I32)
    is_data_cache: Attr[int] = attr(key="cache", codec=_I32)


class StackSaveOp(Intrinsic, name="llvm.intr.stacksave", format="attr-dict `:` type($result)"):
    """The state of the stack."""

    overloads = (-1,)

    result: Result[Type] = result(where=A_POINTER)


class StackRestoreOp(
    Intrinsic, name="llvm.intr.stackrestore", format="$state attr-dict `:` type($state)"
):
    """Releases what was allocated on the stack since a `stacksave`."""

    state: Operand[Type] = operand(where=A_POINTER)


class AssumeOp(
    Intrinsic,
    name="llvm.intr.assume",
    format="$condition custom<bundles>($bundles, $tags) `:` type($condition) attr-dict",
):
    """Promises that the condition holds, and what each tag says of its bundle of operands."""

    overloads = ()

    condition: Operand[Type] = operand(where=I1)
    bundles: OperandGroups[Type] = operand(default=(), key="op_bundle_sizes")
    tags: Attr[tuple[str, ...] | None] = attr(default=None, key="op_bundle_tags")

    def verify_signature(self) -> None:
        self.require(len(self.tags or ()) == len(self.bundles), "needs a tag for each bundle")

    @classmethod
    def parse_bundles(cls, parser: Parser, state: OpState) -> None:
        def bundle() -> tuple[str, list[str], list[Type]]:
            tag = parser.string()
            parser.expect("(")
            names, types = parser.typed_operands()
            parser.expect(")")
            return tag, names, types

        bundles = parser.delimited("[", bundle, "]") if parser.peek("[") else []
        state.set_operand_groups("bundles", [names for _, names, _ in bundles])
        state.types["bundles"] = [type_ for _, _, types in bundles for type_ in types]
        if bundles:
            state.set_attribute("tags", [tag for tag, _, _ in bundles])

    def print_bundles(self, printer: Printer) -> str:
        pairs = zip(self.tags or (), self.bundles, strict=True)
        listed = [f"{quote(tag)}({printer.typed_values(values)})" for tag, values in pairs]
        return f" [{', '.join(listed)}]" if listed else ""
