"""The passes that know no dialect."""

from collections.abc import Iterator

from conversion.ir.builtin import UnrealizedConversionCastOp
from conversion.ir.core import Block, Op, Region
from conversion.ir.dominance import DominatorTree
from conversion.ir.effects import Effect
from conversion.ir.interfaces import effects_of
from conversion.ir.traits import ConstantLike, IsolatedFromAbove, SealedRegion, Terminator
from conversion.ir.types import BufferLike, TensorLike
from conversion.passes.base import Pass
from conversion.passes.options import option
from conversion.registry import REGISTRY
from conversion.rewrite.greedy import apply_patterns_greedily, fold, is_dead
from conversion.rewrite.patterns import RewritePatternSet, Sweep
from conversion.rewrite.rewriter import Rewriter


class HoistConstants(Sweep):
    """Keeps one of each constant, at the start of its function."""

    def apply(self, op: Op, rewriter: Rewriter) -> None:
        for region in op.regions:
            if not region.blocks or isinstance(op, SealedRegion):
                continue
            known: dict[object, Op] = {}
            constants = list(self._constants_in(region, rewriter))
            rewriter.at_start(region.entry)
            for constant in constants:
                first = known.setdefault(constant.signature(), constant)
                if first is constant:
                    rewriter.move(constant)
                else:
                    rewriter.replace_op(constant, first)

    def _constants_in(self, region: Region, rewriter: Rewriter) -> Iterator[Op]:
        for op in (op for block in region.blocks for op in block):
            if isinstance(op, ConstantLike) and not op.depends_on_parent:
                yield op
            elif isinstance(op, IsolatedFromAbove) or op.has_graph_regions:
                self.apply(op, rewriter)
            else:
                for inner in op.regions:
                    yield from self._constants_in(inner, rewriter)


class Canonicalize(Pass, name="canonicalize"):
    """Fold and simplify ops, and erase dead ones."""

    disable_patterns: tuple[str, ...] = option(
        default=(), help="Names or labels of patterns to leave out."
    )

    def run(self, root: Op) -> None:
        patterns, seen = RewritePatternSet(HoistConstants()), set[str]()
        # A pattern may bring in the first op of another dialect.
        while new := {op.dialect for op in root.walk()} - seen:
            seen |= new
            for name in sorted(new):
                if (dialect := REGISTRY.dialect(name)) and dialect.canonicalize:
                    dialect.canonicalize(patterns)
            apply_patterns_greedily(root, patterns.without(*self.disable_patterns))


class ReconcileUnrealizedCasts(Pass, name="reconcile-unrealized-casts"):
    """Remove unrealized casts that cancel out or are unused."""

    def run(self, root: Op) -> None:
        rewriter = Rewriter()
        casts = root.find(UnrealizedConversionCastOp)
        for cast in casts:
            fold(cast, rewriter)
        while casts:
            cast = casts.pop()
            if cast.is_live and is_dead(cast):
                rewriter.erase_op(cast)
                owners = (value.owner for value in cast.operands)
                casts += (op for op in owners if isinstance(op, UnrealizedConversionCastOp))


class CSE(Pass, name="cse"):
    """Merge equal ops that have no effects, and erase dead ones."""

    def run(self, root: Op) -> None:
        rewriter = Rewriter()
        for region in root.regions:
            _merge_in_region(region, {}, rewriter)
        for op in reversed(root.walk()[1:]):
            if op.is_live and is_dead(op):
                rewriter.erase_op(op)


def _may_depend_on_parent(op: Op) -> bool:
    """A plugin's op that has no operands and is no constant may get its value from around it."""
    has_no_source = not op.operands and not isinstance(op, ConstantLike)
    return op.depends_on_parent or (has_no_source and not REGISTRY.is_built_in(op.dialect))


def _may_see_writes(op: Op) -> bool:
    """A tensor that still refers to a buffer may show what is written there between two uses."""
    makers = (value.owner for value in op.operands if isinstance(value.type, TensorLike))
    return any(
        isinstance(value.type, BufferLike) and Effect.CAPTURE in effect
        for maker in makers
        if isinstance(maker, Op)
        for value, effect in zip(maker.operands, maker.operand_effects() or (), strict=False)
    )


def _merge_in_region(region: Region, known: dict[object, Op], rewriter: Rewriter) -> None:
    """Visits blocks down the dominator tree, so that `known` holds only ops that dominate."""
    below = DominatorTree(region).children if len(region.blocks) > 1 else {}
    pending: list[Block | int] = list(region.blocks[:1])
    while pending:
        item = pending.pop()
        if isinstance(item, int):
            for _ in range(len(known) - item):
                known.popitem()
            continue
        pending += [len(known), *below.get(item, ())]
        for op in item:
            for inner in () if isinstance(op, SealedRegion) else op.regions:
                is_apart = isinstance(op, IsolatedFromAbove) or op.has_graph_regions
                _merge_in_region(inner, {} if is_apart else known, rewriter)
            is_simple = op.results and not op.regions and not isinstance(op, Terminator)
            if is_simple and effects_of(op) == Effect.NONE and not _may_see_writes(op):
                context = region if _may_depend_on_parent(op) else None
                first = known.setdefault((op.signature(), op.operands, context), op)
                if first is not op:
                    rewriter.replace_op(op, first)
