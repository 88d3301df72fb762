"""Makes two ops bufferizable that are not its own: `vendor.first`, and an unregistered one."""

import conversion as c
from conversion import ConversionPatternRewriter as Rewriter
from dialects import arith, bufferization as b, memref
from tests.plugins.vendor import FirstOp


def origin(rewriter: Rewriter) -> list[c.Value[c.IndexType]]:
    return [c.expect(rewriter.insert(arith.ConstantOp.of(0)).result, c.IndexType)]


@c.conversion_pattern
def bufferize_first(op: FirstOp, adaptor: b.BufferAdaptor, rewriter: Rewriter) -> None:
    rewriter.replace_op(op, memref.LoadOp(adaptor[op.input], origin(rewriter), op.result.type))


def stamp_effects(op: c.Op, effects: b.TensorEffects) -> None:
    effects.writes(op.operands[0], op.results[0])


b.tensor_effects(stamp_effects, name="wild.stamp")


class BufferizeStamp(c.OpConversionPattern[c.Op, b.BufferAdaptor], root="wild.stamp"):
    def match_and_rewrite(self, op: c.Op, adaptor: b.BufferAdaptor, rewriter: Rewriter) -> None:
        buffer = c.expect(adaptor.writable(op.operands[0]), c.MemRefType)
        rewriter.insert(memref.StoreOp(op.operands[1], buffer, origin(rewriter)))
        rewriter.replace_op(op, [buffer])


class GlueBufferize(b.BufferizePass, name="glue-bufferize"):
    def populate(self, converter: b.BufferizeTypeConverter, patterns: c.RewritePatternSet) -> None:
        patterns.add(bufferize_first(converter), BufferizeStamp(converter))


PLUGIN = c.Plugin(passes=[GlueBufferize])
