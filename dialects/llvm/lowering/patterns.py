"""The patterns and checks that several dialects' conversions share."""

from collections.abc import Mapping
from functools import lru_cache

from conversion import (
    Attribute,
    BufferLike,
    ConversionPatternRewriter,
    DictAttr,
    FloatType,
    MatchFailure,
    Op,
    OpConversionPattern,
    Region,
    SingleBlock,
    Type,
    VectorType,
    element_of,
)
from dialects.llvm.attributes import FASTMATH, OVERFLOW, Overflow
from dialects.llvm.lowering.converter import LLVMAdaptor
from dialects.llvm.types import is_float


class OneToOneLowering(OpConversionPattern[Op, LLVMAdaptor]):
    """Replaces an op by the one that `table` gives, with the same operands and attributes."""

    table: Mapping[type[Op], type[Op]]

    def matches(self, kind: type[Op]) -> bool:
        return kind in self.table

    def match_and_rewrite(
        self, op: Op, adaptor: LLVMAdaptor, rewriter: ConversionPatternRewriter
    ) -> None:
        require_llvm_arithmetic(op)
        kind, types = self.table[type(op)], adaptor.converter.convert_types(op.results)
        attributes = _convert_attributes(op.attributes, DictAttr(kind.declaration.defaults))
        rewriter.replace_op(op, kind.create(adaptor.each(op.operands), types, attributes))


@lru_cache(maxsize=1 << 10)
def _convert_attributes(attributes: DictAttr, defaults: DictAttr) -> DictAttr:
    """The attributes for an llvm op with these defaults. arith's flags become LLVM's."""
    converted: dict[str, Attribute] = {**defaults, **attributes}
    fastmath, overflow = converted.pop("fastmath", None), attributes.get("overflowFlags")
    if fastmath is not None and "fastmathFlags" in converted:
        converted["fastmathFlags"] = FASTMATH.encode(_words(fastmath))
    if overflow is not None:
        flags = Overflow.NONE
        for word in _words(overflow).split(","):
            flags |= Overflow[word.strip().upper()]
        converted["overflowFlags"] = OVERFLOW.encode(flags)
    return DictAttr(converted)


def _words(flags: Attribute) -> str:
    """The `nsw,nuw` of `#arith.overflow<nsw,nuw>`."""
    return str(flags).partition("<")[2].removesuffix(">")


def require_one_row(type_: Type) -> None:
    """Declines an op on an n-D vector, for another pattern to unroll."""
    if isinstance(type_, VectorType) and type_.rank > 1:
        raise MatchFailure(f"LLVM has no arithmetic on {type_}")


def require_llvm_arithmetic(op: Op) -> None:
    """Declines an op unless it is on numbers that LLVM computes with, or on one row of them."""
    for value in op.operands[:1] + op.results[:1]:
        require_one_row(value.type)
        element = element_of(value.type)
        if isinstance(value.type, BufferLike) or (
            isinstance(element, FloatType) and not is_float(element)
        ):
            raise MatchFailure(f"LLVM has no arithmetic on {value.type}")


def may_have_blocks(region: Region) -> bool:
    """Whether a pattern may add blocks to the region."""
    owner = region.parent
    return owner is not None and not isinstance(owner, SingleBlock) and not owner.has_graph_regions
