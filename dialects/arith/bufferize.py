"""Bufferizes constants, and the elementwise ops of arith, math and any other dialect."""

from functools import cache

from conversion import (
    ConversionPatternRewriter,
    MatchFailure,
    MemRefType,
    OpConversionPattern,
    RewritePatternSet,
    Type,
    is_symbol_table,
    option,
)
from dialects.arith.ops import ConstantOp
from dialects.bufferization import (
    BufferAdaptor,
    BufferizePass,
    BufferizeTypeConverter,
    TensorEffects,
    bufferize_elementwise,
    tensor_effects,
)
from dialects.memref.ops import GetGlobalOp, GlobalOp


@tensor_effects
def _constant(op: ConstantOp, effects: TensorEffects) -> None:
    effects.creates_constant(op.result)


class BufferizeConstant(OpConversionPattern[ConstantOp, BufferAdaptor]):
    """Equal constants share one read-only global."""

    alignment: int | None = None

    def match_and_rewrite(
        self, op: ConstantOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
    ) -> None:
        converter = adaptor.converter
        type_ = converter.convert_type(op.result.type)
        table = converter.state.symbols.table(op)
        if not isinstance(type_, MemRefType) or not is_symbol_table(table.owner):
            raise MatchFailure("its global needs a module to live in")
        alignment = self.alignment or converter.options.alignment
        key = table.owner, op.value, alignment
        definition = converter.state.globals.get(key)
        if not isinstance(definition, GlobalOp) or not definition.is_live:
            sizes = "".join(f"{size}x" for size in type_.shape) or "x"
            name = table.fresh_name(f"__constant_{sizes}{_element_name(type_.element)}")
            contents = op.value.replace(type=type_.tensor_type())
            definition = table[name] = GlobalOp(name, type_, contents, "private", True, alignment)
            rewriter.at_start(table.owner.regions[0].entry).insert(definition)
            converter.state.globals[key] = definition
        rewriter.before(op).replace_op(op, GetGlobalOp(definition.sym_name, type_))


@cache
def _element_name(element: Type) -> str:
    return "".join(filter(str.isalnum, str(element)))


def populate_arith_bufferize_patterns(
    converter: BufferizeTypeConverter, patterns: RewritePatternSet, alignment: int | None = None
) -> None:
    """Adds the patterns for constants, `select` and elementwise ops."""
    patterns.add(BufferizeConstant(converter, alignment), bufferize_elementwise(converter))


class _AlignsGlobals(BufferizePass):
    alignment: int | None = option(default=None, help="The alignment of globals, in bytes.")


class ArithBufferize(_AlignsGlobals, name="arith-bufferize"):
    """Bufferize constants, selects, and elementwise arith and math ops."""

    def populate(self, converter: BufferizeTypeConverter, patterns: RewritePatternSet) -> None:
        populate_arith_bufferize_patterns(converter, patterns, self.alignment or None)


class TensorConstantBufferize(_AlignsGlobals, name="tensor-constant-bufferize"):
    """Turn tensor constants into read-only globals."""

    def populate(self, converter: BufferizeTypeConverter, patterns: RewritePatternSet) -> None:
        patterns.add(BufferizeConstant(converter, self.alignment or None))
