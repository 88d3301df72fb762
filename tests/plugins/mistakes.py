"""For type checkers only. Each must reject the lines marked `wrong`, and no others."""

from collections.abc import Sequence

from dsp_plugin.bufferize import bufferize_gain
from dsp_plugin.lower import bounds
from dsp_plugin.ops import GainInPlaceOp, GainOp, SpanOp
from typing_extensions import assert_type

import conversion as c
from conversion import ConversionPatternRewriter as Rewriter, IndexType, MemRefType, Value
from dialects import index, std, tensor
from dialects.bufferization import BufferAdaptor, TensorEffects, tensor_effects


class ImageType(c.TensorLike[MemRefType], name="dsp.image"):
    """A tensor-like type that no overload mentions."""


def exact_types(
    gain: GainOp, extract: tensor.ExtractOp, image: Value[ImageType], adaptor: BufferAdaptor
) -> None:
    assert_type(gain.signal, Value[c.TensorType])
    assert_type(gain.factor, float)
    assert_type(gain.span.type.step, int)
    assert_type(adaptor[gain.signal], Value[MemRefType])
    assert_type(adaptor.writable(gain.signal), Value[MemRefType])
    assert_type(adaptor[image], Value[MemRefType])
    assert_type(adaptor[gain.span], Value[c.Type])
    assert_type(adaptor[extract.indices[0]], Value[IndexType])
    assert_type(adaptor.each(extract.indices), Sequence[Value[IndexType]])
    assert_type(adaptor.unpack(gain.span, bounds), tuple[Value[IndexType], Value[IndexType]])
    assert_type(index.ConvertIndexToInteger(bits=32), index.ConvertIndexToInteger)


def building(op: GainOp, buffer: Value[MemRefType], builder: c.Builder) -> None:
    GainOp(buffer, op.span, 0.5)  # wrong: a buffer for a tensor
    GainOp(op.signal, op.span)  # wrong: no factor
    print(builder.insert(op).start)  # wrong: a field of another op
    op.span.type.step = 3  # wrong: types are immutable


def rewriting(op: GainOp, adaptor: BufferAdaptor, rewriter: Rewriter) -> None:
    GainInPlaceOp(op.signal, op.span, 0.5)  # wrong: the operand from before the conversion
    GainOp(adaptor[op.signal], op.span, 0.5)  # wrong: the one from after it
    adaptor.unpack(op.signal, bounds)  # wrong: a rule for spans
    _start, _stop, _step = adaptor.unpack(op.span, bounds)  # wrong: there are two
    rewriter.replace_op(adaptor, [op.signal])  # wrong: the adaptor for the op
    raise c.MatchFailure()  # wrong: no reason


class OtherOp(c.OpConversionPattern[SpanOp]):
    def match_and_rewrite(self, op: GainOp, _: c.Adaptor, rewriter: Rewriter) -> None:  # wrong
        return False  # wrong: a failure is raised


class OtherAdaptor(c.OpConversionPattern[SpanOp]):
    def match_and_rewrite(self, op: SpanOp, _: BufferAdaptor, rewriter: Rewriter) -> None:  # wrong
        rewriter.erase_op(op)


@tensor_effects
def effects_of_gain(op: GainOp, effects: TensorEffects) -> None:
    effects.writes(op.factor)  # wrong: an attribute for a value


def wiring(plain: c.TypeConverter, target: c.ConversionTarget, to: c.RewritePatternSet) -> None:
    to.add(bufferize_gain(c.TypeConverter()))  # wrong: a converter that does not bufferize
    std.populate_std_bufferize_patterns(plain, to)  # wrong: likewise
    to.add(bufferize_gain)  # wrong: no converter
    plain.add_conversion(c.TensorType, bounds)  # wrong: a rule for spans
    target.add_dynamically_legal_op(SpanOp, lambda op: op.factor > 0)  # wrong: a field of gains
    index.ConvertIndexToInteger(bits="32")  # wrong: text for a number
    index.ConvertIndexToInteger(width=32)  # wrong: no such option


@c.meaning(GainOp)
def run_gain(op: GainOp, run: c.Interpreter) -> int:
    return run.integer(op.span)


@c.meaning(SpanOp)  # wrong: the meaning of another op
def run_span(op: GainOp, run: c.Interpreter) -> None:
    assert_type(run_gain(op, run), int)
