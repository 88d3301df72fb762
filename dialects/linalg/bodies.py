"""The scalar bodies that named ops leave unsaid, op for op as MLIR builds them."""

from collections.abc import Sequence

from conversion import (
    F64,
    I1,
    I32,
    INDEX,
    REGISTRY,
    Attribute,
    Block,
    Builder,
    ComplexType,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Region,
    Type,
    Value,
)
from dialects.arith.ops import ConstantOp, SelectOp
from dialects.linalg import ops
from dialects.linalg.rules import scalar_type
from dialects.linalg.structured import StructuredOp

_Sized = IntegerType | FloatType

_UNARY = {"abs": "math.absf", "negf": "arith.negf"}
"""The functions of one float whose op is not `math.` and their name."""

_BINARY = {
    # On complex numbers, floats, booleans and other integers; "" where there is no such op.
    "add": ("complex.add", "arith.addf", "arith.ori", "arith.addi"),
    "sub": ("complex.sub", "arith.subf", "", "arith.subi"),
    "mul": ("complex.mul", "arith.mulf", "arith.andi", "arith.muli"),
    "div": ("complex.div", "arith.divf", "", "arith.divsi"),
    "div_unsigned": ("", "", "", "arith.divui"),
    "max_signed": ("", "arith.maximumf", "arith.maxsi", "arith.maxsi"),
    "min_signed": ("", "arith.minimumf", "arith.minsi", "arith.minsi"),
    "max_unsigned": ("", "arith.maximumf", "arith.maxui", "arith.maxui"),
    "min_unsigned": ("", "arith.minimumf", "arith.minui", "arith.minui"),
    "powf": ("", "math.powf", "", ""),
}
_SYNONYMS = {"sum": "add", "max": "max_signed", "min": "min_signed"}

_RNG_MULTIPLIER, _RNG_INCREMENT, _RNG_HALF_RANGE = 1103515245, 12345, 2147483647
_RNG_INVERSE_RANGE = 2.3283064e-10


def build(op: StructuredOp) -> Region:
    """The body of an op that has no region. Raises a `VerifyError` if its types allow none."""
    block = Block(scalar_type(value.type) for value in op.operands)
    scalars = Scalars(op, Builder(block, op.origin))
    *inputs, output = block.arguments
    scalars.builder.insert(ops.YieldOp([_compute(op, scalars, inputs, output)]))
    return Region(block)


def _compute(op: StructuredOp, scalars: "Scalars", inputs: list[Value], output: Value) -> Value:
    is_unsigned = getattr(op, "cast", None) == "cast_unsigned"
    if isinstance(op, ops.PoolingOp):
        element = scalars.cast(inputs[0], output.type, op.function.endswith("unsigned"))
        return scalars.apply(op.function, output, element)
    if op.accumulates:
        factors = []
        for index, value in enumerate(inputs[:2]):
            factor = scalars.cast(value, output.type, is_unsigned)
            for zero_point in inputs[2 + index : 3 + index]:
                factor = scalars.apply("sub", factor, scalars.cast(zero_point, output.type))
            factors.append(factor)
        return scalars.apply("add", output, scalars.apply("mul", *factors))
    if isinstance(op, ops.FillRng2DOp):
        return scalars.cast(_random(scalars, *inputs), output.type)
    if isinstance(op, ops.ElementwiseOp):
        return scalars.apply(op.kind, *inputs)
    if isinstance(op, ops.FillOp | ops.CopyOp):
        return scalars.cast(inputs[0], output.type, is_unsigned)
    return scalars.apply(op.function, *inputs) if isinstance(op, ops.NamedOp) else inputs[0]


def _random(scalars: "Scalars", low: Value, high: Value, seed: Value) -> Value:
    """Two steps of a linear congruential generator, fed the seed and the position."""

    def integer(value: int, type_: Type) -> Value:
        return scalars.cast(scalars.constant(IntegerAttr(value)), type_)

    apply, state = scalars.apply, seed
    offset = integer(_RNG_HALF_RANGE, F64)
    positions = [scalars.cast(scalars.builder.insert(ops.IndexOp(d)).result, I32) for d in (1, 0)]
    for position in reversed(positions):
        state = apply("mul", apply("add", position, state), integer(_RNG_MULTIPLIER, I32))
        state = apply("add", state, integer(_RNG_INCREMENT, I32))
    uniform = apply("add", offset, scalars.cast(state, F64))
    span = apply("sub", high, low)
    scale = apply("mul", span, scalars.constant(FloatAttr.of(_RNG_INVERSE_RANGE)))
    return apply("add", apply("mul", uniform, scale), low)


class Scalars:
    """Builds scalar arithmetic on behalf of an op, picking each op by the operands' types."""

    def __init__(self, owner: StructuredOp, builder: Builder) -> None:
        self.owner, self.builder = owner, builder

    def _emit(self, name: str, operands: Sequence[Value], type_: Type) -> Value:
        kind = REGISTRY.op(name)
        assert kind is not None
        defaults: dict[str, Attribute] = kind.declaration.defaults
        return self.builder.insert(kind.create(operands, [type_], defaults)).results[0]

    def constant(self, value: IntegerAttr | FloatAttr) -> Value:
        """A number."""
        return self.builder.insert(ConstantOp(value)).result

    def apply(self, function: str, *operands: Value) -> Value:
        """One of linalg's unary, binary or ternary functions."""
        function, type_ = _SYNONYMS.get(function, function), operands[-1].type
        if function == "select":
            return self.builder.insert(SelectOp(*operands)).result
        name = ""
        if function in _BINARY:
            kinds = isinstance(type_, ComplexType), isinstance(type_, FloatType), type_ is I1
            if any(kinds) or isinstance(type_, IntegerType):
                name = _BINARY[function][(*kinds, True).index(True)]
        elif isinstance(type_, FloatType):
            if function == "square":
                return self.apply("mul", *operands, *operands)
            if function == "reciprocal":
                return self.apply("div", self.constant(FloatAttr.of(1, type_)), *operands)
            name = _UNARY.get(function, f"math.{function}")
        if not name:
            raise self.owner.error(f"cannot apply '{function}' to {type_}")
        return self._emit(name, operands, type_)

    def cast(self, value: Value, target: Type, is_unsigned: bool = False) -> Value:
        """`value` as a number of another type."""
        source, sign = value.type, "u" if is_unsigned else "s"
        if source is target:
            return value
        if isinstance(target, ComplexType) and isinstance(target.element, FloatType):
            return self._to_complex(value, target, target.element, is_unsigned)
        name = ""
        if source is INDEX and isinstance(target, IntegerType):
            name = "index_cast"
        elif isinstance(source, _Sized) and isinstance(target, _Sized):
            is_float = isinstance(source, FloatType)
            if is_float != isinstance(target, FloatType):
                name = f"fpto{sign}i" if is_float else f"{sign}itofp"
            elif source.width < target.width:
                name = "extf" if is_float else f"ext{sign}i"
            elif source.width > target.width:
                name = "truncf" if is_float else "trunci"
        if not name:
            raise self.owner.error(f"cannot convert {source} to {target}")
        return self._emit(f"arith.{name}", [value], target)

    def _to_complex(self, value: Value, target: Type, part: FloatType, is_unsigned: bool) -> Value:
        if isinstance(source := value.type, ComplexType):
            parts = [self._emit(f"complex.{p}", [value], source.element) for p in ("re", "im")]
            parts = [self.cast(each, part) for each in parts]
        else:
            parts = [self.cast(value, part, is_unsigned), self.constant(FloatAttr.of(0, part))]
        return self._emit("complex.create", parts, target)
