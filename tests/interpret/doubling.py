"""A plugin with two ops that double a tensor in place. One of them does not own up to the write."""

from conversion import (
    Array,
    ConversionPatternRewriter,
    Dialect,
    Effect,
    Interpreter,
    Op,
    Operand,
    Plugin,
    Result,
    RewritePatternSet,
    TensorType,
    conversion_pattern,
    meaning,
    same_type_as,
)
from dialects.bufferization import (
    BufferAdaptor,
    BufferizePass,
    BufferizeTypeConverter,
    TensorEffects,
    tensor_effects,
)
from dialects.linalg import NAMED_OPS


class DoubleOp(
    Op, name="doubling.honest", effects=Effect.NONE, format="$input attr-dict `:` type($input)"
):
    input: Operand[TensorType]
    result: Result[TensorType] = same_type_as("input")


class CarelessOp(DoubleOp, name="doubling.careless"):
    pass


@meaning(DoubleOp)
def run_double(op: DoubleOp, run: Interpreter) -> Array:
    return 2 * run.array(op.input)


@tensor_effects
def declare_write(op: DoubleOp, effects: TensorEffects) -> None:
    effects.writes(op.input, op.result)


@tensor_effects
def declare_read(op: CarelessOp, effects: TensorEffects) -> None:
    effects.reads(op.input)
    effects.views(op.input, op.result)


@conversion_pattern
def bufferize_double(
    op: DoubleOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    buffer = adaptor[op.input] if isinstance(op, CarelessOp) else adaptor.writable(op.input)
    rewriter.insert(NAMED_OPS["add"]([buffer, buffer], [buffer]))
    rewriter.replace_op(op, [buffer])


class DoublingBufferize(BufferizePass, name="doubling-bufferize"):
    """Bufferize the doubling ops."""

    def populate(self, converter: BufferizeTypeConverter, patterns: RewritePatternSet) -> None:
        patterns.add(bufferize_double(converter))


PLUGIN = Plugin(
    dialects=[Dialect("doubling", ops=[DoubleOp, CarelessOp])], passes=[DoublingBufferize]
)
