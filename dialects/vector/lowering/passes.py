"""The passes that lower vectors, and the functions that add their patterns to a set."""

from collections.abc import Sequence

from conversion import (
    ConversionTarget,
    Op,
    Pass,
    RewritePatternSet,
    option,
)
from dialects.common.lowering import apply_lowering
from dialects.vector.lowering import accesses, masks, rearrange, reductions
from dialects.vector.lowering.masks import can_unmask, lower_mask
from dialects.vector.lowering.pattern import Lowering
from dialects.vector.lowering.printing import lower_print
from dialects.vector.lowering.reductions import Strategy, multi_reduction_lowering
from dialects.vector.ops import VECTOR, MaskOp

_TO_SCF = (*accesses.TRANSFER_LOWERINGS, lower_print)
_ALL = (
    *_TO_SCF,
    *accesses.LOWERINGS,
    *masks.LOWERINGS,
    *rearrange.LOWERINGS,
    *reductions.LOWERINGS,
    multi_reduction_lowering("inner-parallel"),
)


class LowerVector(Pass, name="lower-vector"):
    """Lower all ops on vectors to the 1-D ops that LLVM has."""

    def run(self, root: Op) -> None:
        apply_lowering(root, populate_vector_lowering_patterns, configure_vector_lowering_legality)


class LowerVectorMask(Pass, name="lower-vector-mask"):
    """Take accesses and reductions out of `vector.mask`. Masked products are left."""

    def run(self, root: Op) -> None:
        apply_lowering(root, populate_vector_mask_lowering_patterns, _mark_masks_illegal)


class LowerVectorMultiReduction(Pass, name="lower-vector-multi-reduction"):
    """Unroll `vector.multi_reduction` to ops on 1-D vectors."""

    lowering_strategy: Strategy = option(
        default="inner-parallel", help="Whether the 1-D vectors lie along a dimension that stays."
    )

    def run(self, root: Op) -> None:
        _lower_only(root, [multi_reduction_lowering(self.lowering_strategy)])


class ConvertVectorToScf(Pass, name="convert-vector-to-scf"):
    """Unroll transfers on buffers, and the printing of vectors."""

    full_unroll: bool = option(default=True, help="Has no effect: rows are always unrolled.")

    def run(self, root: Op) -> None:
        _lower_only(root, _TO_SCF)


def _mark_masks_illegal(target: ConversionTarget) -> None:
    target.add_dynamically_legal_op(MaskOp, lambda op: False if can_unmask(op) else None)


def _lower_only(root: Op, lowerings: Sequence[Lowering]) -> None:
    """Applies some lowerings, and removes the masks around the ops that those need to get at."""

    def configure(target: ConversionTarget) -> None:
        for lowering in lowerings:
            lowering.mark_illegal(target)
        target.add_dynamically_legal_op(MaskOp, lambda op: all(map(target.is_legal, op.body.entry)))

    apply_lowering(root, lambda patterns: patterns.add(lower_mask, *lowerings), configure)


def populate_vector_lowering_patterns(patterns: RewritePatternSet) -> None:
    """Adds all the patterns. They make `vector`, `arith`, `scf`, `memref` and `ub` ops."""
    populate_vector_mask_lowering_patterns(patterns)
    patterns.add(*_ALL)


def configure_vector_lowering_legality(target: ConversionTarget) -> None:
    """Marks vector legal, but for what `populate_vector_lowering_patterns` removes.

    That includes the elementwise ops of any dialect on vectors whose rank is not 1.
    """
    target.add_legal_dialect(VECTOR)
    _mark_masks_illegal(target)
    for lowering in _ALL:
        lowering.mark_illegal(target)


def populate_vector_mask_lowering_patterns(patterns: RewritePatternSet) -> None:
    """Adds the pattern for `vector.mask` around anything but a product."""
    patterns.add(lower_mask)


def populate_vector_multi_reduction_patterns(
    patterns: RewritePatternSet, strategy: Strategy = "inner-parallel"
) -> None:
    """Adds the pattern for `vector.multi_reduction`."""
    patterns.add(multi_reduction_lowering(strategy))


def populate_vector_to_scf_patterns(patterns: RewritePatternSet) -> None:
    """Adds the patterns for transfers and for printing."""
    patterns.add(*_TO_SCF)
